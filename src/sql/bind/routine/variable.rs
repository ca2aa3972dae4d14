//! What a name stands for inside a routine, if it is not a column.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, closest, number};
use crate::sql::bind::binder::{Binder, misplaced, unseen};
use crate::sql::bind::condition::expect_condition;
use crate::sql::bind::{Expression, ExpressionKind, Row, SessionState, Unknown, codes};
use crate::sql::catalog::{Catalog, DeclaredParameter};
use crate::sql::syntax::ast;
use crate::value::{DataType, Purpose, Type, Value};

/// What the statements of a routine see beside the catalog.
#[derive(Clone, Debug, Default)]
pub struct RoutineScope {
    pub variables: Arc<[Variable]>,
    /// The one that holds the routine. A bare name that the default database lacks is sought there.
    pub database: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// The label of its block, or the row of its FOR.
    pub owner: Option<String>,
    pub name: String,
    pub role: Role,
    pub value: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Writable,
    ReadOnly,
    /// It needs its colon.
    MacroParameter,
    /// Any other variable of its name comes first.
    LoopColumn,
}

/// The variables in reach of a procedure's statement, the nearest last. Each is the
/// `ExpressionKind::Parameter` of its place.
pub struct Variables(pub Vec<Variable>);

/// What the value of an expression in a procedure is for.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Condition,
    Value,
    Stored(&'a Type),
}

impl Variables {
    /// The places of the variables that every procedure has.
    pub const STATE: usize = 0;
    pub const CODE: usize = 1;
    pub const COUNT: usize = 2;
    pub const FIRST_PARAMETER: usize = 3;

    pub fn of(procedure: &str, parameters: &[DeclaredParameter]) -> Self {
        let mut variables = Self(Vec::new());
        for (name, data) in [
            ("SQLSTATE", DataType::Char { length: 5 }),
            ("SQLCODE", DataType::SmallInt),
            ("ACTIVITY_COUNT", DataType::Decimal { precision: 18, scale: 0 }),
        ] {
            variables.add(None, name, Role::ReadOnly, &data.into());
        }
        for DeclaredParameter { name, value_type, .. } in parameters {
            variables.add(Some(procedure), name, Role::Writable, value_type);
        }
        variables
    }

    pub fn add(&mut self, owner: Option<&str>, name: &str, role: Role, value_type: &Type) {
        let value = Expression::new(ExpressionKind::Parameter(self.0.len()), value_type.clone());
        self.0.push(Variable {
            owner: owner.map(str::to_owned),
            name: name.to_owned(),
            role,
            value,
        });
    }

    /// The place and the type of a variable that may be given a value.
    pub fn target(&self, target: &ast::Target) -> Result<(usize, &Type)> {
        let ast::Target { owner, name } = target;
        let place = find(&self.0, owner.as_ref().map(|it| it.text.as_str()), &name.text)
            .ok_or_else(|| unknown_variable(&self.0, name))?;
        if self.0[place].role != Role::Writable {
            return Err(misplaced(
                format!("`{}` can only be read", name.text),
                number::SYNTAX_ERROR,
            )
            .label(name.span, "given a value here")
            .help("declare a variable for the value"));
        }
        Ok((place, &self.0[place].value.value_type))
    }

    /// The place of the variable that takes an OUT parameter's value.
    pub fn argument(&self, argument: &ast::Expression) -> Result<(usize, &Type)> {
        let (owner, name) = match &argument.kind {
            ast::ExpressionKind::Column { table, name } => {
                (table.as_ref().map(|table| table.name.clone()), name.clone())
            }
            ast::ExpressionKind::Field(name) => {
                let part = |text: &str| ast::Name { text: text.to_owned(), span: name.span };
                let parts = name.text.split_once('.');
                parts.map_or((None, name.clone()), |(owner, name)| (Some(part(owner)), part(name)))
            }
            _ => {
                return Err(misplaced(
                    "an OUT or INOUT argument must be a variable",
                    number::SYNTAX_ERROR,
                )
                .label(argument.span, "this cannot take a value")
                .help("declare a variable for it"));
            }
        };
        self.target(&ast::Target { owner, name })
    }
}

fn find(variables: &[Variable], owner: Option<&str>, name: &str) -> Option<usize> {
    let is_meant = |it: &Variable| {
        let is_owned = |owner| it.owner.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(owner));
        owner.is_none_or(is_owned)
            && (it.name.eq_ignore_ascii_case(name) || it.value.is_unknown_columns())
    };
    let own = variables.iter().rposition(|it| it.role != Role::LoopColumn && is_meant(it));
    own.or_else(|| variables.iter().rposition(is_meant))
}

