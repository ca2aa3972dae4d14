//! Diagnostics as miette reports. Snippets come from the masked text, so none shows a password.

mod excerpt;

use std::collections::HashMap;
use std::fmt::Display;

use console::Term;
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::output::printable;
use excerpt::{Excerpt, Text};
use pintail::{Diagnostic, Severity, SourceId, SourceMap};

/// Prints one diagnostic to standard error.
pub fn report(sources: &SourceMap, diagnostic: &Diagnostic) {
    report_all(sources, [diagnostic]);
}

pub fn report_all<'a>(sources: &SourceMap, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let mut renderer = Renderer::for_stderr();
    diagnostics
        .into_iter()
        .for_each(|diagnostic| note!("{}", renderer.render(sources, diagnostic)));
}

/// Keep one for many diagnostics of one map: it masks and indexes each source once.
pub struct Renderer {
    texts: HashMap<SourceId, Text>,
    handler: GraphicalReportHandler,
    /// Of the terminal, if there is one.
    columns: Option<usize>,
}

impl Renderer {
    pub fn for_stderr() -> Self {
        Self::new(console::colors_enabled_stderr(), Term::stderr().size_checked())
    }

    pub fn for_stdout() -> Self {
        Self::new(console::colors_enabled(), Term::stdout().size_checked())
    }

    /// Without colour and with each message on one line, as for a log.
    pub fn plain() -> Self {
        Self::new(false, None)
    }

    fn new(colour: bool, size: Option<(u16, u16)>) -> Self {
        let columns = size.map(|(_, columns)| usize::from(columns));
        let theme =
            if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_links(false)
            .with_break_words(false)
            .with_word_separator(textwrap::WordSeparator::AsciiSpace)
            .with_word_splitter(textwrap::WordSplitter::NoHyphenation)
            .with_wrap_lines(columns.is_some())
            .with_width(columns.unwrap_or(0));
        Self { texts: HashMap::new(), handler, columns }
    }

    /// The report, which ends with a line end.
    pub fn render(&mut self, sources: &SourceMap, diagnostic: &Diagnostic) -> String {
        let mut excerpts = self.excerpts(sources, diagnostic).into_iter();
        let report = Shown {
            message: lines(&diagnostic.message),
            heading: Some(heading(diagnostic)),
            severity: diagnostic.severity,
            excerpt: excerpts.next(),
            help: diagnostic.help.as_deref().map(lines),
        };
        let mut text = self.draw(&report);
        for excerpt in excerpts {
            let message = "see also".to_owned();
            let severity = diagnostic.severity;
            let excerpt = Some(excerpt);
            text += &self.draw(&Shown { message, heading: None, severity, excerpt, help: None });
        }
        text
    }

    fn draw(&self, report: &Shown) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = self.handler.render_report(&mut text, report);
        // miette puts an empty line under the heading, which parts it from its own message.
        text.replacen("\n\n", "\n", 1).lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    fn excerpts(&mut self, sources: &SourceMap, diagnostic: &Diagnostic) -> Vec<Excerpt> {
        let mut by_source = indexmap::IndexMap::<_, Vec<_>>::new();
        for label in &diagnostic.labels {
            by_source.entry(label.span.source).or_default().push(label);
        }
        let mut excerpts = Vec::new();
        for (source, labels) in by_source {
            let text = self.texts.entry(source).or_insert_with(|| Text::of(sources, source));
            excerpts.extend(text.excerpts(&labels, self.columns));
        }
        excerpts
    }
}

fn heading(diagnostic: &Diagnostic) -> String {
    let kind = if diagnostic.is_error() { "error" } else { "warning" };
    let number = diagnostic.database_code.map(|code| format!(" (Teradata error {code})"));
    format!("{kind}[{}]{}", diagnostic.code.name, number.unwrap_or_default())
}

fn lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Shown {
    message: String,
    heading: Option<String>,
    severity: Severity,
    excerpt: Option<Excerpt>,
    help: Option<String>,
}

impl miette::Diagnostic for Shown {
    fn code<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(self.heading.as_ref()?))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match (&self.heading, self.severity) {
            (None, _) => miette::Severity::Advice,
            (_, Severity::Warning) => miette::Severity::Warning,
            (_, Severity::Error) => miette::Severity::Error,
        })
    }

    fn help<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpt.as_ref()?.labels.iter().cloned()))
    }
}
