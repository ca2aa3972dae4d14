//! The linter's diagnostics and fixes, in the protocol's terms.

use std::ops::Range;
use std::path::Path;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams,
    DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, TextEdit, WorkspaceEdit,
};

use super::document::Document;
use super::lines::Lines;
use crate::diagnostic::{Diagnostic, Fix, Label, Severity};
use crate::tools::lint::{self, Checked};

/// An editor shows no more usefully, and each is sent again at every keystroke.
const MOST_SHOWN: usize = 500;

pub fn all(document: &Document) -> Vec<lsp_types::Diagnostic> {
    let lines = document.lines();
    shown(document.checked()).map(|diagnostic| convert(document, &lines, diagnostic)).collect()
}

pub fn quick_fixes(document: &Document, request: CodeActionParams) -> Vec<CodeActionOrCommand> {
    let wanted = |kinds: &Vec<CodeActionKind>| kinds.contains(&CodeActionKind::QUICKFIX);
    if !request.context.only.as_ref().is_none_or(wanted) {
        return Vec::new();
    }
    let (checked, lines) = (document.checked(), document.lines());
    let mut actions = Vec::new();
    for diagnostic in shown(checked) {
        // By lines, since some editors ask with the cursor's position and some with column 0.
        let range = lines.range(place(checked, diagnostic));
        if range.start.line > request.range.end.line || range.end.line < request.range.start.line {
            continue;
        }
        let mend = diagnostic.fix.as_deref().cloned().map(|fix| (fix, true));
        let silence = lint::silence(checked, diagnostic).map(|fix| (fix, false));
        for (fix, is_preferred) in mend.into_iter().chain(silence) {
            let Some(edit) = edit(document, &lines, &fix) else { continue };
            actions.push(CodeActionOrCommand::CodeAction(CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![convert(document, &lines, diagnostic)]),
                edit: Some(edit),
                is_preferred: Some(is_preferred),
                ..CodeAction::default()
            }));
        }
    }
    actions
}

fn shown(checked: &Checked) -> impl Iterator<Item = &Diagnostic> {
    let (errors, warnings): (Vec<_>, Vec<_>) =
        checked.diagnostics.iter().partition(|diagnostic| diagnostic.is_error());
    errors.into_iter().chain(warnings).take(MOST_SHOWN)
}

/// None if the fix is to another file, whose text in the editor may differ from what was read.
fn edit(document: &Document, lines: &Lines, fix: &Fix) -> Option<WorkspaceEdit> {
    let edits = fix.edits.iter().map(|(span, text)| {
        let is_own = span.source == document.checked().source;
        is_own.then(|| TextEdit::new(lines.range(span.range()), text.clone()))
    });
    Some(WorkspaceEdit::new([(document.uri.clone(), edits.collect::<Option<_>>()?)].into()))
}

/// A mistake in another file shows where the script names that file, or else at the very start.
fn place(checked: &Checked, diagnostic: &Diagnostic) -> Range<usize> {
    let own = diagnostic.labels.iter().find(|label| label.span.source == checked.source);
    let mention = || {
        let file = Path::new(checked.sources.name(diagnostic.labels.first()?.span.source));
        let file = file.file_name()?.to_str()?;
        let start = checked.sources.text(checked.source).find(&format!("{file}'"))?;
        Some(start..start + file.len())
    };
    own.map(|label| label.span.range()).or_else(mention).unwrap_or(0..0)
}

fn convert(document: &Document, lines: &Lines, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
    let checked = document.checked();
    let elsewhere = diagnostic.labels.first().filter(|it| it.span.source != checked.source);
    let mut message = match elsewhere {
        Some(label) => format!("in {}: ", checked.sources.name(label.span.source)),
        None => String::new(),
    };
    message.push_str(&diagnostic.message);
    message.extend(diagnostic.help.iter().flat_map(|help| ["\nhelp: ", help]));
    let related = |label: &Label| {
        let location = document.location(label.span, lines)?;
        Some(DiagnosticRelatedInformation { location, message: label.text.clone() })
    };
    let others = diagnostic.labels.iter().skip(usize::from(elsewhere.is_none()));
    lsp_types::Diagnostic {
        range: lines.range(place(checked, diagnostic)),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        code: Some(NumberOrString::String(diagnostic.code.name.into())),
        source: Some("pintail".into()),
        message,
        related_information: Some(others.filter_map(related).collect()),
        ..lsp_types::Diagnostic::default()
    }
}
