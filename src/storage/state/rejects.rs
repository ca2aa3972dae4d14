//! Where each reject came from and why, kept for as long as its error table exists.
//!
//! `reject_groups` has a row for rejects that share an error table, a target and an input, and
//! `rejects` has the rejects. A group marked `cleared` is history, and outlives its error table.

use std::sync::atomic::{AtomicI64, Ordering};

use super::schema::{exists, table, to_sql};
use crate::diagnostic::Result;
use crate::record::{Framing, Heading};
use crate::sql::catalog::TableName;
use crate::storage::emit::text_literal;
use crate::storage::{Database, RowSource};
use crate::value::DataType;

#[derive(Clone, Debug)]
pub struct RejectGroup {
    pub id: i64,
    pub error_table: TableName,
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
    /// Ids grow with the clock, so two open transactions need not agree on the next one.
    pub fn new_id() -> i64 {
        static NEXT: AtomicI64 = AtomicI64::new(0);
        NEXT.fetch_max(jiff::Timestamp::now().as_microsecond(), Ordering::Relaxed);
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
        let names = [
            &group.error_table.database,
            &group.error_table.name,
            &group.target.database,
            &group.target.name,
            &group.job,
        ];
        Ok(format!(
            "({}, {}, make_timestamp({}), {}, {}, {}, {}, false)",
            group.id,
            names.map(|name| text_literal(name)).join(", "),
            group.started,
            group.branch,
            group.file.as_deref().map_or_else(|| "NULL".to_owned(), text_literal),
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

/// To be called when any tables are dropped.
pub fn tables_dropped(database: &Database, names: &[TableName]) -> Result<()> {
    if !exists(database)? {
        return Ok(());
    }
    let current: Vec<String> = names.iter().map(current_of).collect();
    let gone = database.query(&format!(
        "DELETE FROM {} WHERE {} RETURNING id",
        table("reject_groups"),
        current.join(" OR ")
    ))?;
    if !gone.is_empty() {
        let ids: Vec<String> = (0..gone.len()).map(|row| gone.count(row, 0).to_string()).collect();
        database.execute(&format!(
            "DELETE FROM {} WHERE group_id IN ({})",
            table("rejects"),
            ids.join(", ")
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
pub(super) fn current_of(error_table: &TableName) -> String {
    format!(
        "NOT cleared AND lower(error_database) = lower({}) AND lower(error_table) = lower({})",
        text_literal(&error_table.database),
        text_literal(&error_table.name)
    )
}
