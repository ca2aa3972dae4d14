//! What the targets in `fuzz/` call. Only `cargo fuzz` compiles this module.

use crate::diagnostic::{Diagnostic, MappedText, SourceMap};
use crate::language::{self, Compiled};
use crate::plan;
use crate::sql::bind::{SessionState, SimulatedCatalog};
use crate::sql::syntax;

pub use crate::record::read_anything as records;

/// Parses and plans a script of any language.
pub fn script(text: &str) {
    // These open whatever file the text names, and a fuzzer must keep to its own input.
    let lowered = text.to_lowercase();
    if ["include", "sqlcmdfile", "run"].iter().any(|word| lowered.contains(word)) {
        return;
    }
    let mut sources = SourceMap::default();
    let source = sources.add("job.tpt", text);
    let mode =
        if text.len().is_multiple_of(2) { language::Mode::Run } else { language::Mode::Lint };
    let options = language::Options { mode, ..language::Options::default() };
    let Compiled { job, mut diagnostics, .. } = language::compile(&mut sources, source, &options);
    let simulation = plan::simulate(&job, None, &Default::default(), &mut |_| {});
    diagnostics.extend(simulation.failures.into_iter().chain(simulation.refusals));
    check_spans(&sources, &diagnostics);
}

/// Parses Teradata SQL, and applies its DDL to a catalog in memory.
pub fn sql(text: &str) {
    let mut sources = SourceMap::default();
    let source = sources.add("statements.sql", text);
    let (mut catalog, mut session) = (SimulatedCatalog::new(None), SessionState::default());
    let diagnostics = match syntax::parse(&MappedText::whole(source, text)) {
        Ok(statements) => {
            statements.iter().filter_map(|it| catalog.apply(it, &mut session).err()).collect()
        }
        Err(diagnostic) => vec![diagnostic],
    };
    check_spans(&sources, &diagnostics);
}

/// A label must lie in its source, between characters, or it cannot be printed.
fn check_spans(sources: &SourceMap, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        for label in &diagnostic.labels {
            let text = sources.masked_text(label.span.source);
            assert!(text.get(label.span.range()).is_some(), "{diagnostic:?}");
        }
    }
}
