//! Functions that move or round dates, and those that make intervals.

use super::calendar::{Calendar, Day, YEAR};
use crate::value::calendar::{
    Civil, DAY, HOUR, MINUTE, SECOND, WEEKDAY_NAMES, checked_date, start_of_months, weekday,
};
use crate::value::decimal::Rounding;
use crate::value::moment::Moment;
use crate::value::numeral::digits_of;
use crate::value::operation::arithmetic::interval;
use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{Dated, Integer, Number, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::{DataType, Decimal, Fault, IntervalType, IntervalUnit, Value};

const fn widest_interval(leading: IntervalUnit, trailing: IntervalUnit) -> DataType {
    let precision = IntervalType::MAX_PRECISION;
    DataType::Interval(IntervalType { leading, trailing, precision, fraction: 6 })
}

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("ADD_MONTHS", &[Dated, Integer], returns::first, |call| add_months(call, false)),
    Function::new("OADD_MONTHS", &[Dated, Integer], returns::date, |call| {
        add_months(call, is_last(call.moment(0).civil()))
    }),
    Function::new("LAST_DAY", &[Dated], returns::date, |call| {
        let date = call.moment(0).civil();
        on_day(call, Civil { day: date.month_length(), ..date })
    }),
    Function::new("NEXT_DAY", &[Dated, Text], returns::date, next_day),
    Function::new("MONTHS_BETWEEN", &[Dated; 2], returns::number, months_between),
    Function::new(
        "NUMTODSINTERVAL",
        &[Number, Text],
        |_| widest_interval(IntervalUnit::Day, IntervalUnit::Second).into(),
        count_to_interval,
    ),
    Function::new(
        "NUMTOYMINTERVAL",
        &[Number, Text],
        |_| widest_interval(IntervalUnit::Year, IntervalUnit::Month).into(),
        count_to_interval,
    ),
    Function::new(
        "TO_DSINTERVAL",
        &[Unpadded],
        |_| widest_interval(IntervalUnit::Day, IntervalUnit::Second).into(),
        text_to_interval,
    ),
    Function::new(
        "TO_YMINTERVAL",
        &[Unpadded],
        |_| widest_interval(IntervalUnit::Year, IntervalUnit::Month).into(),
        text_to_interval,
    ),
];

fn is_last(date: Civil) -> bool {
    date.day == date.month_length()
}

/// The first argument on another day, as the result type.
fn on_day(call: &Call<'_>, date: Civil) -> Evaluated {
    let days = date.to_days().ok_or(Fault::BadDate)?;
    Moment { days, ..call.moment(0) }.value(call.operation.result())
}

fn add_months(call: &Call<'_>, to_last_day: bool) -> Evaluated {
    let date = call.moment(0).civil().plus_months(call.integer(1)).ok_or(Fault::BadDate)?;
    let last = date.month_length();
    on_day(call, Civil { day: if to_last_day { last } else { date.day.min(last) }, ..date })
}

fn next_day(call: &Call<'_>) -> Evaluated {
    let name = call.text(1).trim().get(..3).ok_or(Fault::BadArgument)?;
    let wanted = WEEKDAY_NAMES.iter().position(|known| known[..3].eq_ignore_ascii_case(name));
    let days = call.moment(0).days;
    let ahead = (wanted.ok_or(Fault::BadArgument)? as i64 + 6 - i64::from(weekday(days))) % 7 + 1;
    checked_date(i64::from(days) + ahead).map(Value::Date)
}

/// Whole between the same day, or the last days, of two months. Otherwise a month has 31 days.
fn months_between(call: &Call<'_>) -> Evaluated {
    const MONTH: i128 = 31 * DAY as i128;
    let (later, earlier) = (call.moment(0), call.moment(1));
    let (to, from) = (later.civil(), earlier.civil());
    let months =
        i128::from(to.year - from.year) * 12 + i128::from(to.month) - i128::from(from.month);
    let rest = match i64::from(to.day) - i64::from(from.day) {
        days if days == 0 || (is_last(to) && is_last(from)) => 0,
        days => days * DAY + later.time - earlier.time,
    };
    let all = Decimal { unscaled: months * MONTH + i128::from(rest), scale: 0 };
    let quotient = all.quotient(Decimal { unscaled: MONTH, scale: 0 }, Decimal::MAX_DIGITS);
    call.number(quotient.ok_or(Fault::DivisionByZero)?)
}

