//! Works out which stored rows and columns a statement could match, collide with or refer to.

use super::filter::fixed;
use crate::engine::replay::Program;
use crate::engine::replay::program::{
    CompiledStatement, Key, Narrowing, Probe, ProbeUse, Slot, Term,
};

impl Program {
    /// The key over those of `columns` that `fixed` has a slot for.
    pub(super) fn key(&mut self, table: usize, columns: &[usize], fixed: &[Option<Slot>]) -> usize {
        let types = &self.tables[table].types;
        let key: Key = columns
            .iter()
            .filter_map(|column| Some((fixed[*column]?, types[*column].rule)))
            .collect();
        position_or_push(&mut self.keys, key)
    }

    pub(super) fn plan_fetch(&mut self, statement: &mut CompiledStatement) {
        let table = statement.table;
        let width = self.tables[table].types.len();
        let all_indexes: Vec<usize> = (0..self.tables[table].indexes.len()).collect();
        let mut probes = Vec::new();
        if let Some(filter) = &statement.filter {
            let old = fixed(&filter.equalities, width);
            match &filter.narrowing {
                Some(Narrowing::Alternatives(alternatives)) => {
                    for it in alternatives {
                        let mut own = Vec::new();
                        self.probe_lookup(
                            &mut own,
                            table,
                            it.lookup,
                            &fixed(&it.equalities, width),
                        );
                        probes.extend(
                            own.into_iter().map(|used| ProbeUse { guard: it.guard, ..used }),
                        );
                    }
                }
                None if !filter.by_row_id => {
                    self.probe_lookup(&mut probes, table, filter.lookup, &old)
                }
                _ => {}
            }
            self.need(table, filter.equalities.iter().map(|equality| equality.column));
            self.need(table, filter.rest.iter().flat_map(|it| it.columns_read()));

            let mut moves_rows = statement.insert.is_none();
            if let Some(update) = &mut statement.update {
                let (mut new, mut changed) = (old.clone(), vec![false; width]);
                for (column, term) in update.settings.iter().chain(&update.consequences) {
                    new[*column] = if let Term::Input(slot) = term { Some(*slot) } else { None };
                    changed[*column] = true;
                }
                let shape = &self.tables[table];
                update.indexes = all_indexes
                    .iter()
                    .copied()
                    .filter(|index| {
                        shape.indexes[*index].columns.iter().any(|column| changed[*column])
                    })
                    .collect();
                update.moving = update
                    .settings
                    .iter()
                    .map(|(column, _)| *column)
                    .filter(|column| shape.moves_row(*column))
                    .collect();
                moves_rows = !update.moving.is_empty()
                    || update.indexes.iter().any(|index| shape.indexes[*index].unique.is_some());
                self.probe_new_row(&mut probes, table, &update.indexes, &new);

                self.need(table, update.moving.clone());
                // A changed row is written back whole, and a refused one is copied whole.
                self.need(table, (0..width).filter(|column| !changed[*column]));
                for (_, term) in &update.settings {
                    if let Term::Computed(expression) = term {
                        self.need(table, expression.columns_read());
                    }
                }
            }
            if moves_rows {
                self.probe_children(&mut probes, table, &old);
            }
        }
        if let Some(insert) = &mut statement.insert {
            let new: Vec<Option<Slot>> = insert.slots.iter().copied().map(Some).collect();
            insert.keys = all_indexes
                .iter()
                .map(|index| self.key(table, &self.index_columns(table, *index), &new))
                .collect();
            self.probe_new_row(&mut probes, table, &all_indexes, &new);
        }
        statement.probes = probes;
        for shape in &mut self.tables {
            shape
                .indexes
                .iter()
                .flat_map(|index| &index.columns)
                .for_each(|column| shape.needed[*column] = true);
        }
    }

    fn probe_lookup(
        &mut self,
        probes: &mut Vec<ProbeUse>,
        table: usize,
        lookup: Option<(usize, usize)>,
        fixed: &[Option<Slot>],
    ) {
        let columns = lookup.map(|(index, _)| self.index_columns(table, index)).unwrap_or_default();
        self.probe(probes, table, &columns, fixed);
    }

    /// The rows that a new row could collide with in `indexes`, and its parents through them.
    fn probe_new_row(
        &mut self,
        probes: &mut Vec<ProbeUse>,
        table: usize,
        indexes: &[usize],
        new: &[Option<Slot>],
    ) {
        for index in indexes {
            if self.tables[table].indexes[*index].unique.is_some() {
                self.probe(probes, table, &self.index_columns(table, *index), new);
            }
        }
        for link in 0..self.links.len() {
            let (child, parent) = (&self.links[link].child, &self.links[link].parent);
            if child.table == table && indexes.contains(&child.index) {
                let (parent_table, columns) =
                    (parent.table, self.index_columns(parent.table, parent.index));
                let fixed = self.carried_over(parent_table, &columns, &parent.other_columns, new);
                self.probe(probes, parent_table, &columns, &fixed);
            }
        }
    }

    fn probe_children(&mut self, probes: &mut Vec<ProbeUse>, table: usize, old: &[Option<Slot>]) {
        for link in 0..self.links.len() {
            let child = &self.links[link].child;
            if self.links[link].parent.table == table {
                let (child_table, columns) =
                    (child.table, self.index_columns(child.table, child.index));
                let fixed = self.carried_over(child_table, &columns, &child.other_columns, old);
                self.probe(probes, child_table, &columns, &fixed);
            }
        }
    }

    /// What `fixed` says of `partners`, said of the `columns` of the table at a link's other end.
    fn carried_over(
        &self,
        table: usize,
        columns: &[usize],
        partners: &[usize],
        fixed: &[Option<Slot>],
    ) -> Vec<Option<Slot>> {
        let mut carried = vec![None; self.tables[table].types.len()];
        columns
            .iter()
            .zip(partners)
            .for_each(|(column, partner)| carried[*column] = fixed[*partner]);
        carried
    }

    /// Probes on those of `columns` whose value the record alone fixes.
    fn probe(
        &mut self,
        probes: &mut Vec<ProbeUse>,
        table: usize,
        columns: &[usize],
        fixed: &[Option<Slot>],
    ) {
        let columns: Vec<usize> =
            columns.iter().copied().filter(|column| fixed[*column].is_some()).collect();
        let narrower = probes.iter().map(|earlier| earlier.probe).find(|earlier| {
            let earlier = &self.probes[*earlier];
            earlier.table == table && earlier.columns.iter().all(|column| columns.contains(column))
        });
        let covered_by = narrower
            .map(|probe| (probe, self.key(table, &self.probes[probe].columns.clone(), fixed)));
        let key = self.key(table, &columns, fixed);
        let probe = position_or_push(&mut self.probes, Probe { table, columns });
        probes.push(ProbeUse { probe, key, covered_by, guard: None });
    }

    fn index_columns(&self, table: usize, index: usize) -> Vec<usize> {
        self.tables[table].indexes[index].columns.clone()
    }

    fn need(&mut self, table: usize, columns: impl IntoIterator<Item = usize>) {
        columns.into_iter().for_each(|column| self.tables[table].needed[column] = true);
    }
}

pub(super) fn position_or_push<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
