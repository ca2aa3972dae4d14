//! The one type in which values of several types meet.

use super::codes::TYPE_MISMATCH;
use super::{DataType, Decimal, IntervalType, TextRule, Type};
use crate::diagnostic::{Diagnostic, Result, number};

/// The type of a CASE or COALESCE with these results. Leave NULL literals out.
///
/// Teradata makes a date of a timestamp that stands beside one. Another client's keeps its time.
pub fn choice_type(types: &[Type]) -> Result<Type> {
    let has_date = types.iter().any(|it| it.data == DataType::Date);
    let cut = |it: &Type| match it.data {
        DataType::Timestamp { .. } if has_date && it.rule != TextRule::Exact => {
            DataType::Date.into()
        }
        _ => it.clone(),
    };
    common_type(&types.iter().map(cut).collect::<Vec<_>>())
}

/// The type that holds values of all these.
pub fn common_type(types: &[Type]) -> Result<Type> {
    let Some((first, others)) = types.split_first() else { return Ok(DataType::Integer.into()) };
    others.iter().try_fold(first.clone(), |left, right| {
        let data = common_data(&left, right).ok_or_else(|| {
            mismatch(
                format!("{} and {} values cannot be mixed", left.data, right.data),
                number::TYPE_MISMATCH_IN_CASE,
            )
        })?;
        let same_format = data == left.data && data == right.data && left.format == right.format;
        Ok(Type {
            data,
            rule: left.rule.max(right.rule),
            latin: left.latin && right.latin,
            for_lake: false,
            uppercase: false,
            format: left.format.filter(|_| same_format),
        })
    })
}

/// The type to which both sides of a comparison convert.
pub fn comparison_type(left: &Type, right: &Type) -> Result<Type> {
    let rule = left.rule.max(right.rule);
    let data = match (&left.data, &right.data) {
        (one, other) if one.is_text() && other.is_text() => DataType::TEXT,
        (text, _) if text.is_text() => return Ok(Type { rule, ..beside_text(right) }),
        (_, text) if text.is_text() => return Ok(Type { rule, ..beside_text(left) }),
        // Teradata drops the time of day when a timestamp meets a date.
        (DataType::Date, DataType::Timestamp { .. })
        | (DataType::Timestamp { .. }, DataType::Date) => DataType::Date,
        (DataType::Date, number) | (number, DataType::Date) if number.is_numeric() => {
            common_number(&DataType::Integer, number)
        }
        (DataType::Boolean, number) | (number, DataType::Boolean) if number.is_numeric() => {
            number.clone()
        }
        (DataType::Interval(interval), number) | (number, DataType::Interval(interval))
            if number.is_numeric() && interval.leading == interval.trailing =>
        {
            DataType::NUMBER
        }
        (one, other) => common_data(left, right).ok_or_else(|| {
            mismatch(format!("{one} cannot be compared with {other}"), number::INVALID_OPERATION)
        })?,
    };
    Ok(Type { rule, ..data.into() })
}

pub(super) fn mismatch(message: String, database_code: u16) -> Diagnostic {
    Diagnostic::error(&TYPE_MISMATCH, message).database_code(database_code)
}

/// The type as which text is read beside `other`, wide enough that reading loses nothing.
fn beside_text(other: &Type) -> Type {
    let data = match &other.data {
        exact if exact.is_exact() => return DataType::NUMBER.into(),
        bytes if bytes.is_bytes() => DataType::VarByte { length: None },
        &DataType::Time { zoned, .. } => DataType::Time { precision: 6, zoned },
        &DataType::Timestamp { zoned, .. } => DataType::Timestamp { precision: 6, zoned },
        data => data.clone(),
    };
    Type { format: other.format.clone().filter(|_| data.is_moment()), ..data.into() }
}

fn common_data(left: &Type, right: &Type) -> Option<DataType> {
    let (one, other) = (&left.data, &right.data);
    let longest = |one: Option<u32>, other: Option<u32>| Some(one?.max(other?));
    let precision = one.fraction_digits().max(other.fraction_digits());
    let zoned = one.is_zoned() || other.is_zoned();
    Some(match (one, other) {
        _ if one == other => one.clone(),
        _ if one.is_numeric() && other.is_numeric() => common_number(one, other),
        (DataType::Char { length: one }, DataType::Char { length: other }) => {
            DataType::Char { length: *one.max(other) }
        }
        _ if one.is_text() && other.is_text() => {
            DataType::VarChar { length: longest(one.length(), other.length()) }
        }
        _ if one.is_bytes() && other.is_bytes() => {
            DataType::VarByte { length: longest(one.length(), other.length()) }
        }
        (text, number) | (number, text) if text.is_text() && number.is_numeric() => DataType::TEXT,
        (text, _) if text.is_text() => beside_text(right).data,
        (_, text) if text.is_text() => beside_text(left).data,
        (DataType::Time { .. }, DataType::Time { .. }) => DataType::Time { precision, zoned },
        (
            DataType::Date | DataType::Timestamp { .. },
            DataType::Date | DataType::Timestamp { .. },
        ) => DataType::Timestamp { precision, zoned },
        (DataType::Date, integer) | (integer, DataType::Date) if integer.is_integer() => {
            DataType::Date
        }
        (DataType::Boolean, integer) | (integer, DataType::Boolean) if integer.is_integer() => {
            integer.clone()
        }
        (DataType::Interval(one), DataType::Interval(other)) => {
            DataType::Interval(common_interval(*one, *other)?)
        }
        (DataType::Period(one), DataType::Period(other)) => {
            let [one, other] = [one, other].map(|element| Type::from((**element).clone()));
            DataType::Period(Box::new(common_data(&one, &other)?))
        }
        _ => return None,
    })
}

fn common_number(one: &DataType, other: &DataType) -> DataType {
    let (Some((p1, s1)), Some((p2, s2))) = (one.digits(), other.digits()) else {
        return if one.is_exact() && other.is_exact() { DataType::NUMBER } else { DataType::Float };
    };
    if one.is_integer() && other.is_integer() {
        return if p1 >= p2 { one.clone() } else { other.clone() };
    }
    let scale = s1.max(s2);
    let precision = p1.saturating_sub(s1).max(p2.saturating_sub(s2)).saturating_add(scale);
    DataType::Decimal { precision: precision.min(Decimal::MAX_DIGITS), scale }
}

/// `None` if one counts months and the other days or less.
pub(super) fn common_interval(one: IntervalType, other: IntervalType) -> Option<IntervalType> {
    (one.in_months() == other.in_months()).then(|| IntervalType {
        leading: one.leading.min(other.leading),
        trailing: one.trailing.max(other.trailing),
        precision: one.precision.max(other.precision).max(IntervalType::MAX_PRECISION),
        fraction: one.fraction.max(other.fraction),
    })
}
