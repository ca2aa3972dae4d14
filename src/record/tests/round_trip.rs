//! Rows that are written read back the same.

use std::path::PathBuf;
use std::sync::Arc;

use super::{
    Row, any_encoding, any_pace, any_quoted_dialect, awkward_text, pick, read, strict_options,
};
use crate::record::{
    Dialect, Field, FieldForm, Format, Quotes, ReadOptions, WriteOptions, Writer, Writing,
};
use crate::value::calendar::{DAY, SECOND};
use crate::value::{Column, DataType, Decimal, IntervalType, IntervalUnit, Value, Zoned, period};

fn any_field(random: &mut fastrand::Rng, format: Format) -> Field {
    let interval = |leading, trailing, fraction| {
        DataType::Interval(IntervalType { leading, trailing, precision: 4, fraction })
    };
    let mut types = vec![
        DataType::Char { length: 6 },
        DataType::Date,
        DataType::Time { precision: 3, zoned: random.bool() },
        DataType::Timestamp { precision: pick(random, &[0, 6]), zoned: random.bool() },
        interval(IntervalUnit::Day, IntervalUnit::Second, 2),
        interval(IntervalUnit::Year, IntervalUnit::Month, 0),
    ];
    if format != Format::Text {
        types.extend(vec![DataType::VarChar { length: Some(6) }; 8]);
        types.extend([DataType::ByteInt, DataType::SmallInt, DataType::Integer, DataType::BigInt]);
        types.extend([2, 4, 9, 18, 38].map(|precision| DataType::Decimal { precision, scale: 2 }));
        types.extend([None, Some(2)].map(|scale| DataType::Number { precision: 38, scale }));
        types.extend([DataType::Float, DataType::Boolean, DataType::Clob { length: None }]);
        types.extend([DataType::Byte { length: 3 }, DataType::VarByte { length: Some(3) }]);
        let element = pick(
            random,
            &[DataType::Date, DataType::TIMESTAMP, DataType::Time { precision: 3, zoned: false }],
        );
        types.extend([DataType::Blob { length: None }, DataType::Period(element.into())]);
    }
    let data = pick(random, &types);
    let is_integer_date = data == DataType::Date && random.bool();
    let form = if is_integer_date { FieldForm::IntegerDate } else { FieldForm::Plain };
    Field { form, bytes_per_character: 3, ..Field::new("c", data.into()) }
}

fn any_value(random: &mut fastrand::Rng, data: &DataType, format: Format) -> Value<'static> {
    let days = random.i32(-700_000..2_900_000);
    let seconds = random.i64(0..86_400) * SECOND;
    let length = random.usize(..=6);
    match *data {
        DataType::Char { .. } if format == Format::Text => format!("é{length}").into(),
        _ if random.usize(..8) == 0 => Value::Null,
        DataType::Char { .. } => {
            awkward_text(random, length).trim_end_matches(' ').to_owned().into()
        }
        DataType::Boolean => Value::Boolean(random.bool()),
        DataType::ByteInt => Value::Integer(random.i8(..).into()),
        DataType::SmallInt => Value::Integer(random.i16(..).into()),
        DataType::Integer => Value::Integer(random.i32(..).into()),
        DataType::BigInt => Value::Integer(random.i64(..)),
        DataType::Float => Value::Float((random.f64() - 0.5) * 10_f64.powi(random.i32(-300..300))),
        DataType::Number { scale: None, .. } => Value::Decimal(
            Decimal { unscaled: random.i64(..).into(), scale: length as u8 }.normalized(),
        ),
        DataType::Decimal { precision, scale }
        | DataType::Number { precision, scale: Some(scale) } => {
            let most = 10_i128.pow(random.u32(..=u32::from(precision))) - 1;
            Value::Decimal(Decimal { unscaled: random.i128(-most..=most), scale })
        }
        DataType::Byte { .. } => Value::Bytes((0..3).map(|_| random.u8(..)).collect()),
        _ if data.is_bytes() => Value::Bytes((0..=length % 3).map(|_| random.u8(..)).collect()),
        DataType::Date => Value::Date(days),
        DataType::Time { zoned: true, .. } => {
            Value::ZonedTime(Zoned { utc: seconds + 125_000, offset: 330 })
        }
        DataType::Timestamp { zoned: true, .. } => {
            Value::ZonedTimestamp(Zoned { utc: i64::from(days) * DAY + seconds, offset: -180 })
        }
        DataType::Time { .. } => Value::Time(seconds + 125_000),
        DataType::Timestamp { .. } => Value::Timestamp(i64::from(days) * DAY + seconds),
        DataType::Interval(interval) if interval.in_months() => {
            Value::Interval(random.i64(-999..999))
        }
        DataType::Interval(_) => Value::Interval(random.i64(-99..99) * DAY + seconds + 250_000),
        DataType::Period(ref element) => {
            let [begin, end] = [(); 2].map(|()| any_value(random, element, format));
            period::join(&begin, &end, element).or(period::join(&end, &begin, element)).ok().into()
        }
        _ => awkward_text(random, length).into(),
    }
}

