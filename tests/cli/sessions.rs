//! A request means the same whichever command carries it.

use std::fs::File;

use crate::site::{Ran, Site};

fn ddl(site: &Site, requests: &[&str], attributes: &str) -> Ran {
    let groups: Vec<_> =
        requests.iter().map(|it| format!("('{};')", it.replace('\'', "''"))).collect();
    let groups = groups.join(", ");
    site.run(format!("DEFINE JOB j (APPLY {groups} TO OPERATOR ($DDL{attributes}););"), &[])
}

fn bteq(site: &Site, requests: &[&str]) -> Ran {
    site.write("script.btq", requests.join(";\n") + ";\n");
    Ran::of(site.command(&["bteq"]).stdin(File::open(site.path("script.btq")).unwrap()))
}

#[test]
fn each_request_reads_the_clock_once_and_has_the_settings() {
    let requests = [
        "CT t (k INT, s TIMESTAMP(6), d DATE)",
        "INS t (1, CURRENT_TIMESTAMP, NULL); INS t (2, CURRENT_TIMESTAMP, NULL)",
        "INS t (3, CURRENT_TIMESTAMP, CAST('24/03/09' AS DATE FORMAT 'YY/MM/DD'))",
    ];
    for send in [bteq, |site: &Site, requests: &[&str]| ddl(site, requests, "")] {
        let site = Site::new();
        site.write("pintail.toml", "century_break = 50");
        send(&site, &requests).exits(0);
        assert_eq!(site.query("SELECT count(DISTINCT s), max(d) FROM t"), ["2|2024-03-09"]);
    }
}

#[test]
fn abort_ends_its_request() {
    let site = Site::new();
    site.sql("CT t (k INT)");
    let request = "INS t (1); ABORT; INS t (2)";
    bteq(&site, &[request, "INS t (3)"]).exits(8).says("Failure 3514");
    ddl(&site, &[request, "INS t (4)"], "").exits(12).says("put 3514 in ErrorList");
    ddl(&site, &[request, "INS t (4)"], " ATTR (ErrorList = '3514')").exits(0);
    assert_eq!(site.rows("t"), ["3", "4"]);
}

#[test]
fn groups_between_bt_and_et_are_one_transaction_also_on_a_restart() {
    let site = Site::new();
    site.sql("CREATE MULTISET TABLE t (k INT)");
    let requests = ["INS t (1)", "BT", "INS t (2)", "INS u (3)", "ET"];
    ddl(&site, &requests, "").exits(12).says("3807");
    assert_eq!(site.rows("t"), ["1"]);
    site.sql("CT u (k INT)");
    ddl(&site, &requests, "").exits(0);
    assert_eq!(site.rows("t"), ["1", "2"]);
    let excused = ["BT", "DEL t", "DROP TABLE gone", "ET"];
    ddl(&site, &excused, " ATTR (ErrorList = '3807')")
        .exits(0)
        .says("all since BT has been undone");
    assert_ne!(ddl(&site, &["BT", "DEL t"], "").says("still open").status, Some(0));
    assert_eq!(site.rows("t"), ["1", "2"]);
}

#[test]
fn the_first_change_creates_the_database() {
    let site = Site::new();
    bteq(&site, &["SEL 6 * 7"]).exits(0).says("42");
    assert!(!site.database().exists());
    bteq(&site, &["BT", "SEL 1", "CT t (k INT)", "INS t (1)", "ET"]).exits(0);
    assert_eq!(site.rows("t"), ["1"]);
}
