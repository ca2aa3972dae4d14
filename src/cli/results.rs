//! The rows of queries, in each of the forms that `pintail sql` prints.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use clap::ValueEnum;
use tempfile::SpooledTempFile;

use super::output::{self, cannot_write, counted, is_control, printable};
use super::table::{Align, Layout};
use pintail::syntax::StatementKind;
use pintail::{
    Activity, Column, Completion, Diagnostic, Field, Result, RowSink, Statement, Value, display,
};

/// A larger result waits in a temporary file.
const HELD_BYTES: usize = 4 << 20;
/// Parts the cells of a table's row while it waits. They are printable, so none holds it.
const CELL_END: &str = "\t";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Aligned columns
    Table,
    /// A header and the rows; NULL is an empty field
    Csv,
    /// A line for each statement; a value is a string or null
    Json,
}

/// Keeps the results of a request until it has succeeded, and their counts and widths are known.
pub struct Results {
    format: Format,
    /// For each result to come, whether it is SHOW's, whose one value keeps its lines.
    verbatim: VecDeque<bool>,
    waiting: VecDeque<Waiting>,
}

struct Waiting {
    columns: Vec<Field>,
    /// Of a table, unless its text is verbatim.
    layout: Option<Layout>,
    text: BufWriter<SpooledTempFile>,
    is_empty: bool,
}

impl Results {
    pub fn of(statements: &[Statement], format: Format) -> Self {
        let verbatim = statements.iter().filter_map(|statement| match statement.kind {
            StatementKind::Query(_) => Some(false),
            StatementKind::Show(ref inquiry) => Some(inquiry.is_text()),
            _ => None,
        });
        Self { format, verbatim: verbatim.collect(), waiting: VecDeque::new() }
    }

    /// Prints what the next statement returned or did, as `pintail sql` does.
    pub fn print(&mut self, Completion { activity, count, .. }: Completion) -> Result<()> {
        let result = if activity == Activity::Select { self.waiting.pop_front() } else { None };
        if self.format == Format::Json {
            return print_json(activity, count, result).map_err(cannot_keep);
        }
        let verb = match activity {
            Activity::Select if self.format == Format::Table => "",
            Activity::Insert => " inserted",
            Activity::Update => " updated",
            Activity::Delete => " deleted",
            Activity::Merge => " merged",
            _ => return result.map_or(Ok(()), Waiting::print).map_err(cannot_keep),
        };
        result.map_or(Ok(()), Waiting::print).map_err(cannot_keep)?;
        note!("{}{verb}", counted(count, "row"));
        Ok(())
    }
}

impl RowSink for Results {
    fn columns(&mut self, columns: &[Field]) -> Result<()> {
        let is_verbatim = self.verbatim.pop_front().unwrap_or_default();
        let aligns = columns.iter().map(|field| match field.value_type.data.is_numeric() {
            true => Align::Right,
            false => Align::Left,
        });
        let mut result = Waiting {
            columns: columns.to_vec(),
            layout: (self.format == Format::Table && !is_verbatim).then(|| Layout::new(aligns)),
            text: BufWriter::with_capacity(64 << 10, SpooledTempFile::new(HELD_BYTES)),
            is_empty: true,
        };
        if self.format == Format::Csv || result.layout.is_some() {
            let names = columns.iter().map(|field| Some(field.name.clone()));
            result.keep(self.format, [names.collect()].into_iter()).map_err(cannot_keep)?;
        }
        result.is_empty = true;
        self.waiting.push_back(result);
        Ok(())
    }

    fn rows(&mut self, chunk: Vec<Column>) -> Result<()> {
        let result = self.waiting.back_mut().ok_or_else(|| Diagnostic::internal("stray rows"))?;
        let columns = result.columns.clone();
        let rows = (0..chunk.first().map_or(0, Column::len)).map(|row| {
            let values = chunk.iter().map(|column| column.get(row)).zip(&columns);
            let texts = values.map(|(value, field)| {
                (!matches!(value, Value::Null)).then(|| display(&value, &field.value_type))
            });
            texts.collect()
        });
        result.keep(self.format, rows).map_err(cannot_keep)
    }
}

impl Waiting {
    /// A row is the text of its values, with None for NULL.
    fn keep(
        &mut self,
        format: Format,
        rows: impl Iterator<Item = Vec<Option<String>>>,
    ) -> io::Result<()> {
        let Self { text, layout, is_empty, .. } = self;
        let mut rows = rows.map(|row| (std::mem::take(is_empty), row));
        match (format, layout) {
            (Format::Table, Some(layout)) => rows.try_for_each(|(_, row)| {
                let cells = row.iter().map(|cell| printable(cell.as_deref().unwrap_or("NULL")));
                let cells: Vec<_> = cells.collect();
                layout.fit(&cells);
                writeln!(text, "{}", cells.join(CELL_END))
            }),
            (Format::Table, None) => {
                rows.flat_map(|(_, row)| row).flatten().try_for_each(|shown| {
                    let mut lines = shown.lines().map(|line| line.replace('\t', "    "));
                    lines.try_for_each(|line| writeln!(text, "{}", printable(&line)))
                })
            }
            (Format::Csv, _) => {
                let (mut writer, is_terminal) =
                    (csv::Writer::from_writer(text), output::is_terminal());
                for (_, row) in rows {
                    writer.write_record(row.into_iter().map(Option::unwrap_or_default).map(
                        |cell| if is_terminal { printable(&cell).into_owned() } else { cell },
                    ))?;
                }
                writer.flush()
            }
            (Format::Json, _) => rows.try_for_each(|(is_first, row)| {
                write!(text, "{}{}", if is_first { "" } else { "," }, json(&row)?)
            }),
        }
    }

    fn print(self) -> io::Result<()> {
        let mut text = self.text.into_inner()?;
        text.rewind()?;
        let (mut text, mut out) = (BufReader::new(text), BufWriter::new(output::Stdout));
        let Some(layout) = self.layout else {
            return io::copy(&mut text, &mut out).and_then(|_| out.flush());
        };
        for (number, row) in text.lines().enumerate() {
            writeln!(out, "{}", layout.line(row?.split(CELL_END)))?;
            if number == 0 {
                writeln!(out, "{}", layout.rule())?;
            }
        }
        out.flush()
    }
}

fn print_json(activity: Activity, count: u64, result: Option<Waiting>) -> io::Result<()> {
    let activity = format!("{activity:?}").to_lowercase();
    let names = result.as_ref().map(|it| it.columns.iter().map(|field| &field.name).collect());
    let columns = json::<Option<Vec<_>>>(&names)?;
    let head = format!(r#"{{"activity":"{activity}","columns":{columns},"count":{count},"rows":"#);
    let Some(result) = result else {
        say!("{head}null}}");
        return Ok(());
    };
    output::write(format!("{head}[").as_bytes());
    result.print()?;
    say!("]}}");
    Ok(())
}

/// Also escapes the control characters that JSON allows as they are, since a terminal acts on them.
fn json<T: serde::Serialize>(value: &T) -> io::Result<String> {
    let text = serde_json::to_string(value)?;
    if !text.contains(is_control) {
        return Ok(text);
    }
    let escape = |letter: char| match is_control(letter) {
        true => format!("\\u{:04x}", u32::from(letter)),
        false => letter.into(),
    };
    Ok(text.chars().map(escape).collect())
}

fn cannot_keep(error: io::Error) -> Diagnostic {
    cannot_write("the result to a temporary file", &error)
        .help("set TMPDIR to a folder with room for the result")
}
