//! `--fix`.

use std::collections::BTreeMap;

use super::{Checked, Options, check};
use crate::diagnostic::{Fix, Span};
use crate::language::tpt::script::SYNTAX;
use crate::sql::catalog::Catalog;

/// Fixes that overlap wait for a later round.
const MOST_ROUNDS: usize = 8;

/// The text with its safe fixes made, and how many they were.
pub(super) fn fixed(
    name: &str,
    text: &str,
    options: &Options,
    catalog: Option<&dyn Catalog>,
) -> (String, usize) {
    let mut checked = check(name, text, options, catalog);
    let mut count = 0;
    for _ in 0..MOST_ROUNDS {
        let fixes = separate(safe_fixes(&checked));
        if fixes.is_empty() {
            break;
        }
        let edits = fixes.iter().flat_map(|fix| &fix.edits);
        let next =
            check(name, &edited(checked.sources.text(checked.source), edits), options, catalog);
        if next.readiness.errors > checked.readiness.errors {
            break;
        }
        count += fixes.len();
        checked = next;
    }
    (checked.sources.text(checked.source).into(), count)
}

/// The fixes that `--fix` would make. A script that does not parse has none, since its tree is a
/// guess, and no file but the script itself is ever changed.
pub(super) fn safe_fixes(checked: &Checked) -> Vec<&Fix> {
    if checked.diagnostics.iter().any(|diagnostic| diagnostic.code == &SYNTAX) {
        return Vec::new();
    }
    let fixes = checked.diagnostics.iter().filter_map(|it| it.fix.as_deref());
    let is_local = |fix: &Fix| fix.edits.iter().all(|(span, _)| span.source == checked.source);
    fixes.filter(|fix| fix.safe && is_local(fix)).collect()
}

/// Leaves out each fix that overlaps an earlier one.
fn separate(mut fixes: Vec<&Fix>) -> Vec<&Fix> {
    let mut taken = BTreeMap::new();
    fixes.retain(|fix| {
        let is_free = |(span, _): &(Span, String)| {
            taken.range(..=span.end).next_back().is_none_or(|(_, end)| *end < span.start)
        };
        let free = fix.edits.iter().all(is_free);
        if free {
            taken.extend(fix.edits.iter().map(|(span, _)| (span.start, span.end)));
        }
        free
    });
    fixes
}

pub(super) fn edited<'a>(text: &str, edits: impl Iterator<Item = &'a (Span, String)>) -> String {
    let mut edits: Vec<_> = edits.collect();
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        if let Some(kept) = text.get(done..span.start).filter(|_| text.is_char_boundary(span.end)) {
            result.extend([kept, replacement]);
            done = span.end;
        }
    }
    result + &text[done..]
}
