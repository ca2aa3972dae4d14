//! The quick ways for small statements, beside the way of any other, on seeded scripts.

use fastrand::Rng;

use crate::faults::{STOP, setting};
use crate::site::{Ran, Site, without_times};

const NO_SHORTCUTS: &str = "PINTAIL_TEST_NO_SHORTCUTS";

/// Each has the columns `k`, `c` and `n`. Another client makes `theirs`.
const TABLES: [(&str, &str); 9] = [
    ("rows_", "SET TABLE @ (k INT, c VARCHAR(3), n INT) PRIMARY INDEX (k)"),
    ("words", "SET TABLE @ (k INT, c CHAR(3), n BYTEINT) PRIMARY INDEX (c)"),
    ("coded", "SET TABLE @ (k INT, c VARCHAR(3), n DECIMAL(3,1)) UNIQUE PRIMARY INDEX (c)"),
    ("cased", "TABLE @ (k INT, c VARCHAR(3) CASESPECIFIC, n FLOAT) UNIQUE INDEX (c, n)"),
    ("ruled", "MULTISET TABLE @ (k INT NOT NULL, c VARCHAR(3) DEFAULT 'd', n INT, CHECK (n <= k))"),
    ("keyed", "TABLE @ (k INT NOT NULL PRIMARY KEY, c VARCHAR(3), n NUMBER)"),
    ("child", "TABLE @ (k INT REFERENCES keyed (k), c VARCHAR(3), n INT)"),
    ("brief", "VOLATILE TABLE @ (k INT, c VARCHAR(3), n INT) ON COMMIT PRESERVE ROWS"),
    ("theirs", ""),
];

/// `@` is the table. Each `:k`, `:c` and `:n` is a value of its own, or a procedure's parameter.
const CHANGES: [&str; 16] = [
    "INSERT INTO @ VALUES (:k, :c, :n)",
    "INSERT INTO @ VALUES (:k, :c, :n)",
    "INSERT INTO @ VALUES (:k + 1, :c, 2 / :n)",
    "INSERT INTO @ (n, k) VALUES (:n, :k)",
    "UPDATE @ SET n = :n WHERE k = :k",
    "UPDATE @ SET n = n + 1 WHERE c = :c",
    "UPDATE @ SET n = :n WHERE k = :k AND n = :n",
    "UPDATE @ SET n = :n WHERE c (CASESPECIFIC) = :c AND k = :k",
    "UPDATE @ SET c = :c WHERE k = :k AND n >= :n",
    "UPDATE @ SET c = :c, k = n, n = k WHERE :c = c",
    "UPDATE @ SET k = :k, n = 6 / n WHERE k = :k AND c = :c",
    "UPDATE @ SET c = c || 'b' WHERE n = :n AND 2 / k > 0",
    "UPDATE @ SET n = :n WHERE k = :k ELSE INSERT INTO @ VALUES (:k, :c, :n)",
    "UPDATE @ SET k = :k WHERE c = :c AND n = :n",
    "DELETE FROM @ WHERE k = :k AND n = :n",
    "DELETE FROM @ WHERE c = :c",
];

/// All that a BTEQ script prints, and the rows that it leaves.
fn outcome(script: &str, knobs: &[&str]) -> Vec<String> {
    let site = Site::file();
    site.sql("CREATE TABLE first_ (k INT)");
    site.duck("CREATE TABLE theirs (k INT, c VARCHAR COLLATE nocase, n INT, UNIQUE (k, n))");
    site.write("job.bteq", script);
    let mut command = site.command(&["bteq", "--threads", "1", "--now", "2024-05-06 07:08:09"]);
    command.stdin(std::fs::File::open(site.path("job.bteq")).unwrap());
    let ran = Ran::of(command.envs(knobs.iter().map(|knob| (knob, "1"))));
    let printed = without_times(&ran.output());
    let printed = printed
        .lines()
        .filter(|line| !line.contains("elapsed time") && !line.contains("on database"))
        .map(str::to_owned);
    let tables = site.tables().into_iter();
    let rows = tables.map(|table| format!("{table}: {:?}", site.rows(&table)));
    printed.chain(rows).chain([format!("{:?}", ran.status)]).collect()
}

#[track_caller]
fn same_both_ways(script: &str) -> String {
    let (quick, usual) = (outcome(script, &[]), outcome(script, &[NO_SHORTCUTS]));
    if let Some(at) = quick.iter().zip(&usual).position(|(quick, usual)| quick != usual) {
        assert_eq!(quick[at.saturating_sub(4)..=at], usual[at.saturating_sub(4)..=at]);
    }
    assert_eq!(quick.len(), usual.len());
    quick.join("\n")
}

