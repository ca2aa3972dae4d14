//! Orders a job's phases, owns every commit and reports events.

mod event;
mod options;
pub mod report;
pub mod sql;

pub use event::Event;
pub use options::Options;
pub use report::{Report, Status};
