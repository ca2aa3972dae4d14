//! The tables and views in the database file: what they are, and making and dropping them.
//!
//! Nothing here begins or commits a transaction.

mod alter;
mod codes;
mod definition;
mod metadata;
mod object;
mod read;
mod types;
mod write;

pub use alter::{alter_table, comment_on_column, comment_on_object};
pub use codes::CODES;
pub use object::{dead_share, tables_among};
pub use read::LiveCatalog;
pub use write::{
    Ending, create_database, create_declared, create_table, create_view, drop_database,
    drop_empty_tables, drop_table, empty_database, expire, has_rows, rename,
};
