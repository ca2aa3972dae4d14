//! Compares Pintail with a plain model that takes one record at a time and shares no code with it.
//!
//! `PINTAIL_MODEL_CASES` sets the number of cases and `PINTAIL_MODEL_SEED` the first case's seed.
//! A case that disagrees is made as small as possible, and printed.

mod case;
mod compare;
mod generate;
mod predict;
mod render;
mod shrink;
mod statement;
mod trial;
mod values;

use std::collections::BTreeSet;
use std::sync::Mutex;

use case::Case;
use predict::Prediction;
use trial::Trial;

use crate::faults::{on_every_core, setting};

const USUAL_CASES: u64 = 300;
const CASES_PER_JOB: usize = 20;
/// Small batches put a batch's edge between records that depend on each other.
const BATCHES: [Option<usize>; 5] = [None, Some(1), Some(3), None, Some(7)];

#[test]
fn loads_end_as_if_records_were_taken_one_at_a_time() {
    let first = setting("PINTAIL_MODEL_SEED", 0);
    let seeds: Vec<u64> = (first..first + setting("PINTAIL_MODEL_CASES", USUAL_CASES)).collect();
    let jobs = Mutex::new(seeds.chunks(CASES_PER_JOB));
    let failures = Mutex::new(Vec::new());
    let next_job = || jobs.lock().unwrap().next().filter(|_| failures.lock().unwrap().is_empty());
    on_every_core(|| {
        while let Some(seeds) = next_job() {
            let cases = seeds.iter().map(|&seed| generate::case(seed)).collect();
            let batch = BATCHES[seeds[0] as usize / CASES_PER_JOB % BATCHES.len()];
            let found = Trial::run(cases, batch).disagreements();
            failures.lock().unwrap().extend(found.into_iter().map(|it| (it, batch)));
        }
    });
    let failures = failures.into_inner().unwrap();
    if let Some(((case, difference), batch)) = failures.first() {
        let seeds: Vec<u64> = failures.iter().map(|((case, _), _)| case.seed).collect();
        let (case, difference) = smallest(case.clone(), difference.clone(), *batch);
        panic!("seeds {seeds:?} disagree\n{difference}\n{}", trial::reproduction(&case, *batch));
    }
}

/// The model is the one that TPT's jobs must agree with, so the tables are the same.
#[test]
fn multiload_and_tpump_end_as_their_operators_do() {
    let first = setting("PINTAIL_MODEL_SEED", 0);
    let seeds: Vec<u64> =
        (first..first + setting("PINTAIL_MODEL_CASES", USUAL_CASES) / 2).collect();
    for (seeds, batch) in seeds.chunks(75).zip(BATCHES.into_iter().step_by(2).cycle()) {
        let cases = seeds.iter().map(|&seed| generate::case(seed)).collect();
        if let Some((case, difference)) = Trial::run_as_tasks(cases, batch).disagreements().first()
        {
            let script = render::task("case", case).unwrap_or_default();
            panic!("seed {} disagrees\n{difference}\n{script}\n{}", case.seed, render::feed(case));
        }
    }
}

/// Guards against a generator that drifts into cases where nothing happens.
#[test]
fn the_usual_cases_reach_every_error_code() {
    let mut codes = BTreeSet::new();
    for case in (0..USUAL_CASES).map(generate::case) {
        codes.extend(Prediction::of(&case).errors.iter().map(|error| error.entries[0].code));
    }
    let every_code = [
        2616, 2618, 2620, 2665, 2679, 2683, 2689, 2793, 2794, 2795, 2797, 2798, 2799, 2801, 2803,
        2816, 2817, 2818, 3604, 5317,
    ];
    assert_eq!(codes, BTreeSet::from(every_code));
}

fn smallest(mut case: Case, mut difference: String, batch: Option<usize>) -> (Case, String) {
    let disagreeing =
        |cases: &[Case]| Trial::run(cases.to_vec(), batch).disagreements().into_iter().next();
    while let Some(smaller) = shrink::simpler(&case).chunks(8).find_map(disagreeing) {
        (case, difference) = smaller;
    }
    (case, difference)
}
