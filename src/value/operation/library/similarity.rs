//! How alike two texts are.

use crate::value::operation::call::{Call, Evaluated, check_size};
use crate::value::operation::function::Parameter::{Integer, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::{Fault, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("SOUNDEX", &[Unpadded], returns::text, soundex),
    Function::new(
        "EDITDISTANCE",
        &[Unpadded, Unpadded, Integer, Integer, Integer, Integer],
        returns::integer,
        edit_distance,
    )
    .requiring(2),
    Function::new("NGRAM", &[Unpadded, Unpadded, Integer, Integer], returns::integer, shared_parts)
        .requiring(3),
];

/// The characters of both texts. The work is the product of their lengths.
fn both(call: &Call<'_>) -> Result<[Vec<char>; 2], Fault> {
    check_size(call.text(0).len().saturating_mul(call.text(1).len()))?;
    Ok([0, 1].map(|index| call.text(index).chars().collect()))
}

fn edit_distance(call: &Call<'_>) -> Evaluated {
    let [from, to] = both(call)?;
    let cost = |index| {
        let cost = u32::try_from(call.optional_integer(index).unwrap_or(1));
        cost.map(i64::from).map_err(|_| Fault::BadArgument)
    };
    let (insert, delete, replace, swap) = (cost(2)?, cost(3)?, cost(4)?, cost(5)?);
    // The costs of reaching each beginning of `to`, from the last two beginnings of `from`.
    let (mut before, mut last) =
        (Vec::new(), Vec::from_iter((0..=to.len() as i64).map(|n| n * insert)));
    for (i, old) in from.iter().enumerate() {
        let mut costs = vec![last[0] + delete];
        for (j, new) in to.iter().enumerate() {
            let kept = last[j] + if old == new { 0 } else { replace };
            let mut least = kept.min(last[j + 1] + delete).min(costs[j] + insert);
            if i > 0 && j > 0 && (from[i - 1], *old) == (*new, to[j - 1]) {
                least = least.min(before[j - 1] + swap);
            }
            costs.push(least);
        }
        before = std::mem::replace(&mut last, costs);
    }
    Ok(Value::Integer(i32::try_from(last[to.len()]).map_err(|_| Fault::Overflow)?.into()))
}

/// How many runs of n characters the texts share, each matched once, perhaps within a distance.
fn shared_parts(call: &Call<'_>) -> Evaluated {
    let [one, other] = both(call)?;
    let Ok(length @ 1..) = call.count(2) else { return Ok(Value::Integer(0)) };
    let reach = call.optional_integer(3).map_or(Ok(usize::MAX), |_| call.count(3))?;
    let mut unmatched: Vec<_> = other.windows(length).enumerate().collect();
    let matched = one.windows(length).enumerate().filter_map(|(place, part)| {
        let fits = |(at, known): &(usize, &[char])| at.abs_diff(place) <= reach && *known == part;
        unmatched.iter().position(fits).map(|found| unmatched.remove(found))
    });
    Ok(Value::Integer(matched.count() as i64))
}

fn soundex(call: &Call<'_>) -> Evaluated {
    /// The code of each letter. A vowel, 0, separates equal codes; H and W, `-`, do not.
    const CODES: &[u8; 26] = b"0123012-02245501262301-202";
    let letters = call.text(0).bytes().filter(u8::is_ascii_alphabetic);
    let mut letters = letters.map(|letter| letter.to_ascii_uppercase()).peekable();
    let Some(&first) = letters.peek() else { return Ok("0000".into()) };
    let mut codes: Vec<_> = letters.map(|letter| CODES[usize::from(letter - b'A')]).collect();
    let first_code = codes[0];
    codes.retain(|code| *code != b'-');
    codes.dedup();
    let later =
        codes.into_iter().skip(usize::from(first_code != b'-')).filter(|code| *code != b'0');
    Ok([first]
        .into_iter()
        .chain(later)
        .chain(*b"000")
        .take(4)
        .map(char::from)
        .collect::<String>()
        .into())
}
