use std::path::Path;

use super::{Findings, rule};
use crate::lint::subject::Reading;

rule! {
    /// The file exists, with its name in another case than FileName has.
    ///
    /// That works on Windows and on most Macs, and fails on Linux. Rename the file, or change
    /// FileName to match.
    "file-name-case", Reader(check)
}

fn check(reading: &Reading, findings: &mut Findings) {
    let mut found = reading.paths().into_iter().flatten().filter_map(|path| spelling(&path));
    if let Some(Spelling::Other(actual)) = found.next() {
        findings.push(
            RULE.warning(format!("the file is named `{actual}`"))
                .label(reading.attributes.span("FileName"), "this differs in case")
                .help("write the name exactly as the file has it"),
        );
    }
}

enum Spelling {
    Same,
    Other(String),
}

/// None if the folder has no such name in any case.
fn spelling(path: &Path) -> Option<Spelling> {
    // Listing a folder for each of its scripts is slow, and where case counts, a look is proof.
    if cfg!(target_os = "linux") && path.exists() {
        return Some(Spelling::Same);
    }
    let wanted = path.file_name()?;
    let entries = Path::new(".").join(path).parent()?.read_dir().ok()?.flatten();
    let names = entries.map(|entry| entry.file_name());
    let alike: Vec<_> = names.filter(|name| name.eq_ignore_ascii_case(wanted)).collect();
    if alike.iter().any(|name| name == wanted) {
        return Some(Spelling::Same);
    }
    Some(Spelling::Other(alike.first()?.to_string_lossy().into()))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::lint::sample::Sample;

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
