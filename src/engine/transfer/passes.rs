//! Goes through the producers, once or for as long as a scan is active.

use std::time::{Duration, Instant};

use jiff::ZonedDateTime;
use jiff::civil::DateTime;

use super::files::FileReader;
use super::flow::Flow;
use super::query;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Event;
use crate::engine::codes::SCAN;
use crate::plan::{Source, Vigil};

/// Long enough for a process that waits for the database to get it.
const SHORTEST_WAIT: Duration = Duration::from_millis(200);

/// An active scan.
struct Watch<'a> {
    reader: FileReader<'a>,
    wait: Duration,
    ends: Instant,
}

pub(super) fn read_all(flow: &mut Flow<'_, '_>) -> Result<()> {
    let branches = &flow.stage.transfer.branches;
    let is_dry_run = flow.context.settings().dry_run;
    let vigils = branches.iter().filter_map(|branch| {
        if let Source::Files(files) = &branch.source { files.vigil.as_ref() } else { None }
    });
    if let Some(start) = vigils.filter_map(|vigil| vigil.start).max().filter(|_| !is_dry_run) {
        flow.idle(time_until(start))?;
    }

    // Every file is looked for before any is read, so that a missing one changes nothing.
    let mut listings = Vec::new();
    for (index, branch) in branches.iter().enumerate() {
        if let Source::Files(source) = &branch.source {
            let mut reader = FileReader::new(flow, index, source);
            let files = reader
                .list(flow)
                .map_err(|failure| failure.or_label(branch.span, "for this producer"))?;
            if files.is_empty()
                && source.vigil.is_none()
                && flow.ledger.inherited(index).next().is_none()
            {
                let warning = Diagnostic::warning(
                    &SCAN,
                    format!("no file matches {}", source.files.path().display()),
                );
                flow.context.tell(Event::Diagnostic(
                    &warning.help("if there should be one, check FileName and DirectoryPath"),
                ));
            }
            listings.push((reader, files, source.vigil.as_ref().map(end_of)));
        }
    }
    let mut readers = Vec::new();
    for _ in branches.iter().filter(|branch| matches!(branch.source, Source::Query(_))) {
        readers.push(query::snapshot(&flow.connections()?.main)?);
    }
    flow.take_held()?;

    let (mut listings, mut watches) = (listings.into_iter(), Vec::new());
    for (index, branch) in branches.iter().enumerate() {
        if let Source::Query(source) = &branch.source {
            readers.pop().map_or(Ok(()), |reader| query::read(flow, index, source, reader))?;
        } else if let Some((mut reader, files, ends)) = listings.next() {
            reader.read(flow, files)?;
            let wait = reader.source.vigil.as_ref().map(|vigil| vigil.wait.max(SHORTEST_WAIT));
            watches.extend(wait.zip(ends).filter(|_| !is_dry_run).map(|(wait, ends)| Watch {
                reader,
                wait,
                ends,
            }));
        }
    }
    keep_watch(flow, watches)
}

/// Each scan looks once more when its time is up.
fn keep_watch(flow: &mut Flow<'_, '_>, mut watches: Vec<Watch<'_>>) -> Result<()> {
    loop {
        let now = Instant::now();
        watches.retain(|watch| watch.ends > now);
        let Some(wait) = watches.iter().map(|watch| watch.wait.min(watch.ends - now)).min() else {
            return Ok(());
        };
        flow.checkpoint()?;
        flow.idle(wait)?;
        for Watch { reader, .. } in &mut watches {
            let files = reader.list(flow)?;
            reader.read(flow, files)?;
        }
    }
}

fn end_of(vigil: &Vigil) -> Instant {
    Instant::now()
        + vigil.stop.map(time_until).into_iter().chain(vigil.elapsed).min().unwrap_or_default()
}

fn time_until(local: DateTime) -> Duration {
    ZonedDateTime::now().datetime().duration_until(local).try_into().unwrap_or_default()
}
