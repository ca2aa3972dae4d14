//! Statements that run as SQL for each record, and so are prepared once.

use crate::site::Site;

fn job(statement: &str) -> String {
    format!(
        "DEFINE JOB j (
  DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(40));
  APPLY '{statement};' TO OPERATOR ($STREAM ATTR (ErrorTable = 'bad'))
  SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (Format = 'Delimited', FileName = 'in.txt'));
);"
    )
}

#[test]
fn each_record_sees_the_rows_before_it_and_fails_alone() {
    let site = Site::new();
    site.sql("CT t (k INT NOT NULL, v VARCHAR(9), n INT) UNIQUE PRIMARY INDEX (k)").exits(0);
    site.write("in.txt", "1|a\nx|b\n500|it's\n|c\n1|d\n70000|\n");
    let insert = "INSERT INTO t VALUES (:k, :v, (SELECT COUNT(*) FROM t WHERE k > 100 OR k = 1))";
    site.run(job(insert), &[]).exits(0);
    assert_eq!(site.query("SELECT k, n FROM t ORDER BY k"), ["1|0", "500|1", "70000|2"]);
    assert_eq!(site.query("SELECT v FROM t WHERE k = 500"), ["it's"]);
    assert_eq!(
        site.query("SELECT ErrorCode FROM bad ORDER BY SourceSeq"),
        ["2620", "3604", "2801"]
    );
}

#[test]
fn values_of_every_type_arrive_whole() {
    let site = Site::new();
    site.sql(
        "CT t (k INT, f FLOAT, d DECIMAL(38,3), n NUMBER, day_ DATE, span INTERVAL DAY(4),
               b VARBYTE(4), at_ TIMESTAMP(6) WITH TIME ZONE)",
    )
    .exits(0);
    site.write("in.txt", "1|-0.125\n2|12345678901.5\n");
    let insert = "INSERT INTO t SELECT :k, :v, :v, :v, DATE ''2024-02-28'' + CAST(:k AS INT), \
                  CAST(:k AS INTERVAL DAY), CASE WHEN :k = 1 THEN ''00FF''XB END, CURRENT_TIMESTAMP";
    site.run(job(insert), &[]).exits(0);
    let columns = "f, d, n = d, day_, span, coalesce(hex(b), '-'), year(at_.instant) > 2000";
    assert_eq!(
        site.query(&format!("SELECT concat_ws('|', {columns}) FROM t ORDER BY k")),
        [
            "-0.125|-0.125|true|2024-02-29|1 day|00FF|true",
            "12345678901.5|12345678901.500|true|2024-03-01|2 days|-|true"
        ]
    );
}

#[test]
fn a_plan_shows_the_clock_by_name() {
    let site = Site::new();
    site.sql("CT t (d DATE, s TIMESTAMP(0))").exits(0);
    let step = "APPLY 'INS t (DATE - 1, CURRENT_TIMESTAMP(0));' TO OPERATOR ($DDL);";
    site.write("job.tpt", format!("DEFINE JOB j ({step});"));
    let database = site.database().display().to_string();
    site.pintail(&["plan", "job.tpt", "--sql", "--db", &database]).exits(0).says("CURRENT_DATE");
}
