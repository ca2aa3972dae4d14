//! The pieces into which EXPAND ON cuts a period.
//!
//! Both functions take the period, the anchor's name, the interval or the anchor's time of day,
//! and 1 for ANCHOR PERIOD.

use std::ops::Range;

use super::periods::joined;
use crate::value::calendar::{Civil, DAY, HOUR, MINUTE, SECOND, WEEKDAY_NAMES, fraction_unit};
use crate::value::moment::Moment;
use crate::value::operation::call::Call;
use crate::value::operation::function::Parameter::{Any, Integer, Period, Text};
use crate::value::operation::function::{Function, returns};
use crate::value::{DataType, Fault, Value, period};

pub(in crate::value::operation) static COUNT: Function = Function::new(
    "EXPAND",
    &[Period, Text, Any, Integer],
    |_| DataType::BigInt.into(),
    |call| {
        let pieces = Expansion::of(call)?.pieces();
        Ok(Value::Integer(pieces.end - pieces.start))
    },
)
.taking_nulls_after(1);

/// The last argument counts the pieces from 1.
pub(in crate::value::operation) static PIECE: Function =
    Function::new("EXPAND_ON", &[Period, Text, Any, Integer, Integer], returns::first, |call| {
        let expansion = Expansion::of(call)?;
        let place = expansion.pieces().start + call.integer(4) - 1;
        let value = |point: i64| Moment::at(point).value(expansion.element);
        let end = match expansion.point(place + 1) {
            next if next > expansion.end && (!expansion.is_anchored || value(next).is_err()) => {
                expansion.end
            }
            next => next,
        };
        joined(call, &value(expansion.point(place))?, &value(end)?)
    })
    .taking_nulls_after(1);

#[derive(Clone, Copy)]
enum Step {
    Microseconds(i64),
    Months(i64),
}

/// 1970-01-01 was a Thursday.
const DAYS_TO_SUNDAY: i64 = 3;

/// The step, and by how many days the anchors lie after its multiples from 1970.
fn anchor(name: &str) -> Option<(Step, i64)> {
    let week = |day: i64| (Step::Microseconds(7 * DAY), DAYS_TO_SUNDAY + day);
    Some(match name.to_ascii_uppercase().as_str() {
        "ANCHOR_MILLISECOND" => (Step::Microseconds(1000), 0),
        "ANCHOR_SECOND" => (Step::Microseconds(SECOND), 0),
        "ANCHOR_MINUTE" => (Step::Microseconds(MINUTE), 0),
        "ANCHOR_HOUR" => (Step::Microseconds(HOUR), 0),
        "DAY" => (Step::Microseconds(DAY), 0),
        "WEEK_BEGIN" => week(0),
        "WEEK_END" => week(6),
        "MONTH_BEGIN" => (Step::Months(1), 0),
        "MONTH_END" => (Step::Months(1), -1),
        "QUARTER_BEGIN" => (Step::Months(3), 0),
        "QUARTER_END" => (Step::Months(3), -1),
        "YEAR_BEGIN" => (Step::Months(12), 0),
        "YEAR_END" => (Step::Months(12), -1),
        _ => week(WEEKDAY_NAMES.iter().position(|day| day.eq_ignore_ascii_case(name))? as i64),
    })
}

pub fn is_anchor(name: &str) -> bool {
    anchor(name).is_some()
}

/// Evenly spaced points, and a period. All are microseconds from 1970.
struct Expansion<'a> {
    element: &'a DataType,
    begin: i64,
    end: i64,
    step: Step,
    /// Point `n` lies `n` steps after `origin`, and then `shift` later.
    origin: i64,
    shift: i64,
    is_anchored: bool,
    by_overlap: bool,
}

impl<'a> Expansion<'a> {
    fn of(call: &'a Call<'_>) -> Result<Self, Fault> {
        let DataType::Period(element) = call.data_type(0) else { return Err(Fault::BadPeriod) };
        let [begin, end] = period::split(call.text(0), element)?
            .map(|bound| Moment::of(&bound).unwrap_or_default().microseconds());
        let grain = match **element {
            DataType::Date => DAY,
            _ => fraction_unit(element.fraction_digits()),
        };
        let name = call.text(1).to_ascii_uppercase();
        let (step, origin, shift) = match (anchor(&name), call.data_type(2)) {
            (Some((step, days)), _) => {
                let starts_day = name.starts_with("ANCHOR") || name.ends_with("BEGIN");
                let time = match Moment::of(call.value(2)) {
                    Some(time) if element.is_zoned() => time.utc(),
                    Some(time) => time.time,
                    None => {
                        if starts_day {
                            0
                        } else {
                            DAY - grain
                        }
                    }
                };
                (step, 0, days * DAY + time - time.rem_euclid(grain))
            }
            (None, DataType::Interval(units)) if units.in_months() => {
                (Step::Months(call.interval(2)), begin, 0)
            }
            (None, DataType::Interval(_)) => (Step::Microseconds(call.interval(2)), begin, 0),
            (None, _) => (Step::Microseconds(grain), begin, 0),
        };
        match step {
            Step::Microseconds(size) if size > 0 && size % grain == 0 => {}
            Step::Months(1..) => {}
            _ => return Err(Fault::BadArgument),
        }
        let (is_anchored, by_overlap) = (!name.is_empty(), call.integer(3) == 1);
        Ok(Self { element, begin, end, step, origin, shift, is_anchored, by_overlap })
    }

    fn point(&self, place: i64) -> i64 {
        self.shift
            + match self.step {
                Step::Microseconds(size) => self.origin + place * size,
                Step::Months(size) => {
                    let origin = Moment::at(self.origin);
                    let date = origin.civil().plus_months(place * size);
                    let days = date.and_then(|date| {
                        Civil { day: date.day.min(date.month_length()), ..date }.to_days()
                    });
                    // Outside the calendar, any moment beyond every period will do.
                    days.map_or(place.signum() * (i64::MAX / 2), |days| {
                        i64::from(days) * DAY + origin.time
                    })
                }
            }
    }

    /// The place of the first point that is not before `moment`.
    fn first_from(&self, moment: i64) -> i64 {
        const USUAL_MONTH: i64 = 146_097 * (DAY / 4800);
        let size = match self.step {
            Step::Microseconds(size) => size,
            Step::Months(months) => months * USUAL_MONTH,
        };
        let mut place = (moment - self.origin - self.shift).div_euclid(size) - 1;
        while self.point(place) < moment {
            place += 1;
        }
        place
    }

    fn pieces(&self) -> Range<i64> {
        let first = if self.by_overlap {
            self.first_from(self.begin + 1) - 1
        } else {
            self.first_from(self.begin)
        };
        first..self.first_from(self.end)
    }
}
