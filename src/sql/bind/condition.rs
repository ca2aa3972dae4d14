//! Conditions, and the conversions that a comparison needs.

use super::binder::{Binder, counted, list_length};
use super::codes;
use super::literal;
use super::query::reselect;
use super::tree::{
    Comparison, Expression, ExpressionKind, Quantifier, Query, Relation, Subquery, SubqueryTest,
};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::Difference;
use crate::sql::syntax::ast;
use crate::value::{DataType, Decimal, Operator, Purpose, TextRule, Value, comparison_type};

pub(super) fn not(operand: Expression) -> Expression {
    Expression::condition(ExpressionKind::Not(Box::new(operand)))
}

pub(super) fn is_null(operand: Expression) -> Expression {
    Expression::condition(ExpressionKind::IsNull(Box::new(operand)))
}

fn exists(query: Query) -> Expression {
    let subquery = Subquery { query, test: SubqueryTest::Exists, operands: Vec::new() };
    Expression::condition(ExpressionKind::Subquery(Box::new(subquery)))
}

/// Whether `query` reads a relation that was there before `first`, and so lies outside it.
fn reads_before(query: &Query, first: Relation) -> bool {
    let is_outer = |kind: &ExpressionKind| matches!(kind, ExpressionKind::Column { relation, .. } if relation.0 < first.0);
    let mut found = false;
    query.each_expression(&mut |expression| found = found || expression.any(is_outer));
    found
}

pub(super) fn expect_condition(value: Expression, span: Span) -> Result<Expression> {
    if value.value_type.data == DataType::Boolean || value.is_unknown() {
        return Ok(value);
    }
    let message = format!("expected a condition, and this is {}", value.value_type.data);
    Err(Diagnostic::error(&codes::UNSUITABLE_TYPE, message)
        .database_code(number::EXPECTED_SOMETHING_ELSE)
        .label(span, "neither true nor false")
        .help("compare it with something, as in `x <> 0`"))
}

fn quantify(quantifier: Quantifier, mut tests: Vec<Expression>) -> Expression {
    match quantifier {
        _ if tests.len() == 1 => tests.remove(0),
        Quantifier::Any => Expression::condition(ExpressionKind::Or(tests)),
        Quantifier::All => Expression::condition(ExpressionKind::And(tests)),
    }
}

/// The values of `(a, b)`, or else the one value.
pub(super) fn row(written: &ast::Expression) -> &[ast::Expression] {
    match &written.kind {
        ast::ExpressionKind::Row(values) => values,
        _ => std::slice::from_ref(written),
    }
}

fn check_width(operator: Comparison, values: usize, others: usize) -> Result<()> {
    if values != others {
        let message = format!("this compares {} with {others}", counted(values, "value"));
        return Err(list_length(message, number::UNEQUAL_VALUE_LISTS)
            .help("give both sides the same number of values"));
    }
    if values > 1 && !matches!(operator, Comparison::Equal | Comparison::NotEqual) {
        return Err(Diagnostic::unsupported("comparing lists of values by order"));
    }
    Ok(())
}

