//! Expressions. DuckDB compares, chooses and joins; Rust converts and computes.

use super::arithmetic::{self, Arithmetic, arithmetic};
use super::emitter::{Computation, Emitter, alias, joined, list};
use super::key::{REPEATABLE, crowding_scale, key_beside, screened};
use super::lake::screened_text;
use super::{data_type, identifier, literal, stored, text_literal};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::bind::{Comparison, Expression, ExpressionKind, Relation, Row};
use crate::value::{Conversion, DataType, Fault, Operation, Operator, TextRule, Type, Value, fold};

/// Named functions that take any value of their arguments' types.
const TOTAL_FUNCTIONS: [&str; 12] = [
    "UPPER",
    "LOWER",
    "LTRIM",
    "RTRIM",
    "LENGTH",
    "CHARACTER_LENGTH",
    "CHAR_LENGTH",
    "INDEX",
    "OTRANSLATE",
    "TO_NUMBER",
    "REGEXP_SIMILAR",
    "REGEXP_INSTR",
];

pub(super) fn symbol(operator: Comparison) -> &'static str {
    match operator {
        Comparison::Equal => "=",
        Comparison::NotEqual => "<>",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
    }
}

/// Whether some row could make `expression` fail, what lies inside its subqueries aside.
pub(super) fn may_fail(expression: &Expression) -> bool {
    let own = match &expression.kind {
        ExpressionKind::Convert(operand, conversion) => !is_total(&operand.value_type, conversion),
        ExpressionKind::Call(operation, operands) => !always_succeeds(operation, operands),
        _ => false,
    };
    if own && is_constant(expression) {
        return expression.evaluate(&mut Row(&[])).is_err();
    }
    own && !arithmetic::never_fails(expression) || expression.children().into_iter().any(may_fail)
}

fn is_total(from: &Type, conversion: &Conversion) -> bool {
    let to = conversion.result_type();
    conversion.is_identity()
        || (from.data.is_text() || from.data.is_exact() || from.data.is_moment())
            && !to.latin
            && !to.for_lake
            && matches!(to.data, DataType::Char { .. } | DataType::VarChar { .. })
        || from.data.is_numeric() && to.data == DataType::Float
        || from.data.is_moment() && to.data == DataType::Date
}

fn always_succeeds(operation: &Operation, operands: &[Expression]) -> bool {
    match operation.operator() {
        Operator::Like => operation.argument_types().len() == 2,
        Operator::Concatenate | Operator::Extract(_) | Operator::Position => true,
        Operator::Trim(_) => operation.argument_types().len() == 1,
        Operator::Substring => operands.get(2).is_none_or(|length| length.whole_number().is_some()),
        other => TOTAL_FUNCTIONS.contains(&other.name()),
    }
}

/// DuckDB matches these the same way, in linear time, and can skip rows by a prefix.
fn is_plain_like(operation: &Operation, operands: &[Expression]) -> bool {
    operation.operator() == Operator::Like
        && matches!(operands, [_, Expression { kind: ExpressionKind::Literal(pattern), .. }]
            if pattern.as_text().is_some_and(|pattern| !pattern.contains('_')))
}

fn is_volatile(kind: &ExpressionKind) -> bool {
    matches!(kind, ExpressionKind::Call(operation, _) if operation.is_volatile())
}

/// Whether its SQL may be written twice, at little cost and with the same value.
pub fn is_repeatable(expression: &Expression) -> bool {
    !expression.has_subquery() && !expression.any(is_volatile)
}

fn can_repeat(run: &Expression, arguments: &[String]) -> bool {
    is_repeatable(run) && arguments.iter().all(|sql| sql.len() <= REPEATABLE)
}

/// The operands at which a run of conversions and operations ends.
fn arguments_of(run: &Expression) -> Vec<&Expression> {
    match run.kind {
        ExpressionKind::Convert(..) | ExpressionKind::TryConvert(..) | ExpressionKind::Call(..) => {
            run.children().into_iter().flat_map(arguments_of).collect()
        }
        _ => vec![run],
    }
}

pub(super) fn is_constant(expression: &Expression) -> bool {
    expression.is_uniform() && !expression.reads_parameter() && !expression.reads_clock()
}

