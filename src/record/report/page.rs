//! Puts a report's lines in order, on pages if it has any.

use super::column::ReportColumn;
use super::lines::Lines;
use super::{Cells, ColumnRule, ReportStyle};
use crate::diagnostic::Result;
use crate::value::{DataType, Settings, display};

pub(super) struct Pages<'a> {
    style: &'a ReportStyle,
    columns: &'a [ReportColumn],
    lines: Lines<'a>,
    /// What centres the columns.
    margin: String,
    date: String,
    time: String,
    page: usize,
    /// The lines on the present page, and its last row. None between pages.
    filled: Option<(usize, Cells)>,
    take: &'a mut dyn FnMut(&str) -> Result<()>,
}

impl<'a> Pages<'a> {
    pub fn new(
        style: &'a ReportStyle,
        columns: &'a [ReportColumn],
        settings: &Settings,
        take: &'a mut dyn FnMut(&str) -> Result<()>,
    ) -> Self {
        let lines = Lines::new(style, columns);
        let spare = if style.pages { style.page_width().saturating_sub(lines.width()) } else { 0 };
        let now = |data: DataType| display(&settings.current(&data), &data.into());
        let date = now(DataType::Date).chars().skip(2).collect::<String>().replace('-', "/");
        let time = now(DataType::Time { precision: 0, zoned: false }).chars().take(5).collect();
        let margin = " ".repeat(spare / 2);
        Self { style, columns, lines, margin, date, time, page: 0, filled: None, take }
    }

    pub fn add(&mut self, row: Cells) -> Result<()> {
        let style = self.style;
        let mut gap = Vec::new();
        if let Some((used, above)) = self.filled.as_ref().filter(|_| style.pages) {
            let changes = |rule| {
                let mut pairs = self.columns.iter().zip(above.iter().zip(&row));
                pairs.any(|(column, (above, cell))| above != cell && style.has(rule, column.index))
            };
            if changes(ColumnRule::Underline) {
                gap.extend(self.lines.rules());
            }
            let blank = usize::from(changes(ColumnRule::SkipLine));
            let blank = if changes(ColumnRule::SkipDouble) { 2 } else { blank };
            gap.extend(vec![String::new(); blank]);
            let foot = self.page_text(&style.footing, &row).len();
            if changes(ColumnRule::PageBreak) || used + gap.len() + foot >= style.page_length {
                gap.clear();
                self.end_page()?;
            }
        }
        let (used, above) = match self.filled.take() {
            Some(filled) => filled,
            None => (self.start_page(&row)?, Vec::new()),
        };
        let texts = row.iter().zip(self.columns).enumerate().map(|(number, (cell, column))| {
            let repeats =
                above.get(number) == Some(cell) && style.has(ColumnRule::Suppress, column.index);
            if repeats { "" } else { cell.as_deref().unwrap_or(&style.null) }
        });
        gap.extend(self.lines.row(&texts.collect::<Vec<_>>()));
        let used = used + self.write_columns(gap)?;
        self.filled = Some((used, row));
        Ok(())
    }

    /// Gives the number of lines that it wrote.
    fn start_page(&mut self, row: &Cells) -> Result<usize> {
        self.page += 1;
        let mut head = self.page_text(&self.style.heading, row);
        if self.style.pages {
            if head.is_empty() {
                head = self.page_text(&self.style.title, row);
                let title = if head.is_empty() { String::new() } else { head.remove(0) };
                head.insert(0, self.dated(title.trim()));
            }
            head.push(String::new());
        }
        head.iter().try_for_each(|line| self.write(line))?;
        Ok(head.len() + self.write_columns(self.lines.titles())?)
    }

    pub fn end_page(&mut self) -> Result<()> {
        let Some((_, row)) = self.filled.take() else { return Ok(()) };
        self.page_text(&self.style.footing, &row).iter().try_for_each(|line| self.write(line))
    }

    /// The first line of a page that has no heading.
    fn dated(&self, title: &str) -> String {
        let page = format!("Page {:>4}", self.page);
        let taken = self.date.len() + self.style.measure(title) + page.len();
        let spare = self.style.page_width().saturating_sub(taken).max(2);
        let (before, after) = (" ".repeat(spare / 2), " ".repeat(spare - spare / 2));
        format!("{}{before}{title}{after}{page}", self.date)
    }

    /// The centred lines of a heading or a footing, in which `&1` is the value of a column.
    fn page_text(&self, written: &str, row: &Cells) -> Vec<String> {
        if !self.style.pages || written.is_empty() {
            return Vec::new();
        }
        let page = self.page.to_string();
        let values = self.columns.iter().zip(row).rev().map(|(column, cell)| {
            (format!("&{}", column.index + 1), cell.as_deref().unwrap_or_default().trim())
        });
        let marks = [("&DATE", &self.date), ("&TIME", &self.time), ("&PAGE", &page)];
        let marks: Vec<_> = marks
            .into_iter()
            .map(|(mark, text)| (mark.into(), text.as_str()))
            .chain(values)
            .collect();
        let centred = |line: &str| {
            let line =
                marks.iter().fold(line.to_owned(), |line, (mark, text)| line.replace(mark, text));
            let spare = self.style.page_width().saturating_sub(self.style.measure(&line));
            " ".repeat(spare / 2) + &line
        };
        written.split("//").map(centred).collect()
    }

    fn write_columns(&mut self, lines: Vec<String>) -> Result<usize> {
        let count = lines.len();
        for mut line in lines {
            line.insert_str(0, &self.margin);
            self.write(&line)?;
        }
        Ok(count)
    }

    fn write(&mut self, line: &str) -> Result<()> {
        let line = self.style.cut(line, self.style.width.unwrap_or(usize::MAX));
        (self.take)(line.trim_end_matches(' '))
    }
}
