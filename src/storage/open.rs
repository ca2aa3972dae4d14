//! Opens a database in today's format, whichever Pintail wrote it.

use std::path::Path;

use super::state::upgrade;
use super::{Database, OpenOptions, tables};
use crate::diagnostic::Result;

/// What format 2 changes outside the layout of `_pintail`, in order. Each also meets files that
/// Pintail never wrote, and must leave those as they are.
const CONVERSIONS: &[fn(&Database) -> Result<()>] = &[tables::move_definitions];

impl Database {
    /// `on_wait` is told once who holds the file, if anybody does.
    ///
    /// An older file is upgraded in one transaction, unless it is opened for reading.
    pub fn open(path: &Path, options: &OpenOptions, on_wait: impl FnMut(&str)) -> Result<Self> {
        let database = Self::attach(path, options, on_wait)?;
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
