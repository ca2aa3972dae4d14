//! Tables that other DuckDB clients made or changed.

use super::{answer, fail_with, site_with};
use crate::site::{KEYED_TABLE, Site};

#[test]
fn another_clients_table_keeps_its_own_rules() {
    let site = Site::new();
    site.duck(
        "CREATE TABLE t (k VARCHAR PRIMARY KEY, u INT UNIQUE, n UTINYINT CHECK (n <> 3), id UUID DEFAULT uuid(), twice AS (u * 2));
         CREATE TABLE sums (a INT, twice AS (a * 2)); CREATE TABLE bag (a INT); CREATE INDEX by_a ON bag (a)",
    );
    fail_with(
        &site,
        &[
            (
                "INSERT t (k) VALUES ('a'); INSERT t (k) VALUES ('A'); INSERT t (k, u) VALUES ('a ', 2)",
                0,
            ),
            ("INSERT t (k) VALUES ('a')", 2801),
            ("INSERT t (k, u) VALUES ('b', 2)", 2803),
            ("INSERT t (k, n) VALUES ('b', 3)", 5317),
            ("INSERT t (k, n) VALUES ('b', 256)", 2616),
            ("CREATE UNIQUE INDEX (a) ON sums", 0),
            ("INSERT sums (a, twice) VALUES (1, 1)", 3659),
            ("INSERT bag (1); INSERT bag (1)", 0),
            ("ALTER TABLE bag ADD b CHAR(2) DEFAULT 'x'", 0),
            ("RENAME TABLE bag TO sack", 0),
            ("CT copy AS t WITH DATA", 0),
            ("INSERT copy (k) VALUES ('A')", 2801),
        ],
    );
    assert_eq!(
        site.query("SELECT k, twice FROM copy WHERE id IS NOT NULL ORDER BY k"),
        ["A|~", "a|~", "a |4"]
    );
    assert_eq!(site.rows("sack"), ["1|x", "1|x"]);
}

#[test]
fn a_change_by_another_client_is_followed() {
    let site = site_with(&format!("{KEYED_TABLE}; INSERT t (1, 'a')"));
    site.duck("ALTER TABLE t RENAME k TO id; ALTER TABLE t ADD extra BOOLEAN");
    fail_with(
        &site,
        &[
            ("INSERT t (id, v) VALUES (1, 'b')", 2801),
            ("INSERT t (id, v) VALUES (2, 'too long')", 0),
        ],
    );
    assert_eq!(site.rows("t"), ["1|a|~", "2|too l|~"]);
}

