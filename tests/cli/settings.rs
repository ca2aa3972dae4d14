//! Settings from flags, variables and `pintail.toml`, and the paths that `--map` moves.

use std::fs::File;

use crate::site::{INSERT, Job, KEYED_TABLE, Ran, Site};

const LOAD: Job<'static> = Job::new("LOAD", INSERT);

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let site = Site::new();
    site.write("pintail.toml", "now = 2031-01-01\ndb = 'data/shop.duckdb'\n")
        .write("data/below/x", "");
    let today = |variable: Option<&str>, flags: &[&str]| {
        let mut command = site.command(&["sql", "CT t (k INT); DROP TABLE t; SEL CURRENT_DATE"]);
        command.args(flags).envs(variable.map(|now| ("PINTAIL_NOW", now)));
        Ran::of(command.current_dir(site.path("data/below"))).exits(0)
    };
    today(None, &[]).says("2031-01-01");
    today(Some("2032-02-02 10:00"), &[]).says("2032-02-02");
    today(Some("never"), &["--now", "2033-03-03"]).says("2033-03-03");
    assert!(site.path("data/shop.duckdb").exists());
}

#[test]
fn a_bad_setting_is_named_with_its_origin_and_nothing_runs() {
    let site = Site::new();
    let run = || site.pintail(&["sql", "CT t (k INT)"]).exits(8);
    site.write("pintail.toml", "century_brake = 50");
    run().says("unknown key, `century_brake`").says("did you mean `century_break`");
    site.write("pintail.toml", "wait = 1\nthreads = 0");
    run().says("`threads` in pintail.toml cannot be `0`");
    site.write("pintail.toml", "[map]\n\"D:\\inbox\" = 'feeds'");
    run().says("pintail.toml, line 2").says("single quotes");
    site.write("pintail.toml", "\u{feff}wait = 1\r\n");
    Ran::of(site.command(&["twbrmcp"]).env("PINTAIL_MAP", "feeds")).exits(8).says("PINTAIL_MAP");
    assert!(!site.database().exists());
}

#[test]
fn a_fixed_clock_holds_for_defaults_and_random() {
    let site = Site::new();
    let sql =
        |statements| site.pintail(&["sql", statements, "--now", "2031-04-09 06:00:00"]).exits(0);
    sql("CT t (k INT, s TIMESTAMP(0) DEFAULT CURRENT_TIMESTAMP(0)); INS t (k) VALUES (1)");
    assert_eq!(site.rows("t"), ["1|2031-04-09 06:00:00"]);
    let draws = "SEL RANDOM(1, 1000000000) AS n; SEL RANDOM(1, 1000000000) AS n";
    let first = sql(draws).stdout;
    assert_eq!(sql(draws).stdout, first);
    let lines: Vec<_> = first.lines().collect();
    assert_ne!(lines[2], lines[5]);
    assert_ne!(site.sql(draws).stdout, first);
}

#[test]
fn the_default_database_reaches_every_command() {
    let site = Site::new();
    site.write("pintail.toml", "default_database = 'etl'").write("in.txt", "1|a\nx|b\n");
    site.sql(KEYED_TABLE);
    site.run(LOAD, &[]).exits(0);
    site.pintail(&["plan", "job.tpt"]).exits(0).says("etl.t");
    site.pintail(&["errors", "t", "--clear"]).exits(0).says("etl.t_ET");
    site.write("more.csv", "2,b\n");
    site.pintail(&["tdload", "-f", "more.csv", "-t", "t"]).exits(0);
    assert_eq!(site.rows("etl.t"), ["1|a", "2|b"]);
    assert!(site.tables().is_empty());
}

