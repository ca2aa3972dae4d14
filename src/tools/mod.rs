//! The commands that work on scripts and files without running a job.

pub mod editor;
pub mod lint;
pub mod outline;
pub mod scaffold;