impl Binder<'_> {
    pub fn condition(&mut self, written: &ast::Expression) -> Result<Expression> {
        let condition = expect_condition(self.expression(written)?, written.span);
        Ok(self.recover(condition)?.unwrap_or_else(Expression::unknown))
    }

    /// The condition of a clause that sees one row at a time.
    pub fn row_condition(
        &mut self,
        written: Option<&ast::Expression>,
        clause: &str,
    ) -> Result<Option<Expression>> {
        let Some(written) = written else { return Ok(None) };
        expect_condition(self.row_value(written, clause)?, written.span).map(Some)
    }

    pub fn connective(
        &mut self,
        operands: &[ast::Expression],
        join: fn(Vec<Expression>) -> ExpressionKind,
    ) -> Result<Expression> {
        let operands = operands.iter().map(|operand| self.condition(operand));
        let joined = Expression::condition(join(operands.collect::<Result<_>>()?));
        // Flat, so that each comparison of `a AND (b AND c)` can serve as a key.
        Ok(match joined.kind {
            ExpressionKind::And(operands) => Expression::all(operands)
                .ok_or_else(|| Diagnostic::internal("AND has no operands"))?,
            _ => joined,
        })
    }

    pub fn comparison(
        &mut self,
        operator: Comparison,
        left: &ast::Expression,
        right: &ast::Expression,
    ) -> Result<Expression> {
        if let ([_, _, ..], ast::ExpressionKind::Subquery(query)) = (row(left), &right.kind) {
            let left = self.expressions(row(left))?;
            return self.compare_with_query(operator, Quantifier::Any, left, query);
        }
        let left = self.expressions(row(left))?;
        self.compare_rows(operator, left, right)
    }

    fn compare_rows(
        &mut self,
        operator: Comparison,
        left: Vec<Expression>,
        right: &ast::Expression,
    ) -> Result<Expression> {
        let is_open = left.iter().any(Expression::is_unknown_columns)
            || row(right).iter().any(|value| value.kind == ast::ExpressionKind::Unknown);
        if is_open {
            return self.expressions(row(right)).map(|_| Expression::unknown());
        }
        check_width(operator, left.len(), row(right).len())?;
        let mut tests = Vec::new();
        for (left, right) in left.into_iter().zip(row(right)) {
            let right = self.expression(right)?;
            tests.push(self.compare(operator, left, right)?);
        }
        let quantifier =
            if operator == Comparison::Equal { Quantifier::All } else { Quantifier::Any };
        Ok(quantify(quantifier, tests))
    }

    /// Compares one more use of `left` with `right`.
    pub fn compare_with(
        &mut self,
        left: &Expression,
        operator: Comparison,
        right: &ast::Expression,
    ) -> Result<Expression> {
        let (left, typed) = (self.repeat(left)?, self.expression(right)?);
        self.compare(operator, left, typed).map_err(|error| error.or_label(right.span, "here"))
    }

    pub fn compare(
        &self,
        operator: Comparison,
        left: Expression,
        right: Expression,
    ) -> Result<Expression> {
        let rule = left.value_type.rule.max(right.value_type.rule);
        let seeks_number = operator == Comparison::Equal
            && (is_number_against_text(&left, &right) || is_number_against_text(&right, &left));
        let (left, right) = self.comparable(left, right)?;
        let side = |side| Box::new(if seeks_number { null_if_unreadable(side) } else { side });
        let (left, right) = (side(left), side(right));
        Ok(Expression::condition(ExpressionKind::Compare { operator, left, right, rule }))
    }

    /// A column that meets a field stays as it is, so that its rows can be looked up by it.
    fn comparable(&self, left: Expression, right: Expression) -> Result<(Expression, Expression)> {
        if left.is_unknown() || right.is_unknown() {
            return Ok((left, right));
        }
        let yields = |value: &Expression, other: &Expression| {
            value.is_null()
                || pads_to(&value.value_type.data, &other.value_type.data)
                || matches!(value.kind, ExpressionKind::Parameter(_))
                    && matches!(other.kind, ExpressionKind::Column { .. })
                    && !is_number_against_text(value, other)
        };
        if yields(&left, &right) {
            return Ok((self.convert(left, &right.value_type, Purpose::Compare)?, right));
        }
        if yields(&right, &left) {
            let right = self.convert(right, &left.value_type, Purpose::Compare)?;
            return Ok((left, right));
        }
        let mut shared = comparison_type(&left.value_type, &right.value_type)?;
        let has_text = [&left, &right].iter().any(|side| side.value_type.data.is_text());
        if self.settings.as_teradata && has_text && shared.data.is_numeric() {
            shared.data = DataType::Float;
        }
        // DuckDB holds a NUMBER with fewer places than some decimals have.
        let scales = [&left, &right].map(|side| side.value_type.data.digits().map_or(0, |it| it.1));
        let scale = scales[0].max(scales[1]);
        if shared.data == DataType::NUMBER
            && scale > DataType::STORED_NUMBER_SCALE
            && [&left, &right].iter().any(|side| is_text_column(side))
        {
            shared.data = DataType::Decimal { precision: Decimal::MAX_DIGITS, scale };
        }
        let fit = |value: Expression| {
            if compares_directly(&value.value_type.data, &shared.data) {
                Ok(value)
            } else {
                self.convert(value, &shared, Purpose::Implicit).map(exactly_typed)
            }
        };
        Ok((fit(left)?, fit(right)?))
    }

    pub fn between(
        &mut self,
        value: &ast::Expression,
        low: &ast::Expression,
        high: &ast::Expression,
    ) -> Result<Expression> {
        let value = self.expression(value)?;
        let low = self.compare_with(&value, Comparison::GreaterOrEqual, low)?;
        let high = self.compare_with(&value, Comparison::LessOrEqual, high)?;
        Ok(quantify(Quantifier::All, vec![low, high]))
    }

    pub fn quantified(
        &mut self,
        operator: Comparison,
        quantifier: Quantifier,
        left: &ast::Expression,
        set: &ast::Set,
    ) -> Result<Expression> {
        let left = self.expressions(row(left))?;
        let list = match set {
            ast::Set::Query(query) => {
                return self.compare_with_query(operator, quantifier, left, query);
            }
            ast::Set::List(list) => list,
        };
        let mut tests = Vec::new();
        for member in list {
            let left = left.iter().map(|value| self.repeat(value)).collect::<Result<_>>()?;
            let test = self.compare_rows(operator, left, member);
            tests.push(test.map_err(|error| error.or_label(member.span, "here"))?);
        }
        Ok(quantify(quantifier, tests))
    }

    fn compare_with_query(
        &mut self,
        operator: Comparison,
        quantifier: Quantifier,
        left: Vec<Expression>,
        query: &ast::Query,
    ) -> Result<Expression> {
        let first_inner = self.relation();
        let query = self.query(query)?;
        if query.is_open() || left.iter().any(Expression::is_unknown_columns) {
            return Ok(Expression::unknown());
        }
        check_width(operator, left.len(), query.columns.len())?;
        let negated = (operator, quantifier) == (Comparison::NotEqual, Quantifier::All);
        if left.len() > 1
            && !negated
            && (operator, quantifier) != (Comparison::Equal, Quantifier::Any)
        {
            return Err(Diagnostic::unsupported("a list of values with = ALL or <> ANY"));
        }
        if left.len() > 1 && reads_before(&query, first_inner) {
            let found = self.correlated_membership(left, query)?;
            return Ok(if negated { not(found) } else { found });
        }
        let (source, columns) = self.read(query);
        let pairs = left.into_iter().zip(columns).map(|(left, right)| self.comparable(left, right));
        let (operands, items) = pairs.collect::<Result<_>>()?;
        let test = SubqueryTest::Quantified(operator, quantifier);
        let subquery = Subquery { query: reselect(source, items), test, operands };
        Ok(Expression::condition(ExpressionKind::Subquery(Box::new(subquery))))
    }

    /// `(a, b) IN (query)` for a query that reads outer rows, which DuckDB takes only as EXISTS.
    fn correlated_membership(&mut self, left: Vec<Expression>, query: Query) -> Result<Expression> {
        let (source, columns) = self.read(query);
        let pairs = left.into_iter().zip(columns);
        let equal = pairs.map(|(left, right)| self.compare(Comparison::Equal, left, right));
        let equal = Expression::condition(ExpressionKind::And(equal.collect::<Result<_>>()?));
        let unknown = is_null(self.repeat(&equal)?);
        let found = exists(Query::select(vec![source.clone()], Some(equal), Vec::new()));
        let open = self.repeat(&exists(Query::select(vec![source], Some(unknown), Vec::new())))?;
        let truth = |value| Expression::literal(value, DataType::Boolean);
        let branches = vec![(found, truth(Value::Boolean(true))), (open, truth(Value::Null))];
        self.case(branches, truth(Value::Boolean(false)))
    }

    pub fn exists(&mut self, query: &ast::Query) -> Result<Expression> {
        self.query(query).map(exists)
    }

    pub fn like(
        &mut self,
        value: &ast::Expression,
        quantifier: Quantifier,
        patterns: &ast::Set,
        escape: Option<&ast::Expression>,
    ) -> Result<Expression> {
        let (span, mut value) = (value.span, self.expression(value)?);
        // The blanks that an implicit conversion puts before a number would hide every match.
        if value.value_type.data.is_numeric() {
            self.note_if(!value.is_unknown() && !value.is_null(), Difference::LikeOnNumber, span);
            value = self.convert(value, &DataType::TEXT.into(), Purpose::Cast)?;
        }
        let escape = escape.map(|escape| self.expression(escape)).transpose()?;
        let (source, patterns) = match patterns {
            ast::Set::List(patterns) => (None, self.expressions(patterns)?),
            ast::Set::Query(query) => {
                let query = self.query(query)?;
                if query.is_open() {
                    return Ok(Expression::unknown());
                }
                check_width(Comparison::Equal, 1, query.columns.len())?;
                let (source, patterns) = self.read(query);
                (Some(source), patterns)
            }
        };
        let mut tests = Vec::new();
        for pattern in patterns {
            let mut operands = vec![self.repeat(&value)?, pattern];
            operands.extend(escape.as_ref().map(|escape| self.repeat(escape)).transpose()?);
            tests.push(self.operation(Operator::Like, operands)?);
        }
        let Some(source) = source else { return Ok(quantify(quantifier, tests)) };
        let subquery = Subquery {
            query: reselect(source, tests),
            test: SubqueryTest::Quantified(Comparison::Equal, quantifier),
            operands: vec![Expression::literal(Value::Boolean(true), DataType::Boolean)],
        };
        Ok(Expression::condition(ExpressionKind::Subquery(Box::new(subquery))))
    }
}

