//! The tables and views in the database: what they are, and making and dropping them.
//!
//! Nothing here begins or commits a transaction.

mod alter;
mod codes;
mod columns;
mod constraints;
mod databases;
mod definition;
mod dictionary;
mod entry;
mod lake;
mod listing;
mod mark;
mod needs;
mod object;
mod parents;
mod read;
mod routines;
mod temporary;
mod types;
mod upgrade;
mod write;

pub use alter::{alter_table, comment_on_column, comment_on_object};
pub use codes::{CANNOT_IMPORT, CODES};
pub use databases::{comment_on_database, create_database, drop_database, empty_database};
pub use dictionary::{column_comments, objects_in};
pub(super) use lake::Counters;
pub use lake::{Import, Imported, blank_reserved, save_identity};
pub(super) use listing::Listing;
pub use needs::{
    check_still_bound, needs_of_change, needs_of_definition, needs_to_create, new_databases,
};
pub use object::{dead_share, tables_among};
pub(super) use object::{id_of, may_have_paused_records, names_by_id, note_paused_records};
pub use read::LiveCatalog;
pub use routines::{routine_names, save_routines};
pub use temporary::{Ending, expire, has_temporary_data, may_have_temporary_data};
pub(super) use types::foreign_column;
pub(super) use upgrade::move_definitions;
pub use write::{
    NewTables, create_tables, create_view, drop_empty_tables, drop_table, has_rows, rename,
};
