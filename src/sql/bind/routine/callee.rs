//! The routine that an EXEC or a CALL names, and the values of its parameters.

use super::variable::{Role, RoutineScope, Variable, Wanted, keeping_type, known};
use crate::diagnostic::{Diagnostic, MappedText, Result, Span, closest, number};
use crate::sql::bind::binder::{Binder, counted, list_length, unseen};
use crate::sql::bind::from::is_dictionary;
use crate::sql::bind::target::bad_assignment;
use crate::sql::bind::{Checker, Expression, Field, SessionState, codes, unseen_table};
use crate::sql::catalog::{
    Catalog, DeclaredParameter, DeclaredRoutine, Direction, RoutineKind, RoutineLookup, TableName,
};
use crate::sql::syntax::{self, ast};
use crate::value::{Purpose, Value};

/// Where a site keeps the functions that any database may use.
const LIBRARY: &str = "SYSLIB";
/// The other databases that come with Teradata, and hold its own routines.
const SYSTEM_DATABASES: [&str; 6] =
    ["TD_SYSFNLIB", "SQLJ", "SYSSPATIAL", "TD_SYSXML", "TDSTATS", "TD_MLDB"];

pub struct Callee {
    pub name: TableName,
    pub declared: DeclaredRoutine,
}

/// The first of `databases` that has a routine of this name, unless the name says which.
pub(in crate::sql::bind) fn search(
    written: &ast::TableName,
    catalog: &dyn Catalog,
    default_database: &str,
    scope: &RoutineScope,
) -> Result<(TableName, RoutineLookup)> {
    let name = written.resolve(default_database);
    let found = catalog.routine(&name)?;
    if written.database.is_none() && !matches!(found, RoutineLookup::Found(_)) {
        for database in scope.database.as_deref().into_iter().chain([LIBRARY]) {
            let other = written.resolve(database);
            if let found @ RoutineLookup::Found(_) = catalog.routine(&other)? {
                return Ok((other, found));
            }
        }
    }
    Ok((name, found))
}

pub(super) fn is_system(name: &TableName) -> bool {
    let mut databases = SYSTEM_DATABASES.iter().chain([&LIBRARY]);
    is_dictionary(name) || databases.any(|it| it.eq_ignore_ascii_case(&name.database))
}

pub(in crate::sql::bind) fn missing_routine(
    kind: RoutineKind,
    name: &TableName,
    span: Span,
) -> Diagnostic {
    let code = match kind {
        RoutineKind::Macro => number::NO_SUCH_MACRO,
        RoutineKind::Procedure => number::NO_SUCH_PROCEDURE,
        RoutineKind::Function => number::NO_SUCH_FUNCTION,
    };
    Diagnostic::error(&codes::MISSING_ROUTINE, format!("{kind} '{name}' does not exist"))
        .database_code(code)
        .label(span, format!("no such {kind}"))
        .help("create it first, or check its spelling and its database")
}

/// One value for each parameter, in its type. That of an OUT parameter is NULL.
pub fn arguments(
    invocation: &ast::Invocation,
    callee: &Callee,
    catalog: &dyn Catalog,
    session: &SessionState,
    fields: &[Field],
) -> Result<Vec<Expression>> {
    Binder::new(catalog, session, fields).arguments(invocation, callee)
}

impl Callee {
    pub fn of(
        invocation: &ast::Invocation,
        catalog: &dyn Catalog,
        session: &SessionState,
    ) -> Result<Self> {
        let ast::Invocation { kind, name: written, .. } = invocation;
        let (name, found) = search(written, catalog, &session.default_database, &session.routine)?;
        let declared = match found {
            RoutineLookup::Found(all) => all.iter().find(|it| it.kind == *kind).cloned(),
            _ if is_system(&name) && !name.database.eq_ignore_ascii_case(LIBRARY) => {
                let feature = format!("the {kind} {}", name.to_string().to_uppercase());
                return Err(
                    Diagnostic::unsupported(feature).label(written.span(), "Teradata's own")
                );
            }
            RoutineLookup::Unknown => return Err(unseen_table(&name, written.span())),
            RoutineLookup::Missing => None,
        };
        let declared = declared.ok_or_else(|| missing_routine(*kind, &name, written.span()))?;
        Ok(Self { name, declared })
    }

