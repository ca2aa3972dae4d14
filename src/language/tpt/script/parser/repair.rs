//! Parses one statement, mending each mistake so that the next can be found.
//!
//! At a mistake it tries small edits, and keeps the one that lets the parser go furthest. Failing
//! that it drops the list item, and failing that it cuts the statement short and completes it.

use std::collections::HashSet;
use std::ops::Range;

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::Mended;
use super::edit::{self, Edit};
use crate::diagnostic::{Diagnostic, Fix, MappedText, SourceMap, Span};
use crate::language::Mode;
use crate::language::tpt::script::build::{Builder, Rendered, TptStatement};
use crate::language::tpt::script::grammar::{Grammar, Rule};
use crate::language::tpt::script::token::{Token, TokenKind, is_at};
use crate::language::tpt::script::{BAD_VARIABLES, MISSING_COMMA, MISSING_SEMICOLON, SYNTAX, ast};
use crate::sql::syntax::lexer;

/// How many tokens further an edit must take the parser to be believed.
const CONVINCING: usize = 3;

pub struct Mender<'a> {
    sources: &'a SourceMap,
    mode: Mode,
    /// The tokens that trial parses may still read, so that mending stays linear.
    budget: usize,
    pub diagnostics: Vec<Diagnostic>,
    /// The undefined variables that are the whole value of an attribute.
    pub unset: HashSet<Span>,
}

/// Where and why the parser gave up.
pub struct Stop {
    pub index: usize,
    error: Box<Error<Rule>>,
}

impl Stop {
    fn new(rendered: &Rendered, error: Error<Rule>) -> Self {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        Self { index: rendered.index_at(offset), error: Box::new(error) }
    }

    pub fn expected(&self) -> &[Rule] {
        match &self.error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => &[],
        }
    }
}

impl<'a> Mender<'a> {
    pub fn new(sources: &'a SourceMap, mode: Mode, tokens: usize) -> Self {
        let budget = 200_000 + 2 * tokens;
        Self { sources, mode, budget, diagnostics: Vec::new(), unset: HashSet::new() }
    }

    pub fn assignment(&mut self, tokens: &[Token]) -> Option<ast::Assignment> {
        let rendered = Rendered::new(tokens);
        let pair =
            Grammar::parse(Rule::variables_entry, &rendered.text).ok().and_then(|mut it| it.next());
        let Some(pair) = pair else {
            let problem = Diagnostic::error(&BAD_VARIABLES, "a list cannot be a part of a value")
                .label(tokens.first()?.span, "in the value of this variable")
                .help("write the list out in full");
            self.diagnostics.push(problem);
            return None;
        };
        let mut builder = Builder::new(&rendered, self.mode, false);
        let assignment = builder.assignment(pair);
        self.diagnostics.append(&mut builder.diagnostics);
        assignment
    }

    pub(super) fn statement(&mut self, tokens: &[Token], next: Option<&Token>) -> Mended {
        let mut tokens = tokens.to_vec();
        if let Err(too_deep) = self.check_nesting(&tokens) {
            self.diagnostics.push(too_deep);
            return Mended { statement: None, clean: false };
        }
        let (mut clean, mut damaged) = (true, false);
        loop {
            let stop = match self.build(&tokens, damaged) {
                Ok(statement) => return Mended { statement, clean },
                Err(stop) => stop,
            };
            if let Some(edit) = self.tolerate(&tokens, &stop, next) {
                tokens = edit.applied_to(&tokens);
                continue;
            }
            clean = false;
            let excused = is_excused(&tokens, stop.index);
            let unclosed = tokens.last().is_some_and(|last| last.kind == TokenKind::Unclosed);
            // In a schema, an added comma would make a column of what the advice says to remove.
            let advised = is_at(&tokens, 1, "SCHEMA") && edit::advice(&tokens, &stop).is_some();
            let edits = if unclosed || excused || advised {
                Vec::new()
            } else {
                edit::corrections(&tokens, &stop)
            };
            let correction = self.best(&tokens, &stop, edits, CONVINCING);
            if !excused && !unclosed {
                self.diagnostics.push(self.report(&tokens, &stop, correction.as_ref()));
            }
            damaged |= correction.as_ref().is_none_or(|edit| edit.loses_words(&tokens));
            let removals = edit::removals(&tokens, stop.index);
            let edit =
                correction.or_else(|| self.best(&tokens, &stop, removals, 1).filter(|_| !unclosed));
            match edit {
                Some(edit) => tokens = edit.applied_to(&tokens),
                None => return Mended { statement: self.complete(tokens, stop.index), clean },
            }
        }
    }

    fn check_nesting(&self, tokens: &[Token]) -> Result<(), Diagnostic> {
        let shallow = tokens.iter().filter(|token| token.is_any(&["(", "CASE"])).nth(32).is_none();
        if shallow { Ok(()) } else { lexer::check_nesting(&self.masked(tokens)) }
    }

    fn build(&mut self, tokens: &[Token], damaged: bool) -> Result<Option<TptStatement>, Stop> {
        let rendered = Rendered::new(tokens);
        let parsed = Grammar::parse(Rule::statement, &rendered.text);
        let mut pairs = parsed.map_err(|error| Stop::new(&rendered, error))?;
        let mut builder = Builder::new(&rendered, self.mode, damaged);
        let statement = pairs.next().and_then(|pair| builder.statement(pair));
        self.diagnostics.append(&mut builder.diagnostics);
        self.unset.extend(builder.unset);
        Ok(statement)
    }