fn count_to_interval(call: &Call<'_>) -> Evaluated {
    let DataType::Interval(result) = call.operation.result() else {
        return Err(Fault::BadArgument);
    };
    let named = |unit: &IntervalUnit| unit.to_string().eq_ignore_ascii_case(call.text(1).trim());
    let unit = result.units().find(named).ok_or(Fault::BadArgument)?;
    let (count, _) =
        digits_of(call.value(0))?.floating(Decimal::MAX_DIGITS).ok_or(Fault::Overflow)?;
    let amount = count.product(unit.size().into()).round(0, Rounding::HalfAway);
    interval(call, amount.and_then(|(amount, _)| amount.try_into().ok()))
}

/// Reads an interval as SQL writes it, or as ISO 8601 does: `P2Y6M`, `-P3DT4H30M`.
fn text_to_interval(call: &Call<'_>) -> Evaluated {
    let DataType::Interval(result) = *call.operation.result() else {
        return Err(Fault::BadArgument);
    };
    let text = call.text(0).trim_matches(' ');
    if !text.contains('P') {
        return result.read(text).map(|(amount, _)| Value::Interval(amount));
    }
    let span: jiff::Span = text.parse().map_err(|_| Fault::BadInterval)?;
    let months = i64::from(span.get_years()) * 12 + i64::from(span.get_months());
    if result.in_months() {
        return interval(call, Some(months));
    }
    if months != 0 {
        return Err(Fault::BadInterval);
    }
    let days = i64::from(span.get_weeks()) * 7 + i64::from(span.get_days());
    let parts = [
        (days, DAY),
        (span.get_hours().into(), HOUR),
        (span.get_minutes(), MINUTE),
        (span.get_seconds(), SECOND),
        (span.get_milliseconds(), 1000),
        (span.get_microseconds(), 1),
    ];
    interval(
        call,
        parts
            .iter()
            .try_fold(0_i64, |sum, (count, size)| sum.checked_add(count.checked_mul(*size)?)),
    )
}

/// TRUNC or ROUND of a date or a timestamp to the unit that the second argument names.
pub(super) fn rounded_date(call: &Call<'_>, nearest: bool) -> Evaluated {
    let moment = call.moment(0);
    let (date, today) = (moment.civil(), i64::from(moment.days));
    let of_months = |months: u32, late: bool| {
        let start = |later| start_of_months(date, months, later).ok_or(Fault::BadDate);
        Ok(i64::from(start(i64::from(nearest && late))?))
    };
    let of_week = |elapsed: u32| {
        let late = i64::from(elapsed) * DAY + moment.time >= 84 * HOUR;
        Ok(today - i64::from(elapsed) + if nearest && late { 7 } else { 0 })
    };
    let of_day = |half: i64| Ok(today + i64::from(nearest && moment.time + half >= DAY));
    let unit = match call.value(1) {
        Value::Null => "DD".to_owned(),
        unit => unit.as_text().ok_or(Fault::BadFormat)?.trim().to_ascii_uppercase(),
    };
    let days = match unit.as_str() {
        "YYYY" | "SYYYY" | "YEAR" | "SYEAR" | "YYY" | "YY" | "Y" => of_months(12, date.month > 6),
        "CC" | "SCC" => {
            let year = (date.year - 1 + if nearest { 50 } else { 0 }) / 100 * 100 + 1;
            Civil { year, month: 1, day: 1 }.to_days().map(i64::from).ok_or(Fault::BadDate)
        }
        "IYYY" | "IYY" | "IY" | "I" => {
            let [first, next] = Day::new(moment.days, Calendar::Iso).bounds(YEAR);
            Ok(if nearest && date.month > 6 && today - first > 7 { next } else { first })
        }
        "Q" => of_months(3, ((date.month - 1) % 3, date.day) >= (1, 16)),
        "MM" | "MON" | "MONTH" | "RM" => of_months(1, date.day > 15),
        "WW" => of_week((date.day_of_year() - 1) % 7),
        "W" => of_week((date.day - 1) % 7),
        "IW" => of_week((weekday(moment.days) + 6) % 7),
        "D" | "DY" | "DAY" => of_week(weekday(moment.days)),
        "DD" | "DDD" | "J" => of_day(12 * HOUR),
        "HH" | "HH12" | "HH24" => of_day(30 * MINUTE),
        "MI" => of_day(30 * SECOND),
        _ => Err(Fault::BadFormat),
    };
    checked_date(days?).map(Value::Date)
}
