//! Expressions that yield a value.

use super::binder::{Binder, counted, list_length, misplaced, unseen};
use super::literal;
use super::tree::{
    Comparison, Expression, ExpressionKind, Subquery, SubqueryTest, Unknown, adds_today,
};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::holds_placeholder;
use crate::sql::syntax::ast;
use crate::value::{
    Conversion, DataType, DatePart, IntervalType, Operation, Operator, Purpose, Type, Value,
    check_format, choice_type,
};

impl Binder<'_> {
    pub fn expression(&mut self, written: &ast::Expression) -> Result<Expression> {
        let typed = self.nested(written.span, |binder| binder.unnested(written));
        Ok(self.recover(typed)?.unwrap_or_else(Expression::unknown))
    }

    /// A value in a clause that sees one row at a time.
    pub fn row_value(&mut self, written: &ast::Expression, place: &str) -> Result<Expression> {
        let value = self.expression(written)?;
        let allowed = self.recover(self.refuse_aggregates(&value, written.span, place))?;
        Ok(allowed.map_or_else(Expression::unknown, |()| value))
    }

    pub fn expressions<'e>(
        &mut self,
        written: impl IntoIterator<Item = &'e ast::Expression>,
    ) -> Result<Vec<Expression>> {
        written.into_iter().map(|each| self.expression(each)).collect()
    }

    // Each arm is one call, which keeps this frame small: it is on the stack once for each level.
    fn unnested(&mut self, written: &ast::Expression) -> Result<Expression> {
        use ast::ExpressionKind as Kind;

        match &written.kind {
            Kind::Literal(value) => self.literal(value),
            Kind::Column { table, name } => self.column(table.as_deref(), name),
            Kind::Unknown => self.report(unseen(written.span)).map(|()| Unknown::Columns.into()),
            Kind::Field(_) | Kind::Parameter(_) if self.open_fields => Err(unseen(written.span)),
            Kind::Field(name) => self.named_parameter(name),
            Kind::Parameter(index) => self.field_at(*index),
            Kind::BuiltIn { value, precision } => self.built_in(*value, *precision),
            Kind::Default => {
                Err(misplaced("DEFAULT can only be a whole value to store", number::SYNTAX_ERROR))
            }
            Kind::Row(_) => {
                Err(misplaced("a list of values can only stand before IN", number::SYNTAX_ERROR))
            }
            Kind::Negate(operand) => match &operand.kind {
                Kind::Literal(ast::Literal::Number(digits)) => {
                    literal::number(&format!("-{digits}"))
                }
                _ => self.apply(Operator::Negate, [&**operand]),
            },
            Kind::Binary { operator, left, right } => {
                self.binary(arithmetic(*operator), left, right)
            }
            Kind::Duration { period, interval } => self.duration(period, *interval),
            Kind::Member { value, path } => self.written_member(value, path),
            Kind::Concatenate(operands) => self.apply(Operator::Concatenate, operands),
            Kind::Difference { later, earlier, interval } => {
                self.apply(Operator::Difference(*interval), [&**later, &**earlier])
            }
            Kind::Extract { part, value } => self.apply(Operator::Extract(*part), [&**value]),
            Kind::Trim { side, character, value } => {
                let operands = [&**value].into_iter().chain(character.as_deref());
                self.apply(Operator::Trim(*side), operands)
            }
            Kind::Translate { value, mapping, with_error, check } => {
                self.apply(translation(mapping, *with_error, *check)?, [&**value])
            }
            Kind::Case { operand, branches, otherwise } => {
                self.written_case(operand.as_deref(), branches, otherwise.as_deref())
            }
            Kind::Cast { value, target, style } => self.cast(value, target, *style),
            Kind::At { value, zone, as_date } => self.at_zone(value, zone, *as_date),
            Kind::Subquery(query) => self.scalar_subquery(query),
            Kind::Partition(partition) => self.partition(partition, written.span),
            Kind::Call(call) => self.function(call),
            Kind::And(operands) => self.connective(operands, ExpressionKind::And),
            Kind::Or(operands) => self.connective(operands, ExpressionKind::Or),
            Kind::Not(operand) => self.condition(operand).map(super::condition::not),
            Kind::IsNull(operand) => self.expression(operand).map(super::condition::is_null),
            Kind::Compare { operator, left, right } => self.comparison(*operator, left, right),
            Kind::Between { value, low, high } => self.between(value, low, high),
            Kind::Quantified { operator, quantifier, left, set } => {
                self.quantified(*operator, *quantifier, left, set)
            }
            Kind::Like { value, quantifier, patterns, escape } => {
                self.like(value, *quantifier, patterns, escape.as_deref())
            }
            Kind::Exists(query) => self.exists(query),
        }
    }

    fn apply<'e>(
        &mut self,
        operator: Operator,
        operands: impl IntoIterator<Item = &'e ast::Expression>,
    ) -> Result<Expression> {
        let operands = self.expressions(operands)?;
        self.operation(operator, operands)
    }

    /// An interval moves both bounds of a period, except an end at UNTIL_CHANGED.
    fn binary(
        &mut self,
        operator: Operator,
        left: &ast::Expression,
        right: &ast::Expression,
    ) -> Result<Expression> {
        let mut operands = self.expressions([left, right])?;
        let is_period = |value: &Expression| matches!(value.value_type.data, DataType::Period(_));
        if operator == Operator::Add && is_period(&operands[1]) {
            operands.swap(0, 1);
        }
        if !matches!(operator, Operator::Add | Operator::Subtract) || !is_period(&operands[0]) {
            return self.operation(operator, operands);
        }
        let [begin, end] = self.bounds(&operands[0])?;
        let begin = self.operation(operator, vec![begin, operands[1].clone()])?;
        let mut moved = self.operation(operator, vec![end.clone(), operands.remove(1)])?;
        if !matches!(end.value_type.data, DataType::Time { .. }) {
            let is_open = self.call("IS_UNTIL_CHANGED", vec![end.clone()])?;
            moved = self.case(vec![(is_open, end)], moved)?;
        }
        let period = self.call("PERIOD", vec![begin, moved])?;
        self.repeat(&period)
    }

    fn duration(&mut self, period: &ast::Expression, interval: IntervalType) -> Result<Expression> {
        let period = self.expression(period)?;
        let [begin, end] = self.bounds(&period)?;
        self.operation(Operator::Difference(interval), vec![end, begin])
    }

    pub fn bounds(&mut self, period: &Expression) -> Result<[Expression; 2]> {
        let (one, other) = (self.repeat(period)?, self.repeat(period)?);
        Ok([self.call("BEGIN", vec![one])?, self.call("END", vec![other])?])
    }

    /// A call of a function that `value` is known to have.
    pub fn call(&self, name: &str, arguments: Vec<Expression>) -> Result<Expression> {
        let function = Operator::named(name)
            .ok_or_else(|| Diagnostic::internal(format!("{name} is missing")))?;
        self.operation(function, arguments)
    }

    pub fn operation(&self, operator: Operator, operands: Vec<Expression>) -> Result<Expression> {
        if operands.iter().any(Expression::is_unknown) {
            return Ok(Expression::unknown());
        }
        let resolve = |null: Option<&Type>| {
            let types = operands.iter().map(|operand| {
                null.filter(|_| operand.is_null()).unwrap_or(&operand.value_type).clone()
            });
            Operation::resolve(operator, &types.collect::<Vec<_>>(), self.settings)
        };
        // A NULL that does not suit as a number may suit as a value like those beside it.
        let typed = operands.iter().find(|operand| !operand.is_null());
        let operation = resolve(None)
            .or_else(|error| resolve(typed.map(|typed| &typed.value_type)).map_err(|_| error))?;
        let operands = operands.into_iter().zip(operation.argument_types());
        let operands = operands.map(|(operand, to)| self.convert(operand, to, Purpose::Implicit));
        let operands = operands.collect::<Result<_>>()?;
        let result = operation.result_type().clone();
        Ok(Expression::new(ExpressionKind::Call(operation, operands), result))
    }

    pub fn convert(&self, value: Expression, to: &Type, purpose: Purpose) -> Result<Expression> {
        if value.is_unknown() {
            return Ok(value);
        }
        if value.is_null() {
            return Ok(Expression::literal(Value::Null, to.clone()));
        }
        if matches!(value.kind, ExpressionKind::Literal(_) | ExpressionKind::Now(_))
            && matches!(value.value_type.data, DataType::Time { .. })
            && to.data.is_numeric()
        {
            return self.convert(self.time_as_number(&value)?, to, purpose);
        }
        let value = self.rounded_for(value, to, purpose)?;
        let conversion = Conversion::new(&value.value_type, to, purpose, self.settings)?;
        let result = conversion.result_type().clone();
        if conversion.is_identity() && value.value_type.data == result.data {
            return Ok(Expression::new(value.kind, result));
        }
        if let ExpressionKind::Literal(literal) = &value.kind
            && !adds_today(&value.value_type.data, &result.data)
            && let Ok((converted, None)) = conversion.apply(literal.borrowed())
        {
            return Ok(Expression::literal(converted.into_owned(), result));
        }
        Ok(Expression::new(ExpressionKind::Convert(Box::new(value), conversion), result))
    }

    /// Tables older than the TIME type keep the time of day as the number hhmmss.
    fn time_as_number(&self, time: &Expression) -> Result<Expression> {
        let parts = [DatePart::Hour, DatePart::Minute, DatePart::Second];
        parts.into_iter().try_fold(literal::integer(0), |number, part| {
            let part = self.operation(Operator::Extract(part), vec![time.clone()])?;
            let whole = self.convert(part, &DataType::Integer.into(), Purpose::Cast)?;
            let shifted =
                self.operation(Operator::Multiply, vec![number, literal::integer(100)])?;
            self.operation(Operator::Add, vec![shifted, whole])
        })
    }

    /// A stored NUMBER refuses digits that it cannot hold, so a computed one is rounded first.
    fn rounded_for(&self, value: Expression, to: &Type, purpose: Purpose) -> Result<Expression> {
        let data = &value.value_type.data;
        let given = matches!(value.kind, ExpressionKind::Parameter(_) | ExpressionKind::Literal(_));
        let computed =
            data.is_numeric() && value.is_computed() || *data == DataType::Float && !given;
        let scale = DataType::STORED_NUMBER_SCALE;
        let may_be_finer = data.digits().is_none_or(|(_, own)| own > scale);
        match Operator::named("ROUND") {
            Some(round)
                if purpose == Purpose::Store
                    && to.data.is_floating()
                    && computed
                    && may_be_finer =>
            {
                self.operation(round, vec![value, literal::integer(scale.into())])
            }
            _ => Ok(value),
        }
    }

    fn cast(
        &mut self,
        value: &ast::Expression,
        phrase: &ast::TypePhrase,
        style: ast::CastStyle,
    ) -> Result<Expression> {
        let value = self.expression(value)?;
        let to = phrase.applied_to(&value.value_type);
        let converts = phrase.data.is_some() || phrase.uppercase;
        let converted = match style {
            _ if value.is_unknown() => cast_unknown(phrase, to),
            _ if !converts => {
                if let Some(format) = phrase.format.as_ref().filter(|_| !to.data.is_text()) {
                    check_format(format, &to.data).map_err(|e| e.or_label(phrase.span, "here"))?;
                }
                Ok(Expression::new(value.kind, to))
            }
            ast::CastStyle::TryCast if !value.is_null() => {
                let conversion =
                    Conversion::new(&value.value_type, &to, Purpose::Cast, self.settings);
                conversion.map(|conversion| {
                    let result = conversion.result_type().clone();
                    Expression::new(ExpressionKind::TryConvert(Box::new(value), conversion), result)
                })
            }
            ast::CastStyle::Postfix => self.convert(value, &to, Purpose::Postfix),
            _ => self.convert(value, &to, Purpose::Cast),
        };
        let converted = converted.map_err(|error| match &phrase.format {
            Some(format) if holds_placeholder(format) => unseen(phrase.span),
            _ => error.or_label(phrase.span, "this type"),
        })?;
        // A NULL that was given a type keeps it, where a bare one takes any.
        Ok(if converted.is_null() && phrase.data.is_some() {
            let value_type = converted.value_type.clone();
            Expression::new(ExpressionKind::Coalesce(vec![converted]), value_type)
        } else {
            converted
        })
    }

    fn written_case(
        &mut self,
        operand: Option<&ast::Expression>,
        branches: &[(ast::Expression, ast::Expression)],
        otherwise: Option<&ast::Expression>,
    ) -> Result<Expression> {
        let operand = operand.map(|operand| self.expression(operand)).transpose()?;
        let mut typed = Vec::new();
        for (test, value) in branches {
            let test = match &operand {
                None => self.condition(test)?,
                Some(operand) => self.compare_with(operand, Comparison::Equal, test)?,
            };
            typed.push((test, self.expression(value)?));
        }
        let otherwise = otherwise.map_or(Ok(literal::null()), |value| self.expression(value))?;
        self.case(typed, otherwise)
    }

    pub fn case(
        &self,
        branches: Vec<(Expression, Expression)>,
        otherwise: Expression,
    ) -> Result<Expression> {
        if otherwise.is_unknown() || branches.iter().any(|(_, value)| value.is_unknown()) {
            return Ok(Expression::unknown());
        }
        let result = shared_type(branches.iter().map(|(_, value)| value).chain([&otherwise]))?;
        let branches = branches
            .into_iter()
            .map(|(test, value)| Ok((test, self.convert(value, &result, Purpose::Implicit)?)))
            .collect::<Result<_>>()?;
        let otherwise = Box::new(self.convert(otherwise, &result, Purpose::Implicit)?);
        Ok(Expression::new(ExpressionKind::Case { branches, otherwise }, result))
    }

    pub fn coalesce(&self, operands: Vec<Expression>) -> Result<Expression> {
        if operands.iter().any(Expression::is_unknown) {
            return Ok(Expression::unknown());
        }
        let result = shared_type(&operands)?;
        let operands =
            operands.into_iter().map(|operand| self.convert(operand, &result, Purpose::Implicit));
        Ok(Expression::new(ExpressionKind::Coalesce(operands.collect::<Result<_>>()?), result))
    }

    fn scalar_subquery(&mut self, query: &ast::Query) -> Result<Expression> {
        let query = self.query(query)?;
        if query.is_open() || query.unknowns() == [Some(Unknown::Value)] {
            return Ok(Expression::unknown());
        }
        let [column] = query.columns.as_slice() else {
            let columns = counted(query.columns.len(), "column");
            return Err(list_length(
                format!("this subquery gives {columns} for one value"),
                number::UNEQUAL_VALUE_LISTS,
            )
            .help("select one column"));
        };
        let value_type = column.value_type.clone();
        let subquery = Subquery { query, test: SubqueryTest::Value, operands: Vec::new() };
        Ok(Expression::new(ExpressionKind::Subquery(Box::new(subquery)), value_type))
    }
}

