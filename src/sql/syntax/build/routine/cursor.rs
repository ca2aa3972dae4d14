//! The SQL in a procedure: plain, dynamic, and through cursors.

use super::super::{Pair, Parts, first, mistake};
use super::procedure::{Body, undeclared, upper};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    Argument, Cursor, CursorSource, Expression, InstructionKind, Name, Recipient, Statement,
    StatementKind,
};

impl Body<'_> {
    pub fn sql(&mut self, pair: &Pair) -> Result<InstructionKind> {
        let builder = self.builder;
        let name = || builder.name_in(pair);
        Ok(match pair.as_rule() {
            Rule::open_cursor => {
                let (cursor, using) = (self.cursor(&name()?)?, builder.expressions(pair)?);
                let is_dynamic = matches!(self.cursors[cursor].source, CursorSource::Prepared(_));
                if !using.is_empty() && !is_dynamic {
                    let message = "only the cursor of a prepared statement takes USING";
                    return Err(builder.mistake(pair, message, "name the variables in its query"));
                }
                InstructionKind::Open { cursor, using }
            }
            Rule::allocate => {
                let source = CursorSource::Results(builder.table_in(pair)?);
                InstructionKind::Open {
                    cursor: self.add(&name()?, source, None),
                    using: Vec::new(),
                }
            }
            Rule::fetch => InstructionKind::Fetch {
                cursor: self.cursor(&name()?)?,
                is_first: pair.has(Rule::kw_first),
                targets: self.targets(pair)?,
            },
            Rule::close_cursor => InstructionKind::Close(self.cursor(&name()?)?),
            Rule::prepare => {
                InstructionKind::Prepare(upper(&name()?), builder.expression_in(pair)?)
            }
            Rule::execute_prepared => InstructionKind::Execute {
                name: upper(&name()?),
                using: builder.expressions(pair)?,
            },
            Rule::deallocate => InstructionKind::Deallocate(upper(&name()?)),
            Rule::immediate => InstructionKind::Immediate(builder.expression_in(pair)?),
            Rule::request => {
                let statements = pair.each(Rule::statement, |it| builder.statement(it))?;
                statements.iter().try_for_each(check_no_rows)?;
                InstructionKind::Request(statements)
            }
            _ => self.statement(pair)?,
        })
    }

    fn statement(&mut self, pair: &Pair) -> Result<InstructionKind> {
        let builder = self.builder;
        let action = first(pair.children().rev())?;
        let select = action.find(Rule::select).filter(|_| action.as_rule() == Rule::query);
        let clause = select.and_then(|it| it.find(Rule::into)).or(action.find(Rule::current_of));
        builder.procedure_clause.set(clause.as_ref().map(|it| it.as_span().start()));
        let statement = builder.statement(pair)?;
        Ok(match clause {
            Some(into) if into.as_rule() == Rule::into => {
                InstructionKind::SelectInto(statement, self.targets(&into)?)
            }
            Some(current) => {
                let cursor = self.cursor(&builder.name_in(&current)?)?;
                self.cursors[cursor].is_positioned = true;
                InstructionKind::Positioned { statement, cursor }
            }
            None => match executed_text(&statement) {
                Some(text) => InstructionKind::Immediate(text.clone()),
                None => {
                    check_no_rows(&statement).map(|()| InstructionKind::Request(vec![statement]))?
                }
            },
        })
    }

    pub fn for_loop(&mut self, pair: &Pair, label: Option<String>) -> Result<InstructionKind> {
        let names = self.builder.names(pair)?;
        let (row, reach) = (first(&names)?.clone(), self.cursors_in_reach.len());
        let source = self.cursor_query(&pair.child(Rule::cursor_query)?)?;
        let cursor = self.add(names.last().unwrap_or(&row), source, None);
        let body = self.instructions_in(pair)?;
        self.cursors_in_reach.truncate(reach);
        Ok(InstructionKind::For { label, row, cursor, body })
    }

    pub fn declare_cursor(&mut self, pair: &Pair) -> Result<usize> {
        let names = self.builder.names(pair)?;
        let source = match names.get(1) {
            Some(prepared) => CursorSource::Prepared(upper(prepared)),
            None => self.cursor_query(&pair.child(Rule::cursor_query)?)?,
        };
        let returned = pair.find(Rule::returned).filter(|it| it.has(Rule::kw_with));
        let recipient = returned
            .map(|it| if it.has(Rule::kw_client) { Recipient::Client } else { Recipient::Caller });
        Ok(self.add(first(&names)?, source, recipient))
    }

    fn cursor_query(&self, pair: &Pair) -> Result<CursorSource> {
        let query = self.builder.query_in(pair)?;
        let (text, span) = (self.builder.written(pair), query.span);
        Ok(CursorSource::Query(Statement { kind: StatementKind::Query(query), text, span }))
    }

    fn add(&mut self, name: &Name, source: CursorSource, recipient: Option<Recipient>) -> usize {
        let place = self.cursors.len();
        self.cursors.push(Cursor {
            name: name.text.clone(),
            source,
            recipient,
            is_positioned: false,
        });
        self.cursors_in_reach.push(place);
        place
    }

    fn cursor(&self, name: &Name) -> Result<usize> {
        let name_of = |place: &usize| self.cursors[*place].name.as_str();
        let found = self.cursors_in_reach.iter().rfind(|place| name.is(name_of(place))).copied();
        found.ok_or_else(|| undeclared("cursor", name, self.cursors_in_reach.iter().map(name_of)))
    }
}

/// The argument of `CALL DBC.SysExecSQL`.
fn executed_text(statement: &Statement) -> Option<&Expression> {
    let StatementKind::Invoke(call) = &statement.kind else { return None };
    let [Argument { value, .. }] = &call.arguments[..] else { return None };
    let is_system = call.name.database.as_ref().is_none_or(|database| database.is("DBC"));
    value.as_ref().filter(|_| is_system && call.name.name.is("SysExecSQL"))
}

fn check_no_rows(statement: &Statement) -> Result<()> {
    if !matches!(statement.kind, StatementKind::Query(_) | StatementKind::Show(_)) {
        return Ok(());
    }
    let help = "select INTO variables, or open a cursor that is declared WITH RETURN";
    Err(mistake(statement.span, "the rows of this statement have nowhere to go", help))
}
