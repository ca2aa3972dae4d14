//! A file reader, as the rules see it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Subject;
use crate::language::tpt::operator::Attributes;
use crate::plan::Producer;

/// A file reader where it is used.
pub struct Reading<'a> {
    pub subject: &'a Subject<'a>,
    pub producer: &'a Producer,
    pub attributes: &'a Attributes,
}

impl Reading<'_> {
    pub fn is_delimited(&self) -> bool {
        self.attributes.choice("Format") == Some("Delimited")
    }

    pub fn knows(&self, name: &str) -> bool {
        !self.attributes.is_unknown(name)
    }

    /// Where the data may be: from the working directory, and from beside the script.
    pub fn paths(&self) -> Option<[PathBuf; 2]> {
        let name = self.attributes.text("FileName")?;
        let path = Path::new(self.attributes.text("DirectoryPath").unwrap_or_default()).join(name);
        let path = self.subject.paths.resolve(path);
        let script = Path::new(self.subject.sources.name(self.subject.source));
        let beside = script.with_file_name(&path);
        Some([path, beside])
    }

    /// The first whole lines of a delimited file, after SkipRows, if the file happens to be there.
    pub fn first_lines(&self) -> Option<Vec<String>> {
        const HEAD: usize = 32 << 10;
        if !self.is_delimited() || self.attributes.flag("FileList") {
            return None;
        }
        // Reading a pipe would take the data from the job.
        let path = self.paths()?.into_iter().find(|path| path.is_file())?;
        let mut head = Vec::new();
        File::open(path).ok()?.take(HEAD as u64).read_to_end(&mut head).ok()?;
        let text = encoding_rs::UTF_8.decode(&head).0;
        let whole = if head.len() == HEAD { text.rsplit_once('\n')?.0 } else { &text };
        let skipped = self.attributes.integer("SkipRows").unwrap_or(0).try_into().ok()?;
        let lines = whole.lines().skip(skipped).filter(|line| !line.trim().is_empty());
        (!text.contains('\0')).then(|| lines.map(str::to_owned).collect())
    }

    pub fn delimiter(&self) -> Option<&str> {
        let is_plain = self.knows("TextDelimiter") && !self.attributes.is_set("TextDelimiterHex");
        let written = self.attributes.text("TextDelimiter").filter(|_| is_plain)?;
        Some(if written.eq_ignore_ascii_case("TAB") { "\t" } else { written })
    }
}