#[test]
fn a_definition_survives_a_comment_a_new_name_and_an_export() {
    let site = site_with(&format!(
        "{KEYED_TABLE}; INS t (1, 'a'); CT \"it's\" (\"a'b\" CHAR(1) DEFAULT '''', n INT GENERATED ALWAYS AS IDENTITY);
         CV w AS SEL OREPLACE(v, 'a', 'b') AS v FROM t; CT old AS t WITH DATA"
    ));
    site.duck(&format!(
        "COMMENT ON TABLE t IS 'theirs'; COMMENT ON COLUMN t.k IS 'key'; COMMENT ON VIEW w IS 'too';
         ALTER TABLE old RENAME TO renamed; EXPORT DATABASE '{}'",
        site.path("saved").display()
    ));
    std::fs::remove_file(site.database()).unwrap();
    site.duck(&format!("IMPORT DATABASE '{}'", site.path("saved").display()));
    fail_with(
        &site,
        &[
            ("INS t (1, 'b')", 2801),
            ("INS renamed (1, 'b')", 2801),
            (r#"INS "it's" DEFAULT VALUES"#, 0),
        ],
    );
    assert_eq!(answer(&site, r#"SEL * FROM w, "it's""#), ["b,',1"]);
}

#[test]
fn a_definition_never_passes_to_what_takes_the_name() {
    let site = site_with(&format!("{KEYED_TABLE}; CT u AS t WITH NO DATA; CV w AS SEL 1 AS a"));
    site.duck(
        "DROP TABLE t; CREATE TABLE t (k INTEGER NOT NULL, v VARCHAR); CREATE OR REPLACE TABLE u AS FROM u;
         CREATE OR REPLACE VIEW w AS SELECT 2 AS a",
    );
    let rows = "INS t (1, 'far too long'); INS t (1, 'b'); INS u SEL * FROM t";
    assert_eq!(
        answer(&site, &format!("{rows}; SEL * FROM u, w ORDER BY v")),
        ["1,b,2", "1,far too long,2"]
    );
}

#[test]
fn columns_and_defaults_are_followed() {
    let site = site_with(
        "CT t (a VARCHAR(1) DEFAULT 'a', b VARCHAR(2) DEFAULT 'b', c VARCHAR(3) DEFAULT 'c', d VARCHAR(1) UC);
         CT u (k INT, a VARCHAR(1), b VARCHAR(2), c VARCHAR(3))",
    );
    site.duck(
        "ALTER TABLE t ALTER a SET DEFAULT 'z'; ALTER TABLE t ALTER b DROP DEFAULT;
         ALTER TABLE t DROP d; ALTER TABLE t ADD note VARCHAR;
         ALTER TABLE u DROP a; ALTER TABLE u ADD a VARCHAR;
         ALTER TABLE u RENAME b TO x; ALTER TABLE u RENAME c TO b; ALTER TABLE u RENAME x TO c",
    );
    site.sql(
        "INS t (note) VALUES ('long'); ALTER TABLE t ADD e INT; INS t (a, b) VALUES ('long', 'long');
         INS u (k, a, b, c) VALUES (1, 'long', 'long', 'long')",
    );
    assert_eq!(site.rows("t"), ["l|lo|c|~|~", "z|~|c|long|~"]);
    assert_eq!(site.rows("u"), ["1|lo|lon|long"]);
}

#[test]
fn keys_and_indexes_of_another_client_outlast_alter_table() {
    let site = site_with("CT t (k INT NOT NULL, w INT, x INT, gone INT); COMMENT ON t IS 'mine'");
    site.duck(
        "ALTER TABLE t ADD PRIMARY KEY (k); CREATE UNIQUE INDEX by_x ON t (x);
         CREATE TABLE f (k INT PRIMARY KEY, u VARCHAR COLLATE NOCASE UNIQUE, gone INT)",
    );
    fail_with(
        &site,
        &[
            ("ALTER TABLE t ADD CONSTRAINT u UNIQUE (w); INS t (1, 1, 1, 1)", 0),
            ("ALTER TABLE t DROP gone, RENAME k TO id, RENAME x TO y, DROP CONSTRAINT u", 0),
            ("INS t (1, 2, 2)", 2803),
            ("INS t (2, 2, 1)", 2803),
            ("INS t (2, 1, 2)", 0),
            ("ALTER TABLE t DROP y", 3557),
            ("ALTER TABLE f DROP gone; INS f (1, 'a')", 0),
            ("INS f (2, 'a')", 2803),
        ],
    );
    assert_eq!(
        site.query(
            "SELECT comment FROM duckdb_tables() WHERE table_name = 't' AND has_primary_key"
        ),
        ["mine"]
    );
    assert_eq!(site.query("SELECT k FROM f WHERE u = 'A'"), ["1"]);
}

#[test]
fn a_collation_changes_no_comparison_in_sql_or_in_a_load() {
    let site = Site::new();
    site.duck(
        "CREATE TABLE t (n DECIMAL(5,1) DEFAULT 1, k VARCHAR COLLATE NOCASE.NOACCENT PRIMARY KEY, v VARCHAR);
         INSERT INTO t (k, v) VALUES ('a', 'old'), ('b', 'old'); CREATE VIEW w AS FROM t",
    );
    site.sql("INS t (k, v) VALUES ('A', 'new'); UPD t SET v = 'wrong' WHERE k = 'B'");
    site.write("in.txt", "B|wrong\nA|set\n");
    site.run(
        "DEFINE JOB j (DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(9));
         APPLY 'UPDATE t SET v = :v WHERE k = :k;' IGNORE MISSING ROWS TO OPERATOR ($STREAM)
         SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt')););",
        &[],
    )
    .exits(0);
    assert_eq!(answer(&site, "SEL k, v FROM t ORDER BY k"), ["A,set", "a,old", "b,old"]);
    assert_eq!(answer(&site, "SEL COUNT(DISTINCT k) FROM w"), ["3"]);
}

#[test]
fn rules_outlast_new_defaults_and_new_names_of_a_parent() {
    let site = site_with(&format!(
        "{KEYED_TABLE}; INS t (1, 'a'); CT one (k INT) UNIQUE PRIMARY INDEX (k); INS one (1);
         CT child (k INT REFERENCES t (k)); INS child (1)"
    ));
    site.duck(
        "ALTER TABLE one ALTER k SET DEFAULT 1; ALTER TABLE t DROP v; ALTER TABLE t ADD v VARCHAR;
         ALTER TABLE t RENAME k TO id; ALTER TABLE t RENAME TO parent",
    );
    fail_with(
        &site,
        &[
            ("INS one DEFAULT VALUES", 2801),
            ("INS child (2)", 2700),
            ("DEL parent", 2700),
            ("INS parent (2, 'far too long'); INS child (2)", 0),
            ("ALTER TABLE parent ADD n INT", 0),
            ("RENAME TABLE parent TO last_one", 0),
            ("INS child (3)", 2700),
        ],
    );
    assert_eq!(site.rows("last_one"), ["1|~|~", "2|far too long|~"]);
}
