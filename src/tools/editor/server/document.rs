//! A script that is open in the editor.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use lsp_types::{Location, TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::lines::Lines;
use super::uri;
use crate::diagnostic::Span;
use crate::tools::lint::{self, Checked};

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    /// Whether the editor has the diagnostics of this text.
    pub published: bool,
    options: Rc<lint::Options>,
    checked: OnceCell<Checked>,
}

impl Document {
    pub fn new(item: TextDocumentItem, options: Rc<lint::Options>) -> Self {
        let TextDocumentItem { uri, version, text, .. } = item;
        Self { uri, version, text, published: false, options, checked: OnceCell::new() }
    }

    pub fn change(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        for change in changes {
            let range = change.range.map_or(0..self.text.len(), |it| self.lines().offsets(it));
            self.text.replace_range(range, &change.text);
        }
        self.version = version;
        self.forget_check();
    }

    pub fn forget_check(&mut self) {
        self.checked.take();
        self.published = false;
    }

    pub fn checked(&self) -> &Checked {
        self.checked
            .get_or_init(|| lint::check(&uri::name(&self.uri), &self.text, &self.options, None))
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines::new(&self.text)
    }

    /// None for text that is in no file, such as the argument of `-u`.
    pub fn location(&self, span: Span, own_lines: &Lines) -> Option<Location> {
        let Checked { sources, source, .. } = self.checked();
        if span.source == *source {
            return Some(Location::new(self.uri.clone(), own_lines.range(span.range())));
        }
        let path = Some(Path::new(sources.name(span.source))).filter(|path| path.is_file())?;
        let range = Lines::new(sources.text(span.source)).range(span.range());
        Some(Location::new(uri::of_path(path)?, range))
    }
}
