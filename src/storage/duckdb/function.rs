//! Rust closures that SQL calls as scalar functions.
//!
//! DuckDB fixes a function's result type when it is registered, so there is one function for each
//! result type, and its first argument says which closure to run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use libduckdb_sys as ffi;

use super::instance::{Registered, Registry, c_text, guarded, lend, release, succeeded};
use super::logical::{Layout, LogicalType};
use super::{Database, VectorWriter, read};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Column, DataType};

pub(super) type Body = dyn Fn(&[Column]) -> Column + Send + Sync;

/// SQL can call the closure until this is dropped, or the transaction that made it is undone.
pub struct Function {
    name: String,
    body: Registered<Body>,
}

impl Function {
    /// The SQL of a call. The closure learns the row count from its arguments, so give at least one.
    pub fn call(&self, arguments: &[impl AsRef<str>]) -> String {
        let arguments: String =
            arguments.iter().flat_map(|argument| [", ", argument.as_ref()]).collect();
        format!("{}({}{arguments})", self.name, self.body.number)
    }
}

/// The functions that a connection has registered: the kind of each, and its name.
#[derive(Default)]
pub(super) struct Names {
    lasting: Vec<(String, String)>,
    /// Registered in the open transaction, and gone if that is undone.
    pending: Vec<(String, String)>,
    rollbacks: u64,
}

impl Names {
    fn name_of(&self, kind: &str) -> Option<String> {
        let mut all = self.lasting.iter().chain(&self.pending);
        all.find(|(known, _)| known == kind).map(|(_, name)| name.clone())
    }

    /// What an undoing has not taken away by the start of a transaction is there to stay.
    pub(super) fn begin(&mut self) {
        self.lasting.append(&mut self.pending);
    }

    pub(super) fn rollback(&mut self) {
        self.pending.clear();
        self.rollbacks += 1;
    }
}

struct Signature {
    bodies: Arc<Registry<Body>>,
    result: Layout,
}

impl Database {
    /// SQL that calls a `Function` must be written again once this has changed.
    pub fn rollbacks(&self) -> u64 {
        self.functions.borrow().rollbacks
    }

    /// `body` sees NULL arguments too. DuckDB neither folds nor moves a `volatile` call.
    pub fn function(
        &self,
        result: &DataType,
        volatile: bool,
        body: impl Fn(&[Column]) -> Column + Send + Sync + 'static,
    ) -> Result<Function> {
        let result = Layout::of(result);
        let kind: String =
            format!("{result:?}").chars().filter(char::is_ascii_alphanumeric).collect();
        let kind = format!("pintail_{kind}_{volatile}").to_lowercase();
        let known = self.functions.borrow().name_of(&kind);
        let name = known.map_or_else(|| self.register(kind, result, volatile), Ok)?;
        Ok(Function { name, body: self.instance.functions.add(Arc::new(body)) })
    }

    /// On this connection, since an open transaction would not see what another one adds.
    fn register(&self, kind: String, result: Layout, volatile: bool) -> Result<String> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let name = format!("{kind}_{}", SERIAL.fetch_add(1, Ordering::Relaxed));
        let signature = Signature { bodies: Arc::clone(&self.instance.functions), result };
        // SAFETY: `invoke` reads the lent data as the same type.
        let registered = unsafe {
            let mut function = ffi::duckdb_create_scalar_function();
            ffi::duckdb_scalar_function_set_name(function, c_text(&name).as_ptr());
            ffi::duckdb_scalar_function_set_varargs(
                function,
                LogicalType::plain(ffi::DUCKDB_TYPE_DUCKDB_TYPE_ANY).0,
            );
            ffi::duckdb_scalar_function_set_return_type(function, result.logical_type().0);
            ffi::duckdb_scalar_function_set_special_handling(function);
            if volatile {
                ffi::duckdb_scalar_function_set_volatile(function);
            }
            ffi::duckdb_scalar_function_set_extra_info(
                function,
                lend(signature),
                Some(release::<Signature>),
            );
            ffi::duckdb_scalar_function_set_function(function, Some(invoke));
            let state = ffi::duckdb_register_scalar_function(self.raw, function);
            ffi::duckdb_destroy_scalar_function(&mut function);
            succeeded(state)
        };
        if !registered {
            return Err(Diagnostic::internal("DuckDB refused a scalar function"));
        }
        self.functions.borrow_mut().pending.push((kind, name.clone()));
        Ok(name)
    }
}

unsafe extern "C" fn invoke(
    info: ffi::duckdb_function_info,
    input: ffi::duckdb_data_chunk,
    output: ffi::duckdb_vector,
) {
    // SAFETY: DuckDB flattens the input, and the output has the registered type and the same size.
    unsafe {
        let work = || {
            let signature = &*ffi::duckdb_scalar_function_get_extra_info(info).cast::<Signature>();
            let columns = read::columns(input)?;
            let Some((numbers, arguments)) =
                columns.split_first().filter(|(numbers, _)| !numbers.is_empty())
            else {
                return Ok(());
            };
            let body = numbers.get(0).as_integer().and_then(|number| signature.bodies.get(number));
            let results = body.ok_or("this function is gone")?(arguments);
            let mut writer = VectorWriter::new(output, signature.result, numbers.len());
            writer.extend_copying(&results, 0..results.len());
            writer.finish()
        };
        guarded(work, |message| ffi::duckdb_scalar_function_set_error(info, message));
    }
}
