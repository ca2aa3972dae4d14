//! The state of one call of a procedure.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use super::condition::Condition;
use super::cursor::CursorState;
use super::procedure::Program;
use super::statement::Cache;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Session;
use crate::engine::sql::ResultSet;
use crate::sql::bind::{Role, Variables};
use crate::sql::syntax::ast::{Handler, Recipient, Statement};
use crate::storage::Database;
use crate::value::{Conversion, Fault, Purpose, Type, Value};

pub(super) type Flow<T = ()> = Result<T, Stop>;

/// Why an instruction did not simply end.
pub(super) enum Stop {
    Leave(String),
    Iterate(String),
    /// An EXIT handler of the block at this depth has acted.
    Exit(usize),
    /// No handler has been sought yet.
    Raised(Box<Condition>),
    /// No handler of this procedure takes it.
    Unhandled(Box<Condition>),
}

impl From<Diagnostic> for Stop {
    fn from(failure: Diagnostic) -> Self {
        Self::Raised(Box::new(Condition::of(failure)))
    }
}

pub(super) struct Frame<'a> {
    pub session: &'a mut Session,
    pub database: &'a Database,
    pub cache: &'a mut Cache,
    pub program: &'a Program,
    /// The database that holds the procedure.
    pub home: &'a str,
    pub variables: Variables,
    /// One for each of `variables`.
    pub values: Vec<Value<'static>>,
    /// Those that are under way, the innermost last.
    pub blocks: Vec<OpenBlock<'a>>,
    /// One for each of the procedure's.
    pub cursors: Vec<CursorState>,
    /// How many OPENs there have been, which orders the result sets.
    pub opened: usize,
    pub prepared: HashMap<String, Rc<[Statement]>>,
    /// The result sets of the procedures that it has called, by their names in upper case.
    pub received: HashMap<String, VecDeque<ResultSet>>,
    pub results: Vec<(Recipient, ResultSet)>,
    /// Of the last SQL statement.
    pub last_condition: Option<Box<Condition>>,
    /// The one for which a handler is acting.
    pub handling: Option<Box<Condition>>,
    /// How many instructions are under way.
    pub depth: usize,
}

pub(super) struct OpenBlock<'a> {
    pub handlers: &'a [Handler],
    /// How many variables its declarations see.
    pub variables: usize,
}

impl Frame<'_> {
    pub fn declare(
        &mut self,
        owner: Option<&str>,
        name: &str,
        role: Role,
        value_type: &Type,
        value: Value<'static>,
    ) {
        self.variables.add(owner, name, role, value_type);
        self.values.push(value);
    }

    pub fn forget_variables(&mut self, from: usize) {
        self.variables.0.truncate(from);
        self.values.truncate(from);
    }

    /// Does `work` with only the first `count` variables in reach.
    pub fn with_variables<T>(&mut self, count: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let count = count.min(self.values.len());
        let (variables, values) = (self.variables.0.split_off(count), self.values.split_off(count));
        let result = work(self);
        self.variables.0.extend(variables);
        self.values.extend(values);
        result
    }

    /// A value of type `from`, as the variable at `place` would hold it.
    pub fn stored(&self, value: Value<'_>, from: &Type, place: usize) -> Result<Value<'static>> {
        if value.is_null() {
            return Ok(Value::Null);
        }
        let variable = &self.variables.0[place];
        let settings = &self.session.state.settings;
        let conversion =
            Conversion::new(from, &variable.value.value_type, Purpose::Store, settings)?;
        let (value, _) = conversion.apply(value).map_err(|fault: Fault| {
            let mut failure = fault.diagnostic();
            failure.message += &format!(", for the variable `{}`", variable.name);
            failure
        })?;
        Ok(value.into_owned())
    }
}
