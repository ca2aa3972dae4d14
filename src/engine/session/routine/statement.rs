//! The expressions and SQL statements of a procedure. Each is bound once, and then only run.

use std::collections::HashMap;
use std::rc::Rc;

use super::condition::{Condition, failure, no_data};
use super::frame::{Flow, Frame, Stop};
use super::procedure::Program;
use crate::diagnostic::{Diagnostic, Result, number};
use crate::engine::sql::{Activity, Duplicates, Execution, Prepared, ResultSet, explain_fault};
use crate::engine::{Parameter, RowSink};
use crate::plan::codes::ABORTED;
use crate::sql::bind::{
    self, Callee, Expression, ExpressionKind, Field, Query, RoutineScope, Row, SessionState,
    Variable, Wanted, known,
};
use crate::sql::catalog::{Catalog, RoutineKind, TableName};
use crate::sql::syntax::ast::{self, Class, Statement, StatementKind};
use crate::storage::Database;
use crate::storage::tables::LiveCatalog;
use crate::value::{Column, DataType, Settings, Type, Value};

/// Dynamic SQL may have another text each time.
const MOST_BOUND: usize = 2_000;

/// What the procedures of one outermost CALL share.
#[derive(Default)]
pub(super) struct Cache {
    /// By name and text. None is ever dropped, so the addresses of their nodes stay unique.
    pub programs: HashMap<(TableName, String), Rc<Program>>,
    bound: HashMap<Key, (Context, Bound)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// The address of a node, and which of the things that are bound for it.
    Node(usize, u8),
    Text(String),
}

impl Key {
    pub fn of<T>(node: &T, part: u8) -> Self {
        Self::Node(std::ptr::from_ref(node).addr(), part)
    }
}

/// What a binding rests on, beside the catalog and the settings.
struct Context {
    types: Vec<Type>,
    default_database: String,
    today: Value<'static>,
    /// A rollback may have undone DDL.
    rollbacks: u64,
}

pub(super) enum Bound {
    Values(Vec<Formula>),
    Statement(Box<Prepared>),
}

/// A typed expression outside any statement.
pub(super) struct Formula {
    typed: Expression,
    reads_clock: bool,
    /// If only DuckDB can compute it.
    query: Option<Box<Prepared>>,
}

impl Formula {
    pub fn new(typed: Expression) -> Self {
        let query = typed.has_subquery().then(|| {
            let query = Query::select(Vec::new(), None, vec![typed.clone()]);
            Box::new(Prepared::new(bind::Statement::Query(query), Duplicates::KeysFirst))
        });
        Self { reads_clock: typed.reads_clock(), typed, query }
    }

    pub fn value(
        &mut self,
        database: &Database,
        parameters: &[Value<'_>],
        settings: &Settings,
    ) -> Result<Value<'static>> {
        if let Some(query) = &mut self.query {
            let outcome = query.run(database, parameters, settings)?.map_err(|it| it.diagnostic)?;
            let mut columns = outcome.rows.iter().flat_map(|rows| rows.chunks.iter().flatten());
            return Ok(columns
                .find(|it| !it.is_empty())
                .map_or(Value::Null, |it| it.get(0).into_owned()));
        }
        if self.reads_clock {
            self.typed.substitute(&mut |part| {
                matches!(part.kind, ExpressionKind::Now(_))
                    .then(|| ExpressionKind::Now(settings.current(&part.value_type.data)))
            });
        }
        let value = self.typed.evaluate(&mut Row(parameters));
        value
            .map(Value::into_owned)
            .map_err(|fault| explain_fault(fault, &self.typed, &mut Row(parameters)))
    }
}

/// For statements whose rows nobody would see.
struct NoRows;

impl RowSink for NoRows {
    fn columns(&mut self, _: &[Field]) -> Result<()> {
        Err(rows_without_cursor())
    }

    fn rows(&mut self, _: Vec<Column>) -> Result<()> {
        Ok(())
    }
}

