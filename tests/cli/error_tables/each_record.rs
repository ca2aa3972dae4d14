//! Statements that run SQL for each record. The model test covers their error tables.

use super::altered::originals;
use crate::site::{Job, Site};

const TABLES: &str = "CT one (a INT); INS one (1);
    CT t (k INT NOT NULL, v VARCHAR(5), n INT CHECK (n < 50)) UNIQUE PRIMARY INDEX (k) UNIQUE INDEX (n);
    INS t (1, 'a', 1); INS t (2, 'b', 2)";

#[test]
fn the_account_is_the_replays_down_to_the_value_that_is_blamed() {
    let account = |extra: &str| {
        let site = Site::new();
        site.sql(TABLES);
        let apply = format!(
            "('UPDATE t SET v = :v, n = n + :n WHERE k = :k{extra};', \
              'INSERT INTO t VALUES (:k, :v, :n);') INSERT FOR MISSING UPDATE ROWS"
        );
        let records = "1.0|far-too-long|3 x|a|1 2|b|2 2|b|y 2|b|90 3|cut-as-well|7 4|d|z 5|e|7";
        site.load(Job { fields: "k v n", ..Job::new("UPDATE", &apply) }, records).exits(0);
        let log = "SELECT line, column_name, value, code, reason FROM _pintail.rejects ORDER BY 1";
        [site.rows("t"), site.rows("t_ET"), site.rows("t_UV"), site.query(log), originals(&site)]
    };
    let replayed = account("");
    assert_eq!(replayed.each_ref().map(Vec::len), [3, 1, 5, 6, 2]);
    assert_eq!(account(" AND EXISTS (SEL 1 FROM one)"), replayed);
}

#[test]
fn a_merge_of_many_rows_applies_whole_and_counts_each_kind() {
    let site = Site::new();
    site.sql(&format!(
        "{TABLES}; CT src (k INT, n INT); INS src (1, 2); INS src (2, 1); INS src (3, 40)"
    ));
    let merge = "('MERGE INTO t USING src ON t.k = src.k WHEN MATCHED THEN UPDATE SET n = src.n \
                 WHEN NOT MATCHED THEN INSERT (src.k, :v, src.n + :k);')";
    site.records("in.txt", "10|no 9|yes");
    site.run(Job::new("STREAM", merge), &["--report", "report.json"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a|2", "2|b|1", "3|yes|49"]);
    assert_eq!(site.codes("j_ET"), ["1|5317"]);
    let report: serde_json::Value = serde_json::from_str(&site.read("report.json")).unwrap();
    let tally = &report["steps"][0]["loads"][0]["statements"][0]["tally"];
    assert_eq!([&tally["rows_inserted"], &tally["rows_updated"]], [1, 2]);
}

#[test]
fn a_row_that_two_source_rows_match_refuses_its_record() {
    let site = Site::new();
    site.sql(&format!("{TABLES}; INS one (2)"));
    let update = "('UPDATE t FROM one SET n = one.a + 10 WHERE t.k = :k AND one.a <= :v;')";
    site.load(Job::new("STREAM", update), "1|2 2|1").exits(0);
    assert_eq!(site.rows("t"), ["1|a|1", "2|b|11"]);
    assert_eq!(site.codes("j_ET"), ["1|7547"]);
}
