//! Orders a job's phases, owns every commit and reports events.

mod conversation;
mod event;
mod options;
pub mod report;
pub mod sql;

pub use conversation::Conversation;
pub use event::Event;
pub use options::Options;
pub use report::{Report, Status};
