//! Reads a file of any format, Parquet among them.

use std::ops::ControlFlow;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::record::{
    Block, ColumnarFile, Field, FieldForm, Format, Pace, ReadOptions, Stamp, access_failure,
    find_headings, missing_column, read_columns, read_file,
};
use crate::storage::emit::{self, text_literal};
use crate::storage::tables::foreign_column;
use crate::storage::{Database, OpenOptions, interrupted};
use crate::value::{Column, DataType};

/// Starts DuckDB at its first Parquet file.
#[derive(Default)]
pub struct FileReader(Option<Database>);

impl FileReader {
    /// As `record::read_file`.
    pub fn read<T: Send>(
        &mut self,
        path: &Path,
        options: &ReadOptions,
        skip_rows: &mut u64,
        pace: &Pace,
        prepare: impl Fn(&Block) -> T + Sync,
        deliver: impl FnMut(Block, T) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        if options.format != Format::Parquet {
            return read_file(path, options, skip_rows, pace, prepare, deliver);
        }
        let (database, source) = (self.database(pace.threads)?, source(path)?);
        let (names, stored): (Vec<_>, Vec<_>) = describe(database, path)?.into_iter().unzip();
        let (fields, wanted) = options.named_fields()?;
        let places = find_headings(&wanted, &names);
        let (mut items, mut types) = (Vec::new(), Vec::new());
        for ((field, name), place) in fields.into_iter().zip(&wanted).zip(&places) {
            let place = place.ok_or_else(|| missing_column(path, name, &names))?;
            let (item, data) = selected(&format!("#{}", place + 1), &stored[place], field);
            items.push(item);
            types.push(data);
        }
        let unread = (0..names.len()).filter(|place| !places.contains(&Some(*place)));
        let count = database.query(&format!("SELECT count(*) FROM {source}"));
        let rows = count.map_err(|failure| unreadable(path, &failure))?.count(0, 0);
        let file = ColumnarFile {
            path,
            types,
            unread: unread.map(|it| names[it].clone()).collect(),
            rows,
        };
        let query = format!("SELECT {} FROM {source}", items.join(", "));
        let produce = move |send: &mut dyn FnMut(Vec<Column>) -> bool| {
            // A connection may move to another thread, but may not be shared with one.
            let database: &mut Database = database;
            let streamed = database
                .stream(&query, |chunk| if send(chunk) { Ok(()) } else { Err(interrupted()) });
            streamed.map_err(|failure| unreadable(path, &failure))
        };
        read_columns(&file, options, skip_rows, pace, produce, prepare, deliver)
    }

    /// The name of each column of a Parquet file, and the type that holds its values.
    pub fn parquet_columns(&mut self, path: &Path) -> Result<Vec<(String, DataType)>> {
        let columns = describe(self.database(1)?, path)?.into_iter();
        Ok(columns.map(|(name, stored)| (name, own_type(&stored))).collect())
    }

    fn database(&mut self, threads: usize) -> Result<&mut Database> {
        let database = match self.0.take() {
            Some(database) => database,
            None => Database::in_memory(
                &OpenOptions { threads: Some(threads), ..OpenOptions::default() },
                None,
            )?,
        };
        Ok(self.0.insert(database))
    }
}

/// DuckDB would take some characters of the name for a pattern, and some folders for columns.
fn source(path: &Path) -> Result<String> {
    if Stamp::of(path).is_none() {
        return Err(access_failure(
            "read",
            path,
            "Parquet is read from its end, so it must be a plain file",
        )
        .help("save it to a file first"));
    }
    let full = std::path::absolute(path).map_err(|error| access_failure("read", path, error))?;
    let name =
        full.to_str().ok_or_else(|| access_failure("read", path, "its name is not UTF-8"))?;
    let escaped = |it: char| if "*?[".contains(it) { format!("[{it}]") } else { it.into() };
    let pattern: String = name.chars().map(escaped).collect();
    Ok(format!("read_parquet({}, hive_partitioning = false)", text_literal(&pattern)))
}

/// Each column's name and DuckDB type.
fn describe(database: &Database, path: &Path) -> Result<Vec<(String, String)>> {
    let rows = database.query(&format!("DESCRIBE FROM {}", source(path)?));
    let rows = rows.map_err(|failure| unreadable(path, &failure))?;
    Ok((0..rows.len()).map(|row| (rows.text(row, 0), rows.text(row, 1))).collect())
}

fn own_type(stored: &str) -> DataType {
    match foreign_column(String::new(), stored).value_type.data {
        DataType::Boolean => DataType::ByteInt,
        DataType::VarByte { .. } => DataType::Blob { length: None },
        DataType::Json => DataType::TEXT,
        data => data,
    }
}

/// The SQL that gives `column` for a field, and its type. That is the field's own only if every
/// value fits it. Otherwise it is text, which the reader judges value by value.
fn selected(column: &str, stored: &str, field: &Field) -> (String, DataType) {
    let (own, data) = (own_type(stored), &field.value_type.data);
    let fits = match (&own, data, own.digits().zip(data.digits())) {
        (.., Some(((digits, scale), (room, places)))) if own.is_integer() || !data.is_integer() => {
            scale <= places && digits - scale <= room - places
        }
        (
            DataType::Timestamp { precision: digits, zoned: false },
            DataType::Timestamp { precision, zoned: false },
            _,
        ) => digits <= precision && stored != "TIMESTAMP_NS",
        (DataType::Blob { .. }, ..) => data.is_bytes() && data.length().is_none(),
        _ => own == *data && ["DATE", "DOUBLE"].contains(&stored),
    };
    if fits && matches!(field.form, FieldForm::Plain | FieldForm::IntegerDate) {
        return (format!("CAST({column} AS {})", emit::data_type(data)), data.clone());
    }
    let is_instant = stored == "TIMESTAMP WITH TIME ZONE";
    let text = match stored {
        "BLOB" if data.is_bytes() => format!("hex({column})"),
        "BLOB" => format!("decode({column})"),
        "BOOLEAN" if data.is_numeric() => format!("{column}::INTEGER::VARCHAR"),
        _ if is_instant && data.is_moment() && !data.is_zoned() => {
            format!("{column}::TIMESTAMP::VARCHAR")
        }
        _ if is_instant => format!("{column}::TIMESTAMP::VARCHAR || '+00:00'"),
        _ if stored.ends_with(']')
            || stored.starts_with("STRUCT(")
            || stored.starts_with("MAP(") =>
        {
            format!("to_json({column})::VARCHAR")
        }
        _ => format!("{column}::VARCHAR"),
    };
    let is_padded = matches!(data, DataType::Char { .. });
    (if is_padded { format!("rtrim({text}, ' ')") } else { text }, DataType::TEXT)
}

fn unreadable(path: &Path, failure: &Diagnostic) -> Diagnostic {
    access_failure("read", path, &failure.message)
        .help("check that it is a whole Parquet file, and not packed with gzip or zip")
}
