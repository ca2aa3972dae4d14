//! The files that hold the values of BY NAME fields.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::block::{Block, Place};
use super::reading::Reading;
use crate::record::{FieldForm, FileVersion, PathMap, RECORD_LIMIT, Stamp};
use crate::value::Column;

/// A file, with the line of the chunk that names it.
pub(super) type NamedFile = (u32, PathBuf, FileVersion);

pub(super) fn path_of(name: &str, paths: &PathMap) -> PathBuf {
    paths.resolve(name.trim_matches(' '))
}

/// A failure completes "names a file that".
pub(super) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    path.metadata().map_err(unreadable)?;
    let stamp = Stamp::of(path).ok_or("is not a plain file")?;
    if stamp.length() > RECORD_LIMIT as u64 {
        return Err(format!("is larger than {} MiB", RECORD_LIMIT >> 20));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(unreadable)?;
    file.take(stamp.length()).read_to_end(&mut bytes).map_err(unreadable)?;
    if Stamp::of(path) == Some(stamp) {
        Ok(bytes)
    } else {
        Err("changed while it was being read".into())
    }
}

/// `columns` still hold the names. A version is taken before the value is read, so that a change
/// between the two can only stop a restart.
pub(super) fn versions(reading: &Reading, places: &[Place], columns: &[Column]) -> Vec<NamedFile> {
    let mut files = Vec::new();
    for slot in (0..columns.len()).filter(|slot| reading.field(*slot).form == FieldForm::ByName) {
        files.extend(places.iter().enumerate().filter_map(|(row, place)| {
            let path = path_of(columns[slot].get(row).as_text()?, &reading.options.paths);
            let wanted = RECORD_LIMIT as u64;
            let version =
                FileVersion::read(&path, Stamp::of(&path)?, wanted, &AtomicBool::new(false));
            Some((place.line, path, version.ok()?))
        }));
    }
    files
}

impl Block {
    /// The files that these of its good records name.
    pub fn named_files(&self, records: Range<u32>) -> impl Iterator<Item = (&Path, FileVersion)> {
        let places = &self.places[records.start as usize..records.end as usize];
        let is_among = |line: &u32| places.binary_search_by_key(line, |place| place.line).is_ok();
        let files = self.named_files.iter().filter(move |(line, ..)| is_among(line));
        files.map(|(_, path, version)| (path.as_path(), *version))
    }
}
