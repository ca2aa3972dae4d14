//! Periods, held as `('2024-01-01', '2024-02-01')`, which sorts by beginning and then by end.

use super::format::{Years, read_iso};
use super::moment::Moment;
use super::{DataType, Fault, TextRule, Value, Zone, compare, display};

/// The period from `begin` up to `end`, which must be later. Both are of the type `element`.
///
/// Bounds with an offset are written in UTC, so that equal periods have equal text.
pub fn join(begin: &Value<'_>, end: &Value<'_>, element: &DataType) -> Result<String, Fault> {
    if compare(begin, end, TextRule::Exact).is_none_or(|order| order.is_ge()) {
        return Err(Fault::BadPeriod);
    }
    let text = |bound: &Value<'_>| {
        let bound = Moment::of(bound).ok_or(Fault::BadPeriod)?.moved_to(&Zone::UTC);
        Ok(display(&bound.value(element)?, &element.clone().into()))
    };
    Ok(format!("('{}', '{}')", text(begin)?, text(end)?))
}

/// The beginning and the end of a period that `join` wrote.
pub fn split(text: &str, element: &DataType) -> Result<[Value<'static>; 2], Fault> {
    read(text, element, &Zone::UTC)
}

/// The same of anyone's text, in which the quotes and the offsets are optional.
pub(super) fn read(
    text: &str,
    element: &DataType,
    zone: &Zone,
) -> Result<[Value<'static>; 2], Fault> {
    let inside = text.trim_matches(' ').strip_prefix('(').and_then(|text| text.strip_suffix(')'));
    let (begin, end) = inside.and_then(|text| text.split_once(',')).ok_or(Fault::BadPeriod)?;
    let bound = |text: &str| {
        let reading = read_iso(text.trim_matches([' ', '\'']), element).ok_or(Fault::BadPeriod)?;
        reading
            .value(element, Years::default(), zone)
            .map(|(value, _)| value)
            .ok_or(Fault::BadPeriod)
    };
    Ok([bound(begin)?, bound(end)?])
}
