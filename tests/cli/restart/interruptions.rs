//! Signals, a full disk and files that cannot be read stop a job cleanly and restartably.

use std::fs;
use std::io::Write;

use flate2::write::GzEncoder;

use crate::faults::{BAG, BATCH, Running, files};
use crate::site::{BINARY, INSERT, Job, Ran, Site};

const RECORDS: usize = 20_000;

/// One record in four is bad.
fn feed() -> String {
    let mark = |key| if key % 4 == 0 { "x" } else { "" };
    (0..RECORDS).map(|key| format!("{key}{}|{:x}\n", mark(key), key * 31)).collect()
}

fn site(job: Job) -> Site {
    let site = Site::new();
    site.write("job.tpt", job.to_string()).write(job.file, feed()).sql(BAG);
    site
}

#[track_caller]
fn restart_loads_each_record_once(site: &Site, job: Job) {
    assert!(files(site, "").iter().all(|name| !name.contains(".tmp")), "{:?}", files(site, ""));
    site.pintail(&["run", "job.tpt"]).exits(0);
    let counts = |column: &str, table: &str| {
        site.query(&format!("SELECT count(*), count(DISTINCT {column}) FROM {table}")).concat()
    };
    let errors = if job.operator == "STREAM" { "j_ET" } else { "t_ET" };
    assert_eq!(counts("k", "t"), format!("{0}|{0}", RECORDS / 4 * 3));
    assert_eq!(counts("SourceSeq", errors), format!("{0}|{0}", RECORDS / 4));
    assert_eq!(files(site, ""), [job.file, "job.tpt", "pintail.duckdb"]);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build cannot be slowed by small batches")]
fn a_signal_stops_a_job_so_that_it_can_restart() {
    for (operator, signal) in [("STREAM", libc::SIGINT), ("UPDATE", libc::SIGTERM)] {
        let job = Job::new(operator, INSERT);
        let site = site(job);
        let mut running = Running::start(site.command(&["run", "job.tpt"]).env(BATCH, "1"));
        running.wait_until(|| site.path("pintail.duckdb.wal").exists());
        running.signal(signal).exits(12).says("interrupted");
        restart_loads_each_record_once(&site, job);
    }
}

#[test]
fn a_full_disk_fails_the_job_with_its_cause() {
    for operator in ["STREAM", "UPDATE"] {
        let job = Job::new(operator, INSERT);
        let site = site(job);
        // A limit on the size of files makes writes fail as a full disk does.
        let limited = "trap '' XFSZ; ulimit -f 200; exec \"$0\" run job.tpt";
        let mut command = site.program("sh");
        Ran::of(command.args(["-c", limited, BINARY]).env(BATCH, "1000"))
            .exits(12)
            .says("File too large");
        restart_loads_each_record_once(&site, job);
    }
}

#[test]
fn a_file_that_is_cut_short_or_gone_fails_the_job_until_it_is_back() {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(feed().as_bytes()).unwrap();
    let packed = encoder.finish().unwrap();
    for operator in ["STREAM", "UPDATE"] {
        let job = Job { file: "in.gz", ..Job::new(operator, INSERT) };
        let site = site(job);
        site.write(job.file, &packed[..packed.len() / 2]);
        Ran::of(site.command(&["run", "job.tpt"]).env(BATCH, "1000")).exits(12).says(job.file);
        fs::remove_file(site.path(job.file)).unwrap();
        site.pintail(&["run", "job.tpt"]).exits(12).says(job.file);
        site.write(job.file, &packed);
        restart_loads_each_record_once(&site, job);
    }
}

#[test]
fn a_checkpoint_sums_the_errors_of_all_instances() {
    let job = Job { attributes: "ErrorLimit = 2", instances: 2, ..Job::new("STREAM", INSERT) };
    let site = Site::new();
    site.write("job.tpt", job.to_string()).sql(BAG);
    Ran::of(site.program("mkfifo").arg(job.file)).exits(0);
    let running = Running::start(&mut site.command(&["run", "job.tpt", "-z", "1"]));
    // The input never ends and no instance has two errors, so only a checkpoint can stop the job.
    let mut pipe = fs::File::create(site.path(job.file)).unwrap();
    pipe.write_all(b"x|a\ny|b\n").unwrap();
    let was_closed = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        pipe.write_all(b"1|c\n").is_err()
    });
    assert!(was_closed);
    running.finish().exits(12).says("2 error rows together");
}
