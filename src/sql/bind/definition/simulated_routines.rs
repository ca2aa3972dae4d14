//! The macros, procedures and functions that a script's own DDL would leave.

use std::collections::HashMap;

use crate::diagnostic::Result;
use crate::sql::catalog::{Catalog, DeclaredRoutine, RoutineKind, RoutineLookup, TableName};

#[derive(Clone)]
pub struct SimulatedRoutines<'a> {
    base: Option<&'a dyn Catalog>,
    changed: HashMap<TableName, RoutineLookup>,
    /// Whether something that nobody can see may have made more.
    is_open: bool,
}

impl<'a> SimulatedRoutines<'a> {
    pub fn new(base: Option<&'a dyn Catalog>) -> Self {
        Self { base, changed: HashMap::new(), is_open: false }
    }

    pub fn find(&self, name: &TableName) -> Result<RoutineLookup> {
        let found = match (self.changed.get(name), self.base) {
            (Some(found), _) => found.clone(),
            (None, Some(base)) if !name.is_unknown() => base.routine(name)?,
            (None, _) => RoutineLookup::Unknown,
        };
        Ok(if self.is_open && matches!(found, RoutineLookup::Missing) {
            RoutineLookup::Unknown
        } else {
            found
        })
    }

    pub fn names(&self, database: &str) -> Result<Vec<TableName>> {
        let mut names = self.base.map_or(Ok(Vec::new()), |base| base.routine_names(database))?;
        names.retain(|name| !self.changed.contains_key(name));
        let made = self.changed.iter().filter(|(name, found)| {
            name.database.eq_ignore_ascii_case(database) && matches!(found, RoutineLookup::Found(_))
        });
        names.extend(made.map(|(name, _)| name.clone()));
        Ok(names)
    }

    /// With no routines, the name is free again.
    pub fn put(&mut self, name: TableName, all: Vec<DeclaredRoutine>) {
        let found =
            if all.is_empty() { RoutineLookup::Missing } else { RoutineLookup::Found(all.into()) };
        self.changed.insert(name, found);
    }

    pub fn obscure(&mut self, name: TableName) {
        self.is_open |= name.is_unknown();
        self.changed.insert(name, RoutineLookup::Unknown);
    }

    /// For when the changes so far may not have happened. A function stays, since an unknown one
    /// would be taken for one of Teradata's that Pintail lacks.
    pub fn doubt(&mut self) {
        for found in self.changed.values_mut() {
            if !matches!(found, RoutineLookup::Found(all) if all[0].kind == RoutineKind::Function) {
                *found = RoutineLookup::Unknown;
            }
        }
    }

    pub fn open(&mut self) {
        self.is_open = true;
    }
}
