//! A producer that reads the rows of queries.

use std::sync::Arc;

use super::flow::Flow;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::parcel::{Origin, Parcel, Part, Records};
use crate::engine::replay::Evaluated;
use crate::engine::{Event, sql};
use crate::plan::QuerySource;
use crate::storage::Database;
use crate::value::{Column, Type};

/// A connection that sees the database as it is now, and so none of the step's own changes.
pub(super) fn snapshot(database: &Database) -> Result<Database> {
    let reader = database.another_connection()?;
    reader.begin()?;
    // A transaction takes its snapshot when it first looks at the database.
    reader.query("SELECT count(*) FROM duckdb_schemas()")?;
    Ok(reader)
}

pub(super) fn read(
    flow: &mut Flow<'_, '_>,
    index: usize,
    source: &QuerySource,
    reader: Database,
) -> Result<()> {
    let (stage, connections) = (flow.stage, flow.connections()?);
    let branch = &stage.transfer.branches[index];
    let known = flow.ledger.inherited(index).next().map(|(place, _)| place);
    let mut cursor =
        flow.ledger.open(known, index, format!("the query of `{}`", branch.operator), None);
    let origin = Arc::new(Origin::query(index));
    let (mut rows_before, mut complete) = (0, true);
    for (query, conversions) in source.queries.iter().zip(&source.conversions) {
        let types: Arc<[Type]> =
            query.columns.iter().map(|column| column.value_type.clone()).collect();
        let streamed = sql::stream_query(&reader, query, |chunk| {
            let (count, bytes) =
                (chunk.first().map_or(0, Column::len), chunk.iter().map(Column::memory).sum());
            let columns: Vec<Arc<Column>> = chunk.into_iter().map(Arc::new).collect();
            let own = columns.iter().zip(conversions).map(|(column, conversion)| {
                Evaluated::from(Arc::clone(column)).converted(conversion)
            });
            let prepared = stage.acquire(
                stage.select(branch, &own.collect::<Vec<_>>(), count),
                count,
                bytes,
                &connections.oracle,
            )?;
            let records = Records::Rows { columns, types: Arc::clone(&types), rows_before };
            rows_before += count as u64;
            complete = flow.deliver(
                &mut cursor,
                Part::whole(Parcel { origin: Arc::clone(&origin), records, prepared }),
            )?;
            flow.context.tell(Event::Progress {
                records: flow.producers.taken,
                bytes: 0,
                total_bytes: None,
            });
            // A failure is the only way to end a stream early.
            if complete { Ok(()) } else { Err(Diagnostic::internal("enough rows")) }
        });
        if !complete {
            break;
        }
        streamed.map_err(|failure| failure.or_label(branch.span, "while this was read"))?;
    }
    flow.end_input(&cursor, complete, None)
}
