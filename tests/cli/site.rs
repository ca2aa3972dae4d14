//! A scratch folder in which to run `pintail`, and an ordinary DuckDB client to check its work.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::client::Client;
use crate::lake::server::Lake;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pintail");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
/// The password of `Job`. No command may print it.
pub const PASSWORD: &str = "t1ger-lily";
/// The table that `Job` loads by default.
pub const KEYED_TABLE: &str =
    "CREATE SET TABLE t (k INTEGER NOT NULL, v VARCHAR(5)) UNIQUE PRIMARY INDEX (k)";
pub const INSERT: &str = "('INSERT INTO t VALUES (:k, :v);')";
pub const UPSERT: &str = "('UPDATE t SET v = :v WHERE k = :k;', 'INSERT INTO t VALUES (:k, :v);') \
                          INSERT FOR MISSING UPDATE ROWS";

/// The database is `pintail.duckdb` in the folder, which is where commands look by default, or a lake.
pub struct Site {
    folder: TempDir,
    /// Commands find it through their variables.
    pub lake: Option<Lake>,
}

impl Site {
    /// On a file, unless `is_on_lake`.
    pub fn new() -> Self {
        if is_on_lake() { Self::lake() } else { Self::file() }
    }

    pub fn file() -> Self {
        Self { folder: TempDir::new().unwrap(), lake: None }
    }

    /// On a lake of its own, which the first command that writes makes.
    pub fn lake() -> Self {
        Self { lake: Some(Lake::new()), ..Self::file() }
    }

    pub fn lake_on_s3() -> Self {
        Self { lake: Some(Lake::on_s3()), ..Self::file() }
    }

    /// A new site with a copy of this one's database, and none of its other files.
    pub fn with_same_tables(&self) -> Self {
        let site = Self { lake: self.lake.as_ref().map(Lake::copy), ..Self::file() };
        if self.lake.is_none() {
            fs::copy(self.database(), site.database()).unwrap();
        }
        site
    }

    /// With a copy of the project's `examples/`, so that they run as they do from its root.
    pub fn with_examples() -> Self {
        let site = Self::new();
        let paths = glob::glob(&format!("{PROJECT}/examples/*/**/*")).unwrap();
        for file in paths.map(Result::unwrap).filter(|path| path.is_file()) {
            site.write(file.strip_prefix(PROJECT).unwrap(), fs::read(&file).unwrap());
        }
        site
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn database(&self) -> PathBuf {
        self.path("pintail.duckdb")
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `program` in the folder, with nothing in its environment that would change Pintail's ways.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path());
        for (name, _) in std::env::vars_os() {
            if ["PINTAIL_", "CLICOLOR", "AWS_", "PG"]
                .iter()
                .any(|start| name.to_string_lossy().starts_with(start))
            {
                command.env_remove(name);
            }
        }
        command.envs(self.lake.iter().flat_map(Lake::variables));
        command
    }

    /// For a test that sets variables, feeds standard input or spawns. `Ran::of` runs it.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    #[track_caller]
    pub fn pintail(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs Teradata SQL, which must succeed.
    #[track_caller]
    pub fn sql(&self, statements: &str) -> Ran {
        self.pintail(&["sql", statements]).exits(0)
    }

    /// Saves `script` as `job.tpt` and runs it.
    #[track_caller]
    pub fn run(&self, script: impl Display, arguments: &[&str]) -> Ran {
        self.write("job.tpt", script.to_string());
        self.pintail(&[&["run", "job.tpt"], arguments].concat())
    }

    /// Another client of the database, which keeps Pintail out of a file while it lives.
    #[track_caller]
    pub fn writer(&self) -> Client {
        self.client(false)
    }

    #[track_caller]
    pub fn reader(&self) -> Client {
        self.client(true)
    }

    #[track_caller]
    fn client(&self, read_only: bool) -> Client {
        match &self.lake {
            Some(lake) => lake.client(),
            None => Client::open(&self.database(), read_only),
        }
    }

    /// Runs DuckDB's SQL, as another client would.
    #[track_caller]
    pub fn duck(&self, statements: &str) {
        self.writer().execute(statements).unwrap();
    }

    /// The rows of a DuckDB query, each as `a|b`, with `~` for NULL.
    #[track_caller]
    pub fn query(&self, query: &str) -> Vec<String> {
        let texts = format!("SELECT coalesce(COLUMNS(*)::VARCHAR, '~') FROM ({query})");
        let joined = format!("SELECT concat_ws('|', *COLUMNS(*)) FROM ({texts})");
        self.reader().column(&joined)
    }

    /// All the rows of a table, sorted.
    #[track_caller]
    pub fn rows(&self, table: &str) -> Vec<String> {
        self.query(&format!("FROM {table} ORDER BY ALL"))
    }

    /// The tables of schema `main`, in lower case.
    #[track_caller]
    pub fn tables(&self) -> Vec<String> {
        self.query(
            "SELECT lower(table_name) FROM duckdb_tables()
             WHERE database_name = current_database() AND schema_name = 'main' ORDER BY 1",
        )
    }
}

/// Whether `PINTAIL_TEST_ON_LAKE` asks for a lake wherever a test leaves the choice.
pub fn is_on_lake() -> bool {
    std::env::var_os("PINTAIL_TEST_ON_LAKE").is_some()
}

/// `output` with what differs from run to run made the same: durations, and times of day.
pub fn without_times(output: &str) -> String {
    let varying = r"after [\d.]+ s|\d{4}-\d\d-\d\d \d\d:\d\d UTC";
    regex::Regex::new(varying).unwrap().replace_all(output, "[time]").into_owned()
}

/// What a command printed, and how it ended.
#[derive(Debug)]
pub struct Ran {
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Runs `command` to its end. It must not panic or show the password.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        Self::from(command.output().unwrap())
    }

    /// Standard output, then standard error.
    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}", self.output());
        self
    }

    /// Asserts that `text` is somewhere in the output.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.output().contains(text), "no `{text}` in:\n{}", self.output());
        self
    }
}

