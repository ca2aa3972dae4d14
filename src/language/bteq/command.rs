//! Reads one dot command.

use std::cmp::Ordering;
use std::path::PathBuf;
use std::str::FromStr;

use super::codes::BAD_COMMAND;
use super::script::is_any;
use super::severity::Setting;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::sql::syntax::lexer::tokens;

/// They shape a report or a connection, and change no row.
const WITHOUT_EFFECT: &[&str] = &[
    "BRANCHMSG",
    "DATAENCRYPTION",
    "DECIMALDIGITS",
    "DEFAULTS",
    "ECHOREQ",
    "ENCRYPTION",
    "ERROROUT",
    "FOLDLINE",
    "FOOTER",
    "FOOTING",
    "FORMAT",
    "FORMCHAR",
    "FULLYEAR",
    "HEADER",
    "HEADING",
    "INDICDATA",
    "LOGDATA",
    "LOGMECH",
    "LOGONPROMPT",
    "NULL",
    "OMIT",
    "PAGEBREAK",
    "PAGELENGTH",
    "QUIET",
    "RECORDMODE",
    "REPORTALIGN",
    "RETCANCEL",
    "RETLIMIT",
    "RETRY",
    "RTITLE",
    "SEPARATOR",
    "SESSION",
    "SESSIONS",
    "SHOW",
    "SIDETITLES",
    "SKIPDOUBLE",
    "SKIPLINE",
    "SUPPRESS",
    "TDP",
    "TIMEMSG",
    "TITLEDASHES",
    "TRIMTRAILINGSPACES",
    "UNDERLINE",
    "WIDTH",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Command {
    Logon,
    Logoff,
    Quit(Operand),
    Run {
        file: PathBuf,
        skipped_lines: usize,
    },
    /// With what follows THEN. Without that, it opens a block.
    If(Condition, Option<Span>),
    ElseIf(Condition),
    Else,
    EndIf,
    Goto(String),
    Label(String),
    ErrorLevel(Vec<Setting>),
    MaxError(i64),
    Remark(String),
    WithoutEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Number(i64),
    ErrorCode,
    ErrorLevel,
    ActivityCount,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Condition {
    pub left: Operand,
    /// The orders of the two operands for which it holds.
    pub holds: &'static [Ordering],
    pub right: Operand,
}

/// `text` is what `span` covers.
pub(super) fn parse(text: &str, span: Span) -> Result<Command> {
    let mut words = Words { rest: text, span };
    words.accept(".");
    let start = words.place();
    let is_setting = words.accept("SET");
    let name = words.next().to_ascii_uppercase();
    let command = match name.as_str() {
        "LOGON" => {
            // A password may hold a semicolon, but no blank after it.
            let ends = words.rest.match_indices(';').map(|(at, _)| &words.rest[at + 1..]);
            words.rest = ends.into_iter().find(|rest| rest.starts_with([' ', '\t'])).unwrap_or("");
            Command::Logon
        }
        "LOGOFF" => Command::Logoff,
        "QUIT" | "EXIT" if words.is_done() => Command::Quit(Operand::ErrorLevel),
        "QUIT" | "EXIT" => Command::Quit(words.operand()?),
        "RUN" => words.run()?,
        "IF" => {
            let condition = words.condition()?;
            let action = Span { start: words.place().start, ..span };
            return Ok(Command::If(condition, (!words.is_done()).then_some(action)));
        }
        "ELSEIF" => Command::ElseIf(words.condition()?),
        "ELSE" => Command::Else,
        "ENDIF" => Command::EndIf,
        "GOTO" => Command::Goto(words.label()?),
        "LABEL" => Command::Label(words.label()?),
        "ERRORLEVEL" => Command::ErrorLevel(words.severities()?),
        "MAXERROR" => Command::MaxError(words.number()?),
        "REMARK" => {
            let remark = words.rest.trim().trim_end_matches(';').trim_end();
            return Ok(Command::Remark(remark.trim_matches(['\'', '"']).to_owned()));
        }
        "EXPORT" if words.accept("RESET") => Command::WithoutEffect,
        "SESSION" if tokens(words.rest).any(|word| is_any(word.text, &["ANSI"])) => {
            return Err(Diagnostic::unsupported("ANSI transaction mode")
                .label(span, "asked for here")
                .help("Pintail follows Teradata mode; write MULTISET, CASESPECIFIC, BT and ET"));
        }
        _ if is_any(&name, WITHOUT_EFFECT) => {
            while !matches!(words.next(), "" | ";") {}
            Command::WithoutEffect
        }
        _ => {
            let set = if is_setting { "SET " } else { "" };
            return Err(Diagnostic::unsupported(format!("the BTEQ command .{set}{name}"))
                .label(start, "the script stops here")
                .help("move files with tdload or tbuild, and run programs from the wrapper"));
        }
    };
    if words.is_done() { Ok(command) } else { Err(words.expected("the end of the command")) }
}

#[derive(Clone, Copy)]
struct Words<'a> {
    rest: &'a str,
    /// Of the whole command.
    span: Span,
}

impl<'a> Words<'a> {
    /// Empty at the end. A dash that ends a line only carries the command on.
    fn next(&mut self) -> &'a str {
        let ends_line =
            |end: usize| self.rest[end..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
        let word = tokens(self.rest).find(|word| word.text != "-" || !ends_line(word.range.end));
        self.rest = word.as_ref().map_or("", |word| &self.rest[word.range.end..]);
        word.map_or("", |word| word.text)
    }

    fn peek(mut self) -> &'a str {
        self.next()
    }

    /// Where the next word is.
    fn place(mut self) -> Span {
        let length = self.next().len();
        let end = self.span.end - self.rest.len();
        Span { start: end - length, end, ..self.span }
    }

    fn accept(&mut self, word: &str) -> bool {
        let found = self.peek().eq_ignore_ascii_case(word);
        if found {
            self.next();
        }
        found
    }

    fn is_done(self) -> bool {
        tokens(self.rest).all(|word| word.text == ";")
    }

    fn expected(self, what: &str) -> Diagnostic {
        Diagnostic::error(&BAD_COMMAND, format!("expected {what}"))
            .label(self.place(), "here")
            .help("the script stops here; a command ends with its line")
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        if self.accept(word) { Ok(()) } else { Err(self.expected(word)) }
    }

    fn number<T: FromStr>(&mut self) -> Result<T> {
        let missing = self.expected("a number");
        self.next().parse().map_err(|_| missing)
    }

    fn label(&mut self) -> Result<String> {
        let missing = self.expected("the name of a label");
        Some(self.next()).filter(|name| !["", ";"].contains(name)).map(str::to_owned).ok_or(missing)
    }

    fn operand(&mut self) -> Result<Operand> {
        let missing = self.expected("a number, ERRORCODE, ERRORLEVEL or ACTIVITYCOUNT");
        match self.next().to_ascii_uppercase().as_str() {
            "ERRORCODE" => Ok(Operand::ErrorCode),
            "ERRORLEVEL" => Ok(Operand::ErrorLevel),
            "ACTIVITYCOUNT" => Ok(Operand::ActivityCount),
            // No statement of Pintail's ends with a warning.
            "WARNINGCODE" => Ok(Operand::Number(0)),
            "-" => self.number().map(|number: i64| Operand::Number(-number)),
            other => other.parse().map(Operand::Number).map_err(|_| missing),
        }
    }

    /// Up to and including THEN.
    fn condition(&mut self) -> Result<Condition> {
        use Ordering::{Equal, Greater, Less};

        let enclosed = self.accept("(");
        let left = self.operand()?;
        let missing = self.expected("a comparison, such as = or <>");
        let mut operator = self.next().to_ascii_uppercase();
        if ["=", ">"].contains(&self.peek()) {
            operator += self.next();
        }
        let holds: &[_] = match operator.as_str() {
            "=" | "==" | "EQ" => &[Equal],
            "<>" | "!=" | "^=" | "~=" | "NOT=" | "NE" => &[Less, Greater],
            "<" | "LT" => &[Less],
            "<=" | "LE" => &[Less, Equal],
            ">" | "GT" => &[Greater],
            ">=" | "GE" => &[Greater, Equal],
            _ => return Err(missing),
        };
        let right = self.operand()?;
        if enclosed {
            self.expect(")")?;
        }
        self.expect("THEN").map(|()| Condition { left, holds, right })
    }

    fn severities(&mut self) -> Result<Vec<Setting>> {
        for (word, enabled) in [("ON", true), ("OFF", false)] {
            if self.accept(word) {
                return Ok(vec![Setting::Enabled(enabled)]);
            }
        }
        let mut settings = Vec::new();
        while settings.is_empty() || self.accept(",") {
            let mut codes = Vec::new();
            let unknown = self.accept("UNKNOWN");
            self.accept("(");
            while !unknown && (codes.is_empty() || self.accept(",")) {
                codes.push(self.number()?);
            }
            self.accept(")");
            self.expect("SEVERITY")?;
            let severity = self.number()?;
            settings.push(if unknown {
                Setting::Unknown(severity)
            } else {
                Setting::Codes(codes, severity)
            });
        }
        Ok(settings)
    }

    /// A path is no sequence of tokens, so it is cut from the text.
    fn run(&mut self) -> Result<Command> {
        self.expect("FILE")?;
        let rest = self.rest.trim_start().trim_start_matches('=').trim_start();
        let (file, rest) = match rest.chars().next().filter(|first| ['\'', '"'].contains(first)) {
            Some(quote) => rest[1..].split_once(quote).unwrap_or((&rest[1..], "")),
            None => rest.split_at(rest.find([' ', '\t', ',', ';']).unwrap_or(rest.len())),
        };
        if file.is_empty() {
            return Err(self.expected("the name of a file"));
        }
        self.rest = rest;
        self.accept(",");
        let mut skipped_lines = 0;
        if self.accept("SKIP") {
            self.accept("=");
            skipped_lines = self.number()?;
        }
        Ok(Command::Run { file: file.into(), skipped_lines })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::SourceMap;
    use crate::language::bteq::script::{Item, Reader, hide_logons};

    #[test]
    fn any_jumble_of_words_is_read_to_its_end() {
        const PIECES: &[&str] = &[
            ".",
            ".IF ",
            "ERRORCODE",
            "<",
            "=",
            " THEN ",
            ".RUN FILE",
            ".LOGON ",
            "logon\t",
            "QUIT",
            "SKIP",
            ".SET ERRORLEVEL ",
            "SEVERITY",
            "1",
            " -",
            "\n",
            "\r",
            " ",
            ";",
            ",",
            "'",
            "\"",
            "/*",
            "*/",
            "--",
            "*",
            "(",
            ")",
            "é",
            "\u{2003}",
            "SEL",
        ];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..20_000 {
            let text: String = (0..12).filter_map(|_| random.choice(PIECES).copied()).collect();
            let mut sources = SourceMap::default();
            let source = sources.add("script", text.as_str());
            hide_logons(&mut sources, source);
            assert_eq!(sources.masked_text(source).len(), text.len(), "{text:?}");
            let (mut reader, mut before) = (Reader::default(), 0);
            while let Some(item) = reader.next(&text) {
                assert!(reader.position > before, "{text:?}");
                before = reader.position;
                if let Item::Command(range) = item
                    && let Ok(Command::If(_, Some(action))) =
                        parse(&text[range.clone()], Span::new(source, range))
                {
                    assert!(text.get(action.range()).is_some(), "{text:?}");
                }
            }
        }
    }
}
