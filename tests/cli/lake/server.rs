//! A lake of a test's own, on the PostgreSQL server that `PINTAIL_TEST_POSTGRES` names.

use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, Mutex, OnceLock};

use tempfile::TempDir;

use crate::client::Client;
use crate::site::PASSWORD;

/// Owns the tests' databases, and is no superuser. Its password is the one that no command may print.
const ROLE: &str = "pintail_tester";

/// Loading the extensions is slow, so a lake hands its DuckDB instance on to the next.
static IDLE: Mutex<Vec<Client>> = Mutex::new(Vec::new());

static ADMINISTRATOR: LazyLock<Mutex<Client>> = LazyLock::new(|| {
    let client = instance(&["postgres_scanner"]);
    let server = variable("PINTAIL_TEST_POSTGRES");
    client
        .execute(&format!("ATTACH '{server} dbname=postgres' AS server (TYPE postgres)"))
        .unwrap();
    // An earlier run may have made it.
    let _ = client.execute(&on_server(&format!("CREATE ROLE {ROLE} LOGIN PASSWORD '{PASSWORD}'")));
    Mutex::new(client)
});

/// An empty database and an empty data folder, both removed when this is dropped.
pub struct Lake {
    /// Of the PostgreSQL database.
    pub name: String,
    folder: TempDir,
    /// What `--data-path` is given.
    pub data_path: String,
    client: OnceLock<Mutex<Client>>,
}

impl Lake {
    pub fn new() -> Self {
        Self::from_template("template1")
    }

    fn from_template(template: &str) -> Self {
        let name = format!("pintail_test_{:016x}", fastrand::u64(..));
        administer(&format!("CREATE DATABASE {name} OWNER {ROLE} TEMPLATE {template}")).unwrap();
        let folder = TempDir::with_prefix("pintail-lake-").unwrap();
        let data_path = folder.path().canonicalize().unwrap().join("").display().to_string();
        Self { name, folder, data_path, client: OnceLock::new() }
    }

    /// With its data in the object store that `PINTAIL_TEST_S3` names.
    pub fn on_s3() -> Self {
        let mut lake = Self::new();
        lake.data_path = format!("s3://pintail/{}/", lake.name);
        lake
    }

    /// Nothing may be connected to this one, and its data must be in a folder.
    pub fn copy(&self) -> Self {
        let copy = Self::from_template(&self.name);
        let mut files = Command::new("cp");
        assert!(
            files
                .arg("-R")
                .arg(self.folder().join("."))
                .arg(copy.folder())
                .status()
                .unwrap()
                .success()
        );
        let path = &copy.data_path;
        let statements = format!(
            "ATTACH '{}' AS copy (TYPE postgres);
             CALL postgres_execute('copy', $$UPDATE ducklake_metadata SET value = '{path}' WHERE key = 'data_path'$$);
             DETACH copy",
            copy.connection()
        );
        ADMINISTRATOR.lock().unwrap().execute(&statements).unwrap();
        copy
    }

    /// For libpq. A later `key=value` overrides an earlier one.
    pub fn connection(&self) -> String {
        let server = variable("PINTAIL_TEST_POSTGRES");
        format!("{server} dbname={} user={ROLE} password={PASSWORD}", self.name)
    }

    /// What `--db` is given.
    pub fn address(&self) -> String {
        format!("ducklake:postgres:{}", self.connection())
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Those that lead Pintail here.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let mut variables = vec![
            ("PINTAIL_DB", self.address()),
            ("PINTAIL_DATA_PATH", self.data_path.clone()),
            ("PINTAIL_EXTENSION_DIR", extensions()),
        ];
        if self.is_on_s3() {
            variables.extend([
                ("AWS_ENDPOINT_URL", variable("PINTAIL_TEST_S3")),
                ("AWS_ACCESS_KEY_ID", variable("PINTAIL_TEST_S3_KEY")),
                ("AWS_SECRET_ACCESS_KEY", variable("PINTAIL_TEST_S3_SECRET")),
            ]);
        }
        variables
    }

    fn is_on_s3(&self) -> bool {
        self.data_path.starts_with("s3://")
    }

    /// A new connection to the lake, which makes it if Pintail has not. The catalog's own database
    /// is attached as `server`, for `postgres_query` and `postgres_execute`.
    #[track_caller]
    pub fn client(&self) -> Client {
        let first = self.client.get_or_init(|| {
            let idle = IDLE.lock().unwrap().pop();
            let client = idle.unwrap_or_else(|| instance(&["postgres_scanner", "ducklake"]));
            if self.is_on_s3() {
                let [endpoint, key, secret] =
                    ["", "_KEY", "_SECRET"].map(|end| variable(&format!("PINTAIL_TEST_S3{end}")));
                let keys = format!(
                    "LOAD httpfs; CREATE OR REPLACE SECRET store (TYPE s3, KEY_ID '{key}', SECRET '{secret}',
                     ENDPOINT '{}', USE_SSL false, URL_STYLE 'path')",
                    endpoint.trim_start_matches("http://")
                );
                client.execute(&keys).unwrap();
            }
            let attach = format!(
                "ATTACH '{}' AS pintail (DATA_PATH '{}', DATA_INLINING_ROW_LIMIT 0);
                 ATTACH '{}' AS server (TYPE postgres)",
                self.address(),
                self.data_path,
                self.connection()
            );
            client.execute(&attach).unwrap();
            Mutex::new(client)
        });
        let client = first.lock().unwrap().another();
        client.execute("USE pintail").unwrap();
        client
    }
}

impl Drop for Lake {
    fn drop(&mut self) {
        if let Some(Ok(client)) = self.client.take().map(Mutex::into_inner)
            && client.execute("DETACH pintail; DETACH server").is_ok()
        {
            IDLE.lock().unwrap().push(client);
        }
        let _ = administer(&format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

/// The folder for `--extension-dir`.
pub fn extensions() -> String {
    variable("PINTAIL_TEST_EXTENSIONS")
}

/// Runs one statement as the server's administrator, in its database `postgres`.
pub fn administer(statement: &str) -> Result<(), String> {
    ADMINISTRATOR.lock().unwrap().execute(&on_server(statement))
}

fn on_server(statement: &str) -> String {
    format!("CALL postgres_execute('server', $sql${statement}$sql$, use_transaction = false)")
}

fn instance(names: &[&str]) -> Client {
    let client = Client::open(Path::new(":memory:"), false);
    let loads: String = names.iter().map(|name| format!("LOAD {name};")).collect();
    let folder = extensions();
    let settings =
        format!("SET autoinstall_known_extensions = false; SET extension_directory = '{folder}'");
    client.execute(&format!("{settings}; {loads}")).unwrap();
    client
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run this through .ci/lake"))
}
