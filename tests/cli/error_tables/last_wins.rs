//! Upserts of whole rows, at the edges of the shortcut that serves them.

use crate::site::{Job, KEYED_TABLE, Site, UPSERT};

const UPDATE: Job<'_> = Job::new("UPDATE", UPSERT);

#[test]
fn the_plan_names_the_shortcut_only_where_the_stored_row_cannot_matter() {
    for (table, apply, is_taken) in [
        (KEYED_TABLE, UPSERT, true),
        ("CREATE MULTISET TABLE t (k INT, v CHAR(5)) PRIMARY INDEX (k)", UPSERT, true),
        (&format!("{KEYED_TABLE} UNIQUE INDEX (v)"), UPSERT, false),
        (KEYED_TABLE, &UPSERT.replace("v = :v", "v = v || :v"), false),
        (KEYED_TABLE, &UPSERT.replace("k = :k", "k = :k AND v < :v"), false),
    ] {
        let site = Site::new();
        site.write("job.tpt", Job::new("UPDATE", apply).to_string()).sql(table);
        let plan = site.pintail(&["plan", "job.tpt", "--db", "pintail.duckdb"]).exits(0).stdout;
        assert_eq!(plan.contains("keeps the last record"), is_taken, "{table} {apply}\n{plan}");
    }
}

#[test]
fn every_record_is_counted_though_only_the_last_is_written() {
    let site = Site::new();
    site.sql(&format!("{KEYED_TABLE}; INS t (1, 'a'); INS t (3, 'c')"));
    let ran = site.load(UPDATE, "1|much-too-long 2|x 1|y 2|z").exits(0);
    assert_eq!(site.rows("t"), ["1|y", "2|z", "3|c"]);
    let summary = ran.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(summary.contains("Inserted 1 Updated 3"), "{summary}");
    assert!(summary.contains("1 value cut"), "{summary}");
}

#[test]
fn a_key_keeps_its_first_spelling() {
    let site = Site::new();
    site.sql("CT t (k VARCHAR(5), v VARCHAR(5)) UNIQUE PRIMARY INDEX (k); INS t ('Ab', 'old')");
    site.load(UPDATE, "aB|1 cd|2 CD|3").exits(0);
    assert_eq!(site.rows("t"), ["Ab|1", "cd|3"]);
}

#[test]
fn a_key_that_is_rounded_matches_no_row() {
    let site = Site::new();
    site.sql(&format!("{KEYED_TABLE}; INS t (1, 'a')"));
    site.load(UPDATE, "1.2|b").exits(0);
    assert_eq!(site.rows("t"), ["1|a"]);
    assert_eq!(site.query("SELECT DBCErrorCode FROM t_UV"), ["2794"]);
}

#[test]
fn rows_that_share_a_key_all_change_and_null_keys_never_meet() {
    let site = Site::new();
    site.sql("CREATE MULTISET TABLE t (k INT, v VARCHAR(5)); INS t (1, 'a'); INS t (1, 'b')");
    site.load(UPDATE, "1|c").exits(0);
    site.load(UPDATE, "|d |e").exits(0);
    assert_eq!(site.rows("t"), ["1|c", "1|c", "~|d", "~|e"]);
}

#[test]
fn each_row_of_an_indexed_table_gets_its_own_last_record() {
    let site = Site::new();
    site.duck(
        "CREATE TABLE t (k INT PRIMARY KEY, v TEXT); INSERT INTO t FROM range(4), (SELECT 'old')",
    );
    site.load(UPDATE, "2|a 7|b 0|c 2|d 3|e 7|f").exits(0);
    assert_eq!(site.rows("t"), ["0|c", "1|old", "2|d", "3|e", "7|f"]);
}
