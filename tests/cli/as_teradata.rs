//! `--as-teradata`.

use std::{env, fs};

use crate::site::{INSERT, Job, KEYED_TABLE, PROJECT, Ran, Site, UPSERT};

/// Runs a BTEQ script, which goes on after each failure.
fn bteq(site: &Site, script: &str, as_teradata: bool) -> Ran {
    site.write("script.btq", format!(".SET ERROROUT STDOUT\n{script}"));
    let mut command = site.command(&["bteq"]);
    command.stdin(fs::File::open(site.path("script.btq")).unwrap());
    Ran::of(command.env("PINTAIL_AS_TERADATA", as_teradata.to_string()))
}

fn failures(ran: &Ran) -> Vec<&str> {
    ran.stdout.split("*** Failure ").skip(1).map(|rest| &rest[..4]).collect()
}

#[test]
fn requests_fail_with_teradatas_numbers() {
    let script = "CT a (k INT, v INT);
        SEL * FROM a WHERE k != 1;
        MERGE INTO a USING (SEL 1 AS x) s ON a.v = s.x WHEN MATCHED THEN UPDATE SET v = 2;
        UPDATE a SET v = 1 WHERE v = 2 ELSE INSERT a (1, 2);
        CREATE VOLATILE TABLE w (k INT DEFAULT 1);
        CT nowhere.t (k INT);
        DATABASE elsewhere;
        CREATE DATABASE shop AS PERM = 1000;
        CT shop.t (k INT);
        BT;\nCT shop.u (k INT);\nINS shop.u (1);
        BT;\nINS shop.t (1);\nCT shop.v (k INT);\nET;
        SEL k FROM shop.t;";
    let site = Site::new();
    let ran = bteq(&site, script, true).exits(12);
    assert_eq!(
        failures(&ran),
        ["3706", "5758", "5562", "3706", "3802", "3802", "3932"],
        "{}",
        ran.stdout
    );
    assert_eq!(
        site.query("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'shop' ORDER BY 1"),
        ["t", "v"]
    );
    site.pintail(&["lint", "script.btq", "--db", "pintail.duckdb"])
        .says("`nowhere` does not exist");
    assert_eq!(failures(&bteq(&Site::new(), script, false)), [""; 0]);
}

#[test]
fn values_are_read_as_teradata_reads_them() {
    let site = Site::new();
    let script = "SEL 'comma ' || TRIM(CAST('1,5' AS INTEGER));
        SEL 'type ' || TYPE('1' + 1);
        SEL 'same' WHERE '9007199254740993' = 9007199254740992;
        SEL CAST('2031-04-09' AS DATE FORMAT 'YYYYMMDD');
        SEL CAST('2031-04-09' AS DATE), DATE '2031-04-09', TIMESTAMP '2031-04-09 06:00:00';
        SEL 1 FROM (SEL 1 AS x) a UNION SEL 1000 FROM (SEL 1 AS x) b;
        SEL CAST('left' AS CHAR(75)) || 'right' AS wide;";
    let [strict, usual] = [true, false].map(|as_teradata| bteq(&site, script, as_teradata));
    assert_eq!(failures(&strict), ["2665", "2616"], "{}", strict.stdout);
    assert_eq!(failures(&usual), ["2620"], "{}", usual.stdout);
    let has = |ran: &Ran, line: &str| ran.stdout.lines().any(|it| it.trim_end() == line);
    for line in ["comma 15", "type FLOAT", "same", "left"] {
        assert!(
            has(&strict, line) && !has(&usual, line),
            "{line}\n{}{}",
            strict.stdout,
            usual.stdout
        );
    }
}

#[test]
fn loads_are_refused_before_they_read_a_record() {
    let site = Site::new();
    site.sql(&format!("{KEYED_TABLE} INDEX (v)"));
    site.write("in.txt", "1|a\n");
    for (operator, apply, number) in [
        ("LOAD", INSERT, 3621),
        ("UPDATE", "('UPDATE t SET k = :k WHERE k = :k;')", 3538),
        ("UPDATE", "('DELETE t WHERE v = :v;')", 3537),
        ("STREAM", "('DELETE t WHERE k != :k;')", 3706),
    ] {
        let refusal = format!("error[not-teradata] (Teradata error {number})");
        site.run(Job::new(operator, apply), &["--as-teradata"]).exits(12).says(&refusal);
    }
    site.pintail(&["lint", "job.tpt"]).exits(0);
    site.pintail(&["lint", "job.tpt", "--as-teradata"]).exits(8);
    let reserved = Job { fields: "k v name", ..Job::new("UPDATE", UPSERT) };
    site.run(reserved, &["--as-teradata"]).exits(8).says("error[reserved-word]");
    assert_eq!(site.tables(), ["t"]);

    site.run(Job::new("UPDATE", UPSERT), &["--as-teradata"]).exits(0);
    site.write("in.txt", "2,b\n");
    site.pintail(&["tdload", "-f", "in.txt", "-t", "t", "--as-teradata"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
}

#[test]
fn it_reaches_the_commands_of_tests() {
    let site = Site::new();
    site.write("a.test.toml", "run = 'pintail sql \"SEL 1 WHERE 1 != 2\"'\nstatus = 0");
    site.pintail(&["test"]).exits(0);
    site.pintail(&["test", "--as-teradata"]).exits(12).says("3706");
}

#[test]
fn the_manual_has_the_tables_and_their_rules_exist() {
    let site = Site::new();
    let explained = site.pintail(&["explain", "not-teradata"]).exits(0).stdout;
    let tables = &explained[explained.find("\n|").unwrap()..];
    let codes = site.pintail(&["explain"]).stdout;
    for found in regex::Regex::new(r"\| `([a-z-]+)` \|\n").unwrap().captures_iter(tables) {
        assert!(codes.contains(&format!("  {} ", &found[1])), "{}", &found[1]);
    }
    let path = format!("{PROJECT}/docs/compatibility.md");
    let page = fs::read_to_string(&path).unwrap();
    let expected = [&page[..page.rfind("-->\n").unwrap() + 4], tables].concat();
    if env::var_os("PINTAIL_UPDATE_DOCS").is_some() {
        return fs::write(path, expected).unwrap();
    }
    assert!(page == expected, "docs/compatibility.md is stale; run with PINTAIL_UPDATE_DOCS=1");
}
