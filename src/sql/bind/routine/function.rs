//! SQL functions, whose expression is typed in the place of each call.

use std::mem;

use super::callee::{Callee, is_system, search};
use super::variable::{Role, Wanted, keeping_type};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::bind::binder::{Binder, counted, list_length, misplaced};
use crate::sql::bind::condition::is_null;
use crate::sql::bind::{Expression, ExpressionKind, unseen_table};
use crate::sql::catalog::{DeclaredParameter, DeclaredRoutine, RoutineKind, RoutineLookup};
use crate::sql::syntax::ast;
use crate::value::{DataType, Purpose, Value};

impl Binder<'_> {
    /// None if no stored function has the name, which leaves it to Teradata's own.
    pub fn stored_function(
        &mut self,
        call: &ast::Call,
        arguments: &[Expression],
    ) -> Result<Option<Expression>> {
        if call.window.is_some() || call.distinct || !call.order_by.is_empty() {
            return Ok(None);
        }
        let written = ast::TableName { database: call.database.clone(), name: call.name.clone() };
        let (name, all) =
            match search(&written, self.catalog, &self.default_database, &self.routine)? {
                (name, RoutineLookup::Found(all)) if all[0].kind == RoutineKind::Function => {
                    (name, all)
                }
                (name, RoutineLookup::Unknown) if call.database.is_some() && !is_system(&name) => {
                    return Err(unseen_table(&name, written.span()));
                }
                _ => return Ok(None),
            };
        if arguments.iter().any(Expression::is_unknown) {
            return Ok(Some(Expression::unknown()));
        }
        let fitting = all.iter().filter(|it| it.parameters.len() == arguments.len());
        let Some(declared) = fitting.min_by_key(|it| distance(it, arguments)).cloned() else {
            let wanted = counted(all[0].parameters.len(), "argument");
            let message = format!("`{name}` takes {wanted}, not {}", arguments.len());
            return Err(list_length(message, number::NO_SUCH_FUNCTION));
        };
        let converted = |(value, parameter): (&Expression, &DeclaredParameter)| {
            self.convert(value.clone(), &parameter.value_type, Purpose::Store).map(keeping_type)
        };
        let values: Vec<_> =
            arguments.iter().zip(&declared.parameters).map(converted).collect::<Result<_>>()?;
        let callee = Callee { name, declared };
        let ast::RoutineBody::Function(function) = callee.parse(written.span())?.body else {
            return Err(Diagnostic::internal(format!("`{}` is no function", callee.name)));
        };
        check_volatile(&callee, &function, &values)?;
        let value = self.without_sink(|binder| binder.function_body(&callee, &function, &values));
        value.map(Some).map_err(|error| callee.blame(error, written.span()))
    }

    /// The body sees its parameters and nothing of the statement around it.
    pub(super) fn function_body(
        &mut self,
        callee: &Callee,
        function: &ast::Function,
        values: &[Expression],
    ) -> Result<Expression> {
        let routine = mem::replace(&mut self.routine, callee.scope(Role::ReadOnly, values));
        let database =
            mem::replace(&mut self.default_database, callee.declared.default_database.clone());
        let view = self.view.take();
        let value = self.in_new_scope(|binder| {
            let outer = mem::take(&mut binder.outer);
            let value = binder.routine_value(&function.value, Wanted::Stored(&function.result));
            binder.outer = outer;
            value
        });
        (self.routine, self.default_database, self.view) = (routine, database, view);
        let value = keeping_type(value?);
        let mut nodes = ast::Node::Expression(&function.value).walk();
        if let Some(ast::Node::Query(query)) = nodes.find(|it| matches!(it, ast::Node::Query(_))) {
            return Err(misplaced("a function cannot read tables", number::SYNTAX_ERROR)
                .label(query.span, "this query")
                .help("pass the value as an argument, or write a view"));
        }
        if !function.is_strict || values.is_empty() || value.is_unknown() {
            return Ok(value);
        }
        let null = Expression::literal(Value::Null, function.result.clone());
        let branches = values.iter().map(|it| Ok((is_null(self.repeat(it)?), null.clone())));
        let (branches, value_type) = (branches.collect::<Result<_>>()?, value.value_type.clone());
        Ok(Expression::new(
            ExpressionKind::Case { branches, otherwise: Box::new(value) },
            value_type,
        ))
    }
}

/// How badly the arguments suit one of several functions of a name.
fn distance(function: &DeclaredRoutine, arguments: &[Expression]) -> u32 {
    let step = |given: &DataType, wanted: &DataType| match (given.digits(), wanted.digits()) {
        _ if mem::discriminant(given) == mem::discriminant(wanted) => 0,
        _ if given.is_text() && wanted.is_text() => 1,
        // The narrowest type that holds the number.
        (Some((digits, scale)), Some((most, finest)))
            if scale <= finest && digits - scale <= most - finest =>
        {
            u32::from(most)
        }
        _ if given.is_numeric() && *wanted == DataType::Float => 50,
        _ if given.is_numeric() && wanted.is_numeric() => 100,
        _ => 10_000,
    };
    let pairs = arguments.iter().zip(&function.parameters).filter(|(value, _)| !value.is_null());
    pairs.map(|(value, parameter)| step(&value.value_type.data, &parameter.value_type.data)).sum()
}

/// Each use of a parameter would draw a number of its own.
fn check_volatile(callee: &Callee, function: &ast::Function, values: &[Expression]) -> Result<()> {
    let is_volatile =
        |kind: &ExpressionKind| matches!(kind, ExpressionKind::Call(it, _) if it.is_volatile());
    for (parameter, _) in
        callee.declared.parameters.iter().zip(values).filter(|it| it.1.any(is_volatile))
    {
        let uses = function.value.descendants().filter(|it| match &it.kind {
            ast::ExpressionKind::Column { name, .. } | ast::ExpressionKind::Field(name) => {
                name.is(&parameter.name)
            }
            _ => false,
        });
        if uses.count() > 1 {
            let message = format!(
                "`{}` reads `{}` twice, so it cannot be random",
                callee.name, parameter.name
            );
            return Err(
                misplaced(message, number::SYNTAX_ERROR).help("draw the number in a derived table")
            );
        }
    }
    Ok(())
}
