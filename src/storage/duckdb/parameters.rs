//! Statements whose values travel beside their text.

use super::{Database, Rows};
use crate::diagnostic::Result;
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
        self.prepare(sql)?.query(self, &arguments(parameters))
    }

    /// Hands over a query's rows as DuckDB produces them. `take` must not use this connection.
    pub fn stream_with(
        &self,
        sql: &str,
        parameters: &[Parameter<'_>],
        take: impl FnMut(Vec<Column>) -> Result<()>,
    ) -> Result<()> {
        self.prepare(sql)?.stream(self, &arguments(parameters), take)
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

fn arguments(parameters: &[Parameter<'_>]) -> Vec<Option<String>> {
    let text = |parameter: &Parameter<'_>| match *parameter {
        Parameter::Null => None,
        Parameter::Integer(number) => Some(number.to_string()),
        Parameter::Text(text) => Some(text.to_owned()),
        Parameter::Timestamp(time) => {
            Some(jiff::Timestamp::from_microsecond(time).ok()?.to_string())
        }
    };
    // Parameters are numbered from 1.
    [None].into_iter().chain(parameters.iter().map(text)).collect()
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
