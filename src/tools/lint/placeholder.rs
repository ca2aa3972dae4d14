//! What a templating tool or a shell is meant to replace before the job runs.
//!
//! The SQL parser knows the placeholders in SQL and in table names. These are the others.

use crate::diagnostic::{Diagnostic, SourceId, SourceMap, Span};
use crate::language::tpt::compile::Operator;
use crate::language::tpt::operator::Effect;
use crate::language::tpt::script::{TokenKind, lexemes};
use crate::sql::placeholders;
use crate::sql::syntax::UNFILLED_PLACEHOLDER;

/// The error for a placeholder outside strings and comments.
pub(super) fn in_code(sources: &SourceMap, source: SourceId) -> Option<Diagnostic> {
    let text = sources.text(source);
    let found = Some(placeholders(text)).filter(|found| !found.is_empty())?;
    let mut code =
        lexemes(text).filter(|lexeme| matches!(lexeme.kind, TokenKind::Stray | TokenKind::Word));
    let first = code.find_map(|lexeme| {
        let next = found.get(found.partition_point(|range| range.start < lexeme.range.start))?;
        lexeme.range.contains(&next.start).then_some(next)
    })?;
    Some(
        Diagnostic::error(&UNFILLED_PLACEHOLDER, "this is a template, not yet a job script")
            .label(Span::new(source, first.clone()), "a placeholder outside any string")
            .help("lint the script that the template gives, or write a job variable: @name"),
    )
}

/// Warns of each attribute that holds a placeholder, unless compiling has said something of it.
pub(super) fn in_attributes(operators: &[Operator], diagnostics: &mut Vec<Diagnostic>) {
    for setting in operators.iter().flat_map(|operator| operator.attributes.settings()) {
        let Some(warning) = setting.unfilled() else { continue };
        let span = setting.value_span;
        let mut places = diagnostics.iter().flat_map(|it| &it.labels).map(|label| label.span);
        if setting.attribute.effect == Effect::Applied
            && !places.any(|it| it.source == span.source && span.range().contains(&it.start))
        {
            diagnostics.push(warning);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_placeholder_in_a_string_is_one_warning_and_no_error() {
        for (old, new) in
            [("INTO t", "INTO {{ db }}.t"), ("Delimited", "${F}"), ("in.txt", "$(DAY)")]
        {
            assert_eq!(
                Sample::default().with(old, new).summary(),
                ["warning unfilled-placeholder"]
            );
        }
    }

    #[test]
    fn a_template_is_one_error() {
        for name in ["JOB {{ name }}", "JOB load_${NAME}"] {
            assert_eq!(
                Sample::default().with("JOB j", name).summary(),
                ["error unfilled-placeholder"]
            );
        }
    }

    #[test]
    fn json_is_no_placeholder() {
        let sample = Sample::default().with(":v)", r#"''{"a":{"b":1}}'')"#);
        assert_eq!(sample.summary(), [""; 0]);
    }
}
