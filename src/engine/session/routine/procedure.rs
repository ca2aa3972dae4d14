//! A CALL: from its arguments to its OUT values and result sets.

use std::mem;
use std::rc::Rc;

use super::condition::Condition;
use super::cursor::CursorState;
use super::frame::{Flow, Frame, Stop};
use super::statement::{Cache, Formula};
use crate::diagnostic::{Diagnostic, Result, SourceId, Span};
use crate::engine::sql::{Activity, ResultSet};
use crate::engine::{Completion, RowSink, Session};
use crate::sql::bind::{
    self, Callee, Field, Role, RoutineScope, SessionState, Variable, Variables, Wanted, known,
};
use crate::sql::catalog::{DeclaredParameter, Direction};
use crate::sql::syntax::ast::{self, ExpressionKind, Invocation, Recipient};
use crate::storage::Database;
use crate::storage::tables::LiveCatalog;
use crate::value::{Column, Value};

/// Of a long chain of calls, a failure names so many.
const PLACES_SHOWN: usize = 4;

/// A procedure whose spans are places in its own text.
pub(super) struct Program {
    pub procedure: ast::Procedure,
    name: String,
    text: String,
}

impl Program {
    fn of(callee: &Callee) -> Result<Self> {
        let text = callee.declared.definition.clone();
        let parsed = callee.parse(Span::new(SourceId::default(), 0..text.len()));
        match parsed.map_err(|it| Diagnostic { labels: Vec::new(), ..it })?.body {
            ast::RoutineBody::Procedure(procedure) => {
                Ok(Self { procedure, name: callee.name.to_string(), text })
            }
            _ => Err(Diagnostic::internal(format!("`{}` is no procedure", callee.name))),
        }
    }

    /// Lines count from the CREATE, as SHOW PROCEDURE prints them.
    pub fn place(&self, span: Span) -> String {
        let before = self.text.get(..span.start).unwrap_or_default();
        format!("line {} of `{}`", before.matches('\n').count() + 1, self.name)
    }
}

struct Returned {
    /// One for each parameter.
    values: Vec<Value<'static>>,
    results: Vec<(Recipient, ResultSet)>,
}

impl Session {
    /// A script's own CALL. Its OUT values are a result of one row, ahead of its result sets.
    pub(super) fn call(
        &mut self,
        database: &Database,
        invocation: &Invocation,
        callee: &Callee,
        values: Vec<Value<'static>>,
        rows: &mut dyn RowSink,
    ) -> Result<Vec<Completion>> {
        let returned = self.run_procedure(database, &mut Cache::default(), callee, values);
        let Returned { values, results } =
            returned.map_err(|condition| unhandled(*condition, invocation.name.span()))?;
        // The request goes on, and may have its state to record.
        if !database.in_transaction() {
            database.begin()?;
        }
        let mut outputs = ResultSet { columns: Vec::new(), chunks: vec![Vec::new()] };
        for ((parameter, argument), value) in
            callee.declared.parameters.iter().zip(&invocation.arguments).zip(values)
        {
            if parameter.direction != Direction::In {
                let (field, value) = self.output(database, parameter, argument, value)?;
                let mut column = Column::new(&field.value_type.data);
                column.push(&value);
                outputs.columns.push(field);
                outputs.chunks[0].push(column);
            }
        }
        let completion = |activity, count| Completion { activity, count, statement: 0 };
        let outputs = (!outputs.columns.is_empty()).then_some(outputs);
        let mut completions =
            Vec::from_iter(outputs.is_none().then(|| completion(Activity::Call, 0)));
        for result in outputs.into_iter().chain(results.into_iter().map(|(_, result)| result)) {
            completions.push(completion(Activity::Select, result.count()));
            rows.heading(vec![None; result.columns.len()], false);
            rows.columns(&result.columns)?;
            result.chunks.into_iter().try_for_each(|chunk| rows.rows(chunk))?;
        }
        Ok(completions)
    }

