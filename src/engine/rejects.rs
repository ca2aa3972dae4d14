//! What `pintail errors` does with the kept rejects: choose them, export them and clear them.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::{RejectPart, repair, unfinished_jobs};
use crate::diagnostic::{Diagnostic, MappedText, Result};
use crate::record::Heading;
use crate::sql::catalog::TableName;
use crate::sql::syntax;
use crate::storage::Database;
use crate::storage::lake::Need;
use crate::storage::state::codes::{AMBIGUOUS_TABLE, MIXED_FORMATS};
use crate::storage::state::inquiry::{self, Cause};
use crate::storage::state::rejects::{self, RejectGroup};
use crate::storage::tables;

/// Some of the rejects of a database.
pub struct Rejects<'a> {
    database: &'a Database,
    groups: Vec<RejectGroup>,
}

/// The rejects of one target table.
pub struct TargetRejects {
    pub target: TableName,
    /// When the latest of their steps began, in microseconds since 1970 in UTC.
    pub latest: i64,
    pub causes: Vec<Cause>,
}

impl<'a> Rejects<'a> {
    /// All that are in error tables now, or with `history` all whose table is gone.
    pub(super) fn all(database: &'a Database, history: bool) -> Result<Self> {
        let mut groups = inquiry::groups(database, history)?;
        groups.retain(|group| group.replayed.is_none());
        Ok(Self { database, groups })
    }

    /// All that mended records have taken the place of.
    pub(super) fn replayed(database: &'a Database) -> Result<Self> {
        let mut groups =
            [inquiry::groups(database, true)?, inquiry::groups(database, false)?].concat();
        groups.retain(|group| group.replayed.is_some());
        Ok(Self { database, groups })
    }

    /// The digests of the files that have taken their place.
    pub fn mended_files(&self) -> Vec<u64> {
        self.groups.iter().filter_map(|group| group.replayed).collect()
    }

    pub fn parts(&self) -> Result<Vec<RejectPart>> {
        repair::parts(self.database, &self.groups)
    }

    pub fn of_part(self, part: &RejectPart) -> Self {
        Self { groups: part.groups.clone(), ..self }
    }

    /// Only those of one target or error table.
    pub fn of_table(mut self, name: &MappedText, default_database: &str) -> Result<Self> {
        let targets = self.groups.iter().map(|group| &group.target);
        let table = table_among(name, default_database, targets.chain(self.error_tables()))?;
        self.groups.retain(|it| it.target == table || it.error_table.as_ref() == Some(&table));
        Ok(self)
    }

    fn error_tables(&self) -> IndexSet<&TableName> {
        self.groups.iter().filter_map(|group| group.error_table.as_ref()).collect()
    }

    pub fn targets(&self) -> IndexSet<&TableName> {
        self.groups.iter().map(|group| &group.target).collect()
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().filter_map(|group| group.file.as_deref())
    }

    pub fn group(&self, id: i64) -> Option<&RejectGroup> {
        self.groups.iter().find(|group| group.id == id)
    }

    /// Leaves out a target whose error tables are empty.
    pub fn by_target(&self, samples: u32) -> Result<Vec<TargetRejects>> {
        let mut found = Vec::new();
        for target in self.targets() {
            let groups: Vec<_> = self.groups.iter().filter(|it| it.target == *target).collect();
            let latest = groups.iter().map(|group| group.started).max().unwrap_or_default();
            let causes = inquiry::causes(self.database, &groups, samples)?;
            if !causes.is_empty() {
                found.push(TargetRejects { target: target.clone(), latest, causes });
            }
        }
        Ok(found)
    }

