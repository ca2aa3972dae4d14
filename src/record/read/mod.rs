//! Reads a file on all cores, and delivers its records in order.

mod block;

use std::ops::ControlFlow;
use std::path::Path;

pub use block::{BadRecord, Block};

use super::ReadOptions;
use crate::diagnostic::{Diagnostic, Result};

/// How much is read at once. It never changes the records.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub threads: usize,
    pub block_size: usize,
}

impl Pace {
    pub fn new(threads: usize) -> Self {
        Self { threads, block_size: 1 << 20 }
    }
}

/// Reads one file. `prepare` sees each block on a worker thread, before its line numbers are
/// known; `deliver` then gets both on this thread, in file order.
///
/// A pipe delivers what it has at once, and an empty block now and then while it is silent, so
/// that `deliver` can commit or stop. `skip_rows` is left with what this file did not use up.
pub fn read_file<T: Send>(
    path: &Path,
    options: &ReadOptions,
    skip_rows: &mut u64,
    pace: &Pace,
    prepare: impl Fn(&Block) -> T + Sync,
    deliver: impl FnMut(Block, T) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let _ = (path, options, skip_rows, pace, prepare, deliver);
    Err(Diagnostic::unsupported("reading files"))
}
