//! Cuts a script and its variables down to what compiling needs. The rest may hold a password that
//! nothing marks as one.

use super::operator::{Effect, TEMPLATES};
use super::script::{TokenKind, lexemes, written_assignments};
use crate::diagnostic::SourceMap;

/// The schema of a template may come from these, though they set none of its attributes.
const SCHEMA_VARIABLES: [&str; 2] = ["SourceTable", "SourceWorkingDatabase"];

/// Each line keeps its number.
pub fn without_comments(text: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for comment in lexemes(text).filter(|lexeme| lexeme.kind == TokenKind::Comment) {
        kept += &text[end..comment.range.start];
        kept.push(' ');
        end = comment.range.end;
        kept.extend(text[comment.range].matches('\n'));
    }
    kept + &text[end..]
}

/// The assignments of `variables` that one of `sources` or a template may read.
pub fn variables_read(variables: &str, sources: &SourceMap) -> String {
    let of_templates = TEMPLATES.iter().flat_map(|template| {
        let attributes = template.operator_type.attributes();
        let needed = attributes.filter(|it| it.required || it.effect != Effect::Ignored);
        needed.flat_map(|attribute| template.variables(attribute))
    });
    let implied: Vec<String> = of_templates.chain(SCHEMA_VARIABLES.map(Into::into)).collect();
    let is_read = |name: &str| {
        implied.iter().any(|it| it.eq_ignore_ascii_case(name))
            || sources.mentions(&format!("@{}", name.to_ascii_uppercase()))
    };
    let read = written_assignments(variables).into_iter().filter(|(name, _)| is_read(name));
    read.map(|(name, value)| format!("{name} = {value}\n")).collect()
}
