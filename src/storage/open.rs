//! Opens a database in today's format, whichever Pintail wrote it.

use super::state::lake::{self, Log};
use super::state::upgrade;
use super::{Database, OpenOptions, tables};
use crate::diagnostic::Result;
use crate::environment::Location;

/// What format 2 changes outside the layout of `_pintail`, in order. Each also meets files that
/// Pintail never wrote, and must leave those as they are.
const CONVERSIONS: &[fn(&Database) -> Result<()>] = &[tables::move_definitions];

impl Database {
    /// `on_wait` is told once who holds the file, if anybody does.
    ///
    /// An older file is upgraded in one transaction, unless it is opened for reading.
    pub fn open(
        location: &Location,
        options: &OpenOptions,
        on_wait: impl FnMut(&str),
    ) -> Result<Self> {
        let database = match location {
            Location::File(path) => Self::attach(path, options, on_wait)?,
            Location::Lake(connection) => Self::attach_lake(connection, options)?,
        };
        if let Some(log) = Log::of(&database) {
            return lake::prepare(log, options.read_only).map(|()| database);
        }
        if upgrade::is_current(&database)? {
            return Ok(database);
        }
        if options.read_only {
            upgrade::stand_in(&database)?;
        } else {
            database.begin()?;
            upgrade::in_place(&database)?;
            CONVERSIONS.iter().try_for_each(|convert| convert(&database))?;
            database.commit()?;
        }
        Ok(database)
    }
}
