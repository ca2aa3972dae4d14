//! The input files: nine typed columns and about 115 bytes a record, with keys in no order.

use std::collections::HashMap;
use std::io::{self, Write};

use fastrand::Rng;

/// Each column's name, its type (the same in Teradata and DuckDB) and its field's length.
pub const COLUMNS: [(&str, &str, usize); 9] = [
    ("id", "BIGINT", 19),
    ("branch", "INTEGER", 10),
    ("holder", "VARCHAR(30)", 30),
    ("city", "VARCHAR(20)", 20),
    ("grade", "SMALLINT", 5),
    ("balance", "DECIMAL(15,2)", 17),
    ("opened", "DATE", 10),
    ("changed", "TIMESTAMP(6)", 26),
    ("remark", "VARCHAR(40)", 50),
];

const NAMES: [&str; 8] =
    ["Alder", "Birch", "Chestnut", "Elm", "Hawthorn", "Juniper", "Larch", "Sycamore"];
const CITIES: [&str; 8] =
    ["Lisbon", "Montevideo", "Nairobi", "Osaka", "Reykjavik", "Tallinn", "Wellington", "Zürich"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// One record for each row of the table.
    Clean,
    /// The same, with the text fields in quotes.
    Quoted,
    /// The same, and every other record has a bad number or date.
    HalfBad,
    /// The same, and every record has a remark that is too long for its column.
    Altered,
    /// The same, and every other record has the key of a much earlier one.
    RepeatedKeys,
    /// Repeated keys, of which a quarter are new.
    Upserts,
    /// Amounts to add to the balance.
    SpreadTotals,
    /// The same, with a fifth of the records on one key.
    HotTotals,
    /// A first field says I, U or D, and is right about whether the row is there.
    Changes,
}

#[derive(Clone, Copy)]
pub struct Feed {
    pub shape: Shape,
    /// The size of the table that the feed fills or changes.
    pub rows: u64,
}

impl Feed {
    pub fn name(self) -> String {
        format!("{:?}-{}", self.shape, self.rows).to_lowercase()
    }

    pub fn fills_the_table(self) -> bool {
        matches!(
            self.shape,
            Shape::Clean | Shape::Quoted | Shape::HalfBad | Shape::Altered | Shape::RepeatedKeys
        )
    }

    /// The table that the load must leave beside its target, and how many rows that has.
    pub fn set_aside(self) -> Option<(&'static str, u64)> {
        match self.shape {
            Shape::HalfBad => Some(("account_ET", self.rows / 2)),
            Shape::RepeatedKeys => Some(("account_UV", self.rows / 2)),
            Shape::Altered => Some(("_pintail.originals", self.rows)),
            _ => None,
        }
    }

    fn records(self) -> u64 {
        match self.shape {
            Shape::Upserts | Shape::Changes => self.rows / 5,
            Shape::SpreadTotals | Shape::HotTotals => self.rows / 6,
            _ => self.rows,
        }
    }

    pub fn write(self, file: &mut impl Write) -> io::Result<()> {
        let mut random = Rng::with_seed(self.shape as u64);
        let mut present = HashMap::new();
        for record in 0..self.records() {
            let row = match self.shape {
                Shape::RepeatedKeys if record % 2 == 1 => record / 4 * 2,
                _ if self.fills_the_table() => record,
                Shape::HotTotals if record % 5 == 0 => 0,
                // One row in four, so that keys repeat and every part of the table is touched.
                _ => random.u64(..self.rows / 3) * 4,
            };
            if self.shape == Shape::Changes {
                let is_present = present.entry(row).or_insert(row < self.rows);
                let action = match *is_present {
                    false => 'I',
                    true if random.u8(..4) == 0 => 'D',
                    true => 'U',
                };
                *is_present = action != 'D';
                write!(file, "{action}|")?;
            }
            self.write_fields(file, record, row, &mut random)?;
        }
        Ok(())
    }

    fn write_fields(
        self,
        file: &mut impl Write,
        record: u64,
        row: u64,
        random: &mut Rng,
    ) -> io::Result<()> {
        // Multiplying modulo a prime scatters the keys and repeats none.
        let id = row * 2_654_435_761 % 9_999_999_967;
        let quote = if self.shape == Shape::Quoted { "\"" } else { "" };
        let spoiled = |turn| self.shape == Shape::HalfBad && record % 4 == turn;
        let mut pick = |words: [&'static str; 8]| words[random.usize(..8)];
        let (first, last, city) = (pick(NAMES), pick(NAMES), pick(CITIES));
        let (branch, grade) = (random.u32(..100_000), random.u8(..10));
        write!(file, "{id}|{branch}|{quote}{first} {last}{quote}|{quote}{city}{quote}|{grade}|")?;
        let point = if spoiled(1) { '?' } else { '.' };
        write!(file, "{}{point}{:02}|", random.u32(..100_000), random.u8(..100))?;
        let month = if spoiled(3) { 13 } else { random.u8(1..=12) };
        write!(file, "{}-{month:02}-{:02}|", random.u16(1990..2024), random.u8(1..=28))?;
        write!(file, "2024-{:02}-{:02} ", random.u8(1..=12), random.u8(1..=28))?;
        write!(file, "{:02}:{:02}:{:02}|", random.u8(..24), random.u8(..60), random.u8(..60))?;
        let more = if self.shape == Shape::Altered { " by surface mail" } else { "" };
        writeln!(file, "{quote}statement {:016x} sent{more}{quote}", random.u64(..))
    }
}
