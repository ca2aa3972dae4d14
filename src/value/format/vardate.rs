//! VARDATE columns, whose text a producer rewrites from one format to another.

use super::token::{Field, Token};
use super::{MomentFormat, Years};
use crate::diagnostic::Result;
use crate::value::Fault;

/// Two-digit years up to 68 are 20yy. The current year is a leap year, and is never written.
const YEARS: Years = Years { century_break: 69, current: 2000 };

#[derive(Clone, Debug, PartialEq)]
pub struct VarDate {
    input: MomentFormat,
    output: MomentFormat,
    /// The input gives every part that the output writes.
    complete: bool,
}

impl VarDate {
    pub fn new(format_in: &str, format_out: &str) -> Result<Self> {
        let input = MomentFormat::of_vardate(format_in)?;
        let output = MomentFormat::of_vardate(format_out)?;
        let complete = parts(&output) & !parts(&input) == 0;
        Ok(Self { input: MomentFormat { lenient: true, ..input }, output, complete })
    }

    /// Appends `text` in the output format. Blank text appends nothing.
    pub fn rewrite(&self, text: &str, out: &mut String) -> Result<(), Fault> {
        let text = text.trim_matches(' ');
        if !text.is_empty() {
            let reading = self.input.read(text).filter(|_| self.complete);
            let moment = reading.and_then(|reading| reading.moment(YEARS));
            self.output.write(moment.ok_or(Fault::BadDate)?, out);
        }
        Ok(())
    }
}

/// The parts of a date that a format names, as bits. Parts of a time that it lacks are zero.
fn parts(format: &MomentFormat) -> u8 {
    const YEAR: u8 = 1;
    const MONTH: u8 = 2;
    const DAY: u8 = 4;
    let part = |token: &Token| match token {
        Token::Number(Field::Year | Field::ShortYear, _) => YEAR,
        Token::Number(Field::Month, _) | Token::MonthName(_) => MONTH,
        Token::Number(Field::Day, _) => DAY,
        Token::Number(Field::DayOfYear, _) => MONTH | DAY,
        _ => 0,
    };
    format.tokens.iter().fold(0, |parts, token| parts | part(token))
}
