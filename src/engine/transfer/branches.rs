//! The counts of each branch, its bad records, and the records that end a step.

use std::path::Path;

use super::inputs::Inputs;
use super::producer::Profile;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::RECORD_FAILED;
use crate::engine::record_set::RecordSlice;
use crate::engine::reject::Mark;
use crate::engine::report::{Altered, ProducerReport};
use crate::plan::{BadRecords, Branch, Transfer};
use crate::record::{ErrorFile, ErrorFileOptions, is_same_file};
use crate::value::Alteration;

pub(super) struct Branches<'a> {
    transfer: &'a Transfer,
    pub profiles: Vec<Profile<'a>>,
    pub reports: Vec<ProducerReport>,
    /// For each branch, how many records it has delivered, in earlier runs too.
    delivered: Vec<u64>,
    /// How many records this run has taken.
    pub taken: u64,
    /// Branches that name the same file share it.
    outlets: Vec<Outlet<'a>>,
    outlet_of: Vec<Option<usize>>,
}

/// A file for bad records.
struct Outlet<'a> {
    options: &'a ErrorFileOptions,
    file: Option<ErrorFile>,
    admitted: u64,
}

/// Why a producer stops in the middle of its input.
pub(super) enum Stop {
    /// RowsPerInstance or OutLimit.
    Enough,
    /// The bad record at this index has no place to go.
    BadRecord(usize),
    Failed(Diagnostic),
}

