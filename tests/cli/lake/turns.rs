//! Writers of one table take turns, and nobody else waits.

use std::fs::File;
use std::io::Write;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use crate::faults::{BAG, Running};
use crate::site::{INSERT, Job, KEYED_TABLE, Site, UPSERT};

const COUNTERS: &str = "CREATE TABLE t (k INTEGER NOT NULL, v INTEGER) UNIQUE PRIMARY INDEX (k);
    CREATE TABLE u (k INTEGER NOT NULL, v INTEGER) UNIQUE PRIMARY INDEX (k);
    INSERT INTO t VALUES (1, 0); INSERT INTO u VALUES (1, 0);";

/// Runs a BTEQ script up to the end of `before`. `go_on` lets it run `after`.
fn paused(site: &Site, name: &str, before: &str, after: &str) -> Running {
    paused_with(site, |arguments| site.command(arguments), name, before, after)
}

pub fn paused_with(
    site: &Site,
    command: impl Fn(&[&str]) -> Command,
    name: &str,
    before: &str,
    after: &str,
) -> Running {
    let pause = format!(".OS touch {name}.paused; until [ -e {name}.go ]; do sleep 0.02; done");
    let script = format!("{name}.bteq");
    site.write(&script, format!("{before}\n{pause}\n{after}\n"));
    let mut running = Running::start(&mut command(&["run", &script]));
    running.wait_until(|| site.path(format!("{name}.paused")).exists());
    running
}

pub fn go_on(site: &Site, name: &str) {
    site.write(format!("{name}.go"), "");
}

