//! What each operator does about each outcome.

use crate::diagnostic::number;
use crate::engine::replay::{Outcome, Verb};
use crate::plan::{Marks, Protocol};
use crate::sql::Violation;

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
    pub fn in_sql(cause: Violation) -> Self {
        Self { code: cause.number(), reason: cause.reason() }
    }

    /// For a refusal before any row was looked up, which Load and Update put in their first table.
    pub fn in_acquisition(cause: Violation) -> Self {
        let code = match cause {
            Violation::Value(fault) => fault.acquisition_code(),
            Violation::ForeignType | Violation::Altered(_) | Violation::LeadingZero => {
                number::ACQUIRED_BAD_CHARACTER
            }
            Violation::Null => number::ACQUIRED_NULL,
            other => other.number(),
        };
        Self { code, reason: cause.reason() }
    }
}

impl Policy {
    pub fn verdict(&self, cause: Violation, verb: Verb) -> Verdict {
        let rejected = |code| Verdict::Rejected(Mark { code, reason: cause.reason() });
        let marks_duplicate = match verb {
            Verb::Insert => self.marks.duplicate_insert,
            Verb::Update | Verb::Delete => self.marks.duplicate_update,
        };
        let marks_missing = match verb {
            Verb::Delete => self.marks.missing_delete,
            Verb::Insert | Verb::Update => self.marks.missing_update,
        };
        match (self.protocol, cause) {
            (Protocol::Inserter, _) => rejected(cause.number()),
            (Protocol::Load, Violation::DuplicateRow) if self.has_primary_index => {
                Verdict::Duplicate
            }
            (Protocol::Load, Violation::DuplicateRow) => rejected(number::APPLIED_DUPLICATE_INSERT),
            (_, Violation::DuplicateRow) if !marks_duplicate => Verdict::Duplicate,
            (Protocol::Stream, Violation::DuplicateKey { .. }) if !marks_duplicate => {
                Verdict::Duplicate
            }
            (_, Violation::Missing) if !marks_missing => Verdict::Missing,
            (Protocol::Stream, Violation::DuplicateRow) => rejected(number::STREAMED_DUPLICATE_ROW),
            (Protocol::Stream, _) => rejected(cause.number()),
            (_, Violation::DuplicateRow) => rejected(if verb == Verb::Insert {
                number::APPLIED_DUPLICATE_INSERT
            } else {
                number::APPLIED_DUPLICATE_UPDATE
            }),
            (_, Violation::DuplicateKey { primary: true }) => {
                rejected(number::APPLIED_DUPLICATE_KEY)
            }
            (_, Violation::Missing) => rejected(if verb == Verb::Delete {
                number::APPLIED_MISSING_DELETE
            } else {
                number::APPLIED_MISSING_UPDATE
            }),
            _ => rejected(cause.number()),
        }
    }

    /// The error row that MARK asks for although the statement went on.
    #[inline]
    pub fn remark(&self, outcome: &Outcome) -> Option<Mark> {
        let is_stream = self.protocol == Protocol::Stream;
        let (marked, reached_insert) = match outcome {
            Outcome::Inserted(_) => (self.marks.missing_upsert, true),
            Outcome::Refused(refusal) if refusal.verb == Verb::Insert => {
                (self.marks.missing_upsert, true)
            }
            Outcome::Updated(2..) => (self.marks.extra_update, false),
            Outcome::Deleted(2..) => (self.marks.extra_delete, false),
            _ => return None,
        };
        if reached_insert {
            let code = if is_stream {
                number::STREAMED_MISSING_ROW
            } else {
                number::APPLIED_MISSING_UPSERT
            };
            (marked && self.is_upsert)
                .then_some(Mark { code, reason: "no row to update, so the INSERT ran" })
        } else {
            (marked && is_stream).then_some(Mark {
                code: number::STREAMED_EXTRA_ROWS,
                reason: "changed more than one row",
            })
        }
    }
}

/// Each reason that an error row with `code` can have.
pub fn reasons(code: u16) -> Vec<&'static str> {
    let causes = Violation::all;
    let mut marks: Vec<_> =
        causes().map(Mark::in_sql).chain(causes().map(Mark::in_acquisition)).collect();
    for protocol in [Protocol::Update, Protocol::Stream] {
        let marked = Marks { missing_upsert: true, ..Marks::new(false) };
        let policy = Policy { protocol, marks: marked, is_upsert: true, has_primary_index: true };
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
