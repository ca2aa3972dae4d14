//! Users' tables in a lake: the same results as in a file, and what only a lake needs.

use std::thread;

use crate::site::{INSERT, Job, Site, UPSERT};

/// What BTEQ prints for `script`, which goes on after each failure.
fn transcript(site: &Site, script: &str) -> String {
    site.write("script.btq", format!(".SET WIDTH 1000\n{script}\n.QUIT 0\n"));
    site.pintail(&["sql", "-f", "script.btq"]).exits(0).output()
}

/// Runs each script in a process of its own, on a file and on a lake, and gives the lake.
#[track_caller]
fn agree(scripts: &[&str]) -> Site {
    let (file, lake) = (Site::file(), Site::lake());
    for script in scripts {
        let (expected, found) = (transcript(&file, script), transcript(&lake, script));
        assert!(!expected.contains("3706") && !expected.contains("internal"), "{expected}");
        let difference = similar::TextDiff::from_lines(&expected, &found);
        assert!(expected == found, "{}", difference.unified_diff());
    }
    lake
}

/// The error numbers in a transcript, in order.
fn failures(transcript: &str) -> Vec<&str> {
    transcript.split("(Teradata error ").skip(1).map(|rest| &rest[..4]).collect()
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn definitions_and_their_rules_work_as_in_a_file() {
    let later = "SHOW TABLE shop.sale; SHOW VIEW shop.labels; EXEC shop.m (2);
        HELP DATABASE shop; HELP TABLE shop.sale; HELP VIEW shop.labels; SELECT * FROM held; SELECT * FROM scratch;
        INSERT shop.sale (code) VALUES ('d'); SELECT * FROM shop.sale ORDER BY 1;
        INSERT moments (TIMESTAMP '2024-03-09 08:00:00+00:00');"
        .replace("; ", ";\n");
    let lake = agree(&[include_str!("definitions.sql"), &later]);
    assert_eq!(lake.rows("shop.labels")[0], "10|A{SNAPSHOT_ID}");
    lake.duck("INSERT INTO shop.sale (k, code) VALUES (1, 'e')");
    let defaults = lake.query("SELECT placed, total, pause, due FROM shop.sale WHERE k = 1");
    assert_eq!(defaults, ["2024-03-09|0.000|-01:30:00|2030-01-01"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn every_type_keeps_its_extreme_values() {
    let lake = agree(&[include_str!("values.sql")]);
    // Another client trusts the statistics, which some of these texts lack.
    assert_eq!(lake.query("SELECT k FROM texts WHERE v = 'm'"), ["1"]);
    assert_eq!(lake.query("SELECT k FROM texts WHERE v > 'z' ORDER BY k"), ["3", "4"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn reserved_words_fail_a_statement() {
    let site = Site::lake();
    let refused = [
        "INSERT t (k, v) VALUES (2, 'a {DATA_PATH}')",
        "INSERT t (k, v) SELECT 2, v || 'ID}' FROM t",
        "UPDATE t SET v = v || 'ID}'",
        "MERGE INTO t USING VALUES (1, '{AUTHOR}') AS s (a, b) ON k = a WHEN MATCHED THEN UPDATE SET v = b",
        "INSERT t (k, u) VALUES (2, '{author}')",
        "CALL put('{NEXT_FILE_ID}')",
        "CREATE TABLE c AS (SELECT v || 'ID}' AS v FROM t) WITH DATA",
        "CREATE TABLE \"{AUTHOR}\" (k INTEGER)",
        "CREATE TABLE \"{AUTHOR}\".c (k INTEGER)",
        "CREATE TABLE c (\"{AUTHOR}\" INTEGER)",
        "CREATE TABLE c (\"_ducklake_internal_row_id\" BIGINT)",
        "CREATE VIEW c AS SELECT k AS \"{AUTHOR}\" FROM t",
        "ALTER TABLE t ADD w VARCHAR(20) DEFAULT '{AUTHOR}'",
        "RENAME TABLE t TO \"{AUTHOR}\"",
        "COMMENT ON TABLE t IS '{METADATA_PATH}'",
        "COMMENT ON COLUMN t.k IS '{METADATA_PATH}'",
    ];
    let script = format!(
        "CREATE TABLE t (k INTEGER, v VARCHAR(30), u VARCHAR(9) UPPERCASE);
         CREATE PROCEDURE put (IN x VARCHAR(30)) INSERT t (k, v) VALUES (2, x);
         INSERT t (1, '{{SNAPSHOT_', NULL);\n{};",
        refused.join(";\n")
    );
    let output = transcript(&site, &script);
    assert_eq!(failures(&output), ["6706"; 16], "{output}");
    assert_eq!(site.rows("t"), ["1|{SNAPSHOT_|~"]);
    assert_eq!(site.tables(), ["t"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn reserved_words_cost_a_load_only_their_records() {
    let site = Site::lake();
    site.sql(
        "CREATE TABLE t (k VARCHAR(20) NOT NULL, v VARCHAR(20)) UNIQUE PRIMARY INDEX (k);
         CREATE TABLE u AS t WITH NO DATA",
    );
    site.write("in.txt", "1|{SNAPSHOT_\n2|{DATA_PATH}\n{AUTHOR}|x\n3|{x}\n");
    site.run(Job::new("LOAD", INSERT), &[]).exits(0).says("DuckLake would replace");
    assert_eq!(site.rows("t"), ["1|{SNAPSHOT_", "3|{x}"]);
    let rejects = site.query("SELECT ErrorCode, decode(DataParcel) FROM t_ET ORDER BY 2");
    assert_eq!(rejects, ["6706|2|{DATA_PATH}", "6706|{AUTHOR}|x"]);
    site.pintail(&["errors", "t"]).says("{DATA_PATH}");

    site.write("in.txt", "1|ID}\n3|y\n{DATA_PATH}|z\n4|new\n");
    let append = UPSERT.replace("v = :v", "v = v || :v");
    site.run(Job::new("STREAM", &append), &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|{SNAPSHOT_", "3|{x}y", "4|new"]);
    assert_eq!(
        site.query("SELECT SourceSeq, ErrorCode FROM j_ET ORDER BY 1"),
        ["1|6706", "3|6706"]
    );
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn loads_keep_times_intervals_and_identities() {
    let tables = [Site::file(), Site::lake()].map(|site| {
        site.sql(
            "CREATE TABLE t (n INTEGER GENERATED ALWAYS AS IDENTITY, k TIME(0) WITH TIME ZONE,
                 v INTERVAL HOUR(4) TO SECOND(6)) UNIQUE PRIMARY INDEX (k)",
        );
        site.write("in.txt", "10:00:00+02:00|-2000:00:00.000001\n11:00:00-03:30|0:00:01\n");
        site.run(Job::new("LOAD", "('INSERT INTO t (k, v) VALUES (:k, :v);')"), &[]).exits(0);
        site.write("in.txt", "08:00:00+00:00|-1:00:00\n12:00:00+01:00|9999:00:00\n");
        let upsert = UPSERT
            .replace("v = :v", "v = v + CAST(:v AS INTERVAL HOUR(4) TO SECOND)")
            .replace("t VALUES", "t (k, v) VALUES");
        site.run(Job::new("UPDATE", &upsert), &[]).exits(0);
        assert_eq!(site.tables(), ["t"]);
        site.rows("t")
    });
    assert_eq!(tables[0][0], "1|10:00:00+02|-83 days -09:00:00.000001");
    assert_eq!(tables[0], tables[1]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn another_clients_table_is_loaded_exactly_or_not_at_all() {
    let site = Site::lake();
    site.duck(
        "CREATE TABLE t (k VARCHAR NOT NULL, i INTERVAL, z TIMETZ, h HUGEINT, l VARCHAR[], f DOUBLE DEFAULT 'NaN');
         INSERT INTO t (k) VALUES ('m'); INSERT INTO t (k) VALUES ('a' || chr(0))",
    );
    site.write(
        "in.txt",
        "good|1 day 00:00:00.001|10:00:00+00:00|1024|[a]\nb|-1 day|||\nc|2000 hours|||\n\
         d|1 microsecond|||\ne||10:00:00+02:00||\nf|||12345678901234567890123|\ng||||['{AU\\THOR}']\n|1 day|||\n",
    );
    let apply = "('INSERT INTO t (k, i, z, h, l) VALUES (:k, :i, :z, :h, :l);')";
    site.run(Job { fields: "k i z h l", ..Job::new("STREAM", apply) }, &[]).exits(0);
    assert_eq!(site.rows("t")[1], "good|1 day 00:00:00.001|10:00:00+00|1024|[a]|nan");
    assert_eq!(site.query("SELECT count(*) FROM j_ET"), ["7"]);

    let output = transcript(
        &site,
        "INSERT t (k, i) VALUES ('b', '-1 day');
         DELETE t WHERE k = '{DATA_PATH}';
         DELETE t WHERE k IN (SELECT k FROM t WHERE k < 'b');
         UPDATE t SET k = 'better' WHERE k = 'good';",
    );
    assert_eq!(failures(&output).len(), 1, "{output}");
    assert_eq!(
        site.rows("t"),
        ["better|1 day 00:00:00.001|10:00:00+00|1024|[a]|nan", "m|~|~|~|~|nan"]
    );
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_definition_survives_another_clients_changes() {
    let site = Site::lake();
    site.sql(
        "CREATE TABLE t (k INTEGER, v CHAR(2), z TIMESTAMP WITH TIME ZONE) UNIQUE PRIMARY INDEX (k);
         INSERT t (1, 'a', NULL); CREATE TABLE gone (k INTEGER)",
    );
    for change in [
        "COMMENT ON TABLE t IS 'theirs'",
        "ALTER TABLE t RENAME TO u",
        "ALTER TABLE u RENAME k TO id",
        "DROP TABLE gone",
        "CREATE TABLE gone AS SELECT 1 AS k",
    ] {
        site.duck(change);
    }
    let output = transcript(&site, "INSERT u (1, 'b', NULL);\nINSERT gone (1);\nCOMMENT ON u;");
    assert_eq!(failures(&output), ["2801"], "{output}");
    assert!(output.contains("theirs"), "{output}");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn temporary_tables_are_private_to_their_session() {
    let site = Site::lake();
    site.write(
        "other.sql",
        "CREATE VOLATILE TABLE v (k INTEGER) ON COMMIT PRESERVE ROWS; INSERT v (2); INSERT g (2);
         INSERT seen SELECT 'other', k FROM g UNION ALL SELECT 'other', k + 10 FROM v",
    );
    let output = transcript(
        &site,
        &format!(
            "CREATE TABLE seen (who VARCHAR(5), k INTEGER);
             CREATE GLOBAL TEMPORARY TABLE g (k INTEGER) ON COMMIT PRESERVE ROWS;
             CREATE VOLATILE TABLE v (k INTEGER) ON COMMIT PRESERVE ROWS;
             INSERT g (1);\nINSERT v (1);\n.OS {} sql -f other.sql
             INSERT seen SELECT 'first', k FROM g UNION ALL SELECT 'first', k + 10 FROM v;",
            crate::site::BINARY
        ),
    );
    assert_eq!(site.rows("seen"), ["first|1", "first|11", "other|2", "other|12"], "{output}");
    assert!(site.rows("g").is_empty());
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn rows_that_share_an_id_are_never_changed_together() {
    let site = Site::lake();
    site.duck("CREATE TABLE t (k INTEGER)");
    for k in [1, 2] {
        site.duck(&format!(
            "BEGIN; INSERT INTO t VALUES (0); UPDATE t SET k = {k} WHERE k = 0; COMMIT"
        ));
    }
    site.pintail(&["sql", "DELETE t WHERE k = 1"]).exits(12).says("share a DuckLake row id");
    assert_eq!(site.rows("t"), ["1", "2"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn processes_define_tables_side_by_side_and_never_draw_one_number() {
    let site = Site::lake();
    site.sql("CREATE MULTISET TABLE t (n INTEGER GENERATED ALWAYS AS IDENTITY, k INTEGER)");
    thread::scope(|scope| {
        for k in 0..3 {
            let round = format!(
                "CREATE TABLE own{k} (k INTEGER); CREATE MACRO m{k} AS (INSERT t (k) VALUES ({k}););
                 EXEC m{k}; DROP MACRO m{k}; DROP TABLE own{k};"
            );
            let site = &site;
            scope.spawn(move || site.sql(&round.repeat(3)));
        }
    });
    assert_eq!(site.query("SELECT count(*), count(DISTINCT n), max(n) FROM t"), ["9|9|9"]);
    site.sql("DROP TABLE t");
    let left = "SELECT DISTINCT table_name FROM duckdb_columns() \
                WHERE regexp_matches(table_name, '^(definition|pintail_identity)_')";
    assert_eq!(site.query(left), [""; 0]);
}