impl From<std::process::Output> for Ran {
    #[track_caller]
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        let ran = Self { status: output.status.code(), stdout, stderr };
        assert!(!ran.stderr.contains("panicked at"), "{}", ran.output());
        assert!(!ran.output().contains(PASSWORD), "{}", ran.output());
        ran
    }
}

/// The script of job `j`, which sends the pipe-delimited file `in.txt` to table `t`.
///
/// Change it with `Job { reader: "SkipRows = 1", ..Job::new("LOAD", INSERT) }`.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub operator: &'a str,
    /// What stands between APPLY and TO OPERATOR.
    pub apply: &'a str,
    /// Names with blanks between them. Each is a VARCHAR(40).
    pub fields: &'a str,
    pub file: &'a str,
    /// More attributes for the file reader.
    pub reader: &'a str,
    /// More attributes for the operator.
    pub attributes: &'a str,
    pub instances: usize,
    /// What follows the SELECT's FROM, such as a WHERE.
    pub filter: &'a str,
}

impl<'a> Job<'a> {
    pub const fn new(operator: &'a str, apply: &'a str) -> Self {
        let (fields, file) = ("k v", "in.txt");
        Self { operator, apply, fields, file, reader: "", attributes: "", instances: 1, filter: "" }
    }
}

impl Display for Job<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { operator, apply, file, instances, filter, .. } = self;
        let more = |text: &str| if text.is_empty() { String::new() } else { format!(", {text}") };
        let (reader, attributes) = (more(self.reader), more(self.attributes));
        let fields = self.fields.split(' ').map(|name| format!("{name} VARCHAR(40)"));
        let fields = fields.collect::<Vec<_>>().join(", ");
        let needs_target =
            matches!(*operator, "LOAD" | "UPDATE") && !attributes.contains("TargetTable");
        let target = if needs_target { ", TargetTable = 't'" } else { "" };
        write!(
            formatter,
            "DEFINE JOB j (
  DEFINE SCHEMA record ({fields});
  DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA record
  ATTRIBUTES (FileName = '{file}', Format = 'Delimited'{reader});
  DEFINE OPERATOR loader TYPE {operator} SCHEMA *
  ATTRIBUTES (UserName = 'etl', UserPassword = '{PASSWORD}'{target}{attributes});
  APPLY {apply}
  TO OPERATOR (loader[{instances}])
  SELECT * FROM OPERATOR (reader) {filter};
);
"
        )
    }
}
