//! A DuckLake whose catalog is in PostgreSQL, which many processes may use at once.

mod codes;
mod extensions;
mod open;
mod refusal;
mod s3;
mod spill;

pub use codes::CODES;
pub use open::LakeOptions;
pub(super) use s3::S3_ADVICE;

use super::state::lake::Known;
use crate::environment::{DataPath, Secret};
use crate::storage::tables::Counters;

/// The name under which the catalog's database is attached as plain PostgreSQL.
pub const POSTGRES: &str = "pintail_postgres";

/// What the connections to one open lake share.
pub struct Lake {
    connection: Secret,
    data_path: DataPath,
    pub(in crate::storage) counters: Counters,
    pub(super) state: Known,
    _spill: spill::Spill,
}

impl Lake {
    /// The libpq connection string of the catalog, which must never be shown or stored.
    pub fn connection(&self) -> &Secret {
        &self.connection
    }

    /// A folder's path is absolute.
    #[allow(dead_code)]
    pub fn data_path(&self) -> &DataPath {
        &self.data_path
    }
}
