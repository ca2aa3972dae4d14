//! Aggregates and GROUP BY.

use std::mem;

use super::binder::{Binder, misplaced};
use super::codes;
use super::condition::row;
use super::function::check_arity;
use super::select::{Projection, Rows, has_unknown_position, sort_key, written_position};
use super::tree::{
    Aggregate, AggregateFunction, Body, Expression, ExpressionKind, Field, FromItem, Query, SortKey,
};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::syntax::ast;
use crate::value::{DataType, IntervalType, Operator, Purpose, Type};

const MAX_GROUPING_SETS: usize = 4096;

/// The aggregates that take their rows in an order.
pub(super) const ORDERED: [&str; 3] = ["PERCENTILE_CONT", "PERCENTILE_DISC", "XMLAGG"];

/// Teradata's name, DuckDB's, and the number of arguments.
const STATISTICS: [(&str, &str, usize); 19] = [
    ("STDDEV_POP", "stddev_pop", 1),
    ("STDDEV_SAMP", "stddev_samp", 1),
    ("VAR_POP", "var_pop", 1),
    ("VAR_SAMP", "var_samp", 1),
    ("SKEW", "skewness", 1),
    ("KURTOSIS", "kurtosis", 1),
    ("MEDIAN", "median", 1),
    ("CORR", "corr", 2),
    ("COVAR_POP", "covar_pop", 2),
    ("COVAR_SAMP", "covar_samp", 2),
    ("REGR_AVGX", "regr_avgx", 2),
    ("REGR_AVGY", "regr_avgy", 2),
    ("REGR_COUNT", "regr_count", 2),
    ("REGR_INTERCEPT", "regr_intercept", 2),
    ("REGR_R2", "regr_r2", 2),
    ("REGR_SLOPE", "regr_slope", 2),
    ("REGR_SXX", "regr_sxx", 2),
    ("REGR_SXY", "regr_sxy", 2),
    ("REGR_SYY", "regr_syy", 2),
];

#[derive(Clone, PartialEq)]
pub(super) struct AggregateCall {
    pub function: AggregateFunction,
    pub distinct: bool,
    pub arguments: Vec<Expression>,
    /// Each key's column is still to be chosen.
    pub order_by: Vec<(Expression, SortKey)>,
    /// The type in which DuckDB computes it.
    pub computed: Type,
    /// The type that Teradata gives it.
    pub result: Type,
}

#[derive(Default)]
pub(super) struct Grouping {
    keys: Projection,
    sets: Option<Vec<Vec<usize>>>,
}

/// The function of this upper-case name, and how many arguments it takes.
pub(super) fn aggregate_named(name: &str) -> Option<(AggregateFunction, usize)> {
    let function = match name {
        "COUNT" => AggregateFunction::Count,
        "SUM" => AggregateFunction::Sum,
        "AVG" | "AVE" | "AVERAGE" => AggregateFunction::Average,
        "MIN" | "MINIMUM" => AggregateFunction::Minimum,
        "MAX" | "MAXIMUM" => AggregateFunction::Maximum,
        "GROUPING" => AggregateFunction::Grouping,
        _ => {
            let (_, duckdb, arguments) = STATISTICS.iter().find(|(known, ..)| *known == name)?;
            return Some((AggregateFunction::Statistic(duckdb), *arguments));
        }
    };
    Some((function, 1))
}

