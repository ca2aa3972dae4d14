use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Findings, rule};
use crate::tools::lint::subject::Reading;

rule! {
    /// The file exists, with its name in another case than FileName has.
    ///
    /// That works on Windows and on most Macs, and fails on Linux. Rename the file, or change
    /// FileName to match.
    "file-name-case", Reader(check)
}

/// A folder's names, by their lower case.
type Listing = HashMap<OsString, Vec<OsString>>;

thread_local! {
    /// With when each folder last changed. Every script of a folder would otherwise list it again.
    static LISTINGS: RefCell<HashMap<PathBuf, (SystemTime, Listing)>> = RefCell::default();
}

fn check(reading: &Reading, findings: &mut Findings) {
    let mut paths = reading.paths().into_iter().flatten();
    let Some((names, path)) = paths.find_map(|path| Some((namesakes(&path)?, path))) else {
        return;
    };
    if let Some(actual) = names.first().filter(|_| !names.iter().any(|name| path.ends_with(name))) {
        findings.push(
            RULE.warning(format!("the file is named `{}`", actual.display()))
                .label(reading.attributes.span("FileName"), "this differs in case")
                .help("write the name exactly as the file has it"),
        );
    }
}

/// The names in the folder of `path` that are its name in any case.
fn namesakes(path: &Path) -> Option<Vec<OsString>> {
    let folder = Path::new(".").join(path.parent()?);
    let changed = folder.metadata().ok()?.modified().ok()?;
    LISTINGS.with_borrow_mut(|listings| {
        if listings.get(&folder).is_none_or(|(listed, _)| *listed != changed) {
            let mut listing = Listing::new();
            for name in folder.read_dir().ok()?.flatten().map(|entry| entry.file_name()) {
                listing.entry(name.to_ascii_lowercase()).or_default().push(name);
            }
            listings.insert(folder.clone(), (changed, listing));
        }
        listings.get(&folder)?.1.get(&path.file_name()?.to_ascii_lowercase()).cloned()
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_name_in_another_case_is_flagged() {
        let folder = tempfile::tempdir().unwrap();
        RULE.flags(Sample::default().data(&folder, "").with("in.txt", "In.TXT"), "'In.TXT'");
    }

    #[test]
    fn a_file_that_is_there_or_absent_is_not() {
        let folder = tempfile::tempdir().unwrap();
        RULE.passes(Sample::default().data(&folder, ""));
        RULE.passes(Sample::default().data(&folder, "").with("in.txt", "later.txt"));
    }
}
