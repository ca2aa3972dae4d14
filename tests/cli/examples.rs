//! The examples: each lints clean, does what it says, and is foretold exactly by a dry run.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;

use crate::site::{Ran, Site};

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
fn the_quick_start_runs_twice() {
    let site = Site::with_examples();
    for _ in 0..2 {
        run(&site, "quickstart", &[], 0);
        let orders = [
            "1001|Harbour Cafe|2025-02-24|190.00",
            "1002|Reed, Rush & Co|2025-02-24|1250.00",
            "1003|Café Möwe|2025-02-25|64.10",
            "1006|North Shore Rowing A|2025-02-26|905.75",
            "1007|Dune Bakery|~|48.00",
            "1009|Tern Florist|2025-03-01|53.50",
        ];
        assert_eq!(site.rows("orders"), orders);
        assert_eq!(site.tables(), ["orders", "orders_et", "orders_uv"]);
    }
}

#[test]
fn the_load_utilities() {
    let site = Site::with_examples();
    for script in
        ["fastload/berths.fl", "multiload/berths.ml", "tpump/fees.tpump", "fastexport/berths.fx"]
    {
        run(&site, script, &[], 0);
    }
    assert_eq!(
        site.read("berths.out").lines().next(),
        Some(format!("{:30}", "1,Sandpiper,40.00").as_str())
    );
    assert_eq!(site.rows("large_fees"), ["4|55.50"]);
    assert_eq!(site.tables(), ["berths", "berths_e1", "fees_errors", "large_fees", "uv_berths"]);
}

#[test]
fn load() {
    let site = Site::with_examples();
    run(&site, "load", &["-v", "examples/load/site.vars"], 4);
    let stores =
        ["11|Malmö|2014-03-09|420.5", "12|Tromsø|2016-10-21|310.0", "17|Tartu|2024-02-14|~"];
    assert_eq!(site.rows("retail.stores"), stores);
    assert_eq!(
        site.query("SELECT ErrorCode FROM retail.stores_ET ORDER BY 1"),
        ["2665", "2683", "2689"]
    );
    assert_eq!(site.rows("retail.stores_UV"), ["12|Bergen|2022-06-12|350.0"]);
    assert!(site.read("stores.bad").contains("14|Porto|02.05.2019"));
}

#[test]
fn upsert() {
    let site = Site::with_examples();
    run(&site, "upsert", &[], 0);
    assert_eq!(site.rows("prices"), ["OAR-210|46.50|2025-03-04", "ROPE-10|13.40|2025-03-03"]);
    assert_eq!(
        site.query("SELECT SourceSeq, ErrorCode FROM prices_ET ORDER BY 1"),
        ["4|5317", "5|2679"]
    );
}

#[test]
fn stream() {
    let site = Site::with_examples();
    run(&site, "stream", &[], 0);
    assert_eq!(site.rows("accounts"), ["1|70.30", "2|25.00"]);
    assert_eq!(
        site.query("SELECT SourceSeq, ErrorCode FROM payments_ET ORDER BY 1"),
        ["2|5317", "5|2818"]
    );
}

#[test]
fn change_feed() {
    let site = Site::with_examples();
    run(&site, "change-feed", &[], 0);
    let members = ["501|plus|2026-01-15", "502|basic|2026-03-10", "505|basic|2026-05-30"];
    assert_eq!(site.rows("members"), members);
    assert_eq!(site.query("SELECT SourceSeq, DBCErrorCode FROM members_UV"), ["7|2797"]);
}

#[test]
fn export() {
    let site = Site::with_examples();
    run(&site, "export", &[], 0);
    let catch = "\"Skagen, north quay\",2025-03-04,1290.0\nVigo,2025-03-04,1230.5\n";
    assert_eq!(site.read("catch.csv"), catch);
}

#[test]
fn batch_scan() {
    let site = Site::with_examples();
    deliver(&site, "batch-scan", "gauge-0600.txt");
    deliver(&site, "batch-scan", "gauge-0700.txt");
    run(&site, "batch-scan", &[], 0);
    let levels = site.query("SELECT gauge, level_cm, source_file[-14:] FROM readings ORDER BY ALL");
    assert_eq!(
        levels,
        ["FORD|87|gauge-0600.txt", "WEIR|142|gauge-0600.txt", "WEIR|149|gauge-0700.txt"]
    );
    assert_eq!(fs::read_dir(site.path("inbox")).unwrap().count(), 0);
    assert_eq!(fs::read_dir(site.path("archive")).unwrap().count(), 2);
}

#[test]
fn one_pass_of_the_active_scan() {
    let site = Site::with_examples();
    deliver(&site, "active-scan", "gauge-0800.txt");
    run(&site, "active-scan", &["-u", "Minutes = 0"], 0);
    assert_eq!(site.query("SELECT sum(level_cm) FROM live_readings"), ["248"]);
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
