//! Turns a script into a job, and a step and a catalog into a bound step.

mod file;

pub use file::{FileSink, FileSource, Vigil};
