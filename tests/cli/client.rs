//! An ordinary DuckDB client, which shares no code with Pintail.

use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::sync::Arc;
use std::{mem, ptr};

use libduckdb_sys as ffi;

pub struct Client {
    instance: Arc<Instance>,
    connection: ffi::duckdb_connection,
}

struct Instance(ffi::duckdb_database);

// SAFETY: a connection may move between threads.
unsafe impl Send for Client {}
// SAFETY: DuckDB's database handle may be used from any thread.
unsafe impl Send for Instance {}
// SAFETY: as above.
unsafe impl Sync for Instance {}

impl Client {
    #[track_caller]
    pub fn open(file: &Path, read_only: bool) -> Self {
        let file = CString::new(file.to_str().unwrap()).unwrap();
        let mode = if read_only { c"READ_ONLY" } else { c"AUTOMATIC" };
        let mut instance = Instance(ptr::null_mut());
        let (mut config, mut error) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: each handle is made before its use, and destroyed once.
        unsafe {
            ffi::duckdb_create_config(&mut config);
            ffi::duckdb_set_config(config, c"access_mode".as_ptr(), mode.as_ptr());
            ffi::duckdb_open_ext(file.as_ptr(), &mut instance.0, config, &mut error);
            ffi::duckdb_destroy_config(&mut config);
            assert_eq!(text(error), None);
        }
        Self::connect(Arc::new(instance))
    }

    /// A connection with its own transactions.
    pub fn another(&self) -> Self {
        Self::connect(Arc::clone(&self.instance))
    }

    fn connect(instance: Arc<Instance>) -> Self {
        let mut connection = ptr::null_mut();
        // SAFETY: the instance is open, and the client keeps it so.
        unsafe { ffi::duckdb_connect(instance.0, &mut connection) };
        Self { instance, connection }
    }

    pub fn execute(&self, statements: &str) -> Result<(), String> {
        self.ask(statements, |_| ())
    }

    /// The rows of a query whose columns are all text, with `~` for NULL.
    pub fn rows(&self, query: &str) -> Result<Vec<Vec<String>>, String> {
        // SAFETY: `ask` lends only the result of a query that succeeded.
        self.ask(query, |result| unsafe { rows(result) })
    }

    fn ask<T>(
        &self,
        sql: &str,
        read: impl FnOnce(&mut ffi::duckdb_result) -> T,
    ) -> Result<T, String> {
        let sql = CString::new(sql).unwrap();
        // SAFETY: the connection is open, and the result is destroyed once, here.
        unsafe {
            let mut result: ffi::duckdb_result = mem::zeroed();
            ffi::duckdb_query(self.connection, sql.as_ptr(), &mut result);
            let outcome = match text(ffi::duckdb_result_error(&mut result)) {
                Some(message) => Err(message),
                None => Ok(read(&mut result)),
            };
            ffi::duckdb_destroy_result(&mut result);
            outcome
        }
    }

    /// The first column of a query that must succeed.
    #[track_caller]
    pub fn column(&self, query: &str) -> Vec<String> {
        self.rows(query).unwrap().into_iter().map(|mut row| row.swap_remove(0)).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the handle.
        unsafe { ffi::duckdb_disconnect(&mut self.connection) };
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every connection is closed, and DuckDB passes over a null handle.
        unsafe { ffi::duckdb_close(&mut self.0) };
    }
}

/// # Safety
/// `result` is that of a query that succeeded.
unsafe fn rows(result: &mut ffi::duckdb_result) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    // SAFETY: each chunk is flat, is read within its size, and is destroyed once.
    unsafe {
        let columns = ffi::duckdb_column_count(result);
        for column in 0..columns {
            assert_eq!(
                ffi::duckdb_column_type(result, column),
                ffi::DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR
            );
        }
        loop {
            let mut chunk = ffi::duckdb_fetch_chunk(*result);
            if chunk.is_null() {
                return rows;
            }
            for row in 0..ffi::duckdb_data_chunk_get_size(chunk) {
                let cell = |column| {
                    let vector = ffi::duckdb_data_chunk_get_vector(chunk, column);
                    let validity = ffi::duckdb_vector_get_validity(vector);
                    if !ffi::duckdb_validity_row_is_valid(validity, row) {
                        return "~".to_owned();
                    }
                    let texts = ffi::duckdb_vector_get_data(vector).cast::<ffi::duckdb_string_t>();
                    let text = texts.add(row as usize);
                    let start = ffi::duckdb_string_t_data(text).cast::<u8>();
                    let length = ffi::duckdb_string_t_length(*text) as usize;
                    String::from_utf8_lossy(std::slice::from_raw_parts(start, length)).into_owned()
                };
                rows.push((0..columns).map(cell).collect());
            }
            ffi::duckdb_destroy_data_chunk(&mut chunk);
        }
    }
}

/// # Safety
/// `text` is null or points to a terminated string.
unsafe fn text(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
