//! The string operators that SQL gives a syntax of their own.

use std::borrow::Cow;
use std::ops::Range;

use super::call::{Call, Evaluated};
use super::function::Parameter::{Bytes, Integer, Text, Unpadded};
use super::function::{Function, returns};
use super::{Operator, TrimSide};
use crate::value::text::{is_latin, split_at_character, upper};
use crate::value::{DataType, Fault, TextRule, Type, Value};

/// An argument in capitals, if the arguments compare without case.
pub(super) fn with_case_rule<'a>(call: &'a Call<'_>, index: usize) -> Cow<'a, str> {
    let text = call.text(index);
    if call.rule() == TextRule::CaseBlind { upper(text) } else { Cow::Borrowed(text) }
}

/// The position, from 1, of the character at a byte offset; 0 for none.
pub(super) fn position_at(text: &str, offset: Option<usize>) -> Value<'static> {
    Value::Integer(offset.map_or(0, |offset| text[..offset].chars().count() as i64 + 1))
}

pub(super) fn position(call: &Call<'_>, text: usize, sought: usize) -> Value<'static> {
    let text = with_case_rule(call, text);
    position_at(&text, text.find(&*with_case_rule(call, sought)))
}

fn of_bytes(arguments: &[Type]) -> bool {
    arguments.first().is_some_and(|first| first.data.is_bytes())
}

pub(super) fn bytes<'a>(value: &'a Value<'_>) -> &'a [u8] {
    if let Value::Bytes(bytes) = value { bytes } else { &[] }
}

pub(super) fn concatenation(arguments: &[Type]) -> &'static Function {
    static OF_TEXT: Function = Function::new("||", &[Text], joined_type, |call| {
        Ok(call.arguments.iter().filter_map(Value::as_text).collect::<String>().into())
    })
    .repeating();
    static OF_BYTES: Function = Function::new("||", &[Bytes], joined_type, |call| {
        Ok(Value::Bytes(call.arguments.iter().flat_map(bytes).copied().collect()))
    })
    .repeating();
    if of_bytes(arguments) { &OF_BYTES } else { &OF_TEXT }
}

fn joined_type(arguments: &[Type]) -> Type {
    let length = arguments.iter().try_fold(0_u32, |sum, next| sum.checked_add(next.data.length()?));
    let rule = arguments.iter().map(|argument| argument.rule).max().unwrap_or_default();
    let bytes = of_bytes(arguments);
    let data = if bytes { DataType::VarByte { length } } else { DataType::VarChar { length } };
    Type { rule, ..data.into() }
}

pub(super) fn trim(side: TrimSide, arguments: &[Type]) -> &'static Function {
    static PADDED: Function =
        Function::new("TRIM", &[Text; 2], returns::part, trimmed).requiring(1);
    static UNPADDED: Function = Function::new("TRIM", &[Unpadded], returns::part, trimmed);
    if arguments.len() == 1 && side != TrimSide::Leading { &UNPADDED } else { &PADDED }
}

impl TrimSide {
    #[inline]
    pub(super) fn trim(self, text: &str, character: char) -> &str {
        match self {
            TrimSide::Leading => text.trim_start_matches(character),
            TrimSide::Trailing => text.trim_end_matches(character),
            TrimSide::Both => text.trim_matches(character),
        }
    }
}

fn trimmed(call: &Call<'_>) -> Evaluated {
    match (call.operation.operator, call.optional_text(1).map_or(Ok(' '), str::parse)) {
        (Operator::Trim(side), Ok(character)) => {
            Ok(side.trim(call.text(0), character).to_owned().into())
        }
        _ => Err(Fault::BadArgument),
    }
}

pub(super) fn substring(arguments: &[Type]) -> &'static Function {
    static OF_TEXT: Function =
        Function::new("SUBSTR", &[Text, Integer, Integer], returns::part, part_of_text)
            .requiring(2);
    // Without a length it ends where a CHAR's padding begins.
    static REST: Function =
        Function::new("SUBSTR", &[Unpadded, Integer], returns::part, part_of_text);
    static OF_BYTES: Function =
        Function::new("SUBSTR", &[Bytes, Integer, Integer], returns::part, |call| {
            let (part, all) = (part(call)?, bytes(call.value(0)));
            Ok(Value::Bytes(all.iter().skip(part.start).take(part.len()).copied().collect()))
        })
        .requiring(2);
    match arguments.len() {
        _ if of_bytes(arguments) => &OF_BYTES,
        2 => &REST,
        _ => &OF_TEXT,
    }
}

fn part_of_text(call: &Call<'_>) -> Evaluated {
    let part = part(call)?;
    let (_, rest) = split_at_character(call.text(0), part.start);
    Ok(split_at_character(rest, part.len()).0.to_owned().into())
}

/// The positions, from 0, that SUBSTR keeps. A start before the first uses up length.
fn part(call: &Call<'_>) -> Result<Range<usize>, Fault> {
    let start = call.integer(1).saturating_sub(1);
    let end = match call.optional_integer(2) {
        Some(..0) => return Err(Fault::BadArgument),
        length => length.map_or(i64::MAX, |length| start.saturating_add(length)),
    };
    Ok(start.max(0) as usize..end.max(0) as usize)
}

pub(super) static POSITION: Function =
    Function::new("POSITION", &[Text; 2], returns::integer, |call| Ok(position(call, 1, 0)));

pub(super) static TRANSLATE: Function =
    Function::new("TRANSLATE", &[Text], returns::part, |call| {
        let text = call.text(0);
        match call.operation.operator {
            Operator::Translate { to_latin: true, with_error: true } => {
                Ok(text.replace(|character| !is_latin(character), "\u{1a}").into())
            }
            Operator::Translate { to_latin: true, .. } if !text.chars().all(is_latin) => {
                Err(Fault::Untranslatable)
            }
            _ => Ok(text.to_owned().into()),
        }
    });

pub(super) static TRANSLATE_CHECK: Function =
    Function::new("TRANSLATE_CHK", &[Text], returns::integer, |call| {
        let to_latin = call.operation.operator == Operator::TranslateCheck { to_latin: true };
        let lacking =
            |character| if to_latin { !is_latin(character) } else { character == '\u{1a}' };
        Ok(position_at(call.text(0), call.text(0).find(lacking)))
    });
