//! Rows as JSON Lines.

use std::sync::Arc;

use serde::de::IgnoredAny;

use super::encode::row_count;
use crate::record::Field;
use crate::value::calendar::{checked_date, checked_timestamp};
use crate::value::{Column, DataType, Value, display};

/// An object and a line end for each row, and where each line ends.
pub(in crate::record) fn lines(columns: &[Arc<Column>], fields: &[Field]) -> (Vec<u8>, Vec<usize>) {
    let key = |(index, field): (usize, &Field)| {
        let mut key = vec![if index == 0 { b'{' } else { b',' }];
        string(&field.name, &mut key);
        key.push(b':');
        key
    };
    let keys: Vec<Vec<u8>> = fields.iter().enumerate().map(key).collect();
    let (mut bytes, mut ends) = (Vec::new(), Vec::new());
    for row in 0..row_count(columns) {
        for ((column, field), key) in columns.iter().zip(fields).zip(&keys) {
            bytes.extend_from_slice(key);
            write(&column.get(row), field, &mut bytes);
        }
        bytes.extend_from_slice(b"}\n");
        ends.push(bytes.len());
    }
    (bytes, ends)
}

fn write(value: &Value<'_>, field: &Field, output: &mut Vec<u8>) {
    let spelled = || display(value, &field.value_type);
    match value {
        Value::Null => output.extend_from_slice(b"null"),
        Value::Integer(integer) => {
            output.extend_from_slice(itoa::Buffer::new().format(*integer).as_bytes())
        }
        Value::Float(float) if !float.is_finite() => string(&float.to_string(), output),
        Value::Boolean(_) | Value::Decimal(_) | Value::Float(_) => output.extend(spelled().bytes()),
        // In valid JSON, a line end can stand only between tokens.
        Value::Text(text)
            if field.value_type.data == DataType::Json
                && serde_json::from_str::<IgnoredAny>(text).is_ok() =>
        {
            output.extend(text.bytes().filter(|byte| !matches!(byte, b'\n' | b'\r')));
        }
        Value::Text(text) => string(text, output),
        // These come only as the bad records of a Parquet file.
        Value::Date(days) if checked_date((*days).into()).is_err() => {
            string(&format!("day {days} after 1970"), output)
        }
        Value::Timestamp(time) if checked_timestamp(*time).is_err() => {
            string(&format!("microsecond {time} after 1970"), output)
        }
        _ => string(&spelled(), output),
    }
}

fn string(text: &str, output: &mut Vec<u8>) {
    // Writing to memory cannot fail.
    let _ = serde_json::to_writer(output, text);
}
