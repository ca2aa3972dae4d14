//! Tells what may stand at a place from the tokens before it.

use std::ops::Range;

use super::scope::Scope;
use crate::language::tpt::operator::{Attribute, OperatorType, Role};
use crate::language::tpt::script::{TokenKind, Written, lexemes};
use crate::tools::lint::Checked;

const STATEMENTS: [&str; 5] = ["DEFINE", "STEP", "APPLY", "SET", "INCLUDE"];
const ATTRIBUTE_TYPES: [&str; 3] = ["VARCHAR", "INTEGER", "ARRAY"];

#[derive(Default)]
pub struct Cursor {
    /// Where the word that is being typed starts, with its `@` or `$`.
    pub start: usize,
    /// Whether a quote is open, so that a completion needs none.
    pub quoted: bool,
    pub expected: Expected,
    pub keywords: Vec<String>,
    /// The attributes that the list has named already.
    pub taken: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub enum Expected {
    #[default]
    Nothing,
    Variable,
    /// The name after SET.
    NewVariable,
    OperatorType,
    ColumnType,
    Schema,
    /// An operator or a template with one of these roles.
    Operator(&'static [Role]),
    Attribute(OperatorType),
    Value(&'static Attribute),
    /// A field of the producer's schema.
    ProducedField,
    /// A field that the SELECT passes on.
    SelectedField,
    /// The string after INCLUDE, which opens at `quote`.
    File {
        quote: usize,
    },
}

pub fn in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '#')
}

impl Cursor {
    pub fn at(checked: &Checked, offset: usize) -> Self {
        let text = checked.sources.text(checked.source);
        let before = text.get(..offset).unwrap_or_default().trim_end_matches(in_word);
        let before = before.strip_suffix('@').unwrap_or(before);
        let mut cursor = Self { start: before.len(), ..Self::default() };
        cursor.quoted = before.ends_with('"');
        let before = before.strip_suffix('"').unwrap_or(before);
        let Ok(written) = Written::new(checked.source, before) else { return cursor };

        let last = written.lexemes.last();
        let end = last.map_or(0, |last| last.range.end);
        let open = last.filter(|last| last.kind == TokenKind::Unclosed && end == before.len());
        let open = open.map(|open| open.range.start);
        if open.is_some_and(|start| before[start..].starts_with('/')) || in_comment(&before[end..])
        {
            return cursor;
        }
        let range = unfinished_statement(before, &written);
        let spelling = |index: usize| &before[written.lexemes[index].range.clone()];
        let mut words: Vec<&str> = range.clone().map(spelling).collect();
        words.truncate(words.len().saturating_sub(usize::from(open.is_some())));
        let statement = StatementStart::new(&words, Scope::at(checked, offset));

        if let Some(quote) = open {
            cursor.expected = match statement.expected() {
                value @ Expected::Value(_) if quote + 1 == before.len() => value,
                _ if statement.ends_with(&["INCLUDE"]) => Expected::File { quote },
                _ if statement.is(0, "APPLY") && before.ends_with(':') => Expected::SelectedField,
                _ => Expected::Nothing,
            };
            cursor.quoted |= matches!(cursor.expected, Expected::Value(_));
        } else if text[cursor.start..].starts_with('@') {
            cursor.expected = Expected::Variable;
        } else if !before.ends_with('\'') {
            cursor.expected = statement.expected();
            cursor.keywords = match cursor.expected {
                Expected::Attribute(_) => {
                    cursor.taken = statement.attributes_named();
                    let untyped = statement.item(0).is_empty();
                    ATTRIBUTE_TYPES.into_iter().filter(|_| untyped).map(String::from).collect()
                }
                _ if written.lexemes.is_empty() => vec!["DEFINE".into(), "USING".into()],
                _ if words.is_empty() => STATEMENTS.map(String::from).into(),
                _ => written.keywords_after(range),
            };
        }
        cursor
    }
}

/// Whether `blanks`, which holds only blanks and comments, ends inside a `--` comment.
fn in_comment(blanks: &str) -> bool {
    let last = lexemes(blanks).last();
    last.is_some_and(|it| it.range.end == blanks.len() && blanks[it.range].starts_with("--"))
}

/// The lexemes of the statement that `text` ends in; none if it ends between two statements.
fn unfinished_statement(text: &str, written: &Written) -> Range<usize> {
    let Some(Range { start, end }) = written.statements.last().cloned() else { return 0..0 };
    let last = &written.lexemes[end - 1];
    let first = &written.lexemes[start];
    let is = |lexeme: &Range<usize>, word: &str| text[lexeme.clone()].eq_ignore_ascii_case(word);
    // Only these statements are whole without a `;`.
    let is_head = is(&last.range, "(") || is(&first.range, "USING");
    if is(&last.range, "DEFINE") {
        end - 1..end
    } else if is(&last.range, ";")
        || first.kind == TokenKind::Variable
        || is_head && written.tree(start..end).is_some()
    {
        end..end
    } else {
        start..end
    }
}

/// The start of a statement, up to the cursor.
struct StatementStart<'a> {
    words: &'a [&'a str],
    /// The lists that are open, the innermost last.
    lists: Vec<List>,
    scope: Scope<'a>,
}

/// Indexes of the opening parenthesis or bracket, and of the first word of the current item.
struct List {
    opening: usize,
    item: usize,
}

