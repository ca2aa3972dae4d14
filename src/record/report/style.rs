//! The settings that shape a report.

use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Debug)]
pub enum StyleSetting {
    Defaults,
    /// At which lines are cut.
    Width(usize),
    Separator(String),
    Null(String),
    TitleDashes(bool),
    SideTitles(bool),
    /// Whether a control character in a value becomes a blank.
    BlanksControls(bool),
    Limits {
        rows: Option<usize>,
        columns: Option<usize>,
    },
    /// Columns count from 1, and none stands for all.
    Columns {
        rule: ColumnRule,
        on: bool,
        columns: Vec<usize>,
    },
    /// Whether the report is centred on pages. The settings below need it.
    Pages(bool),
    PageLength(usize),
    Heading(String),
    Footing(String),
    /// Between the date and the number of a page that has no heading.
    Title(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColumnRule {
    /// A new line starts after it.
    Fold,
    Omit,
    /// A value that repeats the one above it is left blank.
    Suppress,
    /// On pages, this and those below act where the column's value changes.
    SkipLine,
    SkipDouble,
    Underline,
    PageBreak,
}

#[derive(Clone, Debug)]
pub struct ReportStyle {
    pub width: Option<usize>,
    pub(super) separator: String,
    pub(super) null: String,
    pub(super) title_dashes: bool,
    pub(super) side_titles: bool,
    pub(super) blanks_controls: bool,
    pub row_limit: Option<usize>,
    pub(super) column_limit: Option<usize>,
    /// Whether each holds for all columns, and the columns for which the opposite does.
    rules: HashMap<ColumnRule, (bool, BTreeSet<usize>)>,
    pub(super) pages: bool,
    pub(super) page_length: usize,
    pub(super) heading: String,
    pub(super) footing: String,
    pub(super) title: String,
    /// Whether widths count the bytes of UTF-8, and not characters.
    pub counts_bytes: bool,
}

impl Default for ReportStyle {
    fn default() -> Self {
        Self {
            width: None,
            separator: "  ".into(),
            null: "?".into(),
            title_dashes: true,
            side_titles: false,
            blanks_controls: true,
            row_limit: None,
            column_limit: None,
            rules: HashMap::new(),
            pages: false,
            page_length: 55,
            heading: String::new(),
            footing: String::new(),
            title: String::new(),
            counts_bytes: false,
        }
    }
}

impl ReportStyle {
    /// BTEQ cuts lines here unless it is told another width.
    pub const USUAL_WIDTH: usize = 75;

    pub fn set(&mut self, setting: StyleSetting) {
        match setting {
            StyleSetting::Defaults => *self = Self::default(),
            StyleSetting::Width(width) => self.width = Some(width),
            StyleSetting::Separator(text) => self.separator = text,
            StyleSetting::Null(text) => self.null = text,
            StyleSetting::TitleDashes(on) => self.title_dashes = on,
            StyleSetting::SideTitles(on) => self.side_titles = on,
            StyleSetting::BlanksControls(on) => self.blanks_controls = on,
            StyleSetting::Limits { rows, columns } => {
                (self.row_limit, self.column_limit) = (rows, columns);
            }
            StyleSetting::Columns { rule, on, columns } if columns.is_empty() => {
                self.rules.insert(rule, (on, BTreeSet::new()));
            }
            StyleSetting::Columns { rule, on, columns } => {
                let (all, others) = self.rules.entry(rule).or_default();
                others.retain(|column| !columns.contains(column));
                others.extend(columns.into_iter().filter(|_| on != *all));
            }
            StyleSetting::Pages(on) => self.pages = on,
            StyleSetting::PageLength(lines) => self.page_length = lines,
            StyleSetting::Heading(text) => self.heading = text,
            StyleSetting::Footing(text) => self.footing = text,
            StyleSetting::Title(text) => self.title = text,
        }
    }

    /// `column` counts from 0.
    pub(super) fn has(&self, rule: ColumnRule, column: usize) -> bool {
        self.rules.get(&rule).is_some_and(|(all, others)| *all != others.contains(&(column + 1)))
    }

    pub(super) fn measure(&self, text: &str) -> usize {
        if self.counts_bytes { text.len() } else { text.chars().count() }
    }

    /// As much of `text` as fits in `width`, in whole characters.
    pub(super) fn cut<'a>(&self, text: &'a str, width: usize) -> &'a str {
        let end = match self.counts_bytes {
            _ if text.len() <= width => None,
            true => (0..=width).rfind(|at| text.is_char_boundary(*at)),
            false => text.char_indices().nth(width).map(|(at, _)| at),
        };
        &text[..end.unwrap_or(text.len())]
    }

    pub(super) fn page_width(&self) -> usize {
        self.width.unwrap_or(Self::USUAL_WIDTH).min(1 << 20)
    }
}
