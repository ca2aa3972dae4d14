//! Functions of the bits of integers, and of bytes as text.

use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{Bytes, Integer, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::operation::strings::bytes;
use crate::value::write::written;
use crate::value::{DataType, Fault, Type, Value, parse_hexadecimal};

/// A function of two integers, bit by bit.
macro_rules! bitwise {
    ($name:literal, $operator:tt) => {
        Function::new($name, &[Integer; 2], widest, |call| {
            Ok((call.integer(0) $operator call.integer(1)).into())
        })
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    bitwise!("BITAND", &),
    bitwise!("BITOR", |),
    bitwise!("BITXOR", ^),
    Function::new("BITNOT", &[Integer], widest, |call| Ok((!call.integer(0)).into())),
    Function::new("SHIFTLEFT", &[Integer; 2], returns::first, |call| {
        Ok(signed(call, unsigned(call).unbounded_shl(bit_count(call)?)))
    }),
    Function::new("SHIFTRIGHT", &[Integer; 2], returns::first, |call| {
        Ok(signed(call, unsigned(call).unbounded_shr(bit_count(call)?)))
    }),
    Function::new("GETBIT", &[Integer; 2], returns::integer, |call| {
        Ok(Value::Integer((unsigned(call) & bit(call)? != 0).into()))
    }),
    Function::new("SETBIT", &[Integer; 3], returns::first, |call| match call.optional_integer(2) {
        None | Some(1) => Ok(signed(call, unsigned(call) | bit(call)?)),
        Some(0) => Ok(signed(call, unsigned(call) & !bit(call)?)),
        Some(_) => Err(Fault::BadArgument),
    })
    .requiring(2),
    Function::new("COUNTSET", &[Integer], returns::integer, |call| {
        Ok(Value::Integer(unsigned(call).count_ones().into()))
    }),
    Function::new("FROM_BYTES", &[Bytes, Text], |_| DataType::TEXT.into(), from_bytes),
    Function::new(
        "TO_BYTES",
        &[Unpadded, Text],
        |_| DataType::VarByte { length: None }.into(),
        to_bytes,
    ),
];

fn widest(integers: &[Type]) -> Type {
    let types = integers.iter().map(|integer| integer.data.clone());
    types.max_by_key(DataType::digits).unwrap_or(DataType::Integer).into()
}

/// The bits of an `i64` that the first argument's type lacks.
fn spare_bits(call: &Call<'_>) -> u32 {
    call.data_type(0).integer_range().map_or(0, |range| range.end().leading_zeros() - 1)
}

fn unsigned(call: &Call<'_>) -> u64 {
    call.integer(0).cast_unsigned() & u64::MAX >> spare_bits(call)
}

fn signed(call: &Call<'_>, bits: u64) -> Value<'static> {
    Value::Integer((bits << spare_bits(call)).cast_signed() >> spare_bits(call))
}

fn bit_count(call: &Call<'_>) -> Result<u32, Fault> {
    call.integer(1).try_into().map_err(|_| Fault::BadArgument)
}

/// The bit that the second argument names, from 0 for the lowest.
fn bit(call: &Call<'_>) -> Result<u64, Fault> {
    let place = Some(bit_count(call)?).filter(|place| *place < 64 - spare_bits(call));
    place.map(|place| 1 << place).ok_or(Fault::BadArgument)
}

/// Whether the second argument names `base16`. The only other encoding is `ascii`.
fn is_hexadecimal(call: &Call<'_>) -> Result<bool, Fault> {
    match call.text(1).trim().to_ascii_lowercase().as_str() {
        "base16" => Ok(true),
        "ascii" => Ok(false),
        _ => Err(Fault::BadFormat),
    }
}

fn from_bytes(call: &Call<'_>) -> Evaluated {
    if is_hexadecimal(call)? {
        return Ok(written(call.value(0), &call.data_type(0).clone().into()).into());
    }
    let text = str::from_utf8(bytes(call.value(0))).ok().filter(|text| text.is_ascii());
    Ok(text.ok_or(Fault::BadArgument)?.to_owned().into())
}

fn to_bytes(call: &Call<'_>) -> Evaluated {
    let text = call.text(0);
    let bytes = if is_hexadecimal(call)? {
        parse_hexadecimal(text).ok_or(Fault::BadBytes)?
    } else {
        text.is_ascii().then(|| text.into()).ok_or(Fault::BadArgument)?
    };
    Ok(Value::Bytes(bytes.into()))
}
