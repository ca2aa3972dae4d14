//! Where the values of the replay's rows lie. A row only points at them, so changing one is cheap.

use std::sync::Arc;

use crate::value::{Column, DataType, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cell {
    pub source: u32,
    pub row: u32,
}

impl Cell {
    /// A column that no statement was expected to need.
    pub const UNFETCHED: Cell = Cell { source: u32::MAX, row: 0 };
}

#[derive(Debug)]
enum Backing {
    Shared(Arc<Column>),
    Computed(Column),
}

#[derive(Debug, Default)]
pub(super) struct Store {
    sources: Vec<Backing>,
    /// How many of them hold fetched rows, which come first.
    fetched: u32,
}

impl Store {
    /// Keeps any one column of computed values far below the size at which text offsets overflow.
    const COMPUTED_VALUES: usize = 2048;

    /// Returns the source of the first column; the others follow it.
    pub fn share(&mut self, columns: impl IntoIterator<Item = Arc<Column>>) -> u32 {
        let first = self.sources.len() as u32;
        self.sources.extend(columns.into_iter().map(Backing::Shared));
        first
    }

    pub fn share_fetched(&mut self, columns: impl IntoIterator<Item = Arc<Column>>) -> u32 {
        let first = self.share(columns);
        self.fetched = self.sources.len() as u32;
        first
    }

    /// Whether no statement has given the cell a value.
    pub fn is_as_fetched(&self, cell: Cell) -> bool {
        cell.source < self.fetched
    }

    /// `open` remembers the source that takes this column's values.
    pub fn keep(
        &mut self,
        open: &mut Option<u32>,
        data_type: &DataType,
        value: &Value<'_>,
    ) -> Cell {
        if let Some(source) = *open
            && let Backing::Computed(column) = &mut self.sources[source as usize]
            && column.len() < Self::COMPUTED_VALUES
        {
            column.push(value);
            return Cell { source, row: column.len() as u32 - 1 };
        }
        let mut column = Column::new(data_type);
        column.push(value);
        self.sources.push(Backing::Computed(column));
        Cell { source: *open.insert(self.sources.len() as u32 - 1), row: 0 }
    }

    #[inline]
    pub fn column(&self, cell: Cell) -> &Column {
        match &self.sources[cell.source as usize] {
            Backing::Shared(column) => column,
            Backing::Computed(column) => column,
        }
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> Value<'_> {
        self.column(cell).get(cell.row as usize)
    }
}
