//! Reads one dot command.

use std::path::PathBuf;
use std::str::FromStr;

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::codes::BAD_COMMAND;
use super::script::is_any;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::{Condition, Operand, Setting, Work};
use crate::sql::syntax::lexer::tokens;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/bteq.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// They shape a report or a connection, and change no row.
const WITHOUT_EFFECT: &str = "BRANCHMSG DATAENCRYPTION DECIMALDIGITS DEFAULTS ECHOREQ ENCRYPTION \
    ERROROUT FOLDLINE FOOTER FOOTING FORMAT FORMCHAR FULLYEAR HEADER HEADING INDICDATA LOGDATA \
    LOGMECH LOGONPROMPT NULL OMIT PAGEBREAK PAGELENGTH QUIET RECORDMODE REPORTALIGN RETCANCEL \
    RETLIMIT RETRY RTITLE SEPARATOR SESSION SESSIONS SHOW SIDETITLES SKIPDOUBLE SKIPLINE \
    SUPPRESS TDP TIMEMSG TITLEDASHES TRIMTRAILINGSPACES UNDERLINE WIDTH";

#[derive(Debug)]
pub(super) enum Command {
    /// One step, whatever stands around it.
    Work(Work),
    Run(RunFile),
    /// With what follows THEN. Without that, it opens a block.
    If(Condition, Option<Span>),
    /// With a condition, .ELSEIF.
    Else(Option<Condition>),
    EndIf,
    Goto(String),
    Label(String),
}

#[derive(Debug)]
pub(super) struct RunFile {
    pub path: PathBuf,
    pub skipped_lines: usize,
    pub span: Span,
}

/// `text` is what `span` covers.
pub(super) fn parse(text: &str, span: Span) -> Result<Command> {
    let builder = Builder { text, span };
    let mut pairs = Grammar::parse(Rule::command, text).map_err(|it| builder.explain(&it))?;
    let is_setting = pairs.peek().is_some_and(|first| first.as_rule() == Rule::kw_set);
    let command = pairs.nth(usize::from(is_setting)).ok_or_else(unforeseen)?;
    builder.command(&command, is_setting)
}

struct Builder<'a> {
    text: &'a str,
    span: Span,
}

