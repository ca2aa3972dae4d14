//! The twin of the engine's session, on a catalog in memory.

use std::mem;

use super::Effects;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::{
    BindContext, Consumer, Directive, Flow, Paused, Request, SqlStep, Step, Transfer, Work,
};
use crate::plan::{aborted, check_ansi, unended_transaction};
use crate::sql::bind::codes::UNSEEN_TABLE;
use crate::sql::bind::{self, Callee, Checker, Expression, Reach, SessionState, SimulatedCatalog};
use crate::sql::catalog::{Catalog, RoutineKind};
use crate::sql::syntax::ast::{Inquiry, Invocation, SessionStatement, Statement, StatementKind};

pub(super) struct SimulatedSession<'a> {
    catalog: SimulatedCatalog<'a>,
    context: BindContext,
    /// What each logon starts with.
    logon: SessionState,
    state: SessionState,
    /// What undoing the open transaction would bring back.
    before: Option<SimulatedCatalog<'a>>,
    /// How many BTs wait for their ET.
    depth: usize,
    /// Of the request under way.
    fields: Vec<bind::Field>,
    /// Of the step so far.
    effects: Effects,
    /// What the binder has found in it, beside the failure of each request.
    found: Vec<Diagnostic>,
}

impl<'a> SimulatedSession<'a> {
    pub fn new(base: Option<&'a dyn Catalog>, logon: &SessionState) -> Self {
        Self {
            catalog: SimulatedCatalog::new(base),
            context: BindContext { settings: logon.settings.clone(), ..BindContext::default() },
            logon: logon.clone(),
            state: logon.clone(),
            before: None,
            depth: 0,
            fields: Vec::new(),
            effects: Effects::default(),
            found: Vec::new(),
        }
    }

    pub fn catalog(&self) -> &dyn Catalog {
        &self.catalog
    }

    pub fn state(&self) -> &SessionState {
        &self.state
    }

    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    pub fn direct(&mut self, directive: &Directive) {
        self.effects.files_read.extend(directive.file_read().map(Into::into));
        self.effects.files_written.extend(directive.file_written().map(Into::into));
        if let Directive::Mode { ansi } = *directive {
            (self.state.settings.ansi, self.logon.settings.ansi) = (ansi, ansi);
        }
    }

    /// Gives the failure of each request that has one. `bound` gains an entry for each statement.
    pub fn send(
        &mut self,
        sql: &SqlStep,
        bound: &mut Vec<Option<bind::Statement>>,
    ) -> Vec<Diagnostic> {
        if let Some(operator) = &sql.operator {
            self.state = operator.session(&self.context.settings);
        }
        self.effects.files_read.extend(sql.file.clone());
        let mut failures: Vec<_> =
            sql.requests.iter().filter_map(|it| self.request(it, bound).err()).collect();
        if let Some(operator) = &sql.operator {
            if self.depth > 0 && sql.complete {
                failures.push(unended_transaction().label(operator.span, "this session ends"));
            }
            self.log_off();
        }
        failures.append(&mut self.found);
        failures
    }

    /// A failure undoes the whole transaction.
    fn request(
        &mut self,
        request: &Request,
        bound: &mut Vec<Option<bind::Statement>>,
    ) -> Result<()> {
        let statements = request.statements();
        self.fields = request.fields();
        if statements.len() > 1 {
            self.begin();
        }
        let mut outcome = request.parsed.as_ref().map(drop).map_err(Diagnostic::clone);
        for statement in statements {
            self.effects.add_statement(statement, &self.state.default_database);
            let typed = if outcome.is_ok() { self.execute(statement) } else { Ok(None) };
            bound.push(typed.unwrap_or_else(|failure| {
                if failure.code != &UNSEEN_TABLE {
                    outcome = Err(failure.or_label(statement.span, "in this statement"));
                }
                None
            }));
        }
        if outcome.is_err() {
            self.undo();
        } else if self.depth == 0 {
            self.before = None;
        }
        outcome
    }

    fn execute(&mut self, statement: &Statement) -> Result<Option<bind::Statement>> {
        if self.state.settings.ansi {
            check_ansi(statement)?;
        }
        let own = &self.logon.default_database;
        self.found.extend(bind::database_never_created(
            statement,
            &self.catalog,
            &self.state,
            own,
        )?);
        match &statement.kind {
            StatementKind::Session(SessionStatement::Begin) => {
                self.begin();
                self.depth += 1;
            }
            StatementKind::Session(SessionStatement::End) => {
                self.depth = self.depth.saturating_sub(1);
            }
            StatementKind::Session(SessionStatement::Rollback) => {
                return Err(aborted(statement.span));
            }
            StatementKind::Session(_) => self.catalog.apply(statement, &mut self.state)?,
            StatementKind::Definition(definition) => {
                self.check(|checker| checker.definition(definition))?;
                self.catalog.apply(statement, &mut self.state)?;
            }
            StatementKind::Invoke(invocation) => self.invoke(invocation)?,
            StatementKind::Show(Inquiry::Plan(explained)) if explained.takes_parameters() => {
                self.check(|checker| checker.statement(explained))?;
            }
            StatementKind::Show(Inquiry::Text(name)) => {
                _ = bind::show(name, &self.catalog, &self.state)?
            }
            StatementKind::Show(inquiry) => {
                if let Inquiry::RoutineText(name) | Inquiry::Parameters(name) = inquiry {
                    bind::describe_routine(name, &self.catalog, &self.state)?;
                }
                for table in inquiry.tables() {
                    bind::describe(table, &self.catalog, &self.state)?;
                }
            }
            _ => return self.check(|checker| checker.statement(statement)),
        }
        Ok(None)
    }

