//! Reads the whole file as the job will, and gives each column a type that holds all its values.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::evidence::Evidence;
use super::kind::{Kind, Notation};
use super::layout::{Layout, text_options};
use super::remark::Remark;
use super::{Request, names};
use crate::diagnostic::Result;
use crate::record::{Block, Pace, read_file};
use crate::value::DataType;

pub(super) struct Profile {
    pub columns: Vec<Column>,
    pub records: u64,
    pub malformed: u64,
}

pub(super) struct Column {
    pub name: String,
    pub heading: String,
    pub data: DataType,
    pub reading: Reading,
    /// Words that are read as NULL.
    pub null_marks: Vec<String>,
    /// The type of the field in the file's schema.
    pub text: DataType,
    pub remarks: Vec<Remark>,
    /// Its first few distinct values, as written.
    pub values: BTreeSet<String>,
}

/// What the job must say to turn the field's text into the column's value.
pub(super) enum Reading {
    Plain,
    Format(String),
    VarDate(String),
    DecimalComma,
}

pub(super) fn of(request: &Request, layout: &Layout) -> Result<Profile> {
    let kinds = Kind::all()?;
    let mut evidence = vec![Evidence::new(&kinds); layout.headings.len()];
    let (mut records, mut malformed) = (0, 0);
    let options = text_options(request, layout.dialect.clone(), layout.headings.len());
    let pace = Pace::new(std::thread::available_parallelism().map_or(1, usize::from));
    let examine = |block: &Block| -> Vec<_> {
        block.columns.iter().map(|column| Evidence::of(column, &kinds)).collect()
    };
    read_file(
        &request.file,
        &options,
        &mut { layout.skip_rows },
        &pace,
        examine,
        |block, found| {
            evidence.iter_mut().zip(found).for_each(|(all, more)| all.merge(more));
            records += block.len() as u64;
            malformed += block.bad.len() as u64;
            Ok(ControlFlow::Continue(()))
        },
    )?;

    // A delimiter that ends every line, the header too, is no column.
    if layout.has_header && matches!(&layout.headings[..], [_, .., last] if last.is_empty()) {
        evidence.pop_if(|last| last.longest == 0);
    }
    let habits = Habits::of(&evidence);
    let named = names::columns(&layout.headings).into_iter().zip(&layout.headings);
    let column = |((name, heading), evidence): ((_, &String), Evidence<'_>)| {
        let text = roomy(evidence.longest);
        let mut remarks = Vec::new();
        let typed = judge(&evidence, habits, &mut remarks);
        let null_marks =
            Vec::from_iter(evidence.null_marks.into_iter().filter(|_| typed.is_some()));
        if !null_marks.is_empty() {
            remarks.push(Remark::NullMarks(null_marks.clone()));
        }
        let (data, reading) = typed.unwrap_or((text.clone(), Reading::Plain));
        let (heading, values) = (heading.clone(), evidence.values);
        Column { name, heading, data, reading, null_marks, text, remarks, values }
    };
    Ok(Profile { columns: named.zip(evidence).map(column).collect(), records, malformed })
}

/// What some column of the file shows beyond doubt, and so is likely of the others.
#[derive(Clone, Copy)]
struct Habits {
    month_first: bool,
    decimal_comma: bool,
}

impl Habits {
    fn of(columns: &[Evidence<'_>]) -> Self {
        let any = |test: fn(&Kind) -> bool| columns.iter().filter_map(Evidence::best).any(test);
        Self {
            month_first: any(|kind| kind.format().is_some_and(|it| it.starts_with("MM/DD"))),
            decimal_comma: any(|kind| matches!(kind, Kind::Number(Notation::DecimalComma))),
        }
    }
}

/// None for text.
fn judge(
    evidence: &Evidence<'_>,
    habits: Habits,
    remarks: &mut Vec<Remark>,
) -> Option<(DataType, Reading)> {
    let is_digits = |value: &String| value.bytes().all(|byte| byte.is_ascii_digit());
    let Some(best) = evidence.best() else {
        remarks.extend(match &evidence.values {
            values if values.is_empty() => Some(Remark::NoValue),
            values if values.iter().all(is_digits) => Some(Remark::LeadingZeros),
            _ => evidence.rare_misfit().map(|value| Remark::Misfit(value.into())),
        });
        return None;
    };
    match best {
        Kind::Number(Notation::Scientific) => Some((DataType::Float, Reading::Plain)),
        Kind::Number(notation) => judge_number(*notation, evidence, habits, remarks),
        Kind::Moment { value_type, .. } => {
            let format = best.format().map(|format| date_format(format, evidence, habits, remarks));
            Some((value_type.data.clone(), format.map_or(Reading::Plain, Reading::Format)))
        }
        // The reader would refuse the marks before any SQL saw them.
        Kind::LooseMoment { .. } if !evidence.null_marks.is_empty() => None,
        Kind::LooseMoment { data, format, .. } => {
            Some((data.clone(), Reading::VarDate(date_format(format, evidence, habits, remarks))))
        }
    }
}

fn judge_number(
    notation: Notation,
    evidence: &Evidence<'_>,
    habits: Habits,
    remarks: &mut Vec<Remark>,
) -> Option<(DataType, Reading)> {
    let [with_point, with_comma] = evidence.digits;
    let may_have_comma =
        evidence.kinds.iter().any(|kind| matches!(kind, Kind::Number(Notation::DecimalComma)));
    // `1,234` reads both ways. So does `1.234`, which is doubted only beside decimal commas.
    let is_ambiguous = match notation {
        Notation::Grouped => may_have_comma,
        Notation::Plain => may_have_comma && habits.decimal_comma && with_point.fraction > 0,
        _ => false,
    };
    let has_comma = notation == Notation::DecimalComma;
    let data = if has_comma { with_comma } else { with_point }.exact_type();
    let (typed, remark) = match data {
        _ if is_ambiguous => (None, Some(Remark::AmbiguousComma)),
        None => (None, Some(Remark::TooManyDigits)),
        Some(data) if has_comma => {
            (Some((data, Reading::DecimalComma)), Some(Remark::DecimalComma))
        }
        Some(data) => (Some((data, Reading::Plain)), None),
    };
    remarks.extend(remark);
    typed
}

/// The best of the formats that fit, with the separator that the file's dates have.
fn date_format(
    best: &str,
    evidence: &Evidence<'_>,
    Habits { month_first, .. }: Habits,
    remarks: &mut Vec<Remark>,
) -> String {
    let swapped = best.replace("DD/MM/", "MM/DD/");
    let is_ambiguous =
        swapped != best && evidence.kinds.iter().any(|kind| kind.format() == Some(&swapped));
    remarks.extend(is_ambiguous.then_some(Remark::AmbiguousDate { month_first }));
    remarks.extend((!best.contains("YYYY")).then_some(Remark::ShortYear));
    let format = if is_ambiguous && month_first { &swapped } else { best };
    let own = evidence.values.first().and_then(|value| value.matches(['/', '-', '.']).next());
    own.map_or(format.into(), |own| format.replace(['/', '-'], own))
}

/// A text type of a round length, at least twice the longest value.
fn roomy(longest: usize) -> DataType {
    let round = [50, 100, 255, 500, 1000, 4000, 10_000, 32_000];
    match round.into_iter().find(|&length| length as usize >= 2 * longest) {
        None => DataType::Clob { length: None },
        length => DataType::VarChar { length },
    }
}
