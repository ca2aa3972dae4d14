//! BTEQ and plain SQL as jobs: through `run`, `plan` and `lint`, and checked before they start.

use std::io::Write;

use serde_json::{Value, json};

use crate::site::{KEYED_TABLE, PASSWORD, Ran, Site};

fn keyed() -> Site {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site
}

fn lint(site: &Site, script: &str) -> Ran {
    site.pintail(&["lint", script, "--db", site.database().to_str().unwrap()])
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_bteq_script_is_planned_dry_run_and_reported() {
    let site = keyed();
    let script = format!(
        ".LOGON h/u,{PASSWORD}\nINS t (1, 'a'); -- first\nINS t (1, 'b');\nSEL v FROM t;\n\
         .IF ACTIVITYCOUNT = 0 THEN .GOTO done\nDROP TABLE t;\n.LABEL done\n.QUIT 42\n"
    );
    site.write("tidy", script).pintail(&["lint", "."]).exits(0).says("1 script: no ");
    site.pintail(&["plan", "tidy"]).exits(0).says("to line 6 if ACTIVITYCOUNT <> 0");
    let plan = parsed(&site.pintail(&["plan", "tidy", "--format", "json"]).exits(0).stdout);
    assert_eq!(plan["tables_dropped"], json!(["t"]));
    assert_eq!(
        plan["steps"][4],
        json!({"name": "line 5", "kind": "jump", "when": null, "to": "line 8"})
    );

    site.pintail(&["run", "tidy", "--dry-run", "--report", "r.json"])
        .exits(42)
        .says("1 row inserted");
    assert!(site.rows("t").is_empty());
    let report = parsed(&site.read("r.json"));
    assert_eq!((&report["job"], &report["status"]), (&json!("tidy"), &json!(42)));
    let steps = report["steps"].as_array().unwrap();
    let codes: Vec<_> = steps.iter().map(|step| &step["standalone"]["error_code"]).collect();
    assert_eq!(json!(codes), json!([0, 2801, 0, 0]));
    site.pintail(&["run", "tidy", "-s", "2"]).exits(8).says("no steps to start at");
}

#[test]
fn plain_sql_stops_at_its_first_failure_and_starts_over_next_time() {
    let site = keyed();
    site.write(
        "a.sql",
        "INS t (1, 'a'); BT; INS t (2, 'a'); ROLLBACK;\nINS t (1, 'b'); INS t (3, 'a')",
    );
    site.pintail(&["run", "a.sql"]).exits(12).says("2801");
    site.write("a.sql", "INS t (4, 'a'); SEL v FROM t WHERE k = 4");
    site.pintail(&["run", "a.sql"]).exits(0).says("v\n-\na\n");
    site.write("a.sql", "INS t (5, 'a');\nSEL FROM;\nDELETE WHERE;");
    site.pintail(&["run", "a.sql"]).exits(8).says("Nothing ran");
    site.pintail(&["lint", "a.sql"]).exits(8).says("2 errors");
    assert_eq!(site.rows("t"), ["1|a", "4|a"]);
}

#[test]
fn what_is_certain_to_be_refused_is_refused_before_anything_commits() {
    let site = keyed();
    for rest in [
        ".EXPORT DIF FILE = out",
        "SEL no_such_function(1);",
        ".QUIT soon",
        ".IF ERRORCODE <> 0 THEN .QUIT 3\n.QUIT soon",
        ".IF ERRORCODE <> 0 THEN .GOTO bad\n.QUIT soon\n.LABEL bad\n.QUIT ERRORCODE",
        ".IF ACTIVITYCOUNT = 0 THEN\n.QUIT soon\n.ELSE\n.QUIT later\n.ENDIF",
    ] {
        site.write("in.btq", format!(".LOGON h/u,p\nINS t (1, 'a');\n{rest}\n"));
        site.pintail(&["run", "in.btq"]).exits(8).says("did not start");
    }
    assert!(site.rows("t").is_empty());
}

#[test]
fn what_may_not_be_reached_is_a_warning_until_it_is() {
    let site = keyed();
    let script = "INS t (1, 'a');\n.IF ERRORCODE <> 0 THEN SEL no_such_function(1);\nSELEKT;\n\
                  .IF ERRORCODE = 3706 THEN INS t (2, 'a');\n.QUIT 0\n.NEVER read";
    let ran = site.write("in.btq", script).pintail(&["run", "in.btq"]).exits(0);
    assert!(ran.stderr.contains("NO_SUCH_FUNCTION") && !ran.stderr.contains(".NEVER"));
    assert_eq!(site.rows("t"), ["1|a", "2|a"]);
    site.pintail(&["run", "in.btq"]).exits(8).says("failed after");
}

#[test]
fn a_jump_finds_its_label_only_in_the_files_that_are_open() {
    let site = keyed();
    site.write("inner.btq", "INS t (1, 'a');\n.GOTO out\nINS t (2, 'a');\n");
    site.write("hidden.btq", ".LABEL next\nINS t (3, 'a');\n");
    let script = ".RUN FILE inner.btq\nINS t (4, 'a');\n.LABEL out\n.GOTO next\n\
                  .RUN FILE hidden.btq\n.LABEL next\nINS t (5, 'a');";
    site.write("in.btq", script).pintail(&["run", "in.btq"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "5|a"]);
}

#[test]
#[cfg(unix)]
fn a_file_that_cannot_be_read_ahead_is_compiled_when_it_is_reached() {
    let site = keyed();
    site.write("in.btq", ".RUN FILE /dev/stdin\nINS t (2, 'a');\n.LABEL out\nINS t (3, 'a');");
    site.pintail(&["plan", "in.btq"]).exits(0).says("not known until it is reached");
    let (reader, mut writer) = std::io::pipe().unwrap();
    write!(writer, ".LOGON h/u,{PASSWORD}\nINS t (1, 'a');\nDEL absent;\n.GOTO out").unwrap();
    drop(writer);
    Ran::of(site.command(&["run", "in.btq"]).stdin(reader)).exits(8).says("/dev/stdin:3");
    assert_eq!(site.rows("t"), ["1|a", "3|a"]);
}

#[test]
fn lint_and_run_agree_on_databases_transactions_and_volatile_tables() {
    for (statements, code) in [
        ("CREATE DATABASE d;\nCREATE DATABASE d;", "5612"),
        ("CT d.u (k INT);\nCREATE DATABASE d;", "5612"),
        ("CT d.u (k INT);\nDROP DATABASE d;", "3552"),
        ("DELETE DATABASE absent;", "3802"),
        ("BT;\nCT u (k INT);\nROLLBACK;\nSEL * FROM u;", "3807"),
        ("CREATE VOLATILE TABLE u (k INT);\n.LOGOFF\nSEL * FROM u;", "3807"),
        ("SHOW TABLE u;", "3807"),
    ] {
        let site = keyed();
        lint(site.write("in", statements), "in").exits(8).says(code);
        let status = if statements.contains(".LOGOFF") { 8 } else { 12 };
        site.pintail(&["run", "in"]).exits(status).says(code);
    }
}

#[test]
fn lint_does_not_blame_what_a_branch_or_a_shell_may_mend() {
    let site = keyed();
    let script = ".SET ERRORLEVEL 3807 SEVERITY 0\nDROP TABLE u;\n.SET ERRORLEVEL 3807 SEVERITY 8\n\
                  SEL * FROM t;\n.IF ACTIVITYCOUNT = 0 THEN\nCT u (a INT);\n.ELSE\nCT u (b INT);\n.ENDIF\n\
                  SEL a FROM u;\nDEL ${DB}.t;\n.RUN FILE absent\n";
    let ran = lint(site.write("in.btq", script), "in.btq").exits(0);
    ran.says("unfilled-placeholder").says("cannot read absent").says("2 warnings");
    site.write("in.btq", ".GOTO nowhere\n").pintail(&["lint", "in.btq"]).exits(0).says("nowhere");
    site.write("in.btq", "SEL w FROM t;\n.IF ERRORCODE > 0 THEN .QUIT soon\nSEL FROM;");
    lint(&site, "in.btq").exits(8).says("3 errors");
}
