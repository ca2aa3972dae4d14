//! Collects diagnostics, so that checking can go on after a mistake.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, Result, Span};

/// Says each thing once, however many steps share the definition that it is about.
pub struct Findings<'a> {
    diagnostics: &'a mut Vec<Diagnostic>,
    said: HashSet<(String, Option<Span>)>,
}

fn key(diagnostic: &Diagnostic) -> (String, Option<Span>) {
    (diagnostic.message.clone(), diagnostic.labels.first().map(|label| label.span))
}

impl<'a> Findings<'a> {
    pub fn new(diagnostics: &'a mut Vec<Diagnostic>) -> Self {
        Self { said: diagnostics.iter().map(key).collect(), diagnostics }
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        if self.said.insert(key(&diagnostic)) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn extend(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }

    /// Whether a mistake is known inside `span`, where the parser may then have mended the text.
    pub fn has_error_in(&self, span: Span) -> bool {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let mut places = errors.filter_map(|error| error.labels.first());
        places.any(|it| it.span.source == span.source && span.range().contains(&it.span.start))
    }

    pub fn ok<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|diagnostic| self.add(diagnostic)).ok()
    }

    /// Reports a mistake that leaves nothing to go on with.
    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.ok(Err(diagnostic))
    }
}

/// Like collecting into an `Option`, but it goes through every item, so that each is checked.
pub fn all<T>(items: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.into_iter().collect::<Vec<_>>().into_iter().collect()
}
