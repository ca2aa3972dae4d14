//! The ways through a job's jumps.

use std::collections::HashSet;

use crate::plan::{Operand, Step, Work};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reached {
    Never,
    /// Only after a request has failed.
    AfterFailure,
    Normally,
}

/// For each step, whether any way leads to it.
pub(super) fn reachable(steps: &[Step]) -> Vec<bool> {
    follow(steps, &HashSet::new()).0.into_iter().map(|it| it != Reached::Never).collect()
}

/// The `blocked` steps at which the job would stop, or none if it has a way to end well.
///
/// A guard such as `.IF ERRORCODE <> 0 THEN .QUIT 8` is no such way: the job would either fail
/// there or go on to the blocked step.
pub(super) fn unavoidable(steps: &[Step], blocked: &HashSet<usize>) -> HashSet<usize> {
    let (reached, ends_well) = follow(steps, blocked);
    let stops = |position: &usize| !ends_well && reached[*position] == Reached::Normally;
    blocked.iter().copied().filter(stops).collect()
}

/// How each step is reached, and whether the job may end well.
fn follow(steps: &[Step], blocked: &HashSet<usize>) -> (Vec<Reached>, bool) {
    let mut reached = vec![Reached::Never; steps.len() + 1];
    reached[0] = Reached::Normally;
    let mut ends_well = false;
    for (position, step) in steps.iter().enumerate() {
        let here = reached[position];
        if here == Reached::Never || blocked.contains(&position) {
            continue;
        }
        let unless_failed = here.min(Reached::AfterFailure);
        let next = match &step.work {
            Work::Jump(jump) => {
                let (taken, next) =
                    match jump.when.as_ref().map(|when| when.holds_without_failure()) {
                        None => (here, Reached::Never),
                        Some(None) => (here, here),
                        Some(Some(true)) => (here, unless_failed),
                        Some(Some(false)) => (unless_failed, here),
                    };
                let landing = &mut reached[jump.destination(position, steps.len())];
                *landing = taken.max(*landing);
                next
            }
            Work::Exit(code) => {
                let fails = matches!(code, Operand::ErrorCode | Operand::Number(_))
                    && *code != Operand::Number(0);
                ends_well |= here == Reached::Normally || !fails;
                Reached::Never
            }
            // It may turn out to hold an exit.
            Work::Unknown => {
                ends_well = true;
                here
            }
            _ => here,
        };
        reached[position + 1] = next.max(reached[position + 1]);
    }
    ends_well |= reached[steps.len()] != Reached::Never;
    (reached, ends_well)
}
