//! Parquet files, through DuckDB's own reader and writer.
//!
//! They run in an instance of their own, which holds no database and never sees a script's SQL. So
//! the instance that does can stay shut off from all files.

mod read;
mod write;

pub use read::FileReader;
pub use write::ParquetWriter;
