//! Orders a job's phases, owns every commit and reports events.

mod conversation;
mod event;
mod options;
mod rejects;
pub mod report;
pub mod sql;
mod unfinished;

pub use conversation::Conversation;
pub use event::Event;
pub use options::Options;
pub use rejects::{Rejects, TargetRejects};
pub use report::{Report, Status};
pub use unfinished::{new_job_number, restarted_job_number, unfinished_jobs};

pub fn job(job: &crate::plan::Job, _: &Options, listener: &mut dyn FnMut(Event<'_>)) -> Report {
    listener(Event::Diagnostic(&crate::diagnostic::Diagnostic::unsupported("running a job")));
    Report { job: job.name.clone(), status: Status::Failure, ..Report::default() }
}

pub fn forget(
    _: &std::path::Path,
    _: &crate::db::OpenOptions,
    _: &str,
    _: impl FnMut(&str),
) -> crate::diagnostic::Result<bool> {
    Err(crate::diagnostic::Diagnostic::unsupported("forgetting a job"))
}
