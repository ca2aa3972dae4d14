//! `history` and `status`.

use std::fs;
use std::process::Stdio;

use super::json;
use crate::faults::{BAG, Running, files};
use crate::site::{INSERT, Job, KEYED_TABLE, Ran, Site};

/// Each run as `job status`, the latest first.
fn runs(site: &Site) -> Vec<String> {
    let history = json(site, &["history"]);
    let runs = history["runs"].as_array().unwrap().iter();
    runs.map(|run| format!("{} {}", run["job"].as_str().unwrap(), run["status"])).collect()
}

#[test]
fn every_run_that_may_write_is_listed_until_it_is_old() {
    let site = Site::new();
    site.write("query.sql", "SEL 1;").pintail(&["run", "query.sql"]).exits(0);
    assert_eq!(files(&site, ""), ["query.sql"]);
    site.sql(KEYED_TABLE);
    site.load(Job::new("UPDATE", INSERT), "1|a x|b").exits(0);
    site.load(Job::new("UPDATE", INSERT), "2|b").exits(12);
    site.run("DEFINE JOB typo (", &[]).exits(8);
    site.write("tidy.btq", ".LOGON h/u,p\nDROP TABLE t_ET;\nDEL t;\nDROP TABLE gone;\n.QUIT 3");
    site.pintail(&["run", "tidy.btq"]).exits(3);
    let before = fs::read(site.database()).unwrap();
    site.pintail(&["run", "query.sql"]).exits(0);
    assert_eq!(runs(&site), ["tidy 3", "typo 8", "j 12", "j 0"]);
    assert!(fs::read(site.database()).unwrap() == before);

    let history = json(&site, &["history"]);
    let (tidy, load) = (&history["runs"][0], &history["runs"][3]);
    assert_eq!(tidy["deleted"], 1);
    assert!(tidy["warnings"].to_string().contains("gone"), "{tidy}");
    assert_eq!([&load["read"], &load["inserted"], &load["rejected"]], [2, 1, 1]);
    assert_eq!(load["files"][0]["name"], "in.txt");
    site.pintail(&["history", "j"]).exits(0).says("error: table `t_ET` already exists");

    site.pintail(&["errors", "--history"]).says("x|b");
    site.duck(
        "UPDATE _pintail.runs SET recorded = recorded - INTERVAL 9 DAY;
         UPDATE _pintail.reject_groups SET retired = retired - INTERVAL 9 DAY",
    );
    site.pintail(&["run", "tidy.btq", "--keep-history", "8"]).exits(3);
    assert_eq!(runs(&site), ["tidy 3"]);
    assert_eq!(site.query("SELECT count(*) FROM _pintail.rejects"), ["0"]);
}

#[test]
fn an_odd_night_stands_out() {
    let site = Site::new();
    site.sql(BAG);
    for records in ["1|a 1|b 1|c", "2|a 2|b 2|c", "3|a 3|b 3|c", "4|a"] {
        site.load(Job::new("STREAM", INSERT), records).exits(0);
    }
    let table = site.pintail(&["history", "j"]).exits(0).stdout;
    let marked: Vec<_> = table.lines().map(|line| line.contains("usually reads 3")).collect();
    assert_eq!(marked, [false, false, true, false, false, false], "{table}");
}

#[test]
fn status_shows_who_runs_and_who_waits_and_a_kill_stays_in_the_history() {
    let site = Site::new();
    site.sql(BAG);
    site.write("first.tpt", Job { file: "/dev/stdin", ..Job::new("UPDATE", INSERT) }.to_string());
    site.records("in.txt", "1|a").write("second.tpt", Job::new("STREAM", INSERT).to_string());
    let has = |index: usize, field: &str, value: &str| {
        json(&site, &["status"])["jobs"][index][field] == value
    };
    let mut first =
        Running::start(site.command(&["tbuild", "-f", "first.tpt"]).stdin(Stdio::piped()));
    first.wait_until(|| has(0, "file", "/dev/stdin"));

    let unnamed = site.pintail(&["tbuild", "-f", "second.tpt"]).exits(12);
    unnamed.says("first.tpt is still running").says("second.tpt would").says("-j second");
    let mut second = Running::start(&mut site.command(&["run", "second.tpt"]));
    second.wait_until(|| has(1, "state", "waiting"));
    site.pintail(&["status"]).exits(0).says("running").says("the database is held by");
    first.signal(libc::SIGKILL);
    second.finish().exits(0);

    Ran::of(&mut site.command(&["status"])).exits(0).says("No job is running");
    let statuses: Vec<_> =
        runs(&site).iter().map(|run| run.rsplit(' ').next().unwrap().to_owned()).collect();
    assert_eq!(statuses, ["0", "12", "null"]);
    assert!(!site.path("pintail.duckdb.runs").exists());
}

#[test]
fn the_report_has_warnings_and_tbuild_shows_the_first_rejects() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.records("in.txt", "1|a oops|b").write("job.tpt", Job::new("STREAM", INSERT).to_string());
    site.write("pintail.toml", "strict = true\nreport = 'report.json'");
    site.pintail(&["tbuild", "-f", "job.tpt", "j"]).exits(4).says("line 2  k 'oops'");
    let report: serde_json::Value = serde_json::from_str(&site.read("report.json")).unwrap();
    assert!(report["warnings"].to_string().contains("1 rejected record"), "{report}");
}

#[test]
fn a_duckdb_habit_gets_teradatas_spelling() {
    let site = Site::new();
    for (habit, help) in [
        ("SELECT 1::INT", "CAST(x AS"),
        ("CREATE TABLE IF NOT EXISTS t (k INT)", "3803"),
        ("DESCRIBE t", "HELP TABLE"),
        ("SHOW TABLES", "HELP DATABASE"),
    ] {
        site.pintail(&["sql", habit]).exits(8).says(help);
    }
}
