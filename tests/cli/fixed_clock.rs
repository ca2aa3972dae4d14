//! `--now`, where it must reach past Pintail's own SQL.

use crate::site::{Job, Ran, Site};

#[track_caller]
fn fixed(site: &Site, arguments: &[&str]) -> Ran {
    let mut command = site.command(arguments);
    Ran::of(command.env("TZ", "UTC").env("PINTAIL_NOW", "2031-04-09 06:00:00")).exits(0)
}

#[test]
fn other_clients_defaults_and_error_tables_read_it() {
    let site = Site::new();
    site.duck(
        "CREATE TABLE t (k INT, v TEXT, at_ TIMESTAMP DEFAULT now(), day DATE DEFAULT current_date, \
         clock TIME DEFAULT localtime, due DATE DEFAULT today() + 1)",
    );
    let job = Job::new("STREAM", "('INSERT INTO t (k, v) VALUES (:k, :v);')");
    site.write("job.tpt", job.to_string()).write("in.txt", "1|a\nx|b\n");
    fixed(&site, &["run", "job.tpt"]);
    fixed(
        &site,
        &["sql", "INS t (k, v) VALUES (2, 'b'); CT u (k INT, d DATE DEFAULT CURRENT_DATE)"],
    );
    let times = "2031-04-09 06:00:00|2031-04-09|06:00:00|2031-04-10";
    assert_eq!(site.rows("t"), [format!("1|a|{times}"), format!("2|b|{times}")]);
    let errors = site.query("SELECT LoadStartTime, RowInsertTime FROM j_ET");
    assert_eq!(errors, ["2031-04-09 06:00:00|2031-04-09 06:00:00"]);
    site.pintail(&["errors"]).says("2031-04-09 06:00");

    // Nothing of it stays in the file.
    site.duck("INSERT INTO u (k) VALUES (1)");
    assert_eq!(site.query("SELECT d = DATE '2031-04-09' FROM u"), ["false"]);
}

#[test]
fn random_numbers_are_the_same_on_any_number_of_threads() {
    let job = Job::new("LOAD", "('INSERT INTO t VALUES (:k, RANDOM(1, 1000000), 0);')");
    let records: String = (0..130_000).map(|k| format!("{k}|padding-padding\n")).collect();
    let [one, four] = ["1", "4"].map(|threads| {
        let site = Site::new();
        site.write("job.tpt", job.to_string()).write("in.txt", &records);
        site.sql("CREATE MULTISET TABLE t (k INT, a INT, b INT)");
        fixed(&site, &["run", "job.tpt", "--threads", threads]);
        let draw = "UPDATE t SET b = RANDOM(1, 1000000); CREATE TABLE s AS (SEL k FROM t SAMPLE 5) WITH DATA";
        fixed(&site, &["sql", draw, "--threads", threads]);
        assert_eq!(site.query("SELECT count(DISTINCT a) > 100000 FROM t"), ["true"]);
        site.query("SELECT sum(hash(k, a, b)), (SELECT sum(k) FROM s) FROM t")
    });
    assert_eq!(one, four);
}
