//! Gathers records in a table that may spill to disk, and writes it as one Parquet file.

use std::mem;
use std::sync::Arc;

use tempfile::TempDir;

use crate::diagnostic::Result;
use crate::record::{Field, Finished, WriteOptions, Writing, access_failure};
use crate::storage::emit::{identifier, text_literal};
use crate::storage::{Chunks, Database, OpenOptions, ROW_GROUP_ROWS, RowSource};
use crate::value::{Column, DataType, Value, display};

/// In bytes. Past it, rows wait on disk.
const MEMORY: u64 = 512 << 20;

pub struct ParquetWriter {
    database: Database,
    options: WriteOptions,
    fields: Vec<Field>,
    writing: Writing,
    waiting: Chunks,
    records: u64,
    /// It comes last, since the database spills into it.
    scratch: TempDir,
}

impl ParquetWriter {
    pub fn create(
        options: &WriteOptions,
        fields: &[Field],
        threads: usize,
        writing: Writing,
    ) -> Result<Self> {
        let scratch = TempDir::new()
            .map_err(|error| access_failure("write", &std::env::temp_dir(), error))?;
        let cancel = Arc::clone(&writing.cancel);
        let limits = OpenOptions {
            threads: Some(threads.min(2)),
            memory_limit: Some(MEMORY),
            cancel,
            ..OpenOptions::default()
        };
        let database = Database::in_memory(&limits, Some(&scratch.path().join("spill")))?;
        let empty = database.feed(no_rows(fields));
        database.execute(&format!("CREATE TABLE records AS FROM {}", empty.sql()))?;
        let (options, waiting, fields) = (options.clone(), no_rows(fields), fields.to_vec());
        Ok(Self { database, options, fields, writing, waiting, records: 0, scratch })
    }

    /// Takes a column for each field.
    pub fn write(&mut self, columns: &[Arc<Column>]) -> Result<()> {
        let column = |(column, field): (&Arc<Column>, &Field)| match field.value_type.data {
            DataType::Interval(_) => Arc::new(as_text(column, field)),
            _ => Arc::clone(column),
        };
        self.waiting.push(columns.iter().zip(&self.fields).map(column));
        if self.waiting.row_count() >= ROW_GROUP_ROWS { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let feed = self.database.feed(mem::replace(&mut self.waiting, no_rows(&self.fields)));
        self.records +=
            self.database.execute(&format!("INSERT INTO records FROM {}", feed.sql()))?;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Finished> {
        self.flush()?;
        let item = |(index, field): (usize, &Field)| {
            let is_zoned = matches!(field.value_type.data, DataType::Timestamp { zoned: true, .. });
            format!(
                "c{index}{} AS {}",
                if is_zoned { ".instant" } else { "" },
                identifier(&field.name)
            )
        };
        let items: Vec<_> = self.fields.iter().enumerate().map(item).collect();
        let made = self.scratch.path().join("records.parquet");
        let target = text_literal(&made.to_string_lossy());
        self.database.execute(&format!(
            "COPY (SELECT {} FROM records) TO {target} (FORMAT parquet)",
            items.join(", ")
        ))?;
        Finished::of_file(&made, self.records, &self.options, &self.writing)
    }
}

/// Parquet's own interval has no sign, and drops microseconds, so one is written as text.
fn no_rows(fields: &[Field]) -> Chunks {
    let data = |field: &Field| match &field.value_type.data {
        DataType::Interval(_) => DataType::TEXT,
        data => data.clone(),
    };
    Chunks::new(fields.iter().map(data).collect())
}

fn as_text(column: &Column, field: &Field) -> Column {
    let mut texts = Column::new(&DataType::TEXT);
    for value in (0..column.len()).map(|row| column.get(row)) {
        texts.push(&if value.is_null() {
            Value::Null
        } else {
            Value::Text(display(&value, &field.value_type).into())
        });
    }
    texts
}
