//! Locks a lake's tables before a transaction has its snapshot.
//!
//! Each statement locks its own table when it runs, but by then another process may have changed
//! that, and the transaction must fail. What is foreseen here only waits for its turn.

use super::Session;
use crate::diagnostic::Result;
use crate::sql::bind::{self, Callee, Reach, SessionState};
use crate::sql::catalog::{Catalog, Lookup, TableName};
use crate::sql::syntax::ast::{SessionStatement, Statement, StatementKind};
use crate::storage::Database;
use crate::storage::lake::{Held, Need, Wait};
use crate::storage::tables::{self, LiveCatalog};

impl Session {
    /// Takes the locks that `plan` names. Their earlier holders may have changed the catalog, so it
    /// is asked again until it names no other. Its last answer is returned.
    pub(in crate::engine) fn hold<T>(
        &self,
        database: &Database,
        mut on_wait: impl FnMut(&Wait),
        mut plan: impl FnMut() -> Result<(T, Vec<Need>)>,
    ) -> Result<(T, Held)> {
        let (value, mut needs) = plan()?;
        if !database.is_lake() {
            return Ok((value, Held::default()));
        }
        loop {
            let mut has_waited = false;
            let held = database.hold(&needs, |wait| {
                has_waited = true;
                self.tracker.wait(Some(&wait.as_holder()));
                on_wait(wait);
            });
            if has_waited {
                self.tracker.wait(None);
            }
            let (held, (value, again)) = (held?, plan()?);
            if again.iter().all(|need| needs.contains(need)) {
                return Ok((value, held));
            }
            needs = again;
        }
    }

    /// For the request of `statements`, which comes next. If it leaves a transaction open, that is
    /// expected to go on with `following`.
    pub(in crate::engine) fn lock_ahead<'a>(
        &mut self,
        statements: &'a [Statement],
        following: impl Iterator<Item = &'a Statement>,
        on_wait: impl FnMut(&Wait),
    ) -> Result<()> {
        self.locks_ahead = None;
        let Some((database, _)) = self.store.connection().filter(|(it, _)| it.is_lake()) else {
            return Ok(());
        };
        let mut foreseen = Vec::from_iter(statements);
        if !self.in_transaction() {
            foreseen.extend(self.rest_of_transaction(statements, following));
        }
        if foreseen.iter().all(|statement| statement.only_reads()) {
            return Ok(());
        }
        // A CALL has begun a transaction, and left nothing in it.
        if database.in_transaction() && !self.in_transaction() {
            database.commit()?;
        }
        let plan = || Ok(((), needs(database, &foreseen, self.state.clone())));
        match self.hold(database, on_wait, plan) {
            Ok(((), held)) => self.locks_ahead = Some(held),
            Err(failure) => {
                self.undo();
                return Err(failure);
            }
        }
        Ok(())
    }

    /// Those of `following` that belong to a transaction which `statements` begin and leave open.
    pub(in crate::engine) fn rest_of_transaction<'a>(
        &self,
        statements: impl IntoIterator<Item = &'a Statement>,
        following: impl Iterator<Item = &'a Statement>,
    ) -> Vec<&'a Statement> {
        let after = |depth: usize, statement: &Statement| match statement.kind {
            StatementKind::Session(SessionStatement::Begin) => depth + 1,
            StatementKind::Session(SessionStatement::End) => depth.saturating_sub(1),
            _ if self.state.settings.ansi && !statement.only_reads() => 1,
            _ => depth,
        };
        let mut depth = statements.into_iter().fold(0, after);
        let is_inside = |statement: &&Statement| {
            let is_open = depth > 0;
            depth = after(depth, statement);
            is_open
        };
        following.take_while(is_inside).collect()
    }
}

/// A statement that cannot be bound needs nothing yet. It will fail, or an earlier one makes its table.
fn needs(database: &Database, statements: &[&Statement], mut state: SessionState) -> Vec<Need> {
    let (catalog, mut needs) = (LiveCatalog::new(database), Vec::new());
    for statement in statements {
        match &statement.kind {
            StatementKind::Session(setting) => state.set(setting),
            StatementKind::Invoke(invocation) => {
                let Ok(callee) = Callee::of(invocation, &catalog, &state) else { continue };
                for (inner, default_database) in Reach::of(callee, &catalog, &state).statements {
                    let state = SessionState { default_database, ..state.clone() };
                    needs.extend(own_needs(database, &inner, &state).unwrap_or_default());
                }
            }
            _ => needs.extend(own_needs(database, statement, &state).unwrap_or_default()),
        }
    }
    needs.sort();
    needs.dedup();
    needs
}

fn own_needs(
    database: &Database,
    statement: &Statement,
    state: &SessionState,
) -> Result<Vec<Need>> {
    let catalog = LiveCatalog::new(database);
    if let StatementKind::Definition(written) = &statement.kind {
        let definition = bind::definition(written, &statement.text, &catalog, state)?;
        return tables::needs_of_definition(database, &definition);
    }
    let Some((table, log)) = bind::written_tables(statement, &catalog, state)? else {
        return Ok(Vec::new());
    };
    let reads = bind::usage(statement, &state.default_database).reads;
    let only_inserts = matches!(statement.kind, StatementKind::Insert(_))
        && !may_lead_to(reads, &table.name, &catalog)?;
    Ok(Need::table(&table, only_inserts).into_iter().chain(log.as_ref().map(Need::write)).collect())
}

/// Whether one of `names` is `table`, or a view of it. A name may lack its true database.
fn may_lead_to(
    mut names: Vec<TableName>,
    table: &TableName,
    catalog: &dyn Catalog,
) -> Result<bool> {
    let mut place = 0;
    while let Some(name) = names.get(place) {
        if name.name.eq_ignore_ascii_case(&table.name) {
            return Ok(true);
        }
        if let Lookup::View(view) = catalog.find(name)? {
            let sources = view.sources.iter().map(|source| source.name.clone());
            let new: Vec<_> = sources.filter(|source| !names.contains(source)).collect();
            names.extend(new);
        }
        place += 1;
    }
    Ok(false)
}