impl<'a> StatementStart<'a> {
    fn new(words: &'a [&'a str], scope: Scope<'a>) -> Self {
        let mut lists: Vec<List> = Vec::new();
        for (index, word) in words.iter().enumerate() {
            match (*word, lists.last_mut()) {
                ("(" | "[", _) => lists.push(List { opening: index, item: index + 1 }),
                (")" | "]", _) => drop(lists.pop()),
                (",", Some(list)) => list.item = index + 1,
                _ => {}
            }
        }
        Self { words, lists, scope }
    }

    fn is(&self, index: usize, word: &str) -> bool {
        self.words.get(index).is_some_and(|it| it.eq_ignore_ascii_case(word))
    }

    fn is_any(&self, index: Option<usize>, words: &[&str]) -> bool {
        index.is_some_and(|index| words.iter().any(|word| self.is(index, word)))
    }

    fn ends_with(&self, words: &[&str]) -> bool {
        self.is_any(self.words.len().checked_sub(1), words)
    }

    /// The open list that lies `out` levels around the innermost.
    fn list(&self, out: usize) -> Option<&List> {
        self.lists.iter().rev().nth(out)
    }

    fn item(&self, out: usize) -> &[&str] {
        self.list(out).map_or(&[], |list| &self.words[list.item..])
    }

    /// Whether one of `words` stands `back` words before the list opens.
    fn list_follows(&self, out: usize, back: usize, words: &[&str]) -> bool {
        self.is_any(self.list(out).and_then(|list| list.opening.checked_sub(back)), words)
    }

    fn expected(&self) -> Expected {
        if self.list_follows(0, 1, &["ATTRIBUTES", "ATTR"]) {
            self.in_attributes().unwrap_or_default()
        } else if self.is(0, "APPLY") {
            self.in_apply()
        } else if self.is(0, "SET") && self.words.len() == 1 {
            Expected::NewVariable
        } else if self.is(1, "SCHEMA") && self.lists.len() == 1 && self.item(0).len() == 1 {
            Expected::ColumnType
        } else if self.is(1, "SCHEMA") && self.ends_with(&["OPERATOR"]) {
            Expected::Operator(&[Role::Producer])
        } else if self.is(1, "OPERATOR") && self.ends_with(&["TYPE"]) {
            Expected::OperatorType
        } else if self.is(1, "OPERATOR") && self.ends_with(&["SCHEMA"]) {
            Expected::Schema
        } else {
            Expected::Nothing
        }
    }

    fn in_attributes(&self) -> Option<Expected> {
        let operator_type = match self.item(1).first() {
            Some(reference) => self.scope.operator_type(reference.trim_matches('"'))?,
            None => self.declared_type()?,
        };
        let is_type = |word: &&str| ATTRIBUTE_TYPES.iter().any(|it| it.eq_ignore_ascii_case(word));
        match self.item(0) {
            [.., name, "="] => operator_type.attribute(name).map(Expected::Value),
            words => words.iter().all(is_type).then_some(Expected::Attribute(operator_type)),
        }
    }

    /// What follows TYPE, which is up to three words.
    fn declared_type(&self) -> Option<OperatorType> {
        let start = (3..self.words.len()).find(|index| self.is(*index, "TYPE"))? + 1;
        let named = |count| OperatorType::named(&self.words.get(start..start + count)?.join(" "));
        (1..=3).rev().find_map(named)
    }

    fn attributes_named(&self) -> Vec<String> {
        let list = self.list(0).map_or(&[][..], |list| &self.words[list.opening..]);
        let pairs = list.windows(2).filter(|pair| matches!(pair[1], "=" | ","));
        pairs.map(|pair| pair[0].to_owned()).collect()
    }

    fn in_apply(&self) -> Expected {
        const BEFORE_VALUE: &[&str] = &[
            "SELECT", "WHERE", "CASE", "WHEN", "THEN", "ELSE", "AND", "OR", "NOT", "BETWEEN", "(",
            ",", "=", "<>", "<", "<=", ">", ">=", "||", "+", "-", "*", "/",
        ];
        let last_of = |words| (0..self.words.len()).rfind(|index| self.is_any(Some(*index), words));
        let in_query = last_of(&["SELECT"]).is_some();
        let in_route = self.is_any(last_of(&["WHEN", "THEN"]), &["WHEN"]);
        let after_star =
            self.ends_with(&["*"]) && last_of(&["SELECT"]) == self.words.len().checked_sub(2);
        if self.list_follows(0, 1, &["OPERATOR"]) {
            match self.item(0) {
                [_, ..] => Expected::Nothing,
                _ if self.list_follows(0, 2, &["FROM"]) => Expected::Operator(&[Role::Producer]),
                _ if self.list_follows(0, 2, &["VIA"]) => Expected::Operator(&[Role::Filter]),
                _ => Expected::Operator(&[Role::Consumer, Role::Standalone]),
            }
        } else if self.list_follows(1, 1, &["OPERATOR"]) {
            if self.ends_with(&["("]) { Expected::Schema } else { Expected::Nothing }
        } else if !self.ends_with(BEFORE_VALUE) || after_star {
            Expected::Nothing
        } else if in_query {
            Expected::ProducedField
        } else if in_route || self.list_follows(0, 1, &["USE", "SERIALIZE", "ON"]) {
            Expected::SelectedField
        } else {
            Expected::Nothing
        }
    }
}
