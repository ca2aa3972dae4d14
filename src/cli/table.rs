//! Rows of text in aligned columns.

use std::fmt::{self, Display};

use console::measure_text_width;

use super::output::printable;

/// A longer cell pushes its own row's later cells aside, instead of widening every row.
const WIDEST_COLUMN: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// Prints with a line end after each row. Control characters in cells are spelled out.
#[derive(Debug)]
pub struct Table {
    aligns: Vec<Align>,
    rows: Vec<Vec<String>>,
    ruled: bool,
    indent: usize,
}

impl Table {
    /// A table with no heading.
    pub fn plain(aligns: impl IntoIterator<Item = Align>) -> Self {
        Self { aligns: aligns.into_iter().collect(), rows: Vec::new(), ruled: false, indent: 0 }
    }

    pub fn headed<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        let (names, aligns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let mut table = Self { ruled: true, ..Self::plain(aligns) };
        table.row(names);
        table
    }

    pub fn indented(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| printable(cell.as_ref()).into()).collect());
    }

    fn line(&self, cells: &[String], widths: &[usize]) -> String {
        let mut line = " ".repeat(self.indent);
        for ((cell, width), align) in cells.iter().zip(widths).zip(&self.aligns) {
            let padding = " ".repeat(width.saturating_sub(measure_text_width(cell)));
            line.extend(match align {
                Align::Left => [cell, &padding, "  "],
                Align::Right => [&padding, cell, "  "],
            });
        }
        line.truncate(line.trim_end().len());
        line
    }
}

impl Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![0; self.aligns.len()];
        for (column, cell) in self.rows.iter().flat_map(|row| row.iter().enumerate()) {
            if let Some(width) = widths.get_mut(column) {
                *width = measure_text_width(cell).min(WIDEST_COLUMN).max(*width);
            }
        }
        for (number, row) in self.rows.iter().enumerate() {
            writeln!(formatter, "{}", self.line(row, &widths))?;
            if number == 0 && self.ruled {
                let rules: Vec<String> = widths.iter().map(|width| "-".repeat(*width)).collect();
                writeln!(formatter, "{}", self.line(&rules, &widths))?;
            }
        }
        Ok(())
    }
}
