//! A producer that reads the rows of queries.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::{Producer, Profile, parameters};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::engine::record_set::{Origin, RecordSet, RecordSlice, Records};
use crate::engine::replay::Evaluated;
use crate::engine::report::OperatorKind;
use crate::engine::transfer::pipeline::Pipeline;
use crate::engine::{Event, sql};
use crate::plan::{Branch, QueryKind, QuerySource};
use crate::sql::bind::Statement;
use crate::storage::Database;
use crate::value::{Column, Type, Value};

pub(super) struct QueryProducer<'a> {
    index: usize,
    branch: &'a Branch,
    source: &'a QuerySource,
    /// Sees the database as it was before the step's first record. The session's own connection
    /// will not do, since the consumers write through it while the rows stream.
    snapshot: Option<Database>,
}

impl<'a> QueryProducer<'a> {
    pub fn new(index: usize, branch: &'a Branch, source: &'a QuerySource) -> Self {
        Self { index, branch, source, snapshot: None }
    }
}

impl<'a> Producer<'a> for QueryProducer<'a> {
    fn profile(&self) -> Profile<'a> {
        let kind = match self.source.kind {
            QueryKind::Export => OperatorKind::Export,
            QueryKind::Selector => OperatorKind::Selector,
        };
        Profile { limit: self.source.out_limit.map(NonZeroU64::get), ..Profile::of(kind) }
    }

    fn find(&mut self, pipeline: &mut Pipeline<'a, '_>) -> Result<()> {
        let snapshot = pipeline.connections()?.main.another_connection()?;
        snapshot.begin()?;
        // A transaction takes its snapshot when it first looks at the database.
        snapshot.query("SELECT count(*) FROM duckdb_schemas()")?;
        self.snapshot = Some(snapshot);
        Ok(())
    }

    fn read(&mut self, pipeline: &mut Pipeline<'a, '_>) -> Result<()> {
        let Some(snapshot) = self.snapshot.take() else { return Ok(()) };
        let Self { index, branch, source, .. } = *self;
        let (preparer, connections) = (pipeline.preparer, pipeline.connections()?);
        let known = pipeline.inputs.inherited(index).next().map(|(place, _)| place);
        let name = format!("the query of `{}`", branch.operator);
        let mut cursor = pipeline.inputs.open(known, index, name);
        let origin = Arc::new(Origin::query(index));
        let (mut rows_before, mut complete) = (0, true);
        for (query, conversions) in source.queries.iter().zip(&source.conversions) {
            let types: Arc<[Type]> =
                query.columns.iter().map(|column| column.value_type.clone()).collect();
            let mut take = |chunk: Vec<Column>| {
                let (count, bytes) =
                    (chunk.first().map_or(0, Column::len), chunk.iter().map(Column::memory).sum());
                let columns: Vec<Arc<Column>> = chunk.into_iter().map(Arc::new).collect();
                let own = columns.iter().zip(conversions).map(|(column, conversion)| {
                    Evaluated::from(Arc::clone(column)).converted(conversion)
                });
                let selected = preparer.select(branch, &own.collect::<Vec<_>>(), count);
                let prepared = preparer.acquire(selected, count, bytes, &connections.evaluator)?;
                let records = Records::Rows { columns, types: Arc::clone(&types), rows_before };
                rows_before += count as u64;
                let record_set = RecordSet { origin: Arc::clone(&origin), records, prepared };
                complete = pipeline.deliver(&mut cursor, RecordSlice::whole(record_set))?;
                pipeline.tell_progress(0, None);
                // A failure is the only way to end a stream early.
                if complete { Ok(()) } else { Err(Diagnostic::internal("enough rows")) }
            };
            let mut run = |values: &[Value<'_>]| {
                sql::run_once(&snapshot, Statement::Query(query.clone()), values, &mut take)
                    .map(drop)
            };
            let streamed =
                match source.export.as_ref().and_then(|export| export.parameters.as_ref()) {
                    Some(records) => parameters::for_each(preparer, records, run),
                    None => run(&[]).map(|()| Vec::new()),
                };
            if !complete {
                break;
            }
            for bad in
                streamed.map_err(|failure| failure.or_label(branch.span, "while this was read"))?
            {
                pipeline.branches.reports[index].error_file_records += 1;
                pipeline.context.tell(Event::Diagnostic(&Diagnostic {
                    severity: Severity::Warning,
                    help: None,
                    ..bad
                }));
            }
        }
        pipeline.end_input(&cursor, complete, None)
    }
}
