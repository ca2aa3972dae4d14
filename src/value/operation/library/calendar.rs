//! The calendar functions, in Teradata's three calendars. Each begins on 1900-01-01.

use crate::value::calendar::{Civil, DAY, checked_date, fraction_unit, weekday};
use crate::value::moment::Moment;
use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{Any, Dated, Text};
use crate::value::operation::function::{Function, returns};
use crate::value::{DataType, Fault, Value};

/// 1900-01-01, a Monday.
const FIRST_DAY: i64 = -25_567;

/// A function that gives a number for a day.
macro_rules! numbering {
    ($names:literal, $number:expr) => {
        Function::new($names, &[Dated, Text], returns::integer, |call| {
            let number: fn(Day) -> i64 = $number;
            Ok(Value::Integer(number(Day::new(call.moment(0).days, Calendar::of(call)?))))
        })
        .requiring(1)
        .taking_nulls_after(1)
    };
}

/// A function that gives the beginning or the end of the span in which a day lies.
macro_rules! bounding {
    ($name:literal, $edge:ident, $span:expr) => {
        Function::new($name, &[Dated, Text, Any], returns::first, |call| {
            bound(call, Edge::$edge, $span)
        })
        .requiring(1)
        .taking_nulls_after(1)
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    numbering!("TD_DAY_OF_WEEK DAY_OF_WEEK DAYOFWEEK DAYNUMBER_OF_WEEK", |day| day
        .number_in(Span::Week)),
    numbering!("TD_DAY_OF_MONTH DAY_OF_MONTH DAYOFMONTH DAYNUMBER_OF_MONTH", |day| day
        .number_in(MONTH)),
    numbering!("TD_DAY_OF_YEAR DAY_OF_YEAR DAYNUMBER_OF_YEAR", |day| day.number_in(YEAR)),
    numbering!("TD_DAY_OF_CALENDAR DAY_OF_CALENDAR DAYNUMBER_OF_CALENDAR", |day| day
        .number_in(Span::All)),
    numbering!("TD_WEEKDAY_OF_MONTH WEEKDAY_OF_MONTH DAYOCCURRENCE_OF_MONTH", Day::occurrence),
    numbering!("TD_WEEK_OF_MONTH WEEK_OF_MONTH WEEKNUMBER_OF_MONTH", |day| day.week_in(MONTH)),
    numbering!("WEEKNUMBER_OF_QUARTER", |day| day.week_in(QUARTER)),
    numbering!("TD_WEEK_OF_YEAR WEEK_OF_YEAR WEEKNUMBER_OF_YEAR WEEK", |day| day.week_in(YEAR)),
    numbering!("TD_WEEK_OF_CALENDAR WEEK_OF_CALENDAR WEEKNUMBER_OF_CALENDAR", |day| day
        .week_in(Span::All)),
    numbering!("TD_MONTH_OF_QUARTER MONTH_OF_QUARTER MONTHNUMBER_OF_QUARTER", |day| day.months % 3
        + 1),
    numbering!("TD_MONTH_OF_YEAR MONTH_OF_YEAR MONTHNUMBER_OF_YEAR MONTH", |day| day.months % 12
        + 1),
    numbering!("TD_MONTH_OF_CALENDAR MONTH_OF_CALENDAR MONTHNUMBER_OF_CALENDAR", |day| day
        .of_calendar(1)),
    numbering!("TD_QUARTER_OF_YEAR QUARTER_OF_YEAR QUARTERNUMBER_OF_YEAR QUARTER", |day| day
        .months
        % 12
        / 3
        + 1),
    numbering!("TD_QUARTER_OF_CALENDAR QUARTER_OF_CALENDAR QUARTERNUMBER_OF_CALENDAR", |day| day
        .of_calendar(3)),
    numbering!("TD_YEAR_OF_CALENDAR YEAR_OF_CALENDAR YEARNUMBER_OF_CALENDAR YEAR", |day| day
        .months
        / 12),
    bounding!("TD_SUNDAY", Begin, Span::WeekFrom(0)),
    bounding!("TD_MONDAY", Begin, Span::WeekFrom(1)),
    bounding!("TD_TUESDAY", Begin, Span::WeekFrom(2)),
    bounding!("TD_WEDNESDAY", Begin, Span::WeekFrom(3)),
    bounding!("TD_THURSDAY", Begin, Span::WeekFrom(4)),
    bounding!("TD_FRIDAY", Begin, Span::WeekFrom(5)),
    bounding!("TD_SATURDAY", Begin, Span::WeekFrom(6)),
    bounding!("TD_WEEK_BEGIN", Begin, Span::Week),
    bounding!("TD_WEEK_END", End, Span::Week),
    bounding!("TD_MONTH_BEGIN", Begin, MONTH),
    bounding!("TD_MONTH_END", End, MONTH),
    bounding!("TD_QUARTER_BEGIN", Begin, QUARTER),
    bounding!("TD_QUARTER_END", End, QUARTER),
    bounding!("TD_YEAR_BEGIN", Begin, YEAR),
    bounding!("TD_YEAR_END", End, YEAR),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Calendar {
    /// Weeks begin on Sunday, and the days before a span's first are its week 0.
    Teradata,
    /// Weeks begin on Monday, and each belongs whole to the month of its Thursday.
    Iso,
    /// Weeks are counted from the first day of the year, or of the span.
    Compatible,
}

impl Calendar {
    fn of(call: &Call<'_>) -> Result<Self, Fault> {
        match call.optional_text(1).map(|name| name.trim().to_ascii_uppercase()).as_deref() {
            None | Some("TERADATA") => Ok(Self::Teradata),
            Some("ISO") => Ok(Self::Iso),
            Some("COMPATIBLE") => Ok(Self::Compatible),
            Some(_) => Err(Fault::BadArgument),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Span {
    Week,
    /// A week that begins on this weekday, from 0 for Sunday.
    WeekFrom(i64),
    Months(i64),
    All,
}

const MONTH: Span = Span::Months(1);
const QUARTER: Span = Span::Months(3);
pub(super) const YEAR: Span = Span::Months(12);

enum Edge {
    Begin,
    End,
}

/// For a timestamp, the third argument is the time at which days begin.
fn bound(call: &Call<'_>, edge: Edge, span: Span) -> Evaluated {
    let result = call.operation.result();
    let day_start = match (call.data_type(2), result) {
        _ if call.value(2).is_null() => 0,
        (DataType::Time { .. }, DataType::Timestamp { .. }) => call.moment(2).time,
        _ => return Err(Fault::BadArgument),
    };
    let moment = call.moment(0);
    let day = Day::new(moment.days - i32::from(moment.time < day_start), Calendar::of(call)?);
    let [first, next] = day.bounds(span);
    if *result == DataType::Date {
        return checked_date(if let Edge::Begin = edge { first } else { next - 1 })
            .map(Value::Date);
    }
    let local = match edge {
        Edge::Begin => first.saturating_mul(DAY),
        Edge::End => {
            next.saturating_mul(DAY).saturating_sub(fraction_unit(result.fraction_digits()))
        }
    };
    Moment { offset: moment.offset, ..Moment::at(local.saturating_add(day_start)) }.value(result)
}

#[derive(Clone, Copy)]
pub(super) struct Day {
    days: i64,
    calendar: Calendar,
    /// Its month in the calendar, counted from January of the year 0.
    months: i64,
}

impl Day {
    pub fn new(days: i32, calendar: Calendar) -> Self {
        let thursday = days.saturating_add(3 - (weekday(days) as i32 + 6) % 7);
        let date = Civil::from_days(if calendar == Calendar::Iso { thursday } else { days });
        Self {
            days: days.into(),
            calendar,
            months: i64::from(date.year) * 12 + i64::from(date.month) - 1,
        }
    }

    /// The first day of the span that holds this one, and that of the next span.
    pub fn bounds(self, span: Span) -> [i64; 2] {
        match (span, self.calendar) {
            (Span::Week, Calendar::Teradata) => self.bounds(Span::WeekFrom(0)),
            (Span::Week, Calendar::Iso) => self.bounds(Span::WeekFrom(1)),
            (Span::Week, Calendar::Compatible) => {
                let [new_year, next_year] = self.bounds(YEAR);
                let first = self.days - (self.days - new_year) % 7;
                [first, next_year.min(first + 7)]
            }
            (Span::WeekFrom(weekday), _) => {
                let first = latest(weekday, self.days);
                [first, first + 7]
            }
            (Span::Months(count), _) => {
                let first = self.months - self.months.rem_euclid(count);
                [first, first + count].map(|month| self.start_of(month))
            }
            (Span::All, _) => [FIRST_DAY, i64::MAX],
        }
    }

    fn start_of(self, month: i64) -> i64 {
        // Each 400 years are alike, which brings any year among those that `Civil` knows.
        let (cycles, month) = (month.div_euclid(4800) - 1, month.rem_euclid(4800) + 4800);
        let first = Civil { year: (month / 12) as i32, month: (month % 12) as u32 + 1, day: 1 };
        let first = i64::from(first.to_days().unwrap_or_default()) + cycles * 146_097;
        if self.calendar == Calendar::Iso { latest(1, first + 3) } else { first }
    }

    /// From 1.
    fn number_in(self, span: Span) -> i64 {
        self.days - self.bounds(span)[0] + 1
    }

    /// How often its weekday has come in its month.
    fn occurrence(self) -> i64 {
        (self.number_in(MONTH) + 6) / 7
    }

    fn week_in(self, span: Span) -> i64 {
        let last =
            if self.calendar == Calendar::Teradata { latest(0, self.days) } else { self.days };
        (last - self.bounds(span)[0]).div_euclid(7) + 1
    }

    /// The number of its span of so many months, from 1 in 1900.
    fn of_calendar(self, months: i64) -> i64 {
        (self.months - 1900 * 12).div_euclid(months) + 1
    }
}

/// The last day up to `days` that is this weekday, from 0 for Sunday.
fn latest(weekday: i64, days: i64) -> i64 {
    days - (days + 4 - weekday).rem_euclid(7)
}
