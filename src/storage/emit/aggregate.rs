//! Groups and windows, whose input is called `i`.

use super::emitter::{Emitter, joined, list};
use super::literal::{interval, literal};
use super::query::{MOST_ROWS, clause, key_in, keys_of, select, sort_keys};
use super::subtotals::Subtotals;
use crate::diagnostic::Result;
use crate::sql::Violation;
use crate::sql::bind::{
    Aggregate, AggregateFunction, Frame, FrameBound, Query, Window, WindowFunction,
};
use crate::value::{DataType, Decimal, Fault, Value};

/// No table has enough rows for a sum of numbers this short to pass 38 digits.
const SAFE_DIGITS: u8 = 19;
/// With no more decimals, such a sum still fits when it is counted in units of the last.
const AVERAGED_SCALE: u8 = 6;

/// The average of numbers of type `data`, unless those are too long or are not exact.
///
/// Whole numbers are exact as floats, so only the division rounds. DuckDB 2.0 rounds the sum too,
/// and so finds that three times 0.1 average 0.09999999999999999.
pub(super) fn quotient(sum: &str, count: &str, data: &DataType) -> Option<String> {
    let (..=SAFE_DIGITS, scale @ ..=AVERAGED_SCALE) = data.digits()? else { return None };
    let unit = 10_u32.pow(scale.into());
    Some(format!("(CAST({sum} * {unit} AS DOUBLE) / CAST({count} * {unit} AS DOUBLE))"))
}

