//! A quick way for an INSERT, UPDATE or DELETE that changes one row.
//!
//! The usual way stages the rows in a temporary table and joins that to the target. Here Rust
//! computes the row, and DuckDB only looks it up and writes it. This way knows no failure: at the
//! first doubt it gives `None`, having changed nothing, and the usual way finds the error.

mod search;

use super::Counts;
use crate::diagnostic::Result;
use crate::engine::knobs;
use crate::sql::bind::{Body, Change, Expression, NewValues, Query, Row, Verb};
use crate::sql::catalog::{Column, ColumnDefault, SqlText, Table};
use crate::storage::{Database, emit};
use crate::value::Value;
use search::{Found, Search, is_same_in_rust, keys, rivals};

/// Whether `run` may get anywhere with the change, once it has its values.
pub(super) fn suits(database: &Database, change: &Change) -> bool {
    let table = &*change.table;
    let is_plain = |column: &Column| {
        column.foreign_type.is_none()
            && !matches!(column.default, Some(ColumnDefault::Generated(_)))
    };
    let has_own_rules = table.columns.iter().all(is_plain)
        && table.column_named("rowid").is_none()
        && table.unique_expressions.is_empty()
        && table.checks.iter().all(|check| matches!(check.condition, SqlText::Teradata(_)))
        && change.checks.iter().all(|(_, check)| is_same_in_rust(check));
    let has_form = match (change.verb, &change.delete, &change.update, &change.insert) {
        (Verb::Insert, None, None, Some(insert)) => inserted_values(table, insert).is_some(),
        (Verb::Update, None, Some(update), None) => {
            Search::of(&change.table, &update.rows).is_some() && keeps_keys(table, &update.columns)
        }
        (Verb::Delete, Some(rows), None, None) => {
            Search::of(&change.table, rows).is_some()
                && table.foreign_keys.iter().all(|key| key.parent != table.name)
        }
        _ => false,
    };
    // A lake's row ids may repeat, and its statements take locks.
    has_own_rules
        && has_form
        && change.log.is_none()
        && !database.is_lake()
        && !knobs::takes_no_shortcuts()
}

/// `change` has literals for its parameters and the clock.
pub(super) fn run(database: &Database, change: &Change) -> Result<Option<Counts>> {
    match (&change.delete, &change.update, &change.insert) {
        _ if !suits(database, change) => Ok(None),
        (Some(rows), ..) => delete(database, change, rows),
        (_, Some(new), _) => update(database, change, new),
        (_, _, Some(new)) => insert(database, change, new),
        _ => Ok(None),
    }
}

fn insert(database: &Database, change: &Change, new: &NewValues) -> Result<Option<Counts>> {
    let table = &change.table;
    let Some(values) = inserted_values(table, new) else { return Ok(None) };
    let mut row = vec![Value::Null; table.columns.len()];
    for (column, value) in new.columns.iter().zip(values) {
        let Ok(value) = value.evaluate(&mut Row(&[])) else { return Ok(None) };
        row[*column] = value;
    }
    let typed = row.iter().zip(&table.columns);
    let arguments = typed.map(|(value, column)| emit::argument(value, &column.value_type.data));
    let Some(arguments) = arguments.collect::<Option<Vec<_>>>() else { return Ok(None) };
    let all = Vec::from_iter(0..row.len());
    if !obeys_rules(change, &row, &all) {
        return Ok(None);
    }
    for key in keys(table, &all) {
        if !matches!(rivals(database, table, &key, &row)?, Found::None) {
            return Ok(None);
        }
    }
    let inserted = database.execute_kept(&emit::insert_row(table), &arguments)?;
    Ok(Some(Counts { inserted, ..Counts::default() }))
}

