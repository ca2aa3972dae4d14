//! A table as the replay sees it: columns, indexes and checks.

use std::sync::Arc;

use super::program::Demand;
use super::{Question, Strictness, Subject};
use crate::diagnostic::Result;
use crate::sql::Violation;
use crate::sql::bind::{self, Expression, ExpressionKind, SessionState};
use crate::sql::catalog::{Check, ColumnDefault, Origin, SqlText, Table, TableKind};
use crate::value::{DataType, Fault, Operator, TextRule, Type};

#[derive(Debug)]
pub struct Shape {
    pub table: Arc<Table>,
    /// The table's columns, then one for each expression of an index and each computed key.
    pub types: Vec<Type>,
    /// The columns that DuckDB computes from others.
    pub derived: Vec<(usize, Arc<Question>)>,
    /// The columns that Pintail computes from others, to find rows by.
    pub(super) computed_keys: Vec<(usize, Expression)>,
    /// Which columns some statement needs of the stored rows.
    pub needed: Vec<bool>,
    /// Which columns some UPDATE assigns.
    pub assigned: Vec<bool>,
    pub(super) strictness: Strictness,
    pub(super) indexes: Vec<IndexShape>,
    /// The columns by whose ranges rows are found, each with the rule of its comparison.
    pub(super) orders: Vec<(usize, TextRule)>,
    pub(super) checks: Vec<(Vec<usize>, CheckTest, Demand)>,
}

#[derive(Debug)]
pub(super) struct IndexShape {
    pub columns: Vec<usize>,
    pub unique: Option<Uniqueness>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Uniqueness {
    pub primary: bool,
    pub nulls_equal: bool,
}

#[derive(Clone, Debug)]
pub(super) enum CheckTest {
    Native(Box<Expression>),
    Asked(Arc<Question>),
}

impl Shape {
    /// A table that is only looked into, for a foreign key.
    pub(super) fn bare(table: &Arc<Table>) -> Self {
        let types: Vec<Type> =
            table.columns.iter().map(|column| column.value_type.clone()).collect();
        Self {
            table: Arc::clone(table),
            derived: Vec::new(),
            computed_keys: Vec::new(),
            needed: vec![false; types.len()],
            assigned: vec![false; types.len()],
            types,
            strictness: Strictness::default(),
            indexes: Vec::new(),
            orders: Vec::new(),
            checks: Vec::new(),
        }
    }

    /// `distinct_rows` keeps equal rows out of a table with a primary index, even a MULTISET one.
    pub(super) fn target(
        table: &Arc<Table>,
        session: &SessionState,
        distinct_rows: bool,
    ) -> Result<Self> {
        let mut shape = Self::bare(table);
        for (index, column) in table.columns.iter().enumerate() {
            if let Some(ColumnDefault::Generated(sql)) = &column.default {
                shape.derived.push((index, question(table, sql, column.value_type.data.clone())));
            }
        }
        for key in &table.unique_keys {
            let unique = Uniqueness { primary: key.primary, nulls_equal: key.nulls_equal };
            shape.indexes.push(IndexShape { columns: key.columns.clone(), unique: Some(unique) });
        }
        for expressions in &table.unique_expressions {
            let first = shape.types.len();
            expressions.iter().for_each(|sql| shape.add_index_expression(sql));
            let unique = Uniqueness { primary: false, nulls_equal: false };
            shape.indexes.push(IndexShape {
                columns: (first..shape.types.len()).collect(),
                unique: Some(unique),
            });
        }
        // Nothing collides in these, but they can fail.
        table.indexed_expressions.iter().for_each(|sql| shape.add_index_expression(sql));
        // Equal rows already meet in a unique index, if there is one.
        let distinct =
            table.kind == TableKind::Set || distinct_rows && !table.primary_index.is_empty();
        if distinct && !table.unique_keys.iter().any(|key| key.nulls_equal || key.primary) {
            let unique = Uniqueness { primary: false, nulls_equal: true };
            shape.indexes.push(IndexShape {
                columns: (0..table.columns.len()).collect(),
                unique: Some(unique),
            });
        }
        for check in &table.checks {
            let (columns, test) = check_test(table, check, session)?;
            shape.checks.push((columns, test, Demand::of(check)));
        }
        Ok(shape)
    }

