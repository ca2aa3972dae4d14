//! The answers of `assist` and the formatter, in the protocol's terms.

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionTextEdit, DocumentSymbol, Documentation, Hover,
    HoverContents, Location, MarkupContent, MarkupKind, Position, SymbolKind, TextEdit,
};

use super::document::Document;
use super::lines::Lines;
use super::uri;
use crate::diagnostic::SourceMap;
use crate::tools::editor::assist::{self, Entry, EntryKind, Symbol};
use crate::tools::editor::format;

pub fn completions(document: &Document, position: Position) -> Vec<CompletionItem> {
    let lines = document.lines();
    let (range, entries) = assist::completions(document.checked(), lines.offset(position));
    let range = lines.range(range);
    let item = |(rank, entry): (usize, Entry)| {
        let spelling = entry.spelling.unwrap_or_else(|| entry.label.clone());
        CompletionItem {
            kind: Some(kinds(entry.kind).0),
            detail: filled(entry.detail),
            documentation: filled(entry.documentation)
                .map(|text| Documentation::MarkupContent(markdown(text))),
            sort_text: Some(format!("{rank:05}")),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, spelling))),
            label: entry.label,
            ..CompletionItem::default()
        }
    };
    entries.into_iter().enumerate().map(item).collect()
}

pub fn hover(document: &Document, position: Position) -> Option<Hover> {
    let lines = document.lines();
    let (range, entry) = assist::named_at(document.checked(), lines.offset(position))?;
    let Entry { label, detail, documentation, .. } = entry;
    if detail.is_empty() && documentation.is_empty() {
        return None;
    }
    // The script's own text must not close the fence.
    let heading = format!("{label} {detail}").replace("```", "` ` `");
    let text = format!("```\n{}\n```\n{documentation}", heading.trim_end());
    Some(Hover { contents: HoverContents::Markup(markdown(text)), range: Some(lines.range(range)) })
}

pub fn definition(document: &Document, position: Position) -> Option<Location> {
    let (checked, lines) = (document.checked(), document.lines());
    let offset = lines.offset(position);
    match assist::included_at(checked, offset) {
        Some(path) => Some(Location::new(uri::of_path(&path)?, lsp_types::Range::default())),
        None => document.location(assist::named_at(checked, offset)?.1.definition?, &lines),
    }
}

pub fn symbols(document: &Document) -> Vec<DocumentSymbol> {
    let lines = document.lines();
    assist::symbols(document.checked()).into_iter().map(|it| symbol(it, &lines)).collect()
}

#[expect(deprecated, reason = "the protocol's type has a field that must be given")]
fn symbol(own: Symbol, lines: &Lines) -> DocumentSymbol {
    DocumentSymbol {
        name: own.name,
        detail: filled(own.detail),
        kind: kinds(own.kind).1,
        tags: None,
        deprecated: None,
        range: lines.range(own.range),
        selection_range: lines.range(own.name_range),
        children: Some(own.children.into_iter().map(|child| symbol(child, lines)).collect()),
    }
}

/// None for a script that does not parse; its diagnostics say why.
pub fn formatting(document: &Document) -> Option<Vec<TextEdit>> {
    let mut sources = SourceMap::default();
    let source = sources.add(uri::name(&document.uri), &document.text);
    let formatted = format(&mut sources, source).ok()?;
    let whole = document.lines().range(0..document.text.len());
    Some(Vec::from_iter((formatted != document.text).then(|| TextEdit::new(whole, formatted))))
}

fn kinds(kind: EntryKind) -> (CompletionItemKind, SymbolKind) {
    match kind {
        EntryKind::Keyword => (CompletionItemKind::KEYWORD, SymbolKind::KEY),
        EntryKind::Type => (CompletionItemKind::TYPE_PARAMETER, SymbolKind::TYPE_PARAMETER),
        EntryKind::Job => (CompletionItemKind::MODULE, SymbolKind::MODULE),
        EntryKind::Step => (CompletionItemKind::FUNCTION, SymbolKind::FUNCTION),
        EntryKind::Schema => (CompletionItemKind::STRUCT, SymbolKind::STRUCT),
        EntryKind::Field => (CompletionItemKind::FIELD, SymbolKind::FIELD),
        EntryKind::Operator => (CompletionItemKind::CLASS, SymbolKind::CLASS),
        EntryKind::Attribute => (CompletionItemKind::PROPERTY, SymbolKind::PROPERTY),
        EntryKind::Value => (CompletionItemKind::ENUM_MEMBER, SymbolKind::ENUM_MEMBER),
        EntryKind::Variable => (CompletionItemKind::VARIABLE, SymbolKind::VARIABLE),
    }
}

fn filled(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
