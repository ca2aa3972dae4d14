//! A value that its column would change: altered and kept, or rejected.

use crate::faults::BATCH;
use crate::site::{INSERT, Job, KEYED_TABLE, Ran, Site, UPSERT};

/// Each as `column,file,line,original`.
pub fn originals(site: &Site) -> Vec<String> {
    site.pintail(&["errors", "--altered", "--export", "originals.csv"]).exits(0);
    let cut = |line: &str| line.split(',').skip(1).take(4).collect::<Vec<_>>().join(",");
    let mut lines: Vec<_> = site.read("originals.csv").lines().skip(1).map(cut).collect();
    lines.sort();
    lines
}

#[test]
fn every_operator_and_strategy_keeps_each_original() {
    let replayed = UPSERT.replace("v = :v", "v = COALESCE(:v, v)");
    for (operator, apply) in [
        ("LOAD", INSERT),
        ("INSERTER", INSERT),
        ("UPDATE", UPSERT),
        ("STREAM", UPSERT),
        ("UPDATE", &replayed),
    ] {
        let site = Site::new();
        site.sql(KEYED_TABLE);
        site.load(Job::new(operator, apply), "1|a 2|far-too-long 3|abcdef")
            .exits(0)
            .says("--altered");
        assert_eq!(site.rows("t"), ["1|a", "2|far-t", "3|abcde"]);
        assert_eq!(originals(&site), ["v,in.txt,2,far-too-long", "v,in.txt,3,abcdef"], "{apply}");
    }
}

#[test]
fn originals_are_shown_and_outlive_their_table_until_they_are_cleared() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.load(Job::new("LOAD", INSERT), "1|far-too-long 2.5|b").exits(0);
    site.sql("DROP TABLE t");
    let shown = site.pintail(&["errors", "t", "--altered"]).exits(0);
    shown.says("in.txt:1  'far-too-long'").says("k: 1 value stripped of a fraction");
    site.pintail(&["errors", "other", "--altered", "--clear"]).exits(0).says("0 originals");
    site.pintail(&["errors", "--altered", "--export", "in.txt", "--clear"]).exits(8);
    site.pintail(&["errors", "--altered", "--clear"]).exits(0).says("2 originals");
    site.pintail(&["errors", "--altered"]).exits(0).says("No altered values");
}

#[test]
fn a_record_that_is_a_duplicate_only_once_it_is_cut_keeps_its_original() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.load(Job::new("LOAD", INSERT), "1|abcdeX 1|abcdeY 1|refused").exits(0);
    assert_eq!(originals(&site), ["v,in.txt,1,abcdeX", "v,in.txt,2,abcdeY"]);
}

#[test]
fn a_computed_original_is_kept_and_a_written_cast_is_no_alteration() {
    let site = Site::new();
    site.sql("CT t (k INT, v DECIMAL(4,1), w INT); INS t (1, 1, 0)");
    let apply = "('UPDATE t SET v = v + :v, w = CAST(:v AS INTEGER) WHERE k = :k;')";
    site.load(Job::new("STREAM", apply), "1|2.27").exits(0);
    assert_eq!(site.rows("t"), ["1|3.3|2"]);
    assert_eq!(originals(&site), ["v,in.txt,1,3.27"]);
}

#[test]
fn a_restart_keeps_no_original_twice() {
    for (operator, after_failure) in [("STREAM", 1), ("UPDATE", 0)] {
        let site = Site::new();
        site.sql(KEYED_TABLE);
        let job = Job { attributes: "ErrorLimit = 1", ..Job::new(operator, UPSERT) };
        site.records("in.txt", "1|abcdef x|b 3|uvwxyz").write("job.tpt", job.to_string());
        Ran::of(site.command(&["run", "job.tpt"]).env(BATCH, "1")).exits(12);
        assert_eq!(originals(&site).len(), after_failure);
        site.run(Job { attributes: "ErrorLimit = 2", ..job }, &[]).exits(0);
        assert_eq!(originals(&site), ["v,in.txt,1,abcdef", "v,in.txt,3,uvwxyz"]);
    }
}

#[test]
fn another_clients_table_takes_exact_values_unless_the_operator_says_otherwise() {
    let site = Site::new();
    site.duck(
        "CREATE TABLE t (k INTEGER, v DECIMAL(5,2), r FLOAT); INSERT INTO t VALUES (45, 0, 0)",
    );
    let job = Job { fields: "k v r", ..Job::new("STREAM", "") };
    let apply = UPSERT.replace(":v)", ":v, :r)");
    let records = "1|0.5|0.1 2|0.125|0 3.7|1|0 4-5|1|0 06.0|2.500|0 7|1|16777217";
    site.load(Job { apply: &apply, ..job }, records).exits(0).says("AlteredValues");
    assert_eq!(site.rows("t"), ["1|0.50|0.1", "6|2.50|0.0", "45|0.00|0.0"]);
    assert_eq!(site.codes("j_ET"), ["2|2620", "3|2620", "4|2620", "6|2620"]);
    site.pintail(&["errors", "--clear"]).exits(0);
    site.load(Job { apply: &apply, attributes: "AlteredValues = 'Accept'", ..job }, "2|0.125|0")
        .exits(0);
    assert_eq!(originals(&site), ["v,in.txt,1,0.125"]);
}

