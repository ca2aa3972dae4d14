//! What the fuzzer in `fuzz/` calls. Only `.ci/fuzz` compiles this module.
//!
//! In this build every path that a script names leads to `PathMap::FUZZED_FILE`, in the working
//! folder, so an input cannot choose which file is opened.

use std::fs;

use crate::diagnostic::{Diagnostic, INTERNAL, SourceMap};
use crate::engine::{Session, on_large_stack};
use crate::environment::Environment;
use crate::language::{self, BTEQ, Compiled, FASTLOAD, Language, MULTILOAD, SQL, TPT, Variables};
use crate::plan::{self, SimulatedStep};
use crate::record::{self, Encoding, PathMap};
use crate::sql::bind::{ExpressionKind, Row, Statement};
use crate::tools::{editor, lint, scaffold};
use crate::value::display;

/// Each takes any bytes, and panics at a fault.
pub const TARGETS: [(&str, fn(&[u8])); 5] = [
    ("tpt", |input| script(input, &[TPT])),
    ("bteq", |input| script(input, &[BTEQ])),
    ("utility", |input| script(input, &[MULTILOAD, FASTLOAD])),
    ("sql", |input| script(input, &[SQL])),
    ("records", records),
];

/// Form feeds part the script from its job variables, and those from the file that it names.
fn script(input: &[u8], languages: &[&Language]) {
    let input = String::from_utf8_lossy(input);
    let mut parts = input.splitn(3, '\x0c');
    let text = parts.next().unwrap_or_default();
    let variables: Vec<_> = parts.next().map(Variables::argument).into_iter().collect();
    write_named_file(parts.next().unwrap_or_default().as_bytes());
    let work = || {
        if input.len().is_multiple_of(2) {
            return languages.iter().for_each(|language| plan(language, text, &variables));
        }
        let options = lint::Options { variables: variables.clone(), ..Default::default() };
        let mut checked = lint::check("job", text, &options, None);
        check(&checked.sources, &checked.diagnostics);
        if languages == [TPT] {
            let mistakes = editor::format(&mut checked.sources, checked.source).err();
            check(&checked.sources, &mistakes.unwrap_or_default());
        }
    };
    on_large_stack(work).expect("a thread starts");
}

/// Does all that a run does before it opens the database.
fn plan(language: &Language, text: &str, variables: &[Variables]) {
    let mut sources = SourceMap::default();
    let source = sources.add("job", text);
    let options = language::Options { variables: variables.into(), ..Default::default() };
    let Compiled { job, mut diagnostics, .. } = (language.compile)(&mut sources, source, &options);
    let simulation = plan::simulate(&job, None, &Default::default(), &mut evaluate);
    diagnostics.extend(simulation.failures.into_iter().chain(simulation.refusals));
    check(&sources, &diagnostics);
}

/// Computes and prints what a query says of literals, which reaches conversions and FORMATs.
fn evaluate(step: &SimulatedStep<'_>) {
    let needs_database = |kind: &ExpressionKind| {
        matches!(kind, ExpressionKind::Subquery(_) | ExpressionKind::RowId(_))
    };
    for statement in step.statements {
        let Some(Statement::Query(query)) = statement else { continue };
        query.each_expression(&mut |expression| {
            if !expression.any(needs_database) {
                let value = expression.evaluate(&mut Row(&[]));
                _ = value.map(|value| display(&value, &expression.value_type));
            }
        });
    }
}

/// One input in four is given to `pintail new`, unless it is Parquet, which DuckDB parses.
fn records(input: &[u8]) {
    match input {
        [choice, _, content @ ..] if choice % 4 == 0 && !content.starts_with(b"PAR1") => {
            write_job(content)
        }
        _ => record::read_anything(input),
    }
}

fn write_job(content: &[u8]) {
    write_named_file(content);
    let choices = scaffold::Choices {
        file: PathMap::FUZZED_FILE.into(),
        table: "t".into(),
        key: Vec::new(),
        operation: None,
        newer: None,
        delimiter: None,
        quote: None,
        escape: None,
        header: None,
        skip: None,
        odd_records: None,
        date_order: None,
        decimal_mark: None,
        types: Vec::new(),
        encoding: Encoding::UTF8,
        year: 2000,
    };
    let job = scaffold::job(&choices, &mut Session::new(Environment::default()), |_| ());
    match job {
        Ok(job) => {
            let mistakes = lint::check("job", &job.script, &Default::default(), None).diagnostics;
            assert!(!mistakes.iter().any(Diagnostic::is_error), "{mistakes:?}");
        }
        Err(refusal) => check(&SourceMap::default(), &[refusal]),
    }
}

fn write_named_file(content: &[u8]) {
    fs::write(PathMap::FUZZED_FILE, content).expect("the working folder takes a file");
}

/// A label must lie in its source, between characters, or it cannot be printed.
#[track_caller]
fn check(sources: &SourceMap, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics {
        assert!(diagnostic.code != &INTERNAL, "{diagnostic:?}");
        for label in &diagnostic.labels {
            let text = sources.masked_text(label.span.source);
            assert!(text.get(label.span.range()).is_some(), "{diagnostic:?}");
        }
    }
}
