//! Counts the values that a load alters, and writes what they were to the state, in bulk.

use std::mem;
use std::sync::Arc;

use super::judge::Attempt;
use super::{Connections, Load, Sizes};
use crate::diagnostic::Result;
use crate::engine::parcel::Origin;
use crate::engine::replay::AlteredValue;
use crate::storage::state::originals::{self, Kind, OriginalGroup};
use crate::storage::state::rejects::RejectGroup;
use crate::storage::{Chunks, Database};
use crate::value::{Alteration, Column, Storage, Texts};

/// A target, one of its columns, and how that altered a value.
pub(super) type AlterationKind = (usize, usize, Alteration);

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
        Attempt { part, visit }: Attempt<'_>,
        altered: &AlteredValue<'_>,
    ) -> Result<()> {
        let dml = self.compiled.statements[visit.statement as usize].dml;
        let kind = (dml.target, altered.column, altered.alteration);
        *self.application.alterations.entry(kind).or_default() += 1;

        let (waiting, origin) = (&mut self.originals, &part.parcel.origin);
        if !waiting.origin.as_ref().is_some_and(|latest| Arc::ptr_eq(latest, origin)) {
            waiting.origin = Some(Arc::clone(origin));
            waiting.open_groups.clear();
        }
        let open = waiting.open_groups.iter().find(|(known, _)| *known == kind);
        let id = open.map(|(_, id)| *id).unwrap_or_else(|| {
            let (id, table) = (RejectGroup::new_id(), &dml.statement.table);
            waiting.open_groups.push((kind, id));
            waiting.groups.push(OriginalGroup {
                id,
                kind: Kind {
                    target: table.name.clone(),
                    column: table.columns[altered.column].name.clone(),
                    alteration: altered.alteration.describe().to_owned(),
                },
                job: self.job.clone(),
                started: self.started.utc,
                branch: origin.branch + 1,
                file: origin.file.clone(),
            });
            id
        });
        waiting.ids.push(id);
        waiting.lines.push(part.parcel.records.line(visit.record).cast_signed());
        waiting.values.push(&altered.original);
        waiting.bytes += altered.original.len();
        if waiting.is_full(self.sizes) { waiting.write(&connections.main) } else { Ok(()) }
    }
}