    fn add_index_expression(&mut self, sql: &str) {
        let column = self.add_column(Type { rule: TextRule::Exact, ..DataType::TEXT.into() });
        self.derived.push((column, question(&self.table, sql, DataType::TEXT)));
    }

    pub(super) fn add_column(&mut self, value_type: Type) -> usize {
        self.types.push(value_type);
        self.needed.push(false);
        self.assigned.push(false);
        self.types.len() - 1
    }

    /// An index on these columns, in any order. It is added if there is none.
    pub(super) fn index_on(&mut self, columns: &[usize]) -> usize {
        let same = |index: &IndexShape| {
            index.columns.len() == columns.len()
                && columns.iter().all(|column| index.columns.contains(column))
        };
        self.indexes.iter().position(same).unwrap_or_else(|| {
            self.indexes.push(IndexShape { columns: columns.to_vec(), unique: None });
            self.indexes.len() - 1
        })
    }

    /// Whether the columns that are named make up a unique index or the primary index.
    pub(super) fn is_found_by(&self, is_named: &dyn Fn(&usize) -> bool) -> bool {
        let unique = self.indexes.iter().filter(|it| it.unique.is_some()).map(|it| &it.columns);
        unique
            .chain([&self.table.primary_index])
            .any(|it| !it.is_empty() && it.iter().all(is_named))
    }

    pub(super) fn cast(&self, column: usize) -> Option<Arc<Question>> {
        let definition = self.table.columns.get(column)?;
        definition.foreign_type.as_ref()?;
        let result = definition.value_type.data.clone();
        Some(Arc::new(Question {
            table: Arc::clone(&self.table),
            subject: Subject::Cast,
            columns: vec![column],
            failure: if result.is_numeric() {
                Violation::Value(Fault::Overflow)
            } else {
                Violation::ForeignType
            },
            result,
        }))
    }

    /// Whether DuckDB deletes a row and inserts it again to change this column, where that matters.
    pub(super) fn moves_row(&self, column: usize) -> bool {
        let Table { name, origin, columns, foreign_keys, .. } = &*self.table;
        let is_key = |column: &usize| {
            self.indexes
                .iter()
                .any(|index| index.unique.is_some() && index.columns.contains(column))
        };
        let feeds_key = || {
            self.derived
                .iter()
                .any(|(derived, question)| is_key(derived) && question.columns.contains(&column))
        };
        let is_parent =
            *origin == Origin::Foreign && foreign_keys.iter().any(|key| key.parent == *name);
        let refers = || {
            let own = foreign_keys
                .iter()
                .filter(|key| key.child == *name)
                .flat_map(|key| &key.child_columns);
            own.into_iter().any(|child| self.table.column_named(child) == Some(column))
        };
        let is_nested = || {
            columns[column]
                .foreign_type
                .as_ref()
                .is_some_and(|name| name.ends_with(']') || name.starts_with("MAP"))
        };
        let is_indexed = || {
            let mut expressions = self.table.indexed_expressions.iter();
            self.table.indexed_columns.contains(&column)
                || expressions.any(|sql| mentioned_columns(&self.table, sql).contains(&column))
        };
        is_key(&column)
            || feeds_key()
            || is_parent && (self.hides_row_ids() || refers() || is_nested() || is_indexed())
    }

    /// The columns that an UPDATE in place sets. A row whose key changes is moved instead.
    pub fn set_in_place(&self) -> Vec<usize> {
        self.stored_columns()
            .into_iter()
            .filter(|column| self.assigned[*column] && !self.moves_row(*column))
            .collect()
    }

