//! A job that loses its connection, the answer to a COMMIT, or its place, repeats and loses nothing.

use super::SUMS;
use super::proxy::{Mishap, Proxy};
use super::turns::{go_on, paused_with};
use crate::faults::{BATCH, Running};
use crate::site::{Job, Ran, Site};

const TOTALS: &str = "CREATE TABLE t (k INTEGER NOT NULL, v INTEGER) UNIQUE PRIMARY INDEX (k);
    INSERT INTO t VALUES (1, 0); INSERT INTO t SELECT k + 1, 0 FROM t;";
const ADD: [&str; 2] = ["sql", "UPDATE t SET v = v + 1 WHERE k = 1"];

fn lost_answers(site: &Site) {
    site.sql(TOTALS);
    let proxy = Proxy::new(site);
    for (mishap, total) in [(Mishap::AnswerLost, "1|1"), (Mishap::AllCut, "1|2")] {
        proxy.plan(mishap, 0);
        Ran::of(&mut proxy.command(site, &ADD)).exits(0);
        assert!(proxy.has_struck());
        site.sql("SELECT TRIM(k) || '|' || TRIM(v) FROM t").says(total);
    }
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_commit_whose_answer_is_lost_counts_once_and_keeps_its_files() {
    lost_answers(&Site::lake());
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn it_keeps_its_files_on_s3_too() {
    lost_answers(&Site::lake_on_s3());
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_commit_that_arrives_after_it_was_given_up_is_refused() {
    let site = Site::lake();
    site.sql(TOTALS);
    let proxy = Proxy::new(&site);
    proxy.plan(Mishap::Delayed, 0);
    Ran::of(&mut proxy.command(&site, &ADD)).exits(12).says("run the same command again");
    proxy.deliver();
    assert_eq!(site.rows("t"), ["1|0", "2|0"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_job_is_exact_whichever_commit_loses_its_answer() {
    let site = Site::lake();
    site.records("in.txt", "1|1 3|1 1|1").sql(TOTALS);
    site.write("job.tpt", Job::new("UPDATE", SUMS).to_string());
    let (proxy, mut runs) = (Proxy::new(&site), 0);
    for mishap in [Mishap::AllCut, Mishap::Silence] {
        // It makes its error tables, loads, and ends.
        for passing in 0..3 {
            proxy.plan(mishap, passing);
            let mut job = Running::start(&mut proxy.command(&site, &["run", "job.tpt"]));
            let ran = if mishap == Mishap::Silence {
                job.wait_until(|| proxy.has_struck());
                job.signal(libc::SIGKILL)
            } else {
                job.finish()
            };
            assert!(proxy.has_struck(), "{}", ran.output());
            if ran.status != Some(0) {
                assert!(ran.status.is_none() || ran.exits(12).output().contains("again"));
                site.pintail(&["run", "job.tpt"]).exits(0);
            }
            runs += 1;
            let totals = [format!("1|{}", 2 * runs), "2|0".into(), format!("3|{runs}")];
            assert_eq!(site.rows("t"), totals, "{mishap:?} after {passing}");
        }
    }
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_displaced_job_cannot_commit() {
    let site = Site::lake();
    site.records("in.txt", "3|1 3|1 4|1").sql(TOTALS);
    site.write("job.tpt", Job::new("STREAM", SUMS).to_string());
    let proxy = Proxy::new(&site);
    // Just before the commit of its second record.
    let mut command = proxy.command(&site, &["run", "job.tpt"]);
    let old = Running::suspended_at(command.env(BATCH, "1"), 5).unwrap();
    assert_eq!(site.rows("t"), ["1|0", "2|0", "3|1"]);
    // Its transaction's own connection stays, so nothing but the fence can stop it.
    site.duck(
        "CALL postgres_execute('server', $$SELECT pg_terminate_backend(pid) FROM pg_stat_activity
         WHERE datname = current_database() AND application_name = 'pintail job j'$$)",
    );
    let point = Running::suspended_at(site.command(&["run", "job.tpt"]).env(BATCH, "1"), 1);
    old.signal(libc::SIGCONT).exits(12).says("this run's locks");
    assert_eq!(site.rows("t"), ["1|0", "2|0", "3|1"]);
    point.unwrap().signal(libc::SIGCONT).exits(0);
    assert_eq!(site.rows("t"), ["1|0", "2|0", "3|2", "4|1"]);

    // This time it is cut off, and wakes when its restart has ended.
    let mut command = proxy.command(&site, &["run", "job.tpt"]);
    let old = Running::suspended_at(command.env(BATCH, "1"), 6).unwrap();
    proxy.cut();
    site.pintail(&["run", "job.tpt"]).exits(0).says("estart");
    old.signal(libc::SIGCONT).exits(12).says("run the same command again");
    assert_eq!(site.rows("t"), ["1|0", "2|0", "3|4", "4|2"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_cut_between_transactions_does_no_harm_and_one_inside_ends_the_script() {
    let site = Site::lake();
    site.sql(TOTALS);
    let proxy = Proxy::new(&site);
    let command = |arguments: &[&str]| proxy.command(&site, arguments);
    let add = "UPDATE t SET v = v + 1;";
    let between = paused_with(&site, command, "between", add, add);
    proxy.cut();
    go_on(&site, "between");
    between.finish().exits(0);
    let inside = paused_with(
        &site,
        command,
        "inside",
        &format!("BT;\n{add}"),
        &format!("{add}\nET;\n{add}"),
    );
    proxy.cut();
    go_on(&site, "inside");
    inside.finish().exits(12).says("the connection to the lake's catalog was lost");
    assert_eq!(site.rows("t"), ["1|2", "2|2"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn the_fence_refuses_a_change_without_its_lock() {
    let site = Site::lake();
    site.sql(TOTALS);
    let claim =
        "CALL ducklake_set_commit_message('pintail', 'pintail', NULL, extra_info => 'a 1 0')";
    for change in ["INSERT INTO t VALUES (1, 1)", "ALTER TABLE t RENAME TO u", "CREATE SCHEMA s"] {
        let refusal = site.writer().execute(&format!("BEGIN; {change}; {claim}; COMMIT"));
        assert!(refusal.unwrap_err().contains("without its lock"), "{change}");
    }
    assert_eq!(site.rows("t"), ["1|0", "2|0"]);
}