impl Binder<'_> {
    pub fn aggregate(&mut self, call: AggregateCall, span: Span) -> Result<Expression> {
        if call.arguments.iter().any(Expression::is_unknown) {
            return Ok(Expression::unknown());
        }
        for argument in call.arguments.iter().chain(call.order_by.iter().map(|(key, _)| key)) {
            self.refuse_aggregates(argument, span, "an aggregate")?;
        }
        let (computed, result) = (call.computed.clone(), call.result.clone());
        let aggregates = &mut self.scope.aggregates;
        let index = aggregates.iter().position(|known| *known == call).unwrap_or_else(|| {
            aggregates.push(call);
            aggregates.len() - 1
        });
        let column = Expression::column(self.scope.grouped, index, computed);
        self.convert(column, &result, Purpose::Implicit)
    }

    /// `None` for a name that is not in `ORDERED`.
    pub fn ordered_aggregate(
        &mut self,
        name: &str,
        call: &ast::Call,
        arguments: &[Expression],
    ) -> Result<Option<AggregateCall>> {
        let continuous = name == "PERCENTILE_CONT";
        if !ORDERED.contains(&name) {
            return Ok(None);
        }
        check_arity(name, arguments.len(), 1..=1)?;
        let keys =
            call.order_by.iter().map(|key| Ok((self.expression(&key.value)?, sort_key(key, 0))));
        let mut order_by: Vec<_> = keys.collect::<Result<_>>()?;
        let (function, arguments, result) = if name == "XMLAGG" {
            let mut item = arguments[0].clone();
            if item.value_type.data.is_numeric() {
                item = self.convert(item, &DataType::TEXT.into(), Purpose::Cast)?;
            }
            let text = self.operation(Operator::Concatenate, vec![item])?;
            let result = Type { rule: text.value_type.rule, ..DataType::TEXT.into() };
            (AggregateFunction::Joined, vec![text], result)
        } else {
            let fraction = match &arguments[0].kind {
                ExpressionKind::Literal(fraction) => fraction.as_float(),
                _ => None,
            };
            let (Some(fraction @ 0.0..=1.0), [(key, _)]) = (fraction, &mut order_by[..]) else {
                return Err(misplaced(
                    format!("{name} takes a fraction and one sort key"),
                    number::SYNTAX_ERROR,
                )
                .help(format!("write it as in {name}(0.5) WITHIN GROUP (ORDER BY x)")));
            };
            if continuous || key.value_type.data.is_text() {
                *key = self.convert(key.clone(), &DataType::Float.into(), Purpose::Implicit)?;
            }
            (
                AggregateFunction::Percentile { fraction, continuous },
                vec![key.clone()],
                key.value_type.clone(),
            )
        };
        let computed = result.clone();
        Ok(Some(AggregateCall { function, distinct: false, arguments, order_by, computed, result }))
    }

    /// Converts the arguments and finds the result's type.
    pub fn aggregate_call(
        &self,
        function: AggregateFunction,
        distinct: bool,
        mut arguments: Vec<Expression>,
    ) -> Result<AggregateCall> {
        use AggregateFunction::{Average, Count, Grouping, Maximum, Minimum, Statistic, Sum};

        for argument in &mut arguments {
            let data = &argument.value_type.data;
            let wanted = match function {
                Sum | Average if data.is_numeric() || matches!(data, DataType::Interval(_)) => {
                    continue;
                }
                Sum if data.is_text() => DataType::Number { precision: 38, scale: None },
                Sum | Average | Statistic(_) => DataType::Float,
                _ => continue,
            };
            if !data.is_numeric() && !data.is_text() {
                let message = format!("this aggregate takes numbers, and the value is {data}");
                return Err(Diagnostic::error(&codes::UNSUITABLE_TYPE, message)
                    .database_code(number::INVALID_OPERATION)
                    .help("CAST it to a number"));
            }
            *argument = self.convert(argument.clone(), &wanted.into(), Purpose::Implicit)?;
        }
        let operand = arguments.first().map(|argument| &argument.value_type);
        let same = |data: DataType| (Type::from(data.clone()), Type::from(data));
        let (computed, result) = match (function, operand) {
            (Minimum | Maximum, Some(operand)) => (operand.clone(), operand.clone()),
            (Sum | Average, Some(Type { data: DataType::Interval(interval), .. })) => {
                same(DataType::Interval(IntervalType { precision: 4, ..*interval }))
            }
            (Sum, Some(operand)) if operand.data.is_integer() => {
                let wide = DataType::Decimal { precision: 38, scale: 0 };
                let result = match operand.data {
                    DataType::BigInt => DataType::BigInt,
                    _ => DataType::Integer,
                };
                (wide.into(), result.into())
            }
            (Sum, Some(operand)) => same(match operand.data {
                DataType::Decimal { scale, .. } => DataType::Decimal { precision: 38, scale },
                DataType::Number { scale, .. } => DataType::Number { precision: 38, scale },
                _ => DataType::Float,
            }),
            (Count | Grouping, _) => same(DataType::Integer),
            _ => same(DataType::Float),
        };
        Ok(AggregateCall { function, distinct, arguments, order_by: Vec::new(), computed, result })
    }

    /// Refuses aggregates and windows in a clause that sees one row at a time.
    pub fn refuse_aggregates(&self, value: &Expression, span: Span, place: &str) -> Result<()> {
        if !self.scope.aggregates.is_empty() && value.reads(self.scope.grouped) {
            return Err(misplaced(
                format!("an aggregate cannot stand in {place}"),
                number::MISPLACED_AGGREGATE,
            )
            .label(span, "this holds one")
            .help("test an aggregate in HAVING, or compute it in a subquery"));
        }
        self.refuse_windows(value, span, place)
    }

    pub fn grouping(&mut self, clause: &[ast::Grouping], items: &[Expression]) -> Result<Grouping> {
        let mut keys = Projection::default();
        let mut sets = vec![Vec::new()];
        for element in clause {
            let mut list = |written: &[ast::Expression]| -> Result<Vec<usize>> {
                written.iter().map(|key| Ok(keys.add(self.group_key(key, items)?))).collect()
            };
            let choices: Vec<Vec<usize>> = match element {
                ast::Grouping::Value(key) => vec![list(std::slice::from_ref(key))?],
                ast::Grouping::Sets(written) => {
                    written.iter().map(|set| list(set)).collect::<Result<_>>()?
                }
                ast::Grouping::Rollup(written) => {
                    let all =
                        written.iter().map(|unit| list(row(unit))).collect::<Result<Vec<_>>>()?;
                    (0..=all.len()).rev().map(|length| all[..length].concat()).collect()
                }
                ast::Grouping::Cube(written) => {
                    written.iter().try_fold(vec![Vec::new()], |subsets, unit| {
                        product(&subsets, &[list(row(unit))?, Vec::new()])
                    })?
                }
            };
            sets = product(&sets, &choices)?;
        }
        Ok(Grouping { keys, sets: (sets.len() > 1).then_some(sets) })
    }

    fn group_key(&mut self, key: &ast::Expression, items: &[Expression]) -> Result<Expression> {
        if has_unknown_position(key, items) {
            return Ok(Expression::unknown());
        }
        let value = match written_position(key, items.len(), "GROUP BY")? {
            Some(position) => self.repeat(&items[position])?,
            None => self.expression(key)?,
        };
        self.refuse_aggregates(&value, key.span, "GROUP BY")?;
        Ok(value)
    }

    /// Groups `rows`, and makes `users` read the groups.
    pub fn group(
        &mut self,
        rows: Rows,
        Grouping { keys: mut inputs, sets }: Grouping,
        users: Vec<&mut Expression>,
    ) -> Result<Rows> {
        let (relation, keys) = (self.scope.grouped, inputs.0.len());
        let calls = mem::take(&mut self.scope.aggregates);
        let mut ungrouped = None;
        for user in users {
            user.substitute(&mut |part| {
                let key = inputs.0.iter().position(|key| key.kind == part.kind);
                match (&part.kind, key) {
                    (
                        ExpressionKind::Literal(_)
                        | ExpressionKind::Now(_)
                        | ExpressionKind::Unknown(_),
                        _,
                    ) => None,
                    (_, Some(key)) => {
                        Some(ExpressionKind::Column { relation, index: calls.len() + key })
                    }
                    (ExpressionKind::Column { relation, .. }, None)
                        if self.scope.relations.contains(relation) =>
                    {
                        ungrouped.get_or_insert_with(|| self.ungrouped_column(part));
                        None
                    }
                    _ => None,
                }
            });
        }
        let has_known_keys = !inputs.0.iter().any(Expression::holds_unknown);
        ungrouped.filter(|_| has_known_keys).map_or(Ok(()), Err)?;

        let mut types: Vec<_> = calls.iter().map(|call| call.computed.clone()).collect();
        types.extend(inputs.0.iter().map(|key| key.value_type.clone()));
        let mut aggregates = Vec::new();
        for AggregateCall { function, distinct, arguments, order_by, .. } in calls {
            let arguments: Vec<_> = arguments.into_iter().map(|value| inputs.add(value)).collect();
            if function == AggregateFunction::Grouping
                && has_known_keys
                && arguments.iter().any(|key| *key >= keys)
            {
                return Err(misplaced(
                    "GROUPING takes a value of the GROUP BY clause",
                    number::UNGROUPED_VALUE,
                ));
            }
            let keys = order_by.into_iter();
            let order_by = keys.map(|(value, key)| SortKey { column: inputs.add(value), ..key });
            aggregates.push(Aggregate {
                function,
                distinct,
                arguments,
                order_by: order_by.collect(),
            });
        }
        let columns = types.into_iter().map(|value_type| Field { name: String::new(), value_type });
        let body = Body::Group { input: inputs.over(rows), aggregates, keys, sets };
        self.scope.relations = vec![relation];
        let query = Query::new(columns.collect(), body);
        Ok(Rows { from: vec![FromItem::Query { query, relation }], filter: None })
    }

    fn ungrouped_column(&self, column: &Expression) -> Diagnostic {
        let mut columns = self.scope.tables.iter().flat_map(|table| &table.columns);
        let found = columns.find(|(_, value)| value.kind == column.kind);
        let name = found.map_or("", |(name, _)| name);
        let message = format!("column `{name}` is neither in GROUP BY nor inside an aggregate");
        Diagnostic::error(&codes::UNGROUPED_COLUMN, message)
            .database_code(number::UNGROUPED_VALUE)
            .help(format!("add it to GROUP BY, or write MAX({name})"))
    }
}

/// Each of `sets` joined with each of `choices`.
fn product(sets: &[Vec<usize>], choices: &[Vec<usize>]) -> Result<Vec<Vec<usize>>> {
    if sets.len().saturating_mul(choices.len()) > MAX_GROUPING_SETS {
        let message = format!("GROUP BY makes more than {MAX_GROUPING_SETS} grouping sets");
        return Err(Diagnostic::error(&codes::STATEMENT_TOO_COMPLEX, message));
    }
    let joined = |set: &Vec<usize>| -> Vec<_> {
        choices.iter().map(|choice| [set.as_slice(), choice].concat()).collect()
    };
    Ok(sets.iter().flat_map(joined).collect())
}