    /// The stored columns whose values might not survive being read and written back: nanoseconds,
    /// a zone, the units of an interval, or any type that is read as its text.
    pub fn inexact_columns(&self) -> Vec<usize> {
        let is_inexact = |index: &usize| {
            let column = &self.table.columns[*index];
            match (column.foreign_type.as_deref(), &column.value_type.data) {
                (_, DataType::Interval(_) | DataType::Time { zoned: true, .. }) => true,
                (None | Some("UUID" | "TIMESTAMP_S" | "TIMESTAMP_MS"), _) => false,
                (Some(name), data) => {
                    !(data.is_numeric() || name.starts_with("ENUM(") && name.ends_with(')'))
                }
            }
        };
        self.stored_columns().into_iter().filter(is_inexact).collect()
    }

    /// A column named `rowid` hides DuckDB's own, so rows cannot be addressed one by one.
    pub fn hides_row_ids(&self) -> bool {
        self.table.column_named("rowid").is_some()
    }

    /// With `whole`, even those that no statement is known to need.
    pub fn fetched_columns(&self, whole: bool) -> Vec<usize> {
        (0..self.types.len())
            .filter(|column| whole || self.hides_row_ids() || self.needed[*column])
            .filter(|column| self.computed_key(*column).is_none())
            .collect()
    }

    /// The columns that an INSERT gives values for.
    pub fn stored_columns(&self) -> Vec<usize> {
        (0..self.table.columns.len()).filter(|column| !is_generated(&self.table, *column)).collect()
    }
}

fn is_generated(table: &Table, column: usize) -> bool {
    matches!(table.columns[column].default, Some(ColumnDefault::Generated(_)))
}

fn question(table: &Arc<Table>, sql: &str, result: DataType) -> Arc<Question> {
    Arc::new(Question {
        table: Arc::clone(table),
        subject: Subject::Expression(sql.to_owned()),
        columns: mentioned_columns(table, sql),
        result,
        failure: Violation::Check,
    })
}

/// The stored columns that `sql` may read, through generated columns too. More does no harm.
fn mentioned_columns(table: &Table, sql: &str) -> Vec<usize> {
    let mut mentioned = vec![false; table.columns.len()];
    let mut texts = vec![sql];
    while let Some(text) = texts.pop() {
        let text = text.to_lowercase().replace("\"\"", "\"");
        for (index, column) in table.columns.iter().enumerate() {
            if !mentioned[index] && has_word(&text, &column.name.to_lowercase()) {
                mentioned[index] = true;
                if let Some(ColumnDefault::Generated(inner)) = &column.default {
                    texts.push(inner);
                }
            }
        }
    }
    (0..mentioned.len())
        .filter(|column| mentioned[*column] && !is_generated(table, *column))
        .collect()
}

fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}

fn check_test(
    table: &Arc<Table>,
    check: &Check,
    session: &SessionState,
) -> Result<(Vec<usize>, CheckTest)> {
    let native = match &check.condition {
        SqlText::Teradata(text) => bind::check(table, text, session)?,
        SqlText::DuckDb(sql) => match bind::check(table, sql, session) {
            Ok(condition) if means_the_same_in_both(table, &condition) => condition,
            _ => {
                let question = question(table, sql, DataType::Boolean);
                return Ok((question.columns.clone(), CheckTest::Asked(question)));
            }
        },
    };
    Ok((native.columns_read(), CheckTest::Native(Box::new(native))))
}

/// Comparisons of exact numbers need no question for each row, which keeps running totals fast.
fn means_the_same_in_both(table: &Table, condition: &Expression) -> bool {
    let mut same = true;
    condition.walk(&mut |part| {
        let data = &part.value_type.data;
        same &= (data.is_exact() || *data == DataType::Boolean)
            && match &part.kind {
                ExpressionKind::Column { index, .. } => !is_generated(table, *index),
                ExpressionKind::Call(operation, _) => operation.operator() == Operator::Negate,
                ExpressionKind::Literal(_)
                | ExpressionKind::Compare { .. }
                | ExpressionKind::And(_)
                | ExpressionKind::Or(_)
                | ExpressionKind::Not(_)
                | ExpressionKind::IsNull(_) => true,
                _ => false,
            };
    });
    same
}