/// Writes `rows` in batches, and returns whether the writer warned of a loss.
fn write(path: PathBuf, options: &ReadOptions, rows: &[Row], random: &mut fastrand::Rng) -> bool {
    let write = WriteOptions {
        path,
        format: options.format,
        indicators: options.indicators,
        encoding: options.encoding,
        dialect: options.dialect.clone(),
        append: false,
        header: false,
        byte_order_mark: options.format.is_text() && random.bool(),
        trailing_delimiter: random.usize(..4) == 0,
        accepts_loss: false,
        size_limit: None,
        instances: 1,
    };
    let mut writer =
        Writer::create(&write, &options.fields, random.usize(1..3), Writing::default()).unwrap();
    for batch in rows.chunks(random.usize(1..6)) {
        let column = |(index, field): (usize, &Field)| {
            let mut column = Column::new(&field.value_type.data);
            batch.iter().for_each(|row| column.push(&row[index]));
            Arc::new(column)
        };
        writer.write(&options.fields.iter().enumerate().map(column).collect::<Vec<_>>()).unwrap();
    }
    let finished = writer.finish().unwrap();
    let warned = !finished.warnings.is_empty();
    finished.publish().unwrap();
    warned
}

#[test]
fn every_format_gives_back_the_rows_that_it_was_given() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..500 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let by_position: Vec<_> = Format::ALL.into_iter().filter(|it| !it.has_names()).collect();
        let format = if random.bool() { Format::Delimited } else { pick(random, &by_position) };
        let mut fields: Vec<_> =
            (0..random.usize(1..11)).map(|_| any_field(random, format)).collect();
        let dialect = match format {
            Format::Delimited => any_quoted_dialect(random),
            _ => Dialect::default(),
        };
        if format == Format::Text {
            // A line of nothing but blanks would be skipped.
            fields[0] = Field::new("c", DataType::Char { length: 3 }.into());
        }
        let encoding = any_encoding(random);
        if !format.is_text() {
            // Six characters take twelve bytes of UTF-16, and up to eighteen of UTF-8.
            fields.iter_mut().for_each(|field| field.bytes_per_character = 4);
        }
        let options = strict_options(fields, format, dialect, encoding);
        let mut any_row = || -> Row {
            options.fields.iter().map(|it| any_value(random, &it.value_type.data, format)).collect()
        };
        let rows: Vec<_> = (0..12).map(|_| any_row()).collect();

        let path = folder.path().join(pick(random, &["out", "out", "out", "out.gz", "out.zip"]));
        assert!(!write(path.clone(), &options, &rows, random), "seed {seed}");
        let seen = read(&path, &options, 0, any_pace(random));
        assert_eq!((seen.failure, seen.bad, seen.rows), (None, vec![], rows), "seed {seed}");
    }
}

#[test]
fn text_comes_back_unless_the_writer_warned() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    for seed in 0..500 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut dialect = any_quoted_dialect(random);
        let overlapping = |quotes| Quotes {
            open: "<<".into(),
            close: ">>".into(),
            escape: ">>".into(),
            ..quotes
        };
        dialect.quotes = dialect.quotes.filter(|_| seed % 3 == 0).map(overlapping);
        let fields = vec![Field::new("c", DataType::TEXT.into()); 2];
        let options = strict_options(fields, Format::Delimited, dialect, any_encoding(random));
        let rows = vec![vec![awkward_text(random, 3).into(), awkward_text(random, 3).into()]];
        if !write(path.clone(), &options, &rows, random) {
            assert_eq!(read(&path, &options, 0, any_pace(random)).rows, rows, "seed {seed}");
        }
    }
}
