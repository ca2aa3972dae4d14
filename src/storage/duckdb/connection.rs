//! A connection: statements, results and transactions.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ffi::CString;
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock};
use std::{mem, ptr};

use libduckdb_sys as ffi;

use super::cache::CatalogCache;
use super::failure::{failure, interrupted};
use super::function::Names;
use super::instance::{Instance, locked, succeeded, text_at};
use super::{PreparedSql, Rows, codes, read};
use crate::diagnostic::{Diagnostic, Result};
use crate::environment::Secret;
use crate::storage::lake::{self, Lake};
use crate::storage::state::lake::{Changes, Log};
use crate::value::Column;

/// The version of the DuckDB library in use, such as `v2.0.0`.
pub fn version() -> String {
    // SAFETY: the version is a static string.
    unsafe { text_at(ffi::duckdb_library_version()) }
}

/// Whether the library is older than 2.0. Each caller makes up for one thing that it lacks.
pub fn is_version_1() -> bool {
    static IS_VERSION_1: LazyLock<bool> = LazyLock::new(|| version().starts_with("v1."));
    *IS_VERSION_1
}

pub struct Database {
    pub(super) raw: ffi::duckdb_connection,
    pub(super) instance: Arc<Instance>,
    pub(super) functions: RefCell<Names>,
    transaction: Cell<Transaction>,
    pub(super) cache: CatalogCache,
    /// By their SQL.
    pub(super) kept: RefCell<HashMap<String, PreparedSql>>,
    /// Spares asking again and again whether Pintail's schema is there. A rollback clears it.
    pub has_state: Cell<bool>,
    /// Whether this connection has ever made a table whose rows end with its session.
    pub(in crate::storage) has_private_tables: Cell<bool>,
    pub(in crate::storage) state_changes: Changes,
    pub(in crate::storage) lake_transaction: RefCell<lake::Transaction>,
    ignores_signals: bool,
}

// SAFETY: a connection may move between threads; `Cell` keeps it from being shared.
unsafe impl Send for Database {}

#[derive(Clone, Copy, PartialEq)]
enum Transaction {
    None,
    Open,
    /// DuckDB reports success for the COMMIT of an aborted transaction, so failures are latched.
    Aborted,
}

