//! Any value into text, and text into the length and repertoire of a text type.

use std::borrow::Cow;

use super::Purpose;
use super::from_text::INTEGER_DATE_FORMAT;
use crate::diagnostic::Result;
use crate::value::fault::ValueResult;
use crate::value::format::{MomentFormat, NumberFormat};
use crate::value::moment::Moment;
use crate::value::numeral::digits_of;
use crate::value::reserved_word;
use crate::value::text::{is_latin, padding, split_at_character, upper};
use crate::value::write::{write_decimal, write_integer, write_text, written};
use crate::value::{
    Alteration, DataType, DateForm, Fault, Settings, TextRule, Type, Value, display,
};

/// Spells a value that is not text.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Speller {
    Number {
        format: NumberFormat,
        trimmed: bool,
        /// The format is the default one of an integer or a DECIMAL.
        usual: bool,
    },
    Moment(MomentFormat),
    /// As the file writer does, right-aligned in at least `width` characters.
    Plain {
        from: Type,
        width: usize,
    },
    /// As `display` does, for a table made by another DuckDB client, which knows no FORMAT.
    Foreign(Type),
}

/// Room to spell one value after another.
#[derive(Default)]
pub(super) struct Spelling {
    pub text: String,
    bytes: Vec<u8>,
}

impl Speller {
    /// `None` if `from` is text already.
    pub fn new(
        from: &Type,
        to: &Type,
        purpose: Purpose,
        settings: &Settings,
    ) -> Result<Option<Self>> {
        let data = &from.data;
        // `x (FORMAT '999', CHAR(3))` puts the number's format on the text.
        let on_result = to.format.as_deref().filter(|_| purpose.is_explicit());
        let mut formats = on_result.into_iter().chain(from.format.as_deref());
        let trimmed = purpose == Purpose::Cast;
        let foreign = to.rule == TextRule::Exact && !purpose.is_explicit();
        let plain = |width| Speller::Plain { from: from.clone(), width };
        Ok(Some(match data {
            DataType::Period(_) => plain(0),
            text if text.is_text() => return Ok(None),
            _ if foreign && from.format.is_none() && purpose != Purpose::Implicit => {
                Speller::Foreign(from.clone())
            }
            number if number.is_numeric() => {
                let format = formats.find_map(|format| NumberFormat::new(format, data).ok());
                let usual = format.is_none()
                    && (data.is_integer() || matches!(data, DataType::Decimal { .. }));
                let format = format.map_or_else(|| NumberFormat::default_of(data), Ok)?;
                Speller::Number { format, trimmed, usual }
            }
            moment if moment.is_moment() => {
                let short = *data == DataType::Date
                    && settings.date_form == DateForm::Integer
                    && from.rule != TextRule::Exact;
                formats
                    .chain(short.then_some(INTEGER_DATE_FORMAT))
                    .find_map(|format| MomentFormat::new(format, data).ok())
                    .map_or_else(|| plain(0), Speller::Moment)
            }
            DataType::Interval(_) if !trimmed => plain(data.text_width().unwrap_or(0) as usize),
            _ => plain(0),
        }))
    }

    /// The most characters that it writes, where there is a limit.
    pub fn width(&self) -> Option<u32> {
        match self {
            Speller::Number { format, .. } => Some(format.width() as u32),
            Speller::Moment(format) => Some(format.width() as u32),
            Speller::Plain { from, .. } => from.data.text_width(),
            Speller::Foreign(_) => None,
        }
    }

    /// A FLOAT of another client may be NaN, which has no digits.
    pub fn never_fails(&self) -> bool {
        matches!(self, Speller::Number { usual: true, .. } | Speller::Plain { .. })
    }

    /// Writes what `spell` gives over `out`, without allocating. `None` if only `spell` can tell.
    #[inline]
    pub fn spell_quickly(&self, value: &Value<'_>, out: &mut Spelling) -> Option<()> {
        let Spelling { text, bytes } = out;
        text.clear();
        bytes.clear();
        let width = match (self, value) {
            (_, Value::Null) => return None,
            (Speller::Moment(format), _) => {
                format.write(Moment::of(value)?, text);
                return Some(());
            }
            (Speller::Plain { from, width }, _) => {
                write_text(value, from, bytes);
                *width
            }
            (Speller::Number { format, trimmed, usual: true }, _) => {
                match value {
                    Value::Integer(integer) => write_integer(*integer, bytes),
                    Value::Decimal(decimal) => {
                        write_decimal(*decimal, bytes);
                        bytes.extend((decimal.scale == 0).then_some(b'.'));
                    }
                    _ => return None,
                }
                if *trimmed { 0 } else { format.width() }
            }
            _ => return None,
        };
        text.extend(std::iter::repeat_n(' ', width.saturating_sub(bytes.len())));
        text.push_str(str::from_utf8(bytes).ok()?);
        Some(())
    }

