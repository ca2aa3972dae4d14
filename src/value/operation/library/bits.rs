//! Functions of the bits of integers and of bytes. Bit 0 is the lowest, which is in the last byte.

use crate::value::operation::call::Call;
use crate::value::operation::function::Parameter::{Bits, Integer};
use crate::value::operation::function::{Function, returns};
use crate::value::operation::strings::bytes;
use crate::value::{DataType, Fault, Type, Value};

/// A function of two values, bit by bit. Shorter bytes have zeros before them.
macro_rules! bitwise {
    ($name:literal, $operator:tt) => {
        Function::new($name, &[Bits; 2], widest, |call| {
            if let (Some(one), Some(other)) = (call.optional_integer(0), call.optional_integer(1)) {
                return Ok((one $operator other).into());
            }
            let (one, other) = (bits(call, 0), bits(call, 1));
            let at = |bits: &[bool], place| bits.get(place) == Some(&true);
            let places = 0..one.len().max(other.len());
            Ok(result(call, &places.map(|place| at(&one, place) $operator at(&other, place)).collect::<Vec<_>>()))
        })
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    bitwise!("BITAND", &),
    bitwise!("BITOR", |),
    bitwise!("BITXOR", ^),
    Function::new("BITNOT", &[Bits], returns::first, |call| {
        Ok(result(call, &bits(call, 0).iter().map(|bit| !bit).collect::<Vec<_>>()))
    }),
    Function::new("SHIFTLEFT", &[Bits, Integer], returns::first, |call| {
        let by = call.count(1)?;
        Ok(rearranged(call, |place, _| place.checked_sub(by)))
    }),
    Function::new("SHIFTRIGHT", &[Bits, Integer], returns::first, |call| {
        let by = call.count(1)?;
        Ok(rearranged(call, |place, _| place.checked_add(by)))
    }),
    Function::new("ROTATELEFT", &[Bits, Integer], returns::first, |call| {
        Ok(rotated_right(call, call.integer(1).saturating_neg()))
    }),
    Function::new("ROTATERIGHT", &[Bits, Integer], returns::first, |call| {
        Ok(rotated_right(call, call.integer(1)))
    }),
    Function::new("GETBIT", &[Bits, Integer], returns::integer, |call| {
        let bit = bits(call, 0).get(call.count(1)?).copied();
        Ok(Value::Integer(bit.ok_or(Fault::BadArgument)?.into()))
    }),
    Function::new("SETBIT", &[Bits, Integer, Integer], returns::first, |call| {
        let mut bits = bits(call, 0);
        *bits.get_mut(call.count(1)?).ok_or(Fault::BadArgument)? = bit(call, 2)?;
        Ok(result(call, &bits))
    })
    .requiring(2),
    Function::new("COUNTSET", &[Bits, Integer], returns::integer, |call| {
        let wanted = bit(call, 1)?;
        Ok(Value::Integer(bits(call, 0).iter().filter(|bit| **bit == wanted).count() as i64))
    })
    .requiring(1),
    Function::new("SUBBITSTR", &[Bits, Integer, Integer], returns::bytes, |call| {
        let (bits, first, length) = (bits(call, 0), call.count(1)?, call.count(2)?);
        let part = bits.get(first..).and_then(|rest| rest.get(..length));
        Ok(result(call, part.ok_or(Fault::BadArgument)?))
    }),
    Function::new("TO_BYTE", &[Integer], byte_type, |call| Ok(result(call, &bits(call, 0)))),
];

fn widest(arguments: &[Type]) -> Type {
    match arguments.iter().map(|argument| &argument.data).max_by_key(|data| data.digits()) {
        Some(integer) if arguments[0].data.is_integer() => integer.clone().into(),
        _ => returns::bytes(arguments),
    }
}

fn byte_type(arguments: &[Type]) -> Type {
    DataType::Byte { length: bit_width(&returns::first(arguments).data) / 8 }.into()
}

fn bit_width(integer: &DataType) -> u32 {
    integer.integer_range().map_or(0, |range| range.end().count_ones() + 1)
}

/// From the lowest. An integer has as many as its type.
fn bits(call: &Call<'_>, index: usize) -> Vec<bool> {
    let of = |number: i64, width: u32| (0..width).map(move |place| number >> place & 1 == 1);
    match call.value(index) {
        Value::Integer(integer) => of(*integer, bit_width(call.data_type(index))).collect(),
        value => bytes(value).iter().rev().flat_map(|byte| of((*byte).into(), 8)).collect(),
    }
}

/// The value of the result's type that has these bits.
fn result(call: &Call<'_>, bits: &[bool]) -> Value<'static> {
    let number =
        |bits: &[bool]| bits.iter().rev().fold(0_i64, |number, bit| number << 1 | i64::from(*bit));
    match bit_width(call.operation.result()) {
        0 => Value::Bytes(bits.chunks(8).rev().map(|byte| number(byte) as u8).collect()),
        width => Value::Integer(number(bits) << (64 - width) >> (64 - width)),
    }
}

/// `source` tells, from a place and the number of bits, which place its bit comes from.
fn rearranged(call: &Call<'_>, source: impl Fn(usize, usize) -> Option<usize>) -> Value<'static> {
    let bits = bits(call, 0);
    let bit = |place| source(place, bits.len()).and_then(|from| bits.get(from)) == Some(&true);
    result(call, &(0..bits.len()).map(bit).collect::<Vec<_>>())
}

fn rotated_right(call: &Call<'_>, by: i64) -> Value<'static> {
    rearranged(call, |place, width| Some((place + by.rem_euclid(width as i64) as usize) % width))
}

/// 0 or 1, and 1 if it is left out.
fn bit(call: &Call<'_>, index: usize) -> Result<bool, Fault> {
    match call.optional_integer(index) {
        None | Some(1) => Ok(true),
        Some(0) => Ok(false),
        Some(_) => Err(Fault::BadArgument),
    }
}
