//! Whether a row is a heading, judged by the rows below it.

use std::collections::HashSet;

use super::evidence::{currency, null_word};
use crate::record::{DecimalMark, Numeral, Row, Timing, narrowed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    /// Its words stand above numbers or dates.
    Heading,
    /// Distinct names above text.
    Names,
    Record,
    Unsure,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Empty,
    Text,
    /// A number that could be one.
    Year,
    Number,
    Date,
    /// Digits and marks that are neither a number nor a date.
    Code,
}

impl Shape {
    pub fn of(value: &str) -> Self {
        let value = &*narrowed(value.trim());
        let is_number = |mark| Numeral::read(value, mark, currency(value)).is_ok();
        let is_digits = value.bytes().all(|byte| byte.is_ascii_digit());
        match value.parse::<u16>() {
            _ if value.is_empty() || null_word(value).is_some() => Self::Empty,
            _ if !value.contains(|it: char| it.is_ascii_digit()) => Self::Text,
            Ok(1800..=2200) => Self::Year,
            _ if is_digits || DecimalMark::ALL.into_iter().any(is_number) => Self::Number,
            _ if Timing::read(value).is_some() => Self::Date,
            _ if value.contains(char::is_alphabetic) => Self::Text,
            _ => Self::Code,
        }
    }

    pub fn is_figure(self) -> bool {
        !matches!(self, Self::Empty | Self::Text)
    }
}

/// How the fields of a row compare with the columns below it that hold numbers, dates or codes.
#[derive(Clone, Copy, Default)]
pub(super) struct Contrast {
    pub columns: usize,
    pub words: usize,
    /// A year or a date above other numbers, as a pivot table has.
    pub unlike: usize,
    pub alike: usize,
}

impl Contrast {
    pub fn of(row: &[Shape], below: &[&[Shape]]) -> Self {
        let mut contrast = Self::default();
        for (column, &own) in row.iter().enumerate() {
            let shapes = below.iter().filter_map(|other| other.get(column).copied());
            let shapes: Vec<_> = shapes.filter(|&shape| shape != Shape::Empty).collect();
            let count =
                |test: &dyn Fn(Shape) -> bool| shapes.iter().filter(|&&it| test(it)).count();
            if shapes.is_empty() || 5 * count(&Shape::is_figure) < 4 * shapes.len() {
                continue;
            }
            contrast.columns += 1;
            let same = count(&|it| it == own || (own, it) == (Shape::Number, Shape::Year));
            match own {
                Shape::Empty => {}
                Shape::Text => contrast.words += 1,
                _ if 4 * same < shapes.len() => contrast.unlike += 1,
                _ => contrast.alike += 1,
            }
        }
        contrast
    }
}

pub(super) fn verdict(row: &Row, below: &[&Row], contrast: Contrast) -> Verdict {
    let Contrast { words, unlike, alike, .. } = contrast;
    let has_figures = row.values.iter().any(|value| Shape::of(value).is_figure());
    if words > 0 {
        if alike == 0 || words > alike.max(1) { Verdict::Heading } else { Verdict::Unsure }
    } else if unlike > 1 && alike == 0 {
        Verdict::Heading
    } else if alike > 0 && unlike < 2 && !counts_columns(row) || below.is_empty() && has_figures {
        Verdict::Record
    } else if is_names(row, below) && !recurs(row, below) {
        Verdict::Names
    } else {
        Verdict::Unsure
    }
}

/// Whether its fields are distinct and could be names. Some programs leave the first one out.
pub(super) fn is_names(row: &Row, below: &[&Row]) -> bool {
    let mut seen = HashSet::new();
    row.values.iter().map(|value| value.trim()).enumerate().all(|(column, value)| {
        let is_unused =
            || below.iter().all(|other| other.values.get(column).is_none_or(|it| it.is_empty()));
        let is_address = value.contains("://") || value.contains('@') && value.contains('.');
        match Shape::of(value) {
            _ if value.is_empty() => column == 0 || is_unused(),
            Shape::Text => {
                !is_address && value.matches(char::is_numeric).count() <= 8 && seen.insert(value)
            }
            _ => false,
        }
    })
}

/// Whether one of its values, or its like with other digits, is found again in its column.
fn recurs(row: &Row, below: &[&Row]) -> bool {
    let letters = |value: &str| value.trim().replace(char::is_numeric, "0");
    let mut others = below.iter().filter(|other| other.values != row.values);
    others.any(|other| {
        let mut pairs = row.values.iter().zip(&other.values);
        pairs.any(|(own, value)| !own.trim().is_empty() && letters(own) == letters(value))
    })
}

/// `0,1,2` or `name,1,2,3`.
fn counts_columns(row: &Row) -> bool {
    let Some((first, later)) = row.values.split_first() else { return false };
    (first == "0" || !Shape::of(first).is_figure())
        && later.len() > 1
        && (1..).zip(later).all(|(number, value): (usize, _)| value.trim() == number.to_string())
}
