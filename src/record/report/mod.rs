//! Lays out a result as BTEQ does: titles, dashes, and columns as wide as their FORMAT.

mod column;
mod lines;
mod page;
mod style;

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;

use column::ReportColumn;
use page::Pages;
pub use style::{ColumnRule, ReportStyle, StyleSetting};

use super::codes::access_failure;
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Column, Settings, Type};

/// A larger result waits in a temporary file.
const HELD_BYTES: usize = 4 << 20;
/// Stands in place of the length of a cell.
const NULL: u32 = u32::MAX;

/// The text of each value of a row, with None for NULL.
type Cells = Vec<Option<String>>;

/// Keeps a result until its request has succeeded.
pub struct ReportText {
    style: ReportStyle,
    settings: Settings,
    /// Those that are shown.
    columns: Vec<ReportColumn>,
    /// Whether it is text that keeps its own lines, as a definition does.
    is_verbatim: bool,
    cells: BufWriter<SpooledTempFile>,
    is_empty: bool,
}

impl ReportText {
    /// `columns` are the title and the type of each.
    pub fn new<'a>(
        style: ReportStyle,
        columns: impl Iterator<Item = (&'a str, &'a Type)>,
        is_verbatim: bool,
        settings: &Settings,
    ) -> Self {
        let columns = columns.enumerate().take(style.column_limit.unwrap_or(usize::MAX));
        let columns = columns
            .filter(|(index, _)| !style.has(ColumnRule::Omit, *index))
            .map(|(index, (title, value_type))| {
                ReportColumn::new(index, title, value_type, settings)
            })
            .collect();
        let cells = BufWriter::with_capacity(64 << 10, SpooledTempFile::new(HELD_BYTES));
        Self { style, settings: settings.clone(), columns, is_verbatim, cells, is_empty: true }
    }

    pub fn push(&mut self, chunk: &[Column]) -> Result<()> {
        let blanks_controls = self.style.blanks_controls && !self.is_verbatim;
        for row in 0..chunk.first().map_or(0, Column::len) {
            self.is_empty = self.columns.is_empty();
            for column in &mut self.columns {
                let mut text = column.text(chunk[column.index].get(row))?;
                let is_control = |letter: char| letter.is_ascii_control();
                if let Some(text) =
                    text.as_mut().filter(|it| blanks_controls && it.contains(is_control))
                {
                    *text = text.replace(is_control, " ").into();
                }
                let text = text.as_deref().map(|text| text.trim_end_matches(' '));
                column.width =
                    column.width.max(self.style.measure(text.unwrap_or(&self.style.null)));
                let length = text.map_or(NULL, |text| text.len() as u32);
                let written = self.cells.write_all(&length.to_le_bytes());
                let text = text.unwrap_or_default().as_bytes();
                written.and_then(|()| self.cells.write_all(text)).map_err(cannot_keep)?;
            }
        }
        Ok(())
    }

    /// Hands over each line, without its end. A result with no rows has none.
    pub fn write(self, take: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
        let Self { style, settings, columns, is_verbatim, cells, is_empty } = self;
        if is_empty {
            return Ok(());
        }
        let mut cells = cells.into_inner().map_err(|error| cannot_keep(error.into_error()))?;
        cells.rewind().map_err(cannot_keep)?;
        let mut cells = BufReader::new(cells);
        let rows = std::iter::from_fn(|| read_row(&mut cells, columns.len()).transpose());
        let mut rows = rows.map(|row| row.map_err(cannot_keep));
        if is_verbatim {
            if style.title_dashes {
                take(&"-".repeat(style.page_width()))?;
            }
            return rows.try_for_each(|row| {
                let text = row?.into_iter().flatten().collect::<String>().replace("\r\n", "\n");
                text.split(['\n', '\r']).try_for_each(&mut *take)
            });
        }
        let mut pages = Pages::new(&style, &columns, &settings, take);
        rows.try_for_each(|row| pages.add(row?))?;
        pages.end_page()
    }
}

fn read_row(cells: &mut BufReader<SpooledTempFile>, count: usize) -> io::Result<Option<Cells>> {
    if cells.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let read_cell = |_| {
        let mut length = [0; 4];
        cells.read_exact(&mut length)?;
        let length = u32::from_le_bytes(length);
        if length == NULL {
            return Ok(None);
        }
        let mut text = vec![0; length as usize];
        cells.read_exact(&mut text)?;
        String::from_utf8(text).map(Some).map_err(io::Error::other)
    };
    (0..count).map(read_cell).collect::<io::Result<_>>().map(Some)
}

fn cannot_keep(error: io::Error) -> Diagnostic {
    access_failure("keep a result in", &std::env::temp_dir(), error)
        .help("set TMPDIR to a folder with room for the result")
}
