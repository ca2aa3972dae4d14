//! Which table a name without a database means.

use super::binder::Binder;
use super::codes;
use super::from::locate;
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::catalog::{Lookup, TableName};
use crate::sql::syntax::ast::{self, ExpressionKind, FromItem, Node};

impl Binder<'_> {
    /// Takes note of the databases that `statement` names, with that of the object that it changes.
    pub fn search_in(&mut self, statement: Node<'_>, subject: Option<&ast::TableName>) {
        let named = statement.walk().filter_map(|node| match node {
            Node::FromItem(FromItem::Table { name, .. }) => Some(name),
            Node::Expression(ast::Expression {
                kind: ExpressionKind::Column { table, .. },
                ..
            }) => table.as_deref(),
            _ => None,
        });
        for database in named.chain(subject).filter_map(|name| name.database.as_ref()) {
            if !self.databases.iter().any(|known| database.is(known)) {
                self.databases.push(database.text.clone());
            }
        }
    }

    /// A bare name that the default database lacks is sought beside the running routine, and then
    /// in the statement's other databases.
    pub fn full_name(&self, written: &ast::TableName) -> Result<TableName> {
        let usual = written.resolve(&self.default_database);
        if written.database.is_some() {
            return Ok(usual);
        }
        if let Some(view) = &self.view {
            let mut sources = view.sources.iter().map(|source| &source.name);
            let is_usual = sources.clone().any(|name| *name == usual);
            return Ok(sources
                .find(|name| !is_usual && written.name.is(&name.name))
                .cloned()
                .unwrap_or(usual));
        }
        if self.databases.is_empty() && self.routine.database.is_none()
            || !matches!(
                self.catalog.find(&locate(written, self.catalog, &self.default_database)?)?,
                Lookup::Missing
            )
        {
            return Ok(usual);
        }
        if let Some(home) = self.routine.database.as_ref().map(|database| written.resolve(database))
            && matches!(self.catalog.find(&home)?, Lookup::Table(_) | Lookup::View(_))
        {
            return Ok(home);
        }
        let (mut found, mut unseen) = (Vec::new(), None);
        for name in self.databases.iter().map(|database| written.resolve(database)) {
            match self.catalog.find(&name)? {
                Lookup::Table(_) | Lookup::View(_) => found.push(name),
                Lookup::Unknown => unseen = Some(name),
                Lookup::Missing => {}
            }
        }
        if let [one, other, ..] = &found[..] {
            let message = format!(
                "`{}` is in both `{}` and `{}`",
                written.name.text, one.database, other.database
            );
            return Err(Diagnostic::error(&codes::AMBIGUOUS_NAME, message)
                .database_code(number::AMBIGUOUS_OBJECT)
                .label(written.span(), "which one?")
                .help("write the database before it"));
        }
        Ok(found.pop().or(unseen).unwrap_or(usual))
    }
}
