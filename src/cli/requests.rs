//! Prints what the requests of a script's own session do, for `sql` and `run`.

use super::arguments::{waiting, waiting_for_lock};
use super::output::{counted, grouped, printable, printable_with_tabs};
use super::render::Renderer;
use super::results::{Format, Results};
use pintail::job::ABORTED;
use pintail::{
    Activity, Completion, Diagnostic, Event, Listener, Result, RowSink, SourceMap, Statement,
};

pub struct RequestPrinter {
    format: Format,
    /// Of the request under way.
    results: Results,
    renderer: Renderer,
    /// The records of an import are summed up.
    is_repeating: bool,
    /// The first result that could not be printed.
    failure: Option<Diagnostic>,
}

impl RequestPrinter {
    pub fn new(format: Format) -> Self {
        let (results, renderer) = (Results::of(&[], format), Renderer::for_stderr());
        Self { format, results, renderer, is_repeating: false, failure: None }
    }

    pub fn end(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn print(&mut self, completion: Completion) {
        if self.failure.is_none() {
            self.failure = self.results.print(completion).err();
        }
    }
}

impl Listener for RequestPrinter {
    fn event(&mut self, sources: &SourceMap, event: Event<'_>) {
        match event {
            Event::Waiting { holder } => waiting(holder),
            Event::WaitingForLock(wait) => waiting_for_lock(wait),
            Event::Executed { completion, .. }
                if !self.is_repeating || completion.activity == Activity::Select =>
            {
                self.print(completion);
            }
            Event::Tolerated { failure, severity: 0, .. } if failure.code == &ABORTED => {
                self.print(Completion { activity: Activity::Rollback, count: 0, statement: 0 });
            }
            Event::Tolerated { failure, severity: 0, .. } => {
                note!("passed over: {}", printable(&failure.message));
            }
            Event::Tolerated { failure, .. } | Event::Diagnostic(failure) => {
                note!("{}", self.renderer.render(sources, failure));
            }
            Event::Line(line) => say!("{}", printable_with_tabs(line)),
            Event::RepeatStarted { .. } => self.is_repeating = true,
            Event::RepeatEnded { accepted, rejected, .. } => {
                self.is_repeating = false;
                note!("{} accepted, {} rejected", counted(accepted, "record"), grouped(rejected));
            }
            Event::Remark(text) => note!("{}", printable(text)),
            _ => {}
        }
    }

    fn takes_reports(&self) -> bool {
        self.format == Format::Table
    }

    fn rows(&mut self, request: &[Statement]) -> &mut dyn RowSink {
        self.results = Results::of(request, self.format);
        &mut self.results
    }
}
