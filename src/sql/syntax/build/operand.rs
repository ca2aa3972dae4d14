//! What operators apply to: names, calls, CASE and conversions.

use super::{Builder, Pair, Parts, disagreement, first, qualified};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    BinaryOperator, BuiltIn, Call, CastStyle, Expression, ExpressionKind, Frame, FrameBound, Name,
    OLD_WINDOW_FUNCTIONS, OrderItem, Set, Ties, TypePhrase, Window,
};
use crate::value::{DataType, DatePart, Operator, TrimSide};

/// The functions of one argument that `value` does not know.
const AGGREGATES: &[&str] =
    &["MIN", "MAX", "SUM", "AVG", "COUNT", "ZEROIFNULL", "NULLIFZERO", "TYPE"];
/// The types that are also values, or likely names of columns.
const AMBIGUOUS: &[&str] = &["DATE", "TIME", "TIMESTAMP", "NUMBER", "JSON", "XML"];

impl Builder<'_> {
    pub(super) fn operand(&self, pair: &Pair) -> Result<Expression> {
        self.deeper(pair.children().len() - 1, pair, || {
            let (operand, conversions) = self.unconverted_operand(pair)?;
            self.converted(operand, &conversions)
        })
    }

    /// The operand with its signs, and the conversions that follow it.
    pub(super) fn unconverted_operand<'p>(
        &self,
        pair: &Pair<'p>,
    ) -> Result<(Expression, Vec<Pair<'p>>)> {
        let mut parts = pair.children().filter(|part| part.as_rule() != Rule::sign).peekable();
        let primary = first(&mut parts)?;
        let mut operand = Expression { kind: self.primary(&primary)?, span: self.span(&primary) };
        if let ExpressionKind::Column { table: None, name } = &operand.kind
            && is_function(name)
            && let Some(argument) = parts.next_if(is_ambiguous)
        {
            let kind = call(name.clone(), vec![self.word_as_value(&argument)?]);
            operand = Expression { kind, span: operand.span.to(self.span(&argument)) };
        }
        while let Some(step) =
            parts.next_if(|it| matches!(it.as_rule(), Rule::method | Rule::member))
        {
            operand = self.inside(operand, &step)?;
        }
        for minus in pair.all(Rule::sign).filter(|sign| sign.as_str() == "-") {
            let span = self.span(&minus).to(operand.span);
            operand = Expression { kind: ExpressionKind::Negate(Box::new(operand)), span };
        }
        Ok((operand, parts.collect()))
    }

    /// `value` with a method or a step of dot notation after it. A method is a call on it.
    fn inside(&self, value: Expression, step: &Pair) -> Result<Expression> {
        let span = value.span.to(self.span(step));
        let kind = match (step.find(Rule::word), value.kind) {
            (Some(method), kind) => {
                let own = Expression { kind, span: value.span };
                call(
                    self.name(&method)?,
                    [own].into_iter().chain(self.expressions(step)?).collect(),
                )
            }
            (None, ExpressionKind::Member { value, path }) => {
                ExpressionKind::Member { value, path: path + step.as_str() }
            }
            (None, kind) => {
                let value = Box::new(Expression { kind, span: value.span });
                ExpressionKind::Member { value, path: step.as_str().to_owned() }
            }
        };
        Ok(Expression { kind, span })
    }

    /// The argument of `f(DATE)` or `MAX(number)`, which the grammar took for a type.
    fn word_as_value(&self, conversion: &Pair) -> Result<Expression> {
        let phrase = conversion.child(Rule::type_phrase)?;
        let name = Name { text: self.written(&phrase), span: self.span(&phrase) };
        let span = name.span;
        let kind = match built_in(&name.text) {
            Some(value) => ExpressionKind::BuiltIn { value, precision: None },
            None => ExpressionKind::Column { table: None, name },
        };
        Ok(Expression { kind, span })
    }

    pub(super) fn converted(&self, value: Expression, conversions: &[Pair]) -> Result<Expression> {
        conversions.iter().try_fold(value, |value, conversion| {
            let span = value.span.to(self.span(conversion));
            let kind = match (conversion.find(Rule::type_phrase), value.kind) {
                (None, kind) if conversion.as_rule() == Rule::at_zone => {
                    self.at_zone(Expression { kind, span: value.span }, conversion, None)?
                }
                (Some(phrase), kind) => ExpressionKind::Cast {
                    value: Box::new(Expression { kind, span: value.span }),
                    target: Box::new(self.type_phrase(&phrase)?),
                    style: CastStyle::Postfix,
                },
                (
                    None,
                    ExpressionKind::Binary { operator: BinaryOperator::Subtract, left, right },
                ) => {
                    let interval = self.interval_type(conversion)?;
                    ExpressionKind::Difference { later: left, earlier: right, interval }
                }
                (None, _) => {
                    return Err(self.mistake(
                        conversion,
                        "a unit of time can only follow a subtraction",
                        "write INTERVAL '1' DAY for an interval, or put AS before an alias",
                    ));
                }
            };
            Ok(Expression { kind, span })
        })
    }

    pub(super) fn primary(&self, pair: &Pair) -> Result<ExpressionKind> {
        Ok(match pair.as_rule() {
            Rule::field | Rule::text | Rule::typed_literal | Rule::interval_literal
                if self.is_unknown(pair) =>
            {
                ExpressionKind::Unknown
            }
            Rule::column_name if self.is_unknown(&first(pair.children().rev())?) => {
                ExpressionKind::Unknown
            }
            Rule::column_name => {
                let mut parts = self.names(pair)?;
                let name = first(parts.pop())?;
                ExpressionKind::Column { table: qualified(parts).map(Box::new), name }
            }
            // `:row.column` is one name, which only a procedure has.
            Rule::field => ExpressionKind::Field(first(self.names(pair)?.into_iter().reduce(
                |row, column| Name {
                    text: format!("{}.{}", row.text, column.text),
                    span: row.span.to(column.span),
                },
            ))?),
            Rule::parameter => {
                let start = pair.as_span().start();
                ExpressionKind::Parameter(self.parameters.partition_point(|at| *at < start))
            }
            Rule::kw_default => ExpressionKind::Default,
            Rule::default_of => {
                let mut parts = self.names(&pair.child(Rule::dotted_name)?)?;
                let name = first(parts.pop())?;
                let kind = ExpressionKind::Column { table: qualified(parts).map(Box::new), name };
                call(
                    self.name(&first(pair.children())?)?,
                    vec![Expression { kind, span: self.span(pair) }],
                )
            }
            Rule::duration => ExpressionKind::Duration {
                period: self.deeper(1, pair, || self.value_in(pair))?,
                interval: self.interval_type(&pair.child(Rule::interval_units)?)?,
            },
            Rule::new_json => ExpressionKind::Cast {
                value: Box::new(self.expression_in(pair)?),
                target: Box::new(TypePhrase {
                    data: Some(DataType::Json),
                    span: self.span(pair),
                    ..Default::default()
                }),
                style: CastStyle::Cast,
            },
            Rule::built_in => self.built_in(pair)?,
            Rule::parenthesized => match self.set(&pair.child(Rule::set)?)? {
                Set::Query(query) => ExpressionKind::Subquery(query),
                Set::List(items) if items.len() > 1 => ExpressionKind::Row(items),
                Set::List(items) => first(items)?.kind,
            },
            Rule::exists => ExpressionKind::Exists(self.query_in(pair)?),
            Rule::case => self.case(pair)?,
            Rule::range_n | Rule::case_n => self.deeper(1, pair, || self.partition(pair))?,
            Rule::call => self.call(pair)?,
            Rule::cast => self.cast(pair)?,
            Rule::extract | Rule::trim | Rule::substring | Rule::position | Rule::translate => {
                self.deeper(1, pair, || self.keyword_call(pair))?
            }
            _ => self.literal(pair)?,
        })
    }

    fn cast(&self, pair: &Pair) -> Result<ExpressionKind> {
        let mut value = self.expression_in(pair)?;
        let target = self.type_phrase(&pair.child(Rule::type_phrase)?)?;
        if let Some(clause) = pair.find(Rule::at_zone) {
            let kind =
                self.deeper(1, pair, || self.at_zone(value, &clause, target.data.as_ref()))?;
            value = Expression { kind, span: self.span(pair) };
        }
        let style = if pair.has(Rule::kw_cast) { CastStyle::Cast } else { CastStyle::TryCast };
        Ok(ExpressionKind::Cast { value: Box::new(value), target: Box::new(target), style })
    }

    fn built_in(&self, pair: &Pair) -> Result<ExpressionKind> {
        let value = built_in(first(pair.children())?.as_str()).ok_or_else(disagreement)?;
        let precision = pair.optional(Rule::number, |digits| self.fraction_digits(digits))?;
        Ok(ExpressionKind::BuiltIn { value, precision })
    }

    fn case(&self, pair: &Pair) -> Result<ExpressionKind> {
        let branch = |when: &Pair| {
            let mut parts = self.expressions(when)?.into_iter();
            Ok((first(&mut parts)?, first(&mut parts)?))
        };
        Ok(ExpressionKind::Case {
            operand: pair.optional(Rule::expression, |part| self.expression(part))?.map(Box::new),
            branches: pair.each(Rule::when, branch)?,
            otherwise: pair
                .optional(Rule::otherwise, |part| self.expression_in(part))?
                .map(Box::new),
        })
    }

    /// A function with keywords between its arguments.
    fn keyword_call(&self, pair: &Pair) -> Result<ExpressionKind> {
        Ok(match pair.as_rule() {
            Rule::extract => {
                let unit = first(pair.children().skip(2))?;
                let part = match unit.as_str().to_ascii_uppercase().as_str() {
                    "YEAR" => DatePart::Year,
                    "MONTH" => DatePart::Month,
                    "DAY" => DatePart::Day,
                    "HOUR" => DatePart::Hour,
                    "MINUTE" => DatePart::Minute,
                    "SECOND" => DatePart::Second,
                    "TIMEZONE_HOUR" => DatePart::ZoneHour,
                    _ => DatePart::ZoneMinute,
                };
                ExpressionKind::Extract { part, value: self.value_in(pair)? }
            }
            Rule::trim => {
                let sides = [
                    (Rule::kw_leading, TrimSide::Leading),
                    (Rule::kw_trailing, TrimSide::Trailing),
                ];
                let mut values = self.values(pair)?;
                ExpressionKind::Trim {
                    side: pair.choice(&sides).unwrap_or(TrimSide::Both),
                    value: Box::new(first(values.pop())?),
                    character: values.pop().map(Box::new),
                }
            }
            Rule::translate => ExpressionKind::Translate {
                value: self.value_in(pair)?,
                mapping: self.name_in(pair)?,
                with_error: pair.has(Rule::kw_error),
                check: pair.has(Rule::kw_translate_chk),
            },
            _ => call(self.name(&first(pair.children())?)?, self.values(pair)?),
        })
    }

    fn call(&self, pair: &Pair) -> Result<ExpressionKind> {
        let name = self.name(&pair.child(Rule::function_name)?)?;
        if let Some(star) = pair.find(Rule::star).filter(|_| !name.is("COUNT")) {
            return Err(self.mistake(&star, "only COUNT takes `*`", "name a column"));
        }
        let (mut arguments, mut order_by) = self.arguments(&name, pair)?;
        if let Some(argument) = pair.find(Rule::subquery_argument) {
            let kind = ExpressionKind::Subquery(self.query_in(&argument)?);
            arguments.push(Expression { kind, span: self.span(&argument) });
        }
        if let [_, Expression { kind: ExpressionKind::Column { table: None, name: end }, .. }] =
            &arguments[..]
            && name.is("PERIOD")
            && end.is("UNTIL_CHANGED")
        {
            return Ok(until_changed(arguments.swap_remove(0)));
        }
        for written in pair.all(Rule::order_by) {
            order_by.extend(self.order_by(&written)?);
        }
        Ok(ExpressionKind::Call(Box::new(Call {
            database: self.names(pair)?.pop(),
            name,
            arguments,
            order_by,
            distinct: pair.has(Rule::kw_distinct) || pair.has(Rule::kw_unique),
            ignore_nulls: pair.all(Rule::nulls_rule).any(|rule| rule.has(Rule::kw_ignore)),
            window: pair.optional(Rule::window, |window| self.window(window))?,
        })))
    }

    /// The arguments of a call, and the sort keys that an old window function has after them.
    fn arguments(&self, name: &Name, pair: &Pair) -> Result<(Vec<Expression>, Vec<OrderItem>)> {
        let old = OLD_WINDOW_FUNCTIONS.iter().find(|(known, _)| name.is(known));
        let first_key = old.filter(|_| !pair.has(Rule::window)).map_or(usize::MAX, |old| old.1);
        let (mut arguments, mut keys) = (Vec::new(), Vec::new());
        for (place, written) in pair.all(Rule::order_item).enumerate() {
            let mut item = self.order_item(&written)?;
            if place >= first_key {
                // These two put the greatest value first unless told otherwise. QUANTILE then
                // numbers from the far end.
                let ascending = written.has(Rule::kw_asc);
                item.descending |= name.is("RANK") && !ascending;
                if name.is("RANK") {
                    item.nulls_first.get_or_insert(false);
                }
                if name.is("QUANTILE") {
                    item.descending = ascending;
                }
                keys.push(item);
            } else if let Some(direction) = written.children().nth(1) {
                return Err(self.mistake(
                    &direction,
                    "this argument is no sort key",
                    "remove this",
                ));
            } else {
                arguments.push(item.value);
            }
        }
        Ok((arguments, keys))
    }

    fn window(&self, pair: &Pair) -> Result<Window> {
        let bound = |bound: &Pair| {
            let count = bound.optional(Rule::number, |count| self.whole_number(count))?;
            let directions = [
                (Rule::kw_preceding, FrameBound::Preceding(count)),
                (Rule::kw_following, FrameBound::Following(count)),
            ];
            Ok(bound.choice(&directions).unwrap_or(FrameBound::CurrentRow))
        };
        let frame = |frame: &Pair| {
            let mut bounds = frame.each(Rule::frame_bound, bound)?.into_iter();
            let start = first(&mut bounds)?;
            Ok(Frame { start, end: bounds.next().unwrap_or(FrameBound::CurrentRow) })
        };
        Ok(Window {
            partition_by: self.expressions(pair)?,
            order_by: pair
                .optional(Rule::order_by, |order| self.order_by(order))?
                .unwrap_or_default(),
            ties: pair.find(Rule::ties).and_then(|ties| {
                ties.choice(&[
                    (Rule::kw_low, Ties::Low),
                    (Rule::kw_high, Ties::High),
                    (Rule::kw_avg, Ties::Average),
                    (Rule::kw_dense, Ties::Dense),
                ])
            }),
            reset_when: pair.optional(Rule::reset, |reset| self.expression_in(reset))?,
            frame: pair.optional(Rule::frame, frame)?,
        })
    }
}

