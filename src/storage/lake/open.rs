//! Attaches a lake, and makes it if its catalog is empty.

use std::fmt::Display;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::codes::CANNOT_OPEN;
use super::{Lake, POSTGRES, extensions};
use crate::diagnostic::{Diagnostic, Result};
use crate::environment::{DataPath, Secret};
use crate::record::{access_failure, resolved};
use crate::storage::emit::text_literal;
use crate::storage::tables::Counters;
use crate::storage::{CATALOG, Database, OpenOptions, is_interruption};

/// The advisory lock under which a lake is made.
const CREATION_LOCK: i64 = 0;

/// The settings that only a lake has.
#[derive(Clone, Debug, Default)]
pub struct LakeOptions {
    pub data_path: Option<DataPath>,
    pub extension_folder: Option<PathBuf>,
}

impl Database {
    /// A lake that is only read is never made. An empty database in memory stands in for it.
    pub(in crate::storage) fn attach_lake(
        connection: &Secret,
        options: &OpenOptions,
    ) -> Result<Self> {
        let spill = tempfile::Builder::new()
            .prefix("pintail-spill-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .map_err(|error| access_failure("write", &std::env::temp_dir(), error))?;
        let database = Self::in_memory(options, Some(spill.path()))?;
        database.hide([connection.clone()]);
        let folder = options.lake.extension_folder.as_deref();
        extensions::load(&database, &["postgres_scanner", "ducklake"], folder)?;
        let address = text_literal(&connection.0);
        database
            .execute(&format!("ATTACH {address} AS {POSTGRES} (TYPE postgres)"))
            .map_err(refused)?;

        let mut stored = stored_data_path(&database)?;
        if stored.is_none() && options.read_only {
            database
                .execute(&format!("ATTACH ':memory:' AS {CATALOG}; SET temp_directory = ''"))?;
            return database.confined();
        }
        // Two creators would both make the catalog's tables, and one would fail.
        let mut turn = None;
        if stored.is_none() {
            let lock = turn.insert(database.another_connection()?);
            lock.begin()?;
            lock.query(&postgres(&format!("SELECT pg_advisory_xact_lock({CREATION_LOCK})::text")))?;
            stored = stored_data_path(&database)?;
        }
        let given = options.lake.data_path.as_ref();
        let data_path = match &stored {
            Some(stored) => existing_data_path(stored, given)?,
            None => new_data_path(given)?,
        };
        if matches!(data_path, DataPath::Bucket(_)) {
            extensions::load(&database, &["httpfs"], folder)?;
        }
        let path = text_literal(&data_path.to_string());
        let more = match (&stored, options.read_only) {
            (None, _) => format!(", DATA_PATH {path}"),
            (Some(_), true) => ", READ_ONLY".to_owned(),
            (Some(_), false) => String::new(),
        };
        let address = text_literal(&format!("ducklake:postgres:{}", connection.0));
        // Concurrent changes to inlined rows can both commit, and leave the wrong rows.
        database
            .execute(&format!("ATTACH {address} AS {CATALOG} (DATA_INLINING_ROW_LIMIT 0{more})"))
            .map_err(refused)?;
        if stored.is_none() {
            database
                .execute(&format!("CALL {CATALOG}.set_option('data_inlining_row_limit', 0)"))?;
        }
        drop(turn);
        database.execute(&format!("SET allowed_directories = [{path}]"))?;
        let counters = Counters::new(&database)?;
        database.set_lake(Lake {
            connection: connection.clone(),
            data_path,
            counters,
            state: Default::default(),
            _spill: spill,
        });
        database.confined()
    }
}

/// None if the catalog is empty.
fn stored_data_path(database: &Database) -> Result<Option<String>> {
    let exists = "SELECT 1 WHERE to_regclass('public.ducklake_metadata') IS NOT NULL";
    if database.query(&postgres(exists)).map_err(refused)?.is_empty() {
        return Ok(None);
    }
    let path = "SELECT value FROM public.ducklake_metadata WHERE key = 'data_path'";
    Ok(Some(database.query(&postgres(path)).map_err(refused)?.text(0, 0)))
}

fn existing_data_path(stored: &str, given: Option<&DataPath>) -> Result<DataPath> {
    let unusable = || cannot_open(format!("its data path `{stored}` is no folder and not on S3"));
    let stored = absolute(&DataPath::of(stored, Path::new("")).ok_or_else(unusable)?);
    if let Some(given) = given.filter(|given| absolute(given) != stored) {
        return Err(cannot_open(format!("its data is in `{stored}`, not in `{given}`"))
            .help("leave out --data-path, or name another catalog with --db"));
    }
    match &stored {
        DataPath::Folder(folder) if !folder.is_dir() => {
            Err(cannot_open(format!("its data folder `{stored}` is missing"))
                .help("every machine that uses the lake must have that folder, at that path"))
        }
        _ => Ok(stored),
    }
}

fn new_data_path(given: Option<&DataPath>) -> Result<DataPath> {
    let given = given.ok_or_else(|| {
        cannot_open("it is new, and has no data path yet")
            .help("name a folder or s3://BUCKET/PREFIX for its files with --data-path")
    })?;
    if let DataPath::Folder(folder) = given {
        fs::create_dir_all(folder).map_err(|error| access_failure("create", folder, error))?;
    }
    Ok(absolute(given))
}

fn absolute(path: &DataPath) -> DataPath {
    match path {
        DataPath::Folder(folder) => DataPath::Folder(resolved(folder)),
        DataPath::Bucket(_) => path.clone(),
    }
}

/// DuckDB's SQL for a query that PostgreSQL runs.
fn postgres(query: &str) -> String {
    format!("FROM postgres_query('{POSTGRES}', {})", text_literal(query))
}

fn refused(failure: Diagnostic) -> Diagnostic {
    if is_interruption(&failure) { failure } else { cannot_open(failure.message) }
}

fn cannot_open(cause: impl Display) -> Diagnostic {
    Diagnostic::error(&CANNOT_OPEN, format!("cannot open the lake: {cause}"))
        .help("check that the server runs, and the connection string after `ducklake:postgres:`")
}
