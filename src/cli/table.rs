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

/// The columns of a table, as wide as the rows that they have been fitted to.
#[derive(Debug)]
pub struct Layout {
    columns: Vec<(Align, usize)>,
}

impl Layout {
    pub fn new(aligns: impl IntoIterator<Item = Align>) -> Self {
        Self { columns: aligns.into_iter().map(|align| (align, 0)).collect() }
    }

    pub fn fit(&mut self, cells: &[impl AsRef<str>]) {
        for ((_, width), cell) in self.columns.iter_mut().zip(cells) {
            *width = measure_text_width(cell.as_ref()).min(WIDEST_COLUMN).max(*width);
        }
    }

    pub fn line(&self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let mut line = String::new();
        for ((align, width), cell) in self.columns.iter().zip(cells) {
            let cell = cell.as_ref();
            let padding = " ".repeat(width.saturating_sub(measure_text_width(cell)));
            line.extend(match align {
                Align::Left => [cell, &padding, "  "],
                Align::Right => [&padding, cell, "  "],
            });
        }
        line.truncate(line.trim_end().len());
        line
    }

    /// The line under a heading.
    pub fn rule(&self) -> String {
        self.line(self.columns.iter().map(|(_, width)| "-".repeat(*width)))
    }
}

/// Prints with a line end after each row. Control characters in cells are spelled out.
#[derive(Debug)]
pub struct Table {
    layout: Layout,
    rows: Vec<Vec<String>>,
    ruled: bool,
    indent: usize,
}

impl Table {
    /// A table with no heading.
    pub fn plain(aligns: impl IntoIterator<Item = Align>) -> Self {
        Self { layout: Layout::new(aligns), rows: Vec::new(), ruled: false, indent: 0 }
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
        let row: Vec<String> = cells.into_iter().map(|it| printable(it.as_ref()).into()).collect();
        self.layout.fit(&row);
        self.rows.push(row);
    }
}

impl Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent = " ".repeat(self.indent);
        let mut write =
            |line: String| writeln!(formatter, "{}", (indent.clone() + &line).trim_end());
        for (number, row) in self.rows.iter().enumerate() {
            write(self.layout.line(row))?;
            if number == 0 && self.ruled {
                write(self.layout.rule())?;
            }
        }
        Ok(())
    }
}