impl Emitter<'_> {
    pub(super) fn group(
        &mut self,
        input: &Query,
        sql: &str,
        aggregates: &[Aggregate],
        keys: usize,
        sets: Option<&[Vec<usize>]>,
    ) -> Result<String> {
        // Of the spellings that compare as equal, the least stands for its group.
        let spelling = |column: usize| match (format!("i.c{column}"), key_in("i", input, column)) {
            (value, key) if value == key => value,
            (value, _) if sets.is_none() => format!("min({value})"),
            (value, key) => format!("CASE WHEN grouping({key}) = 0 THEN min({value}) END"),
        };
        let mut subtotals = Subtotals::of(input, aggregates, keys).filter(|_| sets.is_none());
        let values = aggregates.iter().map(|each| match (each.function, &mut subtotals) {
            (AggregateFunction::Grouping, _) if sets.is_none() => Ok("0".to_owned()),
            (_, Some(subtotals)) => self.combined(each, input, subtotals),
            (_, None) => self.aggregate(each, input, ""),
        });
        let mut values = values.collect::<Result<Vec<_>>>()?;
        values.extend((0..keys).map(spelling));
        if values.is_empty() {
            values.push("count(*)".to_owned());
        }
        let grouping = match sets {
            None => keys_of(input, 0..keys),
            Some(sets) => {
                let sets =
                    sets.iter().map(|set| format!("({})", keys_of(input, set.iter().copied())));
                format!("GROUPING SETS ({})", list(sets))
            }
        };
        let sql = subtotals.map_or_else(|| sql.to_owned(), |it| it.query(sql));
        Ok(select(values, &format!(" FROM ({sql}) AS i{}", clause("GROUP BY", &grouping))))
    }

    fn aggregate(&mut self, aggregate: &Aggregate, input: &Query, over: &str) -> Result<String> {
        let Aggregate { function, distinct, ref arguments, ref order_by } = *aggregate;
        let order = sort_keys(input, order_by);
        let call = |name: &str, arguments: &str| {
            format!("{name}({}{arguments}){over}", if distinct { "DISTINCT " } else { "" })
        };
        let Some(&first) = arguments.first() else { return Ok(call("count", "*")) };
        let values = list(arguments.iter().map(|column| format!("i.c{column}")));
        let (key, data) = (key_in("i", input, first), &input.columns[first].value_type.data);
        let extreme = |name: &str| {
            if key == values {
                call(name, &values)
            } else {
                format!("arg_{name}({values}, {key}){over}")
            }
        };
        Ok(match function {
            AggregateFunction::Count => call("count", if distinct { &key } else { &values }),
            AggregateFunction::Sum => self.total(|of| call("sum", of), &values, data)?,
            AggregateFunction::Average if data.is_exact() => {
                quotient(&call("sum", &values), &call("count", &values), data)
                    .unwrap_or_else(|| call("avg", &values))
            }
            AggregateFunction::Average => self.total(|of| call("avg", of), &values, data)?,
            AggregateFunction::Minimum => extreme("min"),
            AggregateFunction::Maximum => extreme("max"),
            AggregateFunction::Grouping => format!("grouping({key})"),
            AggregateFunction::Joined => format!("string_agg({values}, ' '{order})"),
            AggregateFunction::Percentile { fraction, continuous } => {
                let kind = if continuous { "cont" } else { "disc" };
                // DuckDB returns what it sorts by, and a zoned value's key has no offset.
                let order = if data.is_zoned() {
                    let direction =
                        if order_by.iter().any(|key| key.descending) { "DESC" } else { "ASC" };
                    format!("ORDER BY {values} {direction}")
                } else {
                    order
                };
                format!("percentile_{kind}({fraction:e}) WITHIN GROUP ({})", order.trim_start())
            }
            AggregateFunction::Statistic(name @ ("median" | "regr_count")) => {
                format!("CAST({} AS DOUBLE)", call(name, &values))
            }
            // NaN stands both for an overflow and for no answer. The variances tell which.
            AggregateFunction::Statistic(name) => {
                let value = format!("CAST({} AS DOUBLE)", call(name, &values));
                let variances =
                    arguments.iter().map(|column| call("var_pop", &format!("i.c{column}")));
                let finite =
                    joined(variances.map(|variance| format!("isfinite({variance})")), " AND ");
                let answer = format!("nullif({value}, CAST('nan' AS DOUBLE))");
                self.checked(&answer, &format!("{finite} AND NOT isinf({value})"), Fault::Overflow)?
            }
        })
    }

    /// A sum or an average of `values`, which fails where its type cannot hold it.
    pub(super) fn total(
        &mut self,
        call: impl Fn(&str) -> String,
        values: &str,
        data: &DataType,
    ) -> Result<String> {
        let (total, scale) = match (data, data.digits()) {
            (DataType::Interval(kind), _) => {
                let amount = call(&if kind.in_months() {
                    format!("datepart('year', {values}) * 12 + datepart('month', {values})")
                } else {
                    format!("epoch_us({values})")
                });
                let (limit, step) = (kind.limit_of_sums(), kind.resolution());
                let total =
                    interval(&format!("CAST(trunc({amount}) AS HUGEINT) // {step} * {step}"), data);
                return self.checked(
                    &total,
                    &format!("abs({amount}) < {limit}"),
                    Fault::IntervalOverflow,
                );
            }
            (DataType::Float, _) => {
                let total = call(values);
                return self.checked(&total, &format!("isfinite({total})"), Fault::Overflow);
            }
            (_, Some((..=SAFE_DIGITS, _))) => return Ok(call(values)),
            (_, digits) => (call(values), digits.map_or(DataType::STORED_NUMBER_SCALE, |it| it.1)),
        };
        let greatest = Decimal { unscaled: 10_i128.pow(Decimal::MAX_DIGITS.into()) - 1, scale };
        let widest = DataType::Decimal { precision: Decimal::MAX_DIGITS, scale };
        let fits = format!("abs({total}) <= {}", literal(&Value::Decimal(greatest), &widest));
        self.checked(&total, &fits, Fault::Overflow)
    }

    /// `value`, which is computed only where it `fits`.
    fn checked(&mut self, value: &str, fits: &str, fault: Fault) -> Result<String> {
        let check = self.require("false", Violation::Value(fault))?;
        Ok(format!(
            "CASE WHEN ({fits}) IS NOT FALSE THEN {value} WHEN NOT {check} THEN {value} END"
        ))
    }

    pub(super) fn window(&mut self, window: &Window, input: &Query) -> Result<String> {
        let bound = |bound: FrameBound| {
            let rows = |count: Option<u64>| {
                count.map_or("UNBOUNDED".to_owned(), |count| count.min(MOST_ROWS).to_string())
            };
            match bound {
                FrameBound::Preceding(count) => format!("{} PRECEDING", rows(count)),
                FrameBound::CurrentRow => "CURRENT ROW".to_owned(),
                FrameBound::Following(count) => format!("{} FOLLOWING", rows(count)),
            }
        };
        let frame = window.frame.map_or(String::new(), |Frame { start, end }| {
            format!(" ROWS BETWEEN {} AND {}", bound(start), bound(end))
        });
        let partition =
            clause("PARTITION BY", &keys_of(input, window.partition_by.iter().copied()));
        let specification = format!("{partition}{}{frame}", sort_keys(input, &window.order_by));
        let over = format!(" OVER ({})", specification.trim_start());
        match window.function {
            WindowFunction::Aggregate(function) => {
                let (arguments, order_by) = (window.arguments.clone(), Vec::new());
                self.aggregate(
                    &Aggregate { function, distinct: false, arguments, order_by },
                    input,
                    &over,
                )
            }
            WindowFunction::Positional(name) => {
                let arguments = list(window.arguments.iter().map(|column| format!("i.c{column}")));
                let nulls = if window.ignore_nulls { " IGNORE NULLS" } else { "" };
                Ok(format!("{}({arguments}{nulls}){over}", name.to_ascii_lowercase()))
            }
        }
    }
}
