//! The lines of a report's titles and of each row.

use std::iter;

use super::column::ReportColumn;
use super::{ColumnRule, ReportStyle};

/// Before each line that a fold starts.
const FOLD_INDENT: &str = "  ";

pub(super) struct Lines<'a> {
    style: &'a ReportStyle,
    /// The places of each line of a row.
    folds: Vec<Vec<Place<'a>>>,
}

struct Place<'a> {
    /// Among the columns that are shown.
    number: usize,
    column: &'a ReportColumn,
    /// What stands before each value, under SIDETITLES.
    side_title: String,
    width: usize,
}

impl<'a> Lines<'a> {
    pub fn new(style: &'a ReportStyle, columns: &'a [ReportColumn]) -> Self {
        let side_title = |column: &ReportColumn| column.title.join(" ");
        let longest = columns.iter().map(|it| style.measure(&side_title(it))).max().unwrap_or(0);
        let is_folded = columns.iter().any(|column| style.has(ColumnRule::Fold, column.index));
        let mut folds = vec![Vec::new()];
        for (number, column) in columns.iter().enumerate() {
            let mut place =
                Place { number, column, side_title: String::new(), width: column.width };
            if !style.side_titles {
                let titles = column.title.iter().map(|line| style.measure(line));
                place.width = titles.fold(column.width, usize::max);
            } else if longest > 0 {
                let title = side_title(column);
                let indent = if is_folded { longest - style.measure(&title) } else { 0 };
                place.side_title = format!("{}{title} ", " ".repeat(indent));
            }
            folds.last_mut().into_iter().zip([place]).for_each(|(fold, place)| fold.push(place));
            folds.extend(style.has(ColumnRule::Fold, column.index).then(Vec::new));
        }
        folds.retain(|fold| !fold.is_empty());
        Self { style, folds }
    }

    /// Of the widest line.
    pub fn width(&self) -> usize {
        let gap = self.style.measure(&self.style.separator);
        let of_place =
            |place: &Place<'_>| self.style.measure(&place.side_title) + place.width + gap;
        self.folds.iter().map(|it| it.iter().map(of_place).sum::<usize>() - gap).max().unwrap_or(0)
    }

    pub fn titles(&self) -> Vec<String> {
        let height = |fold: &[Place<'_>]| fold.iter().map(|it| it.column.title.len()).max();
        let mut lines = Vec::new();
        for (number, fold) in self.folds.iter().enumerate() {
            let height = height(fold).filter(|_| !self.style.side_titles).unwrap_or(0);
            // Titles of fewer lines stand at the bottom.
            for below in (0..height).rev() {
                let title =
                    |it: &Place<'a>| it.column.title.iter().nth_back(below).map_or("", |it| it);
                lines.push(self.line(number, title));
            }
            if height > 0 && self.style.title_dashes {
                lines.push(self.dashes(number));
            }
        }
        lines
    }

    pub fn rules(&self) -> impl Iterator<Item = String> {
        (0..self.folds.len()).map(|number| self.dashes(number))
    }

    /// `texts` has one for each column that is shown.
    pub fn row(&self, texts: &[&str]) -> Vec<String> {
        (0..self.folds.len()).map(|number| self.line(number, |place| texts[place.number])).collect()
    }

    fn dashes(&self, fold: usize) -> String {
        let dashes = "-".repeat(self.folds[fold].iter().map(|it| it.width).max().unwrap_or(0));
        self.line(fold, |place| &dashes[..place.width])
    }

    fn line<'t>(&self, fold: usize, text_of: impl Fn(&Place<'a>) -> &'t str) -> String {
        let is_indented = fold > 0 && !self.style.side_titles;
        let mut line = String::from(if is_indented { FOLD_INDENT } else { "" });
        // Blanks wait until something follows them, since columns may be very wide.
        let mut blanks = 0;
        let mut put = |before: usize, text: &str, after: usize| {
            blanks += before;
            if !text.is_empty() {
                line.extend(iter::repeat_n(' ', std::mem::take(&mut blanks)));
                line.push_str(text);
            }
            blanks += after;
        };
        for (position, place) in self.folds[fold].iter().enumerate() {
            put(0, if position > 0 { &self.style.separator } else { "" }, 0);
            put(0, &place.side_title, 0);
            let text = text_of(place);
            let spare = place.width.saturating_sub(self.style.measure(text));
            if place.column.is_right_aligned { put(spare, text, 0) } else { put(0, text, spare) }
        }
        line
    }
}
