//! All that can be known of a block of records without looking at a stored row.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::index::KeyHasher;
use super::program::{InputSource, Key, Route};
use super::{AlteredValue, Evaluated, Found, Program, Question, Refusal, SqlEvaluator, as_text};
use crate::diagnostic::Result;
use crate::value::{Column, DataType, Value};

/// One record reaches one statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Visit {
    pub record: u32,
    pub statement: u32,
}

#[derive(Debug)]
pub struct Acquired {
    /// The visits that screening let through, in order.
    pub visits: Vec<Visit>,
    /// Those that it refused, in order.
    pub refused: Vec<(Visit, Refusal)>,
    /// The records that no route took, in order.
    pub unrouted: Vec<u32>,
    pub(super) inputs: Vec<Evaluated>,
    /// For each key of the program, each record's hash.
    pub(super) hashes: Vec<Vec<u64>>,
    /// Whether the last record with each key may stand for all of them.
    pub(super) suits_last_wins: bool,
}

/// Some of a block's visits.
#[derive(Clone, Copy, Debug)]
pub struct Work<'a> {
    pub acquired: &'a Acquired,
    pub visits: &'a [Visit],
    /// By statement and clause, the rows that queries have found for the block's records.
    pub found: &'a [Vec<Found<'a>>],
}

impl<'a> Work<'a> {
    /// For statements that read no other rows than they change.
    pub fn of(acquired: &'a Acquired, visits: &'a [Visit]) -> Self {
        Self { acquired, visits, found: &[] }
    }

    /// The rows that were found for these visits, as the visits that they are in turn.
    pub(super) fn of_found_rows(self) -> impl Iterator<Item = Self> {
        self.found.iter().flatten().filter_map(move |found| {
            let rows = found.rows_of(self.visits.first()?.record, self.visits.last()?.record);
            Some(Self::of(&found.acquired, &found.acquired.visits[rows]))
        })
    }

    /// What is altered in one input of these visits, all of which put it in `column`.
    pub(super) fn altered(
        self,
        slot: usize,
        column: usize,
    ) -> impl Iterator<Item = (Visit, AlteredValue<'a>)> {
        let mut visits = self.visits.iter().peekable();
        self.acquired.inputs[slot].originals().filter_map(move |(record, original)| {
            while visits.next_if(|visit| visit.record < record).is_some() {}
            let visit = visits.next_if(|visit| visit.record == record)?;
            Some((*visit, AlteredValue::new(column, original)))
        })
    }
}

impl Program {
    /// `selected` lists the records to send on, of the `count` that `fields` hold.
    pub fn acquire(
        &self,
        fields: &[Evaluated],
        count: usize,
        selected: &[u32],
        evaluator: &dyn SqlEvaluator,
    ) -> Result<Acquired> {
        let mut acquired = self.evaluate(None, fields, count, evaluator)?;
        acquired.visits.reserve(selected.len());
        let mut suspect = vec![false; count];
        for rule in self.statements.iter().flat_map(|statement| &statement.early) {
            rule.mark_breakers(&acquired.inputs, &mut suspect);
        }
        for &record in selected {
            let mut is_routed = false;
            for route in &self.routes {
                let Some(statements) = self.follow(route, record, &mut acquired) else { continue };
                for index in statements {
                    let visit = Visit { record, statement: index as u32 };
                    let early = if suspect[record as usize] {
                        self.statements[index].early.as_slice()
                    } else {
                        &[]
                    };
                    match self.first_broken(early, &acquired.inputs, record) {
                        Some((_, refusal)) => acquired.refused.push((visit, refusal)),
                        None => acquired.visits.push(visit),
                    }
                }
                is_routed = true;
                if !self.takes_every_route {
                    break;
                }
            }
            if !is_routed {
                acquired.unrouted.push(record);
            }
        }
        acquired.suits_last_wins = self.last_wins().is_some_and(|it| it.suits(&acquired, count));
        Ok(acquired)
    }

