//! Writes records to files that appear whole or not at all.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Field, WriteOptions};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::Column;

pub struct Writer {}

/// Complete files that are not yet in place. Dropped, they leave nothing.
pub struct Finished {
    pub records: u64,
    pub warnings: Vec<Diagnostic>,
}

impl WriteOptions {
    /// The first file of each instance.
    pub fn paths(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }
}

impl Writer {
    pub fn create(_: &WriteOptions, _: &[Field], _threads: usize, _dry_run: bool) -> Result<Self> {
        Err(Diagnostic::unsupported("writing files"))
    }
    pub fn write(&mut self, _columns: &[Arc<Column>]) -> Result<()> {
        Err(Diagnostic::unsupported("writing files"))
    }
    pub fn finish(self) -> Result<Finished> {
        Err(Diagnostic::unsupported("writing files"))
    }
}

impl Finished {
    /// Every file that `publish` will replace or extend.
    pub fn paths(&self) -> Vec<PathBuf> {
        Vec::new()
    }
    pub fn publish(self) -> Result<()> {
        Err(Diagnostic::unsupported("writing files"))
    }
}
