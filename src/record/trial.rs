//! Reads files under random settings, for the property tests and the fuzz target.

use std::ops::ControlFlow;
use std::path::Path;

use super::FieldForm;
use super::{
    Dialect, Encoding, Field, Format, Matching, Pace, Quotes, ReadOptions, Tolerance, Trim,
    read_file,
};
use crate::value::{DataType, Value};

pub(super) type Row = Vec<Value<'static>>;

/// Reads `input` as a file, at once and in small blocks, and panics if the two differ.
///
/// Its first two bytes choose the format, the schema and the attributes.
pub fn read_anything(input: &[u8]) {
    let Some((seed, content)) = input.split_first_chunk() else { return };
    let random = &mut fastrand::Rng::with_seed(u16::from_le_bytes(*seed).into());
    let options = any_options(random);
    let file = tempfile::NamedTempFile::new().expect("the temporary folder takes a file");
    std::fs::write(&file, content).expect("the temporary folder has room");
    let skip_rows = random.u64(..2);
    let at_once = read(file.path(), &options, skip_rows, Pace::new(1));
    let in_blocks = read(file.path(), &options, skip_rows, any_pace(random));
    assert_eq!(in_blocks.failure, at_once.failure, "{options:?}");
    // A file in the wrong encoding is refused with the whole of the block that shows it.
    if !at_once.failure.as_ref().is_some_and(|it| it.contains("this file is UTF-8")) {
        assert_eq!(in_blocks, at_once, "{options:?}");
    }
}

fn any_options(random: &mut fastrand::Rng) -> ReadOptions {
    // DuckDB parses Parquet.
    let own = Format::ALL.into_iter().filter(|it| *it != Format::Parquet);
    let formats: Vec<_> = own.chain([Format::BinaryLines, Format::Json]).collect();
    let format = if random.bool() { Format::Delimited } else { pick(random, &formats) };
    let types = [
        DataType::Char { length: 2 },
        DataType::VarChar { length: Some(3) },
        DataType::Date,
        DataType::TIMESTAMP,
        DataType::TEXT,
        DataType::SmallInt,
        DataType::Float,
        DataType::NUMBER,
        DataType::Decimal { precision: 4, scale: 2 },
        DataType::VarByte { length: Some(2) },
        DataType::Json,
        DataType::Period(DataType::Date.into()),
        DataType::Period(DataType::TIMESTAMP.into()),
    ];
    let types = if format == Format::Text { &types[..4] } else { &types };
    let field = |index| {
        let data = pick(random, types);
        let is_integer_date = data == DataType::Date && random.bool();
        let form = if is_integer_date { FieldForm::IntegerDate } else { FieldForm::Plain };
        Field { form, ..Field::new(format!("c{index}"), data.into()) }
    };
    let mut fields: Vec<_> = (0..3).map(field).collect();
    fields.truncate(random.usize(1..4));
    let mut dialect = any_quoted_dialect(random);
    dialect.quotes = dialect.quotes.filter(|_| random.bool());
    if random.bool() {
        dialect.trim = Trim { leading: random.bool(), trailing: random.bool(), character: ' ' };
    }
    let is_extended = format == Format::Delimited && random.bool();
    let tolerances = [Tolerance::Refuse, Tolerance::MendAndLog, Tolerance::Mend];
    ReadOptions {
        indicators: random.bool(),
        missing_fields: pick(random, &tolerances),
        excess_fields: pick(random, &tolerances),
        long_fields: pick(random, &tolerances),
        replacement: random.bool().then_some('?'),
        matching: match is_extended && random.bool() {
            true => Matching::ByHeading(["0", "1", ""].map(String::from)[..fields.len()].into()),
            false => Matching::Checked,
        },
        backslashes: is_extended && random.bool(),
        bare_quotes: is_extended && random.bool(),
        exact: (is_extended && random.bool()).then(Default::default),
        ..strict_options(fields, format, dialect, any_encoding(random))
    }
}

/// Everything that reading a file tells its caller.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Seen {
    pub rows: Vec<Row>,
    /// The line and the bytes of each row.
    pub places: Vec<(u64, Vec<u8>)>,
    /// Each with the count of rows before it, its line, its bytes and its reason.
    pub bad: Vec<(usize, u64, Vec<u8>, String)>,
    pub skipped_rows: u64,
    pub blank_lines: u64,
    pub failure: Option<String>,
}

pub(super) fn read(path: &Path, options: &ReadOptions, mut skip_rows: u64, pace: Pace) -> Seen {
    let mut seen = Seen::default();
    let outcome = read_file(
        path,
        options,
        &mut skip_rows,
        &pace,
        |block| block.len(),
        |block, length| {
            assert_eq!(block.len(), length);
            for bad in &block.bad {
                assert!(!seen.bad.is_empty() || block.diagnose(bad).help.is_some());
                let before = seen.rows.len() + bad.before;
                seen.bad.push((before, bad.line, block.bad_raw(bad).to_vec(), block.reason(bad)));
            }
            for row in 0..length {
                seen.rows.push(block.columns.iter().map(|it| it.get(row).into_owned()).collect());
                seen.places.push((block.line(row), block.raw(row).to_vec()));
            }
            seen.skipped_rows += block.skipped_rows;
            seen.blank_lines += block.blank_lines;
            Ok(ControlFlow::Continue(()))
        },
    );
    Seen { failure: outcome.err().map(|failure| failure.message), ..seen }
}

pub(super) fn strict_options(
    fields: Vec<Field>,
    format: Format,
    dialect: Dialect,
    encoding: Encoding,
) -> ReadOptions {
    ReadOptions { format, indicators: true, encoding, dialect, ..ReadOptions::delimited(fields) }
}

pub(super) fn pick<T: Clone>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

pub(super) fn any_pace(random: &mut fastrand::Rng) -> Pace {
    Pace { threads: random.usize(1..4), block_size: pick(random, &[1, 2, 3, 7, 16, 50, 4096]) }
}

pub(super) fn any_encoding(random: &mut fastrand::Rng) -> Encoding {
    pick(random, &["utf-8", "utf-8", "utf-16le", "utf-16be", "windows-1252"]).parse().unwrap()
}

pub(super) fn any_quoted_dialect(random: &mut fastrand::Rng) -> Dialect {
    let marks = [["\""; 3], ["\""; 3], ["\"", "\"", "\\"], ["[", "]", "]"], ["<<", "]>", "\\"]];
    let [open, close, escape] = pick(random, &marks).map(String::from);
    Dialect {
        delimiter: pick(random, &[",", ",", "|", "\t", "||", "¦", "-"]).into(),
        escape: pick(random, &[None, None, Some("~".into())]),
        quotes: Some(Quotes { required: random.bool(), open, close, escape }),
        trim: Trim::NONE,
    }
}
