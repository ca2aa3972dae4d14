//! The catalog that a script's own DDL would produce.

use std::collections::HashMap;
use std::sync::Arc;

use super::simulated_routines::SimulatedRoutines;
use super::{Definition, definition};
use crate::diagnostic::Result;
use crate::sql::bind::{SessionState, codes};
use crate::sql::catalog::{
    Catalog, DatabaseLookup, Declaration, Lookup, RoutineLookup, SystemView, Table, TableName,
};
use crate::sql::syntax::ast;
use crate::sql::{holds_placeholder, placeholders};

/// Changes held in memory, over a real catalog or over one of which nothing is known.
#[derive(Clone)]
pub struct SimulatedCatalog<'a> {
    base: Option<&'a dyn Catalog>,
    changed: HashMap<TableName, Entry>,
    /// Databases in which nothing of `base` is left.
    emptied: Vec<String>,
    /// The changed names that hold a placeholder.
    vague: Vec<TableName>,
    /// Whether each exists, by its name in lower case. None if only a run could tell.
    databases: HashMap<String, Option<bool>>,
    pub(in crate::sql::bind) routines: SimulatedRoutines<'a>,
}

#[derive(Clone)]
struct Entry {
    found: Lookup,
    declaration: Option<Arc<Declaration>>,
}

impl Catalog for SimulatedCatalog<'_> {
    fn find(&self, name: &TableName) -> Result<Lookup> {
        if let Some(view) = SystemView::named(name) {
            return Ok(Lookup::Table(Arc::new(view.table(name))));
        }
        let found = match (self.changed.get(name), self.base) {
            (Some(entry), _) => entry.found.clone(),
            // Another script has defined it under the same placeholder.
            (None, Some(base)) if name.is_unknown() && self.vague.is_empty() => {
                match base.find(name)? {
                    Lookup::Missing => Lookup::Unknown,
                    found => found,
                }
            }
            _ if name.is_unknown() || self.vague.iter().any(|it| it.may_be(name)) => {
                Lookup::Unknown
            }
            _ if self.is_emptied(name) => Lookup::Missing,
            (None, Some(base)) => base.find(name)?,
            (None, None) => Lookup::Unknown,
        };
        Ok(match found {
            Lookup::Table(table) => Lookup::Table(self.with_children(table)),
            other => other,
        })
    }

    fn declaration(&self, name: &TableName) -> Result<Option<Declaration>> {
        match (self.changed.get(name), self.base) {
            (Some(entry), _) => Ok(entry.declaration.as_deref().cloned()),
            (None, Some(base)) if !self.is_emptied(name) => base.declaration(name),
            (None, _) => Ok(None),
        }
    }

    fn routine(&self, name: &TableName) -> Result<RoutineLookup> {
        self.routines.find(name)
    }

    fn routine_names(&self, database: &str) -> Result<Vec<TableName>> {
        self.routines.names(database)
    }

    fn find_database(&self, name: &str) -> Result<DatabaseLookup> {
        let in_base = self.base.map(|base| base.find_database(name)).transpose()?;
        let mut objects = match (self.databases.get(&name.to_lowercase()), in_base) {
            (Some(Some(false)), _) => return Ok(DatabaseLookup::Missing),
            (Some(None), _) => return Ok(DatabaseLookup::Unknown),
            _ if holds_placeholder(name) || !self.vague.is_empty() => {
                return Ok(DatabaseLookup::Unknown);
            }
            (_, Some(DatabaseLookup::Found(objects))) => objects,
            (Some(Some(true)), _) => Vec::new(),
            (None, _) if name.eq_ignore_ascii_case(TableName::DEFAULT_DATABASE) => Vec::new(),
            (None, other) => return Ok(other.unwrap_or(DatabaseLookup::Unknown)),
        };
        objects.retain(|object| !self.changed.contains_key(object) && !self.is_emptied(object));
        let made = self.changed.iter().filter(|(object, entry)| {
            object.database.eq_ignore_ascii_case(name)
                && !matches!(entry.found, Lookup::Missing | Lookup::Unknown)
        });
        objects.extend(made.map(|(object, _)| object.clone()));

        Ok(DatabaseLookup::Found(objects))
    }
}

impl<'a> SimulatedCatalog<'a> {
    pub fn new(base: Option<&'a dyn Catalog>) -> Self {
        Self {
            base,
            changed: HashMap::new(),
            emptied: Vec::new(),
            vague: Vec::new(),
            databases: HashMap::new(),
            routines: SimulatedRoutines::new(base),
        }
    }

