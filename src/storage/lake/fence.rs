//! Installs the fence: a trigger in the catalog's database, which judges each of Pintail's commits.

use super::postgres;
use crate::diagnostic::Result;
use crate::storage::Database;

/// The fence comes last, so that a lake which has it has the rest too.
const DEFINITION: &str = concat!(include_str!("statistics.sql"), include_str!("fence.sql"));

/// The advisory lock under which a lake is made.
const CREATION_LOCK: i64 = 0;

/// The newest snapshot, and whether the lake has its fence.
pub(super) fn survey(database: &Database) -> Result<(u64, bool)> {
    let found = database.postgres_query(
        "SELECT (SELECT max(snapshot_id) FROM public.ducklake_snapshot), count(*) FROM pg_trigger
         WHERE tgrelid = 'public.ducklake_snapshot_changes'::regclass
           AND tgname = 'pintail_fence' AND tgenabled <> 'D'",
    )?;
    Ok((found.count(0, 0), found.count(0, 1) > 0))
}

pub(super) fn install(database: &Database) -> Result<()> {
    let _turn = creation_turn(database)?;
    if survey(database)?.1 { Ok(()) } else { database.postgres_execute(DEFINITION) }
}

/// Keeps other creators waiting until it is dropped.
pub(super) fn creation_turn(database: &Database) -> Result<Database> {
    let turn = database.another_connection()?;
    turn.begin()?;
    turn.query(&postgres::query(&format!("SELECT pg_advisory_xact_lock({CREATION_LOCK})::text")))?;
    Ok(turn)
}

/// Names the program to the server, unless the user has. The fence knows Pintail's commits by that
/// too, and so can refuse one that makes no claim.
pub(super) fn introduced(connection: &str) -> String {
    postgres::with_option(connection, "fallback_application_name=pintail")
}
