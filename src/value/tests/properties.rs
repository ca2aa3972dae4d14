use std::borrow::Cow;
use std::hash::{DefaultHasher, Hasher};

use super::{conversion, decimal, formatted, timestamp};
use crate::value::calendar::Civil;
use crate::value::write::written;
use crate::value::{
    Column, Conversion, DataType, Decimal, Operand, Operation, Operator, Purpose, Settings,
    TextRule, Type, Value, fold, hash_key, same_key,
};

/// One of `samples`, with up to two characters changed, added or dropped.
fn near(random: &mut fastrand::Rng, samples: &[&str]) -> String {
    let mut text: Vec<char> = random.choice(samples).unwrap().chars().collect();
    for _ in 0..random.usize(..3) {
        let at = random.usize(..=text.len());
        let other = random.choice("001235699 -+.,/:TEé".chars().collect::<Vec<_>>());
        text.splice(
            at..text.len().min(at + random.usize(..2)),
            other.filter(|_| random.u8(..4) > 0),
        );
    }
    text.into_iter().collect()
}

fn types() -> Vec<Type> {
    let plain = [
        DataType::ByteInt,
        DataType::Integer,
        DataType::BigInt,
        DataType::Float,
        DataType::NUMBER,
        DataType::Number { precision: 6, scale: Some(1) },
        decimal(2, 2),
        decimal(6, 0),
        decimal(9, 2),
        decimal(38, 20),
        DataType::Date,
        DataType::Time { precision: 2, zoned: false },
        timestamp(0),
        DataType::Timestamp { precision: 6, zoned: true },
        DataType::Char { length: 4 },
        DataType::VarChar { length: Some(12) },
        DataType::TEXT,
    ];
    let others = [
        formatted(decimal(9, 2), "9(7)V99"),
        formatted(decimal(9, 2), "9(7)S"),
        formatted(DataType::Date, "YYYY-DD-MM"),
        formatted(DataType::Date, "DD/MM/YYYY"),
        formatted(DataType::Date, "YYYYMMDD"),
        formatted(timestamp(3), "DD.MM.YYBHH:MI:SS.S(F)"),
        Type { uppercase: true, latin: true, ..DataType::Char { length: 9 }.into() },
    ];
    plain.map(Type::from).into_iter().chain(others).collect()
}

/// Converts `column` at once and a value at a time, and checks that both agree.
fn convert_both_ways(column: &Column, conversion: &Conversion) -> Column {
    let whole = conversion.apply_column(column);
    let (mut faults, mut alterations) = (Vec::new(), Vec::new());
    for row in 0..column.len() {
        let (value, alteration) = conversion.apply(column.get(row)).unwrap_or_else(|fault| {
            faults.push((row as u32, fault));
            (Value::Null, None)
        });
        alterations.extend(alteration.map(|alteration| (row as u32, alteration)));
        assert_eq!(whole.column.get(row), value, "{:?} by {conversion:?}", column.get(row));
    }
    assert_eq!((whole.faults, whole.alterations), (faults, alterations), "{conversion:?}");
    whole.column
}

#[test]
fn a_column_converts_as_its_values_do() {
    let samples = [
        "0",
        "-127",
        "99.99",
        ".05",
        "2147483647",
        "-9223372036854775808",
        "1234567.891",
        "0.000000000000000001",
        "2024-02-29",
        "0001-01-01",
        "12/11/2021",
        "20211112",
        "23:59:59.99",
        "2021-11-12 23:59:59",
        "9999-12-31T00:00:00.123456",
        "12.11.21 10:00:00.5",
        "abc  ",
    ];
    let random = &mut fastrand::Rng::with_seed(1);
    let mut texts = Column::new(&DataType::TEXT);
    (0..1500).for_each(|_| texts.push(&near(random, &samples).into()));
    texts.push(&Value::Null);
    let text = DataType::TEXT.into();
    for first in types() {
        convert_both_ways(&texts, &conversion(&text, &first, Purpose::Compare));
        let typed = convert_both_ways(&texts, &conversion(&text, &first, Purpose::Store));
        let present = (0..typed.len() as u32).filter(|&row| !typed.nulls()[row as usize]);
        let typed = typed.take(&present.take(100).chain([1500]).collect::<Vec<_>>());
        for second in types() {
            for purpose in [Purpose::Store, Purpose::Cast, Purpose::Postfix, Purpose::Compare] {
                if let Ok(it) = Conversion::new(&first, &second, purpose, &Settings::default()) {
                    convert_both_ways(&typed, &it);
                }
            }
        }
    }
}