    /// An edit that needs no error: a variable's value read another way, the last `;`, or the `,`
    /// before an attribute that starts with its type.
    fn tolerate(&mut self, tokens: &[Token], stop: &Stop, next: Option<&Token>) -> Option<Edit> {
        let last = tokens.last()?;
        if stop.index == tokens.len()
            && stop.expected().contains(&Rule::semicolon)
            && next.is_none_or(|next| next.is(")"))
        {
            let end = Span { start: last.span.end, ..last.span };
            let fix = Fix { title: "Add `;`".into(), edits: vec![(end, ";".into())], safe: true };
            let warning = Diagnostic::warning(&MISSING_SEMICOLON, "a `;` is missing");
            self.diagnostics.push(warning.label(last.span, "after this").help("add `;`").fix(fix));
            return Some(Edit::insertion(tokens, stop.index, ";"));
        }
        if is_at(tokens, 1, "OPERATOR")
            && stop.expected().contains(&Rule::comma)
            && ["VARCHAR", "INTEGER"].iter().any(|word| is_at(tokens, stop.index, word))
            && let Some(before) = tokens[..stop.index].last()
            && let comma = Edit::insertion(tokens, stop.index, ",")
            && let Some(comma) = self.best(tokens, stop, vec![comma], 2)
        {
            let end = Span { start: before.span.end, ..before.span };
            let fix = Fix { title: "Add `,`".into(), edits: vec![(end, ",".into())], safe: true };
            let warning =
                Diagnostic::warning(&MISSING_COMMA, "a `,` is missing between attributes");
            self.diagnostics
                .push(warning.label(before.span, "after this").help("add `,`").fix(fix));
            return Some(comma);
        }
        self.best(tokens, stop, edit::readings(tokens, stop.index), 1)
    }

    /// The edit that takes the parser furthest, if that is at least `gain` tokens past `stop`.
    fn best(
        &mut self,
        tokens: &[Token],
        stop: &Stop,
        edits: Vec<Edit>,
        gain: usize,
    ) -> Option<Edit> {
        let mut best = None;
        let mut fewest_left = (tokens.len() - stop.index + 1).saturating_sub(gain);
        for edit in edits {
            let edited = edit.applied_to(tokens);
            self.budget = self.budget.checked_sub(edited.len())?;
            let Some(stop) = trial(&edited) else { return Some(edit) };
            let left = edited.len() - stop.index;
            if left < fewest_left && stop.index >= edit.end() {
                (best, fewest_left) = (Some(edit), left);
            }
        }
        best
    }

    /// Keeps the tokens before `index`, and adds whatever closes the statement soonest.
    fn complete(&mut self, mut tokens: Vec<Token>, index: usize) -> Option<TptStatement> {
        const LONGEST_ENDING: usize = 16;
        tokens.truncate(index);
        tokens.get(1)?;
        for _ in 0..LONGEST_ENDING {
            self.budget = self.budget.checked_sub(tokens.len())?;
            match self.build(&tokens, true) {
                Ok(statement) => return statement,
                Err(stop) => {
                    tokens.truncate(stop.index);
                    tokens = edit::continuation(&tokens, &stop).applied_to(&tokens);
                }
            }
        }
        None
    }

    fn report(&self, tokens: &[Token], stop: &Stop, correction: Option<&Edit>) -> Diagnostic {
        let text = self.masked(tokens);
        let mut report = lexer::syntax_error(
            &text,
            "statement",
            &stop.error,
            &SYNTAX,
            Rule::all_rules(),
            Rule::describe,
        );
        if stop.index == 0 {
            report.message = "expected DEFINE, STEP, APPLY, SET or INCLUDE".into();
        }
        let advice = edit::advice(tokens, stop);
        if advice.is_some() || correction.is_some_and(|edit| !edit.closes_parenthesis()) {
            // The parenthesis that is still open is not at fault.
            report.labels.truncate(1);
        }
        let hidden = |range: &Range<usize>| {
            tokens[range.clone()].iter().any(|it| self.sources.is_hidden(it.origin))
        };
        match (advice, correction.filter(|edit| !hidden(&edit.range))) {
            (Some(advice), _) => report.help(advice),
            (None, Some(edit)) => edit.explain(tokens, report),
            (None, None) => report,
        }
    }

    /// The statement as the parser saw it, fit to quote: secrets are starred.
    fn masked(&self, tokens: &[Token]) -> MappedText {
        let mut text = MappedText::default();
        for token in tokens {
            let plain = matches!(token.kind, TokenKind::String | TokenKind::Symbol);
            if !plain && self.sources.is_hidden(token.origin) {
                text.push(&"*".repeat(token.text.len()), token.span);
            } else {
                text.push(&token.text, token.span);
            }
            text.push(" ", Span { start: token.span.end, ..token.span });
        }
        text
    }
}

fn trial(tokens: &[Token]) -> Option<Stop> {
    let rendered = Rendered::new(tokens);
    let error = Grammar::parse(Rule::statement, &rendered.text).err()?;
    Some(Stop::new(&rendered, error))
}

/// Whether an undefined variable could supply what the parser lacks at `index`. One that is an
/// operand of `=` or `||`, or follows a string, is taken to be just a value.
fn is_excused(tokens: &[Token], index: usize) -> bool {
    (index.saturating_sub(1)..=index).any(|at| {
        let before = at.checked_sub(1).and_then(|before| tokens.get(before));
        let is_value =
            before.is_some_and(|it| it.is_any(&["=", "||"]) || it.kind == TokenKind::String);
        tokens
            .get(at)
            .is_some_and(|it| it.kind == TokenKind::Variable && (it.is_gap() || !is_value))
    })
}