impl Builder<'_> {
    fn command(&self, pair: &Pair, is_setting: bool) -> Result<Command> {
        let name = || part(pair, Rule::name).map(|name| name.as_str().to_owned());
        let work = match pair.as_rule() {
            Rule::conditional => {
                let action = part(pair, Rule::action).ok().map(|action| self.place(&action));
                return Ok(Command::If(self.condition(pair)?, action));
            }
            Rule::else_if => return Ok(Command::Else(Some(self.condition(pair)?))),
            Rule::otherwise => return Ok(Command::Else(None)),
            Rule::end_if => return Ok(Command::EndIf),
            Rule::goto => return name().map(Command::Goto),
            Rule::label => return name().map(Command::Label),
            Rule::run => {
                let path = part(pair, Rule::path)?.into_inner().as_str().into();
                let skipped_lines = self.numbers(pair)?.pop().unwrap_or(0);
                return Ok(Command::Run(RunFile { path, skipped_lines, span: self.span }));
            }
            Rule::logon | Rule::export_reset => Work::Nothing,
            Rule::logoff => Work::Logoff,
            Rule::quit => match part(pair, Rule::operand) {
                Ok(code) => Work::Exit(self.operand(&code)?),
                Err(_) => Work::Exit(Operand::ErrorLevel),
            },
            Rule::error_level => {
                let settings = pair.clone().into_inner().skip(1).map(|it| self.severity(&it));
                Work::Set(settings.collect::<Result<_>>()?)
            }
            Rule::max_error => {
                Work::Set(vec![Setting::SeverityLimit(self.number(&part(pair, Rule::number)?)?)])
            }
            Rule::remark => {
                let text = part(pair, Rule::text)?.as_str().trim().trim_end_matches(';').trim_end();
                Work::Remark(text.trim_matches(['\'', '"']).to_owned())
            }
            _ => self.other(pair, is_setting)?,
        };
        Ok(Command::Work(work))
    }

    fn other(&self, pair: &Pair, is_setting: bool) -> Result<Work> {
        let name = part(pair, Rule::name).map_err(|_| self.expected("a command", self.span))?;
        let word = name.as_str().to_ascii_uppercase();
        if word == "SESSION" && tokens(self.text).any(|word| is_any(word.text, &["ANSI"])) {
            return Err(Diagnostic::unsupported("ANSI transaction mode")
                .label(self.span, "asked for here")
                .help("Pintail follows Teradata mode; write MULTISET, CASESPECIFIC, BT and ET"));
        }
        if !WITHOUT_EFFECT.split(' ').any(|known| known == word) {
            let set = if is_setting { "SET " } else { "" };
            return Err(Diagnostic::unsupported(format!("the BTEQ command .{set}{word}"))
                .label(self.place(&name), "the script cannot go past this")
                .help("move files with tdload or tbuild, and run programs from the wrapper"));
        }
        match part(pair, Rule::action) {
            Ok(more) => Err(self.expected(END, self.place(&more))),
            Err(_) => Ok(Work::Nothing),
        }
    }

    fn condition(&self, command: &Pair) -> Result<Condition> {
        let mut parts = part(command, Rule::condition)?.into_inner();
        let mut next = || parts.next().ok_or_else(unforeseen);
        let left = self.operand(&next()?)?;
        let holds_if = match next()?.into_inner().next().map(|sign| sign.as_rule()) {
            Some(Rule::less) => [true, false, false],
            Some(Rule::at_most) => [true, true, false],
            Some(Rule::equal) => [false, true, false],
            Some(Rule::at_least) => [false, true, true],
            Some(Rule::greater) => [false, false, true],
            _ => [true, false, true],
        };
        Ok(Condition { left, holds_if, right: self.operand(&next()?)? })
    }

    fn operand(&self, pair: &Pair) -> Result<Operand> {
        let number = || self.number::<i64>(&part(pair, Rule::number)?);
        Ok(match pair.clone().into_inner().next().map(|first| first.as_rule()) {
            Some(Rule::kw_errorcode) => Operand::ErrorCode,
            Some(Rule::kw_errorlevel) => Operand::ErrorLevel,
            Some(Rule::kw_activitycount) => Operand::ActivityCount,
            // No statement of Pintail's ends with a warning.
            Some(Rule::kw_warningcode) => Operand::Number(0),
            Some(Rule::minus) => Operand::Number(-number()?),
            _ => Operand::Number(number()?),
        })
    }

    fn severity(&self, pair: &Pair) -> Result<Setting> {
        if pair.as_rule() != Rule::severity {
            return Ok(Setting::Severities(pair.as_rule() == Rule::kw_on));
        }
        let mut codes: Vec<u16> = self.numbers(pair)?;
        let severity = codes.pop().ok_or_else(unforeseen)?.into();
        Ok(match codes[..] {
            [] => Setting::OtherSeverity(severity),
            _ => Setting::Severity(codes, severity),
        })
    }

    fn numbers<T: FromStr>(&self, pair: &Pair) -> Result<Vec<T>> {
        let numbers = pair.clone().into_inner().filter(|part| part.as_rule() == Rule::number);
        numbers.map(|number| self.number(&number)).collect()
    }

    fn number<T: FromStr>(&self, pair: &Pair) -> Result<T> {
        pair.as_str().parse().map_err(|_| self.expected("a smaller number", self.place(pair)))
    }

    fn place(&self, pair: &Pair) -> Span {
        let (start, end) = (pair.as_span().start(), pair.as_span().end());
        Span::new(self.span.source, self.span.start + start..self.span.start + end)
    }

    /// What was found is not quoted, since it may be a part of a password.
    fn explain(&self, error: &Error<Rule>) -> Diagnostic {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let found = tokens(&self.text[at..]).next().map_or(0..0, |token| token.range);
        let start = self.span.start + at;
        let expected: indexmap::IndexSet<_> = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => {
                positives.iter().map(describe).collect()
            }
            ErrorVariant::CustomError { .. } => [END.to_owned()].into(),
        };
        let place = Span::new(self.span.source, start + found.start..start + found.end);
        self.expected(&Vec::from_iter(expected).join(" or "), place)
    }

    fn expected(&self, what: &str, place: Span) -> Diagnostic {
        Diagnostic::error(&BAD_COMMAND, format!("expected {what}"))
            .label(place, "here")
            .help("a command ends with its line, unless a dash ends that")
    }
}

const END: &str = "the end of the command";

fn describe(rule: &Rule) -> String {
    let words = match rule {
        Rule::condition | Rule::operand => "a number, ERRORCODE, ERRORLEVEL or ACTIVITYCOUNT",
        Rule::comparator => "a comparison, such as = or <>",
        Rule::number | Rule::severity | Rule::minus => "a number",
        Rule::name => "the name of a label",
        Rule::path | Rule::single_quoted | Rule::double_quoted => "the name of a file",
        Rule::rparen => "`)`",
        Rule::EOI => END,
        keyword => return format!("{keyword:?}").trim_start_matches("kw_").to_uppercase(),
    };
    words.into()
}

fn part<'a>(pair: &Pair<'a>, rule: Rule) -> Result<Pair<'a>> {
    pair.clone().into_inner().find(|part| part.as_rule() == rule).ok_or_else(unforeseen)
}

fn unforeseen() -> Diagnostic {
    Diagnostic::internal("a command does not have the parts that its grammar gives it")
}