    /// Parses the stored text. Its spans lie in `origin`.
    pub fn parse(&self, origin: Span) -> Result<ast::Routine> {
        let mut text = MappedText::default();
        text.push(&self.declared.definition, origin);
        if let Some(ast::StatementKind::Definition(definition)) =
            syntax::parse(&text)?.pop().map(|it| it.kind)
            && let ast::Definition::Routine(ast::RoutineChange::Create(routine)) = *definition
        {
            return Ok(*routine);
        }
        Err(Diagnostic::internal(format!("the stored text of `{}` makes no routine", self.name)))
    }

    /// The statements of a macro, each with `place` for its span.
    pub fn statements(&self, place: Span) -> Result<Vec<ast::Statement>> {
        match self.parse(place)?.body {
            ast::RoutineBody::Macro(statements) => Ok(statements),
            _ => Err(Diagnostic::internal(format!("`{}` is no macro", self.name))),
        }
    }

    /// Its parameters, as variables with these values.
    pub(super) fn scope(&self, role: Role, values: &[Expression]) -> RoutineScope {
        let variable = |(parameter, value): (&DeclaredParameter, &Expression)| Variable {
            owner: Some(self.name.name.clone()),
            name: parameter.name.clone(),
            role,
            value: value.clone(),
        };
        let variables = self.declared.parameters.iter().zip(values).map(variable).collect();
        RoutineScope { variables, database: Some(self.name.database.clone()) }
    }

    /// The session as one statement of a macro sees it. Only DDL has the caller's database.
    pub fn macro_session(
        &self,
        statement: &ast::Statement,
        values: &[Expression],
        caller: &SessionState,
    ) -> SessionState {
        let default_database = match statement.kind {
            ast::StatementKind::Definition(_) => &caller.default_database,
            _ => &self.declared.default_database,
        };
        SessionState {
            default_database: default_database.clone(),
            routine: self.scope(Role::MacroParameter, values),
            ..caller.clone()
        }
    }

    /// The default database of a procedure's body.
    pub fn database_for<'a>(&'a self, security: ast::Security, caller: &'a str) -> &'a str {
        match security {
            ast::Security::Creator => &self.declared.default_database,
            ast::Security::Invoker => caller,
            ast::Security::Owner => &self.name.database,
        }
    }

    /// Moves a failure of its body to `place`, where it is used.
    pub fn blame(&self, failure: Diagnostic, place: Span) -> Diagnostic {
        let text = format!("in the {} `{}`", self.declared.kind, self.name);
        Diagnostic { labels: Vec::new(), fix: None, ..failure }.label(place, text)
    }

