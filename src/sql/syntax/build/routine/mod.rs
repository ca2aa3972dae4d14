//! Statements that make, change and use macros, procedures and functions.

mod condition;
mod cursor;
mod procedure;

use super::literal::text;
use super::{Builder, Pair, Parts, extent, first, mistake};
use crate::diagnostic::Result;
use crate::sql::catalog::{DeclaredParameter, Direction, RoutineKind};
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    Argument, Definition, Function, Inquiry, Invocation, Name, Routine, RoutineBody, RoutineChange,
    RoutineName, StatementKind,
};
use crate::value::Type;

impl Builder<'_> {
    /// None if `action` has nothing to do with routines.
    pub(super) fn routine_action(&self, action: &Pair) -> Result<Option<StatementKind>> {
        let change = match action.as_rule() {
            Rule::invocation => {
                return Ok(Some(StatementKind::Invoke(Box::new(self.invocation(action)?))));
            }
            Rule::routine_inquiry => {
                let name = self.routine_name(action)?;
                return Ok(Some(StatementKind::Show(match action.has(Rule::kw_show) {
                    true => Inquiry::RoutineText(name),
                    false => Inquiry::Parameters(name),
                })));
            }
            Rule::external => {
                let feature = "functions and procedures in C or Java";
                return Err(self.unsupported(action, feature).help("write it in SQL"));
            }
            Rule::routine_change => self.routine_change(action)?,
            Rule::create_macro | Rule::create_procedure | Rule::create_function => {
                RoutineChange::Create(Box::new(self.routine(action)?))
            }
            _ => return Ok(None),
        };
        Ok(Some(StatementKind::Definition(Box::new(Definition::Routine(change)))))
    }

    /// Refuses the INTO or the WHERE CURRENT OF of `pair`, unless a procedure has taken it.
    pub(super) fn check_procedure_clause(&self, pair: &Pair, rule: Rule) -> Result<()> {
        match pair.all(rule).find(|it| self.procedure_clause.get() != Some(it.as_span().start())) {
            Some(stray) => Err(self.mistake(
                &stray,
                "only a procedure's own statement can have this clause",
                "remove it; to keep rows, write INSERT INTO .. SELECT",
            )),
            None => Ok(()),
        }
    }

    fn invocation(&self, pair: &Pair) -> Result<Invocation> {
        let mut arguments = pair.each(Rule::argument, |argument| {
            Ok(Argument {
                name: argument.optional(Rule::argument_name, |name| self.name(name))?,
                value: argument.optional(Rule::expression, |value| self.expression(value))?,
            })
        })?;
        if let [Argument { name: None, value: None }] = arguments[..] {
            arguments.clear();
        }
        let is_call = pair.has(Rule::kw_call);
        let verb = pair.find(Rule::record_verb);
        let names = || arguments.iter().filter_map(|argument| argument.name.as_ref());
        if is_call
            && (verb.is_some()
                || arguments.iter().any(|it| it.name.is_some() || it.value.is_none()))
        {
            let help = "list the values in the order of the parameters, without their names";
            return Err(self.mistake(pair, "CALL takes one value for each parameter", help));
        }
        if (1..arguments.len()).contains(&names().count()) {
            return Err(self.mistake(pair, "only some arguments are named", "name all, or none"));
        }
        check_unique(names())?;
        Ok(Invocation {
            kind: if is_call { RoutineKind::Procedure } else { RoutineKind::Macro },
            name: self.table_in(pair)?,
            arguments,
            takes_record: verb.is_some(),
            is_upsert: verb.is_some_and(|verb| verb.as_str().eq_ignore_ascii_case("UPSERT")),
        })
    }

    fn routine_change(&self, pair: &Pair) -> Result<RoutineChange> {
        let name = self.routine_name(pair)?;
        Ok(match first(pair.children())?.as_rule() {
            Rule::kw_drop => RoutineChange::Drop(name),
            Rule::kw_rename => RoutineChange::Rename(name, self.table_in(pair)?),
            Rule::kw_comment => RoutineChange::Comment(name, text(&pair.child(Rule::text)?)),
            _ => RoutineChange::Compile(name),
        })
    }

    fn routine_name(&self, parent: &Pair) -> Result<RoutineName> {
        let pair = parent.child(Rule::routine_name)?;
        let kinds =
            [(Rule::kw_macro, RoutineKind::Macro), (Rule::kw_procedure, RoutineKind::Procedure)];
        let signature = pair.optional(Rule::signature, |list| {
            let phrases = list.each(Rule::signature_type, |phrase| self.type_phrase(phrase))?;
            Ok(phrases.into_iter().filter_map(|phrase| phrase.data).collect())
        })?;
        Ok(RoutineName {
            kind: pair.choice(&kinds).unwrap_or(RoutineKind::Function),
            name: self.table_in(&pair)?,
            is_specific: pair.has(Rule::kw_specific),
            signature,
        })
    }

    fn routine(&self, pair: &Pair) -> Result<Routine> {
        check_unique(&pair.each(Rule::routine_parameter, |it| self.name_in(it))?)?;
        let parameters = pair.each(Rule::routine_parameter, |it| self.parameter(it, pair))?;
        let body = self.deeper(1, pair, || match pair.as_rule() {
            Rule::create_macro => {
                pair.each(Rule::statement, |it| self.statement(it)).map(RoutineBody::Macro)
            }
            Rule::create_procedure => self.procedure(pair).map(RoutineBody::Procedure),
            _ => self.function(pair).map(RoutineBody::Function),
        })?;
        let (name, replace) = (self.table_in(pair)?, pair.has(Rule::kw_replace));
        Ok(Routine { name, replace, parameters, body, text: self.without_passwords(pair) })
    }

    fn parameter(&self, pair: &Pair, routine: &Pair) -> Result<DeclaredParameter> {
        let direction =
            pair.choice(&[(Rule::kw_out, Direction::Out), (Rule::kw_inout, Direction::InOut)]);
        if direction.is_some() && routine.as_rule() != Rule::create_procedure {
            return Err(self.mistake(
                pair,
                "only a procedure has OUT parameters",
                "remove the word",
            ));
        }
        let written = pair.child(Rule::variable_type)?;
        let initial = written.find(Rule::initial).and_then(|it| it.find(Rule::expression));
        Ok(DeclaredParameter {
            name: self.name_in(pair)?.text,
            value_type: self.variable_type(pair)?,
            direction: direction.unwrap_or(Direction::In),
            default: initial.map(|value| self.written(&value)),
            not_null: written.has(Rule::not_null),
        })
    }

    fn variable_type(&self, parent: &Pair) -> Result<Type> {
        let phrase = self.type_phrase(&parent.child(Rule::variable_type)?)?;
        Ok(phrase.applied_to(&first(phrase.data.clone())?.into()))
    }

    fn function(&self, pair: &Pair) -> Result<Function> {
        Ok(Function {
            result: self.variable_type(pair)?,
            value: self.expression_in(pair)?,
            specific: pair.optional(Rule::specific, |it| Ok(self.table_in(it)?.name))?,
            is_strict: pair.all(Rule::on_null).any(|it| it.has(Rule::kw_returns)),
        })
    }

    /// The text of a routine, with each statement of its body cut as a statement's own text is.
    fn without_passwords(&self, routine: &Pair) -> String {
        let (whole, mut kept) = (extent(routine), String::new());
        let mut from = whole.start;
        for action in routine.children().flatten() {
            if let Some(user) = super::user_name(&action) {
                kept += &self.slice(from..extent(&user).end);
                from = extent(&action).end;
            }
        }
        kept + &self.slice(from..whole.end)
    }
}

fn check_unique<'n>(names: impl IntoIterator<Item = &'n Name>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|name| !seen.insert(name.text.to_ascii_uppercase())) {
        Some(name) => Err(mistake(
            name.span,
            format!("`{}` is named twice", name.text),
            "rename or remove one",
        )),
        None => Ok(()),
    }
}
