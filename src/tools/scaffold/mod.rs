//! Writes a job for a file: `pintail new`.
//!
//! It reads the file with the job's own reader. What the file proves goes into the job; what it
//! leaves open is a question for the user.

mod choices;
mod codes;
mod delimiter;
mod drift;
mod evidence;
mod feed;
mod job;
mod layout;
mod named;
mod names;
mod notation;
mod operations;
mod profile;
mod quoting;
mod reader;
mod remark;
mod sample;
mod script;
mod statements;
mod survey;
mod verdict;

pub use choices::{Choices, Escape, OddRecords, Quote, StatedType};
pub use codes::CODES;

use self::codes::{NO_SAMPLE, UNFIT_SAMPLE};
use self::sample::Sample;
use crate::diagnostic::{Diagnostic, Result, SourceMap};
use crate::engine::Session;
use crate::record::{Codes, Field};
use crate::tools::editor;

/// A job that creates the table and loads the file.
pub struct Scaffold {
    pub script: String,
    /// What the user should check first.
    pub doubts: Vec<Diagnostic>,
}

/// The job is for the table as it is, if the session's settings name a database that has it.
pub fn job(
    choices: &Choices,
    session: &mut Session,
    on_wait: impl FnMut(&str),
) -> Result<Scaffold> {
    let choices = &mut choices.clone();
    let table = &names::Table::new(&choices.table)?;
    let (mut sample, stated) = (Sample::open(choices)?, choices.types.len());
    let named = sample
        .options
        .format
        .has_names()
        .then(|| named::settle(&mut sample, choices))
        .transpose()?;
    let headings = match &named {
        Some(named) => named.headings.clone(),
        None => {
            let width = delimiter::settle(&mut sample, choices)?;
            quoting::settle(&mut sample, choices, width)?;
            layout::settle(&mut sample, choices)?
        }
    };
    if headings.is_empty() {
        let message = format!("found no columns at the top of {}", sample.path.display());
        return Err(Diagnostic::error(&NO_SAMPLE, message)
            .help("check `--delimiter`, `--quote` and `--skip` against the file"));
    }
    let existing = drift::existing(session, table, on_wait)?;
    let drift = existing.map(|table| drift::Drift::new(table, &headings)).transpose()?;
    // The user's types come last, and so beat the table's, which beat the file's.
    let of_file = choices.types.len() - stated;
    choices.types.splice(of_file..of_file, drift.iter().flat_map(drift::Drift::types));
    let columns = &mut profile::columns(&mut sample, choices, &headings)?;
    named.iter().for_each(|named| named.keep_strings(columns));
    let feed = &feed::Feed::new(choices, columns)?;

    let field = |column: &profile::Column| Field::new(&column.name, column.data.clone().into());
    sample.options.fields = columns.iter().map(field).collect();
    sample.options.codes = feed.operation.as_ref().map(|(column, operations)| Codes {
        field: columns[*column].name.clone(),
        known: operations.codes(),
    });
    let mut doubts: Vec<_> = columns.iter().filter_map(profile::Column::doubt).collect();
    let alterations = drift
        .map(|it| it.fit(&sample, columns, feed, &table.spelled(""), &mut doubts))
        .transpose()?;
    sample.options.fields = columns.iter().map(field).collect();
    let records = try_out(&mut sample, choices, &mut doubts)?;

    let text = job::Job { sample: &sample, records, table, columns, feed, alterations }.text();
    let mut sources = SourceMap::default();
    let source = sources.add("", text);
    let script = editor::format(&mut sources, source)
        .map_err(|_| Diagnostic::internal("the new job does not parse"))?;
    Ok(Scaffold { script, doubts })
}

/// Reads the file as the job will, and counts the records that it would load.
fn try_out(sample: &mut Sample, choices: &Choices, doubts: &mut Vec<Diagnostic>) -> Result<u64> {
    let tally = match (sample.tally(&sample.options), choices.skip) {
        // The reader passes over titles by itself, unless one of them reads as a record.
        (Err(_), Some(skip)) => {
            sample.skip_rows = skip;
            sample.tally(&sample.options)?
        }
        (Err(failure), None) => return Err(failure.help("`--skip` takes the count of title lines")),
        (Ok(tally), _) => tally,
    };
    match tally.first_bad {
        None => {}
        Some(first) if tally.good == 0 => {
            return Err(Diagnostic::error(&NO_SAMPLE, format!("no record fits: {first}"))
                .help("check `--delimiter`, `--quote`, `--skip` and `--type` against the file"));
        }
        Some(first) => {
            let (bad, all) = (tally.bad, tally.bad + tally.good);
            let message = format!("the job will set {bad} of {all} records aside, first {first}");
            doubts.push(Diagnostic::warning(&UNFIT_SAMPLE, message));
        }
    }
    Ok(tally.good)
}
