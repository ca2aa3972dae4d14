//! What the grammars share: a bound on nesting, and syntax errors in the user's words.

use std::ops::Range;

use pest::RuleType;
use pest::error::{Error, ErrorVariant, InputLocation};

use crate::diagnostic::{Code, Diagnostic, MappedText, Result, Span, TOO_DEEP, closest};

/// How many parentheses and CASE expressions may be open at once.
const NESTING_LIMIT: usize = 200;
/// How many alternatives a message lists, and how many characters of a word it quotes.
const LISTED: usize = 7;
const QUOTED: usize = 40;

/// Refuses text that is nested past the limit, in one pass and before any parser recurses.
pub fn check_nesting(text: &MappedText) -> Result<()> {
    let mut open = Openers::default();
    for token in tokens(text.as_str()) {
        open.see(&token);
        if open.open.len() > NESTING_LIMIT {
            return Err(too_deep(text.span(token.range), NESTING_LIMIT));
        }
    }
    Ok(())
}

pub fn too_deep(span: Span, limit: usize) -> Diagnostic {
    Diagnostic::error(&TOO_DEEP, format!("this is nested more than {limit} levels deep"))
        .label(span, "the limit is reached here")
        .help("break it into smaller parts")
}

/// Turns pest's error into "expected A, B or C, found D".
///
/// A rule named `kw_order` is shown as `ORDER`; `lparen`, `rparen`, `comma`, `semicolon`,
/// `equals`, `dot` and `star` as their signs; any other as `describe` says, or not at all.
/// `rules` is the whole grammar, whose keywords are offered as spellings. `unit` is what the
/// message calls `text`.
pub fn syntax_error<R: RuleType>(
    text: &MappedText,
    unit: &str,
    error: &Error<R>,
    code: &'static Code,
    rules: &[R],
    describe: impl Fn(R) -> Option<&'static str>,
) -> Diagnostic {
    let stop = Stop::new(text.as_str(), error);
    let span = text.span(stop.range());
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return too_deep(span, NESTING_LIMIT);
    };
    if let Some((opening, what)) = stop.unclosed() {
        return Diagnostic::error(code, format!("this {what} is never closed"))
            .label(text.span(opening), "it starts here")
            .help("close it; a quote inside a string is written twice");
    }

    let wording = |rule: &R| describe(*rule).map(str::to_owned).or_else(|| conventional(*rule));
    let mut expected: Vec<String> = positives.iter().filter_map(wording).collect();
    // Signs are what is most often missing, and keywords are the most numerous.
    expected.sort_by_key(|word| (!word.starts_with('`'), word.starts_with(char::is_uppercase)));
    let expected: indexmap::IndexSet<String> = expected.into_iter().collect();
    let found = stop.found_in_words(unit);
    let message = match alternatives(expected.iter().map(String::as_str).collect()) {
        Some(expected) => format!("expected {expected}, found {found}"),
        None => format!("did not expect {found}"),
    };

    let mut diagnostic = Diagnostic::error(code, message).label(span, "here");
    if let Some(opening) = stop.open.innermost_parenthesis().filter(|_| expected.contains("`)`")) {
        diagnostic = diagnostic.label(text.span(opening), "this parenthesis is still open");
    }
    let keywords: Vec<String> = rules.iter().copied().filter_map(keyword).collect();
    let spelling = |word: &str| {
        let known = keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word));
        let all = || closest(word, keywords.iter().map(String::as_str)).filter(|_| word.len() > 3);
        let meant = closest(word, expected.iter().map(String::as_str)).or_else(all);
        meant
            .filter(|_| !known && word.len() > 1)
            .map(|meant| format!("is `{word}` meant to be {meant}?"))
    };
    let help = [stop.word(), stop.previous_word()].into_iter().flatten().find_map(spelling);
    diagnostic.help(help.unwrap_or_else(|| {
        "look for a missing comma, quote or parenthesis at or just before this place".to_owned()
    }))
}

/// The place where a parser gave up.
pub struct Stop<'a> {
    found: Option<Token<'a>>,
    previous: Option<Token<'a>>,
    open: Openers,
}

impl<'a> Stop<'a> {
    pub fn new<R>(text: &'a str, error: &Error<R>) -> Self {
        let (InputLocation::Pos(position) | InputLocation::Span((position, _))) = error.location;
        let mut stop = Self { found: None, previous: None, open: Openers::default() };
        for token in tokens(text) {
            if token.range.end > position {
                stop.found = Some(token);
                break;
            }
            stop.open.see(&token);
            stop.previous = Some(token);
        }
        stop
    }

    /// The token that was not expected, or the last one if the text ended too soon.
    pub fn range(&self) -> Range<usize> {
        self.found.as_ref().or(self.previous.as_ref()).map_or(0..0, |token| token.range.clone())
    }

