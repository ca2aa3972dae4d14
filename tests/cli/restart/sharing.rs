//! Several processes want the one database file.

use std::io::{BufRead, BufReader};

use crate::faults::{BAG, Running};
use crate::site::{INSERT, Job, Site};

#[test]
fn a_job_says_who_holds_the_database_and_waits_for_it() {
    let site = Site::new();
    site.records("in.txt", "1|a").sql(BAG);
    let holder = site.writer();
    let id = std::process::id().to_string();
    site.run(Job::new("STREAM", INSERT), &["--wait", "0"]).exits(12).says(&id).says("--wait");

    let mut waiting = Running::start(&mut site.command(&["run", "job.tpt"]));
    let stderr = BufReader::new(waiting.child().stderr.as_mut().unwrap());
    assert!(stderr.lines().any(|line| line.unwrap().contains(&id)));
    holder.execute("INSERT INTO t VALUES (2, 'b')").unwrap();
    drop(holder);
    waiting.finish().exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
}

#[test]
fn jobs_that_start_together_on_a_new_file_lose_no_commit() {
    let site = Site::new();
    site.records("in.txt", "1|a 2|b").write(
        "job.tpt",
        format!(
            "DEFINE JOB j (
  DEFINE SCHEMA pair (k VARCHAR(9), v VARCHAR(9));
  STEP prepare (APPLY ('{BAG};') TO OPERATOR ($DDL ATTRIBUTES (ErrorList = '3803')););
  STEP fill (
    APPLY {INSERT} TO OPERATOR ($STREAM)
    SELECT * FROM OPERATOR ($FILE_READER(pair) ATTRIBUTES (FileName = 'in.txt'));
  );
);"
        ),
    );
    let start = |name| Running::start(&mut site.command(&["run", "job.tpt", "-j", name]));
    for job in ["a", "b", "c", "d"].map(start) {
        job.finish().exits(0);
    }
    assert_eq!(site.query("SELECT k, count(*) FROM t GROUP BY k ORDER BY k"), ["1|4", "2|4"]);
}
