//! One UPDATE: build every new row, judge them all, and keep all or none.

use std::mem;
use std::sync::Arc;

use super::{Halt, Record, Replay};
use crate::engine::replay::evaluated::{Original, as_text, evaluate};
use crate::engine::replay::program::{Term, Update};
use crate::engine::replay::rows::State;
use crate::engine::replay::store::Cell;
use crate::engine::replay::{AlteredValue, Question, Refusal, Strictness, Verb};
use crate::sql::Violation;
use crate::sql::catalog::{self, Origin, TableKind};
use crate::value::{Column, Value};

impl<'work> Replay<'_, 'work> {
    /// `records` gives the one for the row at each place of `matches`.
    pub(super) fn update(
        &mut self,
        table: usize,
        update: &Update,
        matches: &[u32],
        records: &impl Fn(usize) -> Record<'work>,
    ) -> Result<(), Halt> {
        let mut cells = mem::take(&mut self.new_cells);
        cells.clear();
        let outcome = self
            .build_rows(table, update, matches, records, &mut cells)
            .and_then(|()| self.check_rows(table, update, records, &cells))
            .and_then(|()| self.replace_rows(table, update, matches, &mut cells));
        self.new_cells = cells;
        outcome
    }

    fn build_rows(
        &mut self,
        table: usize,
        update: &Update,
        matches: &[u32],
        records: &impl Fn(usize) -> Record<'work>,
        cells: &mut Vec<Cell>,
    ) -> Result<(), Halt> {
        for (place, &row) in matches.iter().enumerate() {
            let record = records(place);
            let start = cells.len();
            cells.extend_from_slice(self.tables[table].row(row));
            let new = &mut cells[start..];
            for (column, term) in &update.settings {
                new[*column] = self.cell(table, *column, term, record, Err(row))?;
            }
            for (column, term) in &update.consequences {
                let given = new[*column];
                new[*column] = self.cell(table, *column, term, record, Ok(new))?;
                if matches!(term, Term::Asked(question) if question.may_alter()) {
                    self.judge_cast(table, update, *column, [given, new[*column]])?;
                }
            }
        }
        Ok(())
    }

    /// For a value that comes from the stored row, and that DuckDB's type may not keep.
    fn judge_cast(
        &mut self,
        table: usize,
        update: &Update,
        column: usize,
        cells: [Cell; 2],
    ) -> Result<(), Halt> {
        let [given, kept] = cells.map(|cell| self.store.get(cell).into_owned());
        let is_computed = update.settings.iter().any(|(set, term)| {
            *set == column && matches!(term, Term::Computed(value) if value.is_computed())
        });
        // Arithmetic in floating point rounds fractions anyway.
        let is_small =
            matches!(given, Value::Float(it) if it.abs() < catalog::Column::EXACT_IN_FOUR_BYTES);
        let Some(how) = Question::alteration(&given, &kept).filter(|_| !(is_computed && is_small))
        else {
            return Ok(());
        };
        let shape = self.tables[table].shape;
        if let Some(cause) = shape.strictness.refusal(how) {
            return Err(self.refusal(cause, Some(column), None).into());
        }
        self.alterations
            .push(AlteredValue::new(column, (how, as_text(given, &shape.types[column]))));
        Ok(())
    }

    /// `row` is the new row's cells, or else the number of the old row.
    #[inline]
    fn cell(
        &mut self,
        table: usize,
        column: usize,
        term: &Term,
        record: Record<'work>,
        row: Result<&[Cell], u32>,
    ) -> Result<Cell, Halt> {
        let real_column =
            Some(column).filter(|column| *column < self.tables[table].shape.table.columns.len());
        if let Term::Input(slot) = term {
            let input = &record.acquired.inputs[*slot];
            if let Some(cause) = input.fault(record.index) {
                return Err(self.refusal(cause, real_column, Some(*slot)).into());
            }
            let altered = real_column.zip(input.original(record.index));
            self.alterations.extend(altered.map(|(column, it)| AlteredValue::new(column, it)));
            return Ok(record.cell(*slot));
        }
        let cells = row.unwrap_or_else(|old| self.tables[table].row(old));
        // A key that is computed only to find rows by is stored nowhere.
        let strictness = real_column.map(|_| self.tables[table].shape.strictness);
        let is_key = || self.tables[table].shape.computed_key(column).is_some();
        let (value, original) =
            match self.value(term, record, cells, real_column, strictness.unwrap_or_default()) {
                Err(Halt::Refused(_)) if is_key() => (Value::Null, None),
                computed => computed?,
            };
        let altered = real_column.zip(original).map(|(column, it)| AlteredValue::new(column, it));
        let (value, altered) = (value.into_owned(), altered.map(AlteredValue::into_owned));
        self.alterations.extend(altered);
        let rows = &mut self.tables[table];
        Ok(self.store.keep(&mut rows.computed[column], &rows.shape.types[column].data, &value))
    }

    fn value<'v>(
        &'v self,
        term: &'v Term,
        record: Record<'v>,
        cells: &[Cell],
        column: Option<usize>,
        strictness: Strictness,
    ) -> Result<(Value<'v>, Option<Original<'v>>), Halt> {
        let inputs = &record.acquired.inputs;
        let failed = |cause, slot| Halt::from(self.refusal(cause, column, slot));
        match term {
            Term::Input(slot) => match inputs[*slot].fault(record.index) {
                Some(cause) => Err(failed(cause, Some(*slot))),
                None => Ok((inputs[*slot].get(record.index), None)),
            },
            Term::Computed(expression) => {
                evaluate(expression, inputs, record.index, strictness, |column| {
                    self.store.get(cells[column])
                })
                .map_err(|(cause, slot)| failed(cause, slot))
            }
            Term::Asked(question) => Ok((
                self.ask(question, cells)?.ok_or_else(|| failed(question.failure, None))?,
                None,
            )),
        }
    }

    fn ask(&self, question: &Question, cells: &[Cell]) -> Result<Option<Value<'static>>, Halt> {
        let argument = |column: &usize| {
            let mut values = Column::new(&question.table.columns[*column].value_type.data);
            let cell = cells[*column];
            Arc::new(if self.store.get(cell).is_null() {
                values.push(&Value::Null);
                values
            } else {
                self.store.column(cell).take(&[cell.row])
            })
        };
        let answered =
            self.evaluator.answer(question, question.columns.iter().map(argument).collect(), 1);
        let (answers, unanswered) = answered.map_err(|failure| Halt::Failed(Box::new(failure)))?;
        Ok(unanswered.is_empty().then(|| answers.get(0).into_owned()))
    }

    fn check_rows(
        &self,
        table: usize,
        update: &Update,
        records: &impl Fn(usize) -> Record<'work>,
        cells: &[Cell],
    ) -> Result<(), Halt> {
        let new_rows = || cells.chunks(self.tables[table].shape.types.len());
        for column in &update.not_null {
            if let Some(row) = new_rows().find(|row| self.store.get(row[*column]).is_null()) {
                return Err(self.refused_row(table, update, row, Violation::Null, Some(*column)));
            }
        }
        for (column, term, demand) in &update.checks {
            for (place, row) in new_rows().enumerate() {
                let record = records(place);
                let (truth, _) = self.value(term, record, row, *column, Strictness::default())?;
                if truth == Value::Boolean(false) {
                    return Err(self.refused_row(table, update, row, demand.unmet(), *column));
                }
            }
        }
        Ok(())
    }

    /// Keys are judged with all the new rows in place, so that rows may trade keys.
    fn replace_rows(
        &mut self,
        table: usize,
        update: &Update,
        matches: &[u32],
        cells: &mut [Cell],
    ) -> Result<(), Halt> {
        self.exchange(table, update, matches, cells);
        if let Err(halt) = self.check_keys(table, update, matches, cells) {
            self.exchange(table, update, matches, cells);
            return Err(halt);
        }
        for (&row, old) in matches.iter().zip(cells.chunks(self.tables[table].shape.types.len())) {
            let moved = self.changes_key(table, update, old, row);
            if !self.program.links.is_empty() {
                self.note_departure_of(table, row, old);
                let wave = self.parents_wave(table, self.tables[table].row(row), Some(&[]));
                self.tables[table].waves.extend(wave.ok().flatten().map(|wave| (row, wave)));
            }
            self.tables[table].reorder(row);
            let state = &mut self.tables[table].states[row as usize];
            *state = if moved || *state == State::New { State::New } else { State::Changed };
        }
        Ok(())
    }

    /// Swaps the matched rows with `cells`. Doing it twice changes nothing.
    fn exchange(&mut self, table: usize, update: &Update, matches: &[u32], cells: &mut [Cell]) {
        let rows = &mut self.tables[table];
        for (&row, other) in matches.iter().zip(cells.chunks_mut(rows.shape.types.len())) {
            rows.row_mut(row).swap_with_slice(other);
            for &index in &update.indexes {
                let hash = rows.hash(index, rows.row(row), &self.store);
                rows.indexes[index].remove(row);
                rows.indexes[index].add(row, hash);
            }
        }
    }

    fn check_keys(
        &self,
        table: usize,
        update: &Update,
        matches: &[u32],
        old_cells: &[Cell],
    ) -> Result<(), Halt> {
        let rows = &self.tables[table];
        for &index in &update.indexes {
            let collides = |row: &&u32| {
                rows.collision(
                    index,
                    rows.indexes[index].hash_of(**row),
                    rows.row(**row),
                    Some(**row),
                    &self.store,
                )
                .is_some()
            };
            if let Some(row) = matches.iter().find(collides) {
                let equal = rows.shape.table.kind == TableKind::Set
                    && rows
                        .has_equal_rows(index, matches, &self.store)
                        .ok_or(Halt::NeedsWholeRows)?;
                let (cause, column) = self.duplicate(table, index, equal);
                return Err(self.refused_row(table, update, rows.row(*row), cause, column));
            }
        }
        if self.program.links.is_empty() {
            return Ok(());
        }
        for (&row, old) in matches.iter().zip(old_cells.chunks(rows.shape.types.len())) {
            // DuckDB lets no key of a parent change, even one that no child names.
            let is_moved = rows.shape.table.origin == Origin::Foreign
                && self.changes_key(table, update, old, row);
            let referenced =
                self.referenced_column(table, old, Some(rows.row(row)).filter(|_| !is_moved));
            if let Some(column) =
                referenced.or(self.parents_wave(table, rows.row(row), Some(&update.indexes)).err())
            {
                return Err(self.refused_row(
                    table,
                    update,
                    rows.row(row),
                    Violation::ForeignKey,
                    Some(column),
                ));
            }
        }
        Ok(())
    }

    /// Whether a column that moves the row is now spelt differently, even if it compares equal.
    fn changes_key(&self, table: usize, update: &Update, old: &[Cell], row: u32) -> bool {
        let rows = &self.tables[table];
        let differs =
            |column: &usize| self.store.get(old[*column]) != self.store.get(rows.row(row)[*column]);
        rows.shape.table.updated_in_place && update.moving.iter().any(differs)
    }

    fn refusal(&self, cause: Violation, column: Option<usize>, slot: Option<usize>) -> Refusal {
        Refusal {
            column,
            field: slot.and_then(|slot| self.program.inputs[slot].field),
            ..Refusal::new(cause, Verb::Update)
        }
    }

    fn refused_row(
        &self,
        table: usize,
        update: &Update,
        cells: &[Cell],
        cause: Violation,
        column: Option<usize>,
    ) -> Halt {
        let slot = update.settings.iter().find_map(|(set, term)| match term {
            Term::Input(slot) if Some(*set) == column => Some(*slot),
            _ => None,
        });
        Refusal {
            row: Some(self.tables[table].values(cells, &self.store)),
            ..self.refusal(cause, column, slot)
        }
        .into()
    }
}
