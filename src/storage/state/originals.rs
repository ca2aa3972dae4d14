//! What each altered value was before, kept until a user clears it.
//!
//! `original_groups` has a row for values of one input that one column altered in one way. That
//! leaves only a line and a value for each row of `originals`, which a load may write for every record.

use super::rejects::parts_of;
use super::schema::{exists, table};
use crate::diagnostic::Result;
use crate::sql::catalog::TableName;
use crate::storage::{Database, Parameter, RowSource};
use crate::value::{DataType, Value};

/// One way in which one column's values were altered.
#[derive(Clone, Debug)]
pub struct Kind {
    pub target: TableName,
    pub column: String,
    pub alteration: String,
}

pub struct OriginalGroup {
    pub id: i64,
    pub kind: Kind,
    pub job: String,
    /// When the step began, in microseconds since 1970 in UTC.
    pub started: i64,
    /// The UNION ALL branch, from 1.
    pub branch: usize,
    /// None for the rows of a query.
    pub file: Option<String>,
}

/// The group's id, the line and the value.
pub const COLUMNS: [DataType; 3] = [DataType::BigInt, DataType::BigInt, DataType::TEXT];

/// `values` has [`COLUMNS`].
pub fn add(
    database: &Database,
    groups: &[OriginalGroup],
    values: impl RowSource + 'static,
) -> Result<()> {
    let rows = groups.iter().map(|OriginalGroup { id, kind, job, started, branch, file }| {
        let [schema, name] = parts_of(&kind.target);
        let (column, alteration) = ((&kind.column).into(), (&kind.alteration).into());
        let (started, file) = (Parameter::Timestamp(*started), file.as_ref().into());
        [
            (*id).into(),
            schema,
            name,
            column,
            alteration,
            job.into(),
            started,
            (*branch).into(),
            file,
        ]
    });
    database.insert(&table("original_groups"), &rows.collect::<Vec<_>>())?;
    let feed = database.feed(values);
    let insert = format!("INSERT INTO {} FROM {}", table("originals"), feed.sql());
    database.execute_in_any_order(&insert).map(drop)
}

/// Each with its number of values. By table, and then the most frequent first.
pub fn kinds(database: &Database) -> Result<Vec<(Kind, u64)>> {
    if !exists(database)? {
        return Ok(Vec::new());
    }
    let rows = database.query(&format!(
        "SELECT target_database, target_table, column_name, alteration, count(*)
         FROM {} GROUP BY ALL ORDER BY 1, 2, 5 DESC, 3, 4",
        joined()
    ))?;
    let kind = |row| Kind {
        target: TableName::new(rows.text(row, 0), rows.text(row, 1)),
        column: rows.text(row, 2),
        alteration: rows.text(row, 3),
    };
    Ok((0..rows.len()).map(|row| (kind(row), rows.count(row, 4))).collect())
}

pub struct Original<'a> {
    pub job: &'a str,
    /// When its step began, in microseconds since 1970 in UTC.
    pub started: i64,
    /// None for a row of a query.
    pub file: Option<&'a str>,
    pub line: i64,
    pub value: &'a str,
}

/// Hands over the values of the latest load first, and each load's in input order.
pub fn read(
    database: &Database,
    kind: &Kind,
    most: Option<u32>,
    mut take: impl FnMut(Original<'_>) -> Result<()>,
) -> Result<()> {
    let query = format!(
        "SELECT job, epoch_us(started), file, line, value FROM {}
         WHERE {OF_TARGET} AND column_name = $3 AND alteration = $4
         ORDER BY started DESC, branch, file, line {}",
        joined(),
        most.map(|most| format!("LIMIT {most}")).unwrap_or_default()
    );
    let parameters = [parts_of(&kind.target), [(&kind.column).into(), (&kind.alteration).into()]];
    database.stream_with(&query, parameters.as_flattened(), |chunk| {
        (0..chunk[0].len()).try_for_each(|row| {
            let [job, started, file, line, value]: [Value<'_>; 5] =
                std::array::from_fn(|column| chunk[column].get(row));
            take(Original {
                job: job.as_text().unwrap_or_default(),
                started: started.as_integer().unwrap_or_default(),
                file: file.as_text(),
                line: line.as_integer().unwrap_or_default(),
                value: value.as_text().unwrap_or_default(),
            })
        })
    })
}

/// The inputs that they came from.
pub fn files(database: &Database) -> Result<Vec<String>> {
    if !exists(database)? {
        return Ok(Vec::new());
    }
    let groups = table("original_groups");
    let rows = database.query(&format!("SELECT DISTINCT file FROM {groups} WHERE file NOTNULL"))?;
    Ok((0..rows.len()).map(|row| rows.text(row, 0)).collect())
}

pub fn forget(database: &Database, target: &TableName) -> Result<()> {
    let groups = format!("{} WHERE {OF_TARGET}", table("original_groups"));
    let originals = format!("{} WHERE group_id IN (SELECT id FROM {groups})", table("originals"));
    let delete = |rows| database.execute_with(&format!("DELETE FROM {rows}"), &parts_of(target));
    [originals, groups].into_iter().try_for_each(delete)
}

fn joined() -> String {
    format!("{} JOIN {} ON group_id = id", table("originals"), table("original_groups"))
}

const OF_TARGET: &str = "target_database = $1 AND target_table = $2";
