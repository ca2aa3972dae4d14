//! The formatter and the language server.
//!
//! `assist` answers questions about a place in a script, in byte offsets. Only `server` knows the
//! Language Server Protocol.

mod assist;
mod format;
mod server;

pub use format::format;
pub use server::{CODES, serve};
