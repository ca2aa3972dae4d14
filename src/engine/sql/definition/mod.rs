//! Runs DDL and SHOW.

mod alter;
mod default;

use super::{Activity, Outcome, ResultSet, execute};
use crate::diagnostic::Result;
use crate::sql::bind::{self, Definition, Field, Query, SessionState};
use crate::sql::syntax::ast;
use crate::storage::Database;
use crate::storage::emit;
use crate::storage::state::paused;
use crate::storage::tables::{self, LiveCatalog};
use crate::value::{Column, DataType};
use alter::alter;
use default::with_lasting_default;

pub(super) fn define(
    database: &Database,
    written: &ast::Definition,
    text: &str,
    session: &mut SessionState,
) -> Result<Outcome> {
    let catalog = LiveCatalog::new(database);
    let mut outcome = Outcome::new(Activity::Definition);
    match bind::definition(written, text, &catalog, session)? {
        Definition::CreateTable { name, mut declaration, fill } => {
            for column in &mut declaration.columns {
                *column = with_lasting_default(column, session)?;
            }
            tables::create_declared(database, &name, declaration)?;
            if let Some(insert) = fill {
                outcome.counts = execute(database, &insert, session)?.counts;
            }
        }
        Definition::AlterTable(change) => alter(database, *change, session)?,
        Definition::CreateView { name, view, query } => {
            let portable = emit::portable_query(&query);
            let columns: Vec<_> = query.columns.iter().map(|column| column.name.clone()).collect();
            let sql = portable.unwrap_or_else(|| only_for_pintail(&query));
            tables::create_view(database, &name, view, &columns, &sql)?;
        }
        Definition::Drop(name) => tables::drop_table(database, &name)?,
        Definition::Rename { from, to } => tables::rename(database, &from, &to)?,
        Definition::CreateDatabase(name) => tables::create_database(database, &name)?,
        Definition::DropDatabase(name) => tables::drop_database(database, &name)?,
        Definition::EmptyDatabase(name) => tables::empty_database(database, &name)?,
        Definition::Comment { object, column: Some(column), text } => {
            tables::comment_on_column(database, &object, &column, &text)?;
        }
        Definition::Comment { object, column: None, text } => {
            tables::comment_on_object(database, &object, &text)?;
        }
        Definition::ReleaseLoad(name) => paused::release(database, &[name])?,
        Definition::Nothing => {}
    }
    Ok(outcome)
}

pub(super) fn show(
    database: &Database,
    name: &ast::TableName,
    session: &SessionState,
) -> Result<Outcome> {
    let mut text = Column::new(&DataType::TEXT);
    text.push(&bind::show(name, &LiveCatalog::new(database), session)?.into());
    let field = Field { name: "Request Text".to_owned(), value_type: DataType::TEXT.into() };
    let rows = ResultSet { columns: vec![field], chunks: vec![vec![text]] };
    Ok(Outcome { rows: Some(rows), ..Outcome::new(Activity::Select) })
}

/// A query with the view's columns that fails when it is read.
fn only_for_pintail(query: &Query) -> String {
    let types = query.columns.iter().map(|column| emit::data_type(&column.value_type.data));
    let columns: Vec<_> = types.map(|name| format!("CAST(NULL AS {name})")).collect();
    let refusal = "error('this view needs Teradata''s functions; read it with Pintail')";
    format!("SELECT {} WHERE {refusal}", columns.join(", "))
}