    /// What is written for each parameter.
    fn matched<'w>(
        &self,
        invocation: &'w ast::Invocation,
    ) -> Result<Vec<Option<&'w ast::Expression>>> {
        let (parameters, given) = (&self.declared.parameters, &invocation.arguments);
        let mut values = vec![None; parameters.len()];
        for (position, ast::Argument { name, value }) in given.iter().enumerate() {
            let place = name.as_ref().map_or(Ok(position), |name| self.place_of(name))?;
            values.get_mut(place).into_iter().for_each(|slot| *slot = value.as_ref());
        }
        let is_named = given.iter().any(|it| it.name.is_some());
        let is_complete = parameters
            .get(given.len()..)
            .is_some_and(|rest| rest.iter().all(|it| it.default.is_some()));
        if is_named || is_complete {
            Ok(values)
        } else {
            Err(self.wrong_count(given.len(), invocation))
        }
    }

    fn place_of(&self, name: &ast::Name) -> Result<usize> {
        let names = || self.declared.parameters.iter().map(|it| it.name.as_str());
        names().position(|known| name.is(known)).ok_or_else(|| {
            let help = match closest(&name.text, names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => self.listed_parameters(),
            };
            let message = format!("`{}` has no parameter `{}`", self.name, name.text);
            Diagnostic::error(&codes::UNKNOWN_VARIABLE, message)
                .database_code(number::NO_SUCH_PARAMETER)
                .label(name.span, "not a parameter")
                .help(help)
        })
    }

    fn wrong_count(&self, given: usize, invocation: &ast::Invocation) -> Diagnostic {
        let wanted = self.declared.parameters.len();
        let code =
            if given < wanted { number::TOO_FEW_ARGUMENTS } else { number::TOO_MANY_ARGUMENTS };
        list_length(
            format!("`{}` takes {}, not {given}", self.name, counted(wanted, "argument")),
            code,
        )
        .label(invocation.name.span(), format!("this {}", self.declared.kind))
        .help(self.listed_parameters())
    }

    fn listed_parameters(&self) -> String {
        let names: Vec<_> = self.declared.parameters.iter().map(|it| it.name.as_str()).collect();
        format!("it is declared as {} ({})", self.name, names.join(", "))
    }

    /// Fails if a NOT NULL parameter would be NULL.
    pub fn check_present(&self, parameter: &DeclaredParameter, is_null: bool) -> Result<()> {
        if !(parameter.not_null && is_null) {
            return Ok(());
        }
        let message = format!("parameter `{}` of `{}` cannot be NULL", parameter.name, self.name);
        Err(bad_assignment(message, number::NOT_NULL_NEEDS_VALUE).help("give it a value"))
    }
}

impl Checker<'_> {
    /// The routine and the values of its parameters, if all that can be known is right.
    pub fn invocation(&mut self, written: &ast::Invocation) -> Option<(Callee, Vec<Expression>)> {
        self.run(|binder, session| {
            let callee = Callee::of(written, binder.catalog, session)?;
            let values = binder.arguments(written, &callee)?;
            Ok((callee, values))
        })
    }
}

impl Binder<'_> {
    fn arguments(
        &mut self,
        invocation: &ast::Invocation,
        callee: &Callee,
    ) -> Result<Vec<Expression>> {
        let span = invocation.name.span();
        let mut written = invocation.arguments.iter().filter_map(|it| it.value.as_ref());
        if written.any(|it| it.kind == ast::ExpressionKind::Unknown)
            || invocation.takes_record && self.open_fields
        {
            return Err(unseen(span));
        }
        if invocation.takes_record {
            return self.record_arguments(invocation, callee);
        }
        let mut values = Vec::new();
        for (parameter, written) in
            callee.declared.parameters.iter().zip(callee.matched(invocation)?)
        {
            let to = &parameter.value_type;
            let value = match (written, &parameter.default) {
                _ if parameter.direction == Direction::Out => known(Value::Null, to),
                (Some(written), _) => self.routine_value(written, Wanted::Stored(to))?,
                (None, Some(default)) => self.stored_value(default, to)?,
                (None, None) => Expression::literal(Value::Null, to.clone()),
            };
            callee
                .check_present(parameter, value.is_null())
                .map_err(|it| it.label(span, "here"))?;
            values.push(keeping_type(value));
        }
        Ok(values)
    }

    /// The fields by position, or by name if there are more of them than parameters.
    fn record_arguments(
        &mut self,
        invocation: &ast::Invocation,
        callee: &Callee,
    ) -> Result<Vec<Expression>> {
        // A field without a name belongs to another import.
        let own: Vec<_> =
            (0..self.fields.len()).filter(|it| !self.fields[*it].name.is_empty()).collect();
        let (parameters, count) = (&callee.declared.parameters, own.len());
        let value = |(position, parameter): (usize, &DeclaredParameter)| {
            let named =
                self.fields.iter().position(|it| it.name.eq_ignore_ascii_case(&parameter.name));
            let place = if count == parameters.len() { Some(own[position]) } else { named };
            let field =
                self.field_at(place.ok_or_else(|| callee.wrong_count(count, invocation))?)?;
            self.convert(field, &parameter.value_type, Purpose::Store)
        };
        parameters.iter().enumerate().map(value).collect()
    }
}
