//! Rows held in Rust, which SQL reads as a table on all of DuckDB's threads.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use libduckdb_sys as ffi;

use super::instance::{Registered, Registry, c_text, guarded, lend, release, succeeded};
use super::logical::{Layout, LogicalType};
use super::{Database, VectorWriter};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{Column, DataType};

const NAME: &str = "pintail_rows";
const VECTOR_ROWS: usize = 2048;
/// A thread takes one of DuckDB's row groups at a time, so that the groups it writes are full.
pub const ROW_GROUP_ROWS: usize = 60 * VECTOR_ROWS;

pub trait RowSource: Send + Sync {
    fn types(&self) -> &[DataType];
    fn row_count(&self) -> usize;
    /// Writes one value for each of `rows`.
    fn fill<'source>(
        &'source self,
        column: usize,
        rows: Range<usize>,
        output: &mut VectorWriter<'source>,
    );
}

/// Rows in runs of columns.
pub struct Chunks {
    types: Vec<DataType>,
    chunks: Vec<Vec<Arc<Column>>>,
    /// How many rows there are up to the end of each chunk.
    ends: Vec<usize>,
}

impl Chunks {
    pub fn new(types: Vec<DataType>) -> Self {
        Self { types, chunks: Vec::new(), ends: Vec::new() }
    }

    pub fn push(&mut self, chunk: impl IntoIterator<Item = impl Into<Arc<Column>>>) {
        let chunk: Vec<Arc<Column>> = chunk.into_iter().map(Into::into).collect();
        self.ends.push(self.row_count() + chunk.first().map_or(0, |column| column.len()));
        self.chunks.push(chunk);
    }

    /// Removes that many rows from the start, and returns them.
    pub fn take_first(&mut self, rows: usize) -> Self {
        let mut first = Self::new(self.types.clone());
        for chunk in std::mem::replace(self, Self::new(self.types.clone())).chunks {
            let length = chunk.first().map_or(0, |column| column.len());
            let wanted = rows - first.row_count();
            if length <= wanted {
                first.push(chunk);
            } else if wanted == 0 {
                self.push(chunk);
            } else {
                let all = Vec::from_iter(0..length as u32);
                first.push(chunk.iter().map(|column| column.take(&all[..wanted])));
                self.push(chunk.iter().map(|column| column.take(&all[wanted..])));
            }
        }
        first
    }
}

impl RowSource for Chunks {
    fn types(&self) -> &[DataType] {
        &self.types
    }

    fn row_count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn fill<'source>(
        &'source self,
        column: usize,
        mut rows: Range<usize>,
        output: &mut VectorWriter<'source>,
    ) {
        while !rows.is_empty() {
            let chunk = self.ends.partition_point(|end| *end <= rows.start);
            let values = &self.chunks[chunk][column];
            let first = self.ends[chunk] - values.len();
            let end = rows.end.min(self.ends[chunk]);
            output.extend(values, rows.start - first..end - first);
            rows.start = end;
        }
    }
}

/// SQL can read the rows until this is dropped.
pub struct Feed(Registered<dyn RowSource>);

impl Feed {
    /// A table expression with the columns `c0`, `c1` and so on.
    pub fn sql(&self) -> String {
        format!("{NAME}({})", self.0.number)
    }
}

impl Database {
    pub fn feed(&self, source: impl RowSource + 'static) -> Feed {
        Feed(self.instance.feeds.add(Arc::new(source)))
    }

    /// A feed of one run of columns.
    pub fn rows(&self, types: Vec<DataType>, columns: Vec<Column>) -> Feed {
        let mut chunks = Chunks::new(types);
        chunks.push(columns);
        self.feed(chunks)
    }
}

type Feeds = Arc<Registry<dyn RowSource>>;
type SharedRows = Arc<dyn RowSource>;

