//! What an SQL statement returned or did, in each of the forms that `pintail sql` prints.

use clap::ValueEnum;

use super::output::{self, counted, printable};
use super::table::{Align, Table};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::sql::{Activity, Outcome, ResultSet};
use crate::sql::syntax::ast::{Statement, StatementKind};
use crate::value::{Value, display};

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// Aligned columns
    Table,
    /// A header and the rows; NULL is an empty field
    Csv,
    /// A line for each statement; a value is a string or null
    Json,
}

impl Format {
    pub fn print(self, statement: &Statement, outcome: &Outcome) -> Result<()> {
        match (self, &outcome.rows) {
            (Self::Json, _) => say!("{}", json(outcome)),
            (Self::Csv, Some(rows)) => output::write(&csv(rows).map_err(Diagnostic::internal)?),
            (Self::Table, Some(rows)) => {
                output::write(text(statement, rows).as_bytes());
                note!("{}", counted(rows.count(), "row"));
            }
            (_, None) => {
                let verb = match outcome.activity {
                    Activity::Insert => "inserted",
                    Activity::Update => "updated",
                    Activity::Delete => "deleted",
                    Activity::Merge => "merged",
                    _ => return Ok(()),
                };
                note!("{} {verb}", counted(outcome.count(), "row"));
            }
        }
        Ok(())
    }
}

/// The text of each row's values, with None for NULL.
fn cells(rows: &ResultSet) -> impl Iterator<Item = Vec<Option<String>>> {
    rows.chunks.iter().flat_map(move |chunk| {
        (0..chunk.first().map_or(0, |column| column.len())).map(move |row| {
            let values = chunk.iter().map(|column| column.get(row)).zip(&rows.columns);
            let texts = values.map(|(value, field)| {
                (!matches!(value, Value::Null)).then(|| display(&value, &field.value_type))
            });
            texts.collect()
        })
    })
}

/// SHOW's one value keeps its lines, so that it can be run again.
pub fn text(statement: &Statement, rows: &ResultSet) -> String {
    if !matches!(statement.kind, StatementKind::Show(_)) {
        return table(rows).to_string();
    }
    let shown: String = cells(rows).flatten().flatten().collect();
    shown.lines().map(|line| format!("{}\n", printable(&line.replace('\t', "    ")))).collect()
}

pub fn table(rows: &ResultSet) -> Table {
    let mut table = Table::headed(rows.columns.iter().map(|field| {
        let is_numeric = field.value_type.data.is_numeric();
        (field.name.as_str(), if is_numeric { Align::Right } else { Align::Left })
    }));
    cells(rows).for_each(|row| table.row(row.iter().map(|cell| cell.as_deref().unwrap_or("NULL"))));
    table
}

fn csv(rows: &ResultSet) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(rows.columns.iter().map(|field| &field.name))?;
    for row in cells(rows) {
        writer.write_record(row.into_iter().map(Option::unwrap_or_default))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

fn json(outcome: &Outcome) -> serde_json::Value {
    let rows = outcome.rows.as_ref();
    let names = |rows: &ResultSet| rows.columns.iter().map(|field| field.name.clone()).collect();
    serde_json::json!({
        "activity": format!("{:?}", outcome.activity).to_lowercase(),
        "count": outcome.count(),
        "columns": rows.map::<Vec<String>, _>(names),
        "rows": rows.map(|rows| cells(rows).collect::<Vec<_>>()),
    })
}
