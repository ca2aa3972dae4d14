//! Ctrl-C and SIGTERM.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use pintail::Status;

/// A flag that the first signal sets. A second signal ends the process at once, which is safe:
/// what is not committed is undone when the database is next opened.
pub fn cancel_flag() -> Arc<AtomicBool> {
    let cancel = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal still ends the process, only less politely.
        let _ = flag::register_conditional_shutdown(signal, Status::Failure as i32, cancel.clone())
            .and_then(|_| flag::register(signal, cancel.clone()));
    }
    cancel
}
