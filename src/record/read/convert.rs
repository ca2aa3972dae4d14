//! Turns what a record holds into the values that the schema declares.

use std::borrow::Cow;
use std::path::Path;

use super::flaw::Flaw;
use super::named;
use crate::diagnostic::Result;
use crate::record::exact::Exact;
use crate::record::{DecimalMark, Encoding, Field, FieldForm, Notation, PathMap, ReadOptions};
use crate::value::{Alteration, Column, Conversion, DataType, Purpose, Value, VarDate, display};

#[derive(Debug)]
pub(super) enum Converter {
    Typed {
        conversion: Conversion,
        from: DataType,
    },
    Exact(Exact),
    /// The text is one of these, in any case.
    Code(Vec<String>),
    VarDate(VarDate),
    /// The text names a file that holds the value.
    ByName {
        data: DataType,
        encoding: Encoding,
        paths: PathMap,
    },
}

/// A column with NULL at each flaw.
pub(super) struct FieldColumn {
    pub column: Column,
    pub flaws: Vec<(u32, Flaw)>,
    pub alterations: Vec<(u32, Alteration)>,
}

impl Converter {
    /// None if a value of type `from` is already the field's.
    pub fn new(from: &DataType, field: &Field, options: &ReadOptions) -> Result<Option<Self>> {
        let data = &field.value_type.data;
        Ok(Some(match &field.form {
            FieldForm::VarDate { format_in, format_out } => {
                Self::VarDate(VarDate::new(format_in, format_out)?)
            }
            FieldForm::ByName => Self::ByName {
                data: data.clone(),
                encoding: options.encoding,
                paths: options.paths.clone(),
            },
            _ if from == data || data.is_text() => return Ok(None),
            _ => {
                let (source, settings) = (from.clone().into(), &options.settings);
                let conversion =
                    Conversion::new(&source, &field.value_type, Purpose::Store, settings)?;
                // These formats have no rules of Teradata's to follow, and write a float in full.
                let notation = match options.exact.clone() {
                    _ if options.format.has_names() && *data == DataType::Float => None,
                    None if options.format.has_names() => Some(Notation {
                        decimal_mark: Some(DecimalMark::Point),
                        ..Notation::default()
                    }),
                    stated => stated,
                };
                match notation {
                    Some(notation) => {
                        Self::Exact(Exact { data: data.clone(), notation, conversion })
                    }
                    None => Self::Typed { conversion, from: from.clone() },
                }
            }
        }))
    }

    /// Whether `text` would become a value.
    pub fn takes(&self, text: &str) -> bool {
        let mut column = Column::new(&DataType::TEXT);
        column.push(&text.into());
        self.apply(&column, 0).flaws.is_empty()
    }

    pub fn apply(&self, input: &Column, slot: usize) -> FieldColumn {
        match self {
            Self::Typed { conversion, from } => {
                let converted = conversion.apply_column(input);
                let flaw = |&(row, fault): &(u32, _)| {
                    let text = display(&input.get(row as usize), &from.clone().into());
                    (row, Flaw::Value { slot, text, fault })
                };
                let flaws = converted.faults.iter().map(flaw).collect();
                FieldColumn { column: converted.column, flaws, alterations: converted.alterations }
            }
            Self::Exact(exact) => each_text(input, &exact.data, |text, output| {
                let refusal = |reason: &'static str| inexact(slot, text, reason.into());
                output.push(&exact.read(text).map_err(refusal)?);
                Ok(())
            }),
            Self::Code(known) => {
                let reason = format!("an unknown code, none of {}", known.join(", "));
                let mut outcome = each_text(input, &DataType::TEXT, |text, output| {
                    let code = known.iter().find(|code| code.eq_ignore_ascii_case(text.trim()));
                    let code = code.ok_or_else(|| inexact(slot, text, reason.clone().into()))?;
                    output.push(&code.as_str().into());
                    Ok(())
                });
                let empty = (0..).zip(input.nulls()).filter(|(_, is_null)| **is_null);
                outcome
                    .flaws
                    .extend(empty.map(|(row, _)| (row, inexact(slot, "", "no code".into()))));
                outcome
            }
            Self::VarDate(vardate) => {
                let mut rewritten = String::new();
                each_text(input, &DataType::TEXT, |text, output| {
                    rewritten.clear();
                    let outcome = vardate.rewrite(text, &mut rewritten);
                    outcome.map_err(|fault| Flaw::Value { slot, text: text.into(), fault })?;
                    output.push(&Some(rewritten.as_str()).filter(|it| !it.is_empty()).into());
                    Ok(())
                })
            }
            Self::ByName { data, encoding, paths } => each_text(input, data, |name, output| {
                let value =
                    content(&named::path_of(name, paths), data, *encoding).map_err(|reason| {
                        Flaw::Content { slot, problem: format!("names a file that {reason}") }
                    })?;
                output.push(&value);
                Ok(())
            }),
        }
    }
}

fn inexact(slot: usize, text: &str, reason: Cow<'static, str>) -> Flaw {
    Flaw::Inexact { slot, text: text.into(), reason }
}

/// `convert` appends one value to the column, or fails and appends none.
fn each_text(
    input: &Column,
    data: &DataType,
    mut convert: impl FnMut(&str, &mut Column) -> Result<(), Flaw>,
) -> FieldColumn {
    let (mut column, mut flaws) = (Column::new(data), Vec::new());
    for row in 0..input.len() {
        match input.get(row).as_text().map(|text| convert(text, &mut column)) {
            Some(Ok(())) => continue,
            Some(Err(flaw)) => flaws.push((row as u32, flaw)),
            None => {}
        }
        column.push(&Value::Null);
    }
    FieldColumn { column, flaws, alterations: Vec::new() }
}

fn content(path: &Path, data: &DataType, encoding: Encoding) -> Result<Value<'static>, String> {
    let bytes = named::read(path)?;
    if data.is_bytes() {
        return Ok(Value::Bytes(bytes.into()));
    }
    let (encoding, mark) = Encoding::marked(&bytes).unwrap_or((encoding, 0));
    let text = encoding.decode(&bytes[mark..]).ok_or_else(|| format!("is not {encoding} text"))?;
    Ok(text.into_owned().into())
}
