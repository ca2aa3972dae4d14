//! The commands that check, explain, write and test scripts.

pub mod editor;
pub mod explain;
pub mod lint;
pub mod outline;
pub mod scaffold;
pub mod test;
