//! Where one interrupted load goes on, and when it refuses to.

use crate::faults::BAG;
use crate::site::{INSERT, Job, Site};

fn limited(operator: &str) -> Job<'_> {
    Job { attributes: "ErrorLimit = 1", ..Job::new(operator, INSERT) }
}

/// A job that its limit stopped at the second record.
fn stopped(operator: &str) -> Site {
    let site = Site::new();
    site.sql(BAG);
    site.load(limited(operator), "1|a x|b 3|c").exits(12).says("ErrorLimit");
    site
}

#[test]
fn stream_counts_its_errors_from_zero_at_each_restart() {
    let site = Site::new();
    site.sql(BAG);
    for (status, rows) in [(12, 1), (12, 2), (0, 3)] {
        site.load(limited("STREAM"), "1|a x|b 3|c y|d 5|e").exits(status);
        assert_eq!(site.rows("t"), ["1|a", "3|c", "5|e"][..rows]);
    }
    assert_eq!(site.codes("j_ET"), ["2|2620", "4|2620"]);
}

#[test]
fn stream_accepts_a_change_only_after_its_last_record() {
    let site = stopped("STREAM");
    for changed in ["1|A x|b 3|c", "1|a", "x|b 1|a 3|c"] {
        site.load(limited("STREAM"), changed).exits(12).says("--fresh");
        assert_eq!(site.rows("t"), ["1|a"]);
    }
    site.load(limited("STREAM"), "1|a x|b 4|d 5|e").exits(0);
    assert_eq!(site.rows("t"), ["1|a", "4|d", "5|e"]);
}

#[test]
fn load_and_update_count_errors_over_the_whole_load() {
    for operator in ["LOAD", "UPDATE"] {
        let site = stopped(operator);
        site.run(limited(operator), &[]).exits(12).says("ErrorLimit");
        assert_eq!(site.query("SELECT (SELECT count(*) FROM t), count(*) FROM t_ET"), ["0|1"]);
        site.run(Job::new(operator, INSERT), &[]).exits(0);
        assert_eq!(site.query("SELECT (SELECT count(*) FROM t), count(*) FROM t_ET"), ["2|1"]);
    }
}

#[test]
fn a_changed_input_replaces_the_earlier_attempts_error_rows() {
    let site = stopped("UPDATE");
    site.load(Job::new("UPDATE", INSERT), "1|a 2|b y|c").exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
    assert_eq!(site.query("SELECT SourceSeq, HostData FROM t_ET"), ["3|y|c"]);
    let shown = site.pintail(&["errors", "t"]).exits(0).says("y|c");
    assert!(!shown.output().contains("x|b"), "{}", shown.output());
}

#[test]
fn a_restart_without_its_error_table_names_the_way_out() {
    for (operator, table) in [("LOAD", "t_UV"), ("UPDATE", "t_ET"), ("STREAM", "j_ET")] {
        let site = stopped(operator);
        site.sql(&format!("DROP TABLE {table}"));
        site.run(Job::new(operator, INSERT), &[]).exits(12).says(table).says("--fresh");
    }
}

#[test]
fn forgetting_a_job_keeps_only_error_tables_with_rows() {
    let site = stopped("UPDATE");
    assert_eq!(site.tables(), ["t", "t_et", "t_rl", "t_uv", "t_wt"]);
    site.pintail(&["jobs", "forget", "j"]).exits(0);
    assert_eq!(site.tables(), ["t", "t_et"]);

    let site = stopped("UPDATE");
    site.records("in.txt", "1|a").run(limited("UPDATE"), &["--fresh"]).exits(12).says("t_ET");
    assert_eq!(site.tables(), ["t", "t_et"]);
    assert_eq!(site.codes("t_ET"), ["2|2679"]);
}

#[test]
fn another_name_is_another_job() {
    let site = stopped("STREAM");
    site.records("in.txt", "7|g").run(limited("STREAM"), &["-j", "other"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "7|g"]);
    site.load(limited("STREAM"), "1|a x|b 3|c").exits(0);
    assert_eq!(site.rows("t"), ["1|a", "3|c", "7|g"]);
}

#[test]
fn paused_loads_are_applied_by_the_job_that_does_not_pause() {
    for operator in ["LOAD", "UPDATE"] {
        let site = Site::new();
        site.sql("CREATE TABLE t (k INTEGER, v VARCHAR(5)) UNIQUE PRIMARY INDEX (k)");
        let pausing = Job { attributes: "PauseAcq = 'Yes'", ..Job::new(operator, INSERT) };
        site.load(pausing, "1|a x|b").exits(0);
        site.load(pausing, "2|c 1|d").exits(0);
        assert!(site.rows("t").is_empty());
        site.load(Job::new(operator, INSERT), "3|e 2|f").exits(0);
        assert_eq!(site.rows("t"), ["1|a", "2|c", "3|e"]);
        assert_eq!(site.query("SELECT k, v FROM t_UV ORDER BY k"), ["1|d", "2|f"]);
        assert_eq!(site.query("SELECT ErrorCode FROM t_ET"), ["2679"]);
        assert_eq!(site.tables(), ["t", "t_et", "t_uv"]);
    }
}

/// Update has kept one good record and refused one.
fn paused() -> Site {
    let site = Site::new();
    site.sql(BAG);
    let job = Job { attributes: "PauseAcq = 'Yes'", ..Job::new("UPDATE", INSERT) };
    site.load(job, "1|a x|old").exits(0);
    site
}

#[test]
fn kept_records_are_listed_counted_and_exported() {
    let site = paused();
    site.pintail(&["jobs"]).exits(0).says("PauseAcq keeps 2 records for t");
    site.load(Job::new("UPDATE", INSERT), "2|b y|new").exits(0).says("Kept before");
    site.pintail(&["errors", "--export", "mend.txt"]).exits(0);
    assert_eq!(site.read("mend.txt"), "x|old\ny|new\n");
}

#[test]
fn kept_records_follow_a_renamed_target() {
    let site = paused();
    site.sql(&format!("RENAME TABLE t TO old; DROP TABLE t_ET; DROP TABLE t_UV; {BAG}"));
    site.load(Job::new("UPDATE", INSERT), "2|b").exits(0);
    assert_eq!(site.rows("t"), ["2|b"]);
    site.pintail(&["jobs"]).exits(0).says("for old");
}

#[test]
fn a_paused_load_whose_tables_were_dropped_is_not_applied() {
    let site = paused();
    site.sql("DROP TABLE t_ET; DROP TABLE t_UV; DROP TABLE t_RL; DROP TABLE t_WT");
    site.load(Job::new("UPDATE", INSERT), "1|a").exits(12).says("RELEASE MLOAD t");
    assert!(site.rows("t").is_empty());
}

#[test]
fn release_mload_discards_the_kept_records() {
    let site = paused();
    site.sql("RELEASE MLOAD t; DROP TABLE t_ET; DROP TABLE t_UV");
    site.load(Job::new("UPDATE", INSERT), "2|b").exits(0);
    assert_eq!(site.rows("t"), ["2|b"]);
}
