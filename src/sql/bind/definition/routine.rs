//! CREATE, DROP, RENAME and COMMENT for macros, procedures and functions.

use std::mem::discriminant;

use super::object::changeable;
use super::{Definer, Definition, invalid};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::bind::routine::{check_body, missing_routine, search};
use crate::sql::bind::{Callee, SessionState, codes, unseen_table};
use crate::sql::catalog::{Catalog, DeclaredRoutine, RoutineKind, RoutineLookup, TableName};
use crate::sql::syntax::ast::{self, RoutineChange};
use crate::value::DataType;

/// The routine that SHOW or HELP names.
pub fn describe_routine(
    written: &ast::RoutineName,
    catalog: &dyn Catalog,
    session: &SessionState,
) -> Result<Callee> {
    let (name, mut all, place) = Definer { catalog, session }.existing_routine(written)?;
    Ok(Callee { name, declared: all.swap_remove(place) })
}

impl Definer<'_> {
    pub(super) fn change_routine(&self, change: &RoutineChange) -> Result<Definition> {
        let written = match change {
            RoutineChange::Create(routine) => return self.create_routine(routine),
            RoutineChange::Drop(name)
            | RoutineChange::Rename(name, _)
            | RoutineChange::Comment(name, _)
            | RoutineChange::Compile(name) => name,
        };
        let (name, mut all, place) = self.existing_routine(written)?;
        let mut renamed = None;
        match change {
            RoutineChange::Drop(_) => _ = all.remove(place),
            RoutineChange::Comment(_, text) => all[place].comment = Some(text.clone()),
            RoutineChange::Rename(_, new) if written.is_specific => {
                all[place].specific = Some(new.name.text.clone())
            }
            RoutineChange::Rename(_, new) => {
                let to = new.resolve(&name.database);
                if !to.database.eq_ignore_ascii_case(&name.database) {
                    let message = "RENAME cannot move an object to another database";
                    return Err(invalid(
                        message,
                        number::SYNTAX_ERROR,
                        new.span(),
                        "create it there",
                    ));
                }
                self.check_free(&to, new.span())?;
                renamed = Some((to, vec![all.remove(place)]));
            }
            _ => return Ok(Definition::Nothing),
        }
        Ok(Definition::Routines([(name, all)].into_iter().chain(renamed).collect()))
    }

    fn create_routine(&self, written: &ast::Routine) -> Result<Definition> {
        let (name, span) = (self.resolve(&written.name), written.name.span());
        changeable(&name.database, span)?;
        let mut new = written.declared(&self.session.default_database);
        let mut all = match self.catalog.routine(&name)? {
            RoutineLookup::Found(all) if all[0].kind == new.kind => all.to_vec(),
            _ => self.check_free(&name, span).map(|()| Vec::new())?,
        };
        let types: Vec<_> = new.parameters.iter().map(|it| it.value_type.data.clone()).collect();
        let is_same = |old: &mut DeclaredRoutine| {
            old.specific_name(&name).eq_ignore_ascii_case(new.specific_name(&name))
                || takes(old, &types)
        };
        if let Some(old) = all.extract_if(.., is_same).last() {
            if !written.replace {
                return Err(routine_exists(old.kind, &name, span));
            }
            new.comment = old.comment;
        }
        let mut mistake = None;
        check_body(written, self.catalog, self.session, &mut |found| {
            if found.is_error() {
                mistake.get_or_insert(found);
            }
        });
        all.push(new);
        mistake.map_or(Ok(Definition::Routines(vec![(name, all)])), Err)
    }

    /// All the routines of its name, and its place among them.
    fn existing_routine(
        &self,
        written: &ast::RoutineName,
    ) -> Result<(TableName, Vec<DeclaredRoutine>, usize)> {
        let (session, span) = (self.session, written.name.span());
        let (sought, found) =
            search(&written.name, self.catalog, &session.default_database, &session.routine)?;
        let names = match written.is_specific {
            true => self.catalog.routine_names(&sought.database)?,
            false => vec![sought.clone()],
        };
        for name in names {
            let RoutineLookup::Found(all) = self.catalog.routine(&name)? else { continue };
            let is_meant = |it: &DeclaredRoutine| {
                it.kind == written.kind
                    && written.signature.as_ref().is_none_or(|types| takes(it, types))
                    && (!written.is_specific || written.name.name.is(it.specific_name(&name)))
            };
            if all.iter().filter(|it| is_meant(it)).count() > 1 {
                let message = format!("several functions are called `{name}`");
                let help = "list the types of its parameters, or write SPECIFIC FUNCTION";
                return Err(invalid(message, number::AMBIGUOUS_OBJECT, span, help));
            }
            if let Some(place) = all.iter().position(is_meant) {
                return Ok((name, all.to_vec(), place));
            }
        }
        Err(match found {
            RoutineLookup::Unknown => unseen_table(&sought, span),
            _ => missing_routine(written.kind, &sought, span),
        })
    }
}

/// Lengths and precisions do not tell two functions apart.
fn takes(routine: &DeclaredRoutine, types: &[DataType]) -> bool {
    routine
        .parameters
        .iter()
        .map(|it| discriminant(&it.value_type.data))
        .eq(types.iter().map(discriminant))
}

pub(super) fn routine_exists(kind: RoutineKind, name: &TableName, span: Span) -> Diagnostic {
    let code = match kind {
        RoutineKind::Macro => number::MACRO_EXISTS,
        RoutineKind::Procedure => number::PROCEDURE_EXISTS,
        RoutineKind::Function => number::FUNCTION_EXISTS,
    };
    Diagnostic::error(&codes::OBJECT_EXISTS, format!("{kind} '{name}' already exists"))
        .database_code(code)
        .label(span, "this name is taken")
        .help(format!("drop it first, or write REPLACE {}", kind.to_string().to_uppercase()))
}
