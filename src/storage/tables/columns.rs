//! A table's columns as DuckDB has them, and its declaration laid over those.
//!
//! Another client may have altered the table since it was declared. Where they differ, DuckDB is right.

use std::collections::{HashMap, HashSet};

use super::mark::{self, ColumnMark};
use super::object::Object;
use super::types::{foreign_column, holds, is_own};
use super::{definition, lake};
use crate::diagnostic::Result;
use crate::sql::catalog::{Declaration, DeclaredColumn, TableKind};
use crate::sql::syntax::lexer::tokens;
use crate::storage::emit;
use crate::storage::{Database, Rows};
use crate::value::DataType;

/// What `StoredColumn::at` reads of `duckdb_columns`.
pub const FACTS: &str = "column_name, data_type, CAST(NOT is_nullable AS INTEGER), column_default";

pub struct StoredColumn {
    pub name: String,
    pub data_type: String,
    not_null: bool,
    /// Without its mark. For a generated column, its expression.
    pub default: Option<String>,
    pub generated: bool,
    pub mark: Option<ColumnMark>,
    collation: Option<String>,
}

impl StoredColumn {
    /// `duckdb_columns` reads every table of the file, but only it has a generated column's expression.
    pub fn all(database: &Database, object: &Object) -> Result<Vec<Self>> {
        let rows = if object.unusual_sql.is_empty() {
            database.query(&format!(
                r#"SELECT column_name, column_type, CAST("null" = 'NO' AS INTEGER), "default" FROM (DESCRIBE {})"#,
                emit::table(&object.name)
            ))?
        } else {
            object.rows(database, "duckdb_columns", FACTS, "column_index")?
        };
        let mut columns: Vec<_> = (0..rows.len()).map(|row| Self::at(&rows, row)).collect();
        read_clauses(&mut columns, &object.unusual_sql);
        // DuckDB does not tell which of a view's columns have one.
        for column in columns.iter_mut().filter(|it| object.is_view && it.data_type == "VARCHAR") {
            column.collation = Some(r#""binary""#.to_owned());
        }
        Ok(columns)
    }

    fn holds(&self, object: &Object, data: &DataType) -> bool {
        holds(&self.data_type, data) || self.is_text_for(object, data)
    }

    fn is_text_for(&self, object: &Object, data: &DataType) -> bool {
        object.in_lake && self.data_type == lake::TEXT && lake::is_kept_as_text(data)
    }

    /// If so, the want of a mark says nothing.
    pub fn refuses_marks(&self, object: &Object) -> bool {
        object.in_lake && !lake::takes_default(&self.data_type)
    }

    pub fn at(rows: &Rows, row: usize) -> Self {
        let written = rows.text(row, 3);
        let (mark, default) = mark::split_default(&written)
            .map_or((None, written.as_str()), |(mark, value)| (Some(mark), value));
        Self {
            name: rows.text(row, 0),
            data_type: rows.text(row, 1),
            not_null: rows.count(row, 2) > 0,
            default: (!matches!(default, "" | "NULL")).then(|| default.to_owned()),
            generated: false,
            mark,
            collation: None,
        }
    }
}

/// Adds what only DuckDB's own CREATE TABLE tells: collations, and which columns are generated.
pub fn read_clauses(columns: &mut [StoredColumn], sql: &str) {
    let (mut place, mut depth) = (0, 0);
    let mut words = tokens(sql).map(|token| token.text).peekable();
    while let (Some(word), Some(column)) = (words.next(), columns.get_mut(place)) {
        match (word, depth) {
            ("(", _) => depth += 1,
            (")", _) => depth -= 1,
            (",", 1) => place += 1,
            ("GENERATED", 1) => column.generated |= words.peek() == Some(&"ALWAYS"),
            ("COLLATE", 1) => {
                let mut name = words.next().unwrap_or_default().to_owned();
                while words.next_if_eq(&".").is_some() {
                    name = format!("{name}.{}", words.next().unwrap_or_default());
                }
                column.collation = Some(name);
            }
            _ => {}
        }
    }
}

/// The object's declaration, or an empty one, with exactly the stored columns.
pub fn reconciled(object: &Object, stored: &[StoredColumn]) -> Result<Declaration> {
    let mut declaration =
        object.declaration()?.unwrap_or_else(|| Declaration::new(TableKind::Multiset, Vec::new()));
    let places = declared_places(object, &declaration, stored);
    let mut names: Vec<Option<String>> = vec![None; declaration.columns.len()];
    for (column, place) in stored.iter().zip(&places) {
        place.iter().for_each(|place| names[*place] = Some(column.name.clone()));
    }
    let dropped = declaration.columns.iter().zip(&names).filter(|(_, name)| name.is_none());
    for name in dropped.map(|(column, _)| column.name.clone()).collect::<Vec<_>>() {
        declaration.drop_column(&name);
    }
    declaration.rename_columns(&names.into_iter().flatten().collect::<Vec<_>>());

    let mut known: HashMap<String, DeclaredColumn> =
        declaration.columns.drain(..).map(|column| (column.name.clone(), column)).collect();
    let column = |stored: &StoredColumn| {
        let mut column = (known.remove(&stored.name))
            .filter(|column| stored.holds(object, &column.value_type.data))
            .unwrap_or_else(|| foreign_column(stored.name.clone(), &stored.data_type));
        if stored.mark.is_none() && !object.unmarked && !stored.refuses_marks(object) {
            // Another client has set or dropped the default.
            column.default = None;
        }
        let duckdb_default = match column.sequence() {
            Some(sequence) => (!object.in_lake).then(|| definition::next_value(sequence)),
            None => stored.default.clone().filter(|_| !stored.generated),
        };
        let collation = stored.collation.clone();
        let data = &column.value_type.data;
        let is_usual = is_own(&stored.data_type, data) || stored.is_text_for(object, data);
        let foreign_type = (!is_usual).then(|| stored.data_type.clone());
        DeclaredColumn {
            not_null: stored.not_null,
            duckdb_default,
            collation,
            foreign_type,
            ..column
        }
    };
    declaration.columns = stored.iter().map(column).collect();
    Ok(declaration)
}

/// Which declared column each stored one is.
///
/// One that has lost its mark to a new default is known by its name and its place: DuckDB never
/// reorders columns, and adds new ones at the end.
fn declared_places(
    object: &Object,
    declaration: &Declaration,
    stored: &[StoredColumn],
) -> Vec<Option<usize>> {
    let declared = &declaration.columns;
    let by_name: HashMap<String, usize> =
        declared.iter().map(|column| column.name.to_ascii_lowercase()).zip(0..).collect();
    let place_of = |name: &str| by_name.get(&name.to_ascii_lowercase()).copied();
    let id = object.entry.as_ref().map(|entry| &entry.id);
    let mut places: Vec<Option<usize>> = (stored.iter())
        .map(|column| place_of(&column.mark.as_ref().filter(|mark| Some(&mark.id) == id)?.name))
        .collect();
    let mut taken: HashSet<usize> = places.iter().flatten().copied().collect();
    let named: HashSet<usize> = stored.iter().filter_map(|it| place_of(&it.name)).collect();
    let last_marked = places.iter().rposition(Option::is_some);
    let mut next = 0;
    for (position, (column, place)) in stored.iter().zip(&mut places).enumerate() {
        if place.is_none() {
            let is_old = object.unmarked || last_marked.is_some_and(|last| position < last);
            let renamed = declared.get(next).is_some_and(|candidate| {
                is_old && !named.contains(&next) && column.holds(object, &candidate.value_type.data)
            });
            // Nobody drops a default that was never declared, so this one was dropped and added.
            let is_new = |place: usize| {
                let name = &declared[place].name;
                !is_old
                    && last_marked.is_some()
                    && !column.refuses_marks(object)
                    && column.default.is_none()
                    && declared[place].default.is_none()
                    && !declaration.indexes.iter().any(|it| it.unique && it.columns.contains(name))
            };
            *place = (place_of(&column.name).or(renamed.then_some(next)))
                .filter(|place| *place >= next && !is_new(*place) && taken.insert(*place));
        }
        next = place.map_or(if object.unmarked { next } else { declared.len() }, |at| at + 1);
    }
    places
}
