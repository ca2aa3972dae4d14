//! What `pintail errors --altered` does with the kept originals: choose, read and forget them.

use super::rejects::table_among;
use crate::diagnostic::{MappedText, Result};
use crate::storage::Database;
use crate::storage::state::originals::{self, Kind, Original};

/// Some of the values that loads have altered in a database.
pub struct Originals<'a> {
    database: &'a Database,
    kinds: Vec<(Kind, u64)>,
}

impl<'a> Originals<'a> {
    pub(super) fn all(database: &'a Database) -> Result<Self> {
        Ok(Self { database, kinds: originals::kinds(database)? })
    }

    pub fn of_table(mut self, name: &MappedText, default_database: &str) -> Result<Self> {
        let table =
            table_among(name, default_database, self.kinds.iter().map(|(kind, _)| &kind.target))?;
        self.kinds.retain(|(kind, _)| kind.target == table);
        Ok(self)
    }

    /// Each with its number of values. Those of one table stand together.
    pub fn kinds(&self) -> &[(Kind, u64)] {
        &self.kinds
    }

    pub fn count(&self) -> u64 {
        self.kinds.iter().map(|(_, count)| count).sum()
    }

    pub fn files(&self) -> Result<Vec<String>> {
        originals::files(self.database)
    }

    pub fn read(
        &self,
        kind: &Kind,
        most: Option<u32>,
        take: impl FnMut(Original<'_>) -> Result<()>,
    ) -> Result<()> {
        originals::read(self.database, kind, most, take)
    }

    pub fn forget(&self) -> Result<()> {
        self.database.begin()?;
        for (kind, _) in &self.kinds {
            originals::forget(self.database, &kind.target)?;
        }
        self.database.commit()
    }
}
