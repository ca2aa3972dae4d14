//! Rejects by reason and column, with the bad value underlined in a few of the records.

use std::ops::Range;

use console::{measure_text_width, style, truncate_str};

use crate::cli::output::{self, counted, hanging, printable};
use pintail::saved::{Cause, Rejects, Sample, TargetRejects};

const INDENT: &str = "      ";
pub(super) const ELLIPSIS: &str = "...";
/// The reason for a malformed line may quote it, so there can be as many as lines.
const MOST_CAUSES: usize = 100;

pub(super) fn print(rejects: &Rejects<'_>, target: &TargetRejects) {
    let total = target.causes.iter().map(|cause| cause.count).sum();
    let name = style(printable(&target.target.to_string()).into_owned()).bold();
    let latest = jiff::Timestamp::from_microsecond(target.latest).unwrap_or_default();
    let latest = latest.strftime("%Y-%m-%d %H:%M UTC");
    say!("{name}: {}, the latest from a load at {latest}\n", counted(total, "reject"));
    for cause in target.causes.iter().take(MOST_CAUSES) {
        say!("{}", style(hanging("  ", &heading(cause))).bold());
        say!("{}", hanging("  ", &whereabouts(cause)));
        for sample in &cause.samples {
            print_sample(rejects, sample);
        }
        match cause.count - cause.samples.len() as u64 {
            more if more > 0 && more < cause.count => {
                say!("    and {} more\n", output::grouped(more))
            }
            _ => say!(),
        }
    }
    if let Some(rarer) = target.causes.get(MOST_CAUSES..).filter(|rarer| !rarer.is_empty()) {
        let count = rarer.iter().map(|cause| cause.count).sum();
        say!("  and {} with rarer reasons\n", counted(count, "reject"));
    }
}

fn heading(cause: &Cause) -> String {
    let column = cause.column.as_ref().map(|column| format!("{column}: "));
    format!("{}{}", column.unwrap_or_default(), cause.reason)
}

fn whereabouts(Cause { count, code, error_table, applied, .. }: &Cause) -> String {
    let applied = if *applied { ", applied all the same" } else { "" };
    match error_table {
        Some(table) => format!("{} with error {code} in {table}{applied}", counted(*count, "row")),
        None => {
            format!("{} in the file of bad records{applied}", counted(*count, "malformed line"))
        }
    }
}

pub(super) fn place(file: Option<&str>, line: u64) -> String {
    match file {
        Some(file) => format!("{}:{line}", printable(file)),
        None => format!("row {line} of the query"),
    }
}

fn print_sample(rejects: &Rejects<'_>, sample: &Sample) {
    let Some(group) = rejects.group(sample.group) else { return };
    say!("    {}", place(group.file.as_deref(), sample.line));
    let framing = group.framing;
    let record = framing.display(&sample.record);
    let room = output::width().saturating_sub(INDENT.len()).max(30);
    let value = sample.value.as_deref();
    match value.filter(|_| framing.format.is_text()).and_then(|value| locate(&record, value)) {
        Some(place) => {
            let [before, value, after] = excerpt(&record, place, room);
            let carets = "^".repeat(measure_text_width(&value).max(1));
            say!("{INDENT}{before}{}{after}", style(&value).red());
            say!("{INDENT}{}{}", " ".repeat(measure_text_width(&before)), style(carets).red());
        }
        None => {
            say!("{INDENT}{}", truncate_str(&printable(&record), room, ELLIPSIS));
            if let Some(value) = value {
                let line = format!("the value is '{}'", printable(value));
                say!("{INDENT}{}", truncate_str(&line, room, ELLIPSIS));
            }
        }
    }
}

/// Where `value` stands in `record`, unless it could be in several places.
fn locate(record: &str, value: &str) -> Option<Range<usize>> {
    let places = || record.match_indices(value).map(|(start, _)| start..start + value.len());
    let is_edge = |letter: Option<char>| letter.is_none_or(|it| ",;|\t\"'".contains(it));
    let is_field = |place: &Range<usize>| {
        is_edge(record[..place.start].trim_end_matches(' ').chars().next_back())
            && is_edge(record[place.end..].trim_start_matches(' ').chars().next())
    };
    only(places().filter(is_field)).or_else(|| only(places())).filter(|place| !place.is_empty())
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// The text before, at and after `place`, cut to fit `room` columns together.
fn excerpt(record: &str, place: Range<usize>, room: usize) -> [String; 3] {
    let value = truncate_str(&printable(&record[place.clone()]), room / 2, ELLIPSIS).into_owned();
    let (before, after) = (printable(&record[..place.start]), printable(&record[place.end..]));
    let left = room - measure_text_width(&value);
    let room_before = left - measure_text_width(&after).min(left / 3);
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    let before = reversed(&truncate_str(&reversed(&before), room_before, ELLIPSIS));
    let room_after = left.saturating_sub(measure_text_width(&before));
    [before, value, truncate_str(&after, room_after, ELLIPSIS).into_owned()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_field_beats_a_part_of_another() {
        assert_eq!(locate("1300,300,x", "300"), Some(5..8));
        assert_eq!(locate("A0013O0  ", "13O0"), Some(3..7));
    }

    #[test]
    fn a_value_in_two_fields_is_not_guessed_at() {
        assert_eq!(locate("n/a|n/a", "n/a"), None);
        assert_eq!(locate("1||3", ""), None);
    }

    #[test]
    fn a_long_record_is_cut_around_the_value() {
        let record = format!("{}|bad|{}", "é".repeat(100), "z".repeat(100));
        let parts = excerpt(&record, locate(&record, "bad").unwrap(), 30);
        assert_eq!(parts, ["...éééééééééééééé|", "bad", "|zzzzz..."]);
    }
}
