//! An operator that changes tables, as the rules see it.

use std::sync::Arc;

use super::{Change, Subject, insert_of, written};
use crate::language::tpt::compile::Operator;
use crate::language::tpt::script::ast::GroupOption;
use crate::plan::{DmlGroup, Load, Protocol};
use crate::sql::catalog::{Catalog, Column, Lookup, Origin, Table, TableName};
use crate::sql::syntax::ast as sql;
use crate::value::DataType;

/// A Load, Update, Stream or Inserter operator where it is used, or the task that stands for one.
pub struct Loading<'a> {
    pub subject: &'a Subject<'a>,
    /// None for the task of a load utility.
    pub operator: Option<&'a Operator>,
    pub load: &'a Load,
    pub catalog: &'a dyn Catalog,
    /// False if some of its statements could not be made out.
    pub complete: bool,
}

impl<'a> Loading<'a> {
    pub fn table(&self, name: &TableName) -> Option<Arc<Table>> {
        match self.catalog.find(name) {
            Ok(Lookup::Table(table)) => Some(table),
            _ => None,
        }
    }

    /// The table that a statement names, if its columns are known.
    pub fn target(&self, name: &sql::TableName) -> Option<Arc<Table>> {
        self.table(&name.resolve(&self.load.database))
    }

    /// Each group with its options as written.
    pub fn groups(&self) -> impl Iterator<Item = (&'a DmlGroup, &'a [GroupOption])> + use<'a> {
        let options = self.operator.into_iter().flat_map(|operator| &operator.group_options);
        self.load.groups.iter().zip(options.map(Vec::as_slice))
    }

    pub fn statements(&self) -> impl Iterator<Item = &'a sql::Statement> + use<'a> {
        self.load.groups.iter().flat_map(written)
    }

    pub fn changes(&self) -> impl Iterator<Item = Change<'a>> + use<'a> {
        self.statements().filter_map(Change::of)
    }

    /// The columns of `table` that the statements name and give a value.
    pub fn assigned(&self, table: &TableName) -> impl Iterator<Item = &'a sql::Name> {
        let is_table = move |name: &sql::TableName| name.resolve(&self.load.database) == *table;
        let changes = self.changes().filter(move |change| is_table(change.target));
        let inserts = self.statements().filter_map(insert_of).filter(move |it| is_table(&it.table));
        let updated = changes.flat_map(|change| change.assignments).map(|it| &it.column);
        updated.chain(inserts.flat_map(|insert| &insert.columns))
    }

    /// What keeps Teradata from loading `table` with the plain protocol of this operator, in
    /// words that can follow the table's name.
    pub fn bulk_obstacle(&self, table: &Table) -> Option<String> {
        let is_load = self.load.protocol == Protocol::Load;
        let is_large = |column: &&Column| {
            use DataType::{Blob, Clob, Json, Xml};
            matches!(column.value_type.data, Blob { .. } | Clob { .. } | Json | Xml)
        };
        let declared = self.catalog.declaration(&table.name).ok().flatten();
        let has_plain_index = declared.iter().flat_map(|it| &it.indexes).any(|it| !it.primary);
        let is_teradata = table.origin == Origin::Teradata;
        let obstacle = if table.unique_keys.iter().any(|key| !key.primary) {
            "a unique secondary index".into()
        } else if is_load && has_plain_index {
            "a secondary index".into()
        } else if !table.foreign_keys.is_empty() {
            "a foreign key".into()
        } else if let Some(column) = table.columns.iter().find(is_large).filter(|_| is_teradata) {
            format!("the {} column `{}`", column.value_type.data, column.name)
        } else if !is_load && is_teradata && table.primary_index.is_empty() {
            "no primary index".into()
        } else {
            return None;
        };
        Some(format!("has {obstacle}"))
    }
}
