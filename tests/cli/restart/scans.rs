//! Directory scans load each file once.

use std::fs;

use crate::faults::{BAG, Running, files};
use crate::site::{INSERT, Job, Site};

const FOLDERS: &str = "DirectoryPath = 'drop', ArchiveDirectoryPath = 'done'";

fn site() -> Site {
    let site = Site::new();
    site.folder("drop").folder("done").sql(BAG);
    site
}

fn scan<'a>(operator: &'a str, reader: &'a str, attributes: &'a str) -> Job<'a> {
    Job { file: "*.txt", reader, attributes, ..Job::new(operator, INSERT) }
}

#[test]
fn a_later_file_of_the_same_name_is_loaded_and_archived_beside_the_first() {
    let site = site();
    for record in ["1|a", "2|b", "2|b"] {
        site.records("drop/day.txt", record).run(scan("STREAM", FOLDERS, ""), &[]).exits(0);
    }
    assert_eq!(site.rows("t"), ["1|a", "2|b", "2|b"]);
    assert_eq!((files(&site, "drop").len(), files(&site, "done").len()), (0, 3));
    assert_eq!(site.read("done/day.txt"), "1|a\n");
}

#[test]
fn files_are_taken_by_name_and_numbered_as_one_input() {
    let site = site();
    site.records("drop/b.txt", "y|c 4|d").records("drop/a.txt", "1|a x|b");
    site.records("drop/c.csv", "5|e").run(scan("UPDATE", FOLDERS, ""), &[]).exits(0);
    assert_eq!(site.query("SELECT SourceSeq, HostData FROM t_ET ORDER BY 1"), ["2|x|b", "3|y|c"]);
    assert_eq!(files(&site, "drop"), ["c.csv"]);
}

#[test]
fn a_failed_update_archives_nothing() {
    let site = site();
    site.records("drop/a.txt", "1|a").records("drop/b.txt", "x|b");
    site.run(scan("UPDATE", FOLDERS, "ErrorLimit = 1"), &[]).exits(12);
    assert_eq!(files(&site, "drop"), ["a.txt", "b.txt"]);
    site.run(scan("UPDATE", FOLDERS, ""), &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a"]);
    assert_eq!(files(&site, "done"), ["a.txt", "b.txt"]);
}

#[test]
fn a_file_that_arrives_before_a_restart_is_not_changed_input() {
    let site = site();
    let job = scan("STREAM", FOLDERS, "ErrorLimit = 1");
    site.records("drop/b.txt", "1|a").records("drop/c.txt", "2|b x|c 3|d");
    site.run(job, &[]).exits(12);
    assert!(files(&site, "drop").contains(&"c.txt".to_owned()));
    site.records("drop/a.txt", "4|e").run(job, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b", "3|d", "4|e"]);
    assert_eq!(files(&site, "done"), ["a.txt", "b.txt", "c.txt"]);
}

#[test]
fn an_active_scan_frees_the_database_and_keeps_its_name_between_passes() {
    let site = site();
    let reader = format!("{FOLDERS}, VigilElapsedTime = 10, VigilWaitTime = 1");
    site.write("job.tpt", scan("STREAM", &reader, "ErrorLimit = 2").to_string());
    site.records("drop/a.txt", "1|a x|b");
    let mut running = Running::start(&mut site.command(&["run", "job.tpt"]));
    running.wait_until(|| site.path("done/a.txt").exists());

    site.sql("INSERT INTO t VALUES (9, 'z')");
    site.pintail(&["run", "job.tpt"]).exits(12).says("running");
    site.pintail(&["jobs", "forget", "j"]).exits(12).says("running");

    site.records("b.txt", "3|c y|d 5|e");
    fs::rename(site.path("b.txt"), site.path("drop/b.txt")).unwrap();
    running.finish().exits(12).says("ErrorLimit");
    assert_eq!(site.rows("t"), ["1|a", "3|c", "9|z"]);
    assert_eq!(site.codes("j_ET"), ["2|2620", "4|2620"]);
}

#[test]
fn an_active_scan_that_was_stopped_does_not_load_its_files_again() {
    let site = site();
    let reader = format!("{FOLDERS}, VigilElapsedTime = 10, VigilWaitTime = 60");
    site.write("job.tpt", scan("STREAM", &reader, "").to_string());
    for (name, record) in [("a.txt", "1|a"), ("b.txt", "x|b")] {
        site.records(&format!("drop/{name}"), record);
        let mut running = Running::start(&mut site.command(&["run", "job.tpt"]));
        running.wait_until(|| site.path("done").join(name).exists());
        running.signal(libc::SIGTERM).exits(12);
    }
    assert_eq!(site.rows("t"), ["1|a"]);
    assert_eq!(site.codes("j_ET"), ["2|2620"]);
}

#[test]
fn a_folder_cannot_be_its_own_archive() {
    let site = Site::new();
    site.records("in/a.txt", "1|a").sql(BAG);
    let reader = "DirectoryPath = 'in', ArchiveDirectoryPath = './in/'";
    let job = Job { file: "*", reader, ..Job::new("STREAM", INSERT) };
    site.run(job, &[]).exits(12).says("its own archive");
    assert!(site.rows("t").is_empty());
}
