//! The parts of SQL statements that the checks of a load ask about.

use super::{DmlGroup, DmlStatement};
use crate::diagnostic::Span;
use crate::sql::catalog::Table;
use crate::sql::syntax::ast::{self as sql, Comparison, ExpressionKind, StatementKind};

/// What an UPDATE and a DELETE have in common.
pub struct Change<'a> {
    pub verb: &'static str,
    pub target: &'a sql::TableName,
    pub from: &'a [sql::FromItem],
    pub assignments: &'a [sql::Assignment],
    pub condition: Option<&'a sql::Expression>,
    pub span: Span,
}

impl<'a> Change<'a> {
    pub fn of(statement: &'a sql::Statement) -> Option<Self> {
        let (verb, target, from, assignments, condition) = match &statement.kind {
            StatementKind::Update(it) => {
                ("UPDATE", &it.target, &it.from, &it.assignments[..], &it.condition)
            }
            StatementKind::Delete(it) => ("DELETE", &it.target, &it.from, &[][..], &it.condition),
            _ => return None,
        };
        let (condition, span) = (condition.as_ref(), statement.span);
        Some(Self { verb, target, from, assignments, condition, span })
    }

    /// The terms that AND joins at the top of WHERE.
    pub fn terms(&self) -> Vec<&'a sql::Expression> {
        let (mut pending, mut terms) = (Vec::from_iter(self.condition), Vec::new());
        while let Some(term) = pending.pop() {
            match &term.kind {
                ExpressionKind::And(operands) => pending.extend(operands.iter().rev()),
                _ => terms.push(term),
            }
        }
        terms
    }

    /// Each term `column = value` whose value reads no column.
    pub fn equalities(&self) -> Vec<(&'a sql::Name, &'a sql::Expression)> {
        let fixes = |column: &'a sql::Expression, value: &'a sql::Expression| {
            let ExpressionKind::Column { name, .. } = &column.kind else { return None };
            (!value.descendants().any(is_column)).then_some((name, value))
        };
        let equality = |term: &'a sql::Expression| match &term.kind {
            ExpressionKind::Compare { operator: Comparison::Equal, left, right } => {
                fixes(left, right).or_else(|| fixes(right, left))
            }
            _ => None,
        };
        self.terms().into_iter().filter_map(equality).collect()
    }

    /// The columns among `columns` that WHERE does not fix with `=`.
    pub fn unfixed<'t>(&self, table: &'t Table, columns: &[usize]) -> Vec<&'t str> {
        let equalities = self.equalities();
        let names =
            columns.iter().filter_map(|index| Some(table.columns.get(*index)?.name.as_str()));
        names.filter(|column| !equalities.iter().any(|(name, _)| name.is(column))).collect()
    }
}

fn is_column(value: &sql::Expression) -> bool {
    matches!(&value.kind, ExpressionKind::Column { .. })
}

pub fn is_unknown(value: &sql::Expression) -> bool {
    value.kind == ExpressionKind::Unknown
}

/// The field that a value is, with any conversions around it.
pub fn field_of(value: &sql::Expression) -> Option<&sql::Name> {
    match &value.kind {
        ExpressionKind::Field(name) => Some(name),
        ExpressionKind::Cast { value, .. } => field_of(value),
        _ => None,
    }
}

pub fn insert_of(statement: &sql::Statement) -> Option<&sql::Insert> {
    match &statement.kind {
        StatementKind::Insert(insert) => Some(insert),
        StatementKind::Update(update) => update.otherwise.as_ref(),
        _ => None,
    }
}

pub fn values(insert: &sql::Insert) -> &[sql::Expression] {
    match &insert.source {
        sql::InsertSource::Values(values) => values,
        _ => &[],
    }
}

/// Each value of an INSERT with its column. Empty if the columns are unknown, or the counts differ.
pub fn inserted<'a>(
    insert: &'a sql::Insert,
    table: Option<&'a Table>,
) -> Vec<(&'a str, &'a sql::Expression)> {
    let columns: Vec<&str> = match table {
        Some(table) if insert.columns.is_empty() => {
            table.columns.iter().map(|it| &*it.name).collect()
        }
        _ => insert.columns.iter().map(|column| &*column.text).collect(),
    };
    let values = values(insert);
    if columns.len() == values.len() {
        columns.into_iter().zip(values).collect()
    } else {
        Vec::new()
    }
}

pub fn written(group: &DmlGroup) -> impl Iterator<Item = &sql::Statement> {
    group.statements.iter().filter_map(|request| match request {
        DmlStatement::Written(statement) => Some(statement),
        DmlStatement::Insert(_) => None,
    })
}

/// The values and the condition of an INSERT, UPDATE or DELETE.
pub fn parts(statement: &sql::Statement) -> Vec<&sql::Expression> {
    let mut found = Vec::new();
    if let Some(change) = Change::of(statement) {
        found.extend(change.assignments.iter().map(|assignment| &assignment.value));
        found.extend(change.condition);
    }
    found.extend(insert_of(statement).map(values).unwrap_or_default());
    found
}
