//! Finds the row that a change is for, and those that its new values would repeat.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::engine::sql::functions::{Calls, Registrar};
use crate::sql::bind::{
    Body, Comparison, Expression, ExpressionKind, FromItem, Query, Relation, Row,
};
use crate::sql::catalog::{Table, TableKind};
use crate::storage::Database;
use crate::storage::emit::{self, Emitter};
use crate::value::{DataType, TextRule, Value};

/// If an index leads to as many rows, DuckDB tests the whole WHERE.
const MANY_CANDIDATES: usize = 16;

/// Columns in which no two rows may agree.
pub struct Key {
    pub columns: Vec<usize>,
    nulls_equal: bool,
}

/// The rows of one table that a WHERE with an equality picks.
pub struct Search<'a> {
    table: &'a Arc<Table>,
    relation: Relation,
    filter: &'a Expression,
    /// The new values of an UPDATE.
    pub values: &'a [Expression],
}

pub enum Found {
    None,
    /// Its id, and a value for each column, which is NULL where none was asked for.
    One(i64, Vec<Value<'static>>),
    /// Or the WHERE has met a fault.
    Several,
}

/// The keys that new values in these columns could repeat.
pub fn keys(table: &Table, assigned: &[usize]) -> Vec<Key> {
    let changed = table.unique_keys.iter();
    let changed = changed.filter(|key| key.columns.iter().any(|it| assigned.contains(it)));
    let mut keys: Vec<_> = changed
        .map(|key| Key { columns: key.columns.clone(), nulls_equal: key.nulls_equal })
        .collect();
    if table.kind == TableKind::Set && !table.unique_keys.iter().any(|key| key.nulls_equal) {
        keys.push(Key { columns: Vec::from_iter(0..table.columns.len()), nulls_equal: true });
    }
    keys
}

/// The stored rows that agree with `row` in `key`.
pub fn rivals(
    database: &Database,
    table: &Arc<Table>,
    key: &Key,
    row: &[Value<'_>],
) -> Result<Found> {
    if !key.nulls_equal && key.columns.iter().any(|column| row[*column].is_null()) {
        return Ok(Found::None);
    }
    let relation = Relation(1);
    let agrees = |index: &usize| {
        let own = &table.columns[*index].value_type;
        let left = Box::new(Expression::column(relation, *index, own.clone()));
        Expression::condition(match &row[*index] {
            Value::Null => ExpressionKind::IsNull(left),
            value => ExpressionKind::Compare {
                operator: Comparison::Equal,
                left,
                right: Box::new(Expression::literal(value.clone().into_owned(), own.clone())),
                rule: if own.data.is_text() { own.rule } else { TextRule::Exact },
            },
        })
    };
    let Some(filter) = &Expression::all(key.columns.iter().map(agrees)) else {
        return Ok(Found::Several);
    };
    Search { table, relation, filter, values: &[] }.fetch(database, Vec::new())
}

impl<'a> Search<'a> {
    pub fn of(table: &'a Arc<Table>, rows: &'a Query) -> Option<Self> {
        let Body::Select { from, filter: Some(filter), items } = &*rows.body else { return None };
        let ([FromItem::Table { table: read, relation }], (id, values)) =
            (from.as_slice(), items.split_last()?)
        else {
            return None;
        };
        let is_equality =
            |conjunct| matches!(comparison(conjunct), Some((_, Comparison::Equal, _)));
        let is_plain = read.name == table.name
            && id.kind == ExpressionKind::RowId(*relation)
            && filter.conjuncts().iter().any(is_equality)
            && emit::is_repeatable(filter)
            && values.iter().all(is_same_in_rust);
        is_plain.then_some(Self { table, relation: *relation, filter, values })
    }

    /// Whether the WHERE holds for any row that agrees in `key` with an updated one. If it finds
    /// one row only, there is then no such row.
    pub fn would_find_rival(&self, key: &Key, assigned: &[usize]) -> bool {
        self.filter.conjuncts().iter().all(|conjunct| {
            comparison(conjunct).is_some_and(|(index, _, rule)| {
                let own = &self.table.columns[index].value_type;
                key.columns.contains(&index)
                    && !assigned.contains(&index)
                    && (rule <= own.rule || !own.data.is_text())
            })
        })
    }

    /// `wanted` are the columns whose values the caller needs.
    pub fn fetch(&self, database: &Database, mut wanted: Vec<usize>) -> Result<Found> {
        let Self { table, relation, filter, .. } = *self;
        wanted.extend(filter.columns_read());
        wanted.sort_unstable();
        wanted.dedup();
        let column = |index: &usize| {
            Expression::column(relation, *index, table.columns[*index].value_type.clone())
        };
        let id = Expression::new(ExpressionKind::RowId(relation), DataType::BigInt);
        let items = wanted.iter().map(column).chain([id]).collect();
        let from = vec![FromItem::Table { table: Arc::clone(table), relation }];
        let query = Query::select(from, Some(filter.clone()), items);

        let mut calls = Calls::default();
        let mut registrar = Registrar { database, calls: &mut calls };
        let mut emitter = Emitter::new(&mut registrar);
        let candidates = match emitter.candidates(&query)?.filter(|_| is_same_in_rust(filter)) {
            Some(sql) => Some(self.read(database, &sql, &wanted, MANY_CANDIDATES)?),
            None => None,
        };
        let mut rows = match candidates.filter(|rows| rows.len() < MANY_CANDIDATES) {
            Some(candidates) => {
                let mut rows = Vec::new();
                for (id, row) in candidates {
                    match filter.evaluate(&mut Row(&row)).map(|it| it == Value::Boolean(true)) {
                        Ok(true) => rows.push((id, row)),
                        Ok(false) => {}
                        Err(_) => return Ok(Found::Several),
                    }
                }
                rows
            }
            None => self.read(database, &emitter.query(&query)?, &wanted, 2)?,
        };
        if rows.len() > 1 || calls.failure().is_some() {
            return Ok(Found::Several);
        }
        Ok(rows.pop().map_or(Found::None, |(id, row)| Found::One(id, row)))
    }

    /// The first rows of a query for `columns` and the id.
    fn read(
        &self,
        database: &Database,
        sql: &str,
        columns: &[usize],
        most: usize,
    ) -> Result<Vec<(i64, Vec<Value<'static>>)>> {
        let mut all = Vec::new();
        for mut chunk in database.query(&format!("{sql} LIMIT {most}"))?.chunks {
            let Some(ids) = chunk.pop() else { continue };
            let mut rows = vec![vec![Value::Null; self.table.columns.len()]; ids.len()];
            for (index, values) in columns.iter().zip(chunk) {
                let values = values.into_type(&self.table.columns[*index].value_type.data);
                for (place, row) in rows.iter_mut().enumerate() {
                    row[*index] = values.get(place).into_owned();
                }
            }
            let ids = (0..ids.len()).map(|place| ids.get(place).as_integer().unwrap_or(-1));
            all.extend(ids.zip(rows));
        }
        Ok(all)
    }
}

/// Whether Rust alone gives it the value that it has in SQL, where a floating NUMBER is rounded
/// each time that DuckDB holds it.
pub fn is_same_in_rust(expression: &Expression) -> bool {
    let mut is_floating = false;
    expression.walk(&mut |part| is_floating |= part.value_type.data.is_floating());
    !is_floating && emit::is_repeatable(expression)
}

/// The column that a condition compares with a value which is the same for every row.
fn comparison(condition: &Expression) -> Option<(usize, Comparison, TextRule)> {
    let ExpressionKind::Compare { operator, left, right, rule } = &condition.kind else {
        return None;
    };
    [(left, right), (right, left)].into_iter().find_map(|(column, value)| match column.kind {
        ExpressionKind::Column { index, .. } if value.is_uniform() => {
            Some((index, *operator, *rule))
        }
        _ => None,
    })
}