pub(super) fn rows_without_cursor() -> Diagnostic {
    failure(number::ROWS_WITHOUT_CURSOR, "the rows of this statement have nowhere to go")
        .help("PREPARE the query, and open a cursor for it")
}

impl<'a> Frame<'a> {
    /// Lets the binder see the variables: as constants, or else as parameters.
    pub fn show_variables(&mut self, as_constants: bool) {
        let shown =
            self.variables.0.iter().zip(&self.values).map(|(variable, value)| match as_constants {
                true => Variable {
                    value: known(value.clone(), &variable.value.value_type),
                    ..variable.clone()
                },
                false => variable.clone(),
            });
        self.session.state.routine =
            RoutineScope { variables: shown.collect(), database: Some(self.home.to_owned()) };
    }

    /// Runs what `bind` gives, which is asked only if an earlier answer no longer holds.
    pub fn with_bound<T>(
        &mut self,
        key: Key,
        bind: impl FnOnce(&dyn Catalog, &SessionState) -> Result<Bound>,
        run: impl FnOnce(&mut Self, &mut Bound) -> Result<T>,
    ) -> Result<T> {
        self.session.state.settings.now = self.session.environment.clock();
        let state = &self.session.state;
        let (today, rollbacks) =
            (state.settings.current(&DataType::Date), self.database.rollbacks());
        let types = || self.variables.0.iter().map(|it| &it.value.value_type);
        let kept = self.cache.bound.remove(&key).filter(|(old, _)| {
            old.today == today
                && old.rollbacks == rollbacks
                && old.default_database == state.default_database
                && old.types.iter().eq(types())
        });
        let (context, mut bound) = match kept {
            Some(kept) => kept,
            None => {
                let default_database = state.default_database.clone();
                let context = Context {
                    types: types().cloned().collect(),
                    default_database,
                    today,
                    rollbacks,
                };
                self.show_variables(false);
                (context, bind(&LiveCatalog::new(self.database), &self.session.state)?)
            }
        };
        let result = run(self, &mut bound);
        if self.cache.bound.len() >= MOST_BOUND {
            self.cache.bound.clear();
        }
        self.cache.bound.insert(key, (context, bound));
        result
    }

    fn formulas(
        &mut self,
        key: Key,
        bind: impl FnOnce(&dyn Catalog, &SessionState) -> Result<Vec<Expression>>,
    ) -> Result<Vec<Parameter>> {
        self.with_bound(
            key,
            |catalog, state| {
                Ok(Bound::Values(bind(catalog, state)?.into_iter().map(Formula::new).collect()))
            },
            |frame, bound| {
                let Bound::Values(formulas) = bound else { return Err(mixed_up()) };
                let parameter = |formula: &mut Formula| {
                    let value = formula.value(
                        frame.database,
                        &frame.values,
                        &frame.session.state.settings,
                    )?;
                    let field =
                        Field { name: String::new(), value_type: formula.typed.value_type.clone() };
                    Ok(Parameter { field, value })
                };
                formulas.iter_mut().map(parameter).collect()
            },
        )
    }

    fn computed(&mut self, written: &'a ast::Expression, wanted: Wanted<'_>) -> Result<Parameter> {
        let mut values = self.formulas(Key::of(written, 0), |catalog, state| {
            Ok(vec![bind::routine_value(written, wanted, catalog, state)?])
        })?;
        values.pop().ok_or_else(mixed_up)
    }

