//! Where each reject came from and why.
//!
//! `reject_groups` has a row for rejects that share an error table, a target and an input, and
//! `rejects` has the rejects. A group marked `cleared` is history: its error table is gone.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

use super::schema::{exists, random_id, table, to_sql};
use crate::diagnostic::Result;
use crate::record::{Framing, Heading};
use crate::sql::catalog::TableName;
use crate::storage::emit::text_literal;
use crate::storage::{Database, RowSource};
use crate::value::DataType;

#[derive(Clone, Debug)]
pub struct RejectGroup {
    pub id: i64,
    /// None for lines that did not fit the reader's schema.
    pub error_table: Option<TableName>,
    pub target: TableName,
    pub job: String,
    /// When the step began, in microseconds since 1970 in UTC.
    pub started: i64,
    /// The UNION ALL branch, from 1.
    pub branch: usize,
    /// None for the rows of a query.
    pub file: Option<String>,
    pub framing: Framing,
    pub heading: Heading,
}

impl RejectGroup {
    /// Ids count up from a random start, so two open transactions need not agree on the next one.
    pub fn new_id() -> i64 {
        static NEXT: LazyLock<AtomicI64> =
            LazyLock::new(|| AtomicI64::new((random_id() >> 2).cast_signed()));
        NEXT.fetch_add(1, Ordering::Relaxed)
    }
}

/// The columns of `rejects`, in order.
#[derive(Clone, Copy, Debug)]
pub enum Detail {
    Group,
    Sequence,
    Line,
    Column,
    Value,
    Code,
    Reason,
    Applied,
    Record,
}

impl Detail {
    pub const ALL: [(Detail, DataType); 9] = [
        (Self::Group, DataType::BigInt),
        (Self::Sequence, DataType::BigInt),
        (Self::Line, DataType::BigInt),
        (Self::Column, DataType::TEXT),
        (Self::Value, DataType::TEXT),
        (Self::Code, DataType::Integer),
        (Self::Reason, DataType::TEXT),
        (Self::Applied, DataType::Boolean),
        (Self::Record, DataType::Blob { length: None }),
    ];
}

pub fn add_groups(database: &Database, groups: &[RejectGroup]) -> Result<()> {
    let row = |group: &RejectGroup| {
        let error_table = group.error_table.as_ref();
        let names = [
            error_table.map(|table| &table.database),
            error_table.map(|table| &table.name),
            Some(&group.target.database),
            Some(&group.target.name),
            Some(&group.job),
        ];
        Ok(format!(
            "({}, {}, make_timestamp({}), {}, {}, {}, {}, false)",
            group.id,
            names.map(text_or_null).join(", "),
            group.started,
            group.branch,
            text_or_null(group.file.as_ref()),
            to_sql(&group.framing)?,
            to_sql(&group.heading)?
        ))
    };
    let rows = groups.iter().map(row).collect::<Result<Vec<_>>>()?;
    database.execute(&format!(
        "INSERT INTO {} VALUES {}",
        table("reject_groups"),
        rows.join(", ")
    ))?;
    Ok(())
}

pub(super) fn text_or_null(text: Option<&String>) -> String {
    text.map_or_else(|| "NULL".to_owned(), |text| text_literal(text))
}

/// `details` has the columns of `Detail::ALL`.
pub fn add(database: &Database, details: impl RowSource + 'static) -> Result<()> {
    let feed = database.feed(details);
    database.execute_in_any_order(&format!(
        "INSERT INTO {} FROM {}",
        table("rejects"),
        feed.sql()
    ))?;
    Ok(())
}

/// To be called when any tables are dropped. The rejects that they held become history.
pub fn tables_dropped(database: &Database, names: &[TableName]) -> Result<()> {
    if names.is_empty() || !exists(database)? {
        return Ok(());
    }
    let current = names.iter().map(current_of).collect::<Vec<_>>().join(" OR ");
    let ids =
        database.query(&format!("SELECT id FROM {} WHERE {current}", table("reject_groups")))?;
    keep_as_history(database, (0..ids.len()).map(|row| ids.count(row, 0).cast_signed()))
}

pub fn keep_as_history(database: &Database, groups: impl Iterator<Item = i64>) -> Result<()> {
    let ids = groups.map(|id| id.to_string()).collect::<Vec<_>>().join(", ");
    if !ids.is_empty() {
        let (groups, rejects) = (table("reject_groups"), table("rejects"));
        database.execute(&format!(
            "DELETE FROM {groups} WHERE id IN ({ids})
                 AND id NOT IN (SELECT DISTINCT group_id FROM {rejects} WHERE group_id IN ({ids}));
             UPDATE {groups} SET cleared = true WHERE id IN ({ids})"
        ))?;
    }
    Ok(())
}

/// For an error table whose rows are about to be made again.
pub fn forget(database: &Database, error_table: &TableName) -> Result<()> {
    if exists(database)? {
        let groups = format!("{} WHERE {}", table("reject_groups"), current_of(error_table));
        database.execute(&format!(
            "DELETE FROM {} WHERE group_id IN (SELECT id FROM {groups}); DELETE FROM {groups}",
            table("rejects")
        ))?;
    }
    Ok(())
}

/// To be called when any table is renamed.
pub fn table_renamed(database: &Database, old: &TableName, new: &TableName) -> Result<()> {
    if exists(database)? {
        database.execute(&format!(
            "UPDATE {} SET error_database = {}, error_table = {} WHERE {}",
            table("reject_groups"),
            text_literal(&new.database),
            text_literal(&new.name),
            current_of(old)
        ))?;
    }
    Ok(())
}

/// The condition on `reject_groups` for the rejects that are in an error table now.
fn current_of(error_table: &TableName) -> String {
    format!(
        "NOT cleared AND lower(error_database) = lower({}) AND lower(error_table) = lower({})",
        text_literal(&error_table.database),
        text_literal(&error_table.name)
    )
}
