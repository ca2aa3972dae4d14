//! What the tests of restart and error handling use to disturb a job and to see what it left.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::site::{Ran, Site};

/// In a debug build, the most records that a batch holds.
pub const BATCH: &str = "PINTAIL_TEST_BATCH";
/// In a debug build, the stop point at which the process aborts, from 1.
pub const STOP: &str = "PINTAIL_TEST_STOP";
/// A table that takes a record twice, so that a repeat shows.
pub const BAG: &str = "CREATE MULTISET TABLE t (k INTEGER, v VARCHAR(5)) NO PRIMARY INDEX";

/// A count or a seed, which a longer run sets through the environment.
pub fn setting(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |text| text.parse().expect(variable))
}

/// Runs a copy of `worker` on each core.
pub fn on_every_core(worker: impl Fn() + Sync) {
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(&worker);
        }
    });
}

/// A command in the background, which does not outlive its test.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self::logged(command.stderr(Stdio::piped()))
    }

    /// Standard error goes where `command` says.
    pub fn logged(command: &mut Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).spawn().unwrap()))
    }

    /// Starts a debug build and waits until it is suspended at that stop point. None if it ends first.
    pub fn suspended_at(command: &mut Command, point: usize) -> Option<Self> {
        let mut running = Self::start(command.env("PINTAIL_TEST_SUSPEND", point.to_string()));
        let events = libc::WSTOPPED | libc::WEXITED | libc::WNOWAIT;
        // SAFETY: all zeros is a valid `siginfo_t`, and WNOWAIT leaves the child to be reaped.
        let event = unsafe {
            let mut event: libc::siginfo_t = std::mem::zeroed();
            assert_eq!(libc::waitid(libc::P_PID, running.child().id(), &mut event, events), 0);
            event.si_code
        };
        (event == libc::CLD_STOPPED).then_some(running)
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    /// The command must still be running when `condition` comes true.
    #[track_caller]
    pub fn wait_until(&mut self, condition: impl Fn() -> bool) {
        let began = Instant::now();
        while !condition() {
            if self.child().try_wait().unwrap().is_some() {
                panic!("it ended too soon:\n{}", Self(self.0.take()).finish().output());
            }
            assert!(began.elapsed() < Duration::from_secs(120), "it never got that far");
            thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn signal(mut self, signal: libc::c_int) -> Ran {
        // SAFETY: no memory is involved, and the id is still the child's, as nothing has reaped it.
        assert_eq!(unsafe { libc::kill(self.child().id() as libc::pid_t, signal) }, 0);
        self.finish()
    }

    pub fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// The lines of every table and file of a site, by name, without what depends on the clock.
#[derive(Debug, PartialEq)]
pub struct Snapshot(pub BTreeMap<String, Vec<String>>);

impl Snapshot {
    pub fn of(site: &Site) -> Self {
        let client = site.reader();
        let texts = |query: &str| client.column(query);
        let mut contents = BTreeMap::new();
        // The number of reject groups depends on the number of runs; the rejects in them do not.
        // What a job has noted for its restart stays until the next one starts.
        let tables = "SELECT schema_name || '.' || table_name FROM duckdb_tables() \
                      WHERE database_name = current_database() \
                      AND table_name NOT IN ('reject_groups', 'steps', 'files', 'appends', 'expectations', \
                      'runs', 'scripts')";
        // A lake has no such tables. It keeps a log, and rejects in parts, which views unite.
        let in_lake = "SELECT DISTINCT schema_name || '.' || table_name FROM duckdb_columns() \
                       WHERE database_name = current_database() \
                       AND (schema_name <> '_pintail' OR table_name IN ('rejects', 'originals'))";
        for table in texts(if site.lake.is_some() { in_lake } else { tables }) {
            let varying = match table.as_str() {
                "_pintail.loaded" => "'loaded'",
                "_pintail.definitions" => "'id', 'created', 'altered'",
                _ => "'LoadStartTime', 'RowInsertTime', 'group_id'",
            };
            let columns = format!("COLUMNS(lambda name: name NOT IN ({varying}))");
            // Those of an attempt that was given up stay there, unseen, until maintenance.
            let is_log = site.lake.is_some() && table.starts_with("_pintail.");
            let columns = if is_log { format!("DISTINCT {columns}") } else { columns };
            let query = format!(
                "SELECT line::VARCHAR FROM (SELECT {columns} FROM {table}) line ORDER BY 1"
            );
            contents.insert(table, texts(&query));
        }
        for name in files(site, "") {
            if !name.starts_with("pintail.duckdb") {
                contents.insert(name.clone(), site.read(&name).lines().map(Into::into).collect());
            }
        }
        Self(contents)
    }

    #[track_caller]
    pub fn must_equal(&self, expected: &Self, occasion: &str) {
        let names = |snapshot: &Self| snapshot.0.keys().cloned().collect::<Vec<_>>();
        assert_eq!(names(self), names(expected), "{occasion}");
        for (name, lines) in &self.0 {
            let wanted = &expected.0[name];
            let same = lines.iter().zip(wanted).take_while(|(a, b)| a == b).count();
            assert_eq!(
                (lines.len(), lines.get(same)),
                (wanted.len(), wanted.get(same)),
                "{occasion}: the length and first differing line of {name}"
            );
        }
    }
}

/// The files in and below `folder`, sorted, as paths from it.
pub fn files(site: &Site, folder: &str) -> Vec<String> {
    let root = site.path(folder);
    let pattern = Path::new(&glob::Pattern::escape(root.to_str().unwrap())).join("**/*");
    let paths = glob::glob(pattern.to_str().unwrap()).unwrap().flatten().filter(|it| it.is_file());
    let mut names: Vec<_> =
        paths.map(|path| path.strip_prefix(&root).unwrap().display().to_string()).collect();
    names.sort();
    names
}

impl Site {
    /// Writes records that are given with blanks between them.
    pub fn records(&self, name: &str, records: &str) -> &Self {
        let lines: String = records.split_whitespace().map(|it| format!("{it}\n")).collect();
        self.write(name, lines)
    }

    /// Runs `script` on `records`, which go to `in.txt`.
    #[track_caller]
    pub fn load(&self, script: impl std::fmt::Display, records: &str) -> Ran {
        self.records("in.txt", records).run(script, &[])
    }

    /// The `SourceSeq|code` of each row in an error table of Update or Stream.
    #[track_caller]
    pub fn codes(&self, table: &str) -> Vec<String> {
        self.query(&format!("SELECT SourceSeq, COLUMNS('ErrorCode$') FROM {table} ORDER BY ALL"))
    }

    pub fn folder(&self, name: &str) -> &Self {
        fs::create_dir_all(self.path(name)).unwrap();
        self
    }
}