    /// Does to the catalog and the session what running the statement would. A failure changes nothing.
    pub fn apply(&mut self, statement: &ast::Statement, session: &mut SessionState) -> Result<()> {
        match &statement.kind {
            ast::StatementKind::Session(setting) => session.set(setting),
            ast::StatementKind::Definition(written) => {
                if let Some(routine) = statement.routine().filter(|it| holds_placeholder(&it.text))
                {
                    self.routines.obscure(routine.name.resolve(&session.default_database));
                    return Ok(());
                }
                if let Some(name) = partly_hidden(written, &statement.text) {
                    self.obscure(&name.resolve(&session.default_database));
                    return Ok(());
                }
                match definition(written, &statement.text, self, session) {
                    Ok(change) => self.change(change)?,
                    Err(error) if error.code == &codes::UNSEEN_TABLE => self.hide(written, session),
                    Err(error) => return Err(error.or_label(statement.span, "in this statement")),
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes a table unknown, as when only a run could tell whether it exists.
    pub fn obscure(&mut self, name: &TableName) {
        self.put(name.clone(), Lookup::Unknown);
    }

    /// Likewise for the table or view that a statement makes, changes or drops.
    pub fn obscure_subject(&mut self, written: &ast::Definition, session: &SessionState) {
        use ast::Definition as Written;
        let names = match written {
            Written::CreateTable(table) => vec![&table.name],
            Written::CreateView(ast::CreateView { name, .. })
            | Written::AlterTable { table: name, .. }
            | Written::DropTable(name)
            | Written::DropView(name) => vec![name],
            Written::RenameTable { from, to } | Written::RenameView { from, to } => vec![from, to],
            _ => Vec::new(),
        };
        for name in names {
            self.obscure(&name.resolve(&session.default_database));
            self.obscure(&TableName::volatile(&name.name.text));
        }
    }

    /// Applies DDL of a routine's body, which may stand in a branch that is never taken.
    pub(in crate::sql::bind) fn suppose(
        &mut self,
        written: &ast::Definition,
        statement: &ast::Statement,
        session: &mut SessionState,
    ) {
        let makes =
            matches!(written, ast::Definition::CreateTable(_) | ast::Definition::CreateView(_));
        if !makes || self.apply(statement, session).is_err() {
            self.obscure_subject(written, session);
        }
    }

    /// For when anything may have happened to any table, and routines may have been added.
    pub fn forget(&mut self) {
        self.routines.open();
        *self = Self { routines: self.routines.clone(), ..Self::new(None) };
    }

    /// For when the macros and procedures that have been made or dropped may not have been.
    pub fn doubt_routines(&mut self) {
        self.routines.doubt();
    }

    /// Makes unknown each database that has been made or dropped.
    pub fn obscure_databases(&mut self) {
        self.databases.values_mut().for_each(|exists| *exists = None);
    }

    /// As the end of a session does.
    pub fn drop_volatile_tables(&mut self) {
        for entry in self.changed.values_mut() {
            let temporary = entry.declaration.as_ref().and_then(|it| it.temporary.as_ref());
            if temporary.is_some_and(|temporary| temporary.volatile) {
                *entry = Entry { found: Lookup::Missing, declaration: None };
            }
        }
    }

    fn change(&mut self, change: Definition) -> Result<()> {
        // A table's database is made along with it.
        let (database, exists) = match &change {
            Definition::CreateTable { name, .. } | Definition::CreateView { name, .. } => {
                (Some(&name.database), true)
            }
            Definition::CreateDatabase(name, _) => (Some(name), true),
            Definition::Routines(changes) => (changes.first().map(|it| &it.0.database), true),
            Definition::DropDatabase(name) => (Some(name), false),
            _ => (None, false),
        };
        self.databases.extend(database.map(|name| (name.to_lowercase(), Some(exists))));
        match change {
            Definition::CreateTable { name, declaration, .. } => self.declare(name, *declaration),
            Definition::AlterTable(change) => self.declare(change.name, change.new),
            Definition::CreateView { name, view, .. } => {
                self.put(name, Lookup::View(Arc::new(view)));
            }
            Definition::Several(changes) => {
                changes.into_iter().try_for_each(|it| self.change(it))?
            }
            Definition::Drop(name) => self.put(name, Lookup::Missing),
            Definition::Rename { from, to } => {
                match (self.declaration(&from)?, self.find(&from)?) {
                    (Some(declaration), _) => self.declare(to, declaration),
                    (None, Lookup::Table(table)) => {
                        let table = Table { name: to.clone(), ..Table::clone(&table) };
                        self.put(to, Lookup::Table(Arc::new(table)));
                    }
                    (None, found) => self.put(to, found),
                }
                self.put(from, Lookup::Missing);
            }
            Definition::DropDatabase(database) | Definition::EmptyDatabase(database) => {
                self.changed.retain(|name, _| !name.database.eq_ignore_ascii_case(&database));
                for name in self.routines.names(&database)? {
                    self.routines.put(name, Vec::new());
                }
                self.emptied.push(database);
            }
            Definition::Routines(changes) => {
                changes.into_iter().for_each(|(name, all)| self.routines.put(name, all))
            }
            Definition::CreateDatabase(..)
            | Definition::DatabaseComment { .. }
            | Definition::Comment { .. }
            | Definition::ReleaseLoad(_)
            | Definition::Empty(_)
            | Definition::Nothing => {}
        }
        Ok(())
    }

    /// What is made from a table that nobody can see cannot be seen either.
    fn hide(&mut self, written: &ast::Definition, session: &SessionState) {
        let name = match written {
            ast::Definition::CreateTable(table) => &table.name,
            ast::Definition::CreateView(view) => &view.name,
            _ => return,
        };
        self.put(name.resolve(&session.default_database), Lookup::Unknown);
    }

    fn declare(&mut self, name: TableName, declaration: Declaration) {
        let found = Lookup::Table(Arc::new(declaration.table(&name)));
        self.enter(name, Entry { found, declaration: Some(Arc::new(declaration)) });
    }

    fn put(&mut self, name: TableName, found: Lookup) {
        self.enter(name, Entry { found, declaration: None });
    }

    /// Under a placeholder, the change may have met a table that goes by another spelling.
    fn enter(&mut self, name: TableName, entry: Entry) {
        if name.is_unknown() && !self.vague.contains(&name) {
            self.vague.push(name.clone());
        }
        if !self.vague.is_empty() {
            for (_, other) in self.changed.iter_mut().filter(|(other, _)| other.may_be(&name)) {
                *other = Entry { found: Lookup::Unknown, declaration: None };
            }
        }
        self.changed.insert(name, entry);
    }

    fn is_emptied(&self, name: &TableName) -> bool {
        self.emptied.iter().any(|database| database.eq_ignore_ascii_case(&name.database))
    }

    /// Brings the foreign keys that refer to `table` up to date with the changes.
    fn with_children(&self, mut table: Arc<Table>) -> Arc<Table> {
        let parent = table.name.clone();
        let others = self.changed.iter().filter(|(child, _)| **child != parent);
        let inbound: Vec<_> = others
            .filter_map(|(child, entry)| Some((child, entry.declaration.as_ref()?)))
            .flat_map(|(child, declaration)| {
                let references = declaration.references.iter().filter(|key| key.parent == parent);
                references.filter_map(move |reference| reference.foreign_key(child))
            })
            .collect();
        if !inbound.is_empty() || !table.foreign_keys.is_empty() {
            let keys = &mut Arc::make_mut(&mut table).foreign_keys;
            keys.retain(|key| {
                key.child == parent
                    || !self.changed.contains_key(&key.child) && !self.is_emptied(&key.child)
            });
            keys.extend(inbound);
        }
        table
    }
}

/// The object that `written` makes or alters, if a placeholder hides more of it than its name.
fn partly_hidden<'w>(written: &'w ast::Definition, text: &str) -> Option<&'w ast::TableName> {
    let name = match written {
        // Its text is parsed again wherever it is read.
        ast::Definition::CreateView(view) => return holds_placeholder(text).then_some(&view.name),
        ast::Definition::CreateTable(table) => &table.name,
        ast::Definition::AlterTable { table: name, .. }
        | ast::Definition::CreateIndex { table: name, .. }
        | ast::Definition::DropIndex { table: name, .. } => name,
        _ => return None,
    };
    let in_name = name.database.iter().chain([&name.name]).flat_map(|it| placeholders(&it.text));
    (placeholders(text).len() > in_name.count()).then_some(name)
}
