//! `pintail errors --altered`: what the values were that loads have cut, rounded or changed.

use std::path::Path;

use console::{style, truncate_str};

use super::listing::{ELLIPSIS, place};
use super::write_file;
use crate::cli::failure::CommandResult;
use crate::cli::output::{self, counted, hanging, printable};
use pintail::saved::Originals;

pub(super) fn show(originals: &Originals<'_>, samples: u32) -> CommandResult<()> {
    for kinds in originals.kinds().chunk_by(|(one, _), (next, _)| one.target == next.target) {
        let name = style(printable(&kinds[0].0.target.to_string()).into_owned()).bold();
        let total = kinds.iter().map(|(_, count)| count).sum();
        say!("{name}: {}\n", counted(total, "altered value"));
        for (kind, count) in kinds {
            let heading =
                format!("{}: {} {}", kind.column, counted(*count, "value"), kind.alteration);
            say!("{}", style(hanging("  ", &heading)).bold());
            originals.read(kind, Some(samples), |original| {
                let place = place(original.file, original.line.cast_unsigned());
                let room = output::width().saturating_sub(place.len() + 8).max(40);
                say!("    {place}  '{}'", truncate_str(&printable(original.value), room, ELLIPSIS));
                Ok(())
            })?;
            match count.saturating_sub(samples.into()) {
                more if more > 0 && samples > 0 => say!("    and {} more\n", output::grouped(more)),
                _ => say!(),
            }
        }
    }
    if originals.kinds().is_empty() {
        note!("No altered values.");
    } else {
        note!("--export FILE writes them all as CSV, and --clear forgets them.");
    }
    Ok(())
}

pub(super) fn export(originals: &Originals<'_>, path: &Path) -> CommandResult<()> {
    const HEADING: [&str; 8] =
        ["table", "column", "file", "line", "original", "alteration", "job", "loaded"];
    write_file(path, |file, failed| {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(HEADING).map_err(|error| failed(error.into()))?;
        for (kind, _) in originals.kinds() {
            let table = kind.target.to_string();
            originals.read(kind, None, |original| {
                let loaded = jiff::Timestamp::from_microsecond(original.started);
                let record = [
                    &table,
                    &kind.column,
                    original.file.unwrap_or_default(),
                    &original.line.to_string(),
                    original.value,
                    &kind.alteration,
                    original.job,
                    &format!("{:.0}", loaded.unwrap_or_default()),
                ];
                writer.write_record(record).map_err(|error| failed(error.into()))
            })?;
        }
        writer.flush().map_err(failed)
    })?;
    note!("Wrote {} to {}.", counted(originals.count(), "value"), path.display());
    Ok(())
}
