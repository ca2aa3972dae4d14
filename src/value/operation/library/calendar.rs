//! The calendar functions. A week begins on Sunday, and the calendar on 1900-01-01.

use crate::value::calendar::{Civil, checked_date, iso_week, start_of_months, weekday};
use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{Dated, Text};
use crate::value::operation::function::{Function, returns};
use crate::value::{Fault, Value};

/// 1900-01-01.
const FIRST_DAY: i64 = -25_567;

/// A function that gives a number for a day.
macro_rules! numbering {
    ($names:literal, $number:expr) => {
        Function::new($names, &[Dated], returns::integer, |call| {
            let number: fn(Day) -> i64 = $number;
            Ok(Value::Integer(number(Day::of(call))))
        })
    };
}

/// The same, where a second argument may name the ISO calendar.
macro_rules! numbering_or_iso {
    ($names:literal, $teradata:expr, $iso:expr) => {
        Function::new($names, &[Dated, Text], returns::integer, |call| {
            let number: fn(Day) -> i64 = if is_iso(call)? { $iso } else { $teradata };
            Ok(Value::Integer(number(Day::of(call))))
        })
        .requiring(1)
        .taking_nulls_after(1)
    };
}

/// A function that gives one day for another.
macro_rules! dating {
    ($name:literal, $date:ident($($argument:literal),+)) => {
        Function::new($name, &[Dated], returns::date, |call| Day::of(call).$date($($argument),+))
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    numbering!("TD_DAY_OF_WEEK DAY_OF_WEEK DAYOFWEEK", |day| day.weekday + 1),
    numbering!("TD_DAY_OF_MONTH DAY_OF_MONTH DAYOFMONTH DAYNUMBER_OF_MONTH", Day::of_month),
    numbering!("TD_DAY_OF_YEAR DAY_OF_YEAR DAYNUMBER_OF_YEAR", Day::of_year),
    numbering!("TD_DAY_OF_CALENDAR DAY_OF_CALENDAR DAYNUMBER_OF_CALENDAR", Day::of_calendar),
    numbering!("TD_WEEKDAY_OF_MONTH WEEKDAY_OF_MONTH DAYOCCURRENCE_OF_MONTH", |day| (day
        .of_month()
        + 6)
        / 7),
    numbering!("TD_WEEK_OF_MONTH WEEK_OF_MONTH WEEKNUMBER_OF_MONTH", |day| day
        .week(day.of_month())),
    numbering!("TD_WEEK_OF_YEAR WEEK_OF_YEAR WEEK", |day| day.week(day.of_year())),
    numbering!("TD_WEEK_OF_CALENDAR WEEK_OF_CALENDAR", |day| day.week(day.of_calendar())),
    numbering!("TD_MONTH_OF_QUARTER MONTH_OF_QUARTER", |day| (day.month() - 1) % 3 + 1),
    numbering!("TD_MONTH_OF_YEAR MONTH_OF_YEAR MONTHNUMBER_OF_YEAR MONTH", Day::month),
    numbering!("TD_MONTH_OF_CALENDAR MONTH_OF_CALENDAR", |day| (day.year() - 1900) * 12
        + day.month()),
    numbering!("TD_QUARTER_OF_YEAR QUARTER_OF_YEAR QUARTERNUMBER_OF_YEAR", Day::quarter),
    numbering!("TD_QUARTER_OF_CALENDAR QUARTER_OF_CALENDAR", |day| (day.year() - 1900) * 4
        + day.quarter()),
    numbering!("TD_YEAR_OF_CALENDAR YEAR_OF_CALENDAR YEAR", Day::year),
    numbering_or_iso!("DAYNUMBER_OF_WEEK", |day| day.weekday + 1, |day| (day.weekday + 6) % 7 + 1),
    numbering_or_iso!("WEEKNUMBER_OF_YEAR", |day| day.week(day.of_year()), |day| iso_week(
        day.days
    )
    .1
    .into()),
    numbering_or_iso!("YEARNUMBER_OF_CALENDAR", Day::year, |day| iso_week(day.days).0.into()),
    dating!("TD_SUNDAY", latest(0, 0)),
    dating!("TD_MONDAY", latest(1, 0)),
    dating!("TD_TUESDAY", latest(2, 0)),
    dating!("TD_WEDNESDAY", latest(3, 0)),
    dating!("TD_THURSDAY", latest(4, 0)),
    dating!("TD_FRIDAY", latest(5, 0)),
    dating!("TD_SATURDAY", latest(6, 0)),
    Function::new("TD_WEEK_BEGIN", &[Dated, Text], returns::date, |call| in_week(call, 0))
        .requiring(1)
        .taking_nulls_after(1),
    Function::new("TD_WEEK_END", &[Dated, Text], returns::date, |call| in_week(call, 6))
        .requiring(1)
        .taking_nulls_after(1),
    dating!("TD_MONTH_BEGIN", first_of(1)),
    dating!("TD_MONTH_END", last_of(1)),
    dating!("TD_QUARTER_BEGIN", first_of(3)),
    dating!("TD_QUARTER_END", last_of(3)),
    dating!("TD_YEAR_BEGIN", first_of(12)),
    dating!("TD_YEAR_END", last_of(12)),
];

/// The day that lies `offset` days into the week. An ISO week begins on Monday.
fn in_week(call: &Call<'_>, offset: i64) -> Evaluated {
    Day::of(call).latest(is_iso(call)?.into(), offset)
}

fn is_iso(call: &Call<'_>) -> Result<bool, Fault> {
    match call.optional_text(1).map(|name| name.trim().to_ascii_uppercase()).as_deref() {
        None | Some("TERADATA") => Ok(false),
        Some("ISO") => Ok(true),
        Some(_) => Err(Fault::BadArgument),
    }
}

#[derive(Clone, Copy)]
struct Day {
    days: i32,
    date: Civil,
    /// From 0 for Sunday.
    weekday: i64,
}

impl Day {
    fn of(call: &Call<'_>) -> Self {
        let days = call.moment(0).days;
        Self { days, date: Civil::from_days(days), weekday: weekday(days).into() }
    }

    fn year(self) -> i64 {
        self.date.year.into()
    }

    fn quarter(self) -> i64 {
        (self.month() + 2) / 3
    }

    fn month(self) -> i64 {
        self.date.month.into()
    }

    fn of_month(self) -> i64 {
        self.date.day.into()
    }

    fn of_year(self) -> i64 {
        self.date.day_of_year().into()
    }

    fn of_calendar(self) -> i64 {
        i64::from(self.days) - FIRST_DAY + 1
    }

    /// The week of a span whose day `number` this is. Days before its first Sunday are week 0.
    fn week(self, number: i64) -> i64 {
        (number + 6 - self.weekday).div_euclid(7)
    }

    /// `offset` days after the latest `weekday` that is not after this day.
    fn latest(self, weekday: i64, offset: i64) -> Evaluated {
        let back = (self.weekday - weekday).rem_euclid(7);
        checked_date(i64::from(self.days) - back + offset).map(Value::Date)
    }

    fn first_of(self, months: u32) -> Evaluated {
        start_of_months(self.date, months, 0).map(Value::Date).ok_or(Fault::BadDate)
    }

    fn last_of(self, months: u32) -> Evaluated {
        let last = Civil { month: self.date.month.next_multiple_of(months), ..self.date };
        Civil { day: last.month_length(), ..last }.to_days().map(Value::Date).ok_or(Fault::BadDate)
    }
}
