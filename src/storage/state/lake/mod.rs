//! The state as a lake holds it.
//!
//! There, a commit that deletes from a table conflicts with every other that writes to it. So jobs
//! only ever insert into the tables that they share, and [`tidy`] removes what is out of date.

mod address;
pub mod board;
pub(super) mod groups;
mod layout;
mod log;
pub(super) mod records;
pub(super) mod split;
mod tidy;

pub(super) use address::{Key, Kind, key_of};
pub(in crate::storage) use layout::prepare;
pub(in crate::storage) use log::{Changes, Known, Log};
pub use tidy::tidy;
