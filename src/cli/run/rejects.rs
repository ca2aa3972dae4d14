//! What a step did not load as it was given: the first rejects, and the values that it altered.

use console::truncate_str;
use indexmap::IndexSet;

use crate::cli::output::{counted, printable, wrapped};
use crate::cli::table::{Align, Table};
use crate::run::report::{RejectSample, StepReport};

const MOST_SAMPLES: usize = 5;
const WIDEST_VALUE: usize = 24;

/// Empty if there were no rejects.
pub(super) fn samples(step: &StepReport) -> String {
    let samples = || step.loads.iter().flat_map(|load| load.samples.iter().take(MOST_SAMPLES));
    if samples().next().is_none() {
        return String::new();
    }
    let mut text = "  First rejects\n".to_owned();
    for sample in samples() {
        text += &format!("    {}: {}\n", printable(&place(sample)), printable(&complaint(sample)));
    }
    let advice: IndexSet<_> = samples().filter_map(|sample| sample.advice.as_ref()).collect();
    for advice in advice {
        text += &format!("{}\n", wrapped("    ", &format!("help: {advice}")));
    }
    text
}

fn place(RejectSample { file, line, .. }: &RejectSample) -> String {
    file.as_ref().map_or_else(|| format!("row {line}"), |file| format!("{file}:{line}"))
}

fn complaint(sample: &RejectSample) -> String {
    let value = sample
        .value
        .as_ref()
        .map(|value| format!("'{}'", truncate_str(&printable(value), WIDEST_VALUE, "...")));
    let subject: Vec<_> = sample.column.iter().chain(&value).map(String::as_str).collect();
    match subject.join(" ") {
        subject if subject.is_empty() => sample.reason.clone(),
        subject => format!("{subject}: {}", sample.reason),
    }
}

/// Empty if no value was altered.
pub(super) fn alterations(step: &StepReport) -> String {
    let read = step.producers.iter().flat_map(|producer| &producer.altered);
    let mut table = Table::plain([Align::Left, Align::Left]).indented(4);
    for altered in read.chain(step.loads.iter().flat_map(|load| &load.altered)) {
        let owner = altered.table.as_ref().map_or("field ".to_owned(), |table| format!("{table}."));
        let change = format!("{} {}", counted(altered.count, "value"), altered.alteration);
        table.row([owner + &altered.column, change]);
    }
    match table.to_string() {
        rows if rows.is_empty() => rows,
        rows => format!("  Altered values\n{rows}"),
    }
}
