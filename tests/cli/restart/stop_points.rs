//! Stops a job before and after each of its commits and file moves, and restarts it.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::faults::{BATCH, STOP, Snapshot, files, on_every_core, setting};
use crate::site::{Ran, Site};

/// The job sends records to RecordErrorFileName, which is a warning in the run that meets them.
const ENDED: [Option<i32>; 2] = [Some(0), Some(4)];

fn site(empty: &Site) -> Site {
    let site = empty.with_same_tables();
    site.write("job.tpt", include_str!("every_operator.tpt"))
        .records("first.txt", "1|10 x|1 torn 2|20 1|11 2|20")
        .records("amounts/a.txt", "1|1 3|3 y|1")
        .records("amounts/b.txt", "1|2 2|z")
        .folder("amounts_done")
        .records("events/a.txt", "7|1 w|2 torn 7|1 8|3")
        .records("events/b.txt", "7|1 9|v")
        .records("events_done/a.txt", "yesterday's");
    site
}

fn run(site: &Site, stop: Option<usize>) -> Ran {
    let mut command = site.command(&["run", "job.tpt"]);
    Ran::of(command.env(BATCH, "3").envs(stop.map(|point| (STOP, point.to_string()))))
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no stop points")]
fn a_job_stopped_at_any_commit_or_move_ends_as_an_uninterrupted_one() {
    let empty = Site::new();
    empty.sql("CREATE MULTISET TABLE journal (k INTEGER, v INTEGER) NO PRIMARY INDEX");
    let whole = site(&empty);
    run(&whole, None).exits(4);
    assert_eq!(whole.rows("total"), ["1|13", "2|20", "3|3"]);
    assert_eq!(whole.rows("journal"), ["0|0", "1|13", "2|20", "3|3", "7|1", "7|1", "7|1", "8|3"]);
    let error_tables = ["total_et", "total_et_2", "total_uv", "total_uv_2"];
    assert_eq!(whole.tables()[3..], error_tables);
    assert_eq!(files(&whole, "events_done").len(), 3);
    let expected = Snapshot::of(&whole);

    // An odd one still meets both sides of commits.
    let stride = setting("PINTAIL_STOP_STRIDE", 1) as usize;
    let (next, stops) = (AtomicUsize::new(1), AtomicUsize::new(0));
    on_every_core(|| {
        loop {
            let (site, point) = (site(&empty), next.fetch_add(stride, Ordering::Relaxed));
            if let Some(status) = run(&site, Some(point)).status {
                assert_eq!(status, 4);
                break;
            }
            stops.fetch_add(1, Ordering::Relaxed);
            let ran = run(&site, None);
            assert!(ENDED.contains(&ran.status), "after stop {point}:\n{}", ran.output());
            Snapshot::of(&site).must_equal(&expected, &format!("after stop {point}"));
        }
    });
    let stops = stops.into_inner();
    println!("{stops} stop points");
    assert!(
        stops * stride >= 2 * (6 + 4),
        "six steps commit and four files move, yet only {stops} stops"
    );
}
