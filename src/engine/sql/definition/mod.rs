//! Runs DDL, SHOW and HELP.

mod alter;
mod default;
mod help;

pub(super) use help::answer;

use super::{Activity, Execution, execute};
use crate::diagnostic::{Diagnostic, MappedText, Result, Span};
use crate::sql::bind::{self, Definition, SessionState};
use crate::sql::catalog::{Declaration, TableName};
use crate::sql::syntax::{self, ast};
use crate::storage::Database;
use crate::storage::state::paused;
use crate::storage::tables::{self, LiveCatalog, NewTables};
use crate::value::Clock;
use alter::alter;
use default::with_lasting_default;

pub(super) fn define(
    database: &Database,
    written: &ast::Definition,
    text: &str,
    session: &mut SessionState,
) -> Result<Execution> {
    let definition = bind::definition(written, text, &LiveCatalog::new(database), session)?;
    if database.is_lake() {
        database.lock(&tables::needs_of_definition(database, &definition)?)?;
    }
    apply(database, definition, session)
}

/// Runs CREATE TABLE statements that have no source, each at the instant that `clock` gives.
pub(in crate::engine) fn create_tables(
    database: &Database,
    statements: &[&ast::Statement],
    session: &mut SessionState,
    clock: impl Fn() -> Clock,
) -> Result<()> {
    let mut created = NewTables::default();
    for statement in statements {
        session.settings.now = clock();
        let ast::StatementKind::Definition(written) = &statement.kind else {
            return Err(Diagnostic::internal("a statement is no definition"));
        };
        match bind::definition(written, &statement.text, &LiveCatalog::new(database), session)? {
            Definition::CreateTable { name, declaration, fill: None } => {
                create_table(database, &name, *declaration, session, &mut created)?;
            }
            other => _ = apply(database, other, session)?,
        }
    }
    created.save(database)
}

fn create_table(
    database: &Database,
    name: &TableName,
    mut declaration: Declaration,
    session: &mut SessionState,
    created: &mut NewTables,
) -> Result<()> {
    for column in &mut declaration.columns {
        *column = with_lasting_default(column, session)?;
    }
    created.create(database, name, declaration, session.settings.now.local)
}

fn apply(
    database: &Database,
    definition: Definition,
    session: &mut SessionState,
) -> Result<Execution> {
    let now = session.settings.now.local;
    let mut outcome = Execution::new(Activity::Definition);
    match definition {
        Definition::CreateTable { name, declaration, fill } => {
            let mut created = NewTables::default();
            create_table(database, &name, *declaration, session, &mut created)?;
            created.save(database)?;
            if let Some(insert) = fill {
                outcome.counts = execute(database, &insert, session)?.counts;
            }
        }
        Definition::AlterTable(change) => alter(database, *change, session)?,
        Definition::CreateView { name, view, query } => {
            tables::create_view(database, &name, &view, &query, Some(now))?;
        }
        Definition::Drop(name) => tables::drop_table(database, &name)?,
        Definition::Rename { from, to } => tables::rename(database, &from, &to)?,
        Definition::CreateDatabase(name, declared) => {
            tables::create_database(database, &name, &declared, now)?
        }
        Definition::DatabaseComment { name, text } => {
            tables::comment_on_database(database, &name, &text, now)?
        }
        Definition::DropDatabase(name) => tables::drop_database(database, &name)?,
        Definition::EmptyDatabase(name) => tables::empty_database(database, &name)?,
        Definition::Comment { object, column: Some(column), text } => {
            tables::comment_on_column(database, &object, &column, &text)?;
        }
        Definition::Comment { object, column: None, text } => {
            tables::comment_on_object(database, &object, &text)?;
        }
        Definition::Routines(changes) => {
            for (name, all) in changes {
                tables::save_routines(database, &name, &all, Some(now))?;
            }
        }
        Definition::ReleaseLoad(name) => paused::release(database, &[name])?,
        Definition::Empty(name) => {
            _ = run_text(database, &format!("DELETE FROM {}", name.quoted()), session)?
        }
        Definition::Several(definitions) => {
            definitions.into_iter().try_for_each(|it| apply(database, it, session).map(drop))?;
        }
        Definition::Nothing => {}
    }
    Ok(outcome)
}

/// Runs Teradata SQL that the engine has written, and gives the last statement's outcome.
fn run_text(database: &Database, sql: &str, session: &SessionState) -> Result<Execution> {
    let mut text = MappedText::default();
    text.push(sql, Span::default());
    let outcome = syntax::parse(&text).and_then(|statements| {
        let nothing = Execution::new(Activity::Definition);
        statements.iter().try_fold(nothing, |_, it| execute(database, it, &mut session.clone()))
    });
    outcome.map_err(|error| Diagnostic { labels: Vec::new(), ..error })
}
