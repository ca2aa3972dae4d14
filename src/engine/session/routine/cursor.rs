//! Cursors and SELECT INTO. A cursor holds its rows as they were when it was opened.

use std::rc::Rc;

use super::condition::{Condition, failure, no_data};
use super::frame::{Flow, Frame, Stop};
use super::statement::{Bound, Key, mixed_up};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::engine::sql::ResultSet;
use crate::sql::bind::{self, Field, SessionState, at_row, with_stored_row};
use crate::sql::catalog::{Catalog, TableName};
use crate::sql::syntax::ast::{
    CursorSource, Expression, Recipient, Statement, StatementKind, Target,
};
use crate::storage::tables::LiveCatalog;
use crate::value::{Column, Value};

#[derive(Default)]
pub(super) struct CursorState {
    /// How many variables its declaration sees.
    pub variables: usize,
    /// None while it is closed.
    pub rows: Option<Rows>,
}

pub(super) struct Rows {
    /// Those of the cursor's own query. The whole stored row follows them if WHERE CURRENT OF needs it.
    columns: Rc<[Field]>,
    all: ResultSet,
    /// The chunk of the next row, and its place there.
    next: (usize, usize),
    /// The stored values of the row that it is on.
    current: Option<Vec<Value<'static>>>,
    /// Which OPEN this was.
    serial: usize,
}

