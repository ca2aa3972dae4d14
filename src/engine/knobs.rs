//! What tests can turn in a debug build. A release build has neither knob.

use std::sync::atomic::{AtomicUsize, Ordering};

fn knob(name: &str) -> Option<usize> {
    if cfg!(debug_assertions) { std::env::var(name).ok()?.parse().ok() } else { None }
}

/// The most records in a batch.
pub(super) fn batch_records() -> Option<u32> {
    knob("PINTAIL_TEST_BATCH").map(|records| records.max(1) as u32)
}

/// Ends the process, as a crash would, at the n-th call.
pub(super) fn stop_point() {
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    if knob("PINTAIL_TEST_STOP")
        .is_some_and(|stop| PASSED.fetch_add(1, Ordering::Relaxed) + 1 == stop)
    {
        std::process::abort();
    }
}
