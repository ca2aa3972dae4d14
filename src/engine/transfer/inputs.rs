//! What has been taken from each input, by this run and the ones before it.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Index, IndexMut};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::journal::{Journal, cannot_restart};
use crate::engine::record_set::RecordSlice;
use crate::record::{FileVersion, file_changed, full_name};
use crate::storage::Database;
use crate::storage::state::files::{self, InputState};

/// The files and queries of a step. An input is referred to by its place in the order of reading.
pub(super) struct Inputs {
    job: String,
    states: Vec<InputState>,
    /// How many of them earlier runs knew.
    inherited: usize,
    unsaved: BTreeSet<usize>,
    /// No input from this place on has ever been saved.
    new_from: usize,
    /// The places of the files that were read to their end, by branch and full name.
    named: HashMap<(usize, PathBuf), Vec<usize>>,
}

/// Reads past what is committed of one input, and checks that it is the same.
pub(super) struct Cursor {
    pub input: usize,
    committed: InputState,
    seen: InputState,
    /// Not so once records of later inputs are committed, which new ones would come after.
    pub may_grow: bool,
}

impl Inputs {
    pub fn load(database: &Database, journal: &Journal) -> Result<Self> {
        let states = match crate::storage::state::exists(database)? {
            true => files::list(database, &journal.job, journal.position)?,
            false => Vec::new(),
        };
        let (job, inherited) = (journal.job.clone(), states.len());
        let mut inputs = Self {
            job,
            states,
            inherited,
            new_from: inherited,
            unsaved: BTreeSet::new(),
            named: HashMap::new(),
        };
        for input in 0..inherited {
            if let Some(version) = inputs[input].version.filter(|_| inputs[input].complete) {
                inputs.set_version(input, version);
            }
        }
        Ok(inputs)
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// The inputs of a branch that earlier runs took records from, with their places.
    pub fn inherited(&self, branch: usize) -> impl Iterator<Item = (usize, &InputState)> {
        self.states[..self.inherited].iter().enumerate().filter(move |(_, it)| it.branch == branch)
    }

    /// The places of the files that a branch has read under this name, oldest first.
    pub fn named(&self, branch: usize, path: &Path) -> &[usize] {
        self.named.get(&(branch, full_name(path))).map_or(&[], Vec::as_slice)
    }

    /// Starts to read a new input, or the one at the place `known` again.
    pub fn open(&mut self, known: Option<usize>, branch: usize, path: String) -> Cursor {
        let input = known.unwrap_or_else(|| {
            self.states.push(InputState { branch, ..InputState::default() });
            self.states.len() - 1
        });
        let state = &mut self.states[input];
        state.path = path;
        let may_grow = !state.complete || input + 1 >= self.inherited;
        Cursor { input, committed: state.clone(), seen: InputState::default(), may_grow }
    }

    pub fn set_version(&mut self, input: usize, version: FileVersion) {
        let state = &mut self.states[input];
        state.version = Some(version);
        let places = self.named.entry((state.branch, full_name(state.path.as_ref()))).or_default();
        if places.last() != Some(&input) {
            places.push(input);
        }
    }

    pub fn set_archived(&mut self, input: usize) {
        self.states[input].archived = true;
        self.unsaved.insert(input);
    }

    /// Leaves in `slice` only what no run has taken.
    pub fn skip_committed(&self, cursor: &mut Cursor, slice: &mut RecordSlice) -> Result<()> {
        let Cursor { committed, seen, .. } = cursor;
        let count = (committed.records - seen.records).min(slice.len());
        let rest = slice.split_off(count);
        add(seen, slice, true);
        *slice = rest;
        let is_through = seen.records == committed.records;
        let comes_first = |slice: &RecordSlice| {
            slice.bad().first().is_some_and(|bad| bad.before == slice.records.start as usize)
        };
        while comes_first(slice) && (!is_through || seen.bad_records < committed.bad_records) {
            slice.bad.start += 1;
            seen.bad_records += 1;
        }
        if is_through
            && (seen.digest != committed.digest || !cursor.may_grow && !slice.records.is_empty())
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
        let InputState { path, records, .. } = &self.states[input];
        if input >= self.inherited {
            let when = format!("after {records} record(s) of it were committed");
            return file_changed(path.as_ref(), &when)
                .help("put those records back or move the file away, and run the job again");
        }
        let cause = format!(
            "it took {records} record(s) from {path}, and they are no longer what stands there"
        );
        cannot_restart(&self.job, cause, "put that input back")
    }

    /// The digest is needed only by a step that can resume inside an input.
    pub fn advance(&mut self, input: usize, slice: &RecordSlice, with_digest: bool) {
        add(&mut self.states[input], slice, with_digest);
        self.states[input].complete = false;
        self.unsaved.insert(input);
    }

    pub fn end(&mut self, input: usize, complete: bool) {
        self.states[input].complete = complete;
        self.unsaved.insert(input);
    }

    pub fn save(&mut self, database: &Database, journal: &Journal) -> Result<()> {
        let unsaved: Vec<_> = std::mem::take(&mut self.unsaved)
            .into_iter()
            .map(|input| (input, &self.states[input]))
            .collect();
        let new_from = std::mem::replace(&mut self.new_from, self.states.len());
        files::save(database, &journal.job, journal.position, &unsaved, new_from)
    }
}

fn add(state: &mut InputState, slice: &RecordSlice, with_digest: bool) {
    state.records += slice.len();
    state.bad_records += slice.bad.len() as u64;
    if with_digest {
        let records = &slice.record_set.records;
        state.digest = slice
            .records
            .clone()
            .fold(state.digest, |digest, record| xxh3_64_with_seed(&records.raw(record), digest));
    }
}

impl Index<usize> for Inputs {
    type Output = InputState;

    fn index(&self, input: usize) -> &InputState {
        &self.states[input]
    }
}

impl IndexMut<usize> for Inputs {
    fn index_mut(&mut self, input: usize) -> &mut InputState {
        &mut self.states[input]
    }
}