#[test]
fn a_number_cast_to_text_reads_back_the_same() {
    let random = &mut fastrand::Rng::with_seed(2);
    let text = DataType::TEXT.into();
    for _ in 0..2000 {
        let precision = random.u8(1..=38);
        let scale = random.u8(..=precision);
        let most = 10_i128.pow(random.u32(..=u32::from(precision))) - 1;
        let value = Value::Decimal(Decimal { unscaled: random.i128(-most..=most), scale });
        let number = decimal(precision, scale).into();
        let (spelled, _) = conversion(&number, &text, Purpose::Cast).apply(value.clone()).unwrap();
        assert_eq!(conversion(&text, &number, Purpose::Store).apply(spelled), Ok((value, None)));
    }
}

#[test]
fn the_writer_spells_digits_as_rust_does() {
    let random = &mut fastrand::Rng::with_seed(4);
    for _ in 0..5000 {
        let most = 10_i128.pow(random.u32(..=38)) - 1;
        let unscaled =
            random.choice([random.clone().i128(-most..=most), most, most / 10 + 1]).unwrap();
        let number = Decimal { unscaled, scale: random.u8(..=38) };
        let expected = match number.to_string() {
            text if text.trim_start_matches('-').starts_with("0.") => text.replacen('0', "", 1),
            text => text,
        };
        assert_eq!(written(&Value::Decimal(number), &decimal(38, number.scale).into()), expected);
        let integer = unscaled as i64;
        assert_eq!(written(&integer.into(), &DataType::BigInt.into()), integer.to_string());
    }
}

#[test]
fn the_calendar_agrees_with_jiff() {
    let epoch = jiff::civil::date(1970, 1, 1);
    for days in (-719_162..=2_932_896).step_by(97).chain(10_000..12_000) {
        let date = epoch + jiff::Span::new().days(days);
        let (year, month, day) = (date.year().into(), date.month() as u32, date.day() as u32);
        let civil = Civil { year, month, day };
        assert_eq!((Civil::from_days(days), civil.to_days()), (civil, Some(days)));
    }
}

#[test]
fn equal_keys_fold_and_hash_alike() {
    let hash = |value: &Value<'_>, rule| {
        let mut hasher = DefaultHasher::new();
        hash_key(value, rule, &mut hasher);
        hasher.finish()
    };
    let random = &mut fastrand::Rng::with_seed(3);
    let samples = ["straße", "STRAẞE", "Customer-z@{ ", "CUSTOMER-Z@{", "ıé", "IÉ"];
    for _ in 0..5000 {
        let rule = random.choice([TextRule::CaseBlind, TextRule::CaseSpecific, TextRule::Exact]);
        let (rule, left, right) = (rule.unwrap(), near(random, &samples), near(random, &samples));
        let same = fold(&left, rule) == fold(&right, rule);
        let (left, right) = (left.into(), right.into());
        assert_eq!(same_key(&left, &right, rule), same, "{left:?} {right:?}");
        assert_eq!(hash(&left, rule) == hash(&right, rule), same, "{left:?} {right:?}");
    }
    let seven = Value::Decimal(Decimal { unscaled: 700, scale: 2 });
    assert_eq!(hash(&seven, TextRule::Exact), hash(&Value::Integer(7), TextRule::Exact));
}

#[test]
fn a_column_of_floats_is_computed_as_its_values_are() {
    let (random, mut faults) = (&mut fastrand::Rng::with_seed(4), 0);
    let floats = [0.0, 1.0, -1.0, 0.1, -2.5, 1e300, -1e-300, f64::NAN].map(Value::Float);
    let any_operand = |random: &mut fastrand::Rng| {
        let mut value =
            || floats.get(random.usize(..=floats.len())).cloned().unwrap_or(Value::Null);
        let mut column = Column::new(&DataType::Float);
        (0..2).for_each(|_| column.push(&value()));
        let constant = Operand::Constant(value());
        if random.bool() { constant } else { Operand::Varying(Cow::Owned(column)) }
    };
    for operator in [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide] {
        let types = [DataType::Float.into(), DataType::Float.into()];
        let operation = Operation::resolve(operator, &types, &Settings::default()).unwrap();
        for _ in 0..200 {
            let operands = [any_operand(random), any_operand(random)];
            let each = |row| operation.apply(&operands.each_ref().map(|it| it.get(row)));
            let each = each(0).and_then(|first| Ok([first, each(1)?]));
            let whole = operation.apply_columns(&operands, 2);
            let whole = whole.map(|column| [0, 1].map(|row| column.get(row).into_owned()));
            // Unlike `==`, this tells -0 from 0.
            assert_eq!(format!("{whole:?}"), format!("{each:?}"));
            faults += usize::from(each.is_err());
        }
    }
    assert!((100..500).contains(&faults), "{faults}");
}
