//! What each operator does about each outcome.

use crate::engine::replay::{Cause, Outcome, Verb};
use crate::plan::{Marks, Protocol};
use crate::value::Fault;

/// The code and the words of an error row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub code: u16,
    pub reason: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Rejected(Mark),
    /// Counted, with no error row.
    Duplicate,
    /// Likewise.
    Missing,
}

/// The rules for one statement.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub protocol: Protocol,
    pub marks: Marks,
    pub is_upsert: bool,
    pub has_primary_index: bool,
}

impl Mark {
    /// For a failure in a statement, or in a producer's SELECT.
    pub fn in_sql(cause: Cause) -> Self {
        Self { code: sql_code(cause), reason: reason(cause) }
    }

    /// For a refusal before any row was looked up, which Load and Update put in their first table.
    pub fn in_acquisition(cause: Cause) -> Self {
        let code = match cause {
            Cause::Value(fault) => fault.acquisition_code(),
            Cause::ForeignType => 2679,
            Cause::Null => 2689,
            other => sql_code(other),
        };
        Self { code, reason: reason(cause) }
    }
}

impl Policy {
    pub fn verdict(&self, cause: Cause, verb: Verb) -> Verdict {
        let rejected = |code| Verdict::Rejected(Mark { code, reason: reason(cause) });
        let marks_duplicate = match verb {
            Verb::Insert => self.marks.duplicate_insert,
            Verb::Update | Verb::Delete => self.marks.duplicate_update,
        };
        let marks_missing = match verb {
            Verb::Delete => self.marks.missing_delete,
            Verb::Insert | Verb::Update => self.marks.missing_update,
        };
        match (self.protocol, cause) {
            (Protocol::Inserter, _) => rejected(sql_code(cause)),
            (Protocol::Load, Cause::DuplicateRow) if self.has_primary_index => Verdict::Duplicate,
            (Protocol::Load, Cause::DuplicateRow) => rejected(2793),
            (_, Cause::DuplicateRow) if !marks_duplicate => Verdict::Duplicate,
            (Protocol::Stream, Cause::DuplicateKey { .. }) if !marks_duplicate => {
                Verdict::Duplicate
            }
            (_, Cause::Missing) if !marks_missing => Verdict::Missing,
            (Protocol::Stream, Cause::DuplicateRow) => rejected(2816),
            (Protocol::Stream, _) => rejected(sql_code(cause)),
            (_, Cause::DuplicateRow) => rejected(if verb == Verb::Insert { 2793 } else { 2795 }),
            (_, Cause::DuplicateKey { primary: true }) => rejected(2794),
            (_, Cause::Missing) => rejected(if verb == Verb::Delete { 2799 } else { 2797 }),
            _ => rejected(sql_code(cause)),
        }
    }

    /// The error row that MARK asks for although the statement went on.
    #[inline]
    pub fn remark(&self, outcome: &Outcome) -> Option<Mark> {
        let is_stream = self.protocol == Protocol::Stream;
        let (marked, reached_insert) = match outcome {
            Outcome::Inserted(_) => (self.marks.missing_update, true),
            Outcome::Refused(refusal) if refusal.verb == Verb::Insert => {
                (self.marks.missing_update, true)
            }
            Outcome::Updated(2..) => (self.marks.extra_update, false),
            Outcome::Deleted(2..) => (self.marks.extra_delete, false),
            _ => return None,
        };
        if reached_insert {
            let code = if is_stream { 2818 } else { 2798 };
            (marked && self.is_upsert)
                .then_some(Mark { code, reason: "no row to update, so the INSERT ran" })
        } else {
            (marked && is_stream)
                .then_some(Mark { code: 2817, reason: "changed more than one row" })
        }
    }
}

/// Each reason that an error row with `code` can have.
pub fn reasons(code: u16) -> Vec<&'static str> {
    let keys = [true, false].map(|primary| Cause::DuplicateKey { primary });
    let others =
        [Cause::Null, Cause::Check, Cause::ForeignKey, Cause::DuplicateRow, Cause::Missing];
    let causes = || Fault::ALL.map(Cause::Value).into_iter().chain(keys).chain(others);
    let mut marks: Vec<_> =
        causes().map(Mark::in_sql).chain(causes().map(Mark::in_acquisition)).collect();
    for protocol in [Protocol::Update, Protocol::Stream] {
        let policy =
            Policy { protocol, marks: Marks::new(false), is_upsert: true, has_primary_index: true };
        for verb in [Verb::Insert, Verb::Update, Verb::Delete] {
            marks.extend(causes().filter_map(|cause| match policy.verdict(cause, verb) {
                Verdict::Rejected(mark) => Some(mark),
                Verdict::Duplicate | Verdict::Missing => None,
            }));
        }
        marks.extend(
            [Outcome::Inserted(1), Outcome::Updated(2)].iter().filter_map(|it| policy.remark(it)),
        );
    }
    let reasons = marks.into_iter().filter(|mark| mark.code == code).map(|mark| mark.reason);
    reasons.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

fn sql_code(cause: Cause) -> u16 {
    match cause {
        Cause::Value(fault) => fault.code(),
        Cause::ForeignType => 2620,
        Cause::Null => 3604,
        Cause::Check => 5317,
        Cause::ForeignKey => 2700,
        Cause::DuplicateRow => 2802,
        Cause::DuplicateKey { primary: true } => 2801,
        Cause::DuplicateKey { primary: false } => 2803,
        Cause::Missing => 2818,
        Cause::Database(code) => code,
    }
}

impl Cause {
    /// The cause that a statement run as SQL reports by this code.
    pub fn of_sql_code(code: u16) -> Self {
        let keys = [true, false].map(|primary| Self::DuplicateKey { primary });
        let mut known =
            [Self::Null, Self::Check, Self::ForeignKey, Self::DuplicateRow].into_iter().chain(keys);
        known.find(|cause| sql_code(*cause) == code).unwrap_or(Self::Database(code))
    }
}

fn reason(cause: Cause) -> &'static str {
    match cause {
        Cause::Value(fault) => fault.reason(),
        Cause::ForeignType => "not a value of the column's type",
        Cause::Null => "NULL in a NOT NULL column",
        Cause::Check => "breaks a CHECK",
        Cause::ForeignKey => "breaks a foreign key",
        Cause::DuplicateRow => "duplicate row",
        Cause::DuplicateKey { primary: true } => "duplicate key in the primary index",
        Cause::DuplicateKey { primary: false } => "duplicate key in a unique index",
        Cause::Missing => "matches no row",
        Cause::Database(_) => "a value of the statement could not be computed",
    }
}
