//! A DuckLake whose catalog is in PostgreSQL, which many processes may use at once.

mod cleanup;
mod codes;
mod draft;
mod extensions;
mod fence;
mod holder;
mod job;
mod lock;
mod need;
mod open;
pub(super) mod postgres;
mod refusal;
mod s3;
mod spill;
mod transaction;
mod upkeep;

use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, Weak};
use std::time::Duration;

pub use codes::CODES;
pub use job::HeldJob;
pub use lock::{Held, conflict};
pub use need::{Need, Wait};
pub use open::LakeOptions;
pub(super) use postgres::explained;
pub use postgres::is_connection_lost;
pub(super) use s3::S3_ADVICE;
pub(super) use transaction::Transaction;
pub use upkeep::{Compaction, SAFE_AGE};

use super::state::lake::Known;
use crate::environment::{DataPath, Secret};
use crate::storage::tables::Counters;

/// The name under which the catalog's database is attached as plain PostgreSQL.
pub const POSTGRES: &str = "pintail_postgres";

/// The name under which a file that is being imported is attached.
pub const IMPORTED: &str = "pintail_imported";

/// What the connections to one open lake share.
pub struct Lake {
    connection: Secret,
    data_path: DataPath,
    pub(in crate::storage) counters: Counters,
    pub(super) state: Known,
    /// How long to wait for a lock.
    wait: Duration,
    /// A lake that Pintail has only ever read has no fence.
    is_fenced: bool,
    /// Sets this process's commits apart from all others.
    process: String,
    /// How many it has sent.
    commits: AtomicU64,
    /// The newest snapshot that it has taken account of.
    seen: AtomicU64,
    holder: Mutex<Weak<holder::Holder>>,
    is_draft: bool,
    spill: spill::Spill,
}

impl Lake {
    /// The libpq connection string of the catalog, which must never be shown or stored.
    pub fn connection(&self) -> &Secret {
        &self.connection
    }

    /// Where a dry run has its copy of the catalog, which no other process sees.
    pub fn draft_folder(&self) -> Option<&Path> {
        self.is_draft.then(|| self.spill.path())
    }

    /// A folder's path is absolute.
    pub fn data_path(&self) -> &DataPath {
        &self.data_path
    }
}
