//! What a step did not load as it was given: the first rejects, and the values that it altered.

use std::collections::HashSet;

use console::truncate_str;

use crate::cli::output::{counted, hanging, printable};
use crate::cli::table::{Align, Table};
use pintail::report::{RejectSample, StepReport};

const MOST_SAMPLES: usize = 5;
const WIDEST_VALUE: usize = 24;

/// Empty if there were no rejects.
pub(in crate::cli) fn samples(step: &StepReport) -> String {
    let samples = step.loads.iter().flat_map(|load| load.samples.iter().take(MOST_SAMPLES));
    let samples: Vec<_> = samples.collect();
    let (mut lines, mut given_advice) = (Vec::new(), HashSet::new());
    for samples in samples.chunk_by(|one, next| one.file == next.file) {
        let (origin, unit) = match &samples[0].file {
            Some(file) => (printable(file), "line"),
            None => ("the query's rows".into(), "row"),
        };
        lines.push(format!("  First rejects in {origin}"));
        let digits = samples.iter().map(|sample| sample.line.to_string().len()).max().unwrap_or(0);
        for sample in samples {
            let place = format!("    {unit} {:>digits$}  ", sample.line);
            lines.push(hanging(&place, &complaint(sample)));
            if let Some(advice) = sample.advice.as_ref().filter(|it| given_advice.insert(*it)) {
                lines.push(hanging(&format!("{}help: ", " ".repeat(place.len())), advice));
            }
        }
    }
    let malformed = step.loads.first().map_or(&[][..], |load| &load.malformed);
    for of_file in malformed[..malformed.len().min(MOST_SAMPLES)].chunk_by(|a, b| a.file == b.file)
    {
        lines.push(format!("  First bad records in {}", printable(&of_file[0].file)));
        lines.extend(
            of_file.iter().map(|it| hanging(&format!("    line {}  ", it.line), &it.reason)),
        );
    }
    lines.iter().flat_map(|line| [line, "\n"]).collect()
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
        rows if step.loads.iter().all(|load| load.altered.is_empty()) => {
            format!("  Altered values\n{rows}")
        }
        rows => format!("  Altered values (`pintail errors --altered` has the originals)\n{rows}"),
    }
}
