//! The way from a script's text to bound steps, with no database and no process.

mod mistakes;
mod mutation;
mod names;

use super::compile;
use crate::diagnostic::{Diagnostic, SourceMap};
use crate::language::tpt::script;
use crate::language::{self, Mode, Variables};
use crate::plan::findings::Findings;
use crate::plan::{Job, simulate};
use crate::plan::{SimulatedStep, Work};

const SAMPLE: &str = include_str!("sample.tpt");

struct Checked {
    job: Job,
    bound_steps: usize,
    diagnostics: Vec<Diagnostic>,
    sources: SourceMap,
}

fn check(text: &str, variables: &str, mode: Mode) -> Checked {
    let mut sources = SourceMap::default();
    let source = sources.add("job.tpt", text);
    let variables = vec![Variables::argument(variables)];
    let options = language::Options { variables, mode, job_number: 7, ..Default::default() };
    let (script, mut diagnostics) = script::parse(&mut sources, source, &options);
    let job = compile(&script, &options, &mut sources, &mut diagnostics).0;
    let mut bound_steps = 0;
    let simulation = simulate(&job, None, &Default::default(), &mut |simulated| {
        let SimulatedStep { step, transfer, .. } = *simulated;
        let is_bound = !matches!(step.work, Work::Transfer(_)) && step.is_complete();
        bound_steps += usize::from(is_bound || transfer.is_some());
    });
    Findings::new(&mut diagnostics)
        .extend(simulation.failures.into_iter().chain(simulation.refusals));
    Checked { job, bound_steps, diagnostics, sources }
}

impl Checked {
    /// Each error as its code and the text that it points at.
    fn errors(&self) -> Vec<String> {
        let errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let described = errors.map(|error| {
            let span = error.labels[0].span;
            format!("{}: {}", error.code.name, &self.sources.text(span.source)[span.range()])
        });
        described.collect()
    }
}

#[test]
fn every_step_of_the_sample_binds() {
    let checked = check(SAMPLE, "", Mode::Run);
    assert_eq!(checked.diagnostics, []);
    assert_eq!(checked.bound_steps, 5);
}

#[test]
fn a_wide_schema_and_a_long_job_bind() {
    let columns = |kind: &str| Vec::from_iter((0..2000).map(|n| format!("c{n} {kind}"))).join(",");
    let steps = (0..998).map(|n| format!("STEP s{n} (APPLY 'DEL t' TO OPERATOR ($DDL););"));
    let text = format!(
        "DEFINE JOB j (DEFINE SCHEMA s ({});
           STEP make (APPLY 'CREATE TABLE t ({})' TO OPERATOR ($DDL););
           STEP fill (APPLY $INSERT 't' TO OPERATOR ($STREAM)
                      SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'f')););
           {});",
        columns("VARCHAR(9)"),
        columns("INTEGER"),
        String::from_iter(steps)
    );
    let checked = check(&text, "", Mode::Run);
    assert_eq!((checked.diagnostics, checked.bound_steps), (vec![], 1000));
}

#[test]
fn a_script_past_a_limit_gets_one_error() {
    let doubled = (0..40).map(|n| format!("SET a{} = @a{n} || @a{n};", n + 1));
    let chained = (0..200).map(|n| format!("a{n} = @a{}", n + 1)).collect::<Vec<_>>().join(",");
    let deep = format!("{}1{}", "(".repeat(300), ")".repeat(300));
    let wide = Vec::from_iter((0..5001).map(|n| format!("c{n} INT"))).join(",");
    let apply = "APPLY 'DEL t' TO OPERATOR ($DDL);";
    let cases = [
        (
            format!("SET a0 = '{}'; {} {apply}", "x".repeat(999), String::from_iter(doubled)),
            "",
            "script-too-large",
        ),
        ("APPLY @a0 TO OPERATOR ($DDL);".into(), &chained, "script-too-large"),
        ("APPLY @a TO OPERATOR ($DDL);".into(), "a = @b, b = @a", "circular-definition"),
        (format!("DEFINE SCHEMA s ({wide}); {apply}"), "", "script-too-large"),
        (format!("APPLY 'DEL t WHERE k = {deep}' TO OPERATOR ($DDL);"), "", "too-deep"),
        (format!("APPLY TO OPERATOR (w) SELECT {deep} AS k FROM OPERATOR (r);"), "", "too-deep"),
    ];
    for (body, variables, code) in cases {
        let checked = check(&format!("DEFINE JOB j ({body});"), variables, Mode::Run);
        let codes: Vec<_> = checked.diagnostics.iter().map(|it| it.code.name).collect();
        assert_eq!(codes, [code]);
    }
}
