//! Sends SIGKILL to a load at random moments, and restarts it.
//!
//! `PINTAIL_KILLS` sets the number of kills for each operator, and `PINTAIL_KILL_SEED` the seed.

use std::thread;
use std::time::Instant;

use fastrand::Rng;

use crate::faults::{BATCH, Running, Snapshot, setting};
use crate::site::{INSERT, Job, Site};

const RECORDS: usize = 1500;
const KEYED: &str = "CREATE TABLE t (k INTEGER NOT NULL, v INTEGER CHECK (v < 200)) \
                     UNIQUE PRIMARY INDEX (k)";
const TOTALS: &str = "('UPDATE t SET v = v + :v WHERE k = :k;', 'INSERT INTO t VALUES (:k, :v);') \
                      INSERT FOR MISSING UPDATE ROWS";

#[test]
fn load_survives_being_killed() {
    survives_kills(KEYED, Job::new("LOAD", INSERT));
}

#[test]
fn update_survives_being_killed() {
    survives_kills(&format!("{KEYED}; INSERT INTO t VALUES (1, 1)"), Job::new("UPDATE", TOTALS));
}

#[test]
fn stream_survives_being_killed() {
    survives_kills(KEYED, Job::new("STREAM", TOTALS));
}

#[test]
fn inserter_survives_being_killed() {
    let table = "CREATE MULTISET TABLE t (k VARCHAR(5), v VARCHAR(5)) NO PRIMARY INDEX";
    survives_kills(table, Job::new("INSERTER", INSERT));
}

fn survives_kills(table: &str, job: Job) {
    let mut random = Rng::with_seed(setting("PINTAIL_KILL_SEED", 0));
    let operator = job.operator;
    let reader = "DirectoryPath = 'drop', ArchiveDirectoryPath = 'done'";
    let job = Job { file: "*.txt", reader, ..job };
    let feeds = ["a", "b", "c"].map(|name| (format!("drop/{name}.txt"), feed(&mut random)));
    let empty = Site::new();
    empty.sql(table);
    let new_site = || {
        let site = empty.with_same_tables();
        for (name, records) in &feeds {
            site.write(name, records);
        }
        site.folder("done").write("job.tpt", job.to_string());
        site
    };
    let start = |site: &Site| Running::start(site.command(&["run", "job.tpt"]).env(BATCH, "200"));

    let (whole, began) = (new_site(), Instant::now());
    start(&whole).finish().exits(0);
    let duration = began.elapsed();
    let (before, expected) = (Snapshot::of(&empty), Snapshot::of(&whole));
    if operator != "INSERTER" {
        let errors = &expected.0[if operator == "STREAM" { "main.j_ET" } else { "main.t_ET" }];
        let bad: usize = feeds.iter().map(|(_, records)| records.matches('x').count()).sum();
        assert_eq!(errors.iter().filter(|row| row.contains("x|")).count(), bad);
    }

    let (mut kills, wanted) = (0, setting("PINTAIL_KILLS", 2));
    while kills < wanted {
        let site = new_site();
        // A restart is killed too, and then the restart of that.
        let last_kill = wanted.min(kills + random.u64(1..=3));
        loop {
            let job = start(&site);
            let ran = if kills < last_kill {
                thread::sleep(duration.mul_f64(random.f64()));
                job.signal(libc::SIGKILL)
            } else {
                job.finish()
            };
            if ran.status.is_some() {
                ran.exits(0);
                break;
            }
            kills += 1;
            let found = Snapshot::of(&site);
            if found == expected {
                break;
            }
            let whole_or_nothing = [&before, &expected].map(|it| &it.0["main.t"]);
            assert!(
                whole_or_nothing.contains(&&found.0["main.t"]) || operator == "STREAM",
                "kill {kills} left the target half changed"
            );
        }
        Snapshot::of(&site).must_equal(&expected, &format!("after kill {kills}"));
    }
}

/// Keys repeat, some are bad, and some totals outgrow their CHECK.
fn feed(random: &mut Rng) -> String {
    let record = |_| match random.u8(..20) {
        0 => format!("x|{}\n", random.u8(..)),
        _ => format!("{}|{}\n", random.usize(..RECORDS / 3), random.u8(..100)),
    };
    (0..RECORDS / 3).map(record).collect()
}