    /// An OUT argument only holds a place, unless it is cast, as in `CAST(n AS CHAR(9))`.
    fn output(
        &self,
        database: &Database,
        parameter: &DeclaredParameter,
        argument: &ast::Argument,
        value: Value<'static>,
    ) -> Result<(Field, Value<'static>)> {
        let field =
            Field { name: parameter.name.clone(), value_type: parameter.value_type.clone() };
        let is_cast = |it: &&ast::Expression| matches!(it.kind, ExpressionKind::Cast { .. });
        let cast = argument
            .value
            .as_ref()
            .filter(is_cast)
            .filter(|_| parameter.direction == Direction::Out);
        let name =
            cast.into_iter().flat_map(ast::Expression::descendants).find_map(|it| match &it.kind {
                ExpressionKind::Column { name, .. } => Some(name.text.clone()),
                _ => None,
            });
        let Some((cast, name)) = cast.zip(name) else { return Ok((field, value)) };
        let variable = Variable {
            owner: None,
            name,
            role: Role::ReadOnly,
            value: known(value, &field.value_type),
        };
        let routine = RoutineScope { variables: [variable].into(), database: None };
        let session = SessionState { routine, ..self.state.clone() };
        let typed =
            bind::routine_value(cast, Wanted::Value, &LiveCatalog::new(database), &session)?;
        let field = Field { value_type: typed.value_type.clone(), ..field };
        Ok((field, Formula::new(typed).value(database, &[], &session.settings)?))
    }

    fn run_procedure(
        &mut self,
        database: &Database,
        cache: &mut Cache,
        callee: &Callee,
        arguments: Vec<Value<'static>>,
    ) -> Result<Returned, Box<Condition>> {
        let raised = |failure| Box::new(Condition::of(failure));
        let key = (callee.name.clone(), callee.declared.definition.clone());
        let program = match cache.programs.get(&key) {
            Some(program) => Rc::clone(program),
            None => Rc::clone(
                cache.programs.entry(key).or_insert(Rc::new(Program::of(callee).map_err(raised)?)),
            ),
        };
        let own = callee
            .database_for(program.procedure.security, &self.state.default_database)
            .to_owned();
        let outer = (
            mem::replace(&mut self.state.default_database, own),
            mem::take(&mut self.state.routine),
        );
        let returned = self.nested(|session| {
            let (blocks, prepared, received, results) = Default::default();
            let frame = Frame {
                session,
                database,
                cache,
                program: &program,
                home: &callee.name.database,
                variables: Variables::of(&callee.name.name, &callee.declared.parameters),
                values: [vec![Value::Null; Variables::FIRST_PARAMETER], arguments].concat(),
                blocks,
                cursors: program.procedure.cursors.iter().map(|_| CursorState::default()).collect(),
                opened: 0,
                prepared,
                received,
                results,
                last_condition: None,
                handling: None,
                depth: 0,
            };
            frame.run_body()
        });
        (self.state.default_database, self.state.routine) = outer;
        returned.map_err(raised)?
    }
}

impl<'a> Frame<'a> {
    fn run_body(mut self) -> Result<Returned, Box<Condition>> {
        let program = self.program;
        self.succeed(0);
        if let Err(Stop::Raised(condition) | Stop::Unhandled(condition)) =
            self.run(&program.procedure.body)
        {
            return Err(condition);
        }
        let results = self.result_sets();
        Ok(Returned { values: self.values.split_off(Variables::FIRST_PARAMETER), results })
    }

    /// A CALL in a procedure. After a failure, its variables are as they were.
    pub fn call(&mut self, invocation: &'a Invocation) -> Flow {
        self.show_variables(false);
        let callee = Callee::of(invocation, &LiveCatalog::new(self.database), &self.session.state)?;
        let arguments = self.arguments(invocation, &callee)?;
        let returned = self.session.run_procedure(self.database, self.cache, &callee, arguments);
        let Returned { values, results } = returned.map_err(Stop::Raised)?;
        let mut outputs = Vec::new();
        for ((parameter, argument), value) in
            callee.declared.parameters.iter().zip(&invocation.arguments).zip(values)
        {
            if let Some(written) =
                argument.value.as_ref().filter(|_| parameter.direction != Direction::In)
            {
                let place = self.variables.argument(written)?.0;
                outputs.push((place, self.stored(value, &parameter.value_type, place)?));
            }
        }
        outputs.into_iter().for_each(|(place, value)| self.values[place] = value);
        let (passed, kept): (Vec<_>, Vec<_>) =
            results.into_iter().partition(|it| it.0 == Recipient::Client);
        self.results.extend(passed);
        self.received.insert(
            callee.name.name.to_ascii_uppercase(),
            kept.into_iter().map(|it| it.1).collect(),
        );
        self.succeed(0);
        Ok(())
    }
}

fn unhandled(Condition { failure, mut places, .. }: Condition, call: Span) -> Diagnostic {
    let more = if places.len() > PLACES_SHOWN { " and so on" } else { "" };
    places.truncate(PLACES_SHOWN);
    let text = match places.is_empty() {
        true => "in this call".to_owned(),
        false => format!("at {}{more}", places.join(", by way of ")),
    };
    Diagnostic { labels: Vec::new(), fix: None, ..failure }.label(call, text)
}
