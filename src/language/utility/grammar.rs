//! Parses one command, and reads its parts.

use pest::Parser;
use pest::iterators::Pair;

use super::codes::BAD_COMMAND;
use super::statement::Dialect;
use crate::diagnostic::{Diagnostic, MappedText, Result, Span};
use crate::language::unforeseen;
use crate::sql::syntax::ast::Name;
use crate::sql::syntax::lexer::{check_nesting, syntax_error};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/utility.pest"]
#[grammar = "../grammar/multiload.pest"]
#[grammar = "../grammar/fastload.pest"]
struct Grammar;

/// A command, or a part of one.
#[derive(Clone)]
pub(super) struct Node<'a> {
    text: &'a MappedText,
    pair: Pair<'a, Rule>,
}

pub(super) fn parse(dialect: Dialect, text: &MappedText) -> Result<Node<'_>> {
    check_nesting(text)?;
    let rule = match dialect {
        Dialect::MultiLoad => Rule::multiload_command,
        Dialect::FastLoad => Rule::fastload_command,
    };
    let mut pairs = Grammar::parse(rule, text.as_str()).map_err(|error| {
        syntax_error(text, "text", &error, &BAD_COMMAND, Rule::all_rules(), describe)
    })?;
    Ok(Node { text, pair: pairs.next().ok_or_else(unforeseen)? })
}

fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::EOI => "`;`",
        Rule::multiload_command | Rule::fastload_command => "a command",
        Rule::table => "a table",
        Rule::name => "a name",
        Rule::number | Rule::amount | Rule::first_record | Rule::last_record => "a number",
        Rule::text | Rule::mark => "a string",
        Rule::path | Rule::whole_path => "a path",
        Rule::start => "a position",
        Rule::field_type | Rule::defined_type => "a type",
        Rule::test | Rule::apply_test | Rule::field_text | Rule::anything => "an expression",
        Rule::record_format => "a format such as VARTEXT",
        Rule::defined => "a field",
        Rule::data_file => "FILE",
        Rule::input_file => "INFILE",
        Rule::output_file => "OUTFILE",
        Rule::layout_used => "LAYOUT",
        _ => return None,
    })
}

impl<'a> Node<'a> {
    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    pub fn as_str(&self) -> &'a str {
        self.pair.as_str().trim_end()
    }

    fn range(&self) -> std::ops::Range<usize> {
        let start = self.pair.as_span().start();
        start..start + self.as_str().len()
    }

    pub fn span(&self) -> Span {
        self.text.span(self.range())
    }

    /// For the parser of SQL.
    pub fn mapped(&self) -> MappedText {
        let mut mapped = MappedText::default();
        mapped.push_slice(self.text, self.range());
        mapped.partial = self.text.partial;
        mapped
    }

    pub fn children(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let text = self.text;
        self.pair.clone().into_inner().map(move |pair| Node { text, pair })
    }

    pub fn all(&self, rule: Rule) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.children().filter(move |child| child.rule() == rule)
    }

    /// Of an option that is written twice, the last.
    pub fn find(&self, rule: Rule) -> Option<Node<'a>> {
        self.all(rule).last()
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.find(rule).is_some()
    }

    /// A part that the grammar demands.
    pub fn part(&self, rule: Rule) -> Result<Node<'a>> {
        self.find(rule).ok_or_else(unforeseen)
    }

    /// Without the quotes around it, if it has any.
    pub fn unquoted(&self) -> String {
        let written = self.as_str();
        let inner = |quote| Some((quote, written.strip_prefix(quote)?.strip_suffix(quote)?));
        match ["'", "\""].into_iter().find_map(inner) {
            Some((quote, inner)) => inner.replace(&quote.repeat(2), quote),
            None => written.into(),
        }
    }

    pub fn name(&self) -> Name {
        Name { text: self.unquoted(), span: self.span() }
    }

    pub fn number(&self) -> Result<u64> {
        let number = self.as_str().parse().ok().filter(|it| *it <= i64::MAX.cast_unsigned());
        number.ok_or_else(|| self.mistake("this number is too large", "write a smaller one"))
    }

    /// The number in the option `rule`, if that is there.
    pub fn number_in(&self, rule: Rule) -> Result<Option<u64>> {
        self.find(rule).map(|option| option.part(Rule::number)?.number()).transpose()
    }

    /// The path in the option `rule`, if that is there.
    pub fn path_in(&self, rule: Rule) -> Option<String> {
        Some(self.find(rule)?.find(Rule::path)?.unquoted())
    }

    pub fn mistake(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        mistake(self.span(), message, help)
    }
}

pub(super) fn mistake(
    span: Span,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Diagnostic {
    Diagnostic::error(&BAD_COMMAND, message).label(span, "here").help(help)
}
