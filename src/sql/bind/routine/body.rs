//! Checks the body of a routine when it is made.

use super::variable::{Role, RoutineScope, Variable, Variables, Wanted};
use super::{Callee, with_stored_row};
use crate::diagnostic::{Diagnostic, Result, Severity, Span, UNSUPPORTED, number};
use crate::sql::bind::binder::{counted, list_length};
use crate::sql::bind::{
    Checker, Expression, ExpressionKind, Query, SessionState, SimulatedCatalog, Unknown, codes,
    constant,
};
use crate::sql::catalog::{Catalog, Direction, RoutineKind};
use crate::sql::syntax::ast::{
    self, Choice, CursorSource, Instruction, InstructionKind, StatementKind,
};
use crate::value::{Conversion, DataType, Purpose, Type};

/// Gives `sink` each mistake. What need not keep the routine from being made is a warning.
pub(in crate::sql::bind) fn check_body(
    written: &ast::Routine,
    catalog: &dyn Catalog,
    session: &SessionState,
    sink: &mut dyn FnMut(Diagnostic),
) {
    let name = written.name.resolve(&session.default_database);
    let callee = Callee { name, declared: written.declared(&session.default_database) };
    let mut catalog = SimulatedCatalog::new(Some(catalog));
    if written.kind() != RoutineKind::Function {
        catalog.routines.put(callee.name.clone(), vec![callee.declared.clone()]);
    }
    let mut body = Body {
        catalog,
        session: session.clone(),
        callee: &callee,
        variables: Variables::of(&callee.name.name, &written.parameters),
        cursors: &[],
        rows: Vec::new(),
        is_open: false,
        sink,
    };
    for parameter in &written.parameters {
        let default =
            parameter.default.as_ref().map(|text| constant(text, &parameter.value_type, session));
        let place = format!("in the DEFAULT of `{}`", parameter.name);
        body.ok(default.transpose().map_err(|it| it.label(written.name.span(), place)));
    }
    let values = written.parameters.iter().enumerate();
    let values: Vec<_> = values
        .map(|(place, it)| Expression::new(ExpressionKind::Parameter(place), it.value_type.clone()))
        .collect();
    match &written.body {
        ast::RoutineBody::Function(function) => {
            body.check(|checker| {
                checker.run(|binder, _| binder.function_body(&callee, function, &values))
            });
        }
        ast::RoutineBody::Macro(statements) => {
            body.variables.0 = callee.scope(Role::MacroParameter, &values).variables.to_vec();
            statements.iter().for_each(|statement| body.statement(statement));
        }
        ast::RoutineBody::Procedure(procedure) => {
            let database = callee.database_for(procedure.security, &session.default_database);
            database.clone_into(&mut body.session.default_database);
            (body.cursors, body.rows) = (&procedure.cursors, vec![None; procedure.cursors.len()]);
            body.instruction(&procedure.body);
        }
    }
}

struct Body<'a> {
    /// With the body's own DDL so far, whichever branch that is in.
    catalog: SimulatedCatalog<'a>,
    session: SessionState,
    callee: &'a Callee,
    variables: Variables,
    cursors: &'a [ast::Cursor],
    /// The query of each cursor, where it is known.
    rows: Vec<Option<Query>>,
    /// Whether dynamic SQL or another routine may have made tables by now.
    is_open: bool,
    sink: &'a mut dyn FnMut(Diagnostic),
}