pub(super) fn register(database: &Database) -> Result<()> {
    // SAFETY: each callback reads the data that the one before it lent, as the same type.
    let registered = unsafe {
        let mut function = ffi::duckdb_create_table_function();
        ffi::duckdb_table_function_set_name(function, c_text(NAME).as_ptr());
        ffi::duckdb_table_function_add_parameter(
            function,
            LogicalType::plain(ffi::DUCKDB_TYPE_DUCKDB_TYPE_BIGINT).0,
        );
        ffi::duckdb_table_function_set_extra_info(
            function,
            lend::<Feeds>(Arc::clone(&database.instance.feeds)),
            Some(release::<Feeds>),
        );
        ffi::duckdb_table_function_set_bind(function, Some(bind));
        ffi::duckdb_table_function_set_init(function, Some(start_scan));
        ffi::duckdb_table_function_set_local_init(function, Some(start_thread));
        ffi::duckdb_table_function_set_function(function, Some(produce));
        let state = ffi::duckdb_register_table_function(database.raw, function);
        ffi::duckdb_destroy_table_function(&mut function);
        succeeded(state)
    };
    registered
        .then_some(())
        .ok_or_else(|| Diagnostic::internal("DuckDB refused the table function"))
}

unsafe extern "C" fn bind(info: ffi::duckdb_bind_info) {
    // SAFETY: see `register`.
    unsafe {
        let work = || {
            let mut parameter = ffi::duckdb_bind_get_parameter(info, 0);
            let number = ffi::duckdb_get_int64(parameter);
            ffi::duckdb_destroy_value(&mut parameter);
            let feeds = &*ffi::duckdb_bind_get_extra_info(info).cast::<Feeds>();
            let source = feeds.get(number).ok_or("these rows are gone")?;
            for (index, data_type) in source.types().iter().enumerate() {
                let name = c_text(&format!("c{index}"));
                ffi::duckdb_bind_add_result_column(
                    info,
                    name.as_ptr(),
                    Layout::of(data_type).logical_type().0,
                );
            }
            ffi::duckdb_bind_set_cardinality(info, source.row_count() as u64, true);
            ffi::duckdb_bind_set_bind_data(
                info,
                lend::<SharedRows>(source),
                Some(release::<SharedRows>),
            );
            Ok(())
        };
        guarded(work, |message| ffi::duckdb_bind_set_error(info, message));
    }
}

unsafe extern "C" fn start_scan(info: ffi::duckdb_init_info) {
    // SAFETY: see `register`.
    unsafe {
        let source = &*ffi::duckdb_init_get_bind_data(info).cast::<SharedRows>();
        ffi::duckdb_init_set_max_threads(
            info,
            source.row_count().div_ceil(ROW_GROUP_ROWS).max(1) as u64,
        );
        ffi::duckdb_init_set_init_data(
            info,
            lend(AtomicUsize::new(0)),
            Some(release::<AtomicUsize>),
        );
    }
}

unsafe extern "C" fn start_thread(info: ffi::duckdb_init_info) {
    // SAFETY: see `register`.
    unsafe {
        ffi::duckdb_init_set_init_data(
            info,
            lend::<Range<usize>>(0..0),
            Some(release::<Range<usize>>),
        )
    };
}

unsafe extern "C" fn produce(info: ffi::duckdb_function_info, output: ffi::duckdb_data_chunk) {
    // SAFETY: see `register`. The output has the bound types and room for `VECTOR_ROWS` rows, and
    // the bind data keeps the source alive until the statement ends.
    unsafe {
        let work = || {
            let source = &*ffi::duckdb_function_get_bind_data(info).cast::<SharedRows>();
            let unclaimed = &*ffi::duckdb_function_get_init_data(info).cast::<AtomicUsize>();
            let claimed =
                &mut *ffi::duckdb_function_get_local_init_data(info).cast::<Range<usize>>();
            if claimed.start == claimed.end {
                let start =
                    unclaimed.fetch_add(ROW_GROUP_ROWS, Ordering::Relaxed).min(source.row_count());
                *claimed = start..source.row_count().min(start + ROW_GROUP_ROWS);
            }
            let rows = claimed.start..claimed.end.min(claimed.start + VECTOR_ROWS);
            claimed.start = rows.end;
            for (column, data_type) in source.types().iter().enumerate() {
                let vector = ffi::duckdb_data_chunk_get_vector(output, column as u64);
                let mut writer = VectorWriter::new(vector, Layout::of(data_type), rows.len());
                source.fill(column, rows.clone(), &mut writer);
                writer.finish()?;
            }
            ffi::duckdb_data_chunk_set_size(output, rows.len() as u64);
            Ok(())
        };
        guarded(work, |message| ffi::duckdb_function_set_error(info, message));
    }
}
