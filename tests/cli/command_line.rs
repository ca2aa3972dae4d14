//! What all commands share, and `pintail sql`.

use std::process::Stdio;

use crate::site::{PASSWORD, Ran, Site};

const TABLE: &str = "CREATE TABLE t (k INTEGER, v VARCHAR); INSERT INTO t VALUES (1, 'a')";

#[test]
fn the_version_names_duckdb() {
    Site::new().pintail(&["--version"]).exits(0).says("(DuckDB 2.");
}

#[test]
fn a_wrong_argument_is_a_mistake() {
    let site = Site::new();
    site.pintail(&["sql", "SEL 1", "--memory-limit", "12"]).exits(8).says("500MB");
    site.pintail(&["sequel"]).exits(8);
    site.pintail(&[]).exits(8).says("Usage");
}

#[test]
fn completions_know_the_options() {
    Site::new().pintail(&["completions", "bash"]).exits(0).says("--memory-limit");
}

#[test]
fn each_command_gets_a_manual_page() {
    let site = Site::new();
    site.pintail(&["man", "man/man1"]).exits(0);
    assert!(site.read("man/man1/pintail.1").contains("pintail\\-run(1)"));
    let page = site.read("man/man1/pintail-run.1");
    assert!(page.contains("memory\\-limit") && page.contains(".nf\nExamples:\n"), "{page}");
    site.pintail(&["man", "man/man1/pintail.1"]).says("cannot write");
}

#[test]
fn a_query_prints_a_table_or_csv() {
    let site = Site::new();
    site.duck("CREATE TABLE t AS FROM (VALUES (1, e'a\\nb'), (20, NULL)) v(k, name)");
    let query = "SEL * FROM t ORDER BY k";
    assert_eq!(site.sql(query).stdout, " k  name\n--  ----\n 1  a\\nb\n20  NULL\n");
    let csv = site.pintail(&["sql", query, "--format", "csv"]).exits(0);
    assert_eq!(csv.stdout, "k,name\n1,\"a\nb\"\n20,\n");
}

#[test]
fn a_query_creates_no_database() {
    let site = Site::new();
    site.sql("SEL 6 * 7").says("42");
    site.pintail(&["sql", "SEL * FROM t"]).exits(12).says("3807");
    assert!(!site.database().exists());
}

#[test]
fn a_syntax_error_anywhere_runs_nothing() {
    let site = Site::new();
    site.duck(TABLE);
    site.pintail(&["sql", "DEL FROM t; SEL FROM WHERE"]).exits(8).says("sql:1:");
    assert_eq!(site.rows("t"), ["1|a"]);
}

