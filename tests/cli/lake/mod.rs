//! Tests on a real DuckLake. They need the servers that `.ci/lake` starts, and are ignored otherwise.

pub mod server;

mod opening;
mod secrets;
mod state;
mod tables;
