//! Pintail's own state on a lake: restarts, rejects, history and status.

use std::process::Command;

use crate::faults::{BAG, BATCH};
use crate::operating::json;
use crate::site::{INSERT, Job, Ran, Site};

/// The same lake from another folder, with nothing else in common.
fn elsewhere(site: &Site, arguments: &[&str]) -> Command {
    let mut command = site.command(arguments);
    std::fs::create_dir_all(site.path("elsewhere")).unwrap();
    command.current_dir(site.path("elsewhere")).env("TMPDIR", site.path("elsewhere"));
    command
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_failed_job_is_listed_and_goes_on_where_it_stopped() {
    let site = Site::lake();
    site.sql(BAG);
    let job = Job { attributes: "ErrorLimit = 1", ..Job::new("STREAM", INSERT) };
    site.records("in.txt", "1|a 2|b 3|c 4|d x|e y|f").write("job.tpt", job.to_string());
    Ran::of(site.command(&["run", "job.tpt"]).env(BATCH, "2")).exits(12);
    Ran::of(&mut elsewhere(&site, &["jobs"])).exits(0).says("j ");

    site.run(Job::new("STREAM", INSERT), &[]).exits(0).says("estart");
    assert_eq!(site.rows("t"), ["1|a", "2|b", "3|c", "4|d"]);
    assert_eq!(json(&site, &["errors"])["tables"][0]["count"], 2);
    site.pintail(&["jobs"]).says("No job is unfinished");
}
