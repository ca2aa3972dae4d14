//! Runs tests side by side, each in its own folder and within its time.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::codes::cannot;
use super::copy::{FOLDER_PREFIX, copy_root};
use super::night::{Place, Stage};
use super::shell::Shell;
use super::{Problem, Test, TestResult, update};
use crate::diagnostic::Result;

const SIGNAL_POLL: Duration = Duration::from_millis(50);

pub struct Runner<'a> {
    /// The folder that goes first in PATH.
    pub shims: &'a Path,
    /// How many tests run at once.
    pub jobs: usize,
    /// For a test that states none.
    pub time_limit: Duration,
    pub keep: bool,
    pub update: bool,
    /// Once it is set, the running tests are stopped and no other starts.
    pub cancel: &'a AtomicBool,
}

impl Runner<'_> {
    /// Tells `on_end` of each test that was started, in their order.
    pub fn run(&self, tests: &[Test], mut on_end: impl FnMut(&TestResult)) -> Vec<TestResult> {
        let (next, (sender, ended)) = (&AtomicUsize::new(0), mpsc::channel());
        let (mut outcomes, mut early) = (Vec::new(), BTreeMap::new());
        thread::scope(|scope| {
            for sender in vec![sender; self.jobs.min(tests.len())] {
                scope.spawn(move || {
                    while !self.cancel.load(Ordering::Relaxed) {
                        let number = next.fetch_add(1, Ordering::Relaxed);
                        let Some(test) = tests.get(number) else { break };
                        let _ = sender.send((number, self.run_one(test)));
                    }
                });
            }
            for (number, outcome) in ended {
                early.insert(number, outcome);
                while let Some(outcome) = early.remove(&outcomes.len()) {
                    if !self.update {
                        on_end(&outcome);
                    }
                    outcomes.push(outcome);
                }
            }
        });
        // Tests may share a fixture, so none is rewritten until all have read it.
        if self.update {
            update::rewrite(&mut outcomes);
            outcomes.iter().for_each(on_end);
        }
        outcomes
    }

    fn run_one(&self, test: &Test) -> TestResult {
        let (began, mut outcome) = (Instant::now(), TestResult::default());
        if let Err(failure) = self.in_own_folder(test, &mut outcome) {
            outcome.problems.push(failure.into());
        }
        TestResult { name: test.name.clone(), elapsed: began.elapsed(), ..outcome }
    }

    fn in_own_folder(&self, test: &Test, outcome: &mut TestResult) -> Result<()> {
        let no_folder = |error| cannot("make a folder in TMPDIR", &error);
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix(FOLDER_PREFIX).disable_cleanup(self.keep).tempdir();
        let folder = folder.map_err(no_folder)?;
        let place = Place::new(test, folder.path().canonicalize().map_err(no_folder)?);
        outcome.kept = self.keep.then(|| (place.working.clone(), place.sandbox.database()));
        copy_root(&test.root, &place.root)?;
        [&place.working, &place.home]
            .into_iter()
            .try_for_each(fs::create_dir_all)
            .map_err(no_folder)?;

        let shell = Shell::start().map_err(|error| cannot("start a shell", &error))?;
        let (limit, stopped) =
            (test.time_limit.unwrap_or(self.time_limit), Arc::new(AtomicBool::new(false)));
        let stage = Stage { runner: self, test, place: &place, shell: &shell, stopped: &stopped };
        let cause = thread::scope(|scope| {
            let (running, ended) = mpsc::channel();
            let watch = scope.spawn(|| {
                let cause = self.wait(ended, limit);
                stopped.store(true, Ordering::Relaxed);
                shell.stop();
                cause
            });
            for (number, night) in test.nights.iter().enumerate() {
                outcome.night = (test.nights.len() > 1).then_some(number + 1);
                stage.play(night, number + 1, outcome);
                if !outcome.has_passed() {
                    break;
                }
            }
            drop(running);
            watch.join().ok().flatten()
        });
        // Whatever else went wrong follows from the stop.
        if let Some(cause) = cause {
            outcome.problems = vec![cause];
        }
        Ok(())
    }

    /// Returns when the test has ended, or else with the reason to stop it.
    fn wait(&self, ended: Receiver<()>, limit: Duration) -> Option<Problem> {
        let began = Instant::now();
        while ended.recv_timeout(SIGNAL_POLL) == Err(RecvTimeoutError::Timeout) {
            if self.cancel.load(Ordering::Relaxed) {
                return Some(Problem::Interrupted);
            }
            if !limit.is_zero() && began.elapsed() >= limit {
                return Some(Problem::TimeLimit(limit));
            }
        }
        None
    }
}
