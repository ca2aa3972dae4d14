//! What a logon remembers from one statement to the next.

use crate::catalog::TableName;
use crate::value::Settings;

#[derive(Clone, Debug)]
pub struct Session {
    /// Where a table name without a database goes.
    pub default_database: String,
    pub settings: Settings,
}

impl Default for Session {
    fn default() -> Self {
        let default_database = TableName::DEFAULT_DATABASE.to_owned();
        Self { default_database, settings: Settings::default() }
    }
}
