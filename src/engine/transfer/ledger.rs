//! What has been taken from each input, by this run and the ones before it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::journal::{Journal, cannot_restart};
use crate::engine::parcel::Part;
use crate::storage::Database;
use crate::storage::state::files::{self, InputState};

pub(super) struct Ledger {
    job: String,
    /// In the order of reading. An input is referred to by its place here.
    pub inputs: Vec<InputState>,
    /// How many of them earlier runs knew.
    inherited: usize,
    unsaved: BTreeSet<usize>,
    /// The files that a scan has begun, by branch, name and content.
    scanned: HashSet<(usize, PathBuf, u64)>,
}

/// Reads past what an earlier run committed of one input, and checks that it is the same.
pub(super) struct Cursor {
    pub input: usize,
    committed: InputState,
    seen: InputState,
    /// Records of later inputs are committed too, so this one may not have grown.
    is_closed: bool,
}

impl Ledger {
    pub fn load(database: &Database, journal: &Journal) -> Result<Self> {
        let inputs = if crate::storage::state::exists(database)? {
            files::list(database, &journal.job, journal.position)?
        } else {
            Vec::new()
        };
        let complete = inputs.iter().filter(|input| input.complete);
        let scanned = complete
            .filter_map(|input| Some((input.branch, full(input.path.as_ref()), input.content?)))
            .collect();
        Ok(Self {
            job: journal.job.clone(),
            inherited: inputs.len(),
            inputs,
            unsaved: BTreeSet::new(),
            scanned,
        })
    }

    /// The inputs of a branch that earlier runs took records from, with their places.
    pub fn inherited(&self, branch: usize) -> impl Iterator<Item = (usize, &InputState)> {
        self.inputs[..self.inherited]
            .iter()
            .enumerate()
            .filter(move |(_, input)| input.branch == branch)
    }

    pub fn has_scanned(&self, branch: usize, path: &str, content: u64) -> bool {
        self.scanned.contains(&(branch, full(path.as_ref()), content))
    }

    pub fn has_completed(&self, path: &Path) -> bool {
        self.inputs.iter().any(|input| input.complete && is_same_path(input.path.as_ref(), path))
    }

    /// Starts to read a new input, or the one at the place `known` again.
    pub fn open(
        &mut self,
        known: Option<usize>,
        branch: usize,
        path: String,
        content: Option<u64>,
    ) -> Cursor {
        let input = known.unwrap_or_else(|| {
            self.inputs.push(InputState { branch, ..InputState::default() });
            self.inputs.len() - 1
        });
        self.scanned.extend(content.map(|content| (branch, full(path.as_ref()), content)));
        let state = &mut self.inputs[input];
        (state.path, state.content) = (path, content);
        let is_closed = state.complete && input + 1 < self.inherited;
        Cursor { input, committed: state.clone(), seen: InputState::default(), is_closed }
    }

    /// Leaves in `part` only what no run has taken.
    pub fn skip_committed(&self, cursor: &mut Cursor, part: &mut Part) -> Result<()> {
        let Cursor { committed, seen, .. } = cursor;
        let count = (committed.records - seen.records).min(part.len());
        let rest = part.split_off(count);
        add(seen, part, true);
        *part = rest;
        let is_through = seen.records == committed.records;
        let comes_first = |part: &Part| {
            part.bad().first().is_some_and(|bad| bad.before == part.records.start as usize)
        };
        while comes_first(part) && (!is_through || seen.bad_records < committed.bad_records) {
            part.bad.start += 1;
            seen.bad_records += 1;
        }
        if is_through
            && (seen.digest != committed.digest || cursor.is_closed && !part.records.is_empty())
        {
            return Err(self.changed(cursor.input));
        }
        Ok(())
    }

    pub fn check_end(&self, cursor: &Cursor) -> Result<()> {
        if cursor.seen.records < cursor.committed.records {
            Err(self.changed(cursor.input))
        } else {
            Ok(())
        }
    }

    pub fn changed(&self, input: usize) -> Diagnostic {
        let InputState { path, records, .. } = &self.inputs[input];
        let cause = format!(
            "it took {records} record(s) from {path}, and they are no longer what stands there"
        );
        cannot_restart(&self.job, cause, "put that input back")
    }

    /// The digest is needed only by a step that can resume inside an input.
    pub fn advance(&mut self, input: usize, part: &Part, with_digest: bool) {
        add(&mut self.inputs[input], part, with_digest);
        self.inputs[input].complete = false;
        self.unsaved.insert(input);
    }

    pub fn end(&mut self, input: usize, complete: bool) {
        self.inputs[input].complete = complete;
        self.unsaved.insert(input);
    }

    pub fn save(&mut self, database: &Database, journal: &Journal) -> Result<()> {
        let unsaved: Vec<_> = std::mem::take(&mut self.unsaved)
            .into_iter()
            .map(|input| (input, &self.inputs[input]))
            .collect();
        files::save(database, &journal.job, journal.position, &unsaved)
    }
}

fn add(state: &mut InputState, part: &Part, with_digest: bool) {
    state.records += part.len();
    state.bad_records += part.bad.len() as u64;
    if with_digest {
        let records = &part.parcel.records;
        state.digest = part
            .records
            .clone()
            .fold(state.digest, |digest, record| xxh3_64_with_seed(&records.raw(record), digest));
    }
}

/// A restart may spell a folder differently. Neither file need exist.
pub(super) fn is_same_path(left: &Path, right: &Path) -> bool {
    left.file_name() == right.file_name() && full(left) == full(right)
}

fn full(path: &Path) -> PathBuf {
    let folder = crate::record::folder_of(path);
    folder
        .canonicalize()
        .unwrap_or_else(|_| folder.to_owned())
        .join(path.file_name().unwrap_or_default())
}