#[test]
fn the_attributes_make_a_teradata_table_exact() {
    let site = Site::new();
    site.sql(&format!("{KEYED_TABLE}; INS t (77, 'old')"));
    let attributes = "AlteredValues = 'Reject', LeadingZeros = 'Reject'";
    let apply = format!(
        "{UPSERT}, ('DELETE FROM t WHERE k = NULLIF(:k, ''0'') AND v = ''old'';') IGNORE MISSING ROWS"
    );
    let job = Job { attributes, ..Job::new("STREAM", &apply) };
    site.load(job, "0077|new 0|007 1|abcdef").exits(0).says("LeadingZeros");
    assert_eq!(site.rows("t"), ["0|007", "77|old"]);
    assert_eq!(site.codes("j_ET"), ["1|2620", "1|2620", "3|2620"]);
}

#[test]
fn what_the_reader_alters_is_judged_like_the_rest() {
    for (setting, rows, kept) in [
        ("Accept", &["1|abc", "2|b", "3|c"][..], &["k,in.txt,2,2.5", "v,in.txt,1,abcd"][..]),
        ("Reject", &["3|c"], &[]),
    ] {
        let site = Site::new();
        site.sql(KEYED_TABLE);
        let attributes = &format!("AlteredValues = '{setting}'");
        let job =
            Job { attributes, reader: "TruncateColumnData = 'Y'", ..Job::new("LOAD", INSERT) };
        let job =
            job.to_string().replace("k VARCHAR(40), v VARCHAR(40)", "k INTEGER, v VARCHAR(3)");
        site.load(job, "1|abcd 2.5|b 3|c").exits(0);
        assert_eq!(site.rows("t"), rows);
        assert_eq!(originals(&site), kept);
    }
}

#[test]
fn sql_stores_exactly_in_another_clients_table_or_not_at_all() {
    let site = Site::new();
    site.duck("CREATE TABLE t (k INTEGER, d DECIMAL(5,2), r FLOAT, l INTEGER[], seen TIMESTAMP)");
    site.sql(
        "INS t (1, 0.5, 0.1, '[1.0, 2]', CURRENT_TIMESTAMP);
         UPD t SET d = CAST(d / 3 AS DECIMAL(5,2)), r = r + 1",
    );
    for refused in [
        "INS t (k) VALUES (2.5)",
        "INS t (k) VALUES ('4-5')",
        "INS t (k) SEL d FROM t",
        "INS t (k) SEL d FROM t UNION ALL SEL d FROM t",
        "UPD t SET d = d * 1.01",
        "UPD t SET k = 5 WHERE k = 9 ELSE INS t (k) VALUES (0.5)",
        "MERGE INTO t USING (SEL 1 AS a) s ON k = a WHEN MATCHED THEN UPDATE SET d = 0.125",
        "UPD t SET r = 0.123456789",
        "UPD t SET r = r + 16777216",
        "UPD t SET l = '[1.5]'",
    ] {
        site.pintail(&["sql", refused]).exits(12).says("2620");
    }
    assert_eq!(site.query("SELECT k, d, r, l FROM t"), ["1|0.17|1.1|[1, 2]"]);
}

#[test]
fn a_load_rounds_nothing_into_a_list_or_a_four_byte_float() {
    let site = Site::new();
    site.duck("CREATE TABLE t (k INTEGER[], v FLOAT); INSERT INTO t VALUES (NULL, 0.1)");
    let job = Job::new("STREAM", "('UPDATE t SET k = :k, v = v + :v;')");
    site.load(job, "[2.0]|1 [1.5]|0 [3]|16777216").exits(0);
    assert_eq!(site.rows("t"), ["[2]|1.1"]);
    assert_eq!(site.codes("j_ET"), ["2|2620", "3|2620"]);
}

#[test]
fn a_zoned_column_of_format_1_keeps_originals_and_serves_a_foreign_key() {
    let site = Site::new();
    site.sql("CT t (k INT, v TIMESTAMP(0) WITH TIME ZONE NOT NULL) UNIQUE PRIMARY INDEX (v)");
    site.duck("ALTER TABLE t ALTER v TYPE TIMESTAMPTZ USING v.instant");
    site.write("in.txt", "1|2024-01-02 10:00:00+02:00\n2|2024-01-02 10:00:00+00:00\n");
    site.run(Job::new("STREAM", INSERT), &[]).exits(0);
    assert_eq!(originals(&site), ["v,in.txt,1,2024-01-02 10:00:00+02:00"]);
    site.sql(
        "CT child (v TIMESTAMP(0) WITH TIME ZONE REFERENCES t (v));
         INS child ('2024-01-02 09:00:00+01:00'); DEL t WHERE k = 2",
    );
    for refused in ["INS child ('2024-01-02 09:00:00+00:00')", "DEL t"] {
        site.pintail(&["sql", refused]).exits(12).says("2700");
    }
}