impl<'a> Branches<'a> {
    pub fn new(transfer: &'a Transfer, profiles: Vec<Profile<'a>>, inputs: &Inputs) -> Self {
        let mut outlets: Vec<Outlet<'_>> = Vec::new();
        let mut place = |options: &'a ErrorFileOptions| {
            let is_it = |outlet: &Outlet<'_>| is_same_name(&outlet.options.path, &options.path);
            outlets.iter().position(is_it).unwrap_or_else(|| {
                outlets.push(Outlet { options, file: None, admitted: 0 });
                outlets.len() - 1
            })
        };
        let outlet_of = profiles.iter().map(|profile| profile.error_file.map(&mut place)).collect();
        let done = |branch| inputs.inherited(branch).map(|(_, input)| input.records).sum();
        let delivered: Vec<u64> = (0..profiles.len()).map(done).collect();
        let reports = (transfer.branches.iter().zip(&profiles).zip(&delivered))
            .map(|((branch, profile), done)| first_report(branch, profile, *done))
            .collect();
        Self { transfer, profiles, reports, delivered, taken: 0, outlets, outlet_of }
    }

    pub fn error_files(&self) -> Vec<&'a Path> {
        self.outlets.iter().map(|outlet| outlet.options.path.as_path()).collect()
    }

    /// Keeps of each error file what the job has committed, which is the last of its `lengths`.
    pub fn open_error_files(&mut self, lengths: &[(String, u64)], dry_run: bool) -> Result<()> {
        for outlet in &mut self.outlets {
            let kept = lengths
                .iter()
                .rev()
                .find(|(path, _)| is_same_name(path.as_ref(), &outlet.options.path));
            outlet.file = Some(ErrorFile::open(
                outlet.options,
                kept.map_or(0, |(_, length)| *length),
                dry_run,
            )?);
        }
        Ok(())
    }

    /// Returns their lengths.
    pub fn flush_error_files(&mut self) -> Result<Vec<(String, u64)>> {
        let flush = |outlet: &mut Outlet<'_>| {
            Some(
                outlet
                    .file
                    .as_mut()?
                    .flush()
                    .map(|length| (outlet.options.path.display().to_string(), length)),
            )
        };
        self.outlets.iter_mut().filter_map(flush).collect()
    }

    fn outlet(&mut self, branch: usize) -> Option<&mut Outlet<'a>> {
        Some(&mut self.outlets[self.outlet_of[branch]?])
    }

    /// How many more records a branch may deliver.
    pub fn allowance(&self, branch: usize) -> u64 {
        let limit = self.profiles[branch].limit;
        limit.map_or(u64::MAX, |limit| limit.saturating_sub(self.delivered[branch]))
    }

    /// Numbers the records, and cuts the slice before the first one that may not pass.
    pub fn admit(&mut self, slice: &mut RecordSlice) -> Option<Stop> {
        let branch = slice.record_set.origin.branch;
        let mut stop = None;
        if self.allowance(branch) < slice.len() + u64::from(!slice.bad.is_empty()) {
            slice.split_off(self.allowance(branch));
            stop = Some(Stop::Enough);
        }
        if let Some(&(record, cause, field)) =
            slice.among(&slice.record_set.prepared.fatal, |(record, ..)| *record).first()
        {
            let what = field.map_or_else(
                || "the WHERE".to_owned(),
                |field| format!("field `{}`", self.transfer.fields[field].name),
            );
            let mark = Mark::in_sql(cause);
            let failure = Diagnostic::error(
                &RECORD_FAILED,
                format!("{}: {}, in {what}", slice.place(record), mark.reason),
            )
            .database_code(mark.code)
            .label(self.transfer.branches[branch].span, "in this SELECT")
            .help("mend the record, or make the expression and the schema accept it");
            slice.split_off((record - slice.records.start).into());
            stop = Some(Stop::Failed(failure));
        }
        let room = match self.profiles[branch].bad_records {
            BadRecords::Filed => self.outlet(branch).map_or(0, |outlet| {
                outlet.options.limit.map_or(u64::MAX, |limit| limit.get() - outlet.admitted)
            }),
            BadRecords::Fatal => 0,
            BadRecords::Skipped | BadRecords::Rejected => u64::MAX,
        };
        if let Some(refused) = usize::try_from(room).ok().and_then(|room| slice.bad().get(room)) {
            slice.records.end = refused.before as u32;
            slice.bad.end = slice.bad.start + room as usize;
            stop = Some(Stop::BadRecord(slice.bad.end));
        }
        self.outlet(branch)
            .into_iter()
            .for_each(|outlet| outlet.admitted += slice.bad.len() as u64);
        (slice.delivered, slice.taken) = (self.delivered[branch], self.taken);
        self.delivered[branch] += slice.len();
        self.taken += slice.len();
        stop
    }

    /// The failure for [`Stop::BadRecord`], once all before it is booked.
    pub fn refuse(&mut self, slice: &RecordSlice, index: usize) -> Result<()> {
        let (Some(block), branch) =
            (slice.record_set.records.block(), slice.record_set.origin.branch)
        else {
            return Ok(());
        };
        self.reports[branch].read += 1;
        self.reports[branch].bad += 1;
        match self.outlet(branch).and_then(|outlet| outlet.file.as_mut()) {
            Some(file) => file.write(block, &block.bad[index]),
            None => Ok(()),
        }?;
        let failure = block.diagnose(&block.bad[index]);
        Err(match self.profiles[branch].bad_records {
            // The reader's other advice names attributes, which a utility lacks.
            BadRecords::Fatal if !block.is_undecodable(&block.bad[index]) => failure.help(
                "mend the record or the layout; with VARTEXT, NOSTOP passes over such records",
            ),
            _ => failure,
        })
    }

    /// Counts a slice that the consumers have taken, and sets its bad records aside.
    pub fn book(&mut self, slice: &RecordSlice) -> Result<()> {
        let branch = slice.record_set.origin.branch;
        let report = &mut self.reports[branch];
        let bad = slice.bad().iter().filter(|bad| !bad.also_delivered).count() as u64;
        let sent = slice.selected().len() as u64;
        report.read += slice.len() + bad;
        report.bad += bad;
        report.sent += sent;
        report.filtered += slice.len() - sent;
        if self.profiles[branch].bad_records != BadRecords::Rejected {
            report.error_file_records += slice.bad.len() as u64;
        }
        let file = self.outlet(branch).and_then(|outlet| outlet.file.as_mut());
        if let (Some(file), Some(block)) = (file, slice.record_set.records.block()) {
            slice.bad().iter().try_for_each(|bad| file.write(block, bad))?;
        }
        Ok(())
    }

    pub fn count_altered(
        &mut self,
        branch: usize,
        field: &str,
        alteration: Alteration,
        count: u64,
    ) {
        let (altered, alteration) = (&mut self.reports[branch].altered, alteration.describe());
        match altered
            .iter_mut()
            .find(|known| known.column == field && known.alteration == alteration)
        {
            Some(known) => known.count += count,
            None => altered.push(Altered {
                table: None,
                column: field.to_owned(),
                alteration: alteration.to_owned(),
                count,
            }),
        }
    }
}

fn is_same_name(left: &Path, right: &Path) -> bool {
    left == right || is_same_file(left, right)
}

fn first_report(branch: &Branch, profile: &Profile<'_>, done_before: u64) -> ProducerReport {
    ProducerReport {
        operator: branch.operator.clone(),
        kind: profile.kind,
        instances: branch.instances,
        files: Vec::new(),
        repeated: Vec::new(),
        read: 0,
        bad: 0,
        filtered: 0,
        sent: 0,
        done_before,
        skipped_rows: 0,
        by_heading: false,
        blank_lines: 0,
        extra_headings: Vec::new(),
        error_file: profile.error_file.map(|file| file.path.display().to_string()),
        error_file_records: 0,
        altered: Vec::new(),
    }
}