    /// The refused records, if one file can hold them all.
    pub fn export(&self) -> Result<Export<'_>> {
        let refusing = inquiry::refusing_groups(self.database)?;
        let groups: Vec<_> = self.groups.iter().filter(|it| refusing.contains(&it.id)).collect();
        let form = |group: &RejectGroup| (group.framing.format, group.framing.encoding);
        if groups.windows(2).any(|pair| form(pair[0]) != form(pair[1])) {
            let message = "the rejects come from inputs of different formats or character sets";
            let help = match groups.windows(2).all(|pair| pair[0].target == pair[1].target) {
                true => {
                    "no one file can hold them; `--samples N` shows each with its file and line"
                }
                false => "name one table, as in `pintail errors orders --export FILE`",
            };
            return Err(Diagnostic::error(&MIXED_FORMATS, message).help(help));
        }
        Ok(Export { database: self.database, groups })
    }

    /// The unfinished jobs that cannot restart without these error tables.
    pub fn dependent_jobs(&self) -> Result<Vec<String>> {
        let is_here = |table: &TableName| self.error_tables().contains(table);
        let jobs = unfinished_jobs(self.database)?.into_iter();
        Ok(jobs.filter(|job| job.error_tables.iter().any(is_here)).map(|job| job.name).collect())
    }

    /// Drops the error tables, which it returns, and keeps their rejects as history.
    /// `on_wait` is told who holds one of them, if anybody does.
    pub fn clear(&self, mut on_wait: impl FnMut(&str)) -> Result<Vec<TableName>> {
        let needs: Vec<_> = self.error_tables().into_iter().map(Need::write).collect();
        let _held = self.database.hold(&needs, |wait| on_wait(&wait.as_holder()))?;
        self.database.begin()?;
        let malformed = self.groups.iter().filter(|group| group.error_table.is_none());
        rejects::keep_as_history(self.database, malformed.map(|group| group.id))?;
        for table in self.error_tables() {
            tables::drop_table(self.database, table)?;
        }
        self.database.commit()?;
        Ok(self.error_tables().into_iter().cloned().collect())
    }
}

/// A name without a database means the default one's table, or else the one known table of that name.
pub(super) fn table_among<'a>(
    name: &MappedText,
    default_database: &str,
    known: impl Iterator<Item = &'a TableName>,
) -> Result<TableName> {
    let written = syntax::parse_table_name(name)?;
    let table = written.resolve(default_database);
    let namesakes: IndexSet<_> = known.filter(|known| written.name.is(&known.name)).collect();
    if written.database.is_some() || namesakes.contains(&table) {
        return Ok(table);
    }
    if namesakes.len() > 1 {
        let names: Vec<String> = namesakes.iter().map(ToString::to_string).collect();
        let message = format!("several tables are named `{}`", table.name);
        let help = format!("name one of them: {}", names.join(", "));
        return Err(Diagnostic::error(&AMBIGUOUS_TABLE, message).help(help));
    }
    Ok(namesakes.first().map_or(table, |only| (*only).clone()))
}

pub struct Export<'a> {
    database: &'a Database,
    groups: Vec<&'a RejectGroup>,
}

impl Export<'_> {
    /// The job's SkipRows, if the file cannot start with the lines that it skipped.
    pub fn missing_heading(&self) -> Option<u64> {
        let heading = &self.groups.last()?.heading;
        heading.lines().is_none().then_some(heading.skip_rows)
    }

    /// Writes the records as they stood in the input, and counts them. A record that was only
    /// marked is left out, since loading it again would apply it twice.
    pub fn write(
        &self,
        file: &mut impl Write,
        failed: impl Fn(io::Error) -> Diagnostic,
    ) -> Result<u64> {
        let Some(RejectGroup { framing, heading, .. }) = self.groups.last() else { return Ok(0) };
        let (mut bytes, mut records) = (Vec::new(), 0);
        framing.write_start(&mut bytes);
        // Files that were matched by heading may differ in the order of their columns.
        let mut sections: Vec<(&Heading, Vec<&RejectGroup>)> = Vec::new();
        for &group in &self.groups {
            let own = if group.heading.is_of_one_file() { &group.heading } else { heading };
            match sections.iter_mut().find(|(known, _)| *known == own) {
                Some((_, groups)) => groups.push(group),
                None => sections.push((own, vec![group])),
            }
        }
        for (heading, groups) in sections {
            let mut lines = heading.lines();
            inquiry::refused_records(self.database, &groups, |record| {
                lines
                    .take()
                    .into_iter()
                    .flatten()
                    .for_each(|it| framing.write_record(it, &mut bytes));
                framing.write_record(record, &mut bytes);
                records += 1;
                file.write_all(&bytes).map(|()| bytes.clear()).map_err(&failed)
            })?;
        }
        file.flush().map_err(failed)?;
        Ok(records)
    }
}
