//! SQL that DuckDB reads once and runs many times.

use std::cell::Cell;
use std::ptr;

use libduckdb_sys as ffi;

use super::connection::Answer;
use super::failure::failure;
use super::instance::{succeeded, text_at};
use super::{Database, Rows, is_version_1};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::Column;

/// `$p3` stands for `arguments[3]`. Unlike `$3`, it lets a statement use only some of them.
pub const PARAMETER_PREFIX: &str = "p";

/// One statement. Its arguments are text or NULL, and `database` must be the one that made it.
pub struct PreparedSql {
    raw: ffi::duckdb_prepared_statement,
    /// For each of DuckDB's parameters, its place among the arguments.
    places: Vec<Option<usize>>,
    /// Kept where it must be planned for each run. DuckDB 1.5 goes on trusting what it knew of a
    /// table's values, and so misses the rows that have come since.
    sql: Option<String>,
    has_run: Cell<bool>,
}

// SAFETY: like its connection, it may move between threads and is never shared.
unsafe impl Send for PreparedSql {}

impl Database {
    /// Runs a statement that is likely to come again, and returns the number of rows that it
    /// changed. DuckDB binds it anew by itself once the catalog has changed.
    pub fn execute_kept(&self, sql: &str, arguments: &[Option<String>]) -> Result<u64> {
        const MOST_KEPT: usize = 64;
        let kept = self.kept.borrow_mut().remove_entry(sql);
        let (sql, prepared) = match kept {
            Some(kept) => kept,
            None => (sql.to_owned(), self.prepare(sql)?),
        };
        let changed = prepared.execute(self, arguments)?;
        let mut kept = self.kept.borrow_mut();
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        kept.insert(sql, prepared);
        Ok(changed)
    }

    pub fn prepare(&self, sql: &str) -> Result<PreparedSql> {
        let text = self.admit(sql)?;
        let mut prepared = PreparedSql {
            raw: ptr::null_mut(),
            places: Vec::new(),
            sql: is_version_1().then(|| sql.to_owned()),
            has_run: Cell::new(false),
        };
        // SAFETY: the handle is destroyed when dropped, whether or not the call succeeds. Each
        // name is ours to free.
        unsafe {
            if !succeeded(ffi::duckdb_prepare(self.raw, text.as_ptr(), &mut prepared.raw)) {
                let message = text_at(ffi::duckdb_prepare_error(prepared.raw));
                let kind = ffi::duckdb_error_type_DUCKDB_ERROR_INVALID;
                return Err(self.failed(failure(kind, &message)));
            }
            for number in 1..=ffi::duckdb_nparams(prepared.raw) {
                let name = ffi::duckdb_parameter_name(prepared.raw, number);
                let place = text_at(name).trim_start_matches(PARAMETER_PREFIX).parse();
                prepared.places.push(place.ok());
                ffi::duckdb_free(name.cast_mut().cast());
            }
        }
        Ok(prepared)
    }
}

impl PreparedSql {
    /// Returns the number of rows that it changed.
    pub fn execute(&self, database: &Database, arguments: &[Option<String>]) -> Result<u64> {
        let mut answer = self.ask(database, arguments, ffi::duckdb_execute_prepared)?;
        // SAFETY: the result is alive.
        Ok(unsafe { ffi::duckdb_rows_changed(&mut answer.0) })
    }

    pub fn query(&self, database: &Database, arguments: &[Option<String>]) -> Result<Rows> {
        let mut answer = self.ask(database, arguments, ffi::duckdb_execute_prepared)?;
        let mut rows = Rows::default();
        database.drain(&mut answer, |chunk| {
            rows.push(chunk);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Hands over the rows as DuckDB produces them. `take` must not use `database`.
    pub fn stream(
        &self,
        database: &Database,
        arguments: &[Option<String>],
        take: impl FnMut(Vec<Column>) -> Result<()>,
    ) -> Result<()> {
        let mut answer = self.ask(database, arguments, ffi::duckdb_execute_prepared_streaming)?;
        database.drain(&mut answer, take)
    }

    fn ask(
        &self,
        database: &Database,
        arguments: &[Option<String>],
        execute: unsafe extern "C" fn(
            ffi::duckdb_prepared_statement,
            *mut ffi::duckdb_result,
        ) -> ffi::duckdb_state,
    ) -> Result<Answer> {
        if let (Some(sql), true) = (&self.sql, self.has_run.replace(true)) {
            return database.prepare(sql)?.ask(database, arguments, execute);
        }
        database.check_signal()?;
        for (number, place) in (1..).zip(&self.places) {
            // SAFETY: the statement is alive, and DuckDB copies the text.
            let state = place.and_then(|place| arguments.get(place)).map(|argument| unsafe {
                match argument {
                    Some(text) => {
                        let (start, length) = (text.as_ptr().cast(), text.len() as u64);
                        ffi::duckdb_bind_varchar_length(self.raw, number, start, length)
                    }
                    None => ffi::duckdb_bind_null(self.raw, number),
                }
            });
            if !state.is_some_and(succeeded) {
                return Err(Diagnostic::internal("a parameter got no value"));
            }
        }
        let mut answer = Answer::empty();
        // SAFETY: the statement is alive, and the result is destroyed when dropped.
        unsafe { execute(self.raw, &mut answer.0) };
        database.check(&mut answer)?;
        Ok(answer)
    }
}

impl Drop for PreparedSql {
    fn drop(&mut self) {
        // SAFETY: destroyed once, here.
        unsafe { ffi::duckdb_destroy_prepare(&mut self.raw) };
    }
}
