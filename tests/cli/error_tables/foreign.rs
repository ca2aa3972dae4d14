//! Whatever another DuckDB client declared on a table gives an error row, never a failed load.

use crate::site::{INSERT, Job, Site, UPSERT};

const FAMILY: &str = "CREATE TABLE parent (k INTEGER PRIMARY KEY, v VARCHAR);
    INSERT INTO parent VALUES (1, 'a'), (2, 'b');
    CREATE TABLE t (k INTEGER, v INTEGER REFERENCES parent (k));";

fn site(tables: &str) -> Site {
    let site = Site::new();
    site.duck(tables);
    site
}

#[test]
fn a_value_that_a_duckdb_type_refuses_is_set_aside_by_every_operator() {
    let types = [
        ("ENUM ('on', 'off')", "on", "maybe"),
        ("UUID", "00000000-0000-0000-0000-00000000002a", "42"),
        ("JSON", "[1]", "[1"),
        ("BOOLEAN", "true", "perhaps"),
        ("UTINYINT", "255", "-1"),
        ("INTEGER[]", "[1]", "[x]"),
        ("VARCHAR CHECK (regexp_full_match(v, '[a-z]+'))", "abc", "a1"),
        ("VARCHAR CHECK (v::INTEGER > 0)", "1", "x"),
    ];
    let tables = |suffix: &str| {
        let table = |(number, (data_type, ..)): (usize, (&str, &str, &str))| {
            format!("CREATE TABLE t{number}{suffix} (k INTEGER, v {data_type});")
        };
        types.into_iter().enumerate().map(table).collect::<String>()
    };
    let site = site(&["load", "update", "stream"].map(tables).concat());
    let mut steps = String::new();
    let mut checks = Vec::new();
    for (number, (_, good, bad)) in types.into_iter().enumerate() {
        site.records(&format!("{number}.txt"), &format!("1|{bad} 2|{good}"));
        for operator in ["load", "update", "stream"] {
            let table = format!("t{number}{operator}");
            let attribute = match operator {
                "stream" => format!("ErrorTable = '{table}_ET'"),
                _ => format!("TargetTable = '{table}'"),
            };
            steps += &format!(
                "STEP {table} (APPLY ('INSERT INTO {table} VALUES (:k, :v);')
                 TO OPERATOR (${operator} ATTRIBUTES ({attribute}))
                 SELECT * FROM OPERATOR ($FILE_READER(pair) ATTRIBUTES (FileName = '{number}.txt')););"
            );
            checks.push(format!(
                "SELECT '{table}', k, v::VARCHAR, (SELECT count(*) FROM {table}_ET) FROM {table}"
            ));
        }
    }
    let schema = "DEFINE SCHEMA pair (k VARCHAR(9), v VARCHAR(40));";
    site.run(format!("DEFINE JOB j ({schema} {steps});"), &[]).exits(0);
    let expected = types.iter().enumerate().flat_map(|(number, (_, good, _))| {
        ["load", "stream", "update"].map(|operator| format!("t{number}{operator}|2|{good}|1"))
    });
    let found = site.query(&format!("{} ORDER BY 1", checks.join(" UNION ALL ")));
    assert_eq!(found, expected.collect::<Vec<_>>());
}

#[test]
fn a_row_without_its_parent_goes_to_uv() {
    let records = "1|1 2|9 3|";
    let [load, update, stream] = ["LOAD", "UPDATE", "STREAM"].map(|operator| {
        let site = site(FAMILY);
        site.load(Job::new(operator, INSERT), records).exits(0);
        assert_eq!(site.rows("t"), ["1|1", "3|~"]);
        site
    });
    assert_eq!(load.rows("t_UV"), ["2|9"]);
    assert_eq!(update.codes("t_UV"), ["2|2700"]);
    assert_eq!(stream.codes("j_ET"), ["2|2700"]);
}

#[test]
fn a_parent_with_children_can_change_but_not_go() {
    let site = site(&format!("{FAMILY} INSERT INTO t VALUES (7, 1);"));
    let apply = "('UPDATE parent SET v = :v WHERE k = :k;'), ('DELETE FROM parent WHERE k = :k;')";
    site.load(Job::new("STREAM", apply), "1|new 2|new").exits(0);
    assert_eq!(site.rows("parent"), ["1|new"]);
    assert_eq!(site.codes("j_ET"), ["1|2700"]);
}

#[test]
fn a_parent_counts_from_the_record_that_inserts_it() {
    let site = site(FAMILY);
    let apply = format!("{INSERT}, ('INSERT INTO parent VALUES (:k, :v);')");
    site.load(Job::new("STREAM", &apply), "5|6 6|5 7|7").exits(0);
    assert_eq!(site.rows("t"), ["6|5"]);
    assert_eq!(site.codes("j_ET"), ["1|2700", "3|2700"]);
}

