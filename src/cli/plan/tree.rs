//! Draws a tree of text.

use console::{Term, style};
use textwrap::WordSplitter;

use crate::cli::output::printable;

/// The width when the output is not a terminal.
const PAGE_WIDTH: usize = 100;

/// Stands for a blank at which a line must not break.
const TIE: &str = "\u{a0}";

pub struct Node {
    heading: String,
    text: String,
    children: Vec<Node>,
}

impl Node {
    /// `heading` is a word or two in bold before `text`.
    pub fn new(heading: impl Into<String>, text: impl Into<String>) -> Self {
        Self { heading: heading.into(), text: text.into(), children: Vec::new() }
    }

    /// None for no items. A short item stays on one line.
    pub fn list(heading: &str, items: impl IntoIterator<Item = String>) -> Option<Self> {
        let tied = |item: String| if item.len() <= 30 { item.replace(' ', TIE) } else { item };
        let items: Vec<_> = items.into_iter().map(tied).collect();
        (!items.is_empty()).then(|| Self::new(heading, items.join(", ")))
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Node>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn print(&self) {
        let width = Term::stdout().size_checked().map_or(PAGE_WIDTH, |(_, columns)| columns.into());
        self.print_within(width, "", "");
    }

    /// `branch` starts the first line, and `margin` all the lines below it.
    fn print_within(&self, width: usize, branch: &str, margin: &str) {
        const LEAST_ROOM: usize = 30;
        let trunk = if self.children.is_empty() { "  " } else { "│ " };
        let taken = margin.chars().count() + self.heading.chars().count() + 2;
        let options = textwrap::Options::new(width.saturating_sub(taken).max(LEAST_ROOM));
        let lines = self.text.lines().map(|line| line.trim().replace('\t', " "));
        let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
        let text = printable(&text);
        let lines = textwrap::wrap(
            &text,
            options.break_words(false).word_splitter(WordSplitter::NoHyphenation),
        );
        let mut lines = lines.iter().map(|line| line.replace(TIE, " "));
        let first = lines.next().unwrap_or_default();
        say!("{branch}{}: {first}", style(&self.heading).bold());
        lines.for_each(|line| say!("{margin}{trunk} {line}"));
        for (index, child) in self.children.iter().enumerate() {
            let is_last = index + 1 == self.children.len();
            let (branch, trunk) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            child.print_within(width, &[margin, branch].concat(), &[margin, trunk].concat());
        }
    }
}
