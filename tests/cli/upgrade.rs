//! Databases of format 1, and of formats to come.

use std::fs;

use crate::site::Site;

const STATE_OF_FORMAT_1: &str = r#"
    CREATE SCHEMA _pintail;
    CREATE TABLE _pintail.format AS SELECT 1 AS version;
    CREATE TABLE _pintail.steps (job VARCHAR, position INTEGER, updated TIMESTAMP, state VARCHAR);
    CREATE TABLE _pintail.paused (id INTEGER, state VARCHAR);
    CREATE TABLE _pintail.appends (job VARCHAR, position INTEGER, path VARCHAR, length BIGINT);
    CREATE TABLE _pintail.files (job VARCHAR, position INTEGER, ordinal BIGINT, state VARCHAR);
    CREATE TABLE _pintail.reject_groups (id BIGINT, error_database VARCHAR, error_table VARCHAR,
        target_database VARCHAR, target_table VARCHAR, job VARCHAR, started TIMESTAMP,
        branch INTEGER, file VARCHAR, framing VARCHAR, heading VARCHAR, cleared BOOLEAN);
    CREATE TABLE _pintail.rejects (group_id BIGINT, sequence BIGINT, line BIGINT,
        column_name VARCHAR, value VARCHAR, code INTEGER, reason VARCHAR, applied BOOLEAN, record BLOB);
    INSERT INTO _pintail.steps VALUES ('nightly', 0, '2025-01-31 10:00:00',
        '{"name":"first","digest":7,"phase":"started","groups":[],"error_tables":[],
          "work_tables":[],"error_file_lengths":[],"warned":false,"job_number":1}');"#;

#[test]
fn format_1_is_read_as_it_is_and_upgraded_by_the_first_writer() {
    let site = Site::new();
    site.duck(STATE_OF_FORMAT_1);
    let before = fs::read(site.database()).unwrap();
    site.pintail(&["jobs"]).exits(0).says("nightly");
    site.pintail(&["errors"]).exits(0);
    assert!(fs::read(site.database()).unwrap() == before);

    site.sql("CREATE TABLE t (k INTEGER)");
    assert_eq!(site.rows("_pintail.format"), ["2"]);
    site.pintail(&["jobs"]).exits(0).says("nightly");
}

#[test]
fn a_newer_format_is_refused() {
    let site = Site::new();
    site.duck("CREATE SCHEMA _pintail; CREATE TABLE _pintail.format AS SELECT 3 AS version");
    for command in [&["jobs"][..], &["sql", "CREATE TABLE t (k INTEGER)"]] {
        let ran = site.pintail(command).says("upgrade Pintail");
        assert_ne!(ran.status, Some(0));
    }
    assert!(site.tables().is_empty());
}

#[test]
fn definitions_move_out_of_the_comments() {
    let site = Site::new();
    let column = |name, data| {
        format!(
            r#"{{"name":"{name}","type":{{"data":{data},"format":null,"rule":"case_blind","uppercase":false,"latin":false}}}}"#
        )
    };
    let columns =
        [column("k", r#""integer""#), column("v", r#"{"var_char":{"length":2}}"#)].join(",");
    site.duck(&format!(
        r#"CREATE TABLE t (k INTEGER NOT NULL, word VARCHAR DEFAULT 'x'); INSERT INTO t VALUES (1, 'a');
        CREATE INDEX theirs ON t (word);
        COMMENT ON TABLE t IS '{{"pintail":1,"comment":"mine","table":{{"kind":"set","columns":[{columns}],
            "indexes":[{{"name":null,"columns":["k"],"primary":true,"unique":true,"constraint":null}}]}}}}';
        CREATE VIEW w AS FROM t;
        COMMENT ON VIEW w IS '{{"pintail":1,"view":{{"definition":"CV w AS SEL * FROM t","default_database":"main"}}}}';
        CREATE VIEW broken AS SELECT 1 AS a;
        COMMENT ON VIEW broken IS '{{"pintail":1,"view":{{"definition":"CV broken AS SEL a FROM gone","default_database":"main"}}}}'"#
    ));
    site.sql("SHOW TABLE t").says("VARCHAR(2)");
    site.pintail(&["sql", "INS t (1, 'b')"]).exits(12).says("2801");
    assert_eq!(site.query("SELECT comment FROM duckdb_tables() WHERE table_name = 't'"), ["mine"]);

    site.duck("COMMENT ON TABLE t IS NULL; INSERT INTO t (k) VALUES (2)");
    site.sql("ALTER TABLE t ADD n INT; INS w (3, 'long'); CT gone (a INT); SEL * FROM broken");
    assert_eq!(site.rows("w"), ["1|a", "2|x", "3|lo"]);

    // Format 1 refuses a table by this comment, which is not the user's.
    let stamp = site.query("SELECT comment FROM duckdb_tables() WHERE table_name = 'gone'");
    assert_eq!(stamp, [r#"{"pintail":2}"#]);
    site.sql("SEL COALESCE(CommentString, 'none') FROM DBC.TablesV WHERE TableName = 'gone'")
        .says("none");
}
