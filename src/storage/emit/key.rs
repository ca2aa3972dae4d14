//! What stands for a value where DuckDB compares, groups or sorts it.

use super::column::instant;
use super::{data_type, literal};
use crate::value::{DataType, Decimal, TextRule, Value};

/// Longer SQL is never written twice, or nesting would double it at each level.
const REPEATABLE: usize = 300;

pub(super) fn key(sql: &str, data: &DataType, rule: TextRule) -> String {
    if data.is_zoned() {
        return instant(sql, data);
    }
    if !data.is_text() || rule == TextRule::Exact {
        return sql.to_owned();
    }
    // DuckDB's rtrim takes three times as long as all the rest, so a column is looked at first.
    let trimmed = if sql.contains(['(', '\'', ' ']) {
        format!("rtrim({sql}, ' ')")
    } else {
        format!("CASE WHEN suffix({sql}, ' ') THEN rtrim({sql}, ' ') ELSE {sql} END")
    };
    if rule == TextRule::CaseBlind { format!("upper({trimmed})") } else { trimmed }
}

/// The key of a value that is compared with one of type `other`.
///
/// DuckDB gives two decimals the greater of their scales, and fails on a number that then has too
/// many digits. Such a number is past every value of `other`, as the greatest that fits is.
pub(super) fn key_beside(sql: &str, data: &DataType, other: &DataType, rule: TextRule) -> String {
    let Some(scale) = crowding_scale(data, other).filter(|_| sql.len() <= REPEATABLE) else {
        return key(sql, data, rule);
    };
    let shared = DataType::Decimal { precision: Decimal::MAX_DIGITS, scale };
    let greatest = 10_i128.pow(Decimal::MAX_DIGITS.into()) - 1;
    let [high, low] = [greatest, -greatest]
        .map(|unscaled| literal(&Value::Decimal(Decimal { unscaled, scale }), &shared));
    format!(
        "coalesce(TRY_CAST({sql} AS {}), CASE sign({sql}) WHEN 1 THEN {high} WHEN -1 THEN {low} END)",
        data_type(&shared)
    )
}

/// The scale of `other`, if it leaves too few digits for the whole part of `own`.
pub(super) fn crowding_scale(own: &DataType, other: &DataType) -> Option<u8> {
    let stored = |data: &DataType| match data {
        DataType::Number { scale: None, .. } => {
            Some((Decimal::MAX_DIGITS, DataType::STORED_NUMBER_SCALE))
        }
        // DuckDB takes a small literal for an INTEGER, whatever its type here.
        DataType::ByteInt | DataType::SmallInt => DataType::Integer.digits(),
        data => data.digits(),
    };
    let ((precision, scale), (_, finer)) = (stored(own)?, stored(other)?);
    (precision - scale + finer > Decimal::MAX_DIGITS).then_some(finer)
}
