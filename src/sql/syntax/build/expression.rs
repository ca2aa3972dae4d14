//! Conditions, and the precedence of operators.

use super::operand::call;
use super::{Builder, Pair, Parts, disagreement, first};
use crate::diagnostic::{Result, Span};
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    BinaryOperator, Comparison, Expression, ExpressionKind, Literal, Name, Quantifier, Set,
};

/// The arithmetic operators, from those that bind most tightly.
const PRECEDENCE: [&[BinaryOperator]; 4] = [
    &[BinaryOperator::Power],
    &[BinaryOperator::Multiply, BinaryOperator::Divide, BinaryOperator::Modulo],
    &[BinaryOperator::Add, BinaryOperator::Subtract],
    &[BinaryOperator::Intersect, BinaryOperator::LeftDifference, BinaryOperator::RightDifference],
];

const QUANTIFIERS: &[(Rule, Quantifier)] = &[
    (Rule::kw_all, Quantifier::All),
    (Rule::kw_any, Quantifier::Any),
    (Rule::kw_some, Quantifier::Any),
];

impl Builder<'_> {
    pub fn expression(&self, pair: &Pair) -> Result<Expression> {
        let (mut alternatives, mut conditions) = (Vec::new(), Vec::new());
        for part in pair.children() {
            match part.as_rule() {
                Rule::kw_and => {}
                Rule::kw_or => {
                    alternatives.push(list(std::mem::take(&mut conditions), ExpressionKind::And)?);
                }
                _ => conditions.push(self.condition(&part)?),
            }
        }
        alternatives.push(list(conditions, ExpressionKind::And)?);
        list(alternatives, ExpressionKind::Or)
    }

    pub(super) fn expression_in(&self, pair: &Pair) -> Result<Expression> {
        self.expression(&pair.child(Rule::expression)?)
    }

    pub(super) fn expressions(&self, pair: &Pair) -> Result<Vec<Expression>> {
        pair.each(Rule::expression, |part| self.expression(part))
    }

    pub(super) fn values(&self, pair: &Pair) -> Result<Vec<Expression>> {
        pair.each(Rule::value, |part| self.value(part))
    }

    pub(super) fn value_in(&self, pair: &Pair) -> Result<Box<Expression>> {
        self.value(&pair.child(Rule::value)?).map(Box::new)
    }

    fn condition(&self, pair: &Pair) -> Result<Expression> {
        let negations = pair.all(Rule::kw_not).count();
        self.deeper(1 + negations, pair, || {
            let mut condition = self.value(&pair.child(Rule::value)?)?;
            if let Some(test) = pair.find(Rule::test) {
                let span = condition.span.to(self.span(&test));
                condition = Expression { kind: self.test(Box::new(condition), &test)?, span };
                if test.has(Rule::kw_not) {
                    condition = negated(condition, span);
                }
            }
            Ok((0..negations).fold(condition, |inner, _| negated(inner, self.span(pair))))
        })
    }

    fn test(&self, left: Box<Expression>, pair: &Pair) -> Result<ExpressionKind> {
        let test = &first(pair.children().rev())?;
        let set = test.optional(Rule::set, |set| self.set(set))?;
        if test.as_rule() == Rule::membership && test.has(Rule::comma) {
            return Ok(ExpressionKind::Quantified {
                operator: Comparison::Equal,
                quantifier: Quantifier::Any,
                left,
                set: Set::List(self.values(test)?),
            });
        }
        let run = test.find(Rule::number_run);
        // The caller negates the whole, so `NOT LIKE ALL` must become `LIKE ANY`.
        let quantifier = match (test.choice(QUANTIFIERS), pair.has(Rule::kw_not)) {
            (Some(Quantifier::All), false) | (Some(Quantifier::Any), true) => Quantifier::All,
            _ => Quantifier::Any,
        };
        let mut values = self.values(run.as_ref().unwrap_or(test))?.into_iter();
        let mut value = || first(&mut values).map(Box::new);
        Ok(match test.as_rule() {
            Rule::kw_null => ExpressionKind::IsNull(left),
            Rule::kw_until_changed => call(
                Name { text: "IS_UNTIL_CHANGED".to_owned(), span: self.span(test) },
                vec![*left],
            ),
            Rule::membership if run.is_some() => {
                self.number_run(left, *value()?, *value()?, test)?
            }
            Rule::between => ExpressionKind::Between { value: left, low: value()?, high: value()? },
            Rule::period_test => {
                let word = first(test.children())?;
                let text = word.as_str().split_whitespace().collect::<Vec<_>>().join("_");
                period_test(Name { text, span: self.span(&word) }, *left, *value()?)
            }
            Rule::like => {
                let patterns = match set {
                    Some(set) => set,
                    None => Set::List(vec![*value()?]),
                };
                let escape = values.next().map(Box::new);
                ExpressionKind::Like { value: left, quantifier, patterns, escape }
            }
            _ => {
                let written = test.find(Rule::comparator);
                let operator = written.as_ref().map_or(Comparison::Equal, comparison);
                match set {
                    Some(set) => ExpressionKind::Quantified { operator, quantifier, left, set },
                    None => ExpressionKind::Compare { operator, left, right: value()? },
                }
            }
        })
    }

    /// `IN (1 TO 5)` stands for each whole number between the two.
    fn number_run(
        &self,
        left: Box<Expression>,
        low: Expression,
        high: Expression,
        pair: &Pair,
    ) -> Result<ExpressionKind> {
        const LONGEST_RUN: i64 = 10_000;
        let whole = |bound: &Expression| {
            let (sign, digits) = match &bound.kind {
                ExpressionKind::Negate(digits) => (-1, &digits.kind),
                digits => (1, digits),
            };
            let ExpressionKind::Literal(Literal::Number(digits)) = digits else { return None };
            digits.parse::<i64>().ok().map(|number| sign * number)
        };
        let bounds = whole(&low).zip(whole(&high));
        let Some((first, last)) =
            bounds.filter(|(first, last)| (0..LONGEST_RUN).contains(&last.saturating_sub(*first)))
        else {
            return Err(self.mistake(
                pair,
                format!("TO takes a rising run of at most {LONGEST_RUN} whole numbers"),
                "write BETWEEN",
            ));
        };
        let member = |number: i64| Expression {
            kind: ExpressionKind::Literal(Literal::Number(number.to_string())),
            span: low.span,
        };
        let set = Set::List((first..=last).map(member).collect());
        Ok(ExpressionKind::Quantified {
            operator: Comparison::Equal,
            quantifier: Quantifier::Any,
            left,
            set,
        })
    }

    pub(super) fn set(&self, pair: &Pair) -> Result<Set> {
        if let Some(query) = pair.find(Rule::query) {
            return Ok(Set::Query(self.query(&query)?));
        }
        let mut items = self.expressions(pair)?;
        Ok(match items.pop() {
            Some(Expression { kind: ExpressionKind::Subquery(query), .. }) if items.is_empty() => {
                Set::Query(query)
            }
            last => Set::List(items.into_iter().chain(last).collect()),
        })
    }

    pub(super) fn value(&self, pair: &Pair) -> Result<Expression> {
        let operands: Vec<Pair> = pair.all(Rule::operand).collect();
        let operators: Vec<_> = pair.all(Rule::operator).map(|sign| arithmetic(&sign)).collect();
        let longest_sum = operators.split(Option::is_none).map(<[_]>::len).max().unwrap_or(0);
        let (last, others) = operands.split_last().ok_or_else(disagreement)?;
        // Teradata gives a closing conversion to the whole of `a / b (FORMAT '..')`. It stays with
        // the operand where that is plainly meant: on a field, or when other operands have theirs.
        let stays = last.has(Rule::field)
            || last.has(Rule::parenthesized) && last.has(Rule::interval_units)
            || others.iter().any(|operand| operand.has(Rule::conversion));
        let converts_whole = !others.is_empty() && !stays;

        self.deeper(longest_sum, pair, || {
            let mut built =
                others.iter().map(|part| self.operand(part)).collect::<Result<Vec<_>>>()?;
            if !converts_whole {
                built.push(self.operand(last)?);
                return chain(built, operators);
            }
            self.deeper(last.children().len(), last, || {
                let (operand, conversions) = self.unconverted_operand(last)?;
                built.push(operand);
                self.converted(chain(built, operators)?, &conversions)
            })
        })
    }
}

