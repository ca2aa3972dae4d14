//! Bytes as text, and the digests of text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use md5::Md5;
use num_bigint::{BigInt, Sign};
use sha2::{Digest, Sha256};

use crate::value::operation::call::{Call, Evaluated, check_size};
use crate::value::operation::function::Parameter::{Bytes, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::operation::strings::bytes;
use crate::value::write::written;
use crate::value::{DataType, Fault, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("FROM_BYTES", &[Bytes, Text], |_| DataType::TEXT.into(), from_bytes),
    Function::new("TO_BYTES", &[Unpadded, Text], returns::bytes, to_bytes),
    Function::new("HASH_MD5", &[Unpadded], |_| DataType::Char { length: 32 }.into(), digest::<Md5>),
    Function::new(
        "HASH_SHA256",
        &[Unpadded],
        |_| DataType::Char { length: 64 }.into(),
        digest::<Sha256>,
    ),
];

enum Encoding {
    Ascii,
    Base64,
    /// A number in this base, which is negative if the first bit of the bytes is set.
    Number(u32),
}

impl Encoding {
    fn of(call: &Call<'_>, length: usize) -> Result<Self, Fault> {
        let name = call.text(1).trim().to_ascii_lowercase();
        match (name.as_str(), name.strip_prefix("base").map(str::parse::<u32>)) {
            ("ascii", _) => Ok(Self::Ascii),
            ("base64m", _) => Ok(Self::Base64),
            (_, Some(Ok(base @ 2..=36))) => {
                // In other bases the work grows with the square of the length.
                check_size(if base.is_power_of_two() {
                    length
                } else {
                    length.saturating_mul(256)
                })?;
                Ok(Self::Number(base))
            }
            _ => Err(Fault::BadFormat),
        }
    }
}

/// The bits of one digit. `None` unless the base is a power of two, in which leading zeros count.
fn digit_bits(base: u32) -> Option<usize> {
    base.is_power_of_two().then(|| base.ilog2() as usize)
}

fn from_bytes(call: &Call<'_>) -> Evaluated {
    let bytes = bytes(call.value(0));
    let text = match Encoding::of(call, bytes.len())? {
        Encoding::Ascii if !bytes.is_ascii() => return Err(Fault::BadArgument),
        Encoding::Ascii => String::from_utf8_lossy(bytes).into_owned(),
        Encoding::Base64 => STANDARD.encode(bytes),
        Encoding::Number(_) if bytes.is_empty() => String::new(),
        Encoding::Number(base) => {
            let number = BigInt::from_signed_bytes_be(bytes);
            let digits = number.to_str_radix(base).to_ascii_uppercase();
            let bits = digit_bits(base).filter(|_| number.sign() != Sign::Minus);
            let width = bits.map_or(0, |bits| (8 * bytes.len()).div_ceil(bits));
            "0".repeat(width.saturating_sub(digits.len())) + &digits
        }
    };
    Ok(text.into())
}

fn to_bytes(call: &Call<'_>) -> Evaluated {
    let text = call.text(0);
    let bytes = match Encoding::of(call, text.len())? {
        Encoding::Ascii => text.is_ascii().then(|| text.into()),
        Encoding::Base64 => STANDARD.decode(text.split_whitespace().collect::<String>()).ok(),
        Encoding::Number(_) if text.is_empty() => Some(Vec::new()),
        Encoding::Number(base) => number_as_bytes(text.trim_matches(' '), base),
    };
    Ok(Value::Bytes(bytes.ok_or(Fault::BadArgument)?.into()))
}

fn number_as_bytes(text: &str, base: u32) -> Option<Vec<u8>> {
    let number = BigInt::parse_bytes(text.as_bytes(), base).filter(|_| !text.contains('_'))?;
    let bytes = number.to_signed_bytes_be();
    let bits = digit_bits(base).filter(|_| !text.starts_with(['-', '+']));
    let zeros = bits.map_or(0, |bits| text.len() * bits / 8).saturating_sub(bytes.len());
    Some([vec![0; zeros], bytes].concat())
}

/// Of the text in CHARACTER SET LATIN, which is what Teradata's functions take.
fn digest<Hash: Digest>(call: &Call<'_>) -> Evaluated {
    let latin = call.text(0).chars().map(|character| u8::try_from(character).ok());
    let latin = latin.collect::<Option<Vec<u8>>>().ok_or(Fault::Untranslatable)?;
    let digest = Value::Bytes(Hash::digest(latin).to_vec().into());
    Ok(written(&digest, &returns::bytes(&[])).into())
}
