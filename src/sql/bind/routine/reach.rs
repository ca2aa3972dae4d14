//! All that a CALL may run, as far as the stored text tells.

use std::collections::HashSet;

use super::Callee;
use crate::diagnostic::Span;
use crate::sql::bind::{RoutineScope, SessionState};
use crate::sql::catalog::Catalog;
use crate::sql::syntax::ast::{self, InstructionKind, RoutineBody, StatementKind};

#[derive(Default)]
pub struct Reach {
    /// Each with its default database. Those of the routines that it calls are among them.
    pub statements: Vec<(ast::Statement, String)>,
    /// Whether it may run more: dynamic SQL, or a routine that nobody can see.
    pub is_open: bool,
}

impl Reach {
    pub fn of(callee: Callee, catalog: &dyn Catalog, caller: &SessionState) -> Self {
        let (mut reach, mut seen) = (Self::default(), HashSet::from([callee.name.clone()]));
        let mut pending = vec![(callee, caller.default_database.clone())];
        while let Some((callee, database)) = pending.pop() {
            let Ok(routine) = callee.parse(Span::default()) else { continue };
            let mut security = ast::Security::Creator;
            if let RoutineBody::Procedure(procedure) = &routine.body {
                security = procedure.security;
                reach.is_open |= procedure.body.walk().any(|it| {
                    matches!(
                        it.kind,
                        InstructionKind::Immediate(_) | InstructionKind::Execute { .. }
                    )
                });
            }
            let session = SessionState {
                default_database: callee.database_for(security, &database).to_owned(),
                routine: RoutineScope {
                    database: Some(callee.name.database.clone()),
                    ..RoutineScope::default()
                },
                ..caller.clone()
            };
            for statement in routine.statements() {
                let database = session.default_database.clone();
                let StatementKind::Invoke(invocation) = &statement.kind else {
                    reach.statements.push((statement.clone(), database));
                    continue;
                };
                match Callee::of(invocation, catalog, &session) {
                    Ok(inner) if seen.insert(inner.name.clone()) => pending.push((inner, database)),
                    found => reach.is_open |= found.is_err(),
                }
            }
        }
        reach
    }
}