fn unknown_variable(variables: &[Variable], name: &ast::Name) -> Diagnostic {
    let help = match closest(&name.text, variables.iter().map(|it| it.name.as_str())) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "declare it, or make it a parameter".to_owned(),
    };
    let message = format!("there is no variable or parameter `{}`", name.text);
    Diagnostic::error(&codes::UNKNOWN_VARIABLE, message)
        .database_code(number::NO_SUCH_PARAMETER)
        .label(name.span, "not declared")
        .help(help)
}

/// A constant that keeps its type even if it is NULL.
pub fn known(value: Value<'static>, value_type: &Type) -> Expression {
    keeping_type(Expression::literal(value, value_type.clone()))
}

pub(super) fn keeping_type(value: Expression) -> Expression {
    let value_type = value.value_type.clone();
    if value.is_null() {
        Expression::new(ExpressionKind::Coalesce(vec![value]), value_type)
    } else {
        value
    }
}

/// Types an expression of a procedure that stands outside any SQL statement.
pub fn routine_value(
    written: &ast::Expression,
    wanted: Wanted<'_>,
    catalog: &dyn Catalog,
    session: &SessionState,
) -> Result<Expression> {
    Binder::new(catalog, session, &[]).routine_value(written, wanted)
}

impl Binder<'_> {
    pub(super) fn routine_value(
        &mut self,
        written: &ast::Expression,
        wanted: Wanted<'_>,
    ) -> Result<Expression> {
        let value = self.row_value(written, "this place")?;
        if !self.scope.implied.is_empty() {
            return Err(misplaced("a table's column cannot stand here", number::SYNTAX_ERROR)
                .label(written.span, "this names one")
                .help("read it with a subquery"));
        }
        let typed = match wanted {
            Wanted::Condition => expect_condition(value, written.span),
            Wanted::Value => Ok(value),
            Wanted::Stored(to) => self.convert(value, to, Purpose::Store),
        };
        typed.map_err(|error| error.or_label(written.span, "this value"))
    }

    /// `:name`, which is a variable inside a routine and a field elsewhere.
    pub fn named_parameter(&mut self, name: &ast::Name) -> Result<Expression> {
        if self.routine.database.is_none() {
            return self.field(name);
        }
        let variables = Arc::clone(&self.routine.variables);
        let qualified =
            || name.text.split_once('.').and_then(|it| find(&variables, Some(it.0), it.1));
        let place = qualified().or_else(|| find(&variables, None, &name.text));
        self.read_variable(&variables[place.ok_or_else(|| unknown_variable(&variables, name))?])
    }

    /// The variable that a name without a colon means, if no column does.
    pub fn variable(
        &mut self,
        owner: Option<&ast::TableName>,
        name: &ast::Name,
    ) -> Result<Option<Expression>> {
        let is_table = |owner: &ast::TableName| {
            let mut tables = self.outer.iter().chain([&self.scope]).flat_map(|it| &it.tables);
            owner.database.is_some() || tables.any(|table| table.answers_to(owner))
        };
        if self.routine.variables.is_empty() || self.view.is_some() || owner.is_some_and(is_table) {
            return Ok(None);
        }
        let variables = Arc::clone(&self.routine.variables);
        let place = find(&variables, owner.map(|it| it.name.text.as_str()), &name.text);
        let found =
            place.map(|place| &variables[place]).filter(|it| it.role != Role::MacroParameter);
        found.map(|variable| self.read_variable(variable)).transpose()
    }

    /// The amount of `TOP :n` must be known when the statement is bound.
    pub fn top(&mut self, select: &ast::Select) -> Result<Option<ast::Top>> {
        let (Some(top), Some(name)) = (select.top, &select.top_parameter) else {
            return Ok(select.top);
        };
        if self.routine.database.is_none() {
            return Err(Diagnostic::unsupported("a field after TOP")
                .label(name.span, "write the number itself"));
        }
        let value = self.named_parameter(name)?;
        if value.holds_unknown() || value.reads_parameter() || !value.is_uniform() {
            return self.report(unseen(name.span)).map(|()| Some(top));
        }
        let value = self.convert(value, &DataType::Float.into(), Purpose::Cast)?;
        let fits = |amount: &f64| {
            *amount >= 0.0 && if top.percent { *amount <= 100.0 } else { amount.fract() == 0.0 }
        };
        let amount = value
            .evaluate(&mut Row(&[]))
            .ok()
            .and_then(|it| it.as_float())
            .filter(fits)
            .ok_or_else(|| {
            misplaced(
                format!("TOP cannot take the value of `{}`", name.text),
                number::MISPLACED_TOP,
            )
            .label(name.span, "here")
            .help("give it a whole number, or a PERCENT up to 100")
        })?;
        Ok(Some(ast::Top { amount, ..top }))
    }

    fn read_variable(&mut self, variable: &Variable) -> Result<Expression> {
        match variable.value.is_unknown() {
            true => Ok(Unknown::Value.into()),
            false => self.repeat(&variable.value),
        }
    }
}
