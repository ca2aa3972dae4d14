//! Orders a job's phases, owns every commit and reports events.

mod actions;
mod checkpoint;
mod client;
mod codes;
mod collision;
mod commands;
mod commit;
mod compile;
mod context;
mod control;
mod creations;
mod event;
mod gates;
mod history;
mod job;
mod journal;
mod knobs;
mod lake;
mod load;
mod lock;
mod options;
mod originals;
mod record_set;
pub mod reject;
mod rejects;
mod repair;
mod repeats;
pub mod replay;
pub mod report;
mod requests;
mod restart;
mod saved;
mod session;
mod shards;
pub mod sql;
mod teradata;
mod transfer;
mod unfinished;
mod utility;

pub use actions::would_destroy;
pub use codes::CODES;
pub use compile::Script;
pub use event::{Event, Listener};
pub use history::{Progress, Run};
pub use lake::{Retention, Upkeep, is_refusal};
pub use load::{StatementPlan, describe, slow_repeat, slow_statements};
pub use options::Options;
pub use originals::Originals;
pub use rejects::{Rejects, TargetRejects};
pub use repair::RejectPart;
pub use report::{Report, Status};
pub use saved::SavedState;
pub use session::{
    Access, Completion, IgnoreRows, Parameter, RowSink, STACK_SIZE, Session, on_large_stack,
};
pub use unfinished::{UnfinishedJob, unfinished_jobs};
