use super::{Findings, rule};
use crate::tools::lint::subject::Subject;

rule! {
    /// A path has a drive letter or backslashes, and this machine does not run Windows.
    ///
    /// Here a backslash is a part of the name, so a reader finds no file and a writer makes one
    /// with an odd name. Use `/`, which Windows takes too, or give the folder as a job variable.
    "windows-path", Script(check)
}

const PATHS: [&str; 5] =
    ["DirectoryPath", "FileName", "ArchiveDirectoryPath", "RecordErrorFileName", "RowErrFileName"];

fn check(subject: &Subject, findings: &mut Findings) {
    let has_drive = |path: &str| path.get(1..3) == Some(":/");
    for attributes in subject.uses().map(|operator| &operator.attributes) {
        let is_foreign = |name: &&str| {
            attributes.text(name).is_some_and(|path| path.contains('\\') || has_drive(path))
        };
        // An access module has its own idea of a name.
        if cfg!(not(windows))
            && !attributes.is_set("AccessModuleName")
            && let Some(name) = PATHS.into_iter().find(is_foreign)
        {
            findings.push(
                RULE.warning(format!("{name} is a Windows path"))
                    .label(attributes.span(name), "this machine has no such place")
                    .help("write a path of this machine, or take it from a job variable"),
            );
        }
    }
}

#[cfg(all(test, not(windows)))]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_drive_or_a_backslash_is_flagged() {
        RULE.flags(Sample::default().reader(r"DirectoryPath = 'D:\in\'"), r"'D:\in\'");
        RULE.flags(Sample::default().with("in.txt", "c:/in.txt"), "'c:/in.txt'");
    }

    #[test]
    fn a_backslash_as_an_escape_is_not() {
        RULE.passes(Sample::default().reader(r"EscapeTextDelimiter = '\', DirectoryPath = '/in'"));
    }
}
