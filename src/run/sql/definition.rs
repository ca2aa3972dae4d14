//! Runs DDL and SHOW.

use super::{Activity, Outcome, ResultSet, codes, execute};
use crate::bind::{self, Definition, Field, Query, Row, Session, TableChange};
use crate::catalog::{
    ColumnChange, Declaration, DeclaredColumn, DeclaredDefault, TableKind, quoted, quoted_list,
};
use crate::db::Database;
use crate::diagnostic::{Diagnostic, MappedText, Result, Span};
use crate::emit;
use crate::sql::{self, ast};
use crate::store::{self, LiveCatalog};
use crate::value::{Clock, Column, DataType, Fault, Settings};

pub(super) fn define(
    database: &Database,
    written: &ast::Definition,
    text: &str,
    session: &mut Session,
) -> Result<Outcome> {
    let catalog = LiveCatalog::new(database);
    let mut outcome = Outcome::new(Activity::Definition);
    match bind::definition(written, text, &catalog, session)? {
        Definition::CreateTable { name, mut declaration, fill } => {
            declaration.columns.iter_mut().try_for_each(|column| share_default(column, session))?;
            store::create_declared(database, &name, declaration)?;
            if let Some(insert) = fill {
                outcome.counts = execute(database, &insert, session)?.counts;
            }
        }
        Definition::AlterTable(change) => alter(database, *change, session)?,
        Definition::CreateView { name, view, query } => {
            let other_day = bind::definition(written, text, &catalog, &on_another_day(session))?;
            let timeless =
                matches!(other_day, Definition::CreateView { query: other, .. } if other == query);
            let portable = emit::portable_query(&query).filter(|_| timeless);
            let columns: Vec<_> = query.columns.iter().map(|column| column.name.clone()).collect();
            let sql = portable.unwrap_or_else(|| only_for_pintail(&query));
            store::create_view(database, &name, view, &columns, &sql)?;
        }
        Definition::Drop(name) => store::drop_table(database, &name)?,
        Definition::Rename { from, to } => store::rename(database, &from, &to)?,
        Definition::CreateDatabase(name) => store::create_database(database, &name)?,
        Definition::DropDatabase(name) => store::drop_database(database, &name)?,
        Definition::EmptyDatabase(name) => store::empty_database(database, &name)?,
        Definition::Comment { object, column: Some(column), text } => {
            store::comment_on_column(database, &object, &column, &text)?;
        }
        Definition::Comment { object, column: None, text } => {
            store::comment_on_object(database, &object, &text)?;
        }
        Definition::ReleaseLoad(name) => _ = crate::state::paused::release(database, &name)?,
        Definition::Nothing => {}
    }
    Ok(outcome)
}

pub(super) fn show(
    database: &Database,
    name: &ast::TableName,
    session: &Session,
) -> Result<Outcome> {
    let mut text = Column::new(&DataType::TEXT);
    text.push(&bind::show(name, &LiveCatalog::new(database), session)?.into());
    let field = Field { name: "Request Text".to_owned(), value_type: DataType::TEXT.into() };
    let rows = ResultSet { columns: vec![field], chunks: vec![vec![text]] };
    Ok(Outcome { rows: Some(rows), ..Outcome::new(Activity::Select) })
}

/// The binder turns CURRENT_DATE and its like into constants, which this session brings to light.
fn on_another_day(session: &Session) -> Session {
    let now = Clock { local: 0, utc: 0 };
    Session { settings: Settings { now, ..session.settings.clone() }, ..session.clone() }
}

/// A query with the view's columns that fails when it is read.
fn only_for_pintail(query: &Query) -> String {
    let types = query.columns.iter().map(|column| emit::data_type(&column.value_type.data));
    let columns: Vec<_> = types.map(|name| format!("CAST(NULL AS {name})")).collect();
    let refusal = "error('this view needs Teradata''s functions; read it with Pintail')";
    format!("SELECT {} WHERE {refusal}", columns.join(", "))
}

/// Gives DuckDB a Teradata default too, for other clients and for the rows under a new column.
fn share_default(column: &mut DeclaredColumn, session: &Session) -> Result<()> {
    let Some(DeclaredDefault::Value(text)) = &column.default else { return Ok(()) };
    let value_in = |session| -> Result<_> {
        let value = bind::constant(text, &column.value_type, session)?;
        Ok(value.evaluate(&mut Row(&[])).map_err(Fault::diagnostic)?.into_owned())
    };
    let (data, value) = (&column.value_type.data, value_in(session)?);
    let follows_clock = value_in(&on_another_day(session)).ok().as_ref() != Some(&value);
    let unit = match data {
        DataType::Time { precision: 6, .. } | DataType::Timestamp { precision: 6, .. } => {
            "microsecond"
        }
        _ => "second",
    };
    column.duckdb_default = Some(if follows_clock && data.is_moment() {
        let now = format!("date_trunc('{unit}', current_timestamp)");
        match data {
            DataType::Time { zoned: false, .. } => {
                format!("CAST(CAST({now} AS TIMESTAMP) AS TIME)")
            }
            _ => format!("CAST({now} AS {})", emit::data_type(data)),
        }
    } else {
        emit::literal(&value, data)
    });
    Ok(())
}