/// It has the type that is written, if one is.
fn cast_unknown(phrase: &ast::TypePhrase, to: Type) -> Result<Expression> {
    let Some(data) = &phrase.data else { return Ok(Expression::unknown()) };
    if let Some(format) = phrase.format.as_ref().filter(|_| data.is_moment()) {
        check_format(format, data)?;
    }
    Ok(Expression::new(ExpressionKind::Coalesce(vec![Expression::unknown()]), to))
}

fn shared_type<'a>(values: impl IntoIterator<Item = &'a Expression>) -> Result<Type> {
    let typed = values.into_iter().filter(|value| !value.is_null());
    let types: Vec<_> = typed.map(|value| value.value_type.clone()).collect();
    if types.is_empty() { Ok(literal::null().value_type) } else { choice_type(&types) }
}

fn arithmetic(operator: ast::BinaryOperator) -> Operator {
    match operator {
        ast::BinaryOperator::Add => Operator::Add,
        ast::BinaryOperator::Subtract => Operator::Subtract,
        ast::BinaryOperator::Multiply => Operator::Multiply,
        ast::BinaryOperator::Divide => Operator::Divide,
        ast::BinaryOperator::Modulo => Operator::Modulo,
        ast::BinaryOperator::Power => Operator::Power,
        ast::BinaryOperator::Intersect => Operator::PERIOD_INTERSECTION,
        ast::BinaryOperator::LeftDifference => Operator::LEFT_DIFFERENCE,
        ast::BinaryOperator::RightDifference => Operator::RIGHT_DIFFERENCE,
    }
}

fn translation(mapping: &ast::Name, with_error: bool, check: bool) -> Result<Operator> {
    let to_latin = match mapping.text.to_ascii_uppercase().as_str() {
        "UNICODE_TO_LATIN" => true,
        "LATIN_TO_UNICODE" => false,
        other => {
            return Err(Diagnostic::unsupported(format!("the translation {other}"))
                .label(mapping.span, "neither UNICODE_TO_LATIN nor LATIN_TO_UNICODE"));
        }
    };
    Ok(if check {
        Operator::TranslateCheck { to_latin }
    } else {
        Operator::Translate { to_latin, with_error }
    })
}
