//! Writes fixed-width records, in UTF-8.

use std::sync::Arc;

use super::encode::{Encoded, Refusal, row_count, spell};
use crate::record::layout::Width;
use crate::record::{Encoding, Field};
use crate::value::{Column, DataType, Value};

/// Widths count characters, or the bytes of UTF-8 if the schema says ADJUST UNICODE.
pub(super) fn encode(
    columns: &[Arc<Column>],
    fields: &[Field],
    widths: &[Width],
    encoding: Encoding,
) -> Result<Encoded, Refusal> {
    let is_adjusted = widths.iter().any(|width| width.bytes > width.characters);
    let by_bytes = is_adjusted && encoding == Encoding::UTF8;
    let full: usize = widths.iter().map(|width| width.bytes).sum();
    let mut encoded = Encoded::for_batch(columns);
    for row in 0..row_count(columns) {
        let line = encoded.bytes.len();
        for (index, ((column, field), width)) in columns.iter().zip(fields).zip(widths).enumerate()
        {
            let start = encoded.bytes.len();
            match column.get(row) {
                Value::Text(text) => encoded.bytes.extend_from_slice(text.as_bytes()),
                other => spell(&other, field, &mut encoded.bytes),
            }
            let text = String::from_utf8_lossy(&encoded.bytes[start..]);
            let (taken, room) = match by_bytes {
                true => (text.len(), width.bytes),
                false => (text.chars().count(), width.characters),
            };
            if text.contains(['\n', '\r']) {
                encoded.lose(index);
            }
            let Some(padding) = room.checked_sub(taken) else {
                let problem = format!("needs a width of {taken}, and has {room}");
                return Err(Refusal { row, field: index, problem, help: "widen it in the schema" });
            };
            let data = &field.value_type.data;
            match data {
                // A short line of the full length in bytes would be read as padded to bytes.
                DataType::VarChar { .. }
                    if index + 1 == fields.len()
                        && !by_bytes
                        && encoded.bytes.len() - line != full => {}
                _ => pad(&mut encoded.bytes, start, padding, data),
            }
        }
        encoded.bytes.push(b'\n');
        encoded.end_record();
    }
    Ok(encoded)
}

/// Adds blanks to the value at `start`: before an interval, and after anything else.
pub(super) fn pad(output: &mut Vec<u8>, start: usize, blanks: usize, data: &DataType) {
    output.resize(output.len() + blanks, b' ');
    if matches!(data, DataType::Interval(_)) {
        output[start..].rotate_right(blanks);
    }
}
