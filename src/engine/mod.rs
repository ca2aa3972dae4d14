//! Orders a job's phases, owns every commit and reports events.

mod checkpoint;
mod codes;
mod commands;
mod commit;
mod compile;
mod context;
mod conversation;
mod definitions;
mod event;
mod job;
mod journal;
mod knobs;
mod load;
mod lock;
mod options;
mod parcel;
pub mod reject;
mod rejects;
pub mod replay;
pub mod report;
pub mod sql;
mod transfer;
mod unfinished;

pub use codes::CODES;
pub use compile::{Compiled, compile};
pub use conversation::Conversation;
pub use event::Event;
pub use job::job;
pub use journal::forget;
pub use load::{StatementPlan, describe};
pub use options::Options;
pub use rejects::{Rejects, TargetRejects};
pub use report::{Report, Status};
pub use unfinished::unfinished_jobs;
