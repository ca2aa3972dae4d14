//! Statements that are written with placeholders, and run once.
//!
//! The values go in as literals, since DuckDB would plan a prepared statement twice for its one run.

use super::{Database, Rows};
use crate::diagnostic::{Diagnostic, Result};
use crate::storage::emit::text_literal;
use crate::value::Column;

/// The value of a `?`, or of `$1`, `$2` and so on.
#[derive(Clone, Copy, Debug)]
pub enum Parameter<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    /// In microseconds since 1970.
    Timestamp(i64),
}

impl Database {
    /// Runs one statement, and returns its rows.
    pub fn query_with(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<Rows> {
        self.query(&filled(sql, parameters)?)
    }

    /// Hands over a query's rows as DuckDB produces them. `take` must not use this connection.
    pub fn stream_with(
        &self,
        sql: &str,
        parameters: &[Parameter<'_>],
        take: impl FnMut(Vec<Column>) -> Result<()>,
    ) -> Result<()> {
        self.stream(&filled(sql, parameters)?, take)
    }

    pub fn execute_with(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<()> {
        self.query_with(sql, parameters).map(drop)
    }

    /// Adds rows to the table whose SQL name is `table`.
    pub fn insert<const N: usize>(&self, table: &str, rows: &[[Parameter<'_>; N]]) -> Result<()> {
        let row = format!("({})", ["?"; N].join(", "));
        rows.chunks(256).try_for_each(|rows| {
            let sql = format!("INSERT INTO {table} VALUES {}", vec![&*row; rows.len()].join(", "));
            self.execute_with(&sql, rows.as_flattened())
        })
    }
}

/// Quoted names and texts in `sql` stay as they are.
fn filled(sql: &str, parameters: &[Parameter<'_>]) -> Result<String> {
    let (mut filled, mut rest, mut count) = (String::new(), sql, 0);
    while let Some(start) = rest.find(['?', '$', '\'', '"']) {
        filled += &rest[..start];
        let (sign, after) = rest[start..].split_at(1);
        let (number, length) = match sign {
            "?" => {
                count += 1;
                (count, 0)
            }
            "$" => {
                let digits = after.bytes().take_while(u8::is_ascii_digit).count();
                (after[..digits].parse().unwrap_or(0), digits)
            }
            quote => {
                let end = after.find(quote).map_or(after.len(), |at| at + 1);
                filled.extend([quote, &after[..end]]);
                rest = &after[end..];
                continue;
            }
        };
        let parameter = usize::checked_sub(number, 1).and_then(|place| parameters.get(place));
        filled += &parameter.ok_or_else(|| Diagnostic::internal("a parameter got no value"))?.sql();
        rest = &after[length..];
    }
    Ok(filled + rest)
}

impl Parameter<'_> {
    fn sql(&self) -> String {
        match self {
            Self::Null => "NULL".to_owned(),
            Self::Integer(number) if *number < 0 => format!("CAST('{number}' AS BIGINT)"),
            Self::Integer(number) => number.to_string(),
            Self::Text(text) => text_literal(text),
            Self::Timestamp(time) => format!("make_timestamp({})", Self::Integer(*time).sql()),
        }
    }
}

impl<'a> From<&'a str> for Parameter<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Parameter<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl From<i64> for Parameter<'_> {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<u64> for Parameter<'_> {
    fn from(number: u64) -> Self {
        Self::Integer(number.cast_signed())
    }
}

impl From<usize> for Parameter<'_> {
    fn from(number: usize) -> Self {
        Self::from(number as u64)
    }
}

impl<T: Into<Self>> From<Option<T>> for Parameter<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, T::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_values_and_quoted_text_holds_no_placeholder() {
        let values = ["it's $2 ?".into(), (-1_i64).into()];
        assert_eq!(
            filled(r#"SELECT ?, 'a''?', "$1", 1 -?, $1"#, &values).unwrap(),
            r#"SELECT 'it''s $2 ?', 'a''?', "$1", 1 -CAST('-1' AS BIGINT), 'it''s $2 ?'"#
        );
        assert!(filled("SELECT $3", &values).is_err());
    }
}
