//! Input that changes is loaded exactly once, or the job fails and names it.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use crate::faults::{BAG, BATCH, Running, STOP, files, on_every_core, setting};
use crate::site::{INSERT, Job, Ran, Site};

const FILE: &str = "drop/a.txt";
const FIRST: &str = "1|a\n2|b\n3|c\n";

#[derive(Clone, Copy, Debug)]
enum Change {
    Grown,
    CutShort,
    /// To the same length, with its time put back.
    Rewritten,
    /// By a longer copy, as rsync does it.
    Replaced,
}

impl Change {
    const ALL: [Self; 4] = [Self::Grown, Self::CutShort, Self::Rewritten, Self::Replaced];

    fn make(self, site: &Site, name: &str) {
        let (path, content) = (site.path(name), fs::read(site.path(name)).unwrap());
        let mut file = fs::File::options().write(true).open(&path).unwrap();
        let (longer, time) =
            ([&content[..], b"4|d\n"].concat(), file.metadata().unwrap().modified());
        match self {
            Self::Grown => file.write_all(&longer),
            Self::CutShort => file.set_len(content.len() as u64 / 3 * 2),
            Self::Rewritten => file.write_all(b"7|z").and_then(|()| file.set_modified(time?)),
            Self::Replaced => fs::rename(site.write("next", longer).path("next"), path),
        }
        .unwrap();
    }
}

/// Returns false if the job has no such point.
fn change_at(site: &Site, point: usize, change: Change) -> bool {
    let mut command = site.command(&["run", "job.tpt"]);
    let Some(job) = Running::suspended_at(command.env(BATCH, "2"), point) else { return false };
    if !site.path(FILE).exists() {
        return false;
    }
    change.make(site, FILE);
    let (second, mut ran) = (site.read(FILE), job.signal(libc::SIGCONT));
    let occasion = format!("{change:?} at point {point} of\n{}", site.read("job.tpt"));
    if ran.status != Some(0) {
        ran.exits(12).says("a.txt");
        ran = site.pintail(&["run", "job.tpt"]);
    }
    let loaded: String = site.rows("t").iter().map(|row| format!("{row}\n")).collect();
    let is_loaded = |content: &str| {
        loaded.lines().count() == content.lines().count()
            && content.lines().all(|it| loaded.contains(it))
    };
    if ran.status != Some(0) {
        ran.exits(12).says("a.txt");
        assert!(FIRST.starts_with(&loaded), "{loaded}after {occasion}");
    } else if site.path("done").exists() {
        assert_eq!((files(site, "drop").len(), files(site, "done").len()), (0, 1), "{occasion}");
        assert!(is_loaded(&site.read("done/a.txt")), "{loaded}after {occasion}");
    } else {
        assert!(is_loaded(FIRST) || is_loaded(&second), "{loaded}after {occasion}");
    }
    true
}

