//! Why a test failed, in words and tables.

use crate::cli::output::{counted, printable};
use crate::cli::render::Renderer;
use crate::cli::table::{Align, Table};
use pintail::SourceMap;
use pintail::test::{Change, Ending, Problem, TableDifference, TestResult, Transcript};

const SHOWN_ROWS: usize = 20;
const SHOWN_LINES: usize = 60;
/// A longer value is shown around the place where it differs.
const SHOWN_CHARACTERS: usize = 60;

/// Each problem, and then what the commands printed. It is fit for a terminal.
pub fn describe(outcome: &TestResult) -> String {
    let problems = outcome.problems.iter().map(|it| headline(outcome, it) + "\n" + &details(it));
    problems.chain(outcome.transcripts.iter().map(transcript)).map(|part| part + "\n").collect()
}

/// One line.
pub fn headline(outcome: &TestResult, problem: &Problem) -> String {
    let line = match problem {
        Problem::Status(status) => match outcome.transcripts.last().map(|it| it.ending) {
            Some(Ending::Status(found)) => {
                format!("a command ended with status {found}, not {status}")
            }
            Some(Ending::Signal(signal)) => format!("a command was ended by signal {signal}"),
            _ => "a command was not started".to_owned(),
        },
        Problem::TimeLimit(limit) => {
            format!("stopped after {} s; `timeout` or --timeout allows more", limit.as_secs_f64())
        }
        Problem::Interrupted => "stopped by a signal".to_owned(),
        Problem::Table { name, fixture, difference } => {
            let count = |kind| difference.changes.iter().filter(|it| word(it) == kind).count();
            let counts = ["changed", "missing", "extra"].map(|kind| (count(kind) as u64, kind));
            let counts = counts.into_iter().filter(|(count, _)| *count > 0);
            let counts: Vec<_> =
                counts.map(|(it, kind)| counted(it, &format!("{kind} row"))).collect();
            format!("table {name} differs from {}: {}", fixture.display(), counts.join(", "))
        }
        Problem::File { name, fixture, .. } => {
            format!("file {name} differs from {}", fixture.display())
        }
        Problem::Absent { kind, name } => format!("there is no {kind} {name}"),
        Problem::Present { kind, name } => format!("{kind} {name} exists, and should not"),
        Problem::Error(diagnostic) => {
            format!("the test could not go on ({})", diagnostic.code.name)
        }
    };
    let night = outcome.night.map(|night| format!("night {night}: ")).unwrap_or_default();
    night + &printable(&line)
}

fn details(problem: &Problem) -> String {
    match problem {
        Problem::Table { difference, .. } => rows(difference),
        Problem::File { difference, .. } => {
            let hidden = difference.lines().count().saturating_sub(SHOWN_LINES);
            indented(difference.lines().take(SHOWN_LINES)) + &more(hidden, "line")
        }
        Problem::Error(diagnostic) => Renderer::plain().render(&SourceMap::default(), diagnostic),
        _ => String::new(),
    }
}

fn rows(TableDifference { columns, changes }: &TableDifference) -> String {
    let names = std::iter::once("").chain(columns.iter().map(String::as_str));
    let mut table = Table::headed(names.map(|name| (name, Align::Left))).indented(2);
    for change in changes.iter().take(SHOWN_ROWS) {
        let cells: Vec<_> = match change {
            Change::Missing(row) | Change::Extra(row) => {
                row.iter().map(|it| shown(it, 0)).collect()
            }
            Change::Changed { expected, found } => expected.iter().zip(found).map(marked).collect(),
        };
        table.row(std::iter::once(word(change).to_owned()).chain(cells));
    }
    table.to_string() + &more(changes.len().saturating_sub(SHOWN_ROWS), "row")
}

fn word(change: &Change) -> &'static str {
    match change {
        Change::Missing(_) => "missing",
        Change::Extra(_) => "extra",
        Change::Changed { .. } => "changed",
    }
}

fn marked((expected, found): (&Option<String>, &Option<String>)) -> String {
    if expected == found {
        return shown(found, 0);
    }
    let [old, new] = [expected, found].map(|cell| cell.as_deref().unwrap_or_default().chars());
    let same = old.zip(new).take_while(|(old, new)| old == new).count();
    let start = if same < SHOWN_CHARACTERS { 0 } else { same - SHOWN_CHARACTERS / 2 };
    format!("[expected {}, found {}]", shown(expected, start), shown(found, start))
}

/// From its character `start`, and in quotes where it could be taken for something else.
fn shown(cell: &Option<String>, start: usize) -> String {
    let Some(text) = cell else { return "NULL".into() };
    let mut rest = text.chars().skip(start);
    let part: String = rest.by_ref().take(SHOWN_CHARACTERS).collect();
    let [before, after] =
        [start > 0, rest.next().is_some()].map(|cut| if cut { "..." } else { "" });
    let quote = if text.is_empty() || text == "NULL" || text.trim() != text { "\"" } else { "" };
    [quote, before, &part, after, quote].concat()
}

fn transcript(Transcript { command, output, .. }: &Transcript) -> String {
    let command: Vec<_> = command.lines().map(printable).collect();
    format!("$ {}\n{}", command.join("\n> "), indented(output.trim_end().lines()))
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("  {}\n", printable(line))).collect()
}

fn more(count: usize, noun: &str) -> String {
    if count == 0 {
        String::new()
    } else {
        format!("  and {}\n", counted(count as u64, &format!("more {noun}")))
    }
}
