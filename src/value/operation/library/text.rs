//! Functions of text.

use crate::value::operation::call::{Call, Evaluated, check_size};
use crate::value::operation::function::Parameter::{Any, Bytes, Integer, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::operation::strings::{bytes, position, position_at, with_case_rule};
use crate::value::text::{is_latin, lower_character, split_at_character, upper, upper_character};
use crate::value::{DataType, Fault, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("UPPER UCASE", &[Unpadded], returns::first, |call| {
        Ok(upper(call.text(0)).into_owned().into())
    }),
    Function::new("LOWER LCASE", &[Unpadded], returns::first, |call| {
        Ok(call.text(0).chars().map(lower_character).collect::<String>().into())
    }),
    Function::new("INITCAP", &[Unpadded], returns::part, capitalize),
    Function::new("REVERSE", &[Text], returns::part, |call| {
        Ok(call.text(0).chars().rev().collect::<String>().into())
    }),
    Function::new("LTRIM", &[Unpadded, Text], returns::part, |call| {
        let set = call.optional_text(1).unwrap_or(" ");
        Ok(call.text(0).trim_start_matches(|character| set.contains(character)).to_owned().into())
    })
    .requiring(1),
    Function::new("RTRIM", &[Unpadded, Text], returns::part, |call| {
        let set = call.optional_text(1).unwrap_or(" ");
        Ok(call.text(0).trim_end_matches(|character| set.contains(character)).to_owned().into())
    })
    .requiring(1),
    Function::new("LPAD", &[Unpadded, Integer, Text], returns::text, |call| {
        padded(call).map(|(text, fill)| (fill + text).into())
    })
    .requiring(2),
    Function::new("RPAD", &[Unpadded, Integer, Text], returns::text, |call| {
        padded(call).map(|(text, fill)| (text.to_owned() + &fill).into())
    })
    .requiring(2),
    Function::new("LEFT TD_LEFT", &[Text, Integer], returns::part, |call| {
        Ok(split_at_character(call.text(0), call.count(1)?).0.to_owned().into())
    }),
    Function::new("RIGHT TD_RIGHT", &[Text, Integer], returns::part, |call| {
        let skipped = call.text(0).chars().count().saturating_sub(call.count(1)?);
        Ok(split_at_character(call.text(0), skipped).1.to_owned().into())
    }),
    Function::new(
        "CHARACTER_LENGTH CHAR_LENGTH CHARACTERS CHARACTER CHARS CHAR MCHARACTERS",
        &[Text],
        returns::integer,
        length,
    ),
    Function::new("LENGTH", &[Unpadded], returns::integer, length),
    Function::new("OCTET_LENGTH", &[Text], returns::integer, |call| {
        Ok(Value::Integer(call.text(0).len() as i64))
    }),
    Function::new("BYTES", &[Bytes], returns::integer, |call| {
        Ok(Value::Integer(bytes(call.value(0)).len() as i64))
    }),
    Function::new("INDEX MINDEX", &[Text; 2], returns::integer, |call| Ok(position(call, 0, 1))),
    Function::new("LOCATE", &[Text, Text, Integer], returns::integer, |call| {
        let text = with_case_rule(call, 1);
        let start = call.optional_integer(2).unwrap_or(1);
        Ok(position_at(&text, find(&text, &with_case_rule(call, 0), start.max(1), 0)))
    })
    .requiring(2),
    Function::new("INSTR", &[Unpadded, Text, Integer, Integer], returns::integer, |call| {
        let start = call.optional_integer(2).unwrap_or(1);
        let found = find(call.text(0), call.text(1), start, call.ordinal(3)? - 1);
        Ok(position_at(call.text(0), found))
    })
    .requiring(2),
    Function::new("OREPLACE", &[Unpadded, Text, Text], returns::text, replace)
        .requiring(2)
        .taking_nulls_after(1),
    Function::new("OTRANSLATE", &[Unpadded, Text, Text], returns::part, translate)
        .taking_nulls_after(1),
    Function::new("STRTOK", &[Unpadded, Text, Integer], returns::part, |call| {
        let delimiters = call.optional_text(1).unwrap_or(" ");
        let tokens = call.text(0).split(|character| delimiters.contains(character));
        let token = tokens.filter(|token| !token.is_empty()).nth(call.ordinal(2)? - 1);
        Ok(token.map(str::to_owned).into())
    })
    .requiring(1),
    Function::new("NVP", &[Unpadded, Text, Any, Text, Integer], returns::part, named_value)
        .requiring(2),
    Function::new(
        "CHR",
        &[Integer],
        |_| DataType::VarChar { length: Some(1) }.into(),
        |call| {
            let character = u32::try_from(call.integer(0)).ok().and_then(char::from_u32);
            Ok(character.ok_or(Fault::BadArgument)?.to_string().into())
        },
    ),
    Function::new("GETQUERYBANDVALUE", &[Unpadded, Integer, Unpadded], returns::part, band_value),
    Function::new("ASCII", &[Text], returns::integer, |call| {
        Ok(call.text(0).chars().next().map(|first| i64::from(u32::from(first))).into())
    }),
    Function::new("CHAR2HEXINT", &[Text], returns::text, hexadecimal),
];

fn length(call: &Call<'_>) -> Evaluated {
    Ok(Value::Integer(call.text(0).chars().count() as i64))
}

fn capitalize(call: &Call<'_>) -> Evaluated {
    let mut in_word = false;
    let characters = call.text(0).chars().map(|character| {
        let followed = std::mem::replace(&mut in_word, character.is_alphanumeric());
        if followed { lower_character(character) } else { upper_character(character) }
    });
    Ok(characters.collect::<String>().into())
}

/// The text, cut to the length if it is longer, and the fill that it lacks.
fn padded<'a>(call: &'a Call<'_>) -> Result<(&'a str, String), Fault> {
    let length = call.count(1)?;
    check_size(length)?;
    let (text, _) = split_at_character(call.text(0), length);
    let fill = call.optional_text(2).unwrap_or(" ").chars().cycle();
    Ok((text, fill.take(length - text.chars().count()).collect()))
}

