//! Holds what a step left in the database against the model's prediction.

use super::case::{Case, Operator, Row};
use super::predict::{Entry, ErrorRow, Phase, Prediction};
use super::render::{list, table_name};
use super::values::shown;
use crate::client::Client;

/// A cell of an expected row that matches whatever was found.
const ANYTHING: &str = "*";

/// The forms that one row may take.
type Expected = Vec<Vec<String>>;

/// `step` is the step's part of the job's report.
pub fn outcome(
    client: &Client,
    name: &str,
    case: &Case,
    step: &serde_json::Value,
) -> Result<(), String> {
    let prediction = Prediction::of(case);
    let status = if prediction.failed { 12 } else { 0 };
    if step["status"] != status {
        return Err(format!("status {}, not {status}: {}", step["status"], step["failure"]));
    }
    let check = |table: String, columns: Vec<String>, expected: Vec<Expected>| {
        same_rows(read(client, &table, &columns)?, expected)
            .map_err(|difference| format!("{table} ({}) {difference}", columns.join(", ")))
    };
    for (position, table) in prediction.tables.iter().enumerate() {
        let rows = table.rows.iter().map(|row| vec![cells(case, row)]).collect();
        check(table_name(name, position), target_columns(case), rows)?;
    }
    for (table, phase, target) in error_tables(name, case) {
        let belongs = |error: &&ErrorRow| {
            error.phase == phase && target.is_none_or(|it| it == error.turn.statement.table)
        };
        let forms = |error: &ErrorRow| -> Expected {
            error.entries.iter().map(|entry| error_cells(case, error, entry)).collect()
        };
        let rows: Vec<Expected> = prediction.errors.iter().filter(belongs).map(forms).collect();
        if !rows.is_empty() || prediction.failed {
            check(table, error_columns(case, phase), rows)?;
        } else if let Ok(found) = read(client, &table, &error_columns(case, phase)) {
            return Err(format!("{table} should have been dropped, and holds {found:?}"));
        }
    }
    let statements = step["loads"][0]["statements"].as_array().into_iter().flatten();
    let changed: [u64; 3] = ["rows_inserted", "rows_updated", "rows_deleted"]
        .map(|count| statements.clone().filter_map(|it| it["tally"][count].as_u64()).sum());
    if !prediction.failed && changed != prediction.changed {
        let expected = prediction.changed;
        return Err(format!("reported {changed:?} inserted, updated, deleted, not {expected:?}"));
    }
    Ok(())
}

/// Each with the one target that it serves, if it does not serve all.
fn error_tables(name: &str, case: &Case) -> Vec<(String, Phase, Option<usize>)> {
    let pair = |target| {
        [("ET", Phase::First), ("UV", Phase::Second)].map(|(suffix, phase)| {
            (format!("{}_{suffix}", table_name(name, target)), phase, Some(target))
        })
    };
    match case.operator {
        Operator::Load | Operator::Update => (0..case.tables.len()).flat_map(pair).collect(),
        Operator::Stream => vec![(format!("{name}_ET"), Phase::First, None)],
        Operator::Inserter => Vec::new(),
    }
}

fn target_columns(case: &Case) -> Vec<String> {
    (0..case.tables[0].columns.len()).map(|column| format!("c{column}")).collect()
}

fn error_columns(case: &Case, phase: Phase) -> Vec<String> {
    let own = match (case.operator, phase) {
        (Operator::Load, Phase::First) => "ErrorCode ErrorFieldName DataParcel",
        (Operator::Load, Phase::Second) => "",
        (_, Phase::Second) => "SourceSeq DMLSeq SMTSeq DBCErrorCode DBCErrorField",
        (_, Phase::First) => "SourceSeq DMLSeq SMTSeq ErrorCode ErrorField HostData",
    };
    let copy = if phase == Phase::Second { target_columns(case) } else { Vec::new() };
    own.split_whitespace().map(str::to_owned).chain(copy).collect()
}

fn error_cells(case: &Case, error: &ErrorRow, entry: &Entry) -> Vec<String> {
    let cell = |column: String| match column.as_str() {
        "SourceSeq" => error.turn.sequence.to_string(),
        "DMLSeq" => error.turn.group_number.to_string(),
        "SMTSeq" => entry.statement_number.to_string(),
        "ErrorCode" | "DBCErrorCode" => entry.code.to_string(),
        "HostData" | "DataParcel" => error.turn.record.line(),
        "ErrorFieldName" | "ErrorField" | "DBCErrorField" => {
            entry.column.map_or(ANYTHING.to_owned(), |column| format!("c{column}"))
        }
        copied => entry.row.as_ref().map_or(ANYTHING.to_owned(), |row| {
            cells(case, row).swap_remove(copied[1..].parse().unwrap())
        }),
    };
    error_columns(case, error.phase).into_iter().map(cell).collect()
}

fn cells(case: &Case, row: &Row) -> Vec<String> {
    let columns = case.tables[0].columns.iter();
    columns.zip(row).map(|(column, value)| shown(column.data_type, value)).collect()
}

fn read(client: &Client, table: &str, columns: &[String]) -> Result<Vec<Vec<String>>, String> {
    let texts = list(columns, |column| match column.as_str() {
        "HostData" | "DataParcel" => format!("decode({column})"),
        _ => format!("coalesce({column}::VARCHAR, '~')"),
    });
    client.rows(&format!("SELECT {texts} FROM {table}"))
}

fn same_rows(mut found: Vec<Vec<String>>, mut expected: Vec<Expected>) -> Result<(), String> {
    // A row with a choice of forms must not take the only match of a row without one.
    expected.sort_by_key(Vec::len);
    expected.retain(|forms| {
        let fits = |row: &Vec<String>| {
            forms.iter().any(|form| form.iter().zip(row).all(|(a, b)| a == ANYTHING || a == b))
        };
        found.iter().position(fits).map(|position| found.remove(position)).is_none()
    });
    if found.is_empty() && expected.is_empty() {
        return Ok(());
    }
    Err(format!("\n  lacks {expected:?}\n  and should not hold {found:?}"))
}
