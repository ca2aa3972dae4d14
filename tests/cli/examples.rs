//! The examples: each lints clean, passes its test, and is foretold exactly by a dry run.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::site::{PROJECT, Ran, Site};

/// Runs an example after a dry run of it, which must leave no trace and report the same.
#[track_caller]
fn run(site: &Site, example: &str, arguments: &[&str], status: i32) {
    let script =
        format!("examples/{example}{}", if example.contains('/') { "" } else { "/job.tpt" });
    let report = |more: &[&str]| {
        let run = [&["run", &script, "--report", "report.json"], arguments, more].concat();
        site.pintail(&run).exits(status);
        let mut report: Value = serde_json::from_str(&site.read("report.json")).unwrap();
        fs::remove_file(site.path("report.json")).unwrap();
        assert_eq!(report["dry_run"].take(), !more.is_empty());
        report
    };
    let before = contents(site);
    let foretold = report(&["--dry-run"]);
    assert!(contents(site) == before, "the dry run changed a file");
    assert_eq!(foretold, report(&[]));
}

fn contents(site: &Site) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let paths = glob::glob(&site.path("**/*").to_string_lossy()).unwrap().map(Result::unwrap);
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

fn deliver(site: &Site, example: &str, file: &str) {
    fs::create_dir_all(site.path("archive")).unwrap();
    site.write("inbox/partial", site.read(&format!("examples/{example}/{file}")));
    fs::rename(site.path("inbox/partial"), site.path("inbox").join(file)).unwrap();
}

#[test]
fn they_lint_clean_and_are_formatted() {
    let site = Site::with_examples();
    let variables = ["-v", "examples/load/site.vars"];
    let lint = site.pintail(&[&["lint", "examples"], &variables[..]].concat()).exits(0);
    assert!(!lint.output().contains("warning["), "{}", lint.output());
    site.pintail(&["fmt", "--check", "examples"]).exits(0);
}

#[test]
fn each_has_a_test_that_passes() {
    let tested = Site::with_examples().pintail(&["test", "examples"]).exits(0);
    let entries = fs::read_dir(format!("{PROJECT}/examples")).unwrap().map(Result::unwrap);
    for folder in entries.filter(|entry| entry.path().is_dir()) {
        let line = format!("ok      examples/{}/", folder.file_name().display());
        assert!(tested.stdout.contains(&line), "no `{line}` in:\n{}", tested.stdout);
    }
}

#[test]
fn a_dry_run_foretells_each() {
    let site = Site::with_examples();
    for example in ["quickstart", "quickstart", "upsert", "stream", "change-feed", "export"] {
        run(&site, example, &[], 0);
    }
    run(&site, "load", &["-v", "examples/load/site.vars"], 4);
    deliver(&site, "batch-scan", "gauge-0600.txt");
    deliver(&site, "batch-scan", "gauge-0700.txt");
    run(&site, "batch-scan", &[], 0);
    deliver(&site, "active-scan", "gauge-0800.txt");
    run(&site, "active-scan", &["-u", "Minutes = 0"], 0);
    for script in
        ["fastload/berths.fl", "multiload/berths.ml", "tpump/fees.tpump", "fastexport/berths.fx"]
    {
        run(&site, script, &[], 0);
    }
}

#[cfg(unix)]
#[test]
fn the_active_scan_takes_files_as_they_arrive_until_a_signal() {
    let site = Site::with_examples();
    deliver(&site, "batch-scan", "gauge-0600.txt");
    let mut command = site.command(&[
        "run",
        "examples/active-scan/job.tpt",
        "-u",
        "WaitSeconds = 1, Minutes = 2",
    ]);
    let mut scan = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut wait_for = |file: &str| {
        while !site.path("archive").join(file).exists() {
            assert!(scan.try_wait().unwrap().is_none(), "the scan ended early");
            sleep(Duration::from_millis(20));
        }
    };
    wait_for("gauge-0600.txt");
    deliver(&site, "active-scan", "gauge-0800.txt");
    wait_for("gauge-0800.txt");
    site.pintail(&["jobs"]).exits(0).says("watch_inbox");
    Ran::of(site.program("kill").arg(scan.id().to_string())).exits(0);
    Ran::from(scan.wait_with_output().unwrap()).exits(12).says("restarts");
    assert_eq!(site.query("SELECT count(*) FROM live_readings"), ["4"]);
}