#[test]
fn a_failure_keeps_earlier_statements_but_undoes_its_transaction() {
    let site = Site::new();
    site.duck(TABLE);
    site.pintail(&["sql", "INS t (2, NULL); BT; INS t (3, 'c'); INS u (4); ET"]).exits(12);
    site.pintail(&["sql", "BT; DEL FROM t"]).exits(12).says("ET or COMMIT");
    site.sql("BT; DEL FROM t; ROLLBACK");
    assert_eq!(site.rows("t"), ["1|a", "2|~"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let site = Site::new();
    site.duck(TABLE);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = site.command(&["sql", "SEL * FROM t; DEL FROM t"]);
    Ran::of(command.stdout(writer.try_clone().unwrap()).stderr(writer)).exits(0);
    assert!(site.rows("t").is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_failure() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let site = Site::new();
    Ran::of(site.command(&["sql", "SEL 1"]).stdout(Stdio::from(full))).exits(12).says("space");
}

#[test]
fn a_snippet_of_a_long_line_is_short_and_has_no_control_characters() {
    let site = Site::new();
    let padding = "1, ".repeat(30_000);
    site.write("long.sql", format!("\n\nSEL {padding} '\u{1b}[2Jé' FROM FROM {padding}"));
    let ran = site.pintail(&["sql", "-f", "long.sql"]).exits(8).says("long.sql:3:900");
    assert!(ran.stderr.len() < 1000 && !ran.stderr.contains('\u{1b}'), "{}", ran.stderr);
}

#[test]
fn a_result_larger_than_memory_allows_is_the_same_in_every_format() {
    let site = Site::new();
    site.duck("CREATE TABLE t AS SELECT i AS k, repeat('x', 60) AS v FROM range(70000) r(i)");
    let printed =
        |format| site.pintail(&["sql", "SEL * FROM t ORDER BY k", "--format", format]).stdout;
    let (table, csv, text) = (printed("table"), printed("csv"), "x".repeat(60));
    assert_eq!((table.lines().count(), csv.lines().count()), (70_002, 70_001));
    assert_eq!(table.lines().nth(2), Some(&*format!("    0  {text}")));
    assert!(csv.ends_with(&format!("\n69999,{text}\n")));
    let json: serde_json::Value = serde_json::from_str(&printed("json")).unwrap();
    assert_eq!((&json["count"], &json["rows"][69_999][0]), (&70_000.into(), &"69999".into()));
}

#[test]
fn json_holds_no_control_character() {
    let site = Site::new();
    site.duck("CREATE TABLE t AS SELECT chr(27) || chr(155) || chr(8238) AS v");
    site.pintail(&["sql", "SEL * FROM t", "--format", "json"]).says(r#"[["\u001b\u009b\u202e"]]"#);
}

#[test]
fn an_unknown_flag_to_a_shim_runs_nothing() {
    let site = Site::new();
    site.duck(TABLE);
    site.write("in.csv", "2,b\n").write("delete.btq", "DEL t;\n");
    site.write("job.tpt", "DEFINE JOB j (APPLY ('DEL t;') TO OPERATOR ($DDL););");
    for call in [
        "bteq --dryrun",
        "bteq .LOGON h/u -x",
        "tbuild -f job.tpt --dryrun",
        "tbuild -f job.tpt -q",
        "tdload -f in.csv -t t --dryrun load",
        "tdload -f in.csv -t t --SourceSkipRow 1",
        "twbrmcp -q",
    ] {
        let script = std::fs::File::open(site.path("delete.btq")).unwrap();
        Ran::of(site.command(&call.split(' ').collect::<Vec<_>>()).stdin(script)).exits(8);
    }
    assert_eq!(site.rows("t"), ["1|a"]);
    site.pintail(&["tdload", "--SourceTable", "t", "--TargetFileName", "out", "-d", "TAB"])
        .exits(0);
    assert_eq!(site.read("out"), "1\ta\n");
}

#[test]
fn a_logon_after_a_missing_semicolon_shows_no_password() {
    let site = Site::new();
    for logon in [".LOGON", ".logon", "LOGON"] {
        site.write("a.sql", format!("SEL 1\n{logon} host/etl,{PASSWORD};\nSEL 2;"));
        assert_ne!(site.pintail(&["sql", "-f", "a.sql"]).status, None);
    }
}

#[test]
fn run_names_a_variable_that_nothing_reads() {
    let site = Site::new();
    let job =
        "DEFINE JOB j (SET Name = 'a'; APPLY ('CT ' || @Name || ' (k INT);') TO OPERATOR ($DDL););";
    site.run(job, &["-u", "Nmae = 'b'"]).exits(0).says("`Nmae`").says("did you mean Name?");
    assert_eq!(site.run(job, &["-u", "name = 'c', TargetUserName = 'u'"]).exits(0).stderr, "");
}

#[test]
fn a_shim_takes_the_cure_that_a_failed_restart_names() {
    let site = Site::new();
    let script = |first: &str, second: &str| {
        let step = |name, sql| format!("STEP {name} (APPLY ('{sql};') TO OPERATOR ($DDL););");
        site.write(
            "job.tpt",
            format!("DEFINE JOB j ({} {});", step("a", first), step("b", second)),
        );
    };
    script("CT t (k INT)", "INS u (1)");
    site.pintail(&["tbuild", "-f", "job.tpt"]).exits(12);
    script("CT u (k INT)", "INS u (1)");
    site.pintail(&["tbuild", "-f", "job.tpt"]).exits(12).says("--fresh");
    site.pintail(&["tbuild", "-f", "job.tpt", "--fresh"]).exits(0);
    site.pintail(&["sql", "DEL u", "--dry-run"]).exits(0).says("dry run");
    assert_eq!(site.rows("u"), ["1"]);
}