/// New keys go in last, so that Pintail finds the rows that break them before DuckDB does.
fn alter(database: &Database, change: TableChange, session: &mut Session) -> Result<()> {
    let TableChange { name, old, mut new, mut columns } = change;
    for change in &mut columns {
        if let ColumnChange::Add(column) | ColumnChange::Modify { new: column, .. } = change {
            share_default(column, session)?;
        }
    }
    let mut renamed = old.clone();
    for change in &columns {
        if let ColumnChange::Rename { from, to } = change {
            renamed.rename_column(from, to);
        }
    }
    new.columns.iter_mut().try_for_each(|column| share_default(column, session))?;
    let mut unkeyed = new.clone();
    unkeyed.indexes.retain(|index| renamed.indexes.contains(index));
    store::alter_table(database, &name, &old, &unkeyed, &columns)?;
    for (query, failure) in proofs(&name.quoted(), &renamed, &new, &columns) {
        let mut text = MappedText::default();
        text.push(&query, Span::default());
        for statement in sql::parse(&text)? {
            let found = execute(database, &statement, session);
            if found.map_err(|error| Diagnostic { labels: Vec::new(), ..error })?.count() > 0 {
                return Err(failure.help("mend those rows first; nothing was changed"));
            }
        }
    }
    if unkeyed != new {
        store::alter_table(database, &name, &unkeyed, &new, &[])?;
    }
    Ok(())
}

/// Teradata queries that find a stored row which the changed table would not accept.
fn proofs(
    table: &str,
    old: &Declaration,
    new: &Declaration,
    changes: &[ColumnChange],
) -> Vec<(String, Diagnostic)> {
    let failure = |kind, code, message| Diagnostic::error(kind, message).database_code(code);
    let repeats = |columns: &[String]| {
        format!("SELECT TOP 1 1 FROM {table} GROUP BY {} HAVING COUNT(*) > 1", quoted_list(columns))
    };
    // Rows that differed may be equal once a column is gone or compares more loosely.
    let blurs = changes.iter().any(|change| match change {
        ColumnChange::Modify { old, new } => new.value_type.rule < old.value_type.rule,
        other => matches!(other, ColumnChange::Drop(_)),
    });
    let mut proofs = Vec::new();
    if blurs && new.kind == TableKind::Set {
        let all: Vec<_> = new.columns.iter().map(|column| column.name.clone()).collect();
        let message = "the SET table would hold equal rows".to_owned();
        proofs.push((repeats(&all), failure(&codes::DUPLICATE, 2802, message)));
    }
    for index in new.indexes.iter().filter(|index| index.unique) {
        if blurs || !old.indexes.contains(index) {
            let message = format!("stored rows repeat a value of ({})", index.columns.join(", "));
            proofs.push((repeats(&index.columns), failure(&codes::DUPLICATE, 2803, message)));
        }
    }
    for check in &new.checks {
        if blurs || !old.checks.contains(check) {
            let query = format!("SELECT TOP 1 1 FROM {table} WHERE NOT ({}\n)", check.condition);
            let message = format!("a stored row breaks CHECK ({})", check.condition);
            proofs.push((query, failure(&codes::BROKEN_CONSTRAINT, 5317, message)));
        }
    }
    for key in new.references.iter().filter(|key| key.enforced && !old.references.contains(key)) {
        let pairs = key.columns.iter().zip(&key.parent_columns);
        let (present, equal): (String, Vec<_>) = pairs
            .map(|(child, parent)| (format!("c.{}", quoted(child)), quoted(parent)))
            .map(|(child, parent)| {
                (format!("{child} IS NOT NULL AND "), format!("p.{parent} = {child}"))
            })
            .unzip();
        let query = format!(
            "SELECT TOP 1 1 FROM {table} AS c WHERE {present}NOT EXISTS (SELECT 1 FROM {} AS p WHERE {})",
            key.parent.quoted(),
            equal.join(" AND ")
        );
        let message = format!("a stored row refers to no row of `{}`", key.parent);
        proofs.push((query, failure(&codes::BROKEN_CONSTRAINT, 2700, message)));
    }
    proofs
}
