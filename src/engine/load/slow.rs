//! Names the statements that cannot run at the speed of a bulk load.

use super::Compiled;
use crate::diagnostic::{Diagnostic, Span};
use crate::engine::codes::SLOW_STATEMENT;
use crate::plan::{Consumer, Dml, Transfer};
use crate::sql::bind::{Comparison, ExpressionKind, RowChange};
use crate::sql::catalog::{Catalog, Origin};

/// A warning for each such statement of a step. One that does not compile is left to its run.
pub fn slow_statements(transfer: &Transfer, catalog: &dyn Catalog) -> Vec<Diagnostic> {
    let loaders = transfer.consumers.iter().filter_map(|consumer| match consumer {
        Consumer::Table(loader) => Some(&**loader),
        Consumer::File(_) => None,
    });
    let loaders: Vec<_> = loaders.collect();
    let mut statements = loaders.iter().flat_map(|it| &it.groups).flat_map(|it| &it.statements);
    if loaders.len() < 2 && statements.all(is_surely_fast) {
        return Vec::new();
    }
    let compiled = loaders.into_iter().filter_map(|loader| Compiled::new(loader, catalog).ok());
    warnings(&compiled.collect::<Vec<_>>())
}

/// Spares most scripts the compiling.
fn is_surely_fast(Dml { statement, .. }: &Dml) -> bool {
    let is_by_key = statement.change.condition().is_some_and(|condition| {
        condition.conjuncts().iter().all(|conjunct| {
            matches!(&conjunct.kind, ExpressionKind::Compare { operator: Comparison::Equal, left, .. }
                if matches!(left.kind, ExpressionKind::Column { .. }))
        })
    });
    matches!(statement.change, RowChange::Insert(_))
        || is_by_key && statement.is_plain() && statement.table.origin == Origin::Teradata
}

pub(in crate::engine) fn warnings(loaders: &[Compiled<'_>]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for loader in loaders.iter().filter(|loader| !loader.plan.delete_task) {
        if loader.shares_table(loaders) {
            let warning = Diagnostic::warning(
                &SLOW_STATEMENT,
                "this operator takes its records one at a time",
            )
            .label(loader.plan.span, "another operator of the step changes a table that it uses");
            warnings.push(
                warning.help("give each a step of its own, or one operator all the statements"),
            );
            continue;
        }
        for (index, statement) in loader.statements.iter().enumerate() {
            let (slowness, span) = (loader.program.slowness(index), statement.dml.statement.span);
            warnings.extend(slowness.map(|slowness| slow_statement(span, slowness)));
        }
    }
    warnings
}

pub(super) fn slow_statement(span: Span, (what, why): (&str, &'static str)) -> Diagnostic {
    Diagnostic::warning(&SLOW_STATEMENT, format!("this statement {what}"))
        .label(span, why)
        .help("for a large feed, load a staging table and run the statement once over that")
}
