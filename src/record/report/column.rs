//! One column of a report: its title, its width, and the text of its values.

use std::borrow::Cow;

use crate::diagnostic::Result;
use crate::value::{Conversion, DataType, Fault, Purpose, Settings, Type, Value, display};

/// A column that may be wider, such as a large object, is as wide as its longest value.
const WIDEST: u32 = 64_000;

pub(super) struct ReportColumn {
    /// Its place in the result.
    pub index: usize,
    /// The lines of its title.
    pub title: Vec<String>,
    /// Of its values. It grows if one does not fit, so that none is cut.
    pub width: usize,
    pub is_right_aligned: bool,
    value_type: Type,
    /// Applies the FORMAT of a value that is not text.
    conversion: Option<Conversion>,
    /// What a FORMAT such as `X(20)` keeps of text.
    length: Option<usize>,
}

impl ReportColumn {
    pub fn new(index: usize, title: &str, value_type: &Type, settings: &Settings) -> Self {
        let data = &value_type.data;
        let is_spelt = !data.is_text() && !data.is_bytes();
        let spelling =
            Conversion::new(value_type, &DataType::TEXT.into(), Purpose::Postfix, settings);
        let conversion = spelling.ok().filter(|_| is_spelt);
        let length = value_type.format.as_deref().filter(|_| data.is_text()).and_then(text_length);
        let width = length.or_else(|| conversion.as_ref()?.spelt_width()).or(data.text_width());
        Self {
            index,
            title: title.splitn(3, "//").filter(|_| !title.is_empty()).map(Into::into).collect(),
            width: width.filter(|width| *width <= WIDEST).unwrap_or(1) as usize,
            is_right_aligned: is_spelt && !matches!(data, DataType::Period(_)),
            value_type: value_type.clone(),
            conversion,
            length: length.map(|length| length as usize),
        }
    }

    /// None for NULL.
    pub fn text<'a>(&self, value: Value<'a>) -> Result<Option<Cow<'a, str>>> {
        let value = match &self.conversion {
            Some(conversion) => conversion.apply(value).map_err(Fault::diagnostic)?.0,
            None => value,
        };
        Ok(match (value, self.length) {
            (Value::Null, _) => None,
            (Value::Text(text), Some(length)) => Some(text.chars().take(length).collect()),
            (Value::Text(text), None) => Some(text),
            (other, _) => Some(display(&other, &self.value_type).into()),
        })
    }
}

/// The characters of `XXX` or `X(3)`. None for any other format.
fn text_length(format: &str) -> Option<u32> {
    let mut parts = format.trim().split(['X', 'x']);
    parts.next().filter(|before| before.is_empty())?;
    let count = |after: &str| match after.strip_prefix('(') {
        Some(repeat) => repeat.strip_suffix(')')?.trim().parse().ok(),
        None => after.is_empty().then_some(1),
    };
    parts.try_fold(0_u32, |sum, after| sum.checked_add(count(after)?)).filter(|sum| *sum > 0)
}
