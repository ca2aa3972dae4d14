//! Ends volatile tables, and the rows of global temporary ones.

use std::sync::Arc;

use super::lake;
use super::listing::Listing;
use super::object::Object;
use super::write::{drop_objects, has_rows};
use crate::diagnostic::Result;
use crate::storage::{Database, emit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Transaction,
    Session,
}

/// A global temporary table's rows are in the file, which one process at a time can write, and may
/// be an earlier session's. Those of a lake's are the connection's own.
pub fn may_have_temporary_data(database: &Database) -> bool {
    !database.is_lake() || database.has_private_tables.get()
}

/// Empties or drops the volatile and global temporary tables whose time is up.
pub fn expire(database: &Database, ending: Ending) -> Result<()> {
    for object in temporary_tables(database)? {
        let Some(temporary) = object.declaration()?.and_then(|table| table.temporary) else {
            continue;
        };
        if ending == Ending::Session && temporary.volatile {
            drop_objects(database, &[object])?;
        } else if (ending == Ending::Session || !temporary.preserve_rows)
            && let Some(rows) = lake::rows_of(database, &object)?
        {
            database.execute(&format!("DELETE FROM {}", emit::table(&rows)))?;
        }
    }
    Ok(())
}

/// Whether the end of the session would take a table or a row away.
pub fn has_temporary_data(database: &Database) -> Result<bool> {
    for object in temporary_tables(database)? {
        let Some(rows) = lake::rows_of(database, &object)? else { continue };
        if object.name.is_volatile() || has_rows(database, &rows)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn temporary_tables(database: &Database) -> Result<Vec<Arc<Object>>> {
    if !may_have_temporary_data(database) {
        return Ok(Vec::new());
    }
    Ok(Listing::of(database)?.expiring())
}
