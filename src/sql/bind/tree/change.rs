//! Typed statements that change rows.

use std::sync::Arc;

use super::{Body, Expression, ExpressionKind, Query};
use crate::diagnostic::Span;
use crate::sql::catalog::{Origin, Table};
use crate::value::DataType;

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "few are held at a time, and most are changes")]
pub enum Statement {
    Query(Query),
    Change(Change),
    /// Fails if `rows` has any.
    Abort {
        rows: Query,
        message: Option<String>,
    },
}

/// Where LOGGING ERRORS puts the rows that their table refuses.
#[derive(Clone, Debug, PartialEq)]
pub struct ErrorLog {
    pub table: Arc<Table>,
    /// So many of them fail the statement after all.
    pub limit: u32,
    pub time: Expression,
}

/// What one statement does to one table. All its queries see the table as it was before.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub table: Arc<Table>,
    pub verb: Verb,
    /// The ids of the rows to delete.
    pub delete: Option<Query>,
    /// Its rows end with the id of the row to update.
    pub update: Option<NewValues>,
    pub insert: Option<NewValues>,
    /// Each Teradata CHECK of the table, with its place among `table.checks`.
    pub checks: Vec<(usize, Expression)>,
    /// The INSERT of `UPDATE .. ELSE INSERT`.
    pub otherwise: Option<Box<Change>>,
    pub log: Option<Box<ErrorLog>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Insert,
    /// Unlike the others, it drops a SET table's duplicate rows without an error.
    InsertSelect,
    Update,
    Delete,
    Merge,
}

/// Values for some of a table's columns, already of those columns' types.
#[derive(Clone, Debug, PartialEq)]
pub struct NewValues {
    pub columns: Vec<usize>,
    pub rows: Query,
}

/// A statement that runs for each record. A simple view is resolved to its table.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordStatement {
    pub table: Arc<Table>,
    pub change: RowChange,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RowChange {
    Insert(Vec<Assignment>),
    Update {
        assignments: Vec<Assignment>,
        condition: Option<Expression>,
    },
    Delete {
        condition: Option<Expression>,
    },
    Upsert {
        assignments: Vec<Assignment>,
        condition: Option<Expression>,
        values: Vec<Assignment>,
    },
    /// Anything that reads another row: subqueries, joins, MERGE, INSERT .. SELECT.
    General(Statement),
}

/// An INSERT lists its values as written, and then each omitted column with a Teradata DEFAULT.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub column: usize,
    /// Of the column's type.
    pub value: Expression,
    /// False for the DEFAULT of an omitted column.
    pub written: bool,
}

impl Statement {
    /// Makes it fail where it would alter a value for another client's table. A load judges such
    /// values itself, by its AlteredValues.
    pub fn store_exactly(&mut self) {
        fn visit(expression: &mut Expression) {
            if let ExpressionKind::Convert(_, conversion) = &mut expression.kind {
                conversion.store_exactly();
            }
        }
        let Self::Change(change) = self else { return };
        if change.table.origin == Origin::Foreign {
            change.each_expression_mut(&mut visit);
        }
    }

    /// Like `Expression::substitute`, throughout the statement.
    pub fn substitute(
        &mut self,
        replacement: &mut dyn FnMut(&Expression) -> Option<ExpressionKind>,
    ) {
        let visit = &mut |expression: &mut Expression| expression.substitute(replacement);
        match self {
            Self::Query(query) | Self::Abort { rows: query, .. } => {
                query.each_expression_mut(visit)
            }
            Self::Change(change) => change.each_expression_mut(visit),
        }
    }
}

impl NewValues {
    /// Whether the value for a column of the table comes out of an operation.
    pub fn is_computed(&self, column: usize) -> bool {
        let Body::Select { items, .. } = &*self.rows.body else { return false };
        self.columns.iter().zip(items).any(|(own, item)| *own == column && item.is_computed())
    }
}

impl Change {
    fn each_expression_mut(&mut self, visit: &mut dyn FnMut(&mut Expression)) {
        let new_rows = self.update.iter_mut().chain(&mut self.insert).map(|new| &mut new.rows);
        for query in self.delete.iter_mut().chain(new_rows) {
            query.each_expression_mut(&mut |expression| visit(expression));
        }
        self.checks.iter_mut().for_each(|(_, check)| visit(check));
        self.log.iter_mut().for_each(|log| visit(&mut log.time));
        self.otherwise.iter_mut().for_each(|insert| insert.each_expression_mut(visit));
    }
}

impl RowChange {
    pub fn condition(&self) -> Option<&Expression> {
        match self {
            Self::Update { condition, .. }
            | Self::Delete { condition }
            | Self::Upsert { condition, .. } => condition.as_ref(),
            Self::Insert(_) | Self::General(_) => None,
        }
    }
}

impl RecordStatement {
    /// Whether each value is a constant or a field with one conversion, and WHERE only compares
    /// columns with such values, joined by AND. Update finds a plain statement's bad values while
    /// it acquires the records.
    pub fn is_plain(&self) -> bool {
        let values = |assignments: &[Assignment]| {
            assignments.iter().all(|assignment| is_plain_value(&assignment.value))
        };
        let filter = |condition: &Option<Expression>| {
            condition.iter().flat_map(Expression::conjuncts).all(is_plain_comparison)
        };
        match &self.change {
            RowChange::Insert(inserted) => values(inserted),
            RowChange::Update { assignments, condition } => {
                values(assignments) && filter(condition)
            }
            RowChange::Delete { condition } => filter(condition),
            RowChange::Upsert { assignments, condition, values: inserted } => {
                values(assignments) && filter(condition) && values(inserted)
            }
            RowChange::General(_) => false,
        }
    }
}

fn is_plain_comparison(condition: &Expression) -> bool {
    let ExpressionKind::Compare { left, right, .. } = &condition.kind else { return false };
    let is_column = |side: &Expression| matches!(side.kind, ExpressionKind::Column { .. });
    let compares = |column: &Expression, value: &Expression| match (&column.kind, &value.kind) {
        // A text column is read as a number beside a numeric field.
        (
            ExpressionKind::Convert(column, conversion)
            | ExpressionKind::TryConvert(column, conversion),
            ExpressionKind::Parameter(_),
        ) => conversion.is_implicit() && is_column(column),
        _ => is_column(column) && is_plain_value(value),
    };
    compares(left, right) || compares(right, left)
}

fn is_plain_value(value: &Expression) -> bool {
    match &value.kind {
        ExpressionKind::Literal(_) | ExpressionKind::Parameter(_) => true,
        _ if value.reads_clock() && value.is_uniform() && !value.reads_parameter() => true,
        // A written conversion to the column's type is still the one conversion, even if storing
        // then fits its result to the column's length or scale.
        ExpressionKind::Convert(operand, _) => match &operand.kind {
            ExpressionKind::Convert(source, _) => {
                is_same_kind(&operand.value_type.data, &value.value_type.data)
                    && matches!(
                        source.kind,
                        ExpressionKind::Parameter(_) | ExpressionKind::Literal(_)
                    )
            }
            _ => is_plain_value(operand),
        },
        _ => false,
    }
}

fn is_same_kind(left: &DataType, right: &DataType) -> bool {
    std::mem::discriminant(left) == std::mem::discriminant(right)
}
