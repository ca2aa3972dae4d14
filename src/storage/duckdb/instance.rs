//! One DuckDB instance, and what its connections share.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use libduckdb_sys as ffi;

use super::clock::FixedClock;
use super::feed::RowSource;
use super::function::Body;
use crate::environment::Secret;
use crate::storage::lake::Lake;

const SIGNAL_POLL: Duration = Duration::from_millis(50);

pub(super) struct Instance {
    pub(super) raw: ffi::duckdb_database,
    pub(super) feeds: Arc<Registry<dyn RowSource>>,
    pub(super) functions: Arc<Registry<Body>>,
    pub(super) watch: Arc<Watch>,
    /// Grows with each committed change to the catalog.
    pub(super) catalog_version: AtomicU64,
    pub(super) clock: Option<FixedClock>,
    pub(super) lake: OnceLock<Lake>,
    /// What no message may show.
    pub(super) secrets: Mutex<Vec<Secret>>,
    watcher: Option<JoinHandle<()>>,
}

// SAFETY: DuckDB's database handle may be used from any thread.
unsafe impl Send for Instance {}
// SAFETY: as above.
unsafe impl Sync for Instance {}

/// What the thread that turns a signal into an interrupt needs.
pub(super) struct Watch {
    pub(super) cancel: Arc<AtomicBool>,
    /// Addresses of the open connections. A connection leaves the list before it closes.
    pub(super) connections: Mutex<Vec<usize>>,
    closed: AtomicBool,
}

impl Instance {
    pub(super) fn start(
        settings: &[(&str, String)],
        cancel: Arc<AtomicBool>,
    ) -> Result<Self, String> {
        let raw = open_in_memory(settings)?;
        let watch = Arc::new(Watch {
            cancel,
            connections: Mutex::default(),
            closed: AtomicBool::new(false),
        });
        let watched = Arc::clone(&watch);
        Ok(Self {
            raw,
            feeds: Arc::default(),
            functions: Arc::default(),
            watch,
            catalog_version: AtomicU64::new(0),
            clock: None,
            lake: OnceLock::new(),
            secrets: Mutex::default(),
            watcher: Some(thread::spawn(move || watched.run())),
        })
    }
}

impl Watch {
    fn run(&self) {
        while !self.closed.load(Ordering::Relaxed) {
            if self.cancel.load(Ordering::Relaxed) {
                for connection in locked(&self.connections).iter() {
                    // SAFETY: the lock keeps the connection open, and any thread may interrupt it.
                    unsafe { ffi::duckdb_interrupt(*connection as ffi::duckdb_connection) };
                }
            }
            thread::park_timeout(SIGNAL_POLL);
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.watch.closed.store(true, Ordering::Relaxed);
        if let Some(watcher) = self.watcher.take() {
            watcher.thread().unpark();
            let _ = watcher.join();
        }
        // SAFETY: every connection holds this instance, so all are closed.
        unsafe { ffi::duckdb_close(&mut self.raw) };
    }
}

fn open_in_memory(settings: &[(&str, String)]) -> Result<ffi::duckdb_database, String> {
    let (mut config, mut database, mut error) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
    // SAFETY: each handle is created before its use and destroyed once; DuckDB copies the texts.
    unsafe {
        ffi::duckdb_create_config(&mut config);
        let refused = settings.iter().find(|(name, value)| {
            !succeeded(ffi::duckdb_set_config(
                config,
                c_text(name).as_ptr(),
                c_text(value).as_ptr(),
            ))
        });
        let outcome = match refused {
            Some((name, value)) => Err(format!("DuckDB does not take `{value}` as its {name}")),
            None if succeeded(ffi::duckdb_open_ext(
                ptr::null(),
                &mut database,
                config,
                &mut error,
            )) =>
            {
                Ok(database)
            }
            None => Err(text_at(error)),
        };
        ffi::duckdb_free(error.cast());
        ffi::duckdb_destroy_config(&mut config);
        outcome
    }
}

/// Rust objects that SQL names by number.
pub(super) struct Registry<T: ?Sized> {
    entries: Mutex<HashMap<i64, Arc<T>>>,
    next: AtomicI64,
}

impl<T: ?Sized> Default for Registry<T> {
    fn default() -> Self {
        Self { entries: Mutex::default(), next: AtomicI64::new(0) }
    }
}

impl<T: ?Sized> Registry<T> {
    pub(super) fn add(self: &Arc<Self>, entry: Arc<T>) -> Registered<T> {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        locked(&self.entries).insert(number, entry);
        Registered { registry: Arc::clone(self), number }
    }

    pub(super) fn get(&self, number: i64) -> Option<Arc<T>> {
        locked(&self.entries).get(&number).cloned()
    }
}

pub(super) struct Registered<T: ?Sized> {
    registry: Arc<Registry<T>>,
    pub(super) number: i64,
}

impl<T: ?Sized> Drop for Registered<T> {
    fn drop(&mut self) {
        locked(&self.registry.entries).remove(&self.number);
    }
}

pub(in crate::storage) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn succeeded(state: ffi::duckdb_state) -> bool {
    state == ffi::duckdb_state_DuckDBSuccess
}

/// For names and messages, where losing a NUL does no harm.
pub(super) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// # Safety
/// `text` is null or points to a terminated string.
pub(super) unsafe fn text_at(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Hands `value` to DuckDB, which gives it back to `release`.
pub(super) fn lend<T>(value: T) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

/// # Safety
/// `data` came from `lend::<T>` and is not used again.
pub(super) unsafe extern "C" fn release<T>(data: *mut c_void) {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(data.cast::<T>()) });
}

/// Runs a callback's work. A panic must not unwind into DuckDB, so it fails the statement.
pub(super) fn guarded(work: impl FnOnce() -> Result<(), String>, fail: impl FnOnce(*const c_char)) {
    let outcome = catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("internal error in Pintail".to_owned()));
    if let Err(message) = outcome {
        fail(c_text(&message).as_ptr());
    }
}
