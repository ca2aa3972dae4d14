//! Literals, and the keywords that stand for a value.

use super::binder::Binder;
use super::tree::{Expression, ExpressionKind};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::USER_NAME;
use crate::sql::syntax::ast;
use crate::value::{Conversion, DataType, Decimal, Fault, Purpose, TextRule, Type, Value};

/// Pintail has one session at a time.
const SESSION_NUMBER: i64 = 1;

/// NULL as written, which takes the type of whatever it meets.
pub(super) fn null() -> Expression {
    Expression::literal(Value::Null, DataType::Integer)
}

pub(super) fn text(text: &str) -> Expression {
    let length = Some(length_of(text.chars().count()));
    Expression::literal(text.to_owned().into(), DataType::VarChar { length })
}

/// In the narrowest type that holds it.
pub(super) fn integer(integer: i64) -> Expression {
    let data = match integer {
        -128..=127 => DataType::ByteInt,
        -32_768..=32_767 => DataType::SmallInt,
        -2_147_483_648..=2_147_483_647 => DataType::Integer,
        _ => DataType::BigInt,
    };
    Expression::literal(Value::Integer(integer), data)
}

pub(super) fn decimal(decimal: Decimal) -> Expression {
    let digits = decimal.unscaled.unsigned_abs().checked_ilog10().map_or(1, |log| log as u8 + 1);
    let data = DataType::Decimal { precision: digits.max(decimal.scale), scale: decimal.scale };
    Expression::literal(Value::Decimal(decimal), data)
}

/// `written` may have a minus sign.
pub(super) fn number(written: &str) -> Result<Expression> {
    if let Ok(whole) = written.parse() {
        return Ok(integer(whole));
    }
    let exact = (!written.contains(['e', 'E'])).then(|| Decimal::parse(written)).flatten();
    if let Some(exact) = exact {
        return Ok(decimal(exact));
    }
    match written.parse::<f64>() {
        Ok(float) if float.is_finite() && written.contains(['e', 'E', '.']) => {
            Ok(Expression::literal(Value::Float(float), DataType::Float))
        }
        _ => Err(Fault::Overflow.diagnostic().help("a number has at most 38 digits")),
    }
}

fn length_of(count: usize) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

impl Binder<'_> {
    pub fn literal(&self, literal: &ast::Literal) -> Result<Expression> {
        match literal {
            ast::Literal::Null => Ok(null()),
            ast::Literal::Number(written) => number(written),
            ast::Literal::Text(written) if self.settings.ansi => {
                let mut literal = text(written);
                literal.value_type.rule = TextRule::CaseSpecific;
                Ok(literal)
            }
            ast::Literal::Text(written) => Ok(text(written)),
            ast::Literal::Bytes(bytes) => {
                let data = DataType::VarByte { length: Some(length_of(bytes.len())) };
                Ok(Expression::literal(Value::Bytes(bytes.clone().into()), data))
            }
            ast::Literal::Date(written) => {
                let iso = Type { format: Some("YYYY-MM-DD".to_owned()), ..DataType::Date.into() };
                self.typed_literal(written, &iso)
            }
            ast::Literal::Time(written) => {
                let (precision, zoned) = clock_shape(written);
                self.typed_literal(written, &DataType::Time { precision, zoned }.into())
            }
            ast::Literal::Timestamp(written) => {
                let (precision, zoned) = clock_shape(written);
                self.typed_literal(written, &DataType::Timestamp { precision, zoned }.into())
            }
            ast::Literal::Interval { text, interval } => {
                self.typed_literal(text, &DataType::Interval(*interval).into())
            }
        }
    }

    fn typed_literal(&self, written: &str, to: &Type) -> Result<Expression> {
        let conversion = Conversion::new(&DataType::TEXT.into(), to, Purpose::Cast, self.settings)?;
        let (value, _) = conversion.apply(written.into()).map_err(Fault::diagnostic)?;
        Ok(Expression::literal(value.into_owned(), to.data.clone()))
    }

    pub fn built_in(&self, keyword: ast::BuiltIn, precision: Option<u8>) -> Result<Expression> {
        if precision.is_some_and(|digits| digits > 6) {
            return Err(Diagnostic::unsupported("more than 6 digits after the seconds"));
        }
        let data = match keyword {
            ast::BuiltIn::User => return Ok(text(USER_NAME)),
            ast::BuiltIn::Database => return Ok(text(&self.default_database)),
            ast::BuiltIn::Session => {
                return Ok(Expression::literal(Value::Integer(SESSION_NUMBER), DataType::Integer));
            }
            ast::BuiltIn::Date => DataType::Date,
            ast::BuiltIn::Time => DataType::Time { precision: 0, zoned: false },
            ast::BuiltIn::CurrentTime => {
                DataType::Time { precision: precision.unwrap_or(0), zoned: true }
            }
            ast::BuiltIn::CurrentTimestamp => {
                DataType::Timestamp { precision: precision.unwrap_or(6), zoned: true }
            }
        };
        Ok(Expression::new(ExpressionKind::Now(self.settings.current(&data)), data))
    }
}

/// How many digits follow the seconds, and whether a time zone does.
fn clock_shape(written: &str) -> (u8, bool) {
    let clock = written.split_once(':').map_or("", |(_, rest)| rest);
    let fraction = clock.split_once('.').map_or("", |(_, rest)| rest);
    let digits = fraction.bytes().take_while(u8::is_ascii_digit).take(6).count();
    (digits as u8, clock.contains(['+', '-']))
}