#[test]
fn every_path_of_a_script_is_mapped() {
    let site = Site::new();
    let reader =
        "DirectoryPath = '/etl/in', FileList = 'Yes', RecordErrorFileName = '/etl/bad/day.txt'";
    let load = Job { file: "list", reader, ..LOAD }.to_string();
    let (head, body) = load.split_once("APPLY").unwrap();
    let script = format!(
        "{head} STEP one (APPLY TO OPERATOR ($DDL ATTR (SQLCmdFileName = '/etl/ddl.sql')););
         STEP two (APPLY {}); INCLUDE '/etl/export.inc'; );",
        body.trim_end().trim_end_matches(");")
    );
    site.write("here/job.tpt", script).write("here/ddl.sql", KEYED_TABLE);
    site.write("here/site.vars", "Out = '/etl/out.txt'");
    site.write(
        "here/export.inc",
        "STEP three (APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = @Out))
         SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SEL * FROM t ORDER BY k;')););",
    );
    site.write("feeds/list", "a.txt\n/other/b.txt\n").write("feeds/a.txt", "1|a\nbad\n");
    site.write("second.txt", "2|b\n").write("here/bad/keep", "");
    let map = "/etl/in=feeds;/etl=here;/other/b.txt=second.txt;/et=nowhere";
    let pintail = |arguments| Ran::of(site.command(arguments).env("PINTAIL_MAP", map));
    pintail(&["plan", "/etl/job.tpt", "-v", "/etl/site.vars"]).exits(0).says("three");
    pintail(&["run", "/etl/job.tpt", "-v", "/etl/site.vars", "--report", "here/out.txt"]).exits(8);
    pintail(&["tbuild", "-f", "/etl/job.tpt", "-v", "/etl/site.vars"]).exits(4);
    assert_eq!(site.read("here/out.txt"), "1|a\n2|b\n");
    assert_eq!(site.read("here/bad/day.txt"), "bad\n");
    site.write("tidy.btq", ".RUN FILE = /etl/delete.sql\n").write("here/delete.sql", "DEL t;");
    pintail(&["sql", "-f", "tidy.btq"]).exits(0).says("2 rows deleted");
}

#[test]
fn a_windows_path_is_found_in_any_case() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.write("feeds/Today/A.TXT", "1|a\n").write("feeds/Today/b.txt", "2|b\n");
    site.write("feeds/Done/keep", "").write("pintail.toml", "[map]\n'D:\\inbox\\' = 'feeds'");
    let reader = r"DirectoryPath = 'd:\INBOX\today\', ArchiveDirectoryPath = 'D:/inbox/done'";
    site.run(Job { file: "*.txt", reader, ..LOAD }, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
    assert!(site.path("feeds/Done/A.TXT").exists());
    assert!(!site.pintail(&["lint", "job.tpt"]).output().contains("windows-path"));
    site.run(Job { file: r"E:\in.txt", ..Job::new("STREAM", INSERT) }, &[]).exits(12).says("--map");
}

#[test]
fn the_shims_take_dry_run_strict_and_report() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.write("job.tpt", LOAD.to_string()).write("in.txt", "1|a\nx|b\n");
    site.write("pintail.toml", "dry_run = true\nstrict = true\nreport = 'report.json'");
    let status = || {
        serde_json::from_str::<serde_json::Value>(&site.read("report.json")).unwrap()["status"]
            .clone()
    };
    site.pintail(&["tbuild", "-f", "job.tpt"]).exits(4).says("a throwaway copy");
    assert_eq!(status(), 4);
    site.pintail(&["tdload", "--dry-run", "-f", "gone.csv", "-t", "t"]).exits(12);
    assert_eq!(status(), 12);
    site.write("add.btq", "INS t (5, 'e');\n");
    let script = File::open(site.path("add.btq")).unwrap();
    Ran::of(site.command(&["bteq"]).stdin(script)).exits(0).says("One row added");
    assert_eq!(status(), 0);
    assert!(site.rows("t").is_empty());
    site.pintail(&["tbuild", "-f", "job.tpt", "--dry-run=false", "--strict=no"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a"]);
}
