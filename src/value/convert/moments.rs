//! Conversion between dates, times and timestamps.

use crate::value::calendar::truncate_fraction;
use crate::value::fault::ValueResult;
use crate::value::moment::Moment;
use crate::value::{Alteration, DataType, Fault, Settings, Value, Zone};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct MomentChange {
    /// The day on which a time falls.
    today: i32,
    pub zone: Zone,
}

impl MomentChange {
    pub fn new(from: &DataType, settings: &Settings) -> Self {
        Self { today: settings.today(), zone: settings.zone_for(from) }
    }

    pub fn apply(&self, value: &Value<'_>, to: &DataType) -> ValueResult<Value<'static>> {
        let given = Moment::of(value).ok_or(Fault::BadTimestamp)?;
        let mut moment = given.held_as(to, &self.zone);
        if *to == DataType::Date {
            let dropped = (moment.time != 0).then_some(Alteration::TimeDropped);
            return Ok((Value::Date(moment.days), dropped));
        }
        if matches!(value, Value::Time(_) | Value::ZonedTime(_)) {
            moment.days = self.today;
        }
        let time = truncate_fraction(moment.time, to.fraction_digits());
        let alteration = match given.offset {
            Some(_) if given.offset != moment.offset => Some(Alteration::MovedToOtherZone),
            _ => (time != moment.time).then_some(Alteration::FractionDropped),
        };
        Ok((Moment { time, ..moment }.value(to)?, alteration))
    }
}