#[test]
fn a_unique_index_is_kept_like_a_constraint() {
    for key in ["v", "lower(v)"] {
        let site = site(&format!(
            "CREATE TABLE t (k INTEGER, v VARCHAR); CREATE UNIQUE INDEX once ON t ({key});
             INSERT INTO t VALUES (1, 'a');"
        ));
        site.load(Job::new("UPDATE", UPSERT), "2|a 3|b 1|b 1|c 4|a").exits(0);
        assert_eq!(site.rows("t"), ["1|c", "3|b", "4|a"]);
        assert_eq!(site.codes("t_UV"), ["1|2803", "3|2803"]);
    }
}

#[test]
fn keys_can_trade_places_within_one_batch() {
    let site = site(
        "CREATE TABLE t (k INTEGER PRIMARY KEY, v VARCHAR UNIQUE);
         INSERT INTO t VALUES (1, 'a'), (2, 'b');",
    );
    site.load(Job::new("UPDATE", UPSERT), "1|spare 2|a 1|b").exits(0);
    assert_eq!(
        (site.rows("t"), site.tables()),
        (vec!["1|b".into(), "2|a".into()], vec!["t".into()])
    );
}

#[test]
fn an_update_keeps_drawn_defaults_and_recomputes_generated_columns() {
    let site = site(
        "CREATE SEQUENCE serial;
         CREATE TABLE t (k INTEGER, v VARCHAR, id INTEGER DEFAULT nextval('serial'),
                         twice INTEGER GENERATED ALWAYS AS (v::INTEGER * 2));
         INSERT INTO t (k, v) VALUES (1, '1');",
    );
    let upsert = UPSERT.replace("t VALUES", "t (k, v) VALUES");
    site.load(Job::new("STREAM", &upsert), "1|5 2|6 1|x 3|y").exits(0);
    assert_eq!(
        site.query("SELECT k, id = 1, twice FROM t ORDER BY k"),
        ["1|true|10", "2|false|12"]
    );
    assert_eq!(site.query("SELECT SourceSeq FROM j_ET ORDER BY 1"), ["3", "4"]);
}

const UPDATE: &str = "('UPDATE t SET v = :v WHERE k = :k;')";

#[test]
fn an_update_leaves_the_nanoseconds_of_another_column_alone() {
    let site = site(
        "CREATE TABLE t (k INTEGER, v VARCHAR, seen TIMESTAMP_NS);
         INSERT INTO t VALUES (1, 'a', '2020-01-01 00:00:00.123456789');",
    );
    site.records("in.txt", "1|x");
    site.run(Job::new("UPDATE", UPDATE), &[]).exits(0);
    assert_eq!(site.query("SELECT v, seen::VARCHAR FROM t"), ["x|2020-01-01 00:00:00.123456789"]);
    site.run(Job::new("UPDATE", "('DELETE FROM t WHERE seen = :v;')"), &[]).says("not supported");
}

#[test]
fn a_parent_that_duckdb_cannot_change_gives_an_error_row() {
    let site = site(
        "CREATE TABLE t (k INTEGER PRIMARY KEY, v INTEGER[]); INSERT INTO t VALUES (1, [1]), (2, [2]);
         CREATE TABLE child (k INTEGER REFERENCES t (k)); INSERT INTO child VALUES (1);",
    );
    site.records("in.txt", "1|[8] 2|[9]");
    site.run(Job::new("UPDATE", UPDATE), &[]).exits(0);
    assert_eq!(site.query("SELECT k, v::VARCHAR FROM t ORDER BY k"), ["1|[1]", "2|[9]"]);
    assert_eq!(site.query("SELECT SourceSeq, DBCErrorCode FROM t_UV"), ["1|2700"]);
}

#[test]
fn a_given_identity_value_draws_none() {
    let site = Site::new();
    site.sql("CREATE TABLE t (k BYTEINT GENERATED BY DEFAULT AS IDENTITY (START WITH 126), v VARCHAR(5))");
    site.records("in.txt", "1|a 2|b 3|c |d");
    site.run(Job::new("STREAM", INSERT), &[]).exits(0);
    assert_eq!(site.query("SELECT k FROM t ORDER BY k"), ["1", "2", "3", "126"]);
}

#[test]
fn an_index_that_is_not_unique_refuses_records_and_not_the_load() {
    let computed =
        site("CREATE TABLE t (k INTEGER, v VARCHAR); CREATE INDEX i ON t ((v::INTEGER))");
    computed.load(Job::new("STREAM", UPSERT), "1|5 2|x 1|y 1|6").exits(0);
    assert_eq!(computed.rows("t"), ["1|6"]);
    assert_eq!(computed.codes("j_ET"), ["2|5317", "3|5317"]);

    for indexed in ["v", "lower(v)"] {
        let family = site(&format!(
            "CREATE TABLE t (k INTEGER PRIMARY KEY, v VARCHAR); CREATE INDEX i ON t ({indexed});
             CREATE TABLE child (k INTEGER REFERENCES t (k));
             INSERT INTO t VALUES (1, 'a'), (2, 'b'); INSERT INTO child VALUES (1)"
        ));
        family.load(Job::new("STREAM", UPSERT), "1|a 1|c 2|d").exits(0);
        assert_eq!(family.rows("t"), ["1|a", "2|d"]);
        assert_eq!(family.codes("j_ET"), ["2|2700"]);
    }
}
