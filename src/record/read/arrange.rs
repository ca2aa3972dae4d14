//! Gives each slot of the schema its field of a delimited record.

use super::cell::Cell;
use super::flaw::Flaw;
use super::reading::Reading;
use super::top::{HeadingLine, find};
use crate::record::{NULL_MARK, Tolerance};

pub(super) struct Arranger<'a> {
    reading: &'a Reading,
    text: &'a str,
    heading: Option<&'a HeadingLine>,
    /// How many fields a record must have.
    width: usize,
    /// How many it may have, if the others are empty.
    most: usize,
    closing_delimiter: bool,
    has_null_mark: bool,
    skips_empty: bool,
    arranged: Vec<Cell>,
}

/// A line among the records that is none.
pub(super) enum Intruder {
    EmptyRow,
    SameHeading,
    OtherHeading,
}

impl<'a> Arranger<'a> {
    pub fn new(text: &'a str, reading: &'a Reading) -> Self {
        let (options, heading, width) = (&reading.options, reading.heading(), reading.width());
        Self {
            reading,
            text,
            heading,
            width,
            most: reading.most_cells() - 1,
            closing_delimiter: reading.top.get().is_some_and(|top| top.closing_delimiter)
                || options.excess_fields != Tolerance::Refuse,
            has_null_mark: options.has_null_mark(),
            skips_empty: reading.headings.is_some() || options.exact.is_some(),
            arranged: Vec::new(),
        }
    }

    /// `cells` are the first of the `found` fields.
    #[inline]
    pub fn misfit(&self, cells: &[Cell], found: usize) -> Option<(Flaw, Tolerance)> {
        if found == self.width {
            return None;
        }
        let options = &self.reading.options;
        if found < self.width {
            return Some((Flaw::FieldCount { found }, options.missing_fields));
        }
        let closes =
            self.closing_delimiter && cells.get(self.most).is_some_and(|it| it.is_absent());
        let fits = found <= self.most + usize::from(closes)
            && cells[self.width..].iter().all(|cell| cell.is_empty());
        (!fits).then_some((Flaw::FieldCount { found }, options.excess_fields))
    }

    #[inline]
    pub fn intruder(&self, cells: &[Cell], record: &str) -> Option<Intruder> {
        if !self.skips_empty {
            return None;
        }
        let written = |cell: &Cell| self.text[cell.start..cell.end].trim_ascii();
        if cells.iter().all(|cell| written(cell).is_empty()) {
            // A spreadsheet may write more fields than were kept.
            let delimiter = &self.reading.options.dialect.delimiter;
            let mut fields = record.split(delimiter);
            let is_empty =
                fields.all(|it| it.trim_matches([' ', '"', '\'', '\u{feff}']).is_empty());
            return is_empty.then_some(Intruder::EmptyRow);
        }
        let heading = self.heading.filter(|heading| heading.width > 1)?;
        let first = written(cells.first()?);
        heading.headings.iter().find(|it| it.eq_ignore_ascii_case(first))?;
        self.another_heading(cells, heading)
    }

    #[cold]
    fn another_heading(&self, cells: &[Cell], heading: &HeadingLine) -> Option<Intruder> {
        let value = |cell: &Cell| cell.value(self.text, &self.reading.options).into_owned();
        let values: Vec<_> = cells.iter().map(value).collect();
        let positions = find(self.reading.headings.as_ref()?, &values);
        let is_same = positions.into_iter().collect::<Option<Vec<_>>>()? == heading.positions;
        Some(if is_same { Intruder::SameHeading } else { Intruder::OtherHeading })
    }

    #[inline]
    pub fn arrange<'c>(&'c mut self, cells: &'c [Cell]) -> &'c [Cell] {
        if self.heading.is_none() && !self.has_null_mark {
            return cells;
        }
        self.arranged.clear();
        match self.heading {
            None => self.arranged.extend(cells),
            Some(heading) => {
                let cell = |&at: &usize| cells.get(at).copied().unwrap_or(Cell::bare(0, 0));
                self.arranged.extend(heading.positions.iter().map(cell));
            }
        }
        if self.has_null_mark {
            let is_mark =
                |cell: &Cell| !cell.quoted && self.text[cell.start..cell.end] == *NULL_MARK;
            self.arranged.iter_mut().filter(|it| is_mark(it)).for_each(|cell| *cell = Cell::NULL);
        }
        &self.arranged
    }
}