impl Emitter<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> Result<String> {
        let data = &expression.value_type.data;
        Ok(match &expression.kind {
            ExpressionKind::Literal(Value::Decimal(number))
                if data.is_floating() && number.is_too_precise() =>
            {
                return Err(Fault::TooPrecise
                    .diagnostic()
                    .help(format!("cast {number} to a DECIMAL")));
            }
            ExpressionKind::Literal(value) => literal(value, data),
            ExpressionKind::Parameter(index) => self.functions.parameter(*index, data)?,
            ExpressionKind::Unknown(_) => return Err(Diagnostic::internal("a value is unknown")),
            ExpressionKind::Now(_) => self.functions.now(data)?,
            ExpressionKind::Column { relation, index } => self.column_of(*relation, *index),
            ExpressionKind::RowId(relation) => self.row_id(*relation)?,
            ExpressionKind::Convert(operand, conversion) if conversion.is_identity() => {
                let (sql, wanted) = (self.expression(operand)?, data_type(data));
                let is_already = wanted == data_type(&operand.value_type.data);
                if is_already { sql } else { format!("CAST({sql} AS {wanted})") }
            }
            ExpressionKind::Call(operation, operands) if is_plain_like(operation, operands) => {
                let blind = operands.iter().all(|each| each.value_type.rule == TextRule::CaseBlind);
                let sides = self.each(operands)?.into_iter();
                let sides = sides.map(|sql| if blind { format!("upper({sql})") } else { sql });
                format!("({})", joined(sides, " LIKE "))
            }
            ExpressionKind::Convert(..)
            | ExpressionKind::TryConvert(..)
            | ExpressionKind::Call(..) => self.computation(expression)?,
            ExpressionKind::Compare { operator, left, right, rule } => {
                let (one, other) =
                    (self.key_of(left, right, *rule)?, self.key_of(right, left, *rule)?);
                let test = format!("({one} {} {other})", symbol(*operator));
                match (operator, &left.kind) {
                    (Comparison::Equal, ExpressionKind::Column { relation, index }) => {
                        screened(test, &self.column_of(*relation, *index), &other, *rule)
                    }
                    _ => test,
                }
            }
            ExpressionKind::And(operands) => format!("({})", self.each(operands)?.join(" AND ")),
            ExpressionKind::Or(operands) => match self.membership(operands)? {
                Some(sql) => sql,
                None => format!("({})", self.each(operands)?.join(" OR ")),
            },
            ExpressionKind::Not(operand) => format!("(NOT {})", self.expression(operand)?),
            ExpressionKind::IsNull(operand) => format!("({} IS NULL)", self.expression(operand)?),
            ExpressionKind::Case { branches, otherwise } => self.case(branches, otherwise)?,
            ExpressionKind::Coalesce(operands) => {
                format!("coalesce({})", list(self.each(operands)?))
            }
            ExpressionKind::Subquery(subquery) => {
                let operands = self.each(&subquery.operands)?;
                self.subquery(subquery, operands, true)?
            }
        })
    }

    fn each(&mut self, expressions: &[Expression]) -> Result<Vec<String>> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    fn key_of(
        &mut self,
        expression: &Expression,
        other: &Expression,
        rule: TextRule,
    ) -> Result<String> {
        if let ExpressionKind::Literal(Value::Text(text)) = &expression.kind {
            return Ok(text_literal(&fold(text, rule)));
        }
        let (own, other) = (&expression.value_type.data, &other.value_type.data);
        Ok(key_beside(&self.expression(expression)?, own, other, rule))
    }

    fn column_of(&self, relation: Relation, index: usize) -> String {
        match self.tables.get(&relation).map(|table| &table.columns[index]) {
            Some(column) => {
                stored(format!("{}.{}", alias(relation), identifier(&column.name)), column)
            }
            None => format!("{}.c{index}", alias(relation)),
        }
    }

    fn row_id(&self, relation: Relation) -> Result<String> {
        if self.tables.get(&relation).is_some_and(|table| table.column_named("rowid").is_some()) {
            return Err(Diagnostic::unsupported(
                "changing some rows of a table with a column `rowid`",
            )
            .help("rename the column; it hides the number by which DuckDB finds a row"));
        }
        Ok(format!("{}.rowid", alias(relation)))
    }

    fn case(&mut self, branches: &[(Expression, Expression)], last: &Expression) -> Result<String> {
        let mut sql = "CASE".to_owned();
        for (condition, value) in branches {
            sql +=
                &format!(" WHEN {} THEN {}", self.test(condition, true)?, self.expression(value)?);
        }
        Ok(format!("{sql} ELSE {} END", self.expression(last)?))
    }

    /// An OR that came from an IN list of literals, with its left side written once.
    pub(super) fn membership(&mut self, tests: &[Expression]) -> Result<Option<String>> {
        let (mut subject, mut members) = (None, Vec::new());
        for test in tests {
            match &test.kind {
                ExpressionKind::Compare { operator: Comparison::Equal, left, right, rule }
                    if matches!(right.kind, ExpressionKind::Literal(_))
                        && !right.is_null()
                        && crowding_scale(&left.value_type.data, &right.value_type.data)
                            .is_none()
                        && *subject.get_or_insert((left, *rule)) == (left, *rule) =>
                {
                    members.push(self.key_of(right, left, *rule)?);
                }
                _ => return Ok(None),
            }
        }
        let Some((left, rule)) = subject else { return Ok(None) };
        let (sql, members) = (self.key_of(left, left, rule)?, list(members));
        // DuckDB makes a join of a long IN list, and so computes its left side for every row.
        Ok(Some(if may_fail(left) {
            format!("list_contains([{members}], {sql})")
        } else {
            format!("({sql} IN ({members}))")
        }))
    }

    /// One call for a whole run of conversions and operations, or its value if that is known.
    fn computation(&mut self, expression: &Expression) -> Result<String> {
        let (mut program, mut arguments) = (expression.clone(), Vec::new());
        self.take_arguments(&mut program, &mut arguments)?;
        if is_constant(&program)
            && let Ok(value) =
                program.evaluate(&mut Row(&[])).and_then(|value| program.storable(value))
        {
            return Ok(literal(&value, &expression.value_type.data));
        }
        let native =
            arithmetic(&program, &arguments).or_else(|| screened_text(&program, &arguments));
        let native = match native.filter(|_| !self.portable) {
            Some(Arithmetic { sql, is_ordinary: None }) => return Ok(sql),
            Some(Arithmetic { sql, is_ordinary: Some(test) })
                if can_repeat(expression, &arguments) =>
            {
                Some((test, sql))
            }
            _ => None,
        };
        self.fallible = true;
        let volatile = arguments.is_empty() || may_fail(&program) || program.any(is_volatile);
        let computation = Computation { program, volatile, column: self.column };
        let call = self.functions.compute(computation, &arguments)?;
        Ok(match native {
            Some((test, sql)) => format!("CASE WHEN NOT ({test}) THEN {call} ELSE {sql} END"),
            None => call,
        })
    }

    /// A condition that is true where a run of conversions and operations fails, and that never
    /// fails itself. None if the failure may lie deeper than the run.
    pub(super) fn failure_test(&mut self, run: &Expression) -> Result<Option<String>> {
        if arguments_of(run).into_iter().any(may_fail) {
            return Ok(None);
        }
        let (mut program, mut arguments) = (run.clone(), Vec::new());
        self.take_arguments(&mut program, &mut arguments)?;
        let ordinary = arithmetic(&program, &arguments).and_then(|it| it.is_ordinary);
        let call = self.functions.fails(program, &arguments)?;
        Ok(Some(match ordinary {
            Some(test) => format!("CASE WHEN NOT ({test}) THEN {call} ELSE false END"),
            None => call,
        }))
    }

    /// Turns the parts of `program` that DuckDB computes into its parameters.
    fn take_arguments(
        &mut self,
        program: &mut Expression,
        arguments: &mut Vec<String>,
    ) -> Result<()> {
        match &program.kind {
            ExpressionKind::Literal(_) => {}
            ExpressionKind::Convert(..)
            | ExpressionKind::TryConvert(..)
            | ExpressionKind::Call(..) => {
                for operand in program.children_mut() {
                    self.take_arguments(operand, arguments)?;
                }
            }
            _ => {
                arguments.push(self.expression(program)?);
                program.kind = ExpressionKind::Parameter(arguments.len() - 1);
            }
        }
        Ok(())
    }
}
