//! What other programs fill in before a script runs.

use crate::diagnostic::{Diagnostic, MappedText};
use crate::plan::UNFILLED_PLACEHOLDER;

const STARTS: [&str; 4] = ["{{", "{%", "${", "$("];

/// The placeholder that `error` stumbled on, if it did.
pub(super) fn unfilled(text: &MappedText, error: &Diagnostic) -> Option<Diagnostic> {
    let failed_at = error.labels.first()?.span;
    let starts = STARTS.iter().flat_map(|mark| text.as_str().match_indices(mark));
    let mut marks = starts.map(|(start, mark)| text.span(start..start + mark.len()));
    let mark = marks.find(|mark| {
        mark.source == failed_at.source
            && mark.start <= failed_at.end
            && failed_at.start <= mark.end
    })?;
    Some(
        Diagnostic::error(&UNFILLED_PLACEHOLDER, "this placeholder has not been filled in")
            .label(mark, "meant for another program")
            .help("run that program first"),
    )
}
