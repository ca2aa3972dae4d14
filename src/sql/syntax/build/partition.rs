//! RANGE_N, CASE_N, PARTITION BY and the changes to it.

use super::{Builder, Pair, Parts, first};
use crate::diagnostic::Result;
use crate::sql::catalog::{self, Leftovers, Level};
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{ExpressionKind, Partition, Partitioning, Range, RangeChange};

impl Builder<'_> {
    pub(super) fn partition(&self, pair: &Pair) -> Result<ExpressionKind> {
        let written: Vec<Pair> = self.ranges_in(pair)?;
        let bound = |bound: Option<Pair>| match bound {
            Some(bound) => bound.optional(Rule::value, |value| self.value(value)),
            None => Ok(None),
        };
        let range = |(place, range): (usize, &Pair)| {
            let end = range.all(Rule::range_bound).nth(1);
            let next = || written.get(place + 1)?.find(Rule::range_bound);
            Ok(Range {
                start: bound(range.find(Rule::range_bound))?,
                excludes_end: end.is_none(),
                end: bound(end.or_else(next))?,
                each: range.optional(Rule::value, |each| self.value(each))?,
            })
        };
        Ok(ExpressionKind::Partition(Box::new(Partition {
            value: pair.optional(Rule::value, |value| self.value(value))?,
            ranges: written.iter().enumerate().map(range).collect::<Result<_>>()?,
            conditions: self.expressions(pair)?,
            leftovers: leftovers(pair),
        })))
    }

    pub(super) fn partitioning(&self, pair: &Pair) -> Result<Partitioning> {
        let level = |level: &Pair| {
            let body = first(level.children())?;
            let text = self.written(&body);
            if body.as_rule() == Rule::column_level {
                return Ok(Level::Unchecked(text));
            }
            self.expression(&body)?;
            let mut inner = body.children().flatten();
            let function =
                inner.find(|part| matches!(part.as_rule(), Rule::range_n | Rule::case_n));
            Ok(match function.filter(|function| self.written(function) == text) {
                Some(ranges) if ranges.as_rule() == Rule::range_n => Level::Ranges {
                    value: self.written(&ranges.child(Rule::value)?),
                    ranges: self.written_ranges(&ranges)?,
                    leftovers: leftovers(&ranges),
                },
                Some(_) => Level::Cases(text),
                None => Level::Number(text),
            })
        };
        Ok(Partitioning { levels: pair.each(Rule::partition_level, level)?, span: self.span(pair) })
    }

    /// `level` is meant unless the change names another.
    pub(super) fn range_change(&self, pair: &Pair, level: usize) -> Result<RangeChange> {
        let word = pair.child(Rule::range_word)?;
        let named = word.as_str().get("RANGE#L".len()..);
        let condition = pair.find(Rule::where_clause).and_then(|it| it.find(Rule::expression));
        Ok(RangeChange {
            adds: pair.has(Rule::kw_add),
            level: named.map_or(level, |digits| digits.parse().unwrap_or(0)),
            ranges: self.written_ranges(pair)?,
            leftovers: leftovers(pair),
            condition: condition.map(|condition| self.written(&condition)),
            span: self.span(pair),
        })
    }

    fn written_ranges(&self, pair: &Pair) -> Result<Vec<catalog::Range>> {
        let range = |range: &Pair| {
            let mut bounds = range.all(Rule::range_bound).map(|bound| self.written(&bound));
            Ok(catalog::Range {
                start: first(&mut bounds)?,
                end: bounds.next(),
                each: range.find(Rule::value).map(|each| self.written(&each)),
            })
        };
        self.ranges_in(pair)?.iter().map(range).collect()
    }

    fn ranges_in<'p>(&self, pair: &Pair<'p>) -> Result<Vec<Pair<'p>>> {
        let ranges: Vec<_> = pair.all(Rule::range).collect();
        match ranges.last().filter(|last| !last.has(Rule::kw_and)) {
            Some(last) => Err(self.mistake(
                last,
                "the last range has no end",
                "add AND and a bound, or AND *",
            )),
            None => Ok(ranges),
        }
    }
}

fn leftovers(pair: &Pair) -> Leftovers {
    let has = |keyword| pair.find(Rule::leftovers).is_some_and(|words| words.has(keyword));
    Leftovers {
        unmatched: has(Rule::kw_no),
        unknown: has(Rule::kw_unknown),
        shared: has(Rule::kw_or),
    }
}
