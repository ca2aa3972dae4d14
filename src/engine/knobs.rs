//! What tests can turn in a debug build. A release build has none of them.

use std::sync::atomic::{AtomicUsize, Ordering};

fn knob(name: &str) -> Option<usize> {
    if cfg!(debug_assertions) { std::env::var(name).ok()?.parse().ok() } else { None }
}

/// The most records in a batch.
pub(super) fn batch_records() -> Option<u32> {
    knob("PINTAIL_TEST_BATCH").map(|records| records.max(1) as u32)
}

/// Whether a statement that reads other tables runs its query for each record, and not each batch.
pub(super) fn queries_each_record() -> bool {
    knob("PINTAIL_TEST_EACH_RECORD").is_some()
}

/// How many days later than it is the maintenance of a lake takes it to be.
pub(super) fn days_later() -> usize {
    knob("PINTAIL_TEST_DAYS_LATER").unwrap_or(0)
}

/// Whether one-row changes and runs of CREATE TABLE go the way of any other statement.
pub(super) fn takes_no_shortcuts() -> bool {
    knob("PINTAIL_TEST_NO_SHORTCUTS").is_some()
}

/// At the n-th call, ends the process as a crash would, or suspends it until it gets SIGCONT.
pub(super) fn stop_point() {
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    let point = Some(PASSED.fetch_add(1, Ordering::Relaxed) + 1);
    if knob("PINTAIL_TEST_STOP") == point {
        std::process::abort();
    }
    if knob("PINTAIL_TEST_SUSPEND") == point {
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGSTOP);
    }
}
