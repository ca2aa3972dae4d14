//! The few rules that a run applies too.

use super::rules;
use super::subject::{StepView, Subject};
use crate::diagnostic::{Diagnostic, SourceId, SourceMap};
use crate::environment::Environment;
use crate::language::{Compiled, TPT, tpt};
use crate::plan::{self, SimulatedStep};
use crate::sql::Difference;

/// Warns of job variables from outside that look like slips for ones that the script reads. Under
/// `--as-teradata`, adds an error for each thing that would keep TPT from starting the script.
pub fn before_run(sources: &SourceMap, compiled: &mut Compiled, environment: &Environment) {
    let Compiled { job, tpt: tpt::Details { script, operators: used }, .. } = &*compiled;
    let subject = Subject {
        sources,
        source: SourceId::default(),
        language: TPT,
        script,
        job,
        used,
        effects: &[],
        sound: true,
        paths: &environment.settings.map,
    };
    let misspelt =
        rules::unused_variable::unread(&subject, script.given.iter().map(|it| (&it.name, false)));
    if environment.settings.as_teradata && compiled.runnable().is_ok() {
        let refusals = refusals(subject, environment);
        compiled.diagnostics.extend(refusals);
    }
    compiled.diagnostics.extend(misspelt);
}

fn refusals(subject: Subject<'_>, environment: &Environment) -> Vec<Diagnostic> {
    let stopping = rules::RULES.iter().filter(|rule| Difference::stops_script(rule.code.name));
    let (stopping, mut findings): (Vec<_>, _) = (stopping.copied().collect(), Vec::new());
    let simulation =
        plan::simulate(subject.job, None, &environment.session_state(), &mut |simulated| {
            let SimulatedStep { step, transfer, catalog, .. } = *simulated;
            let view = StepView { subject: &subject, step, transfer, catalog };
            rules::check_step(&stopping, &view, &mut findings);
        });
    let subject = Subject { effects: &simulation.effects, ..subject };
    rules::check_script(&stopping, &subject, &mut findings);
    findings.dedup();
    findings.iter_mut().for_each(Difference::enforce);
    findings
}