type Fetched = (Rc<[Field]>, Vec<Value<'static>>);

impl Rows {
    fn new(all: ResultSet, width: usize, serial: usize) -> Self {
        let columns = all.columns.iter().take(width).cloned().collect();
        Self { columns, all, next: (0, 0), current: None, serial }
    }

    fn advance(&mut self) -> Option<Fetched> {
        self.current = None;
        while self.next.1 >= self.all.chunks.get(self.next.0)?.first().map_or(0, Column::len) {
            self.next = (self.next.0 + 1, 0);
        }
        let (chunk, row) = self.next;
        self.next.1 += 1;
        let mut values: Vec<_> =
            self.all.chunks[chunk].iter().map(|it| it.get(row).into_owned()).collect();
        self.current = Some(values.split_off(self.columns.len()));
        Some((Rc::clone(&self.columns), values))
    }

    /// The rows that have not been fetched.
    fn rest(mut self) -> ResultSet {
        let (chunk, row) = self.next;
        self.all.chunks.drain(..chunk);
        for column in self.all.chunks.first_mut().into_iter().flatten() {
            *column = column.take(&(row as u32..column.len() as u32).collect::<Vec<_>>());
        }
        self.all.chunks.iter_mut().for_each(|chunk| chunk.truncate(self.columns.len()));
        ResultSet { columns: self.columns.to_vec(), chunks: self.all.chunks }
    }
}

impl<'a> Frame<'a> {
    pub fn open(&mut self, place: usize, using: &'a [Expression]) -> Result<()> {
        let program = self.program;
        let cursor = &program.procedure.cursors[place];
        if self.cursors[place].rows.is_some() && !matches!(cursor.source, CursorSource::Results(_))
        {
            let message = format!("the cursor `{}` is open already", cursor.name);
            return Err(failure(number::CURSOR_IS_OPEN, message).help("CLOSE it first"));
        }
        let (rows, width) = match &cursor.source {
            CursorSource::Query(query) => {
                self.with_variables(self.cursors[place].variables, |frame| {
                    if cursor.is_positioned {
                        frame.query_stored_rows(query)
                    } else {
                        Ok((frame.query(query)?, usize::MAX))
                    }
                })?
            }
            CursorSource::Prepared(name) => (self.query_prepared(name, using)?, usize::MAX),
            CursorSource::Results(procedure) => {
                let message = || format!("`{}` has returned no result set", procedure.name.text);
                (
                    self.next_result(place).ok_or_else(|| failure(number::NO_DATA, message()))?,
                    usize::MAX,
                )
            }
        };
        self.succeed(rows.count());
        self.opened += 1;
        self.cursors[place].rows = Some(Rows::new(rows, width, self.opened));
        Ok(())
    }

    /// The rows, and how many of their columns are the query's own.
    fn query_stored_rows(&mut self, query: &'a Statement) -> Result<(ResultSet, usize)> {
        self.show_variables(false);
        let own =
            bind::statement(query, &LiveCatalog::new(self.database), &self.session.state, &[])?;
        let bind::Statement::Query(own) = own else { return Err(mixed_up()) };
        let outcome = self.with_bound(
            Key::of(query, 3),
            |catalog, state| {
                bind::statement(&with_stored_row(query)?.0, catalog, state, &[]).map(Bound::of)
            },
            |frame, bound| frame.run_bound(bound, None),
        )?;
        Ok((outcome.rows.ok_or_else(mixed_up)?, own.columns.len()))
    }

    fn next_result(&mut self, place: usize) -> Option<ResultSet> {
        let CursorSource::Results(procedure) = &self.program.procedure.cursors[place].source else {
            return None;
        };
        self.received.get_mut(&procedure.name.text.to_ascii_uppercase())?.pop_front()
    }

    fn rows(&mut self, place: usize) -> Result<&mut Rows> {
        let name = &self.program.procedure.cursors[place].name;
        let closed = || {
            failure(number::CURSOR_NOT_OPEN, format!("the cursor `{name}` is not open"))
                .help("OPEN it first")
        };
        self.cursors[place].rows.as_mut().ok_or_else(closed)
    }

    /// A cursor over a procedure's result sets goes on to the next.
    pub fn close(&mut self, place: usize) -> Result<()> {
        let serial = self.rows(place)?.serial;
        self.cursors[place].rows =
            self.next_result(place).map(|rows| Rows::new(rows, usize::MAX, serial));
        self.succeed(0);
        Ok(())
    }

    pub fn next_row(&mut self, place: usize) -> Result<Option<Fetched>> {
        Ok(self.rows(place)?.advance())
    }

    pub fn fetch(&mut self, place: usize, is_first: bool, targets: &[Target]) -> Flow {
        if is_first {
            self.rows(place)?.next = (0, 0);
        }
        let row = self.next_row(place)?.ok_or_else(no_data)?;
        Ok(self.fill(row, targets)?)
    }

    pub fn select_into(&mut self, query: &'a Statement, targets: &[Target]) -> Flow {
        let rows = self.query(query)?;
        if let count @ 2.. = rows.count() {
            let error = failure(
                number::SELECT_INTO_GAVE_SEVERAL_ROWS,
                format!("SELECT INTO found {count} rows"),
            );
            let mut condition =
                Box::new(Condition::of(error.help("narrow its WHERE, or use a cursor")));
            condition.count = count;
            return Err(Stop::Raised(condition));
        }
        let row = Rows::new(rows, usize::MAX, 0).advance().ok_or_else(no_data)?;
        Ok(self.fill(row, targets)?)
    }

    /// Gives all the variables their values, or none.
    fn fill(&mut self, (columns, values): Fetched, targets: &[Target]) -> Result<()> {
        if columns.len() != targets.len() {
            let message =
                format!("the row has {} values, and INTO names {}", columns.len(), targets.len());
            return Err(failure(number::UNEQUAL_FETCH, message));
        }
        let mut stored = Vec::new();
        for ((column, value), target) in columns.iter().zip(values).zip(targets) {
            let place = self.variables.target(target)?.0;
            stored.push((place, self.stored(value, &column.value_type, place)?));
        }
        stored.into_iter().for_each(|(place, value)| self.values[place] = value);
        self.succeed(1);
        Ok(())
    }

    /// UPDATE or DELETE .. WHERE CURRENT OF.
    pub fn positioned(&mut self, statement: &'a Statement, place: usize) -> Result<()> {
        let program = self.program;
        let cursor = &program.procedure.cursors[place];
        let CursorSource::Query(query) = &cursor.source else {
            return Err(Diagnostic::unsupported("WHERE CURRENT OF with a dynamic cursor"));
        };
        let off_row = |cause: &str| {
            failure(number::CURSOR_NOT_OPEN, format!("the cursor `{}` {cause}", cursor.name))
        };
        let rows = self.rows(place)?;
        let stored = rows.all.columns[rows.columns.len()..].to_vec();
        let mut row = rows.current.clone().ok_or_else(|| off_row("is not on a row"))?;
        let (first, values) = (self.values.len(), [self.values.clone(), row.clone()].concat());
        let narrowed = |catalog: &dyn Catalog, state: &SessionState| {
            let bind::Statement::Change(mut change) =
                bind::statement(statement, catalog, state, &[])?
            else {
                return Err(mixed_up());
            };
            let read = with_stored_row(query)?.1;
            let TableName { database, name, .. } = &change.table.name;
            if !read.name.is(name)
                || !change.table.name.is_volatile()
                    && read.database.is_some_and(|it| !it.is(database))
            {
                return Err(off_row(&format!("does not read the table `{}`", change.table.name)));
            }
            at_row(&mut change, &stored, first).map(|()| change)
        };
        // The row must be found again after the UPDATE, so its new values are read first.
        let is_update = matches!(statement.kind, StatementKind::Update(_));
        if is_update {
            let new = self.with_bound(
                Key::of(statement, 4),
                |catalog, state| {
                    let mut update = narrowed(catalog, state)?.update.ok_or_else(mixed_up)?;
                    for (field, column) in update.rows.columns.iter_mut().zip(update.columns) {
                        field.name.clone_from(&stored[column].name);
                    }
                    Ok(Bound::of(bind::Statement::Query(update.rows)))
                },
                |frame, bound| frame.run_bound(bound, Some(&values)),
            )?;
            let (columns, new) =
                new.rows.and_then(|it| Rows::new(it, usize::MAX, 0).advance()).unwrap_or_default();
            for (column, value) in columns.iter().zip(new) {
                if let Some(index) = stored.iter().position(|it| it.name == column.name) {
                    row[index] = value;
                }
            }
        }
        let outcome = self.with_bound(
            Key::of(statement, 5),
            |catalog, state| Ok(Bound::of(bind::Statement::Change(narrowed(catalog, state)?))),
            |frame, bound| frame.run_bound(bound, Some(&values)),
        )?;
        if outcome.count() == 0 {
            return Err(off_row("is on a row that another statement has changed or deleted"));
        }
        self.rows(place)?.current = is_update.then_some(row);
        self.succeed(1);
        Ok(())
    }

    /// What the procedure returns: first what it passes on, then its own in the order of opening.
    pub fn result_sets(&mut self) -> Vec<(Recipient, ResultSet)> {
        let declared = self.program.procedure.cursors.iter().zip(&mut self.cursors);
        let mut open: Vec<_> = declared
            .filter_map(|(cursor, state)| cursor.recipient.zip(state.rows.take()))
            .collect();
        open.sort_by_key(|(_, rows)| rows.serial);
        self.results
            .drain(..)
            .chain(open.into_iter().map(|(recipient, rows)| (recipient, rows.rest())))
            .collect()
    }
}