/// `PINTAIL_CHANGES=4` makes every change at every point, and not one at each in turn.
#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no stop points")]
fn a_file_may_change_at_any_commit_or_move() {
    let empty = Site::new();
    empty.sql(BAG);
    let archive = "ArchiveDirectoryPath = 'done'";
    let jobs = [
        Job { file: "drop/*.txt", reader: archive, ..Job::new("STREAM", INSERT) },
        Job { file: "drop/*.txt", reader: archive, ..Job::new("UPDATE", INSERT) },
        Job { file: "list", reader: "FileList = 'Y'", ..Job::new("STREAM", INSERT) },
        Job { file: FILE, ..Job::new("LOAD", INSERT) },
    ];
    let (next, changes) = (AtomicUsize::new(0), setting("PINTAIL_CHANGES", 1) as usize);
    on_every_core(|| {
        while let Some((index, job)) =
            jobs.iter().enumerate().nth(next.fetch_add(1, Ordering::Relaxed))
        {
            let has_point = |point: &usize| {
                (0..changes).all(|turn| {
                    let site = empty.with_same_tables();
                    site.write("job.tpt", job.to_string()).write(FILE, FIRST).write("list", FILE);
                    if job.reader == archive {
                        site.folder("done");
                    }
                    change_at(&site, *point, Change::ALL[(point + index + turn) % 4])
                })
            };
            assert!((1..).take_while(has_point).count() >= 5);
        }
    });
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no stop points")]
fn a_file_that_changes_while_it_is_read_loads_nothing() {
    let empty = Site::new();
    empty.sql(BAG);
    let plain = format!("1|{:38}\n", "a").repeat(200_000).into_bytes();
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::none());
    gzip.write_all(&plain).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("in", stored).and_then(|()| Ok(zip.write_all(&plain)?)).unwrap();
    let (gzip, zip) = (gzip.finish().unwrap(), zip.finish().unwrap().into_inner());
    for (file, content, operator, change) in [
        ("in.txt", &plain, "LOAD", Change::CutShort),
        ("in.txt", &plain, "INSERTER", Change::Replaced),
        ("in.gz", &gzip, "UPDATE", Change::Rewritten),
        ("in.zip", &zip, "UPDATE", Change::Grown),
    ] {
        let site = empty.with_same_tables();
        site.write(file, content)
            .write("job.tpt", Job { file, ..Job::new(operator, INSERT) }.to_string());
        // The first commit makes the error tables, once the first block has come.
        let mut command = site.command(&["run", "job.tpt", "--threads", "1"]);
        let job = Running::suspended_at(&mut command, 1).unwrap();
        change.make(&site, file);
        job.signal(libc::SIGCONT)
            .exits(12)
            .says(&format!("{file} changed while it was being read"));
        assert!(site.rows("t").is_empty());
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no stop points")]
fn a_job_killed_after_its_last_commit_is_unfinished() {
    let site = Site::new();
    site.sql(BAG);
    site.records("in.txt", "1|a").write("job.tpt", Job::new("LOAD", INSERT).to_string());
    // Each of three commits has a point on either side, and the exit has the last.
    assert_eq!(Ran::of(site.command(&["run", "job.tpt"]).env(STOP, "7")).status, None);
    site.pintail(&["jobs"]).says("Steps done");
    site.records("in.txt", "2|b").pintail(&["run", "job.tpt"]).exits(12).says("in.txt");
    site.records("in.txt", "1|a").pintail(&["run", "job.tpt"]).exits(0);
    site.pintail(&["jobs"]).says("No job is unfinished");
    assert_eq!(files(&site, ""), ["in.txt", "job.tpt", "pintail.duckdb"]);
    site.pintail(&["run", "job.tpt"]).exits(12).says("2636");
    assert_eq!(site.rows("t"), ["1|a"]);
}

/// Loads what `reader` names, does `then`, and fails until the folder `out` exists.
fn stopped_after(site: &Site, reader: &str, then: &str) {
    let script = format!(
        "DEFINE JOB j (DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(5));
         STEP put (APPLY {INSERT} TO OPERATOR ($STREAM) SELECT * FROM OPERATOR ($FILE_READER(s) ATTR ({reader})););
         {then}
         STEP get ({}););",
        export("out/t.txt")
    );
    site.sql(BAG);
    site.run(script, &[]).exits(12).says("out/t.txt");
    site.folder("out");
}

fn export(file: &str) -> String {
    format!(
        "APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = '{file}'))
         SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SEL k + 1 AS k, v FROM t;'));"
    )
}

#[test]
fn a_restart_skips_a_step_only_if_its_files_hold_no_other_data() {
    let refuses =
        |site: &Site, file| site.pintail(&["run", "job.tpt"]).exits(12).says(file).says("-s get");

    let site = Site::new();
    stopped_after(site.records("in.txt", "1|a"), "FileName = 'in.txt'", "");
    refuses(site.records("in.txt", "2|b"), "in.txt");
    refuses(site.records("in.txt", "1|a 2|b"), "in.txt");
    site.records("in.txt", "1|a").pintail(&["run", "job.tpt"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a"]);

    let site = Site::new();
    stopped_after(site.records("mon.txt", "1|a"), "FileName = '*.txt'", "");
    fs::remove_file(site.path("mon.txt")).unwrap();
    refuses(site.records("tue.txt", "2|b"), "tue.txt");
    site.pintail(&["run", "job.tpt", "-s", "get"]).exits(0);

    let site = Site::new();
    site.records("a", "1|a").records("b", "2|b");
    stopped_after(site.write("list", "a"), "FileName = 'list', FileList = 'Y'", "");
    refuses(site.write("list", "b"), "list");
}

#[test]
fn a_restart_cannot_vouch_for_a_pipe() {
    let site = Site::new();
    Ran::of(site.program("mkfifo").arg("feed")).exits(0);
    let pipe = site.path("feed");
    std::thread::spawn(move || fs::write(pipe, "1|a\n"));
    stopped_after(&site, "FileName = 'feed'", "");
    site.pintail(&["run", "job.tpt"]).exits(12).says("the pipe feed");
    site.pintail(&["run", "job.tpt", "-s", "get"]).exits(0);
}

#[test]
fn what_the_job_wrote_itself_is_no_changed_input() {
    let command = "APPLY TO OPERATOR ($OS_COMMAND ATTR (OsCmd = 'echo done > in.txt'));";
    for work in [command, &export("in.txt")] {
        let site = Site::new();
        stopped_after(
            site.records("in.txt", "1|a"),
            "FileName = 'in.txt'",
            &format!("STEP tidy ({work});"),
        );
        let own = site.read("in.txt");
        site.records("in.txt", "9|z").pintail(&["run", "job.tpt"]).exits(12).says("in.txt");
        site.write("in.txt", own).pintail(&["run", "job.tpt"]).exits(0);
    }
}

#[test]
fn an_active_scan_takes_only_the_rest_of_a_file_that_grows() {
    let site = Site::new();
    site.records(FILE, "1|a").sql(BAG);
    let reader = "VigilElapsedTime = 10, VigilWaitTime = 0";
    let job =
        Job { file: "drop/*", reader, attributes: "ErrorLimit = 1", ..Job::new("STREAM", INSERT) };
    site.write("job.tpt", job.to_string());
    let mut running = Running::start(&mut site.command(&["run", "job.tpt"]));
    running.wait_until(|| site.sql("SEL v || '!' FROM t").stdout.contains("a!"));
    fs::rename(site.records("next", "1|a 2|b x|c").path("next"), site.path(FILE)).unwrap();
    running.finish().exits(12).says("ErrorLimit");
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
}

#[test]
fn a_restart_checks_the_large_objects_of_committed_records_only() {
    let site = Site::new();
    site.sql("CREATE MULTISET TABLE t (k INTEGER, v CLOB)");
    site.records("in.txt", "1|one x|two 3|three")
        .write("one", "a")
        .write("two", "b")
        .write("three", "c");
    let job = Job { attributes: "ErrorLimit = 1", ..Job::new("STREAM", INSERT) };
    let job = job.to_string().replace("v VARCHAR(40)", "v CLOB AS DEFERRED BY NAME");
    site.run(&job, &[]).exits(12).says("ErrorLimit");
    site.write("one", "A").write("three", "C").run(&job, &[]).exits(12).says("has read one");
    site.write("one", "a").run(&job, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "3|C"]);
}
