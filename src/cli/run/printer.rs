//! Tells a person what a running job does.

use std::time::Instant;

use console::style;

use super::progress::Progress;
use super::{rejects, summary};
use crate::cli::arguments::{waiting, waiting_for_lock};
use crate::cli::output::{self, hanging, printable};
use crate::cli::render::Renderer;
use crate::cli::requests::RequestPrinter;
use crate::cli::results::Format;
use pintail::report::{OperatorKind, StepReport};
use pintail::{Event, Listener, Report, Result, RowSink, SourceMap, Statement, Status};

pub(in crate::cli) struct Printer {
    renderer: Renderer,
    /// For the steps in the script's own session, which are too many for a summary each.
    requests: RequestPrinter,
    dry_run: bool,
    began: Instant,
    progress: Progress,
    /// The codes that ErrorList has passed over in this step.
    tolerated: Vec<u16>,
}

impl Printer {
    pub fn new(dry_run: bool) -> Self {
        Self {
            renderer: Renderer::for_stderr(),
            requests: RequestPrinter::new(Format::Table),
            dry_run,
            began: Instant::now(),
            progress: Progress::start(),
            tolerated: Vec::new(),
        }
    }

    fn end_step(&mut self, step: &StepReport) {
        self.progress = Progress::start();
        let counts = summary::counts(step, &std::mem::take(&mut self.tolerated), self.dry_run);
        let parts = [counts.to_string(), rejects::samples(step), rejects::alterations(step)];
        for part in parts.iter().filter(|part| !part.is_empty()) {
            output::write(part.as_bytes());
            say!();
        }
    }

    /// `errors` is the command that shows the rejects.
    pub fn end(self, report: &Report, errors: &str) -> Result<()> {
        drop(self.progress);
        let (job, seconds) = (printable(&report.job), self.began.elapsed().as_secs_f64());
        let verdict = match report.status {
            Status::Success => style("ended").green(),
            Status::Warning => style("ended with warnings").yellow(),
            Status::Mistake => style("did not start").red(),
            Status::Failure => style("failed").red(),
        };
        let subject = if report.dry_run { "The dry run of job" } else { "Job" };
        say!(
            "{subject} {job} {} after {seconds:.1} s, status {}.",
            verdict.bold(),
            report.return_code
        );
        for advice in next_steps(report, errors) {
            say!("{}", hanging("", &advice));
        }
        self.requests.end()
    }
}

impl Listener for Printer {
    fn event(&mut self, sources: &SourceMap, event: Event<'_>) {
        match event {
            Event::StepStarted(step) | Event::StepEnded(step) if is_request(step) => {}
            Event::Executed { operator: None, .. }
            | Event::Tolerated { operator: None, .. }
            | Event::Line(_)
            | Event::RepeatStarted { .. }
            | Event::RepeatEnded { .. }
            | Event::Remark(_) => self.progress.around(|| self.requests.event(sources, event)),
            Event::Waiting { holder } => self.progress.around(|| waiting(holder)),
            Event::WaitingForLock(wait) => self.progress.around(|| waiting_for_lock(wait)),
            Event::Restarting { step } => {
                let place = step.map(|step| format!(" at step {}", printable(step)));
                note!("The last run did not end. Restarting{}.\n", place.unwrap_or_default());
            }
            Event::StepStarted(step) if step.skipped => {}
            Event::StepStarted(step) => {
                say!("{}", heading(step));
                self.progress = Progress::start();
            }
            Event::FileStarted { path, .. } => self.progress.reading(path),
            Event::Progress { records, bytes, total_bytes } => {
                self.progress.advance(records, bytes, total_bytes);
            }
            Event::Tolerated { failure, .. } => self.tolerated.extend(failure.database_code),
            Event::Diagnostic(diagnostic) => {
                let text = self.renderer.render(sources, diagnostic);
                self.progress.around(|| note!("{text}"));
            }
            Event::StepEnded(step) if step.skipped => say!("{} skipped\n", heading(step)),
            Event::StepEnded(step) => self.end_step(step),
            _ => {}
        }
    }

    fn takes_reports(&self) -> bool {
        self.requests.takes_reports()
    }

    fn rows(&mut self, request: &[Statement]) -> &mut dyn RowSink {
        self.requests.rows(request)
    }
}

fn is_request(step: &StepReport) -> bool {
    step.standalone.as_ref().is_some_and(|standalone| standalone.kind == OperatorKind::Sql)
}

fn heading(step: &StepReport) -> String {
    style(format!("Step {}", printable(&step.name))).bold().to_string()
}

fn next_steps(report: &Report, errors: &str) -> Vec<String> {
    if report.dry_run {
        return vec!["Nothing was changed.".to_owned()];
    }
    let loads = report.steps.iter().flat_map(|step| &step.loads);
    let error_rows: u64 = loads.flat_map(|load| &load.error_tables).map(|table| table.rows).sum();
    let mut advice = Vec::new();
    if error_rows > 0 {
        advice.push(format!("To see the rejects: {errors}"));
    }
    if report.restartable {
        advice.push("The same command restarts it where it stopped; --fresh starts over.".into());
    }
    advice
}