/// The byte offset of a match after `skipped` others. A negative start searches backward.
fn find(text: &str, sought: &str, start: i64, skipped: usize) -> Option<usize> {
    let offsets = text.char_indices().map(|(offset, _)| offset);
    let before_start = (start.unsigned_abs() as usize).checked_sub(1)?;
    let matches = |offset: &usize| text[*offset..].starts_with(sought);
    if start > 0 {
        offsets.skip(before_start).filter(matches).nth(skipped)
    } else {
        offsets.rev().skip(before_start).filter(matches).nth(skipped)
    }
}

fn replace(call: &Call<'_>) -> Evaluated {
    let (text, sought, replacement) = (call.text(0), call.text(1), call.text(2));
    if sought.is_empty() {
        return Ok(text.to_owned().into());
    }
    check_size(text.matches(sought).count().saturating_mul(replacement.len()))?;
    Ok(text.replace(sought, replacement).into())
}

/// The value of a name in text such as `a=1&b=2`. Which one is wanted may be the third argument.
fn named_value(call: &Call<'_>) -> Evaluated {
    let wanted = call.ordinal(if call.data_type(2).is_integer() { 2 } else { 4 })?;
    let list = |index, usual| delimiters(call.optional_text(index).unwrap_or(usual));
    let (between_pairs, before_values) = (list(2, "&"), list(3, "="));
    let longest = |list: &[String], text: &str| {
        list.iter().filter(|it| text.starts_with(*it)).map(String::len).max().unwrap_or(0)
    };
    let (mut pairs, mut rest) = (vec![(String::new(), None::<String>)], call.text(0));
    while let (Some(first), Some((name, value))) = (rest.chars().next(), pairs.last_mut()) {
        let (ends_pair, ends_name) = (longest(&between_pairs, rest), longest(&before_values, rest));
        let taken = if ends_name > ends_pair && value.as_ref().is_none_or(String::is_empty) {
            *value = Some(String::new());
            ends_name
        } else if ends_pair > 0 {
            pairs.push(Default::default());
            ends_pair
        } else {
            value.as_mut().unwrap_or(name).push(first);
            first.len_utf8()
        };
        rest = &rest[taken..];
    }
    let mut values =
        pairs.into_iter().filter(|(name, _)| name == call.text(1)).filter_map(|(_, value)| value);
    Ok(values.nth(wanted - 1).into())
}

/// Blanks separate the list's delimiters, and a backslash puts one into a delimiter.
fn delimiters(list: &str) -> Vec<String> {
    list.replace("\\ ", "\0").split(' ').map(|delimiter| delimiter.replace('\0', " ")).collect()
}

fn translate(call: &Call<'_>) -> Evaluated {
    let (from, to) = (call.text(1), call.text(2));
    let translated = call.text(0).chars().filter_map(|character| {
        from.chars()
            .position(|known| known == character)
            .map_or(Some(character), |i| to.chars().nth(i))
    });
    Ok(translated.collect::<String>().into())
}

/// Two digits for each character of LATIN text, else four for each UTF-16 unit.
fn hexadecimal(call: &Call<'_>) -> Evaluated {
    let text = call.text(0);
    let latin = call.operation.argument_types().iter().all(|argument| argument.latin);
    let width = if latin && text.chars().all(|c| is_latin(c) && c <= 'ÿ') { 2 } else { 4 };
    Ok(text.encode_utf16().map(|unit| format!("{unit:0width$X}")).collect::<String>().into())
}

/// A band is `=T> a=1; =S> b=2; =P> c=3;`. The second argument picks a part, or is 0 for the first
/// that has the name.
fn band_value(call: &Call<'_>) -> Evaluated {
    const PARTS: [&str; 3] = ["=T>", "=S>", "=P>"];
    let (wanted, mut part) = (call.count(1)?, 0);
    for mut pair in call.text(0).split(';').map(str::trim) {
        if let Some(place) = PARTS.iter().position(|mark| pair.starts_with(mark)) {
            (part, pair) = (place + 1, &pair[PARTS[place].len()..]);
        }
        if let Some((name, value)) = pair.split_once('=')
            && [0, part].contains(&wanted)
            && name.trim().eq_ignore_ascii_case(call.text(2))
        {
            return Ok(value.trim().to_owned().into());
        }
    }
    Ok(String::new().into())
}