impl Body<'_> {
    fn check<T>(&mut self, work: impl FnOnce(&mut Checker<'_>) -> T) -> T {
        let variables = self.variables.0.as_slice().into();
        self.session.routine =
            RoutineScope { variables, database: Some(self.callee.name.database.clone()) };
        let mut found = Vec::new();
        let sink = &mut |it| found.push(it);
        let result = work(&mut Checker {
            catalog: &self.catalog,
            session: &self.session,
            fields: Some(&[]),
            sink,
        });
        found.into_iter().for_each(|it| self.report(it));
        result
    }

    fn report(&mut self, found: Diagnostic) {
        let kind = self.callee.declared.kind;
        let is_missing = [&codes::MISSING_TABLE, &codes::MISSING_ROUTINE].contains(&found.code);
        if found.code == &codes::UNSEEN_TABLE || is_missing && self.is_open {
            return;
        }
        let can_wait = is_missing && kind == RoutineKind::Procedure || found.code == &UNSUPPORTED;
        (self.sink)(if can_wait {
            Diagnostic { severity: Severity::Warning, ..found }
        } else {
            found
        });
    }

    fn ok<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|mistake| self.report(mistake)).ok()
    }

    fn value(&mut self, written: &ast::Expression, wanted: Wanted<'_>) -> Option<Expression> {
        self.check(|checker| checker.run(|binder, _| binder.routine_value(written, wanted)))
    }

    fn values<'e>(
        &mut self,
        written: impl IntoIterator<Item = &'e ast::Expression>,
        wanted: Wanted<'_>,
    ) {
        written.into_iter().for_each(|it| _ = self.value(it, wanted));
    }

    fn target(&mut self, target: &ast::Target) -> Option<Type> {
        let found = (!target.name.is_unknown()).then(|| self.variables.target(target))?;
        let found = found.map(|(_, value_type)| value_type.clone());
        self.ok(found)
    }

    fn query(&mut self, statement: &ast::Statement) -> Option<Query> {
        let StatementKind::Query(query) = &statement.kind else { return None };
        self.check(|checker| checker.query(query)).filter(|query| !query.is_open())
    }

    fn statement(&mut self, statement: &ast::Statement) {
        match &statement.kind {
            StatementKind::Invoke(invocation) => self.invocation(invocation),
            StatementKind::Definition(definition) => {
                self.check(|checker| checker.definition(definition));
                self.catalog.suppose(definition, statement, &mut self.session);
            }
            StatementKind::Session(setting) => self.session.set(setting),
            StatementKind::Show(_) => {}
            _ => _ = self.check(|checker| checker.statement(statement)),
        }
    }

    fn invocation(&mut self, invocation: &ast::Invocation) {
        let found = self.check(|checker| checker.invocation(invocation));
        self.is_open = true;
        let Some((callee, _)) =
            found.filter(|_| self.callee.declared.kind == RoutineKind::Procedure)
        else {
            return;
        };
        let outputs = callee.declared.parameters.iter().zip(&invocation.arguments);
        for (_, argument) in outputs.filter(|(parameter, _)| parameter.direction != Direction::In) {
            let found = argument.value.as_ref().map(|it| self.variables.argument(it).map(drop));
            self.ok(found.transpose());
        }
    }

    fn instructions(&mut self, body: &[Instruction]) {
        body.iter().for_each(|instruction| self.instruction(instruction));
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let (reach, text) = (self.variables.0.len(), &DataType::TEXT.into());
        match &instruction.kind {
            InstructionKind::Block(block) => self.block(block),
            InstructionKind::Choice(choice) => self.choice(choice),
            InstructionKind::Loop(repeated) => {
                self.values(repeated.while_true.iter().chain(&repeated.until), Wanted::Condition);
                self.instructions(&repeated.body);
            }
            InstructionKind::For { row, cursor, body, .. } => {
                self.cursor(*cursor);
                self.add_row(&row.text, *cursor);
                self.instructions(body);
            }
            InstructionKind::Set(target, value) => {
                let to = self.target(target);
                self.value(value, to.as_ref().map_or(Wanted::Value, Wanted::Stored));
            }
            InstructionKind::Request(statements) => {
                statements.iter().for_each(|it| self.statement(it))
            }
            InstructionKind::Positioned { statement, .. } => self.statement(statement),
            InstructionKind::SelectInto(statement, targets) => {
                let query = self.query(statement);
                self.fill(query, targets, instruction.span);
            }
            InstructionKind::Fetch { cursor, targets, .. } => {
                self.fill(self.rows[*cursor].clone(), targets, instruction.span);
            }
            InstructionKind::Open { using, .. } => self.values(using, Wanted::Value),
            InstructionKind::Execute { using, .. } => self.values(using, Wanted::Value),
            InstructionKind::Prepare(_, value) | InstructionKind::Immediate(value) => {
                self.value(value, Wanted::Stored(text));
                self.is_open = true;
            }
            InstructionKind::Signal { items, .. } => {
                self.values(items.iter().map(|it| &it.1), Wanted::Stored(text))
            }
            InstructionKind::Diagnostics { number, items } => {
                self.values(number, Wanted::Value);
                items.iter().for_each(|(target, _)| _ = self.target(target));
            }
            InstructionKind::Leave(_)
            | InstructionKind::Iterate(_)
            | InstructionKind::Close(_)
            | InstructionKind::Deallocate(_) => {}
        }
        self.variables.0.truncate(reach);
    }

    /// Cursors and handlers are declared first, and may read the tables that the block makes.
    fn block(&mut self, block: &ast::Block) {
        for ast::Local { name, value_type, initial } in &block.variables {
            self.values(initial, Wanted::Stored(value_type));
            self.variables.add(block.label.as_deref(), &name.text, Role::Writable, value_type);
        }
        let (catalog, is_open) = (self.catalog.clone(), self.is_open);
        self.foresee(&block.body);
        block.cursors.iter().for_each(|cursor| self.cursor(*cursor));
        block.handlers.iter().for_each(|handler| self.instruction(&handler.action));
        (self.catalog, self.is_open) = (catalog, is_open);
        self.instructions(&block.body);
    }

    /// Makes unknown whatever `body` may make or change.
    fn foresee(&mut self, body: &[Instruction]) {
        for instruction in body.iter().flat_map(Instruction::walk) {
            let statements = match &instruction.kind {
                InstructionKind::Request(statements) => statements.as_slice(),
                other => {
                    self.is_open |= matches!(
                        other,
                        InstructionKind::Immediate(_) | InstructionKind::Prepare(..)
                    );
                    continue;
                }
            };
            for statement in statements {
                match &statement.kind {
                    StatementKind::Definition(it) => {
                        self.catalog.obscure_subject(it, &self.session)
                    }
                    other => self.is_open |= matches!(other, StatementKind::Invoke(_)),
                }
            }
        }
    }

    fn choice(&mut self, choice: &Choice) {
        if let Some(operand) = &choice.operand {
            let value = self.value(operand, Wanted::Value).unwrap_or_else(Expression::unknown);
            let name = Choice::OPERAND.to_owned();
            self.variables.0.push(Variable { owner: None, name, role: Role::ReadOnly, value });
        }
        for (condition, body) in &choice.branches {
            self.value(condition, Wanted::Condition);
            self.instructions(body);
        }
        self.instructions(choice.otherwise.as_deref().unwrap_or_default());
    }

    fn cursor(&mut self, place: usize) {
        let cursors = self.cursors;
        let CursorSource::Query(statement) = &cursors[place].source else { return };
        self.rows[place] = self.query(statement);
        if cursors[place].is_positioned {
            self.ok(with_stored_row(statement));
        }
    }

    fn add_row(&mut self, row: &str, cursor: usize) {
        let variable = |name: &str, value| Variable {
            owner: Some(row.to_owned()),
            name: name.to_owned(),
            role: Role::LoopColumn,
            value,
        };
        let Some(query) = &self.rows[cursor] else {
            return self.variables.0.push(variable("", Unknown::Columns.into()));
        };
        for (column, unknown) in query.columns.iter().zip(query.unknowns()) {
            match unknown {
                Some(_) => self.variables.0.push(variable(&column.name, Expression::unknown())),
                None => self.variables.add(
                    Some(row),
                    &column.name,
                    Role::LoopColumn,
                    &column.value_type,
                ),
            }
        }
    }

    /// SELECT INTO, or FETCH.
    fn fill(&mut self, query: Option<Query>, targets: &[ast::Target], span: Span) {
        let types: Vec<_> = targets.iter().map(|target| self.target(target)).collect();
        let Some(query) = query else { return };
        if query.columns.len() != targets.len() {
            let (columns, variables) =
                (counted(query.columns.len(), "column"), counted(targets.len(), "variable"));
            let error =
                list_length(format!("there are {columns} for {variables}"), number::UNEQUAL_FETCH);
            return self
                .report(error.label(span, "here").help("name one variable for each column"));
        }
        let unknowns = query.unknowns();
        for (place, (target, to)) in targets.iter().zip(types).enumerate() {
            let is_typed = !query.is_null(place) && unknowns.get(place).is_none_or(Option::is_none);
            if let Some(to) = to.filter(|_| is_typed) {
                let from = &query.columns[place].value_type;
                let conversion = Conversion::new(from, &to, Purpose::Store, &self.session.settings);
                self.ok(conversion.map_err(|it| it.or_label(target.name.span, "for this variable")));
            }
        }
    }
}
