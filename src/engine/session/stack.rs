//! Room for the deepest script.

use std::{panic, thread};

use crate::diagnostic::{Diagnostic, Result};

/// The parsers bound nesting, and this is room for the deepest tree that they let through.
pub const STACK_SIZE: usize = 256 << 20;

/// Does `work` on a thread whose stack no script can overflow. A panic in it is passed on.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let thread = thread
            .map_err(|error| Diagnostic::internal(format!("cannot start a thread: {error}")))?;
        Ok(thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}