    fn invoke(&mut self, invocation: &Invocation) -> Result<()> {
        match self.check(|checker| checker.invocation(invocation))? {
            Some((callee, values))
                if invocation.kind == RoutineKind::Macro
                    && self.state.routine.database.is_none() =>
            {
                return self.run_macro(&callee, &values, invocation.name.span());
            }
            Some((callee, _)) => self.follow(Reach::of(callee, &self.catalog, &self.state)),
            None => self.follow(Reach { is_open: true, ..Reach::default() }),
        }
        Ok(())
    }

    fn run_macro(&mut self, callee: &Callee, values: &[Expression], place: Span) -> Result<()> {
        self.begin();
        let known = self.found.len();
        let outcome = callee.statements(place)?.iter().try_for_each(|statement| {
            let inner = callee.macro_session(statement, values, &self.state);
            let outer = mem::replace(&mut self.state, inner);
            self.effects.add_statement(statement, &self.state.default_database);
            let outcome = self.execute(statement);
            self.state.leave_macro(outer, statement);
            outcome.map(drop).or_else(|it| if it.code == &UNSEEN_TABLE { Ok(()) } else { Err(it) })
        });
        // The rest was told where the macro was made.
        self.found.truncate(known);
        outcome.map_err(|failure| callee.blame(failure, place))
    }

    /// Only a run could tell which statements of a procedure are reached.
    fn follow(&mut self, reach: Reach) {
        for (statement, database) in &reach.statements {
            self.effects.add_statement(statement, database);
            if let StatementKind::Definition(definition) = &statement.kind {
                let state =
                    SessionState { default_database: database.clone(), ..self.state.clone() };
                self.catalog.obscure_subject(definition, &state);
            }
        }
        if reach.is_open {
            self.effects.open_ended = true;
            self.forget();
        }
    }

    /// Fails with the first mistake that `work` meets, and keeps all else that it finds.
    fn check<T>(&mut self, work: impl FnOnce(&mut Checker<'_>) -> T) -> Result<T> {
        let mut failure = None;
        let sink = &mut |found: Diagnostic| {
            if found.is_error() && found.code != &UNSEEN_TABLE && failure.is_none() {
                failure = Some(found);
            } else {
                self.found.push(found);
            }
        };
        let (catalog, session) = (&self.catalog, &self.state);
        let result = work(&mut Checker { catalog, session, fields: Some(&self.fields), sink });
        failure.map_or(Ok(result), Err)
    }

    fn begin(&mut self) {
        self.before.get_or_insert_with(|| self.catalog.clone());
    }

    fn undo(&mut self) {
        self.depth = 0;
        if let Some(before) = self.before.take() {
            self.catalog = before;
        }
    }

    pub fn log_off(&mut self) {
        self.undo();
        self.catalog.drop_volatile_tables();
        self.state = self.logon.clone();
    }

    pub fn bind(&self, flow: &Flow, diagnostics: &mut Vec<Diagnostic>) -> Option<Transfer> {
        crate::plan::bind(flow, &self.catalog, &self.context, diagnostics)
    }

    /// Takes in what the step leaves behind, beside the effects of its SQL.
    pub fn end_step(&mut self, step: &Step, transfer: Option<&Transfer>) -> Effects {
        let mut effects = mem::take(&mut self.effects);
        if let Work::Transfer(flow) = &step.work {
            effects.add_flow(flow);
            // Whether a load leaves its error tables behind depends on its data.
            effects.created.iter().for_each(|table| self.catalog.obscure(table));
        } else if !step.is_complete() {
            // SQL that could not be read may have done anything to any table.
            effects.open_ended = true;
            self.forget();
        }
        if let Some(transfer) = transfer {
            for consumer in &transfer.consumers {
                if let Consumer::Table(loader) = consumer
                    && let Some(first) = loader.targets.first().filter(|_| loader.pause_acquisition)
                {
                    let (target, fields) = (first.table.name.clone(), transfer.fields.clone());
                    let statement = loader.only_statement().map(Into::into);
                    self.context.paused.push(Paused { target, fields, statement });
                }
            }
        }
        effects
    }

    /// Forgets what depends on steps that a jump may have passed over.
    pub fn doubt(&mut self, skipped: &[Effects]) {
        self.catalog.doubt_routines();
        if skipped.iter().any(|effects| effects.open_ended || effects.moves) {
            return self.forget();
        }
        for Effects { created, altered, dropped, .. } in skipped {
            [created, altered, dropped]
                .into_iter()
                .flatten()
                .for_each(|it| self.catalog.obscure(it));
        }
        self.catalog.obscure_databases();
    }

    fn forget(&mut self) {
        self.catalog.forget();
        self.before = None;
    }
}
