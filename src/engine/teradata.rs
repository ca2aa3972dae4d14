//! `--as-teradata`: fails a statement or a load with the first difference that it shows.

use crate::diagnostic::{Diagnostic, MappedText, Result, Span};
use crate::environment::Settings;
use crate::plan::{Flow, LoadView};
use crate::sql::Difference;
use crate::sql::bind::{Checker, Field, SessionState, database_never_created, missing_database};
use crate::sql::catalog::Catalog;
use crate::sql::syntax::ast::{Statement, StatementKind};
use crate::sql::syntax::{self, NOT_TERADATA};

/// Fails with the warning, if there is one.
pub(super) fn refuse(found: Option<Diagnostic>) -> Result<()> {
    let Some(mut found) = found else { return Ok(()) };
    Difference::enforce(&mut found);
    Err(found)
}

/// A statement's other mistakes are left for its run to meet.
pub(super) fn check(
    statement: &Statement,
    catalog: &dyn Catalog,
    session: &SessionState,
    fields: Option<&[Field]>,
    settings: &Settings,
) -> Result<()> {
    let mut found = in_text(&statement.text, statement.span);
    found.extend(database_never_created(statement, catalog, session, &settings.default_database)?);
    let sink = &mut |it: Diagnostic| found.extend((it.code == &NOT_TERADATA).then_some(it));
    let mut checker = Checker { catalog, session, fields, sink };
    match &statement.kind {
        StatementKind::Definition(definition) => checker.definition(definition),
        StatementKind::Session(_) | StatementKind::Show(_) => {}
        _ => _ = checker.statement(statement),
    }
    refuse(found.into_iter().next())
}

/// Adds the differences of a transfer to those that its binding found, and makes errors of all.
pub(super) fn refuse_flow(
    flow: &Flow,
    catalog: &dyn Catalog,
    settings: &Settings,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<()> {
    let mut found = Vec::new();
    for (query, text) in flow.producers.iter().flat_map(|producer| producer.queries()) {
        found.extend(in_text(text, query.span));
    }
    for load in flow.receivers.iter().filter_map(|receiver| receiver.load()) {
        let view = LoadView { load, catalog };
        found.extend(view.statements().flat_map(|it| in_text(&it.text, it.span)));
        found.extend(view.differences(|_| true));
        for (_, table) in load.helper_tables() {
            let (name, own) = (&table.name.database, &settings.default_database);
            found.extend(missing_database(name, table.span, catalog, own)?);
        }
    }
    diagnostics.splice(..0, found);
    diagnostics.iter_mut().for_each(Difference::enforce);
    Ok(())
}

/// Parses it again, since a tree keeps no trace of `!=` and the like.
fn in_text(text: &str, span: Span) -> Vec<Diagnostic> {
    let mut mapped = MappedText::default();
    mapped.push(text, span);
    syntax::parse_in_full(&mapped).map(|parsed| parsed.differences).unwrap_or_default()
}
