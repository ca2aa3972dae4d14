//! Counts the values that a load alters, and writes what they were to the state, in bulk.

use std::mem;
use std::sync::Arc;

use super::judge::Attempt;
use super::{Connections, Load, Sizes};
use crate::diagnostic::Result;
use crate::engine::record_set::{Origin, RecordSlice};
use crate::engine::replay::AlteredValue;
use crate::record::Block;
use crate::sql::catalog::TableName;
use crate::storage::state::originals::{self, Kind, OriginalGroup};
use crate::storage::state::rejects::RejectGroup;
use crate::storage::{Chunks, Database};
use crate::value::{Alteration, Column, Storage, Texts};

/// A target, one of its columns, and how that altered a value.
pub(super) type AlterationKind = (usize, usize, Alteration);

/// Stands for the target, where the reader altered a field.
const READER: usize = usize::MAX;

/// Those that wait to be written.
#[derive(Default)]
pub(super) struct Originals {
    groups: Vec<OriginalGroup>,
    /// The input of the latest value, and the ids of its groups.
    origin: Option<Arc<Origin>>,
    open_groups: Vec<(AlterationKind, i64)>,
    ids: Vec<i64>,
    lines: Vec<i64>,
    values: Texts,
    bytes: usize,
}

impl Originals {
    fn is_full(&self, sizes: Sizes) -> bool {
        sizes.fills_a_write(self.ids.len(), self.bytes)
    }

    pub fn write(&mut self, database: &Database) -> Result<()> {
        let Self { groups, ids, lines, values, .. } = mem::take(self);
        if groups.is_empty() {
            return Ok(());
        }
        let (mut rows, count) = (Chunks::new(originals::COLUMNS.to_vec()), ids.len());
        let columns = [Storage::Integers(ids), Storage::Integers(lines), Storage::Texts(values)];
        rows.push(columns.map(|values| Column::from_parts(values, vec![false; count])));
        originals::add(database, &groups, rows)
    }
}

impl Load<'_> {
    /// It goes into the transaction of the row that holds the altered value.
    pub(super) fn keep_original(
        &mut self,
        connections: &Connections,
        Attempt { slice, visit }: Attempt<'_>,
        altered: &AlteredValue<'_>,
    ) -> Result<()> {
        let dml = self.compiled.statements[visit.statement as usize].dml;
        let kind = (dml.target, altered.column, altered.alteration);
        *self.application.alterations.entry(kind).or_default() += 1;

        let table = &dml.statement.table;
        let place = (&table.name, table.columns[altered.column].name.as_str());
        self.keep(connections, (slice, visit.record), kind, place, &altered.original)
    }

    /// For what the reader cut or rounded to fit its schema. They count as `target`'s.
    pub(super) fn keep_reader_originals(
        &mut self,
        connections: &Connections,
        slice: &RecordSlice,
        block: &Block,
        target: &TableName,
    ) -> Result<()> {
        if slice.record_set.prepared.has_reader_alterations {
            return Ok(());
        }
        let first = block.altered.partition_point(|it| it.record < slice.records.start);
        for it in block.altered[first..].iter().take_while(|it| it.record < slice.records.end) {
            let (kind, place) =
                ((READER, it.field, it.alteration), (target, block.field_name(it.field)));
            self.keep(connections, (slice, it.record), kind, place, &it.original)?;
        }
        Ok(())
    }

    fn keep(
        &mut self,
        connections: &Connections,
        (slice, record): (&RecordSlice, u32),
        kind: AlterationKind,
        (target, column): (&TableName, &str),
        original: &str,
    ) -> Result<()> {
        let (waiting, origin) = (&mut self.originals, &slice.record_set.origin);
        if !waiting.origin.as_ref().is_some_and(|latest| Arc::ptr_eq(latest, origin)) {
            waiting.origin = Some(Arc::clone(origin));
            waiting.open_groups.clear();
        }
        let open = waiting.open_groups.iter().find(|(known, _)| *known == kind);
        let id = open.map(|(_, id)| *id).unwrap_or_else(|| {
            let id = RejectGroup::new_id();
            waiting.open_groups.push((kind, id));
            waiting.groups.push(OriginalGroup {
                id,
                kind: Kind {
                    target: target.clone(),
                    column: column.into(),
                    alteration: kind.2.describe().to_owned(),
                },
                job: self.job.clone(),
                started: self.started.utc,
                branch: origin.branch + 1,
                file: origin.file.clone(),
            });
            id
        });
        waiting.ids.push(id);
        waiting.lines.push(slice.record_set.records.line(record).cast_signed());
        waiting.values.push(original);
        waiting.bytes += original.len();
        if waiting.is_full(self.sizes) { waiting.write(&connections.main) } else { Ok(()) }
    }
}
