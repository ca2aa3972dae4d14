//! Work on a new lake, in the PostgreSQL server that `.ci/lake` starts.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::bench::Bench;
use crate::feed::{Feed, Shape};
use crate::process::{self, Usage};
use crate::work::{self, Program, Way, Work};

const SERVER: &str = "PINTAIL_TEST_POSTGRES";
const EXTENSIONS: &str = "PINTAIL_TEST_EXTENSIONS";
const PARTS: usize = 8;

#[derive(Clone, Copy)]
pub enum LakeWork {
    Job(Work),
    /// So many INSERTs of one row, each a transaction.
    Commits(usize),
    /// The feed, cut into files, is appended by so many processes of one thread each.
    Shards(Feed, usize),
}

pub fn is_set_up() -> bool {
    [SERVER, EXTENSIONS].iter().all(|name| std::env::var_os(name).is_some())
}

/// Its catalog is dropped with it.
struct Lake<'a> {
    bench: &'a Bench,
    name: String,
}

impl LakeWork {
    pub fn measure(self, bench: &Bench) -> Result<Usage> {
        // The check of the rows wants a file to run in.
        bench.start_from(&bench.database(0)?)?;
        let lake = Lake::new(bench)?;
        let log = bench.scratch.join("output.log");
        let (usage, feed) = match self {
            Self::Job(work) => {
                lake.sql(&work::create_table())?;
                if !work.feed.fills_the_table() {
                    let feed = Feed { shape: Shape::Clean, ..work.feed };
                    process::output(&mut lake.job(Work { way: Way::Load, feed, ..work })?)?;
                }
                (process::time(&mut lake.job(work)?, &log)?, work.feed)
            }
            Self::Commits(count) => {
                lake.sql("CREATE MULTISET TABLE tally (n INTEGER) NO PRIMARY INDEX")?;
                let inserts = "INSERT INTO tally VALUES (1);".repeat(count);
                let usage = process::time(&mut lake.pintail(&["sql", &inserts])?, &log)?;
                let found = lake.sql("SELECT COUNT(*) AS n FROM tally")?;
                let is_whole = found == format!("n\n{count}");
                return if is_whole { Ok(usage) } else { Err(format!("{found} rows").into()) };
            }
            Self::Shards(feed, count) => {
                (process::time(&mut lake.shards(feed, count)?, &log)?, feed)
            }
        };
        let export = Work { way: Way::Export, feed, memory_limit: None };
        process::output(&mut lake.job(export)?)?;
        bench.check(export).map(|()| usage)
    }
}

impl<'a> Lake<'a> {
    fn new(bench: &'a Bench) -> Result<Self> {
        let name = format!("pintail_speed_{:x}", fastrand::u64(..));
        administer(&format!("CREATE DATABASE {name}"))?;
        Ok(Self { bench, name })
    }

    fn lead_here(&self, mut command: Command) -> Result<Command> {
        let address = format!("ducklake:postgres:{} dbname={}", std::env::var(SERVER)?, self.name);
        command.current_dir(&self.bench.scratch).env("PINTAIL_DB", address);
        command
            .env("PINTAIL_DATA_PATH", "lake")
            .env("PINTAIL_EXTENSION_DIR", std::env::var(EXTENSIONS)?);
        Ok(command)
    }

    fn pintail(&self, arguments: &[&str]) -> Result<Command> {
        let mut command = self.bench.pintail(arguments);
        command.args(["--threads", &self.bench.threads.to_string()]);
        self.lead_here(command)
    }

    fn sql(&self, statement: &str) -> Result<String> {
        process::output(&mut self.pintail(&["sql", statement, "--format", "csv"])?)
    }

    fn job(&self, work: Work) -> Result<Command> {
        self.bench.feed_file(work.feed)?;
        fs::write(self.bench.scratch.join("job.tpt"), script(work)?)?;
        self.pintail(&["run", "job.tpt"])
    }

    fn shards(&self, feed: Feed, count: usize) -> Result<Command> {
        let whole = self.bench.feed_file(feed)?;
        let parts = format!("{}-parts", feed.name());
        self.bench.keep(&parts, |folder| split(&whole, folder))?;
        self.sql(&work::create_table().replace(" SET ", " MULTISET ").replace("UNIQUE ", ""))?;
        let job = script(Work { way: Way::Update, feed, memory_limit: None })?
            .replace(&format!("{}.txt", feed.name()), &format!("{parts}/part-*.txt"));
        fs::write(self.bench.scratch.join("job.tpt"), job)?;
        let all = format!(
            "seq {count} | xargs -P {count} -I % \"$0\" run job.tpt --threads 1 --shard %/{count}"
        );
        let mut command = Command::new("sh");
        command.args(["-c", &all]).arg(&self.bench.pintail);
        self.lead_here(command)
    }
}

impl Drop for Lake<'_> {
    fn drop(&mut self) {
        let _ = administer(&format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

fn script(work: Work) -> Result<String> {
    match work.program() {
        Program::Job(script) => Ok(script),
        _ => Err("only a job can run on a lake".into()),
    }
}

fn split(whole: &Path, folder: &Path) -> Result<()> {
    fs::create_dir(folder)?;
    let part = |number| File::create(folder.join(format!("part-{number}.txt"))).map(BufWriter::new);
    let mut parts = (1..=PARTS).map(part).collect::<std::io::Result<Vec<_>>>()?;
    for (number, line) in BufReader::new(File::open(whole)?).lines().enumerate() {
        writeln!(parts[number % PARTS], "{}", line?)?;
    }
    Ok(parts.iter_mut().try_for_each(Write::flush)?)
}

fn administer(statement: &str) -> Result<()> {
    let server = format!("{} dbname=postgres", std::env::var(SERVER)?);
    process::output(Command::new("psql").args(["--no-psqlrc", "-c", statement, &server])).map(drop)
}
