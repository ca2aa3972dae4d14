use super::{Findings, rule};
use crate::record::is_windows_path;
use crate::tools::lint::subject::Subject;

rule! {
    /// A path has a drive letter or backslashes, this machine does not run Windows, and no `--map`
    /// moves it.
    ///
    /// A reader then finds no file, and a writer makes one with an odd name. Say where the folder
    /// is here, as in `--map 'D:\inbox=feeds'`. A relative path needs no rule.
    "windows-path", Script(check)
}

const PATHS: [&str; 5] =
    ["DirectoryPath", "FileName", "ArchiveDirectoryPath", "RecordErrorFileName", "RowErrFileName"];

fn check(subject: &Subject, findings: &mut Findings) {
    // A load utility has no attributes, so its steps tell.
    let steps =
        subject.job.steps.iter().zip(subject.effects).filter(|_| subject.job.resumption.is_some());
    for (step, effects) in steps.filter(|_| cfg!(not(windows))) {
        let paths = effects.files_read.iter().chain(&effects.files_written);
        let mut paths = paths.map(|path| subject.paths.resolve(path).display().to_string());
        if let Some(path) = paths.find(|path| is_windows_path(path)) {
            findings.push(
                RULE.warning(format!("{path} is a Windows path"))
                    .label(step.span, "this machine has no such place")
                    .help("say where it is here with --map FROM=TO"),
            );
        }
    }
    for attributes in subject.uses().map(|operator| &operator.attributes) {
        let is_foreign = |name: &&str| {
            let mapped = attributes.text(name).map(|path| subject.paths.resolve(path));
            mapped.is_some_and(|path| is_windows_path(&path.to_string_lossy()))
        };
        // An access module has its own idea of a name.
        if cfg!(not(windows))
            && !attributes.is_set("AccessModuleName")
            && let Some(name) = PATHS.into_iter().find(is_foreign)
        {
            findings.push(
                RULE.warning(format!("{name} is a Windows path"))
                    .label(attributes.span(name), "this machine has no such place")
                    .help("say where it is here with --map FROM=TO"),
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
