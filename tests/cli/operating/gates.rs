//! `--once`, `--max-rejects` and `--min-records`.

use crate::faults::{BAG, files};
use crate::site::{INSERT, Job, KEYED_TABLE, Ran, Site};

#[test]
fn a_file_is_known_by_its_content_while_its_table_has_rows() {
    let site = Site::new();
    site.sql(BAG);
    let job = Job { file: "in*.txt", reader: "SkipRows = 1", ..Job::new("STREAM", INSERT) };
    site.records("in1.txt", "k|v 1|a").run(job, &[]).exits(0);
    site.run(job, &[]).exits(0).says("already loaded, and loaded again");
    site.records("in2.txt", "2|b").records("in3.txt", "2|b");
    site.run(job, &["--once"]).exits(0).says("in1.txt is skipped").says("in3.txt is skipped");
    assert_eq!(site.rows("t"), ["1|a", "1|a", "2|b"]);
    site.sql("DEL t");
    site.run(job, &["--once"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
}

#[test]
fn a_skipped_file_is_archived_and_does_not_trouble_load() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.load(Job::new("LOAD", INSERT), "1|a x|b").exits(0);
    let mut again = site.command(&["tbuild", "-f", "job.tpt", "other"]);
    Ran::of(again.env("PINTAIL_ONCE", "1").env("PINTAIL_MIN_RECORDS", "1"))
        .exits(0)
        .says("skipped");
    site.folder("done").pintail(&["errors", "--clear"]).exits(0);
    let reader = "ArchiveDirectoryPath = 'done', LoadOnce = 'Yes'";
    site.run(Job { reader, ..Job::new("UPDATE", INSERT) }, &[]).exits(0).says("skipped");
    assert_eq!((site.rows("t"), files(&site, "done")), (vec!["1|a".into()], vec!["in.txt".into()]));
}

#[test]
fn a_job_from_new_that_only_appends_skips_a_repeat() {
    let site = Site::new();
    site.write("in.csv", "id,city\n1,Oslo\n2,Lima\n");
    let script = site.pintail(&["new", "in.csv", "--table", "t"]).exits(0).stdout;
    site.run(&script, &[]).exits(0);
    site.run(&script, &[]).exits(0).says("already");
    assert_eq!(site.rows("t").len(), 2);
    site.run(&script, &["--once=false"]).exits(0);
    assert_eq!(site.rows("t").len(), 4);
}

#[test]
fn a_gate_leaves_the_target_as_it_was() {
    for operator in ["LOAD", "UPDATE", "STREAM"] {
        let site = Site::new();
        site.sql(KEYED_TABLE);
        let job = Job { reader: "RecordErrorFileName = 'bad'", ..Job::new(operator, INSERT) };
        site.records("in.txt", "1|a 1|b 2|c 3");
        for gate in [["--max-rejects", "1"], ["--max-rejects", "49%"], ["--min-records", "4"]] {
            site.run(job, &gate).exits(12).says(gate[0]);
            assert_eq!(site.rows("t"), [""; 0], "{operator} {gate:?}");
        }
        site.run(job, &["--max-rejects", "50%", "--min-records", "3"]).exits(4);
        assert_eq!(site.rows("t"), ["1|a", "2|c"]);
    }
}

/// Imports `in.txt` into `t` between two other lines of a BTEQ script.
fn import(site: &Site, [before, after]: [&str; 2], flags: &[&str]) -> Ran {
    let script = format!(
        "{before}\n.IMPORT VARTEXT '|' FILE = in.txt\n.REPEAT *\n\
         USING (k VARCHAR(9), v VARCHAR(9)) INS t (:k, :v);\n{after}\n.QUIT 0"
    );
    site.write("import.btq", script).pintail(&[&["run", "import.btq"], flags].concat())
}

#[test]
fn a_gate_ends_a_bteq_import_before_its_commit() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.records("in.txt", "1|a 1|b 2|c 3");
    for gate in [["--max-rejects", "1"], ["--max-rejects", "49%"], ["--min-records", "5"]] {
        import(&site, ["", "INS t (9, 'z');"], &gate).exits(12).says(gate[0]);
        assert_eq!(site.rows("t"), [""; 0], "{gate:?}");
    }
    import(&site, ["", ""], &["--max-rejects", "50%", "--min-records", "4"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|c"]);
}

#[test]
fn bteq_knows_a_file_that_its_tables_still_hold() {
    let site = Site::new();
    site.sql(&format!("{BAG}; INS t (0, 'old')"));
    site.records("in.txt", "1|a 2|b");
    import(&site, ["BT;", "ROLLBACK;"], &["--once"]).exits(0);
    import(&site, ["", ""], &["--once"]).exits(0);
    import(&site, ["", ""], &["--once", "--min-records", "2"]).exits(0).says("is skipped");
    assert_eq!(site.rows("t"), ["0|old", "1|a", "2|b"]);
    import(&site, ["", ""], &[]).exits(0).says("is loaded again");
    assert_eq!(site.rows("t").len(), 5);
    import(&site, ["DEL t;", ""], &["--once"]).exits(0);
    site.records("in.txt", "3|a 4|b");
    import(&site, ["", ""], &["--once"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b", "3|a", "4|b"]);
}

#[test]
fn bteq_knows_a_file_only_while_all_of_it_is_loaded() {
    let site = Site::new();
    site.records("in.txt", "1|a 2|b").sql(BAG);
    let import = |records: usize| {
        let script = format!(
            ".IMPORT VARTEXT '|' FILE = in.txt\n.REPEAT {records}\n\
             USING (k VARCHAR(9), v VARCHAR(9)) INSERT INTO t VALUES (:k, :v);\n"
        );
        site.write("job.bteq", script).pintail(&["run", "job.bteq", "--once"]).exits(0)
    };
    import(2);
    import(2).says("is skipped");
    site.sql("DEL t");
    import(1);
    import(2);
    assert_eq!(site.rows("t"), ["1|a", "1|a", "2|b"]);
}
