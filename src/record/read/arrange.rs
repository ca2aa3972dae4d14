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
    /// Whether `""` is NULL in a record that has all its fields in quotes.
    quoted_nulls: bool,
    refuses_totals: bool,
    skips_empty: bool,
    arranged: Vec<Cell>,
}

/// A line among the records that is none.
pub(super) enum Intruder {
    EmptyRow,
    SameHeading,
    OtherHeading,
    Totals,
}

impl<'a> Arranger<'a> {
    pub fn new(text: &'a str, reading: &'a Reading) -> Self {
        let (options, heading, width) = (&reading.options, reading.heading(), reading.width());
        let exact = options.exact.as_ref();
        Self {
            reading,
            text,
            heading,
            width,
            most: reading.most_cells() - 1,
            closing_delimiter: reading.top.get().is_some_and(|top| top.closing_delimiter)
                || options.excess_fields != Tolerance::Refuse,
            has_null_mark: options.has_null_mark(),
            quoted_nulls: exact.is_some_and(|it| it.quoted_nulls)
                && reading.top.get().is_some_and(|top| top.all_quoted),
            refuses_totals: exact.is_some_and(|it| it.refuses_totals),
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
        let mut filled = cells.iter().map(written).filter(|value| !value.is_empty());
        let Some(label) = filled.next() else {
            // A spreadsheet may write more fields than were kept.
            let delimiter = &self.reading.options.dialect.delimiter;
            let mut fields = record.split(delimiter);
            let is_empty =
                fields.all(|it| it.trim_matches([' ', '"', '\'', '\u{feff}']).is_empty());
            return is_empty.then_some(Intruder::EmptyRow);
        };
        if self.refuses_totals && is_total_label(label) && are_sums(filled) {
            return Some(Intruder::Totals);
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
        if self.heading.is_none() && !self.has_null_mark && !self.quoted_nulls {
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
        if self.quoted_nulls && cells.iter().take(self.width).all(|cell| cell.quoted) {
            self.arranged.iter_mut().filter(|it| it.is_empty()).for_each(|it| *it = Cell::NULL);
        }
        &self.arranged
    }
}

#[inline]
fn is_total_label(value: &str) -> bool {
    const LABELS: [&str; 14] = [
        "total",
        "totals",
        "grand total",
        "subtotal",
        "sum",
        "summe",
        "gesamt",
        "totaal",
        "totale",
        "total général",
        "Итого",
        "合計",
        "合计",
        "합계",
    ];
    let label = value.strip_suffix(':').unwrap_or(value);
    !value.starts_with(|it: char| it.is_ascii_digit())
        && LABELS.iter().any(|it| it.eq_ignore_ascii_case(label))
}

/// A record about something that is called Total has more to say than numbers.
#[cold]
fn are_sums<'t>(values: impl Iterator<Item = &'t str>) -> bool {
    let is_amount = |value: &str| {
        !value.trim_matches('-').contains(|it: char| it.is_alphabetic() || "-/:".contains(it))
    };
    values.map(is_amount).reduce(|all, one| all && one).unwrap_or(false)
}