/// Starts a command, and returns once it says that it waits for `table`.
fn waiting(site: &Site, arguments: &[&str], table: &str) -> Running {
    let log = format!("{}.log", fastrand::u64(..));
    let mut command = site.command(arguments);
    let mut running = Running::logged(command.stderr(File::create(site.path(&log)).unwrap()));
    running.wait_until(|| site.read(&log).contains(&format!("Waiting for table `{table}`")));
    running
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn every_way_to_a_held_table_waits_and_nothing_else_does() {
    let site = Site::lake();
    site.sql(&format!(
        "{COUNTERS} CREATE VIEW w AS SELECT k, v FROM t;
         CREATE TABLE child (k INTEGER REFERENCES t (k));
         CREATE GLOBAL TEMPORARY TABLE g (k INTEGER);
         CREATE MACRO m AS (DELETE FROM t;);
         CREATE PROCEDURE p (IN text VARCHAR(99)) BEGIN EXECUTE IMMEDIATE text; END;"
    ));
    let own = "CREATE VOLATILE TABLE own (k INTEGER);";
    let changes = "UPDATE t SET v = v + 1;\nDELETE FROM own;\nDELETE FROM g;";
    let holder = paused(&site, "holder", &format!("{own}\nBT;\n{changes}"), "ET;");

    let at_once = |sql: &str| site.pintail(&["sql", "--wait", "0", sql]);
    at_once("SELECT v + 40 FROM t").exits(0).says("40");
    at_once(
        "CREATE VOLATILE TABLE own AS (SELECT * FROM t) WITH DATA ON COMMIT PRESERVE ROWS;
         DELETE FROM own; DELETE FROM g; UPDATE u SET v = 7; CREATE TABLE other.n (k INTEGER)",
    )
    .exits(0);
    let ways = [
        "UPDATE w SET v = 9",
        "INSERT INTO child VALUES (1)",
        "EXEC m",
        "CALL p('DELETE FROM t')",
        "RENAME TABLE t TO s",
    ];
    for sql in ways {
        at_once(sql).exits(12).says("[table-locked]");
    }

    site.records("in.txt", "1|5 2|5").write("job.tpt", Job::new("UPDATE", super::SUMS).to_string());
    let load = waiting(&site, &["run", "job.tpt"], "t");
    waiting(&site, &["sql", "DELETE FROM t"], "t").signal(libc::SIGTERM).exits(12);
    site.pintail(&["run", "job.tpt"]).exits(12).says("job `j` is still running");
    go_on(&site, "holder");
    holder.finish().exits(0);
    load.finish().exits(0);
    assert_eq!(
        (site.rows("t"), site.rows("u")),
        (vec!["1|6".into(), "2|5".into()], vec!["1|7".into()])
    );
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_transaction_takes_all_the_tables_that_its_script_names_before_it_begins() {
    let site = Site::lake();
    site.sql(COUNTERS);
    let first =
        paused(&site, "first", "BT;\nUPDATE t SET v = v + 1;", "UPDATE u SET v = v + 1;\nET;");
    site.pintail(&["sql", "--wait", "0", "DELETE FROM u"]).exits(12).says("table `u` is held by");
    let other_way = "BT; UPDATE u SET v = v * 10; UPDATE t SET v = v * 10; ET;";
    let second = waiting(&site, &["sql", other_way], "t");
    go_on(&site, "first");
    first.finish().exits(0);
    second.finish().exits(0);
    assert_eq!([site.rows("t"), site.rows("u")], [["1|10"], ["1|10"]]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_table_that_is_reached_too_late_fails_the_transaction() {
    let site = Site::lake();
    site.sql(&format!(
        "{COUNTERS} CREATE PROCEDURE add_to (IN name VARCHAR(9))
         BEGIN CALL DBC.SysExecSQL('UPDATE ' || name || ' SET v = v + 1'); END;"
    ));
    let crossing = |name: &str, own: &str, other: &str| {
        let after = format!("CALL add_to('{other}');\n.IF ERRORCODE = 2631 THEN .QUIT 31\nET;");
        paused(&site, name, &format!("BT;\nCALL add_to('{own}');"), &after)
    };
    let stale = crossing("stale", "t", "u");
    site.sql("UPDATE u SET v = v + 100");
    go_on(&site, "stale");
    stale.finish().exits(31).says("another process has changed table `u`");
    assert_eq!([site.rows("t"), site.rows("u")], [["1|0"], ["1|100"]]);

    let both = [crossing("one", "t", "u"), crossing("two", "u", "t")];
    ["one", "two"].iter().for_each(|name| go_on(&site, name));
    let mut statuses = both.map(|running| running.finish().status);
    statuses.sort();
    assert_eq!(statuses, [Some(0), Some(31)]);
    assert_eq!([site.rows("t"), site.rows("u")], [["1|1"], ["1|101"]]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn plain_appends_run_at_once() {
    let site = Site::lake();
    site.records("in.txt", "2|b").sql(BAG);
    let holder = paused(&site, "holder", "BT;\nINSERT INTO t VALUES (1, 'a');", "ET;");
    site.run(Job::new("STREAM", INSERT), &["--wait", "0"]).exits(0);
    let reads_it = "INSERT INTO t SELECT MAX(k) + 1, 'c' FROM t";
    site.pintail(&["sql", "--wait", "0", reads_it]).exits(12).says("table `t` is held by");
    go_on(&site, "holder");
    holder.finish().exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_session_sees_what_another_process_has_defined_since() {
    let site = Site::lake();
    site.sql(BAG);
    let late = "INSERT INTO t VALUES (1, 'b');\n.QUIT ERRORCODE";
    let session = paused(&site, "session", "INSERT INTO t VALUES (1, 'a');", late);
    site.sql("CREATE UNIQUE INDEX (k) ON t");
    go_on(&site, "session");
    session.finish().says("2803");
    assert_eq!(site.rows("t"), ["1|a"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn an_active_scan_lets_others_write_between_its_passes() {
    let site = Site::lake();
    site.folder("done").records("drop/a.txt", "1|a").sql(KEYED_TABLE);
    let reader = "DirectoryPath = 'drop', ArchiveDirectoryPath = 'done', \
                  VigilElapsedTime = 5, VigilWaitTime = 1";
    site.write("job.tpt", Job { file: "*.txt", reader, ..Job::new("STREAM", UPSERT) }.to_string());
    let mut scan = Running::start(&mut site.command(&["run", "job.tpt"]));
    scan.wait_until(|| site.path("done/a.txt").exists());
    site.pintail(&["sql", "--wait", "20", "DELETE FROM t; INSERT INTO t VALUES (2, 'x')"]).exits(0);
    site.records("b.new", "1|b 2|b");
    std::fs::rename(site.path("b.new"), site.path("drop/b.txt")).unwrap();
    scan.wait_until(|| site.path("done/b.txt").exists());
    assert_eq!(site.rows("t"), ["1|b", "2|b"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_stream_from_a_slow_pipe_commits_by_seconds() {
    let site = Site::lake();
    site.write("job.tpt", Job::new("STREAM", INSERT).to_string()).sql(BAG);
    assert!(site.program("mkfifo").arg("in.txt").status().unwrap().success());
    let stream = Running::start(&mut site.command(&["run", "job.tpt"]));
    let mut pipe = File::create(site.path("in.txt")).unwrap();
    let began = Instant::now();
    for key in 0..10 {
        writeln!(pipe, "{key}|a").unwrap();
        thread::sleep(Duration::from_millis(400));
    }
    drop(pipe);
    stream.finish().exits(0);
    let files = site.query("SELECT DISTINCT filename FROM t").len() as u64;
    assert!(files <= 1 + began.elapsed().as_secs() / 3, "{files} commits");
    assert_eq!(site.rows("t").len(), 10);
}
