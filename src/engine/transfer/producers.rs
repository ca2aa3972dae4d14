//! The producers' counts, their bad records, and the records that end a step.

use std::num::NonZeroU64;

use super::ledger::{Ledger, is_same_path};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::RECORD_FAILED;
use crate::engine::parcel::Part;
use crate::engine::reject::Mark;
use crate::engine::report::{Altered, OperatorKind, ProducerReport};
use crate::plan::{Branch, QueryKind, Source, Transfer};
use crate::record::{ErrorFile, ErrorFileOptions};
use crate::value::Alteration;

pub(super) struct Producers<'a> {
    transfer: &'a Transfer,
    /// One for each branch.
    pub reports: Vec<ProducerReport>,
    /// For each branch, how many records it has delivered, in earlier runs too.
    delivered: Vec<u64>,
    /// How many records this run has taken.
    pub taken: u64,
    /// Branches that name the same file share it.
    outlets: Vec<Outlet<'a>>,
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

impl<'a> Producers<'a> {
    pub fn new(transfer: &'a Transfer) -> Self {
        let mut outlets: Vec<Outlet<'_>> = Vec::new();
        for options in transfer.branches.iter().filter_map(error_file) {
            if !outlets.iter().any(|outlet| outlet.options.path == options.path) {
                outlets.push(Outlet { options, file: None, admitted: 0 });
            }
        }
        let reports = transfer.branches.iter().map(empty_report).collect();
        Self { transfer, reports, delivered: vec![0; transfer.branches.len()], taken: 0, outlets }
    }

    pub fn resume(&mut self, ledger: &Ledger) {
        for (branch, report) in self.reports.iter_mut().enumerate() {
            report.done_before = ledger.inherited(branch).map(|(_, input)| input.records).sum();
            self.delivered[branch] = report.done_before;
        }
    }

    pub fn error_files(&self) -> impl Iterator<Item = &ErrorFileOptions> {
        self.outlets.iter().map(|outlet| outlet.options)
    }

    /// Keeps of each error file what the job has committed, which is the last of its `lengths`.
    pub fn open_error_files(&mut self, lengths: &[(String, u64)], dry_run: bool) -> Result<()> {
        for outlet in &mut self.outlets {
            let kept = lengths
                .iter()
                .rev()
                .find(|(path, _)| is_same_path(path.as_ref(), &outlet.options.path));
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
        let path = &error_file(&self.transfer.branches[branch])?.path;
        self.outlets.iter_mut().find(|outlet| outlet.options.path == *path)
    }

    /// How many more records a branch may deliver.
    pub fn allowance(&self, branch: usize) -> u64 {
        let Branch { source, instances, .. } = &self.transfer.branches[branch];
        let limit = match source {
            Source::Files(files) => {
                files.rows_per_instance.map(|rows| rows.get().saturating_mul(*instances as u64))
            }
            Source::Query(query) => query.out_limit.map(NonZeroU64::get),
        };
        limit.map_or(u64::MAX, |limit| limit.saturating_sub(self.delivered[branch]))
    }

    /// Numbers the records, and cuts the part before the first one that may not pass.
    pub fn admit(&mut self, part: &mut Part) -> Option<Stop> {
        let branch = part.parcel.origin.branch;
        let mut stop = None;
        if self.allowance(branch) < part.len() + u64::from(!part.bad.is_empty()) {
            part.split_off(self.allowance(branch));
            stop = Some(Stop::Enough);
        }
        if let Some(&(record, cause, field)) =
            part.among(&part.parcel.prepared.fatal, |(record, ..)| *record).first()
        {
            let what = field.map_or_else(
                || "the WHERE".to_owned(),
                |field| format!("field `{}`", self.transfer.fields[field].name),
            );
            let mark = Mark::in_sql(cause);
            let failure = Diagnostic::error(
                &RECORD_FAILED,
                format!("{}: {}, in {what}", part.place(record), mark.reason),
            )
            .database_code(mark.code)
            .label(self.transfer.branches[branch].span, "in this SELECT")
            .help("mend the record, or make the expression and the schema accept it");
            part.split_off((record - part.records.start).into());
            stop = Some(Stop::Failed(failure));
        }
        let room = self.outlet(branch).map_or(0, |outlet| {
            outlet.options.limit.map_or(u64::MAX, |limit| limit.get() - outlet.admitted)
        });
        if let Some(refused) = usize::try_from(room).ok().and_then(|room| part.bad().get(room)) {
            part.records.end = refused.before as u32;
            part.bad.end = part.bad.start + room as usize;
            stop = Some(Stop::BadRecord(part.bad.end));
        }
        self.outlet(branch).into_iter().for_each(|outlet| outlet.admitted += part.bad.len() as u64);
        (part.delivered, part.taken) = (self.delivered[branch], self.taken);
        self.delivered[branch] += part.len();
        self.taken += part.len();
        stop
    }

    /// The failure for [`Stop::BadRecord`], once all before it is booked.
    pub fn refuse(&mut self, part: &Part, index: usize) -> Result<()> {
        let (Some(block), branch) = (part.parcel.records.block(), part.parcel.origin.branch) else {
            return Ok(());
        };
        self.reports[branch].read += 1;
        self.reports[branch].bad += 1;
        match self.outlet(branch).and_then(|outlet| outlet.file.as_mut()) {
            Some(file) => file.write(block, &block.bad[index]),
            None => Ok(()),
        }?;
        Err(block.diagnose(&block.bad[index]))
    }

    /// Counts a part that the consumers have taken, and sets its bad records aside.
    pub fn book(&mut self, part: &Part) -> Result<()> {
        let branch = part.parcel.origin.branch;
        let file = self.outlet(branch).and_then(|outlet| outlet.file.as_mut());
        if let (Some(file), Some(block)) = (file, part.parcel.records.block()) {
            part.bad().iter().try_for_each(|bad| file.write(block, bad))?;
        }
        let report = &mut self.reports[branch];
        let bad = part.bad().iter().filter(|bad| !bad.also_delivered).count() as u64;
        let sent = part.selected().len() as u64;
        report.read += part.len() + bad;
        report.bad += bad;
        report.sent += sent;
        report.filtered += part.len() - sent;
        report.error_file_records += part.bad.len() as u64;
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

fn error_file(branch: &Branch) -> Option<&ErrorFileOptions> {
    if let Source::Files(files) = &branch.source { files.error_file.as_ref() } else { None }
}

fn empty_report(branch: &Branch) -> ProducerReport {
    let kind = match &branch.source {
        Source::Files(_) => OperatorKind::FileReader,
        Source::Query(query) if query.kind == QueryKind::Export => OperatorKind::Export,
        Source::Query(_) => OperatorKind::Selector,
    };
    ProducerReport {
        operator: branch.operator.clone(),
        kind,
        instances: branch.instances,
        files: Vec::new(),
        read: 0,
        bad: 0,
        filtered: 0,
        sent: 0,
        done_before: 0,
        skipped_rows: 0,
        blank_lines: 0,
        error_file: error_file(branch).map(|file| file.path.display().to_string()),
        error_file_records: 0,
        altered: Vec::new(),
    }
}
