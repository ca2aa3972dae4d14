//! The only module that talks to DuckDB.
