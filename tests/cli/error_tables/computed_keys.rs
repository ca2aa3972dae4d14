//! A WHERE that compares the record with something computed from the row.

use crate::site::{Job, Site, UPSERT};

const TABLE: &str = "CREATE MULTISET TABLE t (k VARCHAR(20), n INTEGER, at1 TIMESTAMP(0), v VARCHAR(20)) NO PRIMARY INDEX";

/// The rows and the error codes after a feed that inserts, moves, updates and deletes by `key`.
fn outcome(key: &str, feed: &str) -> (Vec<String>, Vec<String>) {
    let site = Site::new();
    site.sql(TABLE);
    let row = "k = :k, n = :n, at1 = :at1";
    let apply = format!(
        "CASE WHEN op = '0' THEN ('INSERT INTO t VALUES (:k, :n, :at1, :v);')
         WHEN op = '1' THEN ('UPDATE t SET {row} WHERE v = :old;')
         WHEN op = '2' THEN ('DELETE FROM t WHERE {key};')
         ELSE ('UPDATE t SET v = :v WHERE {key};') END"
    );
    site.sql(
        "INSERT INTO t VALUES (' a', 1, NULL, '1'); INSERT INTO t VALUES ('B', NULL, NULL, '2')",
    );
    site.load(Job { fields: "op k n at1 v old", ..Job::new("STREAM", &apply) }, feed).exits(0);
    let plan = site.pintail(&["plan", "job.tpt", "--db", "pintail.duckdb"]).exits(0).stdout;
    let plan = plan.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
    assert_eq!(plan.contains("reads all of t"), key.contains("NOT "), "{plan}");
    (site.rows("t"), site.codes("j_ET"))
}

#[test]
fn a_computed_key_finds_the_rows_that_a_scan_finds() {
    let mut random = fastrand::Rng::with_seed(1);
    for key in [
        "TRIM(k) = TRIM(:k)",
        "COALESCE(n, 0) = COALESCE(:n, 0)",
        "UPPER(:k) = UPPER(k) AND n = :n",
        "SUBSTR(k, 1, 1) = :k",
        "TRIM(k) || TRIM(n) = :k || :n",
        "CAST(at1 AS DATE) = CAST(SUBSTR(:at1, 1, 10) AS DATE)",
    ] {
        let record = |number| {
            let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
            let (action, text) =
                (pick(&["0", "0", "1", "2", "3"]), pick(&["a", "A", "ab", "b", ""]));
            let moment =
                pick(&["2024-01-01T01:00:00", "2024-01-01T02:00:00", "2024-01-02T01:00:00"]);
            let whole = pick(&["0", "1", "2", "", "x"]);
            format!("{action}|{text}|{whole}|{moment}|{number}|{}", random.usize(..=number))
        };
        let feed = (3..120).map(record).collect::<Vec<_>>().join(" ");
        assert_eq!(outcome(key, &feed), outcome(&format!("NOT (NOT ({key}))"), &feed), "{key}");
    }
}

#[test]
fn a_numeric_field_finds_the_text_that_spells_it() {
    let site = Site::new();
    site.sql(
        "CREATE TABLE t (k VARCHAR(20), v VARCHAR(5)) UNIQUE PRIMARY INDEX (k);
         INSERT INTO t VALUES ('7', 'a'); INSERT INTO t VALUES ('08', 'a');
         INSERT INTO t VALUES ('9.5', 'a'); INSERT INTO t VALUES ('none', 'a')",
    );
    let job = Job::new("UPDATE", UPSERT).to_string();
    site.write("in.txt", "7|b\n8|c\n9|d\n9|e\n");
    site.run(job.replace("k VARCHAR(40)", "k INTEGER"), &[]).exits(0);
    assert_eq!(site.rows("t"), ["          9|e", "08|c", "7|b", "9.5|a", "none|a"]);
    assert_eq!(site.tables(), ["t"]);
}