/// Shorter bytes compare with a BYTE(n) as if they had its zeros.
fn pads_to(own: &DataType, other: &DataType) -> bool {
    matches!(other, DataType::Byte { .. })
        && own.is_bytes()
        && own != other
        && own.length().is_some_and(|length| Some(length) <= other.length())
}

fn is_text_column(value: &Expression) -> bool {
    value.value_type.data.is_text() && matches!(value.kind, ExpressionKind::Column { .. })
}

/// As text, such a field would have leading blanks and miss the row, so the column is read instead.
fn is_number_against_text(field: &Expression, column: &Expression) -> bool {
    matches!(field.kind, ExpressionKind::Parameter(_))
        && field.value_type.data.is_numeric()
        && is_text_column(column)
        && column.value_type.rule != TextRule::Exact
}

/// A row that holds no number then equals none, and does not refuse every record.
fn null_if_unreadable(side: Expression) -> Expression {
    match side.kind {
        ExpressionKind::Convert(column, conversion) if is_text_column(&column) => {
            Expression::new(ExpressionKind::TryConvert(column, conversion), side.value_type)
        }
        _ => side,
    }
}

/// A literal that was read as a NUMBER keeps all its digits only in a DECIMAL of its own size.
fn exactly_typed(value: Expression) -> Expression {
    match value.kind {
        ExpressionKind::Literal(Value::Decimal(number))
            if value.value_type.data == DataType::NUMBER =>
        {
            literal::decimal(number)
        }
        _ => value,
    }
}

/// Whether values of the two types compare as they are, in Rust and in DuckDB alike.
fn compares_directly(own: &DataType, other: &DataType) -> bool {
    match (own, other) {
        (DataType::Time { zoned: own, .. }, DataType::Time { zoned: other, .. })
        | (DataType::Timestamp { zoned: own, .. }, DataType::Timestamp { zoned: other, .. }) => {
            own == other
        }
        _ => own == other || own.is_text() && other.is_text() || own.is_exact() && other.is_exact(),
    }
}