fn update(database: &Database, change: &Change, new: &NewValues) -> Result<Option<Counts>> {
    let table = &change.table;
    let Some(search) = Search::of(table, &new.rows) else { return Ok(None) };
    let mut keys = keys(table, &new.columns);
    keys.retain(|key| !search.would_find_rival(key, &new.columns));
    let mut wanted: Vec<usize> = keys.iter().flat_map(|key| key.columns.clone()).collect();
    let checks = change.checks.iter().map(|(_, check)| check);
    wanted.extend(search.values.iter().chain(checks).flat_map(Expression::columns_read));
    let (id, old) = match search.fetch(database, wanted)? {
        Found::One(id, old) => (id, old),
        Found::Several => return Ok(None),
        Found::None => {
            let otherwise = change.otherwise.as_deref();
            return otherwise.map_or(Ok(Some(Counts::default())), |insert| run(database, insert));
        }
    };
    let mut row = old.clone();
    for (column, value) in new.columns.iter().zip(search.values) {
        let Ok(value) = value.evaluate(&mut Row(&old)) else { return Ok(None) };
        row[*column] = value.into_owned();
    }
    if !obeys_rules(change, &row, &new.columns) {
        return Ok(None);
    }
    for key in &keys {
        match rivals(database, table, key, &row)? {
            Found::None => {}
            Found::One(rival, _) if rival == id => {}
            _ => return Ok(None),
        }
    }
    let values = new.columns.iter().map(|column| (*column, &row[*column]));
    let updated = database.execute(&emit::update_row(table, id, values))?;
    Ok(Some(Counts { updated, ..Counts::default() }))
}

fn delete(database: &Database, change: &Change, rows: &Query) -> Result<Option<Counts>> {
    let Some(search) = Search::of(&change.table, rows) else { return Ok(None) };
    let deleted = match search.fetch(database, Vec::new())? {
        Found::None => 0,
        Found::One(id, _) => database.execute(&emit::delete_row(&change.table, id))?,
        Found::Several => return Ok(None),
    };
    Ok(Some(Counts { deleted, ..Counts::default() }))
}

/// Those of a VALUES list, unless DuckDB must fill a column or look for a parent.
fn inserted_values<'a>(table: &Table, new: &'a NewValues) -> Option<&'a [Expression]> {
    let Body::Select { from, filter: None, items } = &*new.rows.body else { return None };
    let is_filled = |(index, column): (usize, &Column)| match column.default {
        Some(ColumnDefault::Identity(_)) => true,
        Some(ColumnDefault::Value(SqlText::DuckDb(_))) => !new.columns.contains(&index),
        _ => false,
    };
    let is_known = from.is_empty()
        && items.iter().all(Expression::is_uniform)
        && !table.columns.iter().enumerate().any(is_filled)
        && table.foreign_keys.iter().all(|key| key.child != table.name);
    is_known.then_some(items)
}

/// Whether no foreign key, and no unique key that DuckDB may keep, has one of these columns.
fn keeps_keys(table: &Table, assigned: &[usize]) -> bool {
    let own = table.unique_keys.iter().filter(|_| table.updated_in_place);
    let names = table.foreign_keys.iter().flat_map(|key| {
        let sides = [(&key.child, &key.child_columns), (&key.parent, &key.parent_columns)];
        sides.into_iter().filter(|(name, _)| **name == table.name).flat_map(|(_, names)| names)
    });
    let foreign = names.filter_map(|name| table.column_named(name));
    !own.flat_map(|key| key.columns.iter().copied()).chain(foreign).any(|it| assigned.contains(&it))
}

/// NOT NULL and CHECK.
fn obeys_rules(change: &Change, row: &[Value<'_>], assigned: &[usize]) -> bool {
    let lacks_value =
        |index: &usize| change.table.columns[*index].not_null && row[*index].is_null();
    let holds = |(_, check): &(usize, Expression)| {
        check.evaluate(&mut Row(row)).is_ok_and(|truth| truth != Value::Boolean(false))
    };
    !assigned.iter().any(lacks_value) && change.checks.iter().all(holds)
}