fn period_test(name: Name, left: Expression, right: Expression) -> ExpressionKind {
    match (left.kind, right.kind) {
        (ExpressionKind::Row(one), ExpressionKind::Row(other))
            if name.is("OVERLAPS") && one.len() == other.len() =>
        {
            call(Name { text: "PAIRS_OVERLAP".to_owned(), ..name }, [one, other].concat())
        }
        (one, other) => {
            call(name, vec![Expression { kind: one, ..left }, Expression { kind: other, ..right }])
        }
    }
}

/// Joins operands by their operators, of which `None` is concatenation.
fn chain(operands: Vec<Expression>, operators: Vec<Option<BinaryOperator>>) -> Result<Expression> {
    let mut links: Vec<_> = std::iter::once(None).chain(operators).zip(operands).collect();
    for level in PRECEDENCE {
        let mut joined: Vec<(Option<BinaryOperator>, Expression)> = Vec::new();
        for (operator, right) in links {
            let Some(operator) = operator.filter(|operator| level.contains(operator)) else {
                joined.push((operator, right));
                continue;
            };
            let (before, left) = first(joined.pop())?;
            let span = left.span.to(right.span);
            let kind = ExpressionKind::Binary { operator, left: left.into(), right: right.into() };
            joined.push((before, Expression { kind, span }));
        }
        links = joined;
    }
    list(links.into_iter().map(|(_, part)| part).collect(), ExpressionKind::Concatenate)
}

fn list(items: Vec<Expression>, kind: fn(Vec<Expression>) -> ExpressionKind) -> Result<Expression> {
    match items.as_slice() {
        [start, .., end] => Ok(Expression { span: start.span.to(end.span), kind: kind(items) }),
        _ => first(items),
    }
}

fn negated(inner: Expression, span: Span) -> Expression {
    Expression { kind: ExpressionKind::Not(Box::new(inner)), span }
}

fn arithmetic(pair: &Pair) -> Option<BinaryOperator> {
    Some(match pair.as_str().to_ascii_uppercase().as_str() {
        "+" => BinaryOperator::Add,
        "-" => BinaryOperator::Subtract,
        "*" => BinaryOperator::Multiply,
        "/" => BinaryOperator::Divide,
        "**" => BinaryOperator::Power,
        "MOD" => BinaryOperator::Modulo,
        "P_INTERSECT" => BinaryOperator::Intersect,
        "LDIFF" => BinaryOperator::LeftDifference,
        "RDIFF" => BinaryOperator::RightDifference,
        _ => return None,
    })
}

fn comparison(pair: &Pair) -> Comparison {
    match pair.as_str().replace(' ', "").to_ascii_uppercase().as_str() {
        "=" | "EQ" => Comparison::Equal,
        "<" | "LT" => Comparison::Less,
        "<=" | "LE" => Comparison::LessOrEqual,
        ">" | "GT" => Comparison::Greater,
        ">=" | "GE" => Comparison::GreaterOrEqual,
        _ => Comparison::NotEqual,
    }
}
