//! Turns pest's parse into the tree, and refuses what the grammar alone lets through.

mod change;
mod definition;
mod expression;
mod literal;
mod operand;
mod partition;
mod query;
mod reshape;
mod routine;
mod table;
mod types;
mod zone;

use std::cell::Cell;
use std::ops::Range;
use std::str::FromStr;

use super::Rule;
use super::ast::{Inquiry, Name, SessionStatement, Statement, StatementKind, TableName};
use super::codes::SYNTAX;
use crate::diagnostic::{Diagnostic, MappedText, Result, Span, number};
use crate::sql::holds_placeholder;
use crate::sql::syntax::lexer;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// How deep a tree may be. AND, OR, `||`, joins and set operations are lists, and add one level.
const DEPTH_LIMIT: usize = 500;
/// Teradata's limit on the characters of a name.
const NAME_LIMIT: usize = 128;

/// Builds one statement.
pub struct Builder<'a> {
    text: &'a MappedText,
    /// Where each `?` is.
    parameters: Vec<usize>,
    depth: Cell<usize>,
    /// Where the INTO or the WHERE CURRENT OF is that a procedure has taken for its own.
    procedure_clause: Cell<Option<usize>>,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a MappedText, pair: &Pair) -> Self {
        let mut parameters = Vec::new();
        if pair.as_str().contains('?') {
            let marks = pair.children().flatten().filter(|part| part.as_rule() == Rule::parameter);
            parameters.extend(marks.map(|mark| mark.as_span().start()));
        }
        Self { text, parameters, depth: Cell::new(0), procedure_clause: Cell::new(None) }
    }

    pub fn statement(&self, pair: &Pair) -> Result<Statement> {
        let action = &first(pair.children().rev())?;
        let session = StatementKind::Session;
        let kind = match action.as_rule() {
            Rule::query => StatementKind::Query(self.query(action)?),
            Rule::insert => StatementKind::Insert(Box::new(self.insert(action)?)),
            Rule::update => StatementKind::Update(Box::new(self.update(action)?)),
            Rule::delete => StatementKind::Delete(Box::new(self.delete(action)?)),
            Rule::merge => StatementKind::Merge(Box::new(self.merge(action)?)),
            Rule::explain => {
                let explained =
                    self.deeper(1, action, || self.statement(&action.child(Rule::statement)?))?;
                StatementKind::Show(Inquiry::Plan(Box::new(explained)))
            }
            Rule::comment if !action.has(Rule::text) => {
                StatementKind::Show(Inquiry::Comment(self.comment_target(action)?))
            }
            Rule::show | Rule::help => StatementKind::Show(self.inquiry(action)?),
            Rule::use_database => session(SessionStatement::Database(self.name_in(action)?)),
            Rule::date_form => {
                session(SessionStatement::DateForm { ansi: action.has(Rule::kw_ansidate) })
            }
            Rule::set_zone => session(self.set_zone(action)?),
            Rule::begin => session(SessionStatement::Begin),
            Rule::end => session(SessionStatement::End),
            Rule::rollback
                if [Rule::text, Rule::from, Rule::where_clause]
                    .iter()
                    .any(|it| action.has(*it)) =>
            {
                StatementKind::Abort(Box::new(self.abort(action)?))
            }
            Rule::rollback => session(SessionStatement::Rollback),
            _ => match self.routine_action(action)? {
                Some(kind) => kind,
                None => StatementKind::Definition(Box::new(self.definition(action)?)),
            },
        };
        let last = user_name(action);
        let range = pair.as_span().start()..extent(last.as_ref().unwrap_or(pair)).end;
        Ok(Statement { kind, text: self.slice(range.clone()), span: self.text.span(range) })
    }

    pub fn table_name(&self, pair: &Pair) -> Result<TableName> {
        qualified(self.names(pair)?).ok_or_else(disagreement)
    }

    fn table_in(&self, pair: &Pair) -> Result<TableName> {
        self.table_name(&pair.child(Rule::table_name)?)
    }

    fn name(&self, pair: &Pair) -> Result<Name> {
        let written = self.written(pair);
        let text = if written.starts_with('"') { unquote(&written, "\"") } else { written };
        if text.chars().count() > NAME_LIMIT {
            return Err(self.mistake(
                pair,
                format!("a name may have at most {NAME_LIMIT} characters"),
                "shorten it",
            ));
        }
        Ok(Name { text, span: self.span(pair) })
    }

    /// The names directly inside `pair`.
    fn names(&self, pair: &Pair) -> Result<Vec<Name>> {
        pair.children()
            .filter(|part| matches!(part.as_rule(), Rule::name | Rule::any_name | Rule::alias_name))
            .map(|name| self.name(&name))
            .collect()
    }

    fn name_in(&self, pair: &Pair) -> Result<Name> {
        first(self.names(pair)?)
    }

    /// The names of the list in parentheses that `pair` may have.
    fn listed_names(&self, pair: &Pair) -> Result<Vec<Name>> {
        pair.find(Rule::names).map_or(Ok(Vec::new()), |list| self.names(&list))
    }

    fn whole_number<T: FromStr>(&self, pair: &Pair) -> Result<T> {
        let digits = pair.as_str().trim_end_matches('.');
        digits.parse().map_err(|_| {
            self.mistake(pair, "this number does not fit here", "write a smaller, whole number")
        })
    }

    /// Builds something that lies `levels` below what is being built now.
    fn deeper<T>(
        &self,
        levels: usize,
        pair: &Pair,
        build: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let outer = self.depth.replace(self.depth.get() + levels);
        if self.depth.get() > DEPTH_LIMIT {
            let start = pair.as_span().start();
            return Err(lexer::too_deep(self.text.span(start..start), DEPTH_LIMIT));
        }
        let built = build();
        self.depth.set(outer);
        built
    }

    fn span(&self, pair: &Pair) -> Span {
        self.text.span(extent(pair))
    }

    fn written(&self, pair: &Pair) -> String {
        self.slice(extent(pair))
    }

    fn is_unknown(&self, pair: &Pair) -> bool {
        self.text.partial && holds_placeholder(&self.written(pair))
    }

    fn slice(&self, range: Range<usize>) -> String {
        self.text.as_str().get(range).unwrap_or_default().to_owned()
    }

    fn mistake(&self, pair: &Pair, message: impl Into<String>, help: &str) -> Diagnostic {
        mistake(self.span(pair), message, help)
    }

    fn unsupported(&self, pair: &Pair, feature: &str) -> Diagnostic {
        Diagnostic::unsupported(feature).label(self.span(pair), "used here")
    }
}

