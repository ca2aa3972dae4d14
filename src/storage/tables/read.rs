//! Reads a table: what DuckDB knows of it, with its Teradata declaration laid over that.
//!
//! Another client may have altered the table since it was declared. Where they differ, DuckDB is right.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::definition;
use super::object::{Object, named, texts};
use super::types::{foreign_column, holds, is_own};
use super::write::{contents, database_exists};
use crate::diagnostic::Result;
use crate::sql::catalog::DatabaseLookup;
use crate::sql::catalog::{
    Catalog, Check, ColumnDefault, Declaration, DeclaredColumn, ForeignKey, Lookup, Origin,
    SqlText, SystemView, Table, TableKind, TableName, UniqueKey, quoted,
};
use crate::storage::emit::{self, text_literal};
use crate::storage::{CATALOG, Database};
use crate::value::TextRule;

/// Holds for the tables that have a REFERENCES of ours.
pub(super) const REFERRING: &str = r#"contains(comment, '"references":[')"#;

/// The database as it is at each lookup.
pub struct LiveCatalog<'a> {
    database: &'a Database,
}

struct StoredColumn {
    name: String,
    data_type: String,
    not_null: bool,
    default: Option<String>,
    generated: bool,
}

impl Catalog for LiveCatalog<'_> {
    fn find_database(&self, name: &str) -> Result<DatabaseLookup> {
        if !database_exists(self.database, name)? {
            return Ok(DatabaseLookup::Missing);
        }
        let objects = contents(self.database, name)?;
        Ok(DatabaseLookup::Found(objects.into_iter().map(|object| object.name).collect()))
    }

    fn find(&self, name: &TableName) -> Result<Lookup> {
        if let Some(view) = SystemView::named(name) {
            return Ok(Lookup::Table(Arc::new(view.table(name))));
        }
        let mut objects =
            Object::tables(self.database, &format!("{} OR {REFERRING}", named(name)))?;
        if !objects.iter().any(|object| object.name == *name) {
            objects.extend(Object::view(self.database, name)?);
        }
        let Some(object) = objects.iter().find(|object| object.name == *name) else {
            return Ok(Lookup::Missing);
        };
        let metadata = object.metadata()?;
        if let Some(view) = metadata.view {
            return Ok(Lookup::View {
                definition: view.definition,
                default_database: view.default_database,
            });
        }
        let mut table = self.table(object, metadata.table)?;
        for child in objects
            .iter()
            .filter(|other| other.name != *name && other.comment.contains("\"references\""))
        {
            let references = child.metadata()?.table.map_or(Vec::new(), |child| child.references);
            let inbound = references.iter().filter(|reference| reference.parent == *name);
            table
                .foreign_keys
                .extend(inbound.filter_map(|reference| reference.foreign_key(&child.name)));
        }
        Ok(Lookup::Table(Arc::new(table)))
    }

    fn declaration(&self, name: &TableName) -> Result<Option<Declaration>> {
        let Some(object) = Object::find(self.database, name)? else { return Ok(None) };
        let declared = object.metadata()?.table;
        let Some(declared) = declared else { return Ok(None) };
        let stored = self.columns(&object, &declared)?;
        Ok(Some(reconciled(declared, &stored)))
    }
}

impl<'a> LiveCatalog<'a> {
    pub fn new(database: &'a Database) -> Self {
        Self { database }
    }

    fn table(&self, object: &Object, declared: Option<Declaration>) -> Result<Table> {
        let origin = match &declared {
            Some(_) => Origin::Teradata,
            None if object.is_view => Origin::ForeignView,
            None => Origin::Foreign,
        };
        let declared =
            declared.unwrap_or_else(|| Declaration::new(TableKind::Multiset, Vec::new()));
        let stored = self.columns(object, &declared)?;
        let mut table = reconciled(declared, &stored).table(&object.name);
        table.origin = origin;
        for (column, stored) in
            table.columns.iter_mut().zip(stored).filter(|(_, stored)| stored.generated)
        {
            column.default = stored.default.map(ColumnDefault::Generated);
        }
        if object.indexed || object.checked {
            self.add_constraints(object, &mut table)?;
            self.add_indexes(object, &mut table)?;
        }
        table.updated_in_place = object.indexed
            || origin == Origin::Foreign
                && table.columns.iter().any(crate::sql::catalog::Column::changes_when_read)
            || !object.is_view
                && !object.rows(self.database, "duckdb_triggers", "1", "1")?.is_empty();
        Ok(table)
    }

    /// `duckdb_columns` reads every table of the file. DESCRIBE does not, but it hides generated
    /// columns, so it serves only where every column was declared by Teradata DDL.
    fn columns(&self, object: &Object, declared: &Declaration) -> Result<Vec<StoredColumn>> {
        let is_foreign = |column: &DeclaredColumn| column.value_type.rule == TextRule::Exact;
        let rows = if declared.columns.is_empty() || declared.columns.iter().any(is_foreign) {
            let wanted = "column_name, data_type, CAST(is_nullable AS INTEGER), column_default, CAST(is_generated AS INTEGER)";
            object.rows(self.database, "duckdb_columns", wanted, "column_index")?
        } else {
            self.database.query(&format!(
                r#"SELECT column_name, column_type, CAST("null" = 'YES' AS INTEGER), "default", 0 FROM (DESCRIBE {})"#,
                emit::table(&object.name)
            ))?
        };
        let column = |row| StoredColumn {
            name: rows.text(row, 0),
            data_type: rows.text(row, 1),
            not_null: rows.count(row, 2) == 0,
            default: rows.get(row, 3).as_text().map(str::to_owned),
            generated: rows.count(row, 4) > 0,
        };
        Ok((0..rows.len()).map(column).collect())
    }