fn with_values(statement: &str, random: &mut Rng) -> String {
    let mut parts = statement.split(':');
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| {
        let values: &[&str] = match &part[..1] {
            "k" => &["1", "1", "2", "2", "3", "0", "NULL"],
            "c" => &["'a'", "'a'", "'A'", "'a '", "'ab'", "'S'", "'ſ'", "'long'", "NULL"],
            _ => &["1", "1", "2", "2", "0", "1.5", "200", "NULL"],
        };
        text + random.choice(values).unwrap() + &part[1..]
    })
}

#[test]
fn one_row_changes_end_as_they_do_the_usual_way() {
    let mut random = Rng::with_seed(setting("PINTAIL_SMALL_SEED", 1));
    let mut script = String::new();
    for (name, definition) in TABLES {
        let create = format!("CREATE {};\n", definition.replace('@', name));
        script.extend((!definition.is_empty()).then_some(&*create));
        for round in 0..setting("PINTAIL_SMALL_ROUNDS", 80) {
            let change = CHANGES[random.usize(..if round < 8 { 2 } else { CHANGES.len() })];
            let change = change.replace('@', name);
            script += &match random.u8(..30) {
                0 | 1 => "BT;\n".to_owned(),
                2 | 3 => "ET;\n".to_owned(),
                4 => format!(
                    "REPLACE PROCEDURE p (k_ INT, c_ VARCHAR(5), n_ INT) BEGIN {}; END;\n{}",
                    change.replace(":k", ":k_").replace(":c", ":c_").replace(":n", ":n_"),
                    with_values(&"CALL p (:k, :c, :n);\n".repeat(3), &mut random)
                ),
                _ => with_values(&change, &mut random) + ";\n",
            };
        }
        script += &format!("SELECT * FROM {name} ORDER BY 1, 2, 3;\nROLLBACK;\n");
    }
    let told = same_both_ways(&script);
    for words in ["Insert completed. One", "Update completed. One", "Delete completed. One"] {
        assert!(told.matches(words).count() >= 10, "{words}\n{told}");
    }
    for code in [2616, 2618, 2700, 2801, 2802, 2803, 3604, 5317] {
        assert!(told.contains(&format!("Failure {code}")), "{code}\n{told}");
    }
}

#[test]
fn a_row_is_found_among_many_with_its_primary_index() {
    let told = same_both_ways(
        "CREATE SET TABLE t (k INT, n INT) PRIMARY INDEX (k);
        INSERT INTO t WITH RECURSIVE r (n) AS (SELECT 1 (INT) UNION ALL SELECT n + 1 FROM r WHERE n < 40) SELECT 1, n FROM r;
        INSERT INTO t VALUES (1, 40);
        INSERT INTO t VALUES (1, 41);
        UPDATE t SET n = 39 WHERE k = 1 AND n = 41;
        UPDATE t SET n = 42 WHERE k = 1 AND n = 41;
        DELETE FROM t WHERE k = 1 AND n = 30;",
    );
    assert_eq!(told.matches("Failure 2802").count(), 2, "{told}");
    assert_eq!(told.matches("completed. One row").count(), 3, "{told}");
}

#[test]
fn a_row_of_every_type_is_stored_and_found_again() {
    let values = [
        ("BIGINT", "-9223372036854775808"),
        ("DECIMAL(38,10)", "-1234567890123456789012345678.0123456789"),
        ("NUMBER", "1.25"),
        ("FLOAT", "1E-300"),
        ("CHAR(4)", "'é'''"),
        ("VARCHAR(4)", "'610062'XC"),
        ("VARBYTE(4)", "'00FF'XB"),
        ("DATE", "DATE '0001-01-01'"),
        ("TIME(3) WITH TIME ZONE", "TIME '01:02:03.004-05:00'"),
        ("TIMESTAMP(6)", "CURRENT_TIMESTAMP"),
        ("TIMESTAMP(0) WITH TIME ZONE", "TIMESTAMP '2024-01-01 00:00:00+05:30'"),
        ("INTERVAL DAY(4) TO SECOND", "-INTERVAL '3 01:02:03.5' DAY TO SECOND"),
        ("INTERVAL YEAR TO MONTH", "INTERVAL '1-02' YEAR TO MONTH"),
        ("PERIOD(DATE)", "PERIOD(DATE '2024-01-01', DATE '2024-02-01')"),
    ];
    let mut script = String::new();
    for (data, value) in values {
        // The same name each time, which a kept statement must not take for the same table.
        script += &format!(
            "CREATE SET TABLE t (k INT, v {data}, w {data});\nINSERT INTO t VALUES (1, {value}, NULL);
            INSERT INTO t VALUES (1, {value}, NULL);\nINSERT INTO t VALUES (2, NULL, {value});
            UPDATE t SET k = 1, v = w, w = v WHERE k = 2;\nUPDATE t SET w = v WHERE k = 1;
            SELECT * FROM t ORDER BY 1;\nDROP TABLE t;\n"
        );
    }
    let told = same_both_ways(&script);
    assert_eq!(told.matches("Failure 2802").count(), 2 * values.len(), "{told}");
}

