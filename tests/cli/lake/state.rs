//! Pintail's own state on a lake: restarts, rejects, history and status.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::faults::{BAG, BATCH, Running};
use crate::operating::json;
use crate::site::{INSERT, Job, Ran, Site};

/// The same lake from another folder, with nothing else in common.
fn elsewhere(site: &Site, arguments: &[&str]) -> Command {
    let mut command = site.command(arguments);
    std::fs::create_dir_all(site.path("elsewhere")).unwrap();
    command.current_dir(site.path("elsewhere")).env("TMPDIR", site.path("elsewhere"));
    command
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_failed_job_is_listed_and_goes_on_where_it_stopped() {
    let site = Site::lake();
    site.sql(BAG);
    let job = Job { attributes: "ErrorLimit = 1", ..Job::new("STREAM", INSERT) };
    site.records("in.txt", "1|a 2|b 3|c 4|d x|e y|f").write("job.tpt", job.to_string());
    Ran::of(site.command(&["run", "job.tpt"]).env(BATCH, "2")).exits(12);
    Ran::of(&mut elsewhere(&site, &["jobs"])).exits(0).says("j ");

    site.run(Job::new("STREAM", INSERT), &[]).exits(0).says("estart");
    assert_eq!(site.rows("t"), ["1|a", "2|b", "3|c", "4|d"]);
    assert_eq!(json(&site, &["errors"])["tables"][0]["count"], 2);
    site.pintail(&["jobs"]).says("No job is unfinished");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn rejects_keep_placeholders_follow_their_table_and_are_replayed_from_the_history() {
    let site = Site::lake();
    site.sql(BAG);
    let attributes = "ErrorTable = 'e', LogTable = 'log'";
    let job = Job { file: "{SNAPSHOT_ID}.txt", attributes, ..Job::new("STREAM", INSERT) };
    site.records(job.file, "1|a {DATA_PATH}|b 3|too_long");
    site.run(job, &["-j", "it's {DATA_PATH}"]).exits(0);
    site.sql("RENAME TABLE e TO kept");
    site.pintail(&["errors"]).says("in kept").says("{SNAPSHOT_ID}.txt:2").says("{DATA_PATH}|b");
    site.pintail(&["errors", "--altered"]).says("{SNAPSHOT_ID}.txt:3  'too_long'");
    site.pintail(&["errors", "--clear", "--export", "mend.txt"]).says("Dropped kept");

    site.write("mend.txt", site.read("mend.txt").replace("{DATA_PATH}", "2"));
    let replay = ["errors", "t", "--history", "--replay", "mend.txt"];
    site.pintail(&replay).exits(0);
    site.pintail(&replay).exits(0).says("already");
    assert_eq!(site.rows("t"), ["1|a", "2|b", "3|too_l"]);
    assert_eq!(json(&site, &["history", "it's {DATA_PATH}"])["runs"][0]["rejected"], 1);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn another_machine_sees_progress_and_then_a_kill_or_a_signal() {
    let site = Site::lake();
    site.sql(BAG);
    site.write("job.tpt", Job { file: "/dev/stdin", ..Job::new("STREAM", INSERT) }.to_string());
    let asked = |command: &str| -> serde_json::Value {
        let ran = Ran::of(&mut elsewhere(&site, &[command, "--format", "json"])).exits(0);
        serde_json::from_str(&ran.stdout).unwrap()
    };
    for signal in [libc::SIGKILL, libc::SIGTERM] {
        let mut command = site.command(&["run", "job.tpt", "--fresh"]);
        let mut job = Running::start(command.stdin(Stdio::piped()));
        let (process, mut input) = (job.child().id(), job.child().stdin.take().unwrap());
        input.write_all(b"1|a\n").unwrap();
        job.wait_until(|| {
            let shown = &asked("status")["jobs"][0];
            shown["file"] == "/dev/stdin" && shown["process"] == process
        });
        job.signal(signal);
    }
    assert_eq!(asked("status")["jobs"], serde_json::json!([]));
    let runs = &asked("history")["runs"];
    assert!(
        runs[0]["status"] == 12 && runs[1]["status"].is_null() && runs[1]["job"] == "j",
        "{runs}"
    );
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn jobs_make_the_state_together_and_none_aborts_another() {
    let site = Site::lake();
    let tables = ["a", "b", "c"];
    site.duck(&tables.map(|name| format!("CREATE TABLE {name} (k INTEGER, v VARCHAR);")).concat());
    site.records("in.txt", "1|a x|b 2|c y|d 3|e z|f");
    let jobs = tables.map(|name| {
        let apply = INSERT.replace(" t ", &format!(" {name} "));
        site.write(name, Job::new("STREAM", &apply).to_string());
        Running::start(site.command(&["run", name, "-j", name]).env(BATCH, "2"))
    });
    jobs.into_iter().for_each(|job| drop(job.finish().exits(0)));
    let rejects = json(&site, &["errors"]);
    for (index, name) in tables.into_iter().enumerate() {
        assert_eq!(site.rows(name), ["1|a", "2|c", "3|e"]);
        assert_eq!(rejects["tables"][index]["count"], 3);
    }

    site.duck("CREATE OR REPLACE VIEW _pintail.format AS SELECT 99 AS version");
    site.pintail(&["jobs"]).exits(12).says("upgrade Pintail");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_paused_load_keeps_what_a_lake_would_change() {
    let site = Site::lake();
    site.sql("CREATE MULTISET TABLE t (k INTEGER, v VARCHAR(40)) NO PRIMARY INDEX");
    let apply = "('INSERT INTO t VALUES (:k, TRIM(CAST(:v AS VARCHAR(30))));')";
    let script = |attributes| {
        let script = Job { attributes, ..Job::new("UPDATE", apply) }.to_string();
        script.replace("v VARCHAR(40)", "v INTERVAL HOUR(4) TO SECOND(6)")
    };
    site.load(script("PauseAcq = 'Yes'"), "1|-2000:00:00.000001 {DATA_PATH}|1:00:00").exits(0);
    site.pintail(&["jobs"]).says("PauseAcq keeps 2 records for t");
    site.load(script(""), "2|1:02:03").exits(0);
    assert_eq!(site.rows("t"), ["1|-2000:00:00.000001", "2|1:02:03.000000"]);
    site.pintail(&["errors"]).says("{DATA_PATH}|1:00:00");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_file_is_known_on_another_machine_until_its_table_is_empty() {
    let site = Site::lake();
    site.sql(BAG);
    let job = Job::new("STREAM", INSERT);
    site.load(job, "1|a").exits(0);
    site.records("elsewhere/in.txt", "1|a");
    let again = || Ran::of(&mut elsewhere(&site, &["run", "../job.tpt", "-j", "other", "--once"]));
    again().exits(0).says("is skipped: job `j`");
    site.sql("DELETE FROM t");
    again().exits(0);
    again().exits(0).says("is skipped: job `other`");
    assert_eq!(site.rows("t"), ["1|a"]);
}

/// Maintains the lake as on a day when the halves that are written today rest, or the others do.
fn maintain(site: &Site, todays_rest: bool, flags: &[&str]) {
    let today = jiff::Timestamp::now().as_second() / (24 * 60 * 60);
    let day = (today / 5 + if todays_rest { 1 } else { 2 }) * 5 + 2;
    let mut command = site.command(&[&["lake", "maintain"], flags].concat());
    Ran::of(command.env("PINTAIL_TEST_DAYS_LATER", (day - today).to_string())).exits(0);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn maintenance_removes_what_is_out_of_date_and_disturbs_no_job() {
    let site = Site::lake();
    site.sql(BAG);
    let count = |rows: &str| site.query(&format!("SELECT count(*) FROM _pintail.{rows}")).concat();
    site.load(Job::new("UPDATE", INSERT), "1|too_long x|b").exits(0);
    site.sql("DROP TABLE t_ET");
    // As if the job had also run five days ago.
    site.duck("INSERT INTO _pintail.log_0 FROM _pintail.log_1; INSERT INTO _pintail.log_1 FROM _pintail.log_0");

    site.records("in.txt", "2|c");
    let mut command = site.command(&["run", "job.tpt", "-j", "open"]);
    let before_its_data = Running::suspended_at(&mut command, 3).unwrap();
    let halves = || ["log_0", "log_1"].map(|half| count(half).parse::<u64>().unwrap());
    let before = halves();
    maintain(&site, false, &["--wait", "0"]);
    assert_eq!(halves().iter().zip(before).filter(|(now, then)| *now < then).count(), 1);
    before_its_data.signal(libc::SIGCONT).exits(0);
    site.pintail(&["errors", "--history"]).says("x|b");

    site.duck(
        "CALL postgres_execute('server', $$UPDATE pintail_runs SET recorded = recorded - interval '2 days'$$)",
    );
    maintain(&site, true, &["--keep-history", "1"]);
    maintain(&site, false, &[]);
    assert_eq!([count("rejects"), count("originals")], ["0", "1"]);
    let kinds = "SELECT DISTINCT regexp_extract(address, '\"kind\":\"(\\w+)', 1) FROM _pintail.log WHERE value NOTNULL ORDER BY 1";
    assert_eq!(site.query(kinds), ["loaded", "original_group"]);
    assert_eq!(json(&site, &["history"])["runs"], serde_json::json!([]));
    site.run(Job::new("UPDATE", INSERT), &["--once"]).exits(0).says("is skipped");
    assert_eq!(site.rows("t"), ["1|too_l", "2|c"]);
}
