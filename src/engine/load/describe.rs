//! How each statement of a loader would be carried out.

use super::bulk_sql;
use super::compiled::{Compiled, Numbered};
use crate::diagnostic::Result;
use crate::engine::replay::{Program, Screening, Strategy, merge_as_upsert};
use crate::plan::Loader;
use crate::sql::bind::{RowChange, Statement};
use crate::sql::catalog::Catalog;
use crate::storage::emit;

#[derive(Clone, Debug, serde::Serialize)]
pub struct StatementPlan {
    /// What is judged during acquisition.
    pub screening: Screening,
    pub strategy: Strategy,
    /// What DuckDB runs for each batch, or for each record. Names stand in for the data.
    pub sql: Vec<String>,
}

/// One for each statement, in written order.
pub fn describe(loader: &Loader, catalog: &dyn Catalog) -> Result<Vec<StatementPlan>> {
    let Compiled { program, statements, .. } = Compiled::new(loader, catalog)?;
    let describe = |(index, statement): (usize, &Numbered<'_>)| {
        let strategy =
            if loader.delete_task { Strategy::EachRecord } else { program.strategy(index) };
        Ok(StatementPlan {
            screening: statement.screening,
            sql: sql(&program, index, statement, &strategy, loader.delete_task)?,
            strategy,
        })
    };
    statements.iter().enumerate().map(describe).collect()
}

fn sql(
    program: &Program,
    index: usize,
    statement: &Numbered<'_>,
    strategy: &Strategy,
    is_delete_task: bool,
) -> Result<Vec<String>> {
    let (shape, change) = (&program.tables[statement.dml.target], &statement.dml.statement.change);
    let (table, in_place) = (&shape.table, shape.table.updated_in_place);
    let insert = bulk_sql::insert(table, &shape.stored_columns(), "new_rows");
    let [first, second] = emit::delete_rows(table, "c0", "old_rows");
    let delete = if table.is_in_lake() { second } else { first };
    let update = bulk_sql::update(table, &shape.set_in_place(), "changed_rows");
    let upsert = merge_as_upsert(change);
    let batched = program.queried(index).and_then(|queried| queried.batched.as_ref().ok());
    let writes = match upsert.as_ref().unwrap_or(change) {
        RowChange::General(Statement::Change(change)) if !is_delete_task => {
            let new_rows = &change.otherwise.as_deref().unwrap_or(change).insert;
            let rewrite =
                if in_place { vec![update] } else { vec![delete.clone(), insert.clone()] };
            let clauses = [
                (change.delete.as_ref(), vec![delete]),
                (change.update.as_ref().map(|new| &new.rows), rewrite),
                (new_rows.as_ref().map(|new| &new.rows), vec![insert]),
            ];
            let mut sql = Vec::new();
            let clauses = clauses.into_iter().filter_map(|(it, writes)| Some((it?, writes)));
            for (place, (query, writes)) in clauses.enumerate() {
                let query = batched.map_or(query, |clauses| &clauses[place].query);
                sql.extend(emit::preview(&Statement::Query(query.clone()))?);
                sql.extend(writes);
            }
            return Ok(sql);
        }
        RowChange::General(general) => return emit::preview(general),
        RowChange::Insert(_) if *strategy == Strategy::Append => return Ok(vec![insert]),
        RowChange::Insert(_) => vec![insert],
        RowChange::Delete { .. } => vec![delete],
        RowChange::Update { .. } if in_place => vec![update],
        RowChange::Upsert { .. } if in_place => vec![insert, update],
        RowChange::Update { .. } | RowChange::Upsert { .. } => vec![delete, insert],
    };
    let fetches = program.fetches(index).map(|(shape, key)| {
        let key: Vec<String> = key.iter().map(|column| bulk_sql::column(shape, *column)).collect();
        let condition = if key.is_empty() {
            "true".to_owned()
        } else {
            format!("is_key_of_batch({})", key.join(", "))
        };
        bulk_sql::fetch(shape, &shape.fetched_columns(false), &condition)
    });
    Ok(fetches.chain(writes).collect())
}
