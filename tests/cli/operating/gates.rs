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
