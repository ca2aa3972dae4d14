//! ALTER TABLE, CREATE INDEX and DROP INDEX.

use std::slice;

use super::column::check_names;
use super::constraint::{names_column, same_columns};
use super::object::Kind;
use super::{Definer, Definition, OutsideRows, TableChange, invalid};
use crate::diagnostic::{Result, number};
use crate::sql::bind::unseen_table;
use crate::sql::catalog::{ColumnChange, DeclaredColumn, DeclaredIndex, Lookup, Table, TableKind};
use crate::sql::syntax::ast;
use crate::value::DataType;

impl Definer<'_> {
    fn change(
        &self,
        written: &ast::TableName,
        work: impl FnOnce(&mut TableChange, &Table) -> Result<()>,
    ) -> Result<Definition> {
        let (name, found) = self.subject(written, Kind::Table)?;
        let Lookup::Table(table) = found else { return Err(unseen_table(&name, written.span())) };
        let old = self.declaration(&table)?;
        let mut change =
            TableChange { name, new: old.clone(), old, columns: Vec::new(), outside_rows: None };
        work(&mut change, &table)?;
        Ok(Definition::AlterTable(Box::new(change)))
    }

    pub(super) fn alter_table(
        &self,
        written: &ast::TableName,
        alterations: &[ast::Alteration],
    ) -> Result<Definition> {
        self.change(written, |change, table| {
            alterations.iter().try_for_each(|alteration| match alteration {
                ast::Alteration::AddColumn(column) => self.add_column(change, column),
                ast::Alteration::DropColumn(name) => change.drop_column(name, table),
                ast::Alteration::RenameColumn { from, to } => change.rename_column(from, to),
                ast::Alteration::AddConstraint(constraint) => {
                    self.add_constraints(&change.name, &mut change.new, slice::from_ref(constraint))
                }
                ast::Alteration::DropConstraint(name) => change.drop_constraint(name),
                ast::Alteration::PrimaryIndex { name, unique, columns } => {
                    change.modify_primary_index(name.as_ref(), *unique, columns, written)
                }
                ast::Alteration::NoPrimaryIndex => {
                    change.take_primary_index();
                    change.new.kind = TableKind::Multiset;
                    Ok(())
                }
                ast::Alteration::Partitioning(levels) => {
                    self.partition(&change.name, &mut change.new, levels)
                }
                ast::Alteration::Ranges(ranges) => {
                    self.change_ranges(&change.name, &mut change.new, ranges)
                }
                ast::Alteration::ToCurrent => {
                    change.new.partitioning.iter_mut().for_each(|it| it.resolved = self.present());
                    Ok(())
                }
                ast::Alteration::OutsideRows(rows) => {
                    change.outside_rows = Some(match rows {
                        ast::OutsideRows::Delete => OutsideRows::Delete,
                        ast::OutsideRows::MoveTo(other) => {
                            OutsideRows::MoveTo(self.subject(other, Kind::Table)?.0)
                        }
                    });
                    Ok(())
                }
            })
        })
    }

    pub(super) fn create_indexes(
        &self,
        table: &ast::TableName,
        indexes: &[ast::Index],
    ) -> Result<Definition> {
        self.change(table, |change, _| {
            for written in indexes {
                let index = change.new.index(written, false)?;
                let clashes = |other: &DeclaredIndex| {
                    written.name.as_ref().is_some_and(|name| is_named(&other.name, name))
                        || same_columns(&other.columns, &index.columns)
                            && (!other.primary || other.unique || !index.unique)
                };
                if change.new.indexes.iter().any(clashes) {
                    let message = format!(
                        "`{}` already has an index with this name or these columns",
                        change.name
                    );
                    let help = "drop it first, or put '3534' in ErrorList";
                    return Err(invalid(message, number::INDEX_EXISTS, table.span(), help));
                }
                change.new.indexes.push(index);
            }
            Ok(())
        })
    }

    pub(super) fn drop_index(
        &self,
        table: &ast::TableName,
        name: Option<&ast::Name>,
        columns: &[ast::Name],
    ) -> Result<Definition> {
        self.change(table, |change, _| {
            let columns = change.new.key_columns(columns)?;
            let meant = |index: &DeclaredIndex| match name {
                _ if index.primary => false,
                Some(name) => is_named(&index.name, name),
                None => same_columns(&index.columns, &columns),
            };
            let Some(position) = change.new.indexes.iter().position(meant) else {
                let message = format!("`{}` has no such secondary index", change.name);
                let help =
                    "SHOW TABLE lists its indexes; to go on without, put '3526' in ErrorList";
                return Err(invalid(message, number::NO_SUCH_INDEX, table.span(), help));
            };
            change.new.indexes.remove(position);
            Ok(())
        })
    }

    fn add_column(&self, change: &mut TableChange, written: &ast::ColumnDefinition) -> Result<()> {
        let span = written.name.span;
        if matches!(written.default, Some(ast::ColumnDefault::Identity(_))) {
            let help = "create a new table, and copy the rows into it";
            return Err(invalid(
                "ALTER TABLE cannot add an identity",
                number::SYNTAX_ERROR,
                span,
                help,
            ));
        }
        let Some(position) = change.new.column_named(&written.name.text) else {
            let column = self.new_column(written)?;
            change.new.columns.push(column.clone());
            change.columns.push(ColumnChange::Add(column));
            return Ok(());
        };
        let old = change.new.columns[position].clone();
        let new = self.column(&attributes_only(written), retyped(&old, written)?)?;
        change.new.columns[position] = new.clone();
        change.columns.push(ColumnChange::Modify { old: Box::new(old), new });
        Ok(())
    }
}

