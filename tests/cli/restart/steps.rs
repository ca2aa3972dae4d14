//! Which steps and DDL groups a run takes.

use crate::faults::BAG;
use crate::site::Site;

/// Its second step fails halfway until table `later` exists.
const SCRIPT: &str = "DEFINE JOB nightly (
  DEFINE OPERATOR ddl TYPE DDL ATTRIBUTES (UserName = 'monday');
  STEP one (APPLY ('INSERT INTO t VALUES (1, ''a'');') TO OPERATOR (ddl););
  STEP two (
    APPLY ('INSERT INTO t VALUES (2, ''b'');'),
          ('INSERT INTO t VALUES (3, ''c'');', 'DELETE FROM later;')
    TO OPERATOR (ddl);
  );
  STEP three (APPLY ('INSERT INTO t VALUES (4, ''d'');') TO OPERATOR (ddl););
);";

fn site() -> Site {
    let site = Site::new();
    site.sql(BAG);
    site
}

fn failed_and_mended() -> Site {
    let site = site();
    site.run(SCRIPT, &[]).exits(12).says("3807");
    site.sql("CREATE TABLE later (k INTEGER)");
    site
}

fn keys(site: &Site) -> String {
    site.query("SELECT k FROM t ORDER BY k").concat()
}

fn is_unfinished(site: &Site) -> bool {
    site.pintail(&["jobs"]).exits(0).stdout.contains("nightly")
}

#[test]
fn a_restart_goes_on_at_the_failed_group_and_the_next_run_is_a_new_job() {
    let site = failed_and_mended();
    assert_eq!((keys(&site).as_str(), is_unfinished(&site)), ("12", true));
    site.run(SCRIPT, &[]).exits(0);
    assert_eq!((keys(&site).as_str(), is_unfinished(&site)), ("1234", false));
    site.run(SCRIPT, &[]).exits(0);
    assert_eq!(keys(&site), "11223344");
}

#[test]
fn a_restart_refuses_a_change_to_finished_work() {
    let site = failed_and_mended();
    for finished in ["(1, ", "(2, "] {
        site.run(SCRIPT.replace(finished, "(9, "), &[]).exits(12).says("--fresh");
        assert_eq!(keys(&site), "12");
    }
    site.run(SCRIPT.replace("(1, ", "(9, "), &["--fresh"]).exits(0);
    assert_eq!(keys(&site), "122349");
}

#[test]
fn a_restart_accepts_a_new_logon_and_changes_to_unfinished_work() {
    let site = failed_and_mended();
    let script = SCRIPT.replace("monday", "tuesday").replace("(3, ", "(7, ");
    site.run(script.replace("(4, ", "(8, "), &[]).exits(0);
    assert_eq!(keys(&site), "1278");
}

#[test]
fn a_run_can_start_at_a_step_given_by_name_or_number() {
    let site = site();
    site.run(SCRIPT, &["-s", "three"]).exits(0);
    site.run(SCRIPT, &["-s", "3"]).exits(0);
    site.run(SCRIPT, &["-s", "four"]).exits(8).says("four");
    assert_eq!(keys(&site), "44");
}

#[test]
fn a_run_can_go_on_after_a_failed_step() {
    let site = site();
    site.run(SCRIPT, &["-n"]).exits(12);
    assert_eq!((keys(&site).as_str(), is_unfinished(&site)), ("124", false));
}

#[test]
fn a_restart_remembers_a_step_that_was_given_up() {
    let site = site();
    site.run(SCRIPT, &["-n", "--report", "/dev/full"]).exits(12);
    site.run(SCRIPT, &["-n"]).exits(12).says("step `two` failed");
    assert_eq!((keys(&site).as_str(), is_unfinished(&site)), ("124", false));
}
