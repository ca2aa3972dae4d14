//! Constants.

use super::operand::{call, until_changed};
use super::{Builder, Pair, Parts, disagreement, first, unquote};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{Expression, ExpressionKind, Literal};
use crate::value::IntervalType;

impl Builder<'_> {
    pub(super) fn literal(&self, pair: &Pair) -> Result<ExpressionKind> {
        Ok(ExpressionKind::Literal(match pair.as_rule() {
            Rule::kw_null => Literal::Null,
            Rule::number => Literal::Number(pair.as_str().replace(' ', "+")),
            Rule::text => Literal::Text(text(pair)),
            Rule::unicode_text => Literal::Text(self.unicode_text(pair)?),
            Rule::hexadecimal => return self.hexadecimal(pair),
            Rule::interval_literal => self.interval(pair)?,
            Rule::typed_literal if pair.has(Rule::kw_date) => Literal::Date(text(pair)),
            Rule::typed_literal if pair.has(Rule::kw_time) => Literal::Time(text(pair)),
            Rule::typed_literal if pair.has(Rule::kw_timestamp) => Literal::Timestamp(text(pair)),
            Rule::typed_literal => return self.period(pair),
            _ => return Err(disagreement()),
        }))
    }

    /// An escape is followed by four hexadecimal digits, by `+` and six, or by itself.
    fn unicode_text(&self, pair: &Pair) -> Result<String> {
        let escape = pair.find(Rule::text).and_then(|it| text(&it).chars().next()).unwrap_or('\\');
        let (written, mut result) = (text(pair), String::new());
        let mut rest = written.as_str();
        while let Some((plain, escaped)) = rest.split_once(escape) {
            let digits = if escaped.starts_with('+') { 1..7 } else { 0..4 };
            let coded = escaped
                .get(digits.clone())
                .and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
            let (character, length) = match coded {
                _ if escaped.starts_with(escape) => (escape, escape.len_utf8()),
                Some(character) => (character, digits.end),
                None => {
                    return Err(self.mistake(
                        pair,
                        "this escape stands for no character",
                        "follow it with four hexadecimal digits",
                    ));
                }
            };
            result.push_str(plain);
            result.push(character);
            rest = &escaped[length..];
        }
        Ok(result + rest)
    }

    fn interval(&self, pair: &Pair) -> Result<Literal> {
        let written = text(pair);
        let inner = written.trim();
        let digits = inner.trim_start_matches(['+', '-']);
        let outer_minus = pair.find(Rule::sign).is_some_and(|sign| sign.as_str() == "-");
        let sign = if outer_minus == inner.starts_with('-') { "" } else { "-" };
        let count = |text: &str, most: u8| {
            let digits = text.bytes().take_while(u8::is_ascii_digit).count();
            u8::try_from(digits).map_or(most, |digits| digits.min(most))
        };
        let interval = IntervalType {
            precision: count(digits, 4).max(1),
            fraction: digits.split_once('.').map_or(0, |(_, fraction)| count(fraction, 6)),
            ..self.interval_type(&pair.child(Rule::interval_units)?)?
        };
        Ok(Literal::Interval { text: format!("{sign}{digits}"), interval })
    }

    /// `PERIOD '(a, b)'` is the constructor on two constants.
    fn period(&self, pair: &Pair) -> Result<ExpressionKind> {
        let written = text(pair);
        let inner = written.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let Some((start, end)) = inner.and_then(|inner| inner.split_once(',')) else {
            let help = "write it like PERIOD '(2024-01-01, 2024-02-01)'";
            return Err(self.mistake(pair, "this is not a period", help));
        };
        let bound = |text: &str| {
            let text = text.trim().to_owned();
            let literal = match (text.contains(':'), text.contains(' ')) {
                (false, _) => Literal::Date(text),
                (true, false) => Literal::Time(text),
                (true, true) => Literal::Timestamp(text),
            };
            Expression { kind: ExpressionKind::Literal(literal), span: self.span(pair) }
        };
        if end.trim().eq_ignore_ascii_case("UNTIL_CHANGED") {
            return Ok(until_changed(bound(start)));
        }
        Ok(call(self.name(&first(pair.children())?)?, vec![bound(start), bound(end)]))
    }

    fn hexadecimal(&self, pair: &Pair) -> Result<ExpressionKind> {
        let written = pair.child(Rule::hexadecimal_digits)?.as_str().to_ascii_uppercase();
        let (digits, suffix) = written[1..].split_once("'X").ok_or_else(disagreement)?;
        let wrong = || {
            let help = "write two digits for each byte, and at most 16 for an integer";
            self.mistake(pair, "this hexadecimal constant has the wrong number of digits", help)
        };
        let units = |width: usize| {
            let unit = |at| u16::from_str_radix(digits.get(at..at + width)?, 16).ok();
            (0..digits.len()).step_by(width).map(unit).collect::<Option<Vec<_>>>().ok_or_else(wrong)
        };
        let unicode = pair
            .find(Rule::introducer)
            .is_some_and(|set| set.as_str().eq_ignore_ascii_case("_UNICODE"));
        let literal = if suffix.starts_with('B') {
            Literal::Bytes(units(2)?.into_iter().map(|byte| byte.to_le_bytes()[0]).collect())
        } else if suffix.starts_with('C') {
            Literal::Text(
                String::from_utf16(&units(if unicode { 4 } else { 2 })?).map_err(|_| wrong())?,
            )
        } else {
            let bytes = suffix.trim_start_matches('I').parse().unwrap_or(if digits.len() > 8 {
                8
            } else {
                4
            });
            let bits = u64::from_str_radix(digits, 16)
                .ok()
                .filter(|_| digits.len() <= 2 * bytes)
                .ok_or_else(wrong)?;
            // The top bit of the integer's own width is its sign.
            let unused = 64 - 8 * bytes;
            let integer = (bits << unused).cast_signed() >> unused;
            let kind = ExpressionKind::Literal(Literal::Number(integer.unsigned_abs().to_string()));
            if integer >= 0 {
                return Ok(kind);
            }
            return Ok(ExpressionKind::Negate(Box::new(Expression {
                kind,
                span: self.span(pair),
            })));
        };
        Ok(ExpressionKind::Literal(literal))
    }
}

/// The strings directly inside `pair`, which count as one.
pub(super) fn text(pair: &Pair) -> String {
    pair.all(Rule::string).map(|string| unquote(string.as_str(), "'")).collect()
}