impl Database {
    pub(super) fn connect(instance: Arc<Instance>) -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: the instance is open, and the connection keeps it so.
        if !succeeded(unsafe { ffi::duckdb_connect(instance.raw, &mut raw) }) {
            return Err(Diagnostic::error(&codes::FAILED, "DuckDB refused a connection"));
        }
        locked(&instance.watch.connections).push(raw as usize);
        Ok(Self {
            raw,
            instance,
            functions: RefCell::default(),
            transaction: Cell::new(Transaction::None),
            cache: CatalogCache::default(),
            kept: RefCell::default(),
            has_state: Cell::new(false),
            has_private_tables: Cell::new(false),
            state_changes: Changes::default(),
            lake_transaction: RefCell::default(),
            ignores_signals: false,
        })
    }

    /// One that no signal stops, for short work that must be finished. It has no search path.
    pub(in crate::storage) fn unwatched_connection(&self) -> Result<Self> {
        let mut database = Self::connect(Arc::clone(&self.instance))?;
        locked(&self.instance.watch.connections).retain(|open| *open != database.raw as usize);
        database.ignores_signals = true;
        Ok(database)
    }

    /// None for a file.
    pub fn lake(&self) -> Option<&Lake> {
        self.instance.lake.get()
    }

    pub fn is_lake(&self) -> bool {
        self.lake().is_some()
    }

    pub(in crate::storage) fn set_lake(&self, lake: Lake) {
        self.instance.lake.get_or_init(|| lake);
    }

    /// Keeps these out of the failures of every connection to this instance.
    pub(in crate::storage) fn hide(&self, secrets: impl IntoIterator<Item = Secret>) {
        locked(&self.instance.secrets).extend(secrets.into_iter().filter(|it| !it.0.is_empty()));
    }

    /// Runs one statement or several, and returns the number of rows that the last one changed.
    pub fn execute(&self, sql: &str) -> Result<u64> {
        let mut answer = self.ask(sql)?;
        // SAFETY: the result is alive.
        Ok(unsafe { ffi::duckdb_rows_changed(&mut answer.0) })
    }

    /// Lets DuckDB read a feed on all its threads, at the price of the rows' order.
    pub fn execute_in_any_order(&self, sql: &str) -> Result<u64> {
        // The order decides which row a later RANDOM gives which number.
        if self.instance.clock.is_some() {
            return self.execute(sql);
        }
        self.execute("SET preserve_insertion_order = false")?;
        let changed = self.execute(sql)?;
        self.execute("SET preserve_insertion_order = true")?;
        Ok(changed)
    }

    pub fn query(&self, sql: &str) -> Result<Rows> {
        let mut answer = self.ask(sql)?;
        let mut rows = Rows::default();
        self.drain(&mut answer, |chunk| {
            rows.push(chunk);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Hands over a query's rows as DuckDB produces them. `take` must not use this connection.
    pub fn stream(&self, sql: &str, take: impl FnMut(Vec<Column>) -> Result<()>) -> Result<()> {
        self.prepare(sql)?.stream(self, &[], take)
    }

    pub fn begin(&self) -> Result<()> {
        self.cache_at_begin();
        Log::of(self).inspect(|log| log.refresh());
        self.execute("BEGIN")?;
        self.functions.borrow_mut().begin();
        self.transaction.set(Transaction::Open);
        if let Some(lake) = self.shared_lake() {
            self.begin_on_lake(lake).inspect_err(|_| self.rollback())?;
            self.cache_at_begin();
        }
        Ok(())
    }

    pub fn in_transaction(&self) -> bool {
        self.transaction.get() != Transaction::None
    }

    pub fn commit(&self) -> Result<()> {
        if self.transaction.get() == Transaction::Aborted {
            self.rollback();
            return Err(Diagnostic::internal("a transaction went on after a failed statement"));
        }
        let log = Log::of(self);
        let committed = log.map_or(Ok(()), Log::write).and_then(|()| match self.shared_lake() {
            Some(lake) => self.commit_on_lake(lake),
            None => self.execute("COMMIT").map(drop),
        });
        match committed {
            Ok(()) => {
                self.transaction.set(Transaction::None);
                self.cache_at_end(true);
                log.inspect(|log| log.settle(true));
                self.release_locks();
            }
            Err(_) => self.rollback(),
        }
        committed
    }

    /// Undoes the open transaction, if any. Should that fail, closing the connection undoes it.
    pub fn rollback(&self) {
        if self.transaction.replace(Transaction::None) != Transaction::None {
            self.functions.borrow_mut().rollback();
            self.has_state.set(false);
            self.cache_at_end(false);
            Log::of(self).inspect(|log| log.settle(false));
            let mut answer = Answer::empty();
            // SAFETY: the connection is open, and the result is destroyed when dropped.
            unsafe { ffi::duckdb_query(self.raw, c"ROLLBACK".as_ptr(), &mut answer.0) };
            self.release_locks();
        }
    }

    /// In bytes: the one that was set, or else DuckDB's share of the machine.
    pub fn memory_limit(&self) -> Result<u64> {
        let limit = "SELECT CAST(parse_formatted_bytes(current_setting('memory_limit')) AS BIGINT)";
        Ok(self.query(limit)?.count(0, 0))
    }

    /// Fails as a statement would after a signal, for long work between statements.
    pub fn check_signal(&self) -> Result<()> {
        if self.is_interrupted() {
            return Err(self.failed(interrupted()));
        }
        Ok(())
    }

    fn is_interrupted(&self) -> bool {
        !self.ignores_signals && self.instance.watch.cancel.load(Ordering::Relaxed)
    }

    pub(super) fn admit(&self, sql: &str) -> Result<CString> {
        self.check_signal()?;
        self.keep_repeatable(sql)?;
        CString::new(sql).map_err(|_| {
            Diagnostic::error(&codes::FAILED, "a name holds a NUL character").help("remove it")
        })
    }

    fn ask(&self, sql: &str) -> Result<Answer> {
        let text = self.admit(sql)?;
        let mut answer = Answer::empty();
        // SAFETY: the connection is open, and the result is destroyed when dropped.
        unsafe { ffi::duckdb_query(self.raw, text.as_ptr(), &mut answer.0) };
        self.check(&mut answer)?;
        Ok(answer)
    }

    pub(super) fn drain(
        &self,
        answer: &mut Answer,
        mut take: impl FnMut(Vec<Column>) -> Result<()>,
    ) -> Result<()> {
        loop {
            // SAFETY: the result is alive, and a fetched chunk is flat and ours to destroy.
            let columns = unsafe {
                let mut chunk = ffi::duckdb_fetch_chunk(answer.0);
                if chunk.is_null() {
                    // A stream that fails looks like one that ends.
                    return self.check(answer);
                }
                let columns = read::columns(chunk);
                ffi::duckdb_destroy_data_chunk(&mut chunk);
                columns
            };
            take(columns.map_err(Diagnostic::internal)?)?;
        }
    }

    pub(super) fn check(&self, answer: &mut Answer) -> Result<()> {
        // SAFETY: the result is alive, and owns its message.
        unsafe {
            let message = ffi::duckdb_result_error(&mut answer.0);
            if message.is_null() {
                return Ok(());
            }
            Err(self
                .failed(failure(ffi::duckdb_result_error_type(&mut answer.0), &text_at(message))))
        }
    }

    pub(super) fn failed(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        for secret in locked(&self.instance.secrets).iter() {
            // A message may quote the statement, where a quote is doubled.
            for written in [secret.0.replace('\'', "''"), secret.0.clone()] {
                diagnostic.message = diagnostic.message.replace(&written, "***");
            }
        }
        if self.in_transaction() {
            self.transaction.set(Transaction::Aborted);
        }
        match self.lake() {
            _ if self.is_interrupted() => interrupted(),
            Some(_) => lake::explained(diagnostic),
            None => diagnostic,
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        // Closing a lake's connection in a transaction aborts the process if the server is gone.
        self.rollback();
        self.kept.take();
        locked(&self.instance.watch.connections).retain(|open| *open != self.raw as usize);
        // SAFETY: nothing else holds the connection now.
        unsafe { ffi::duckdb_disconnect(&mut self.raw) };
    }
}

pub(super) struct Answer(pub(super) ffi::duckdb_result);

impl Answer {
    pub(super) fn empty() -> Self {
        // SAFETY: all zeros is DuckDB's empty result.
        Self(unsafe { mem::zeroed() })
    }
}

impl Drop for Answer {
    fn drop(&mut self) {
        // SAFETY: destroyed once, here.
        unsafe { ffi::duckdb_destroy_result(&mut self.0) };
    }
}
