//! SQL that a procedure puts together as text. It sees no variables, only the values of USING.

use std::rc::Rc;

use super::condition::failure;
use super::frame::{Flow, Frame};
use super::statement::{Bound, Key, mixed_up, rows_without_cursor};
use crate::diagnostic::{Diagnostic, MappedText, Result, Span, number};
use crate::engine::Parameter;
use crate::engine::sql::{Execution, ResultSet};
use crate::sql::bind::{self, RoutineScope, SessionState, Wanted};
use crate::sql::syntax;
use crate::sql::syntax::ast::{Expression, ExpressionKind, Node, Statement, StatementKind};
use crate::value::DataType;

impl<'a> Frame<'a> {
    fn parse(&mut self, written: &'a Expression) -> Result<Rc<[Statement]>> {
        let value = self.value(written, Wanted::Stored(&DataType::TEXT.into()))?;
        let mut text = MappedText::default();
        text.push(value.as_text().unwrap_or_default(), Span::default());
        let statements = syntax::parse(&text).map_err(|mistake| {
            let message = format!("{}, in dynamic SQL", mistake.message);
            Diagnostic { message, ..mistake }
        })?;
        if statements.is_empty() {
            return Err(failure(
                number::SYNTAX_ERROR,
                "the text of the dynamic SQL is empty or NULL",
            )
            .help("text that is joined with a NULL is NULL; use COALESCE"));
        }
        Ok(statements.into())
    }

    pub fn execute_immediate(&mut self, text: &'a Expression) -> Flow {
        let statements = self.parse(text)?;
        self.send_dynamic(&statements, &[])
    }

    pub fn prepare(&mut self, name: &str, text: &'a Expression) -> Result<()> {
        self.prepared.remove(name);
        let statements = self.parse(text)?;
        self.prepared.insert(name.to_owned(), statements);
        self.succeed(0);
        Ok(())
    }

    pub fn deallocate(&mut self, name: &str) -> Result<()> {
        self.prepared.remove(name).ok_or_else(|| not_prepared(name))?;
        self.succeed(0);
        Ok(())
    }

    pub fn execute_prepared(&mut self, name: &str, using: &'a [Expression]) -> Flow {
        let (statements, parameters) = self.with_using(name, using)?;
        match &*statements {
            [Statement { kind: StatementKind::Query(_), .. }] => Err(rows_without_cursor().into()),
            [only] if only.takes_parameters() => {
                let outcome = self.run_dynamic(only, &parameters)?;
                self.complete(outcome.activity, outcome.count())
            }
            _ => self.send_dynamic(&statements, &parameters),
        }
    }

    pub fn query_prepared(&mut self, name: &str, using: &'a [Expression]) -> Result<ResultSet> {
        let (statements, parameters) = self.with_using(name, using)?;
        let [only @ Statement { kind: StatementKind::Query(_), .. }] = &*statements else {
            return Err(failure(
                number::SYNTAX_ERROR,
                format!("`{name}` is not one SELECT, as a cursor needs"),
            ));
        };
        self.run_dynamic(only, &parameters)?.rows.ok_or_else(mixed_up)
    }

    fn with_using(
        &mut self,
        name: &str,
        using: &'a [Expression],
    ) -> Result<(Rc<[Statement]>, Vec<Parameter>)> {
        let statements = Rc::clone(self.prepared.get(name).ok_or_else(|| not_prepared(name))?);
        let marks = |statement: &Statement| {
            let values = Node::Statement(statement).walk().filter_map(Node::expression);
            let places = values.filter_map(|it| {
                if let ExpressionKind::Parameter(place) = it.kind { Some(place + 1) } else { None }
            });
            places.max().unwrap_or(0)
        };
        let counts: Vec<_> = statements.iter().map(marks).filter(|count| *count > 0).collect();
        if counts.len() > 1 {
            return Err(Diagnostic::unsupported("`?` in several statements of one PREPARE"));
        }
        let wanted = counts.first().copied().unwrap_or(0);
        if wanted != using.len() {
            let message = format!("`{name}` has {wanted} of `?`, and USING gives {}", using.len());
            return Err(failure(number::UNEQUAL_FETCH, message));
        }
        Ok((statements, using.iter().map(|it| self.parameter(it)).collect::<Result<_>>()?))
    }

    fn dynamic_scope(&self) -> RoutineScope {
        RoutineScope { database: Some(self.home.to_owned()), ..RoutineScope::default() }
    }

    fn send_dynamic(&mut self, statements: &[Statement], parameters: &[Parameter]) -> Flow {
        self.session.state.routine = self.dynamic_scope();
        self.send(statements, parameters)
    }

    fn run_dynamic(
        &mut self,
        statement: &Statement,
        parameters: &[Parameter],
    ) -> Result<Execution> {
        let (fields, values): (Vec<_>, Vec<_>) =
            parameters.iter().map(|it| (it.field.clone(), it.value.borrowed())).unzip();
        let routine = self.dynamic_scope();
        self.with_bound(
            Key::Text(format!("{} {fields:?} {}", self.home, statement.text)),
            |catalog, state| {
                let state = SessionState { routine, ..state.clone() };
                bind::statement(statement, catalog, &state, &fields).map(Bound::of)
            },
            |frame, bound| frame.run_bound(bound, Some(&values)),
        )
    }
}

fn not_prepared(name: &str) -> Diagnostic {
    failure(number::NOT_PREPARED, format!("the statement `{name}` is not prepared"))
        .help("PREPARE it first")
}
