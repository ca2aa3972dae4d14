//! Orders a job's phases, owns every commit and reports events.

mod checkpoint;
mod codes;
mod commands;
mod commit;
mod compile;
mod context;
mod control;
mod event;
mod job;
mod journal;
mod knobs;
mod load;
mod lock;
mod options;
mod originals;
mod parcel;
pub mod reject;
mod rejects;
pub mod replay;
pub mod report;
mod requests;
mod restart;
mod session;
pub mod sql;
mod transfer;
mod unfinished;

pub use codes::CODES;
pub use compile::Script;
pub use event::{Event, Listener};
pub use load::{StatementPlan, describe};
pub use options::Options;
pub use originals::Originals;
pub use rejects::{Rejects, TargetRejects};
pub use report::{Report, Status};
pub use session::{Access, Completion, IgnoreRows, Parameter, RowSink, Session, on_large_stack};
pub use unfinished::unfinished_jobs;
