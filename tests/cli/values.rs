//! Offsets and NUMBERs on their way through loads, error tables and exports.

use crate::site::{INSERT, Job, Ran, Site, UPSERT};

const SAME_INSTANT: &str =
    "1|2030-07-01 22:30:00-03:00\n2|2030-07-02 07:00:00+05:30\n3|2030-07-02 01:00:00Z\n4|\n";

fn export(site: &Site, query: &str) -> String {
    let script = format!(
        "DEFINE JOB e (APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out.txt'))
         SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = '{query};')););"
    );
    site.run(script, &[]).exits(0);
    site.read("out.txt")
}

#[test]
fn every_load_keeps_the_offset_and_judges_keys_by_the_instant() {
    for operator in ["LOAD", "UPDATE"] {
        let site = Site::new();
        site.sql("CT t (k INTEGER, v TIMESTAMP(0) WITH TIME ZONE) UNIQUE PRIMARY INDEX (v)");
        site.write("in.txt", SAME_INSTANT).run(Job::new(operator, INSERT), &[]).exits(0);
        assert_eq!(
            export(&site, "SEL k, v FROM t UNION ALL SEL -k, v FROM t_UV ORDER BY 1"),
            "-2|2030-07-02 07:00:00+05:30\n1|2030-07-01 22:30:00-03:00\n3|2030-07-02 01:00:00+00:00\n4|\n"
        );
        let seen = site
            .query("SELECT CAST(epoch(v.instant) AS BIGINT), v.offset_minutes FROM t WHERE k = 1");
        assert_eq!(seen, ["1909186200|-180"]);
    }
}

#[test]
fn a_statement_for_each_record_keeps_the_offset() {
    let site = Site::new();
    site.sql("CT t (k INTEGER, v TIMESTAMP(0) WITH TIME ZONE); CT one (a INTEGER); INS one (1)");
    let insert =
        "('INSERT INTO t SELECT :k, :v FROM one WHERE NOT EXISTS (SEL 1 FROM t WHERE v = :v);')";
    site.write("in.txt", SAME_INSTANT).run(Job::new("STREAM", insert), &[]).exits(0);
    assert_eq!(
        export(&site, "SEL * FROM t ORDER BY 1"),
        "1|2030-07-01 22:30:00-03:00\n3|2030-07-02 01:00:00+00:00\n4|\n"
    );
}

#[test]
fn a_plain_timestamptz_takes_the_instant() {
    let site = Site::new();
    site.duck(
        "CREATE TABLE t (k INTEGER PRIMARY KEY, v TIMESTAMPTZ UNIQUE CHECK (year(v) > 2000),
           born TIMESTAMPTZ DEFAULT '2020-01-01 00:00:00+00');
         INSERT INTO t (k, v) VALUES (1, '2029-01-01 00:00:00+00')",
    );
    let upsert = UPSERT.replace("INTO t", "INTO t (k, v)");
    site.write("in.txt", SAME_INSTANT).run(Job::new("STREAM", &upsert), &[]).exits(0);
    site.sql("INS t (k, v) VALUES (5, '2031-01-01 02:00:00+02:00'); UPD t SET born = v + INTERVAL '1' HOUR WHERE k = 3");
    assert_eq!(
        export(&site, "SEL k, CAST(v AS CHAR(16)), EXTRACT(YEAR FROM born) FROM t ORDER BY 1"),
        "1|2030-07-02 01:30|2020\n3|2030-07-02 01:00|2030\n4||2020\n5|2031-01-01 00:00|2020\n"
    );
}

#[test]
fn a_zoned_column_of_format_1_keeps_its_rules() {
    let site = Site::new();
    site.sql("CT t (k INTEGER, v TIMESTAMP(0) WITH TIME ZONE DEFAULT CURRENT_TIMESTAMP(0)) UNIQUE PRIMARY INDEX (v)");
    site.duck("ALTER TABLE t ALTER v DROP DEFAULT; ALTER TABLE t ALTER v TYPE TIMESTAMPTZ USING v.instant");
    site.write("in.txt", SAME_INSTANT).run(Job::new("UPDATE", INSERT), &[]).exits(0);
    site.sql("INS t SEL k, v AT 9 FROM t");
    assert_eq!(
        export(&site, "SEL * FROM t ORDER BY 1"),
        "1|2030-07-02 01:30:00+00:00\n3|2030-07-02 01:00:00+00:00\n4|\n"
    );
}

#[test]
fn the_clock_is_the_machines_until_a_session_names_a_zone() {
    let site = Site::new();
    let show = "SEL CAST(CURRENT_TIMESTAMP(0) AS CHAR(25)) || ' ' || TO_CHAR(CURRENT_DATE) || ' ' || TRIM(TIME)";
    let statements = format!(
        "{show}; SET TIME ZONE 'America Alaska'; {show}; SET TIME ZONE LOCAL; SEL TIME AT LOCAL"
    );
    let mut command = site.command(&["sql", "--now", "2030-07-01T20:00:00Z", &statements]);
    Ran::of(command.env("TZ", "Asia/Kolkata"))
        .exits(0)
        .says("2030-07-02 01:30:00+05:30 2030/07/02 01:30:00")
        .says("2030-07-01 12:00:00-08:00 2030/07/01 12:00:00");
    site.pintail(&["sql", "SET TIME ZONE 15"]).says("7455");
}

#[test]
fn a_number_holds_a_field_whole_or_refuses_it() {
    let site = Site::new();
    site.sql("CT t (k INTEGER, v NUMBER)");
    site.write("in.txt", "1|0.1234567890123456\n2|0.12345678901234500\n3|1e-20\n");
    site.run(Job::new("LOAD", INSERT), &[]).exits(0).says("more digits after the point");
    assert_eq!(site.rows("t"), ["2|0.123456789012345"]);
}

#[test]
fn an_operator_names_its_sessions_zone() {
    let site = Site::new();
    site.sql("CT t (k INTEGER, v TIMESTAMP(0) WITH TIME ZONE)");
    site.write("in.txt", "1|2030-07-01 22:30:00\n");
    let job = |attributes| Job { attributes, ..Job::new("LOAD", INSERT) };
    site.run(job("TimeZoneSessInfo = 'Atlantis'"), &[]).exits(8);
    site.run(job("TimeZoneSessInfo = 'INTERVAL -''03:30'' HOUR TO MINUTE'"), &[]).exits(0);
    assert_eq!(export(&site, "SEL v FROM t"), "2030-07-01 22:30:00-03:30\n");
}
