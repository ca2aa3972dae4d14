//! The parts that `--key`, `--operation` and `--newer` give to columns.

use super::codes::BAD_REQUEST;
use super::profile::Profile;
use super::{Request, names};
use crate::diagnostic::{Diagnostic, Result};

/// Columns are given by position.
pub(super) struct Feed {
    pub key: Vec<usize>,
    pub newer: Option<usize>,
    pub operation: Option<Operation>,
}

/// The column that says what to do with each record, and its codes as the file spells them.
pub(super) struct Operation {
    pub column: usize,
    pub upserts: Vec<String>,
    pub deletes: Vec<String>,
}

/// `C` and `R` are how Debezium marks a created row and one read from a snapshot.
const UPSERT_CODES: &[&str] = &[
    "I", "U", "A", "C", "M", "R", "INS", "UPD", "ADD", "INSERT", "UPDATE", "UPSERT", "CREATE",
    "CHANGE", "MODIFY", "INSERTED", "UPDATED", "CREATED",
];
const DELETE_CODES: &[&str] = &["D", "DEL", "DELETE", "DELETED", "REMOVE"];

impl Feed {
    pub fn new(request: &Request, profile: &Profile) -> Result<Self> {
        let key = request.key.iter().map(|name| position(profile, "--key", name));
        let key = key.collect::<Result<Vec<_>>>()?;
        let optional = |flag, name: &Option<String>| {
            name.as_ref().map(|name| position(profile, flag, name)).transpose()
        };
        let newer = optional("--newer", &request.newer)?;
        let operation = optional("--operation", &request.operation)?;

        let named: Vec<_> = key.iter().copied().chain(newer).chain(operation).collect();
        if let Some(at) = (0..named.len()).find(|&at| named[..at].contains(&named[at])) {
            let message = format!("column `{}` is named twice", profile.columns[named[at]].name);
            return Err(Diagnostic::error(&BAD_REQUEST, message)
                .help("--key, --operation and --newer each take columns of their own"));
        }
        if let Some(column) = newer.map(|position| &profile.columns[position])
            && column.data.is_text()
        {
            let message = format!("--newer names `{}`, which holds text", column.name);
            return Err(Diagnostic::error(&BAD_REQUEST, message).help(
                "it takes a column in which every value is a number, a date or a timestamp",
            ));
        }
        let operation = operation.map(|column| Operation::new(column, profile)).transpose()?;
        Ok(Self { key, newer, operation })
    }

    /// Whether the table has the column. The operation code is no part of a row.
    pub fn stores(&self, column: usize) -> bool {
        self.operation.as_ref().is_none_or(|operation| operation.column != column)
    }
}

impl Operation {
    fn new(column: usize, profile: &Profile) -> Result<Self> {
        let seen = &profile.columns[column].values;
        let among = |codes: &[&str]| -> Vec<String> {
            let is_code = |value: &&String| codes.contains(&&*value.trim().to_uppercase());
            seen.iter().filter(is_code).cloned().collect()
        };
        let (mut upserts, mut deletes) = (among(UPSERT_CODES), among(DELETE_CODES));
        if !seen.is_empty() && upserts.is_empty() && deletes.is_empty() {
            let examples: Vec<_> = seen.iter().take(5).map(|it| format!("{it:.20?}")).collect();
            let message = format!("--operation names a column that holds {}", examples.join(", "));
            return Err(Diagnostic::error(&BAD_REQUEST, message).help(
                "it takes a column of codes such as I, U and D, or insert, update and delete",
            ));
        }
        // Today's file may lack a code that tomorrow's has, so each is added in the file's style.
        let example = upserts.iter().chain(&deletes).next().cloned().unwrap_or("I".into());
        let styled = |word: &str| -> String {
            let length = match example.trim().len() {
                short @ (1 | 3) => short,
                _ => word.len(),
            };
            let lower = |at: usize| example.chars().nth(at.min(1)).is_some_and(char::is_lowercase);
            let cased =
                |(at, it): (usize, char)| if lower(at) { it.to_ascii_lowercase() } else { it };
            word.chars().take(length).enumerate().map(cased).collect()
        };
        upserts.extend(["INSERT", "UPDATE"].map(styled));
        deletes.push(styled("DELETE"));
        for codes in [&mut upserts, &mut deletes] {
            codes.sort();
            codes.dedup();
        }
        Ok(Self { column, upserts, deletes })
    }
}

/// Finds a column by its heading, or by the name that the job gives it.
fn position(profile: &Profile, flag: &str, name: &str) -> Result<usize> {
    let columns = &profile.columns;
    let by_heading = columns.iter().position(|column| column.heading == name && !name.is_empty());
    let by_name = || columns.iter().position(|column| column.name == names::legal(name));
    by_heading.or_else(by_name).ok_or_else(|| {
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        Diagnostic::error(&BAD_REQUEST, format!("{flag} names `{name}`, which the file lacks"))
            .help(format!("its columns are {}", names.join(", ")))
    })
}
