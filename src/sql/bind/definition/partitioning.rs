//! PARTITION BY, ADD RANGE and DROP RANGE.

use super::{Definer, invalid};
use crate::diagnostic::{Diagnostic, MappedText, Result, Span, UNSUPPORTED, number};
use crate::sql::bind::binder::{Binder, NoTables};
use crate::sql::bind::partition::{Scale, Step};
use crate::sql::bind::{self, ExpressionKind, Row};
use crate::sql::catalog::{
    Column, Declaration, Leftovers, Level, Partitioning, Range, Table, TableName,
};
use crate::sql::syntax::lexer::tokens;
use crate::sql::syntax::{self, ast};
use crate::value::{DataType, Fault, Value, display};

/// How many partitions DROP RANGE WHERE goes through.
const TESTED_PARTITIONS: i64 = 1_000_000;

/// A range as the first and the last position that it takes. `*` is the least or the greatest.
#[derive(Clone)]
struct Stretch {
    first: i64,
    last: i64,
    each: Option<(String, Step)>,
}

impl Definer<'_> {
    pub(super) fn partition(
        &self,
        name: &TableName,
        declaration: &mut Declaration,
        written: &ast::Partitioning,
    ) -> Result<()> {
        let table = declaration.table(name);
        let mut partitioning =
            Partitioning { levels: Vec::new(), columns: Vec::new(), resolved: self.present() };
        for level in &written.levels {
            let text = level.to_string();
            let is_hash = tokens(&text).any(|word| word.text.eq_ignore_ascii_case("HASHROW"));
            let typed = match level {
                Level::Unchecked(_) => None,
                _ => match bind::check(&table, &format!("{text} IS NULL"), self.session) {
                    Err(error) if is_hash && error.code == &UNSUPPORTED => None,
                    typed => Some(typed.map_err(|error| error.or_label(written.span, "here"))?),
                },
            };
            partitioning.levels.push(match typed {
                Some(_) => level.clone(),
                None => Level::Unchecked(text),
            });
            for read in
                typed.iter().flat_map(|typed| super::constraint::columns_read(&table, typed))
            {
                if !partitioning.columns.contains(&read) {
                    partitioning.columns.push(read);
                }
            }
        }
        declaration.partitioning = (!written.levels.is_empty()).then_some(partitioning);
        Ok(())
    }

    /// The request's time, as a literal has it.
    pub(super) fn present(&self) -> String {
        let seconds = DataType::Timestamp { precision: 0, zoned: false };
        display(&self.session.settings.current(&seconds), &seconds.into())
    }

    pub(super) fn change_ranges(
        &self,
        name: &TableName,
        declaration: &mut Declaration,
        change: &ast::RangeChange,
    ) -> Result<()> {
        let table = declaration.table(name);
        let refuse =
            |message: &str, help| invalid(message, number::INVALID_PARTITIONING, change.span, help);
        let no_ranges = || {
            let help = "SHOW TABLE gives its partitioning; MODIFY PARTITION BY states a new one";
            refuse("this level of the table is not partitioned by RANGE_N", help)
        };
        let partitioning = declaration.partitioning.as_mut().ok_or_else(no_ranges)?;
        let clock = partitioning.clone();
        let level = partitioning.levels.get_mut(change.level.wrapping_sub(1));
        let Some(Level::Ranges { value, ranges, leftovers }) = level else {
            return Err(no_ranges());
        };
        let mut named = change.leftovers;
        if !change.ranges.is_empty() || change.condition.is_some() {
            let data = self.type_of(&table, value)?;
            let Some(scale) = Scale::of(&data) else {
                let error = Diagnostic::unsupported(format!("ADD and DROP RANGE on {data}"));
                return Err(error
                    .label(change.span, "here")
                    .help("state all the ranges, with MODIFY PARTITION BY"));
            };
            let mut kept = self.stretches(ranges, scale, &clock)?;
            let mut given = self.stretches(&change.ranges, scale, &clock)?;
            if let Some(condition) = &change.condition {
                (given, named) = self.picked(&kept, *leftovers, scale, condition, change)?;
            }
            for stretch in given {
                let meets = |old: &Stretch| old.first <= stretch.last && stretch.first <= old.last;
                match (change.adds, kept.iter().any(meets)) {
                    (true, false) => kept.push(stretch),
                    (true, true) => {
                        return Err(refuse(
                            "the table has part of this range already",
                            "add only what lies outside its ranges",
                        ));
                    }
                    (false, true) => {
                        kept = kept.iter().flat_map(|old| old.without(&stretch)).collect()
                    }
                    (false, false) => {
                        return Err(refuse(
                            "the table has no such range",
                            "SHOW TABLE lists its ranges",
                        ));
                    }
                }
            }
            kept.sort_by_key(|stretch| stretch.first);
            *ranges = kept.iter().map(|stretch| stretch.range(scale)).collect();
        }
        let after = |has: bool, is_named: bool| if is_named { change.adds } else { has };
        let unmatched = after(leftovers.unmatched, named.unmatched);
        let unknown = after(leftovers.unknown, named.unknown);
        let shared = unmatched && unknown && (leftovers.shared || named.shared);
        *leftovers = Leftovers { unmatched, unknown, shared };
        Ok(())
    }

    fn type_of(&self, table: &Table, value: &str) -> Result<DataType> {
        Ok(match bind::check(table, &format!("({value}) IS NULL"), self.session)?.kind {
            ExpressionKind::IsNull(operand) => operand.value_type.data,
            _ => DataType::Boolean,
        })
    }

    fn stretches(
        &self,
        ranges: &[Range],
        scale: Scale,
        clock: &Partitioning,
    ) -> Result<Vec<Stretch>> {
        let parsed = |text: &str| {
            let mut mapped = MappedText::default();
            mapped.push(&clock.at_resolved_time(text), Span::default());
            syntax::parse_expression(&mapped)
        };
        let binder = || Binder::new(&NoTables, self.session, &[]);
        let position = |text: &str, open| match text {
            "*" => Ok(open),
            text => binder().position(&parsed(text)?, scale),
        };
        let stretch = |(place, range): (usize, &Range)| {
            let last = match (&range.end, ranges.get(place + 1)) {
                (Some(end), _) => position(end, i64::MAX)?,
                (None, Some(next)) => position(&next.start, i64::MAX)?.saturating_sub(1),
                (None, None) => i64::MAX,
            };
            let step = |each: &String| Ok((each.clone(), binder().step(&parsed(each)?, scale)?));
            let each = range.each.as_ref().map(step).transpose();
            Ok(Stretch { first: position(&range.start, i64::MIN)?, last, each: each? })
        };
        let stretches: Result<_> = ranges.iter().enumerate().map(stretch).collect();
        stretches.map_err(|error: Diagnostic| Diagnostic { labels: Vec::new(), ..error })
    }

    /// The partitions whose numbers meet a condition on PARTITION.
    fn picked(
        &self,
        stretches: &[Stretch],
        leftovers: Leftovers,
        scale: Scale,
        condition: &str,
        change: &ast::RangeChange,
    ) -> Result<(Vec<Stretch>, Leftovers)> {
        let names = ["PARTITION".to_owned(), format!("PARTITION#L{}", change.level)];
        let columns = names.iter().map(|name| Column::plain(name, DataType::BigInt.into()));
        let numbers = Table::plain(TableName::new("", ""), columns.collect());
        let condition = bind::check(&numbers, condition, self.session)?;
        let is_picked = |number: i64| {
            let row = [Value::Integer(number), Value::Integer(number)];
            let answer = condition.evaluate(&mut Row(&row)).map_err(Fault::diagnostic)?;
            Ok::<_, Diagnostic>(answer == Value::Boolean(true))
        };
        let (mut picked, mut number): (Vec<Stretch>, _) = (Vec::new(), 0);
        for stretch in stretches {
            let mut next = Some(stretch.first);
            while let Some(first) = next.filter(|first| *first <= stretch.last) {
                let last = stretch.end_of_partition(first, scale);
                (next, number) = (last.checked_add(1), number + 1);
                if number > TESTED_PARTITIONS {
                    let message =
                        format!("DROP RANGE WHERE on over {TESTED_PARTITIONS} partitions");
                    return Err(Diagnostic::unsupported(message).help("write DROP RANGE BETWEEN"));
                }
                match (is_picked(number)?, picked.last_mut()) {
                    (true, Some(before)) if before.last + 1 == first => before.last = last,
                    (true, _) => picked.push(Stretch { first, last, each: None }),
                    (false, _) => {}
                }
            }
        }
        let unknown = number + 1 + i64::from(leftovers.unmatched && !leftovers.shared);
        let named = Leftovers {
            unmatched: leftovers.unmatched && is_picked(number + 1)?,
            unknown: leftovers.unknown && is_picked(unknown)?,
            shared: false,
        };
        Ok((picked, named))
    }
}

