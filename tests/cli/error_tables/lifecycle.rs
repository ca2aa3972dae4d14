//! Which helper tables a job leaves behind, and what the next job makes of them.

use crate::site::{INSERT, Job, KEYED_TABLE, Site};

fn site() -> Site {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site
}

#[test]
fn attributes_keep_the_tables_that_success_would_drop() {
    for (operator, attributes, left) in [
        ("LOAD", "DropErrorTable = 'No'", "t t_et t_uv"),
        ("LOAD", "DropLogTable = 'No'", "t t_rl"),
        ("UPDATE", "DropWorkTable = 'No', WorkTable = 'work'", "t work"),
        ("STREAM", "DropErrorTable = 'No'", "j_et t"),
    ] {
        let site = site();
        site.load(Job { attributes, ..Job::new(operator, INSERT) }, "1|a").exits(0);
        assert_eq!(site.tables().join(" "), left);
    }
}

#[test]
fn an_error_table_with_rows_stays_and_stops_the_next_job() {
    let site = site();
    let job = Job { attributes: "DropErrorTable = 'Yes'", ..Job::new("UPDATE", INSERT) };
    site.load(job, "1|a 1|b").exits(0);
    site.load(job, "2|c").exits(12).says("t_UV").says("RENAME").says("errors --clear");
    assert_eq!(site.tables(), ["t", "t_uv"]);
    assert_eq!(site.codes("t_UV"), ["2|2794"]);
    site.pintail(&["errors", "--clear"]).exits(0);
    site.load(job, "2|c").exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|c"]);
}

#[test]
fn a_users_own_table_is_never_taken_for_a_helper_table() {
    for attribute in ["ErrorTable1", "ErrorTable2", "WorkTable", "LogTable"] {
        let site = site();
        site.sql("CREATE TABLE mine (k INTEGER); INSERT INTO mine VALUES (7)");
        let attributes = &format!("{attribute} = 'mine'");
        site.load(Job { attributes, ..Job::new("UPDATE", INSERT) }, "1|a").exits(12).says("mine");
        site.run(Job { attributes, ..Job::new("UPDATE", INSERT) }, &["--fresh"]).exits(12);
        assert_eq!(site.rows("mine"), ["7"]);
    }
}

#[test]
fn a_step_that_fails_before_its_first_record_leaves_nothing() {
    let site = site();
    site.run(Job::new("LOAD", INSERT), &[]).exits(12).says("in.txt");
    site.sql("INSERT INTO t VALUES (9, 'z')");
    site.load(Job::new("LOAD", INSERT), "1|a").exits(12).says("2636");
    assert_eq!(site.tables(), ["t"]);
    assert_eq!(site.rows("t"), ["9|z"]);
}

#[test]
fn appended_rows_do_not_count_toward_the_limit() {
    let site = site();
    let attributes = "AppendErrorTable = 'Yes', ErrorLimit = 2";
    for records in ["x|a", "1|b y|c", "2|d"] {
        site.load(Job { attributes, ..Job::new("STREAM", INSERT) }, records).exits(0);
    }
    assert_eq!(site.query("SELECT HostData FROM j_ET ORDER BY 1"), ["x|a", "y|c"]);
}

#[test]
fn stream_appends_only_to_a_table_of_its_own_layout() {
    let site = site();
    site.sql("CREATE TABLE j_ET (ErrorCode INTEGER)");
    let job = Job { attributes: "AppendErrorTable = 'Yes'", ..Job::new("STREAM", INSERT) };
    site.load(job, "1|a").exits(12).says("j_ET");
    assert!(site.rows("t").is_empty());
}

#[test]
fn strict_warns_of_error_rows_and_altered_values_but_not_of_ignored_rows() {
    let apply = format!("{INSERT} IGNORE DUPLICATE ROWS");
    for (records, status) in [("1|a 1|a", 0), ("1|a x|b", 4), ("1|too-long", 4)] {
        let site = site();
        site.records("in.txt", records)
            .run(Job::new("UPDATE", &apply), &["--strict"])
            .exits(status);
    }
}
