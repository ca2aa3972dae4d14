//! What keeps the commands of a test away from the user's own database and files.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::Settings;

/// A command in a sandbox uses its database and stays in its folders, whatever its flags, its
/// variables and `pintail.toml` say.
#[derive(Clone, Debug)]
pub struct Sandbox {
    /// Absolute, and through no link.
    pub folder: PathBuf,
    /// The other folders that the test has asked for by name.
    pub opened: Vec<PathBuf>,
}

impl Sandbox {
    /// Lists the folders as PATH does.
    pub const VARIABLE: &str = "PINTAIL_SANDBOX";

    pub(super) fn read(value: &OsStr) -> Option<Self> {
        let mut folders = env::split_paths(value).filter(|folder| folder.is_absolute());
        Some(Self { folder: folders.next()?, opened: folders.collect() })
    }

    /// None if a folder's name holds the mark that parts them.
    pub fn value(&self) -> Option<OsString> {
        env::join_paths(self.folders()).ok()
    }

    pub fn database(&self) -> PathBuf {
        self.folder.join("test.duckdb")
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.folder)
    }

    pub(super) fn confine(&self, settings: &mut Settings) {
        (settings.db, settings.data_path) = (Some(self.database().into()), None);
        // No rule may lead a path that is already here away again.
        settings.map.add(&self.folder.to_string_lossy(), &self.folder);
        settings.map.confine(self.folders().cloned().collect());
        settings.report = settings.report.take().map(|path| settings.map.resolve(path));
    }

    fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.folder).chain(&self.opened)
    }
}
