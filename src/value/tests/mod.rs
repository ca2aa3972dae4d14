//! Conversions by example, and seeded properties.

mod moments;
mod numbers;
mod properties;
mod texts;

use super::{Conversion, DataType, Purpose, Settings, Type, Value, Zone, display};

fn decimal(precision: u8, scale: u8) -> DataType {
    DataType::Decimal { precision, scale }
}

fn timestamp(precision: u8) -> DataType {
    DataType::Timestamp { precision, zoned: false }
}

fn formatted(data: DataType, format: &str) -> Type {
    Type { format: Some(format.into()), ..data.into() }
}

fn conversion(from: &Type, to: &Type, purpose: Purpose) -> Conversion {
    Conversion::new(from, to, purpose, &Settings { zone: Zone::UTC, ..Settings::default() })
        .unwrap()
}

/// The result and its alteration, or the fault.
fn outcome(value: Value<'_>, conversion: &Conversion) -> String {
    match conversion.apply(value) {
        Ok((value, None)) => display(&value, conversion.result_type()),
        Ok((value, Some(how))) => format!("{} {how:?}", display(&value, conversion.result_type())),
        Err(fault) => format!("{fault:?}"),
    }
}

/// Checks what each text becomes in a column of type `to`.
#[track_caller]
fn stores(to: impl Into<Type>, cases: &[(&str, &str)]) {
    let to = to.into();
    let conversion = conversion(&DataType::TEXT.into(), &to, Purpose::Store);
    for &(text, expected) in cases {
        assert_eq!(outcome(text.into(), &conversion), expected, "{text:?} as {to:?}");
    }
}

/// The value that `text` spells without a FORMAT, as text by the FORMAT of its type.
fn spelled(text: &str, from: impl Into<Type>, purpose: Purpose) -> String {
    let (from, text_type) = (from.into(), DataType::TEXT.into());
    let reading = conversion(&text_type, &from.data.clone().into(), Purpose::Store);
    outcome(reading.apply(text.into()).unwrap().0, &conversion(&from, &text_type, purpose))
}
