//! Restart through the log table.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{feed, inserting, logged};
use crate::faults::{BAG, BATCH, STOP, Snapshot, on_every_core};
use crate::site::{Ran, Site};

#[test]
fn a_run_that_finds_its_log_table_is_a_restart() {
    let site = Site::new();
    site.sql(BAG);
    let task = inserting("MLOAD TABLES t", "");
    let script = logged(&format!(
        "INSERT t (0, '&SYSDAY');\nDROP TABLE none;\n.SET rc &SYSRC;\n{task}\nINSERT t (&rc, '&SYSDAY');"
    ));
    let on = |day, script: &str| feed(&site, &["mload", "--now", day], script);
    on("2031-04-09 06:00:00", &script).exits(12).says("UTY6215");
    on("2031-04-10 06:00:00", &script.replace("(0,", "(5,")).exits(12).says("DROP TABLE lg");
    site.sql("DROP TABLE lg");
    on("2031-04-10 06:00:00", &script).exits(12);
    site.write("in.txt", "1|a\n");
    on("2031-04-11 06:00:00", &format!("\n/* mended */ {script}")).exits(0).says("UTY6210");
    assert_eq!(site.rows("t"), ["0|THU", "0|WED", "1|a", "3807|THU"]);
    assert_eq!(site.tables(), ["t"]);
}

#[test]
fn a_paused_acquisition_is_applied_once() {
    let site = Site::new();
    site.sql(BAG);
    site.write("in.txt", "1|a\nx|b\n");
    let whole = logged(&format!(
        "INSERT t (0, 'z');\n{}\nINSERT t (9, 'z');",
        inserting("MLOAD TABLES t", "")
    ));
    for _ in 0..2 {
        feed(&site, &["mload"], &whole.replace(".END", ".PAUSE ACQUISITION; .END")).exits(4);
        assert_eq!(site.rows("t"), ["0|z"]);
    }
    feed(&site, &["mload"], &whole).exits(0);
    assert_eq!((site.rows("t").join(" "), site.rows("ET_t").len()), ("0|z 1|a 9|z".into(), 1));
}

/// Stops `script` on each side of each of its commits, and restarts it. Gives the whole run's site.
fn stop_everywhere(script: &str, status: i32) -> Site {
    let empty = Site::new();
    empty.sql(BAG);
    let site = || {
        let site = empty.with_same_tables();
        site.write("job", script).write("in.txt", "1|a\nx|b\n2|c\n1|a\n");
        site
    };
    let run = |site: &Site, stop: Option<usize>| {
        let mut command = site.command(&["run", "job"]);
        Ran::of(command.env(BATCH, "2").envs(stop.map(|point| (STOP, point.to_string()))))
    };
    let whole = site();
    run(&whole, None).exits(status);
    let (expected, next) = (Snapshot::of(&whole), AtomicUsize::new(1));
    on_every_core(|| {
        loop {
            let (site, point) = (site(), next.fetch_add(1, Ordering::Relaxed));
            if run(&site, Some(point)).status.is_some() {
                break assert!(point > 4);
            }
            run(&site, None).exits(status);
            Snapshot::of(&site).must_equal(&expected, &format!("after stop {point}"));
        }
    });
    whole
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no stop points")]
fn a_script_stopped_at_any_commit_ends_as_an_uninterrupted_one() {
    let script = format!(
        "INSERT t (0, 'z');\n{}\n.DISPLAY '&SYSINSCNT' FILE counts;\n{}\n.DISPLAY '&SYSINSCNT &SYSETCNT' FILE counts;
         .BEGIN EXPORT; .EXPORT OUTFILE out MODE RECORD FORMAT TEXT;
         SEL 'n' (CHAR(1)); SEL TRIM(COUNT(*)) (CHAR(1)) FROM t; .END EXPORT;",
        inserting("MLOAD TABLES t", ""),
        inserting("LOAD ERRORTABLE oops", ""),
    );
    let site = stop_everywhere(&logged(&script), 0);
    assert_eq!([site.read("counts"), site.read("out")], ["3\n3 1\n", "n\n7\n"]);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no stop points")]
fn a_fastload_stopped_at_any_commit_ends_as_an_uninterrupted_one() {
    let script =
        "DELETE FROM t; SET RECORD VARTEXT; DEFINE k (VARCHAR(1)), v (VARCHAR(1)) FILE = in.txt;
                  BEGIN LOADING t ERRORFILES e1, e2; INSERT t (:k, :v); END LOADING;";
    assert_eq!(stop_everywhere(script, 0).rows("t"), ["1|a", "1|a", "2|c"]);
}