#[test]
fn a_text_is_found_in_an_index_however_it_is_spelt() {
    let mut random = Rng::with_seed(setting("PINTAIL_SMALL_SEED", 1));
    let groups = ["aA", "zZ", "iIı", "sSſ", "éÉ", "1", " ", "!", "\t"];
    let mut texts = Vec::new();
    for _ in 0..16 {
        let stem: Vec<_> = (0..random.usize(..8)).map(|_| random.choice(groups).unwrap()).collect();
        for blanks in [0, 0, 0, 2] {
            let letters = stem.iter().map(|it| random.choice(Vec::from_iter(it.chars())).unwrap());
            texts.push(String::from_iter(letters) + &" ".repeat(blanks));
        }
    }
    let site = Site::new();
    site.sql(
        "CREATE MULTISET TABLE t (indexed VARCHAR(9), plain VARCHAR(9)) PRIMARY INDEX (indexed)",
    );
    let rows: Vec<_> = texts.iter().map(|text| format!("('{text}', '{text}')")).collect();
    site.duck(&format!("INSERT INTO t VALUES {}, (NULL, NULL)", rows.join(", ")));
    let counts = |column: &str| {
        let count = |text| {
            format!(
                "SELECT COUNT(*) FROM t WHERE {column} = '{text}';
                 SELECT COUNT(*) FROM t WHERE '{text}' (CASESPECIFIC) = {column};"
            )
        };
        site.sql(&texts.iter().map(count).collect::<String>()).stdout
    };
    assert_eq!(counts("indexed"), counts("plain"));
}

#[test]
fn tables_made_in_a_row_end_as_they_do_one_by_one() {
    let mut random = Rng::with_seed(setting("PINTAIL_SMALL_SEED", 1));
    let mut script = String::new();
    for _ in 0..150 {
        let (name, other) = (random.u8(..200), random.u8(..200));
        script += &match random.u8(..40) {
            0 => format!("CREATE TABLE t{name} (k INT REFERENCES t{other} (k));\n"),
            1 => format!("CREATE TABLE t{name} AS t{other} WITH DATA;\n"),
            2 => format!("CREATE VOLATILE TABLE t{name} (k INT);\n"),
            3 => format!("INSERT INTO t{name} (k) VALUES (1);\n"),
            4 => ".REPEAT 2\n".to_owned(),
            5 => format!("BT;\nCT a{name} (k INT);\nCT b{name} (k INT);\nROLLBACK;\n"),
            6 => format!(".IF ERRORCODE = 0 THEN .GOTO on_\nCT c{name} (k INT);\n.LABEL on_\n"),
            _ => format!(
                "CREATE TABLE t{name} (k INT NOT NULL PRIMARY KEY, c CHAR(2) DEFAULT 'x');\n"
            ),
        };
    }
    script += "SELECT TableName, CreateTimeStamp FROM DBC.TablesV WHERE TableName <> 'first_' ORDER BY 1;";
    assert!(same_both_ways(&script).matches("has been created").count() > 30);

    let told = same_both_ways(
        ".SET MAXERROR 2
CT x (k INT);\nCT y (k INT);\nCT z (k INT);\nCT y (k INT);\nCT unreached (k INT);\n",
    );
    assert!(told.contains("\nz: []") && !told.contains("unreached: []"), "{told}");
}

#[test]
fn a_table_is_there_once_it_has_been_told_of() {
    for point in 1.. {
        let site = Site::file();
        site.write("job.bteq", "CT a (k INT);\nCT b (k INT);\nCT c (k INT) UNIQUE INDEX (k);\n");
        let mut command = site.command(&["bteq"]);
        command.stdin(std::fs::File::open(site.path("job.bteq")).unwrap());
        let ran = Ran::of(command.env(STOP, point.to_string()));
        let tables = site.tables();
        assert!(tables.len() >= ran.stdout.matches("has been created").count(), "{point}");
        if tables.len() == 3 {
            site.pintail(&["sql", "INS c (1); INS c (1)"]).says("2803");
            break;
        }
        assert_eq!(ran.status, None, "{}", ran.output());
    }
}

#[test]
fn a_row_goes_into_a_table_with_a_column_named_rowid() {
    let site = Site::new();
    site.sql(r#"CREATE SET TABLE t (k INTEGER, "rowid" INTEGER); INS t (1, 2)"#);
    site.pintail(&["sql", "INS t (1, 2)"]).exits(12).says("2802");
    assert_eq!(site.rows("t"), ["1|2"]);
}