pub(super) fn call(name: Name, arguments: Vec<Expression>) -> ExpressionKind {
    let call = Call {
        database: None,
        name,
        arguments,
        order_by: Vec::new(),
        distinct: false,
        ignore_nulls: false,
        window: None,
    };
    ExpressionKind::Call(Box::new(call))
}

pub(super) fn until_changed(begin: Expression) -> ExpressionKind {
    call(Name { text: "PERIOD_UNTIL_CHANGED".to_owned(), span: begin.span }, vec![begin])
}

fn is_function(name: &Name) -> bool {
    AGGREGATES.iter().any(|known| name.is(known)) || Operator::named(&name.text).is_some()
}

fn is_ambiguous(conversion: &Pair) -> bool {
    conversion.find(Rule::type_phrase).is_some_and(|phrase| {
        AMBIGUOUS.iter().any(|word| word.eq_ignore_ascii_case(phrase.as_str().trim()))
    })
}

fn built_in(word: &str) -> Option<BuiltIn> {
    Some(match word.to_ascii_uppercase().as_str() {
        "DATE" | "CURRENT_DATE" => BuiltIn::Date,
        "TIME" => BuiltIn::Time,
        "CURRENT_TIME" => BuiltIn::CurrentTime,
        "CURRENT_TIMESTAMP" => BuiltIn::CurrentTimestamp,
        "USER" | "CURRENT_USER" => BuiltIn::User,
        "DATABASE" => BuiltIn::Database,
        "SESSION" => BuiltIn::Session,
        _ => return None,
    })
}
