//! An update leaves every column that it does not set exactly as it was.

use crate::site::{Job, Site};

/// Values that would not survive a trip through Teradata's types.
const COLUMNS: [(&str, &str); 10] = [
    ("TIMESTAMP_NS", "'2020-01-01 00:00:00.123456789'"),
    ("TIMETZ", "'10:00:00+02'"),
    ("INTERVAL", "'1 month 2 days 36 hours'"),
    ("VARCHAR[]", "['NULL', NULL, ' a, b']"),
    ("TIMESTAMP_NS[2]", "['2020-01-01 00:00:00.000000001', NULL]"),
    ("STRUCT(a VARCHAR, b DOUBLE)", "{a: 'x''y', b: 0.1}"),
    ("UNION(s VARCHAR, n INTEGER)", "union_value(n := 7)"),
    ("MAP(VARCHAR, INTEGER)", "MAP {'a=b': 1}"),
    ("ENUM ('on', 'off')", "'off'"),
    ("UUID", "'00000000-0000-0000-0000-00000000002a'"),
];

#[test]
fn on_every_path_that_deletes_and_inserts_again() {
    let site = Site::new();
    site.sql("CT teradata (k INT, v INT) UNIQUE PRIMARY INDEX (k)");
    let mut script = "CREATE TABLE bare (k INT, v INT); CREATE TABLE keyed (k INT, v INT UNIQUE);
        CREATE TABLE hidden (k INT, v INT, rowid INT); CREATE TABLE before (k INT, v INT);"
        .to_owned();
    let tables = ["teradata", "bare", "keyed", "hidden"];
    for table in tables.iter().chain(&["before"]) {
        for (number, (data_type, _)) in COLUMNS.iter().enumerate() {
            script += &format!("ALTER TABLE {table} ADD c{number} {data_type};");
        }
        let values = COLUMNS.iter().enumerate().map(|(at, (_, value))| format!("{value} AS c{at}"));
        let values = values.collect::<Vec<_>>().join(", ");
        script += &format!(
            "INSERT INTO {table} BY NAME SELECT range AS k, range AS v, {values} FROM range(3);"
        );
    }
    site.duck(&script);
    let groups = tables.map(|table| {
        format!(
            "('UPDATE {table} SET v = :v WHERE k = :k;', \
              'UPDATE {table} SET c0 = NULL WHERE k = :v;') IGNORE MISSING ROWS"
        )
    });
    site.load(Job::new("STREAM", &groups.join(", ")), "1|5").exits(0);
    let others =
        |table| site.query(&format!("SELECT COLUMNS('^c'), union_tag(c6) FROM {table} ORDER BY k"));
    for table in tables {
        assert_eq!(site.query(&format!("SELECT v FROM {table} ORDER BY k")), ["0", "5", "2"]);
        assert_eq!(others(table), others("before"), "{table}");
    }
}

#[test]
fn an_interval_of_teradata_keeps_what_another_client_put_there() {
    let site = Site::new();
    site.sql("CT t (k INT, v INT, span INTERVAL DAY TO HOUR)");
    site.duck("INSERT INTO t VALUES (1, 0, '36 hours'), (2, 0, '1 month 1 day')");
    site.load(Job::new("UPDATE", "('UPDATE t SET v = :v WHERE k = :k;')"), "1|5 2|6").exits(0);
    assert_eq!(site.rows("t"), ["1|5|36:00:00", "2|6|1 month 1 day"]);
}
