//! A step's counts. Each number is the sum of those indented right under it.

use crate::cli::output::{counted, grouped};
use crate::cli::table::{Align, Table};
use pintail::report::{
    LoadReport, OperatorKind, ProducerReport, StandaloneReport, StepReport, Tally,
};

pub(super) fn counts(step: &StepReport, tolerated: &[u16], dry_run: bool) -> Table {
    let table = Table::plain([Align::Left, Align::Right, Align::Left]).indented(2);
    let mut summary = Summary { table, dry_run, is_task: !step.counts.imports.is_empty() };
    let is_idle = step.producers.iter().all(|producer| producer.read + producer.done_before == 0);
    if step.failure.is_some() && step.standalone.is_none() && is_idle {
        return summary.table;
    }
    step.standalone.iter().for_each(|standalone| summary.standalone(standalone, tolerated));
    step.producers.iter().for_each(|producer| summary.producer(producer));
    step.loads.iter().for_each(|load| summary.load(load));
    for writer in &step.writers {
        summary.line(0, "Written", writer.records, &summary.destination(&files(&writer.files)));
        summary.line_unless_zero(0, "Not written", writer.unwritten, "the step failed");
    }
    summary.table
}

struct Summary {
    table: Table,
    dry_run: bool,
    /// Whether the script is a load utility's, whose words are not TPT's.
    is_task: bool,
}

impl Summary {
    fn line(&mut self, depth: usize, label: &str, count: u64, detail: &str) {
        self.table.row([&format!("{}{label}", "  ".repeat(depth)), &grouped(count), detail]);
    }

    fn line_unless_zero(&mut self, depth: usize, label: &str, count: u64, detail: &str) {
        if count > 0 {
            self.line(depth, label, count, detail);
        }
    }

    fn word<'a>(&self, of_tpt: &'a str, of_utility: &'a str) -> &'a str {
        if self.is_task { of_utility } else { of_tpt }
    }

    fn destination(&self, file: &str) -> String {
        format!("{}to {file}", if self.dry_run { "would go " } else { "" })
    }

    fn standalone(&mut self, report: &StandaloneReport, tolerated: &[u16]) {
        let is_sql = report.kind == OperatorKind::Ddl;
        let mut codes: Vec<String> = tolerated.iter().map(u16::to_string).collect();
        codes.sort();
        codes.dedup();
        let (label, excuse) = match is_sql {
            true => ("SQL requests", format!("ErrorList allows {}", codes.join(", "))),
            false => ("Commands", "IgnoreError is set".to_owned()),
        };
        let why_skipped = match self.dry_run && !is_sql {
            true => "a dry run starts no command",
            false => "done by an earlier run",
        };
        self.line_unless_zero(0, label, report.succeeded + report.tolerated + report.skipped, "");
        self.line_unless_zero(1, "Succeeded", report.succeeded, "");
        self.line_unless_zero(1, "Passed over", report.tolerated, &excuse);
        self.line_unless_zero(1, "Skipped", report.skipped, why_skipped);
    }

    fn producer(&mut self, report: &ProducerReport) {
        let origin = match report.kind {
            OperatorKind::FileReader => files(&report.files),
            _ => format!("the query of {}", report.operator),
        };
        for (skipped, fate) in
            [(true, "already loaded, and skipped"), (false, "already loaded, and loaded again")]
        {
            let files = report.repeated.iter().filter(|file| file.skipped == skipped);
            self.line_unless_zero(0, "Repeated files", files.count() as u64, fate);
        }
        self.line_unless_zero(0, "Done before", report.done_before, "committed by an earlier run");
        let skipped = if report.by_heading {
            "up to the heading"
        } else {
            self.word("by SkipRows", "by FROM or RECORD")
        };
        self.line_unless_zero(0, "Skipped lines", report.skipped_rows, skipped);
        self.line_unless_zero(0, "Blank lines", report.blank_lines, "");
        let extra = &report.extra_headings;
        self.line_unless_zero(0, "Unread columns", extra.len() as u64, &extra.join(", "));
        self.line(0, "Read", report.read, &format!("from {origin}"));
        let kept = report.error_file.as_ref().map(|file| self.destination(file));
        let kept = kept.unwrap_or_default();
        self.line_unless_zero(1, "Bad records", report.bad, &kept);
        self.line_unless_zero(1, "Filtered out", report.filtered, "by WHERE");
        if report.sent != report.read {
            self.line(1, "Sent on", report.sent, "");
        }
        let mended = report.error_file_records.saturating_sub(report.bad);
        self.line_unless_zero(0, "Mended", mended, &format!("sent on, with a copy {kept}"));
    }