    pub fn word(&self) -> Option<&'a str> {
        self.found.as_ref().and_then(Token::word)
    }

    pub fn previous_word(&self) -> Option<&'a str> {
        self.previous.as_ref().and_then(Token::word)
    }

    fn unclosed(&self) -> Option<(Range<usize>, &'static str)> {
        let token = self.found.as_ref().filter(|token| token.kind == TokenKind::Unclosed)?;
        let what = match token.text.bytes().next() {
            Some(b'\'') => "string",
            Some(b'"') => "quoted name",
            _ => "comment",
        };
        Some((token.range.start..token.range.start + 1, what))
    }

    /// A string is never quoted back, since it may be a password.
    fn found_in_words(&self, unit: &str) -> String {
        match &self.found {
            None => format!("the end of the {unit}"),
            Some(token) if token.text.starts_with('\'') => "a string".to_owned(),
            Some(token) if token.text.starts_with('"') => "a quoted name".to_owned(),
            Some(token) => match token.text.chars().next() {
                Some(odd) if token.kind == TokenKind::Sign && !odd.is_ascii_graphic() => {
                    format!("the character U+{:04X}", u32::from(odd))
                }
                _ => format!("`{}`", token.text.chars().take(QUOTED).collect::<String>()),
            },
        }
    }
}

fn keyword(rule: impl RuleType) -> Option<String> {
    format!("{rule:?}").strip_prefix("kw_").map(str::to_uppercase)
}

fn conventional(rule: impl RuleType) -> Option<String> {
    let sign = match format!("{rule:?}").as_str() {
        "lparen" => "(",
        "rparen" => ")",
        "comma" => ",",
        "semicolon" => ";",
        "equals" => "=",
        "dot" => ".",
        "star" => "*",
        _ => return keyword(rule),
    };
    Some(format!("`{sign}`"))
}

fn alternatives(mut words: Vec<&str>) -> Option<String> {
    if words.len() > LISTED + 1 {
        words.truncate(LISTED);
        words.push("another keyword");
    }
    let last = words.pop()?;
    Some(if words.is_empty() { last.to_owned() } else { format!("{} or {last}", words.join(", ")) })
}

/// Where each open parenthesis (true) or CASE (false) starts.
#[derive(Default)]
struct Openers {
    open: Vec<(usize, bool)>,
    /// A procedure's END CASE opens nothing.
    follows_end: bool,
}

impl Openers {
    fn see(&mut self, token: &Token) {
        let follows_end =
            std::mem::replace(&mut self.follows_end, token.text.eq_ignore_ascii_case("END"));
        match token.text {
            "(" => self.open.push((token.range.start, true)),
            ")" => while self.open.pop().is_some_and(|(_, parenthesis)| !parenthesis) {},
            word if word.eq_ignore_ascii_case("CASE") && !follows_end => {
                self.open.push((token.range.start, false))
            }
            word if word.eq_ignore_ascii_case("END") => {
                self.open.pop_if(|(_, parenthesis)| !*parenthesis);
            }
            _ => {}
        }
    }

    fn innermost_parenthesis(&self) -> Option<Range<usize>> {
        self.open.iter().rfind(|(_, parenthesis)| *parenthesis).map(|(start, _)| *start..start + 1)
    }
}

pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// A string or a quoted name. A doubled quote ends one token and starts the next.
    Quoted,
    Sign,
    /// A quote or comment that runs to the end of the text.
    Unclosed,
}

impl<'a> Token<'a> {
    fn word(&self) -> Option<&'a str> {
        (self.kind == TokenKind::Word).then_some(self.text)
    }
}

/// A rough reading that suits scripts and SQL alike. Blanks and comments are left out.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$' | '#');
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_ascii_start();
            let first = rest.chars().next()?;
            let closed = |opener: usize, closer: &str, kind| match rest[opener..].find(closer) {
                Some(inner) => (kind, opener + inner + closer.len()),
                None => (Some(TokenKind::Unclosed), rest.len()),
            };
            let (kind, length) = match first {
                '\'' | '"' => closed(1, &rest[..1], Some(TokenKind::Quoted)),
                '/' if rest.starts_with("/*") => closed(2, "*/", None),
                '-' if rest.starts_with("--") => {
                    (None, rest.find(['\n', '\r']).unwrap_or(rest.len()))
                }
                _ if in_word(first) => {
                    (Some(TokenKind::Word), rest.find(|next| !in_word(next)).unwrap_or(rest.len()))
                }
                _ => (Some(TokenKind::Sign), first.len_utf8()),
            };
            let start = text.len() - rest.len();
            let token;
            (token, rest) = rest.split_at(length);
            if let Some(kind) = kind {
                return Some(Token { kind, text: token, range: start..start + length });
            }
        }
    })
}