    /// DuckDB's foreign keys never leave their schema.
    fn add_constraints(&self, object: &Object, table: &mut Table) -> Result<()> {
        let (schema, name) = (&object.name.database, text_literal(&object.name.name));
        let rows = self.database.query(&format!(
            "SELECT constraint_type, CAST(to_json(constraint_column_names) AS VARCHAR), expression, table_name,
                referenced_table, CAST(to_json(referenced_column_names) AS VARCHAR)
            FROM duckdb_constraints()
            WHERE database_name = '{CATALOG}' AND schema_name = {} AND constraint_type <> 'NOT NULL'
                AND (table_name = {name} OR lower(referenced_table) = lower({name}))
            ORDER BY constraint_type, table_name, constraint_index",
            text_literal(schema)
        ))?;
        for row in 0..rows.len() {
            let names = texts(&rows, row, 1);
            let mut columns: Vec<usize> =
                names.iter().filter_map(|name| table.column_named(name)).collect();
            match rows.text(row, 0).as_str() {
                "CHECK" => {
                    columns.sort_unstable();
                    columns.dedup();
                    table
                        .checks
                        .push(Check { columns, condition: SqlText::DuckDb(rows.text(row, 2)) });
                }
                "FOREIGN KEY" => table.foreign_keys.push(ForeignKey {
                    child: TableName::new(schema, rows.text(row, 3)),
                    child_columns: names,
                    parent: TableName::new(schema, rows.text(row, 4)),
                    parent_columns: texts(&rows, row, 5),
                }),
                kind => add_key(table, columns, kind == "PRIMARY KEY"),
            }
        }
        Ok(())
    }

    fn add_indexes(&self, object: &Object, table: &mut Table) -> Result<()> {
        for index in object.indexes(self.database)? {
            let plain = |expression: &String| {
                table.columns.iter().position(|column| {
                    expression.eq_ignore_ascii_case(&quoted(&column.name))
                        || expression.eq_ignore_ascii_case(&column.name)
                            && !expression.starts_with('(')
                })
            };
            let columns: Vec<Option<usize>> = index.expressions.iter().map(plain).collect();
            if !index.unique {
                for (column, expression) in columns.into_iter().zip(index.expressions) {
                    table.indexed_columns.extend(column);
                    table.indexed_expressions.extend(column.is_none().then_some(expression));
                }
            } else if let Some(columns) = columns.into_iter().collect() {
                add_key(table, columns, false);
            } else {
                table.unique_expressions.push(index.expressions);
            }
        }
        Ok(())
    }
}

/// Adds a key that DuckDB enforces, unless a declared one on the same columns is as strict.
fn add_key(table: &mut Table, columns: Vec<usize>, primary_key: bool) {
    let same = |key: &UniqueKey| {
        key.columns.len() == columns.len() && columns.iter().all(|at| key.columns.contains(at))
    };
    if table.unique_keys.iter().any(same) {
        return;
    }
    let primary = primary_key && table.origin == Origin::Foreign;
    if primary {
        table.primary_index.clone_from(&columns);
    }
    let nulls_equal = columns.iter().all(|at| table.columns[*at].not_null);
    let place = if primary { 0 } else { table.unique_keys.len() };
    table.unique_keys.insert(place, UniqueKey { columns, primary, nulls_equal });
}

/// The declaration with exactly the stored columns.
fn reconciled(mut declaration: Declaration, stored: &[StoredColumn]) -> Declaration {
    let present: HashSet<String> =
        stored.iter().map(|column| column.name.to_ascii_lowercase()).collect();
    let declared: HashSet<String> =
        declaration.columns.iter().map(|column| column.name.to_ascii_lowercase()).collect();
    let mut position = 0;
    while let Some(column) = declaration.columns.get(position) {
        let name = column.name.clone();
        if !present.contains(&name.to_ascii_lowercase()) {
            // DuckDB never reorders columns, so an unknown one of the same type in its place is it.
            let renamed = stored.get(position).filter(|other| {
                !declared.contains(&other.name.to_ascii_lowercase())
                    && holds(&other.data_type, &column.value_type.data)
            });
            let Some(renamed) = renamed else {
                declaration.drop_column(&name);
                continue;
            };
            declaration.rename_column(&name, &renamed.name);
        }
        position += 1;
    }

    let mut by_name: HashMap<String, DeclaredColumn> = declaration
        .columns
        .drain(..)
        .map(|column| (column.name.to_ascii_lowercase(), column))
        .collect();
    let column = |stored: &StoredColumn| {
        let known = by_name.remove(&stored.name.to_ascii_lowercase());
        let column = known
            .filter(|column| holds(&stored.data_type, &column.value_type.data))
            .unwrap_or_else(|| foreign_column(stored.name.clone(), &stored.data_type));
        let duckdb_default = match column.sequence() {
            Some(sequence) => Some(definition::next_value(sequence)),
            None => stored.default.clone().filter(|_| !stored.generated),
        };
        DeclaredColumn {
            name: stored.name.clone(),
            not_null: stored.not_null,
            duckdb_default,
            foreign_type: (!is_own(&stored.data_type, &column.value_type.data))
                .then(|| stored.data_type.clone()),
            ..column
        }
    };
    declaration.columns = stored.iter().map(column).collect();
    declaration
}
