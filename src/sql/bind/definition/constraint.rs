//! Indexes, keys, checks and references.

use super::{Definer, invalid};
use crate::diagnostic::{Result, Span, number};
use crate::sql::bind::{self, Expression, ExpressionKind, missing_table};
use crate::sql::catalog::{
    Declaration, DeclaredCheck, DeclaredIndex, KeyConstraint, Lookup, Reference, Table, TableName,
};
use crate::sql::syntax::ast;

/// Whether two lists name the same columns, in any order.
pub(super) fn same_columns(left: &[String], right: &[String]) -> bool {
    left.len() == right.len() && left.iter().all(|name| names_column(right, name))
}

pub(super) fn names_column(names: &[String], column: &str) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(column))
}

pub(super) fn columns_read(table: &Table, expression: &Expression) -> Vec<String> {
    let mut read = indexmap::IndexSet::new();
    expression.walk(&mut |part| {
        if let ExpressionKind::Column { index, .. } = part.kind {
            read.insert(table.columns[index].name.clone());
        }
    });
    read.into_iter().collect()
}

impl Declaration {
    pub(super) fn index(&self, written: &ast::Index, primary: bool) -> Result<DeclaredIndex> {
        Ok(DeclaredIndex {
            name: written.name.as_ref().map(|name| name.text.clone()),
            columns: self.key_columns(&written.columns)?,
            primary,
            unique: written.unique,
            constraint: None,
        })
    }

    fn add_key(
        &mut self,
        name: Option<String>,
        columns: &[ast::Name],
        constraint: KeyConstraint,
        span: Span,
    ) -> Result<()> {
        let columns = self.key_columns(columns)?;
        if constraint == KeyConstraint::PrimaryKey {
            if self.indexes.iter().any(|index| index.constraint == Some(constraint)) {
                let help = "list the columns in one PRIMARY KEY (a, b), or write UNIQUE";
                return Err(invalid(
                    "a table has one PRIMARY KEY at most",
                    number::SYNTAX_ERROR,
                    span,
                    help,
                ));
            }
            let keyed = self.columns.iter_mut().filter(|column| columns.contains(&column.name));
            keyed.for_each(|column| column.not_null = true);
        }
        let same = |index: &&mut DeclaredIndex| {
            index.unique && index.constraint.is_none() && same_columns(&index.columns, &columns)
        };
        let constraint = Some(constraint);
        match self.indexes.iter_mut().find(same) {
            Some(index) => {
                index.constraint = constraint;
                index.name = name.or(index.name.take());
            }
            None => {
                let key = DeclaredIndex { name, columns, primary: false, unique: true, constraint };
                self.indexes.push(key);
            }
        }
        Ok(())
    }
}

impl Definer<'_> {
    /// Keys go first, since a reference to the table itself may mean one written after it.
    pub(super) fn add_constraints(
        &self,
        table: &TableName,
        declaration: &mut Declaration,
        constraints: &[ast::Constraint],
    ) -> Result<()> {
        let name_of = |written: &ast::Constraint| Some(written.name.as_ref()?.text.clone());
        for written in constraints {
            let (columns, kind) = match &written.kind {
                ast::ConstraintKind::PrimaryKey(columns) => (columns, KeyConstraint::PrimaryKey),
                ast::ConstraintKind::Unique(columns) => (columns, KeyConstraint::Unique),
                _ => continue,
            };
            declaration.add_key(name_of(written), columns, kind, written.span)?;
        }
        let keyed = declaration.table(table);
        for written in constraints {
            match &written.kind {
                ast::ConstraintKind::Check { text, .. } => {
                    let condition = bind::check(&keyed, text, self.session)
                        .map_err(|error| error.or_label(written.span, "in this CHECK"))?;
                    declaration.checks.push(DeclaredCheck {
                        name: name_of(written),
                        columns: columns_read(&keyed, &condition),
                        condition: text.clone(),
                    });
                }
                ast::ConstraintKind::ForeignKey { columns, parent, parent_columns, enforced } => {
                    let mut reference = Reference {
                        name: name_of(written),
                        columns: declaration.key_columns(columns)?,
                        parent: if table.is_volatile() && parent.name.is(&table.name) {
                            table.clone()
                        } else {
                            self.locate(parent)?
                        },
                        parent_columns: parent_columns
                            .iter()
                            .map(|name| name.text.clone())
                            .collect(),
                        enforced: *enforced,
                    };
                    if reference.parent.is_volatile() && !table.is_volatile() {
                        let message = "only a volatile table can refer to a volatile table";
                        return Err(invalid(
                            message,
                            number::INVALID_PARENT_KEY,
                            written.span,
                            "make the parent an ordinary table",
                        ));
                    }
                    if *enforced {
                        let own = (reference.parent == *table).then_some(&*declaration);
                        self.find_parent_key(&mut reference, own, parent_columns, written.span)?;
                    }
                    declaration.references.push(reference);
                }
                ast::ConstraintKind::PrimaryKey(_) | ast::ConstraintKind::Unique(_) => {}
            }
        }
        Ok(())
    }

    /// The parent may be created later, provided that its columns are `written`.
    fn find_parent_key(
        &self,
        reference: &mut Reference,
        own: Option<&Declaration>,
        written: &[ast::Name],
        span: Span,
    ) -> Result<()> {
        let parent = match (own, self.catalog.find(&reference.parent)?) {
            (Some(own), _) => Some(own.clone()),
            (None, Lookup::Table(parent)) => Some(self.declaration(&parent)?),
            (None, Lookup::Missing) if !written.is_empty() => None,
            (None, Lookup::Unknown) => return Ok(()),
            (None, _) => return Err(missing_table(&reference.parent, span)),
        };
        if let Some(parent) = parent {
            let keys = parent.indexes.iter().filter(|index| index.unique);
            let primary = keys
                .max_by_key(|key| (key.constraint == Some(KeyConstraint::PrimaryKey), key.primary));
            reference.parent_columns = match primary {
                Some(key) if written.is_empty() => key.columns.clone(),
                _ => parent.key_columns(written)?,
            };
        }
        if reference.parent_columns.len() != reference.columns.len() {
            let message = format!("the foreign key matches no key of `{}`", reference.parent);
            let help = "list one column of the parent for each column of the foreign key";
            return Err(invalid(message, number::INVALID_PARENT_KEY, span, help));
        }
        Ok(())
    }
}
