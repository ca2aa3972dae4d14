//! `--shard`: all the shards together do what the whole job would, or the job is refused.

use crate::faults::{BAG, files};
use crate::site::{INSERT, Job, KEYED_TABLE, Ran, Site, UPSERT};

const FEED: Job = Job { file: "in/a*.txt", ..Job::new("STREAM", INSERT) };

/// Files `in/a1.txt` and so on, each with one record. Gives the rows that they make.
pub fn feed(site: &Site, count: usize) -> Vec<String> {
    let record = |number| format!("{number}|v");
    (1..=count).for_each(|it| _ = site.records(&format!("in/a{it}.txt"), &record(it)));
    (1..=count).map(record).collect()
}

/// `job` with a first step that sends `statements`, and passes over the errors of existence.
fn after_ddl(job: Job, statements: &[&str]) -> String {
    let groups: Vec<_> = statements.iter().map(|it| format!("('{it};')")).collect();
    let first = format!(
        "DEFINE OPERATOR ddl TYPE DDL ATTRIBUTES (VARCHAR ARRAY ErrorList = ['3803', '3807']);
         STEP first (APPLY {} TO OPERATOR (ddl);); STEP second (APPLY",
        groups.join(", ")
    );
    job.to_string().replacen("APPLY", &first, 1) + ");"
}

#[test]
fn every_file_goes_to_one_shard_whatever_the_operator() {
    for operator in ["LOAD", "UPDATE", "STREAM", "INSERTER"] {
        let site = Site::new();
        let rows = feed(&site, 6);
        let job = after_ddl(Job { operator, ..FEED }, &[BAG]);
        for (done, shard) in [(2, "3/3"), (4, "1/3"), (6, "2/3")] {
            site.run(&job, &["--shard", shard]).exits(0);
            assert_eq!(site.rows("t").len(), done, "{operator}");
        }
        assert_eq!((site.rows("t"), site.tables()), (rows, vec!["t".into()]), "{operator}");
        site.pintail(&["history"]).exits(0).says("j.1of3").says("j.3of3");
    }
}

#[test]
fn files_may_come_and_go_between_shards_and_a_shard_may_have_none() {
    let site = Site::new();
    site.sql(BAG);
    let rows = feed(&site, 3);
    site.folder("done").write("list", "in/a1.txt\nin/a2.txt\nin/a3.txt\n");
    let reader = "FileList = 'Yes', ArchiveDirectoryPath = 'done'";
    site.write("job.tpt", Job { file: "list", reader, ..FEED }.to_string());
    for number in 1..=5 {
        let mut tbuild = site.command(&["tbuild", "-f", "job.tpt", "night"]);
        tbuild.env("PINTAIL_SHARD", format!("{number}/5")).env("PINTAIL_STRICT", "1");
        assert!(!Ran::of(&mut tbuild).exits(0).output().contains("no file matches"));
    }
    assert_eq!((site.rows("t"), files(&site, "done").len()), (rows, 3));
    site.run(FEED, &["--shard", "1/2"]).exits(0).says("no file matches");
}

#[test]
fn each_shard_has_its_own_error_tables_and_bad_records() {
    let site = Site::new();
    site.sql(BAG);
    site.records("in/a1.txt", "1|a x|one short").records("in/a2.txt", "2|b y|two brief");
    let (reader, attributes) = ("RecordErrorFileName = 'bad.txt'", "ErrorTable = 'refused'");
    let job = after_ddl(Job { reader, attributes, ..FEED }, &["DROP TABLE refused"]);
    for shard in ["1/2", "2/2", "1/2"] {
        site.run(&job, &["--shard", shard]).exits(4);
    }
    assert_eq!(site.tables(), ["refused_1of2", "refused_2of2", "t"]);
    assert_eq!((site.rows("refused_1of2").len(), site.rows("refused_2of2").len()), (1, 1));
    let mut bad = [site.read("bad_1of2.txt"), site.read("bad_2of2.txt")];
    bad.sort();
    assert_eq!(bad, ["brief\n", "short\n"]);

    site.pintail(&["errors", "t", "--export", "mend.txt"]).exits(0);
    site.records("mend.txt", "3|one 4|two");
    site.pintail(&["errors", "t", "--replay", "mend.txt"]).says("2");
    assert_eq!(site.query("SELECT k FROM t WHERE k > 2 ORDER BY k"), ["3", "4"]);
}

#[test]
fn a_shard_restarts_alone_and_no_other_split_runs_meanwhile() {
    let site = Site::new();
    site.sql(BAG);
    let rows = feed(&site, 4);
    site.records("in/a3.txt", "3|v short").records("in/a4.txt", "4|v short");
    site.run(FEED, &["--shard", "1/2"]).exits(12);
    site.run(FEED, &["--shard", "2/2"]).exits(12);
    site.pintail(&["jobs"]).exits(0).says("j.1of2").says("j.2of2");
    feed(&site, 4);
    site.run(FEED, &["--shard", "2/2"]).exits(0);
    for other in [&["--shard", "1/3"][..], &["--shard", "1/1", "--fresh"], &[]] {
        site.run(FEED, other).exits(12).says("unfinished in 2 shard(s)").says("forget j.1of2");
    }
    site.run(FEED, &["--shard", "1/2"]).exits(0);
    assert_eq!(site.rows("t"), rows);

    site.records("in/a1.txt", "1|v short").run(FEED, &[]).exits(12);
    site.run(FEED, &["--shard", "1/2"]).exits(12).says("unfinished as a whole");
}

#[test]
fn load_adds_only_to_its_other_shards_and_drops_their_repeats() {
    let site = Site::new();
    site.sql("CREATE MULTISET TABLE t (k INTEGER, v VARCHAR(5)) PRIMARY INDEX (k)");
    site.records("in/a1.txt", "1|a 7|both").records("in/a2.txt", "2|b 7|both");
    let load = Job { operator: "LOAD", ..FEED };
    for _night in 0..2 {
        site.run(load, &["--shard", "1/2"]).exits(0);
        site.run(load, &["--shard", "1/2"]).exits(12).says("must be empty");
        site.run(load, &["--shard", "2/3"]).exits(12).says("must be empty");
        site.run(load, &["--shard", "2/2"]).exits(0);
        assert_eq!(site.rows("t"), ["1|a", "2|b", "7|both"]);
        site.sql("DELETE FROM t");
    }
    site.sql("INSERT INTO t VALUES (9, 'old')");
    site.run(load, &["--shard", "2/2"]).exits(12).says("must be empty");
}

#[test]
fn a_key_that_two_shards_bring_is_stored_once_and_rejected_once() {
    let site = Site::new();
    site.write("in/a1.txt", "1|a\n2|b\n").write("in/a2.txt", "2|c\n3|d\n").sql(KEYED_TABLE);
    let job = Job { attributes: "ErrorTable = 'e'", ..FEED };
    for shard in ["1/2", "2/2"] {
        site.run(job, &["--shard", shard]).exits(0);
    }
    assert_eq!(site.query("SELECT k FROM t ORDER BY k"), ["1", "2", "3"]);
    assert_eq!(site.query("SELECT ErrorCode FROM e_2of2"), ["2801"]);
}

#[test]
fn a_load_that_depends_on_order_needs_independent_files() {
    let site = Site::new();
    let rows = feed(&site, 4);
    let looks = "('INSERT INTO t SELECT :k, :v WHERE NOT EXISTS (SELECT 1 FROM t WHERE k = :k);')";
    let ignores = format!("{INSERT} IGNORE DUPLICATE INSERT ROWS");
    for (apply, reason) in [
        (UPSERT, "it updates rows"),
        ("('DELETE FROM t WHERE k = :k;')", "it deletes rows"),
        (looks, "depends on other rows"),
        (&ignores, "has a unique key"),
    ] {
        let job = after_ddl(Job { apply, ..FEED }, &[KEYED_TABLE]);
        site.run(job, &["--shard", "1/2"]).exits(8).says(reason).says("--independent-files");
    }
    site.sql(KEYED_TABLE);
    site.run(Job { apply: &ignores, ..FEED }, &["--shard", "1/2"]).exits(8).says("unique key");
    for shard in ["1/2", "2/2"] {
        site.run(Job { apply: UPSERT, ..FEED }, &["--shard", shard, "--independent-files"])
            .exits(0);
    }
    assert_eq!(site.rows("t"), rows);
}

#[test]
fn what_each_shard_would_repeat_is_refused_before_anything_runs() {
    let site = Site::new();
    site.sql(&format!("{BAG}; INSERT INTO t VALUES (0, 'kept')"));
    feed(&site, 2);
    let with = |reader| Job { reader, ..FEED }.to_string();
    let export = "DEFINE JOB e (APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out'))
                  SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SELECT * FROM t;')););";
    for (script, reason) in [
        (after_ddl(FEED, &["DROP TABLE t", BAG]), "would drop the table"),
        (after_ddl(FEED, &["DELETE FROM t"]), "would run this statement"),
        (after_ddl(FEED, &[BAG]).replace("'3803', ", ""), "add '3803'"),
        (Job { file: "in/a1.txt", ..FEED }.to_string(), "reads one file"),
        (with("SkipRows = 1"), "SkipRowsEveryFile"),
        (with("RowsPerInstance = 1"), "counts over all the files"),
        (with("RecordErrorFileName = 'in/all_bad.txt'"), "another's bad records"),
        (export.into(), "all the query's rows"),
        (export.into(), "would write this file"),
        (".LOGON h/u,p\nDELETE FROM t;\n.QUIT".into(), "the whole script"),
    ] {
        site.run(script, &["--shard", "1/2", "--independent-files"]).exits(8).says(reason);
    }
    site.run(FEED, &["--shard", "1/2", "--min-records", "1"]).exits(8).says("whole input");
    for wrong in ["0/2", "3/2", "1", "a/b", "1/0"] {
        site.run(FEED, &["--shard", wrong]).exits(8).says("I from 1 to N");
    }
    site.pintail(&["sql", "SELECT v FROM t", "--shard", "1/2"]).exits(0).says("kept");
    assert_eq!(site.rows("t"), ["0|kept"]);
}