impl TableChange {
    /// A PRIMARY KEY or UNIQUE that served as the primary index stays, as a secondary one.
    fn take_primary_index(&mut self) -> Option<DeclaredIndex> {
        let position = self.new.indexes.iter().position(|index| index.primary)?;
        let old = self.new.indexes.remove(position);
        if old.constraint.is_some() {
            self.new.indexes.insert(position, DeclaredIndex { primary: false, ..old.clone() });
        }
        Some(old)
    }

    fn modify_primary_index(
        &mut self,
        name: Option<&ast::Name>,
        unique: Option<bool>,
        columns: &[ast::Name],
        table: &ast::TableName,
    ) -> Result<()> {
        let (old, mut columns) =
            (self.new.primary_index().cloned(), self.new.key_columns(columns)?);
        if columns.is_empty() {
            let missing = || {
                invalid(
                    "the table has no primary index",
                    number::NO_SUCH_INDEX,
                    table.span(),
                    "list its columns",
                )
            };
            columns.clone_from(&old.as_ref().ok_or_else(missing)?.columns);
        }
        let unique = unique.unwrap_or(old.as_ref().is_some_and(|old| old.unique));
        let name = name.map(|name| name.text.clone());
        if old.is_none_or(|old| old.columns != columns || old.unique != unique || name.is_some()) {
            let old = self.take_primary_index().filter(|old| old.constraint.is_none());
            let name = name.or(old.and_then(|old| old.name));
            self.new.indexes.push(DeclaredIndex {
                name,
                columns,
                primary: true,
                unique,
                constraint: None,
            });
        }
        Ok(())
    }

    fn drop_column(&mut self, written: &ast::Name, table: &Table) -> Result<()> {
        let name = self.new.columns[self.new.position_of(written)?].name.clone();
        let among = |names: &[String]| names_column(names, &name);
        let mut inbound = table.foreign_keys.iter().filter(|key| key.parent == self.name);
        let obstacle = if self.new.indexes.iter().any(|index| among(&index.columns)) {
            "is part of an index"
        } else if self.new.references.iter().any(|reference| among(&reference.columns))
            || inbound.any(|key| among(&key.parent_columns))
        {
            "is part of a foreign key"
        } else if self
            .new
            .checks
            .iter()
            .any(|check| check.columns.len() > 1 && among(&check.columns))
        {
            "is in a CHECK with other columns"
        } else if self.new.partitioning.as_ref().is_some_and(|it| among(&it.columns)) {
            "partitions the table"
        } else if self.new.columns.len() == 1 {
            "is the table's only one"
        } else {
            self.new.drop_column(&name);
            self.columns.push(ColumnChange::Drop(name));
            return Ok(());
        };
        let message = format!("column `{name}` {obstacle}, and cannot be dropped");
        Err(invalid(
            message,
            number::COLUMN_IS_INDEXED,
            written.span,
            "drop what needs it first, or make a new table",
        ))
    }

    fn rename_column(&mut self, old: &ast::Name, new: &ast::Name) -> Result<()> {
        let from = self.new.columns[self.new.position_of(old)?].name.clone();
        self.new.rename_column(&from, &new.text);
        check_names(self.new.columns.iter().map(|column| (column.name.as_str(), new.span)))?;
        self.columns.push(ColumnChange::Rename { from, to: new.text.clone() });
        Ok(())
    }

    fn drop_constraint(&mut self, name: &ast::Name) -> Result<()> {
        let before = self.new.clone();
        self.new.indexes.retain(|index| index.primary || !is_named(&index.name, name));
        self.new.checks.retain(|check| !is_named(&check.name, name));
        self.new.references.retain(|reference| !is_named(&reference.name, name));
        if self.new == before {
            let message =
                format!("`{}` has no constraint `{}` that can be dropped", self.name, name.text);
            let help = "SHOW TABLE lists them; the primary index always stays";
            return Err(invalid(message, number::NO_SUCH_INDEX, name.span, help));
        }
        Ok(())
    }
}

fn is_named(name: &Option<String>, wanted: &ast::Name) -> bool {
    name.as_ref().is_some_and(|name| wanted.is(name))
}

/// Restating the data type keeps the column's other attributes.
fn attributes_only(written: &ast::ColumnDefinition) -> ast::ColumnDefinition {
    let phrase = ast::TypePhrase { data: None, ..written.phrase.clone() };
    ast::ColumnDefinition { phrase, ..written.clone() }
}

/// The column with its new data type, which must hold every value of the old one.
fn retyped(old: &DeclaredColumn, written: &ast::ColumnDefinition) -> Result<DeclaredColumn> {
    let from = &old.value_type.data;
    let to = written.phrase.data.as_ref().unwrap_or(from);
    let holds_all = match (from, to) {
        _ if from == to => true,
        _ if old.foreign_type.is_some() => false,
        (DataType::VarChar { length: Some(old) }, DataType::VarChar { length: Some(new) })
        | (DataType::VarByte { length: Some(old) }, DataType::VarByte { length: Some(new) }) => {
            new >= old
        }
        _ => from.digits().zip(to.digits()).is_some_and(|(old, new)| {
            new.1 >= old.1
                && new.0 - new.1 >= old.0 - old.1
                && (from.is_integer() || !to.is_integer())
        }),
    };
    if !holds_all || written.phrase.latin == Some(true) && !old.value_type.latin {
        let message =
            format!("column `{}` exists, and this change could lose its values", old.name);
        let help = "only a VARCHAR, a VARBYTE or an exact number can be widened in place";
        return Err(invalid(message, number::CANNOT_ALTER_ATTRIBUTE, written.phrase.span, help));
    }
    let mut column = old.clone();
    column.value_type.data = to.clone();
    Ok(column)
}
