//! What a table is: its columns, kind, indexes and constraints.

mod name;
mod table;

use std::sync::Arc;

pub use name::TableName;
pub use table::{
    Check, Column, ColumnDefault, ForeignKey, Identity, Origin, SqlText, Table, TableKind,
    UniqueKey,
};

use crate::diagnostic::Result;

/// The tables and views that a statement can name.
pub trait Catalog {
    fn find(&self, name: &TableName) -> Result<Lookup>;
}

#[derive(Clone, Debug)]
pub enum Lookup {
    /// A table, or a view made by another DuckDB client, which reads like one.
    Table(Arc<Table>),
    /// A view made by Teradata DDL: its CREATE VIEW statement, and the database it was made in.
    View {
        definition: String,
        default_database: String,
    },
    Missing,
    /// Nobody can tell, as when a script is linted without a database.
    Unknown,
}
