//! The counts that each utility prints after a task. Wrappers read them by their places.

use super::console::Console;
use pintail::Status;
use pintail::job::Counter;
use pintail::report::{ErrorTableKind, LoadReport, OperatorKind, StepReport};

pub(super) fn print(console: &mut Console, step: &StepReport, load: &LoadReport) {
    let has_failed = step.status > Status::Warning;
    match load.kind {
        OperatorKind::Stream if !has_failed || load.sent > 0 => {
            imports(console, step, ("Errors loggable to error table:", Counter::Errors));
            labels(console, load);
        }
        _ if has_failed => {}
        OperatorKind::Load => fastload(console, step, load),
        _ => {
            imports(console, step, ("Candidate records not applied:", Counter::NotApplied));
            if !load.paused {
                targets(console, step, load);
            }
        }
    }
}

fn imports(console: &mut Console, step: &StepReport, third: (&str, Counter)) {
    let lines = [
        ("Candidate records considered:", Counter::Read),
        ("Apply conditions satisfied:", Counter::Applied),
        third,
        ("Candidate records rejected:", Counter::Malformed),
    ];
    let imports = &step.counts.imports;
    for (place, counts) in imports.iter().enumerate().take(step.producers.len()) {
        console.message("UTY1803 Import processing statistics");
        console.line(&format!("     .{:39}IMPORT{:3}     Total thus far", "", place + 1));
        console.line(&format!("     .{:39}=========     ==============", ""));
        for (label, counter) in lines {
            let total: u64 = imports[..=place].iter().map(|counts| counts[counter]).sum();
            console.line(&format!("     {label:.<37}{:12}.......{total:12}", counts[counter]));
        }
    }
}

fn labels(console: &mut Console, load: &LoadReport) {
    for group in load.statements.chunk_by(|one, next| one.group == next.group) {
        let label = group[0].label.as_deref().unwrap_or_default();
        console.message(&format!("Statistics for Apply Label : {label}"));
        console.line(&format!("     Type  {:40} {:>12}", "Table", "Activity"));
        for statement in group {
            let tally = statement.tally;
            let rows =
                [("U", tally.rows_updated), ("I", tally.rows_inserted), ("D", tally.rows_deleted)];
            for (kind, count) in rows.into_iter().filter(|(_, count)| *count > 0) {
                console.line(&format!("     {kind:>4}  {:40} {count:12}", statement.table));
            }
        }
    }
}

fn targets(console: &mut Console, step: &StepReport, load: &LoadReport) {
    let targets = || load.error_tables.chunk_by(|one, next| one.target == next.target).enumerate();
    for (place, tables) in targets() {
        let counts = step.counts.targets.get(place).copied().unwrap_or_default();
        let target = tables[0].target.as_deref().unwrap_or_default();
        console.message(&format!("UTY0818 Statistics for table {target}:"));
        for (label, counter) in [
            ("Inserts", Counter::Inserted),
            ("Updates", Counter::Updated),
            ("Deletes", Counter::Deleted),
        ] {
            console.line(&format!("        {label}:{:13}", counts[counter]));
        }
    }
    console.message("UTY0825 Error table statistics for: ");
    for (place, tables) in targets() {
        let target = tables[0].target.as_deref().unwrap_or_default();
        console.line("");
        console.line(&format!("     Target table {}: {target}", place + 1));
        console.line("     Number of Rows  Error Table Name");
        console.line(&format!("     {}  {}", "=".repeat(14), "=".repeat(56)));
        tables
            .iter()
            .for_each(|table| console.line(&format!("{:19}  {}", table.rows, table.table)));
    }
    console.line("");
    console.message("UTY0822 MultiLoad processing complete for this MultiLoad import task.");
}

fn fastload(console: &mut Console, step: &StepReport, load: &LoadReport) {
    console.message(match load.resumed {
        0 => "BEGIN LOADING COMPLETE",
        _ => "FastLoad is continuing a multifile job.",
    });
    let sent = load.resumed + step.counts.total(Counter::Read);
    let skipped: u64 = step.producers.iter().map(|producer| producer.skipped_rows).sum();
    let mut totals = vec![("Total Records Read", (sent + skipped).to_string())];
    if skipped > 0 {
        totals.push((" - skipped by RECORD command", skipped.to_string()));
        totals.push((" - sent to the RDBMS", sent.to_string()));
    }
    if !load.paused {
        console.message("END LOADING COMPLETE");
        for table in &load.error_tables {
            let is_first = table.kind == ErrorTableKind::Acquisition;
            let label = if is_first { "Total Error Table 1" } else { "Total Error Table 2" };
            let note = if table.rows == 0 && load.drops_error_tables {
                "  ---- Table has been dropped"
            } else {
                ""
            };
            totals.push((label, format!("{}{note}", table.rows)));
        }
        let duplicates: u64 = load.statements.iter().map(|it| it.tally.duplicates).sum();
        totals.push(("Total Inserts Applied", step.counts.total(Counter::Inserted).to_string()));
        totals.push(("Total Duplicate Rows", duplicates.to_string()));
    }
    console.line("");
    totals.iter().for_each(|(label, total)| console.line(&format!("     {label:32}=  {total}")));
    console.line("");
}