    fn load(&mut self, report: &LoadReport) {
        self.line_unless_zero(
            0,
            "Kept before",
            report.resumed,
            self.word("by a job with PauseAcq", "by a paused run"),
        );
        let operator = format!("{:?} operator", report.kind);
        let operator = self.word(&operator, &report.operator).to_owned();
        match report.statements.as_slice() {
            [only] => {
                self.line(0, &operator, report.sent, &format!("for {}", only.table));
                self.unrouted(1, report);
                self.outcomes(1, &only.tally, report.paused);
            }
            statements => {
                // The statements share out the records, unless a record goes through several.
                let reached: u64 = statements.iter().map(|it| it.tally.records()).sum();
                let depth = usize::from(reached + report.unrouted == report.sent);
                self.line(0, &operator, report.sent, "");
                self.unrouted(depth, report);
                for group in statements.chunk_by(|one, next| one.group == next.group) {
                    for (position, statement) in group.iter().enumerate() {
                        let name =
                            statement.label.clone().unwrap_or_else(|| statement.group.to_string());
                        let label = match group.len() {
                            1 => format!("DML group {name}"),
                            _ => format!("DML group {name}.{}", position + 1),
                        };
                        let target = format!("for {}", statement.table);
                        self.line_unless_zero(depth, &label, statement.tally.records(), &target);
                        self.outcomes(depth + 1, &statement.tally, report.paused);
                    }
                }
            }
        }
        self.error_rows(report);
    }

    fn unrouted(&mut self, depth: usize, report: &LoadReport) {
        self.line_unless_zero(
            depth,
            "Left out",
            report.unrouted,
            self.word("no branch of CASE took them", "they met no APPLY"),
        );
    }

    fn outcomes(&mut self, depth: usize, tally: &Tally, paused: bool) {
        for (label, records, rows) in [
            ("Inserted", tally.inserted, tally.rows_inserted),
            ("Updated", tally.updated, tally.rows_updated),
            ("Deleted", tally.deleted, tally.rows_deleted),
        ] {
            if rows != records {
                self.line(
                    depth,
                    label,
                    records,
                    &format!("which changed {}", counted(rows, "row")),
                );
            } else {
                self.line_unless_zero(depth, label, records, "");
            }
        }
        self.line_unless_zero(depth, "Duplicates", tally.duplicates, "dropped");
        self.line_unless_zero(depth, "Missing", tally.missing, "matched no row, and ignored");
        self.line_unless_zero(depth, "Rejected", tally.rejected, "");
        let why = if paused {
            self.word("kept by PauseAcq for a later job", "kept for a later run")
        } else {
            "the step failed"
        };
        self.line_unless_zero(depth, "Not applied", tally.unapplied, why);
    }

    fn error_rows(&mut self, report: &LoadReport) {
        for table in report.error_tables.iter().filter(|table| table.rows > 0) {
            self.line(0, "Error rows", table.rows, &format!("in {}", table.table));
            for reject in report.rejects.iter().filter(|reject| reject.error_table == table.table) {
                let applied = if reject.applied { "; applied all the same" } else { "" };
                let reason = format!("{}{applied}", reject.reason);
                self.line(1, &format!("Error {}", reject.code), reject.count, &reason);
            }
        }
    }
}

fn files(names: &[String]) -> String {
    match names {
        [] => "no file".to_owned(),
        [only] => only.clone(),
        [first, others @ ..] => {
            format!("{first} and {}", counted(others.len() as u64, "other file"))
        }
    }
}