/// Of CREATE or MODIFY USER. What follows it may be a password, and has no effect.
fn user_name<'a>(action: &Pair<'a>) -> Option<Pair<'a>> {
    if action.as_rule() == Rule::explain {
        return user_name(&action.find(Rule::statement)?.children().next_back()?);
    }
    let may_name_user = matches!(action.as_rule(), Rule::create_database | Rule::no_effect);
    action.children().nth(2).filter(|_| may_name_user && action.has(Rule::kw_user))
}

fn mistake(span: Span, message: impl Into<String>, help: &str) -> Diagnostic {
    Diagnostic::error(&SYNTAX, message)
        .database_code(number::SYNTAX_ERROR)
        .label(span, "here")
        .help(help)
}

/// A rule that ends in something optional takes in the blanks after it. This leaves them out.
fn extent(pair: &Pair) -> Range<usize> {
    let mut last = pair.clone();
    while let Some(inner) = last.children().next_back() {
        last = inner;
    }
    pair.as_span().start()..last.as_span().end()
}

fn qualified(mut parts: Vec<Name>) -> Option<TableName> {
    Some(TableName { name: parts.pop()?, database: parts.pop() })
}

fn unquote(quoted: &str, quote: &str) -> String {
    let inner = quoted.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote));
    inner.unwrap_or(quoted).replace(&quote.repeat(2), quote)
}

/// The first of something that the grammar demands.
pub fn first<T>(items: impl IntoIterator<Item = T>) -> Result<T> {
    items.into_iter().next().ok_or_else(disagreement)
}

fn disagreement() -> Diagnostic {
    Diagnostic::internal("the SQL grammar and its tree builder disagree")
}

/// Ways to reach the direct children of a pair.
trait Parts<'a> {
    fn children(&self) -> pest::iterators::Pairs<'a, Rule>;

    fn all(&self, rule: Rule) -> impl Iterator<Item = Pair<'a>> {
        self.children().filter(move |part| part.as_rule() == rule)
    }

    fn find(&self, rule: Rule) -> Option<Pair<'a>> {
        self.all(rule).next()
    }

    fn has(&self, rule: Rule) -> bool {
        self.find(rule).is_some()
    }

    fn child(&self, rule: Rule) -> Result<Pair<'a>> {
        first(self.all(rule))
    }

    /// Builds the child of this rule, if there is one.
    fn optional<T>(
        &self,
        rule: Rule,
        build: impl FnOnce(&Pair<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.find(rule).as_ref().map(build).transpose()
    }

    /// Builds every child of this rule.
    fn each<T>(&self, rule: Rule, build: impl Fn(&Pair<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.all(rule).map(|part| build(&part)).collect()
    }

    /// What the first of these keywords that is present stands for.
    fn choice<T: Copy>(&self, meanings: &[(Rule, T)]) -> Option<T> {
        meanings.iter().find(|(rule, _)| self.has(*rule)).map(|(_, meaning)| *meaning)
    }
}

impl<'a> Parts<'a> for Pair<'a> {
    fn children(&self) -> pest::iterators::Pairs<'a, Rule> {
        self.clone().into_inner()
    }
}