    pub fn spell(&self, value: &Value<'_>) -> ValueResult<String> {
        let text = match self {
            Speller::Number { format, trimmed, .. } => match format.write(digits_of(value)?) {
                None => return Ok(("*".repeat(format.width()), Some(Alteration::Asterisks))),
                Some(text) if *trimmed => text.trim_matches(' ').to_owned(),
                Some(text) => text,
            },
            Speller::Moment(format) => {
                let mut text = String::new();
                format.write(Moment::of(value).ok_or(Fault::BadTimestamp)?, &mut text);
                text
            }
            Speller::Plain { from, width } => format!("{:>width$}", written(value, from)),
            Speller::Foreign(from) => display(value, from),
        };
        Ok((text, None))
    }
}

/// What must be done to text before it is a value of a text type.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct TextTarget {
    /// The text is of a CHAR of this length, whose blanks the target keeps.
    pad_to: Option<u32>,
    length: Option<u32>,
    /// The target is a CHAR, which is held without its blanks.
    unpadded: bool,
    uppercase: bool,
    latin: bool,
    json: bool,
    for_lake: bool,
    /// Text that does not fit is a fault.
    uncut: bool,
}

impl TextTarget {
    pub fn new(from: &Type, to: &Type, purpose: Purpose) -> Self {
        let is_char = |data: &DataType| matches!(data, DataType::Char { .. });
        let from_length = from.data.length().filter(|_| from.data.is_text());
        // Where blanks count, padding would keep a CHAR field from ever matching its own row.
        let keeps_blanks = match purpose {
            Purpose::Compare => false,
            Purpose::Store => to.rule != TextRule::Exact,
            _ => true,
        };
        let length =
            to.data.length().filter(|length| from_length.is_none_or(|from| from > *length));
        Self {
            pad_to: from_length
                .filter(|_| is_char(&from.data) && !is_char(&to.data) && keeps_blanks),
            length,
            unpadded: is_char(&to.data) && (!is_char(&from.data) || length.is_some()),
            uppercase: to.uppercase && !from.uppercase,
            latin: to.latin && !from.latin && purpose != Purpose::Implicit,
            // A JSON field of a file is only declared to be JSON.
            json: to.data == DataType::Json && (from.data != to.data || purpose == Purpose::Store),
            // No number or moment is spelt with a brace.
            for_lake: to.for_lake && from.data.is_text(),
            uncut: false,
        }
    }

    pub fn uncut(self) -> Self {
        Self { uncut: self.length.is_some(), ..self }
    }

    pub fn keeps_all(&self) -> bool {
        *self == Self::default()
    }

    pub fn only_refuses_reserved_words(&self) -> bool {
        *self == Self { for_lake: true, ..Self::default() }
    }

    pub fn never_fails(&self) -> bool {
        !self.latin && !self.json && !self.uncut && !self.for_lake
    }

    /// Whether `fit` would return the text as it is. It may say no when in doubt.
    #[inline]
    pub fn passes(&self, text: &[u8]) -> bool {
        self.length.is_none_or(|length| text.len() <= length as usize)
            && self.pad_to.is_none()
            && !self.json
            && !(self.for_lake && text.contains(&b'{'))
            && !(self.unpadded && text.last() == Some(&b' '))
            && (!self.latin || text.iter().all(|byte| (b' '..0x80).contains(byte)))
            && (!self.uppercase || text.iter().all(|b| b.is_ascii() && !b.is_ascii_lowercase()))
    }

    pub fn fit<'a>(&self, mut text: Cow<'a, str>) -> ValueResult<Cow<'a, str>> {
        if self.json && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err() {
            return Err(Fault::BadJson);
        }
        if self.latin && !text.chars().all(is_latin) {
            return Err(Fault::Untranslatable);
        }
        if let Some(blanks @ 1..) = self.pad_to.map(|length| padding(&text, length)) {
            text.to_mut().extend(std::iter::repeat_n(' ', blanks));
        }
        let (kept, lost) =
            split_at_character(&text, self.length.map_or(usize::MAX, |l| l as usize));
        let alteration = lost.bytes().any(|byte| byte != b' ').then_some(Alteration::TextCut);
        if self.uncut && alteration.is_some() {
            return Err(Fault::TextCut);
        }
        let end = if self.unpadded { kept.trim_end_matches(' ').len() } else { kept.len() };
        match &mut text {
            Cow::Borrowed(borrowed) => *borrowed = &borrowed[..end],
            Cow::Owned(owned) => owned.truncate(end),
        }
        if self.uppercase
            && let Cow::Owned(capitals) = upper(&text)
        {
            text = Cow::Owned(capitals);
        }
        if self.for_lake && reserved_word(&text).is_some() {
            return Err(Fault::Reserved);
        }
        Ok((text, alteration))
    }
}
