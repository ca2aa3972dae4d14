//! What steers a job: jumps, the severity of errors, and steps that are compiled when reached.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;

use super::Step;
use super::TaskCounts;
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
    /// Of the last request.
    pub warning_code: u16,
    /// Of the last command that the shell ran.
    pub shell_status: i64,
    /// What the mistakes that were passed over, and are no request's failure, make the return code.
    pub least_return_code: i64,
    /// Of the last task of a load utility.
    pub task: TaskCounts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Number(i64),
    ErrorCode,
    ErrorLevel,
    ActivityCount,
    WarningCode,
    ShellStatus,
    /// That with which the job would end now.
    ReturnCode,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Compare {
        left: Operand,
        /// Whether it holds when `left` is less than, equal to and greater than `right`.
        holds_if: [bool; 3],
        right: Operand,
    },
    All(Vec<Condition>),
    Any(Vec<Condition>),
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
pub enum SeverityChange {
    Severity(Vec<u16>, i64),
    /// For the errors that have no severity of their own.
    OtherSeverity(i64),
    /// With false, no error has any.
    Severities(bool),
    /// The job ends once its error level is above this.
    SeverityLimit(i64),
}

impl Facts {
    pub fn end_request(&mut self, error_code: u16, activity_count: u64) {
        (self.error_code, self.warning_code, self.activity_count) = (error_code, 0, activity_count);
    }
}

impl Operand {
    pub fn value(self, facts: &Facts) -> i64 {
        match self {
            Operand::Number(number) => number,
            Operand::ErrorCode => facts.error_code.into(),
            Operand::ErrorLevel => facts.error_level,
            Operand::ActivityCount => facts.activity_count.cast_signed(),
            Operand::WarningCode => facts.warning_code.into(),
            Operand::ShellStatus => facts.shell_status,
            Operand::ReturnCode => facts.error_level.max(facts.least_return_code),
        }
    }
}

impl Condition {
    pub fn holds(&self, facts: &Facts) -> bool {
        match self {
            Self::Compare { left, holds_if: [less, equal, greater], right } => {
                *match left.value(facts).cmp(&right.value(facts)) {
                    Ordering::Less => less,
                    Ordering::Equal => equal,
                    Ordering::Greater => greater,
                }
            }
            Self::All(parts) => parts.iter().all(|part| part.holds(facts)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(facts)),
        }
    }

    /// Whether it holds while nothing has failed. None if that depends on the data.
    pub(super) fn holds_without_failure(&self) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Compare { left, right, .. } => {
                let varies =
                    |it: &&Operand| matches!(it, Operand::ActivityCount | Operand::ShellStatus);
                return (![left, right].iter().any(varies)).then(|| self.holds(&Facts::default()));
            }
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let each: Vec<_> = parts.iter().map(Self::holds_without_failure).collect();
        let otherwise = (!each.contains(&None)).then_some(!decisive);
        if each.contains(&Some(decisive)) { Some(decisive) } else { otherwise }
    }

    pub fn negated(self) -> Self {
        let each = |parts: Vec<Self>| parts.into_iter().map(Self::negated).collect();
        match self {
            Self::Compare { left, holds_if, right } => {
                Self::Compare { left, holds_if: holds_if.map(|holds| !holds), right }
            }
            Self::All(parts) => Self::Any(each(parts)),
            Self::Any(parts) => Self::All(each(parts)),
        }
    }
}

impl Jump {
    /// Where it lands among `count` steps, if it stands at `position`.
    pub fn destination(&self, position: usize, count: usize) -> usize {
        self.over.saturating_add(position + 1).min(count)
    }
}

impl Severities {
    pub fn set(&mut self, setting: &SeverityChange) {
        match setting {
            SeverityChange::Severity(codes, severity) => {
                self.by_code.extend(codes.iter().map(|code| (*code, *severity)));
            }
            SeverityChange::OtherSeverity(severity) => self.others = *severity,
            SeverityChange::Severities(enabled) => self.disabled = !enabled,
            SeverityChange::SeverityLimit(limit) => self.limit = Some(*limit),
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
            Operand::WarningCode => out.write_str("WARNINGCODE"),
            Operand::ShellStatus => out.write_str("SYSTEMRETURNCODE"),
            Operand::ReturnCode => out.write_str("BTEQRETURNCODE"),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, word) = match self {
            Self::Compare { left, holds_if, right } => {
                let signs = ["<", ">", "="].into_iter().zip([0, 2, 1]);
                let sign: String = signs.filter(|(_, at)| holds_if[*at]).map(|it| it.0).collect();
                return write!(out, "{left} {sign} {right}");
            }
            Self::All(parts) => (parts, " AND "),
            Self::Any(parts) => (parts, " OR "),
        };
        out.write_str(&parts.iter().map(|part| format!("({part})")).collect::<Vec<_>>().join(word))
    }
}