    pub fn value(
        &mut self,
        written: &'a ast::Expression,
        wanted: Wanted<'_>,
    ) -> Result<Value<'static>> {
        Ok(self.computed(written, wanted)?.value)
    }

    /// A value with its own type.
    pub fn parameter(&mut self, written: &'a ast::Expression) -> Result<Parameter> {
        self.computed(written, Wanted::Value)
    }

    pub fn arguments(
        &mut self,
        invocation: &'a ast::Invocation,
        callee: &Callee,
    ) -> Result<Vec<Value<'static>>> {
        let values = self.formulas(Key::of(invocation, 1), |catalog, state| {
            bind::arguments(invocation, callee, catalog, state, &[])
        })?;
        Ok(values.into_iter().map(|it| it.value).collect())
    }

    /// Runs a bound statement as a request. `values` take the place of the variables.
    pub fn run_bound(
        &mut self,
        bound: &mut Bound,
        values: Option<&[Value<'_>]>,
    ) -> Result<Execution> {
        let Bound::Statement(prepared) = bound else { return Err(mixed_up()) };
        let (database, values) = (self.database, values.unwrap_or(&self.values));
        self.session.as_request(&[], |session, _| {
            let outcome = prepared
                .run(database, values, &session.state.settings)?
                .map_err(|it| it.diagnostic)?;
            if outcome.rows.is_none() && outcome.activity != Activity::Session {
                session.note_change();
            }
            Ok(outcome)
        })
    }

    fn run_prepared(&mut self, statement: &'a Statement) -> Result<Execution> {
        let bind = |catalog: &dyn Catalog, state: &SessionState| {
            bind::statement(statement, catalog, state, &[]).map(Bound::of)
        };
        match self
            .with_bound(Key::of(statement, 2), bind, |frame, bound| frame.run_bound(bound, None))
        {
            // It needs a variable's value to be bound, as `TOP :n` does.
            Err(failure) if failure.code == &bind::codes::UNSEEN_TABLE => {
                self.show_variables(true);
                let mut bound = bind(&LiveCatalog::new(self.database), &self.session.state)?;
                self.run_bound(&mut bound, None)
            }
            outcome => outcome,
        }
    }

    pub fn query(&mut self, statement: &'a Statement) -> Result<ResultSet> {
        self.run_prepared(statement)?.rows.ok_or_else(mixed_up)
    }

    pub fn request(&mut self, statements: &'a [Statement]) -> Flow {
        match statements {
            [Statement { kind: StatementKind::Invoke(call), .. }]
                if call.kind == RoutineKind::Procedure =>
            {
                self.call(call)
            }
            [only] if only.takes_parameters() => {
                let outcome = self.run_prepared(only)?;
                self.complete(outcome.activity, outcome.count())
            }
            _ => {
                self.show_variables(true);
                self.send(statements, &[])
            }
        }
    }

    /// Runs statements that are bound anew each time.
    pub fn send(&mut self, statements: &[Statement], parameters: &[Parameter]) -> Flow {
        let database = self.database;
        let sent = self.session.lock_ahead(statements, std::iter::empty(), |_| {}).and_then(|()| {
            self.session.as_request(&[], |session, _| {
                session.perform(database, statements, parameters, &mut NoRows)
            })
        });
        let keeps_catalog = |it: &Statement| {
            use ast::SessionStatement::{Begin, End};
            it.takes_parameters() || matches!(it.kind, StatementKind::Session(Begin | End))
        };
        if !statements.iter().all(keeps_catalog) {
            self.cache.bound.clear();
        }
        match (sent, statements) {
            (Ok(completions), _) => {
                let last =
                    completions.last().map_or((Activity::Session, 0), |it| (it.activity, it.count));
                self.complete(last.0, last.1)
            }
            // A plain ROLLBACK has done what was asked, so the procedure goes on.
            (Err(failure), [Statement { kind: StatementKind::Session(_), .. }])
                if failure.code == &ABORTED =>
            {
                let mut condition = Box::new(Condition::of(failure));
                condition.class = Class::Warning;
                Err(Stop::Raised(condition))
            }
            (Err(failure), _) => Err(failure.into()),
        }
    }

    pub fn complete(&mut self, activity: Activity, count: u64) -> Flow {
        if count == 0 && matches!(activity, Activity::Update | Activity::Delete) {
            return Err(no_data());
        }
        self.succeed(count);
        Ok(())
    }
}

impl Bound {
    pub fn of(statement: bind::Statement) -> Self {
        Self::Statement(Box::new(Prepared::new(statement, Duplicates::KeysFirst)))
    }
}

pub(super) fn mixed_up() -> Diagnostic {
    Diagnostic::internal("a procedure's statement was bound as something else")
}
