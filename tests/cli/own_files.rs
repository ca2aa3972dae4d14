//! No file that a job writes takes the place of another that it uses.

use std::fs;

use crate::faults::{BAG, files};
use crate::site::{INSERT, Job, Site};

fn copy(reader: &str, writers: &[&str]) -> String {
    let writers = writers.iter().map(|it| format!("APPLY TO OPERATOR ($FILE_WRITER ATTR ({it}))"));
    let writers = writers.collect::<Vec<_>>().join(", ");
    format!(
        "{writers} SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt'{reader}));"
    )
}

fn job(steps: &[String]) -> String {
    let steps: String =
        steps.iter().zip('a'..).map(|(it, name)| format!("STEP {name} ({it});")).collect();
    format!("DEFINE JOB j (DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(9)); {steps});")
}

#[test]
fn the_files_of_a_step_are_kept_apart() {
    let site = Site::new();
    site.records("in.txt", "1|a torn").sql(BAG);
    fs::hard_link(site.path("in.txt"), site.path("twin")).unwrap();
    std::os::unix::fs::symlink("out", site.path("link")).unwrap();
    let (before, out) = (files(&site, ""), "FileName = 'out'");
    for step in [
        copy("", &[out, "FileName = './out'"]),
        copy("", &["FileName = 'o', FileSizeMax = '1'", "FileName = 'o-002'"]),
        copy("", &["FileName = 'pintail.duckdb.wal'"]),
        copy(", RecordErrorFileName = 'link'", &[out]),
        copy(", RecordErrorFileName = 'twin'", &[out]),
    ] {
        site.run(job(&[step]), &[]).exits(12).says("would overwrite");
    }
    fs::remove_file(site.path("job.tpt")).unwrap();
    assert_eq!((files(&site, ""), site.read("in.txt").as_str()), (before, "1|a\ntorn\n"));
}

#[test]
fn a_later_step_destroys_no_bad_records_and_no_export_unheard() {
    let site = Site::new();
    site.records("in.txt", "1|a torn");
    let step = |bad, out| {
        copy(&format!(", RecordErrorFileName = '{bad}'"), &[&format!("FileName = '{out}'")])
    };
    for second in [step("bad2", "bad"), step("out", "out2")] {
        site.run(job(&[step("bad", "out"), second]), &["--fresh"]).exits(12).says("step `a`");
        assert_eq!([site.read("out"), site.read("bad")], ["1|a\n", "torn\n"]);
    }
    let twice = [0, 1].map(|_| copy("", &["FileName = 'out'"]));
    site.records("in.txt", "1|a").run(job(&twice), &["--fresh"]).exits(4).says("nothing has read");
}

#[test]
fn a_wildcard_never_matches_the_database_or_its_side_files() {
    let site = Site::new();
    site.records("pintail.txt", "1|a").sql(BAG);
    site.run(Job { file: "pintail.*", ..Job::new("STREAM", INSERT) }, &[])
        .exits(0)
        .says("from pintail.txt\n");
    site.run(Job { file: "pintail.duckdb", ..Job::new("STREAM", INSERT) }, &[])
        .exits(12)
        .says("the database");
    assert_eq!(site.rows("t"), ["1|a"]);
}

#[test]
fn a_report_or_a_log_is_none_of_the_files_of_its_job() {
    let site = Site::new();
    site.records("in.txt", "1|a").records("named", "2|b").write("list", "named").sql(BAG);
    let stream = Job::new("STREAM", INSERT);
    for (script, report) in [
        (Job { reader: "RowErrFileName = 'bad'", ..stream }.to_string(), "./bad"),
        (Job { file: "*.txt", ..stream }.to_string(), "report.txt"),
        (Job { file: "late.dat", ..stream }.to_string(), "late.dat"),
        (Job { file: "list", reader: "FileList = 'Y'", ..stream }.to_string(), "named"),
        (job(&[copy("", &["FileName = 'o', FileSizeMax = '1'"])]), "o-007"),
        (stream.to_string(), "pintail.duckdb.wal"),
    ] {
        site.run(script, &["--report", report]).exits(8).says("would destroy");
    }
    site.write("job.tpt", Job { file: "*.out", ..stream }.to_string());
    site.pintail(&["tbuild", "-f", "job.tpt", "-L", "."]).exits(8).says("would destroy");
    assert_eq!(files(&site, ""), ["in.txt", "job.tpt", "list", "named", "pintail.duckdb"]);
    assert_eq!(site.read("named"), "2|b\n");
}

#[test]
fn a_job_whose_report_is_lost_is_not_loaded_again() {
    let (site, job) = (Site::new(), Job::new("STREAM", INSERT));
    site.records("in.txt", "1|a").sql(BAG);
    site.run(job, &["--report", "/dev/full"]).exits(12).says("cannot write");
    site.run(job, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a"]);
}