    /// The inputs that are `owner`'s, and their keys. All others are left empty.
    pub(super) fn evaluate(
        &self,
        owner: Option<usize>,
        fields: &[Evaluated],
        count: usize,
        evaluator: &dyn SqlEvaluator,
    ) -> Result<Acquired> {
        let inputs = self.evaluate_inputs(owner, fields, count, evaluator)?;
        let hash_all = |key: &Key| {
            let is_own = key.iter().all(|(slot, _)| self.inputs[*slot].owner == owner);
            let columns = key.iter().map(|(slot, rule)| (&*inputs[*slot].column, *rule));
            if is_own { KeyHasher::each_row(columns, count) } else { Vec::new() }
        };
        let hashes = self.keys.iter().map(hash_all).collect();
        let (visits, refused, unrouted) = Default::default();
        Ok(Acquired { visits, refused, unrouted, inputs, hashes, suits_last_wins: false })
    }

    fn evaluate_inputs(
        &self,
        owner: Option<usize>,
        fields: &[Evaluated],
        count: usize,
        evaluator: &dyn SqlEvaluator,
    ) -> Result<Vec<Evaluated>> {
        let mut inputs: Vec<Evaluated> = Vec::with_capacity(self.inputs.len());
        for input in &self.inputs {
            inputs.push(match &input.source {
                _ if input.owner != owner => Arc::new(Column::new(&DataType::Boolean)).into(),
                InputSource::Record(expression) => {
                    Evaluated::under(input.strictness, expression, fields, count)
                }
                InputSource::Inputs(expression) => Evaluated::of(expression, &inputs, count),
                InputSource::Asked(question, slots) => {
                    let arguments =
                        slots.iter().map(|slot| Arc::clone(&inputs[*slot].column)).collect();
                    let (column, unanswered) = evaluator.answer(question, arguments, count)?;
                    let faults = unanswered.into_iter().map(|record| (record, question.failure));
                    let mut answered = match slots.as_slice() {
                        [only] => inputs[*only].clone(),
                        _ => Evaluated::from(Arc::new(Column::new(&question.result))),
                    };
                    let given = mem::replace(&mut answered.column, Arc::new(column));
                    answered.add_faults(faults);
                    let kept = Arc::clone(&answered.column);
                    let judged = 0..if question.may_alter() { count } else { 0 };
                    answered.add_alterations(judged.filter_map(|record| {
                        let how = Question::alteration(&given.get(record), &kept.get(record))?;
                        let original = as_text(given.get(record), &question.result.clone().into());
                        Some((record as u32, (how, original)))
                    }));
                    answered.refuse_altered(input.strictness);
                    answered
                }
            });
        }
        Ok(inputs)
    }

    /// The statements that a record goes through, if it takes `route`. A condition that fails refuses it.
    #[inline]
    fn follow(&self, route: &Route, record: u32, acquired: &mut Acquired) -> Option<Range<usize>> {
        let Some(slot) = route.condition else { return Some(route.statements.clone()) };
        let condition = &acquired.inputs[slot];
        if condition.get(record) == Value::Boolean(true) {
            return Some(route.statements.clone());
        }
        let statement = route.statements.start;
        let refusal = Refusal::new(condition.fault(record)?, self.statements[statement].verb());
        let refusal = Refusal { field: self.inputs[slot].field, ..refusal };
        acquired.refused.push((Visit { record, statement: statement as u32 }, refusal));
        Some(0..0)
    }
}

impl Acquired {
    /// Roughly the bytes that it holds beside the block's own text.
    pub fn memory(&self) -> usize {
        self.inputs.iter().map(|input| 12 * input.column.len()).sum::<usize>()
            + self.hashes.iter().map(|hashes| size_of_val(&hashes[..])).sum::<usize>()
            + size_of_val(&self.visits[..])
            + size_of_val(&self.refused[..])
    }
}