impl Stretch {
    fn without(&self, dropped: &Self) -> impl Iterator<Item = Self> + use<> {
        let before = (self.first < dropped.first)
            .then(|| Self { last: self.last.min(dropped.first - 1), ..self.clone() });
        let after = (dropped.last < self.last)
            .then(|| Self { first: self.first.max(dropped.last + 1), ..self.clone() });
        before.into_iter().chain(after)
    }

    /// The last position of the partition that starts at `first`.
    fn end_of_partition(&self, first: i64, scale: Scale) -> i64 {
        let Some((_, step)) = self.each else { return self.last };
        let partition = |position| scale.steps(step, self.first, position);
        let (mut inside, mut limit) = (first, self.last);
        while inside < limit {
            let middle = inside.midpoint(limit).max(inside + 1);
            if partition(middle) == partition(first) { inside = middle } else { limit = middle - 1 }
        }
        inside
    }

    fn range(&self, scale: Scale) -> Range {
        let shown = |value| display(&value, &scale.data().into());
        let bound = |position: i64| match scale {
            _ if [i64::MIN, i64::MAX].contains(&position) => "*".to_owned(),
            Scale::Whole => position.to_string(),
            Scale::Days => format!("DATE '{}'", shown(Value::Date(position as i32))),
            Scale::Instants => format!("TIMESTAMP '{}'", shown(Value::Timestamp(position))),
        };
        let each = self.each.as_ref().map(|(text, _)| text.clone());
        Range { start: bound(self.first), end: Some(bound(self.last)), each }
    }
}
