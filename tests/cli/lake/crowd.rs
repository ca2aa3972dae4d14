//! Four processes add to the same new keys of one table, through kills and cut connections.
//!
//! `PINTAIL_KILLS` sets the number of kills, beside which come as many cuts and lost answers.
//! `PINTAIL_KILL_SEED` sets the seed.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::SUMS;
use super::proxy::{Mishap, Proxy};
use crate::faults::{BATCH, Running, setting};
use crate::site::{Job, Site};

const KEYS: u64 = 40;
const RECORDS: u64 = 120;

#[derive(Default)]
struct Score {
    kills: AtomicU64,
    cuts: AtomicU64,
    lost_answers: AtomicU64,
    /// The output of failures that did not blame the connection, with status 12.
    unexplained: Mutex<Vec<String>>,
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn four_writers_add_to_the_same_keys_exactly_once() {
    let (site, score) = (Site::lake(), Score::default());
    site.sql("CREATE TABLE t (k INTEGER NOT NULL, v INTEGER) UNIQUE PRIMARY INDEX (k)");
    let mut random = Rng::with_seed(setting("PINTAIL_KILL_SEED", 0));
    let (mut totals, mut round) = (BTreeMap::new(), 0);
    while score.kills.load(Ordering::SeqCst) < setting("PINTAIL_KILLS", 3) {
        thread::scope(|scope| {
            for (writer, operator) in ["STREAM", "UPDATE"].repeat(2).into_iter().enumerate() {
                let name = format!("w{writer}");
                let mut records = String::new();
                for _ in 0..RECORDS {
                    let (key, value) = (round * KEYS + random.u64(..KEYS), random.u64(1..1000));
                    *totals.entry(key).or_insert(0) += value;
                    records += &format!("{key}|{value}\n");
                }
                let file = format!("{name}.{round}.txt");
                let attributes = &match operator {
                    "STREAM" => format!("ErrorTable = '{name}_ET'"),
                    _ => format!(
                        "ErrorTable1 = '{name}_ET', ErrorTable2 = '{name}_UV', WorkTable = '{name}_WT'"
                    ),
                };
                let job = Job { file: &file, attributes, ..Job::new(operator, SUMS) };
                site.write(&file, records).write(format!("{name}.tpt"), job.to_string());
                let (site, score, random) = (&site, &score, random.fork());
                scope.spawn(move || run_to_the_end(site, &name, score, random));
            }
        });
        round += 1;
        let expected: Vec<_> = totals.iter().map(|(key, sum)| format!("{key}|{sum}")).collect();
        assert_eq!(site.rows("t"), expected, "after round {round}");
        let Score { kills, cuts, lost_answers, .. } = &score;
        println!("round {round}: {kills:?} kills, {cuts:?} cuts, {lost_answers:?} lost answers");
    }
    assert_eq!(site.tables(), ["t"]);
    assert_eq!(score.unexplained.into_inner().unwrap().concat(), "");
}

/// Does as a scheduler would: runs the job again until it succeeds.
fn run_to_the_end(site: &Site, name: &str, score: &Score, mut random: Rng) {
    let script = format!("{name}.tpt");
    let count = |counter: &AtomicU64| _ = counter.fetch_add(1, Ordering::SeqCst);
    for attempt in 0.. {
        let proxy = Proxy::new(site);
        let wants_kills = score.kills.load(Ordering::SeqCst) < setting("PINTAIL_KILLS", 3);
        let is_disturbed = wants_kills && attempt < 8;
        if is_disturbed && random.u8(..3) == 0 {
            proxy.plan([Mishap::AnswerLost, Mishap::AllCut][random.usize(..2)], random.usize(..3));
        }
        let mut command = proxy.command(site, &["run", &script, "-j", name]);
        let mut job = Running::start(command.env(BATCH, "40"));
        // Starting up and waiting take most of the time, and little can go wrong there.
        let (requests, began) = (random.usize(20..700), Instant::now());
        let mut has_ended = || job.child().try_wait().unwrap().is_some();
        while is_disturbed && proxy.requests() < requests && !has_ended() {
            assert!(began.elapsed() < Duration::from_secs(120), "it never got that far");
            thread::sleep(Duration::from_millis(1));
        }
        let ran = if !is_disturbed || has_ended() {
            job.finish()
        } else if random.u8(..3) > 0 && proxy.forbid_ending() {
            job.signal(libc::SIGKILL)
        } else {
            proxy.cut();
            count(&score.cuts);
            job.finish()
        };
        if proxy.has_struck() {
            count(&score.lost_answers);
        }
        match ran.status {
            Some(0) => return,
            None => count(&score.kills),
            Some(_) => {
                let said = ran.output();
                let is_cut =
                    ["[connection-lost]", "[cannot-open-lake]"].map(|it| said.contains(it));
                assert!(is_disturbed, "{said}");
                let is_explained = ran.status == Some(12) && is_cut.contains(&true);
                score.unexplained.lock().unwrap().extend((!is_explained).then_some(said));
            }
        }
    }
}
