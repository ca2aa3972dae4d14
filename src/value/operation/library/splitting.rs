//! What the table functions do to one text.

use super::patterns::compiled;
use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{Any, Integer, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::{Fault, Value, display};

/// A list of parts is one text, with this before each of them.
pub const PART_MARK: char = '\u{1f}';
/// Inside a part, this and `0` stand for this, and this and `1` for the mark.
pub const PART_ESCAPE: char = '\u{1e}';

pub(in crate::value::operation) static TOKENS: Function =
    Function::new("STRTOK_SPLIT_TO_TABLE", &[Unpadded, Text], returns::text, |call| {
        let tokens = call.text(0).split(|character| call.text(1).contains(character));
        Ok(listed(tokens.filter(|token| !token.is_empty())))
    });

pub(in crate::value::operation) static PATTERN_PARTS: Function =
    Function::new("REGEXP_SPLIT_TO_TABLE", &[Unpadded, Text, Text], returns::text, |call| {
        let (text, mut parts, mut start) = (call.text(0), Vec::new(), 0);
        for found in compiled(call.text(1), call.text(2), false)?.find_iter(text) {
            let found = found.map_err(|_| Fault::BadPattern)?;
            if found.end() > start {
                parts.push(text.get(start..found.start()).ok_or(Fault::BadPattern)?);
                start = found.end();
            }
        }
        Ok(listed(parts.into_iter().chain((start < text.len()).then(|| &text[start..]))))
    })
    .requiring(2)
    .taking_nulls_after(2);

/// Of the line, the delimiter, the quote, the field's number, and how many fields there must be.
pub(in crate::value::operation) static CSV_FIELD: Function =
    Function::new("CSVLD", &[Unpadded, Text, Text, Integer, Integer], returns::text, csv_field)
        .taking_nulls_after(1);

/// Of the delimiter, the quote and the values.
pub(in crate::value::operation) static CSV_LINE: Function =
    Function::new("CSV", &[Text, Text, Any], returns::text, |call| {
        let quote = call.text(1);
        let fields = call.arguments.iter().zip(call.operation.argument_types()).skip(2);
        let fields = fields.map(|(value, value_type)| match value {
            Value::Null => String::new(),
            Value::Text(text) if !quote.is_empty() => {
                [quote, &text.replace(quote, &quote.repeat(2)), quote].concat()
            }
            _ => display(value, value_type),
        });
        Ok(fields.collect::<Vec<_>>().join(call.optional_text(0).unwrap_or(",")).into())
    })
    .repeating()
    .taking_nulls_after(0);

fn listed<'a>(parts: impl Iterator<Item = &'a str>) -> Value<'static> {
    let mut list = String::new();
    for part in parts {
        list.push(PART_MARK);
        for character in part.chars() {
            match character {
                PART_ESCAPE => list.extend([PART_ESCAPE, '0']),
                PART_MARK => list.extend([PART_ESCAPE, '1']),
                _ => list.push(character),
            }
        }
    }
    list.into()
}

fn csv_field(call: &Call<'_>) -> Evaluated {
    let (delimiter, quote) =
        (call.text(1).chars().next().unwrap_or(','), call.text(2).chars().next());
    let (mut characters, mut field) = (call.text(0).chars().peekable(), String::new());
    let (mut number, mut is_quoted) = (1, false);
    while let Some(character) = characters.next() {
        if Some(character) == quote && !(is_quoted && characters.next_if_eq(&character).is_some()) {
            is_quoted = !is_quoted;
        } else if character == delimiter && !is_quoted {
            number += 1;
        } else if number == call.integer(3) {
            field.push(character);
        }
    }
    if is_quoted || number != call.integer(4) {
        return Err(Fault::BadArgument);
    }
    Ok((!field.is_empty()).then_some(field).into())
}
