//! The parts that `--key`, `--operation` and `--newer` give to columns.

use super::codes::BAD_REQUEST;
use super::operations::Operations;
use super::profile::Column;
use super::{Choices, names};
use crate::diagnostic::{Diagnostic, Result};

/// Columns are given by position.
pub(super) struct Feed {
    pub key: Vec<usize>,
    pub newer: Option<usize>,
    /// The column that says what to do with each record, and its codes.
    pub operation: Option<(usize, Operations)>,
}

impl Feed {
    pub fn new(choices: &Choices, columns: &[Column]) -> Result<Self> {
        let (names, headings): (Vec<_>, Vec<_>) =
            columns.iter().map(|column| (column.name.clone(), column.heading.clone())).unzip();
        let position = |flag, name: &String| names::position(&names, &headings, flag, name);
        let key = choices.key.iter().map(|name| position("--key", name));
        let key = key.collect::<Result<Vec<_>>>()?;
        let optional =
            |flag, name: &Option<String>| name.as_ref().map(|it| position(flag, it)).transpose();
        let newer = optional("--newer", &choices.newer)?;
        let operation = optional("--operation", &choices.operation)?;

        let named: Vec<_> = key.iter().copied().chain(newer).chain(operation).collect();
        if let Some(at) = (0..named.len()).find(|&at| named[..at].contains(&named[at])) {
            let message = format!("column `{}` is named twice", names[named[at]]);
            return Err(Diagnostic::error(&BAD_REQUEST, message)
                .help("--key, --operation and --newer each take columns of their own"));
        }
        if let Some(Column { name, data, values, is_stated: false, .. }) =
            newer.map(|it| &columns[it])
            && data.is_text()
        {
            let content = if values.is_empty() { "no value" } else { "text" };
            let message = format!("--newer names `{name}`, which holds {content}");
            return Err(Diagnostic::error(&BAD_REQUEST, message).help(format!(
                "it takes numbers, dates or timestamps; `--type {name}=TYPE` says which they are, \
                 and `--type {name}=TEXT` that they sort as text"
            )));
        }
        let operation = operation.map(|at| Ok((at, Operations::of(&columns[at])?))).transpose()?;
        Ok(Self { key, newer, operation })
    }

    /// Whether the table has the column. The operation code is no part of a row.
    pub fn stores(&self, column: usize) -> bool {
        self.operation.as_ref().is_none_or(|(operation, _)| *operation != column)
    }
}
