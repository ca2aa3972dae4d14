//! What steers a job: jumps, the severity of errors, and steps that are compiled when reached.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;

use super::Step;
use crate::diagnostic::{Diagnostic, SourceMap};

/// What a running job knows and its script can ask.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Of the last request, or 0 if it succeeded.
    pub error_code: u16,
    /// The highest severity so far.
    pub error_level: i64,
    /// The rows that the last statement returned or changed.
    pub activity_count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Number(i64),
    ErrorCode,
    ErrorLevel,
    ActivityCount,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub left: Operand,
    /// Whether it holds when `left` is less than, equal to and greater than `right`.
    pub holds_if: [bool; 3],
    pub right: Operand,
}

/// Jumps only go forward, so every job ends and one pass can follow all its paths.
#[derive(Clone, Debug)]
pub struct Jump {
    /// None always jumps.
    pub when: Option<Condition>,
    /// How many of the steps after it are passed over. More than there are ends the job.
    pub over: usize,
}

/// Steps that cannot be compiled until they are reached, because they depend on the facts or on a
/// file that is not there yet.
pub trait Deferred: fmt::Debug + Send + Sync {
    /// How many of the steps after it only stand in for what it will give. Lint and plan see
    /// those, and a run never does. Where nothing can be foreseen, it is one `Work::Unknown`.
    fn stand_ins(&self) -> usize;

    /// What must stop the job is a `Work::Refusal` among the steps.
    fn compile(
        &self,
        facts: &Facts,
        sources: &mut SourceMap,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<Step>;
}

/// How much each of Teradata's errors weighs, where a job goes on after it.
#[derive(Clone, Debug, Default)]
pub struct Severities {
    by_code: HashMap<u16, i64>,
    others: i64,
    disabled: bool,
    limit: Option<i64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    Severity(Vec<u16>, i64),
    /// For the errors that have no severity of their own.
    OtherSeverity(i64),
    /// With false, no error has any.
    Severities(bool),
    /// The job ends once its error level is above this.
    SeverityLimit(i64),
}

impl Operand {
    pub fn value(self, facts: &Facts) -> i64 {
        match self {
            Operand::Number(number) => number,
            Operand::ErrorCode => facts.error_code.into(),
            Operand::ErrorLevel => facts.error_level,
            Operand::ActivityCount => facts.activity_count.cast_signed(),
        }
    }
}

impl Condition {
    pub fn holds(&self, facts: &Facts) -> bool {
        let [less, equal, greater] = self.holds_if;
        match self.left.value(facts).cmp(&self.right.value(facts)) {
            Ordering::Less => less,
            Ordering::Equal => equal,
            Ordering::Greater => greater,
        }
    }

    /// Whether it holds while nothing has failed. None if that depends on the data.
    pub(super) fn holds_without_failure(&self) -> Option<bool> {
        let counts = [self.left, self.right].contains(&Operand::ActivityCount);
        (!counts).then(|| self.holds(&Facts::default()))
    }

    pub fn negated(self) -> Self {
        Self { holds_if: self.holds_if.map(|holds| !holds), ..self }
    }
}

impl Jump {
    /// Where it lands among `count` steps, if it stands at `position`.
    pub fn destination(&self, position: usize, count: usize) -> usize {
        self.over.saturating_add(position + 1).min(count)
    }
}

impl Severities {
    pub fn set(&mut self, setting: &Setting) {
        match setting {
            Setting::Severity(codes, severity) => {
                self.by_code.extend(codes.iter().map(|code| (*code, *severity)));
            }
            Setting::OtherSeverity(severity) => self.others = *severity,
            Setting::Severities(enabled) => self.disabled = !enabled,
            Setting::SeverityLimit(limit) => self.limit = Some(*limit),
        }
    }

    pub fn of(&self, code: u16) -> i64 {
        if self.disabled { 0 } else { self.by_code.get(&code).copied().unwrap_or(self.others) }
    }

    pub fn allow(&self, error_level: i64) -> bool {
        self.limit.is_none_or(|limit| error_level <= limit)
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Number(number) => write!(out, "{number}"),
            Operand::ErrorCode => out.write_str("ERRORCODE"),
            Operand::ErrorLevel => out.write_str("ERRORLEVEL"),
            Operand::ActivityCount => out.write_str("ACTIVITYCOUNT"),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let signs = ["<", ">", "="].into_iter().zip([0, 2, 1]);
        let sign: String = signs.filter(|(_, at)| self.holds_if[*at]).map(|it| it.0).collect();
        write!(out, "{} {sign} {}", self.left, self.right)
    }
}
