//! Handlers, SIGNAL and GET DIAGNOSTICS.

use super::super::literal::text;
use super::super::{Pair, Parts, first};
use super::procedure::{Body, undeclared, upper};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{Class, Condition, Handled, Handler, InstructionKind, Item};

const CLASSES: [(Rule, Class); 3] = [
    (Rule::kw_sqlexception, Class::Exception),
    (Rule::kw_sqlwarning, Class::Warning),
    (Rule::kw_found, Class::NotFound),
];

/// SIGNAL can set the first `SETTABLE` of them.
const ITEMS: [(&str, Item); 11] = [
    ("MESSAGE_TEXT", Item::MessageText),
    ("CLASS_ORIGIN", Item::ClassOrigin),
    ("SUBCLASS_ORIGIN", Item::SubclassOrigin),
    ("MESSAGE_LENGTH", Item::MessageLength),
    ("RETURNED_SQLSTATE", Item::State),
    ("CONDITION_IDENTIFIER", Item::Identifier),
    ("CONDITION_NUMBER", Item::ConditionNumber),
    ("ROW_COUNT", Item::RowCount),
    ("NUMBER", Item::Number),
    ("MORE", Item::More),
    ("TRANSACTION_ACTIVE", Item::TransactionActive),
];
const SETTABLE: usize = 3;

impl Body<'_> {
    pub fn handler(&mut self, pair: &Pair) -> Result<Handler> {
        let handles = pair.each(Rule::handled, |handled| match handled.choice(&CLASSES) {
            Some(class) => Ok(Handled::Class(class)),
            None => first(self.condition_in(handled)?).map(Handled::Specific),
        })?;
        let outer = std::mem::replace(&mut self.is_in_handler, true);
        let action = self.instruction(&pair.child(Rule::instruction)?)?;
        self.is_in_handler = outer;
        Ok(Handler { exits: pair.has(Rule::kw_exit), handles, action })
    }

    pub fn state_in(&self, parent: &Pair) -> Result<Option<String>> {
        parent.optional(Rule::sql_state, |pair| {
            let state = text(&pair.child(Rule::text)?).to_ascii_uppercase();
            let is_code = state.len() == 5 && state.bytes().all(|it| it.is_ascii_alphanumeric());
            if is_code && !state.starts_with("00") {
                return Ok(state);
            }
            let help = "write five letters or digits, which do not start with 00";
            Err(self.builder.mistake(pair, "this is not the SQLSTATE of a condition", help))
        })
    }

    fn condition_in(&self, parent: &Pair) -> Result<Option<Condition>> {
        let Some(name) = self.builder.names(parent)?.pop() else {
            let state = self.state_in(parent)?;
            return Ok(state.is_some().then_some(Condition { name: None, state }));
        };
        match self.conditions.iter().rfind(|it| it.name == Some(upper(&name))) {
            Some(condition) => Ok(Some(condition.clone())),
            None => {
                let known = self.conditions.iter().filter_map(|it| it.name.as_deref());
                Err(undeclared("condition", &name, known))
            }
        }
    }

    pub fn signal(&self, pair: &Pair) -> Result<InstructionKind> {
        let is_resignal = pair.has(Rule::kw_resignal);
        if is_resignal && !self.is_in_handler {
            return Err(self.builder.mistake(pair, "only a handler can RESIGNAL", "write SIGNAL"));
        }
        let items = pair.each(Rule::signal_item, |it| {
            Ok((self.item_in(it, &ITEMS[..SETTABLE])?, self.builder.expression_in(it)?))
        })?;
        Ok(InstructionKind::Signal { condition: self.condition_in(pair)?, items, is_resignal })
    }

    pub fn diagnostics(&self, pair: &Pair) -> Result<InstructionKind> {
        let items = pair.each(Rule::diagnostic_item, |it| {
            Ok((first(self.targets(it)?)?, self.item_in(it, &ITEMS)?))
        })?;
        let number = pair.optional(Rule::value, |it| self.builder.value(it))?;
        Ok(InstructionKind::Diagnostics { number, items })
    }

    fn item_in(&self, parent: &Pair, items: &[(&str, Item)]) -> Result<Item> {
        let word = parent.child(Rule::word)?;
        let name = word.as_str().to_ascii_uppercase();
        if let Some((_, item)) = items.iter().find(|(known, _)| *known == name) {
            return Ok(*item);
        }
        if name.starts_with("COMMAND_FUNCTION") {
            return Err(self.builder.unsupported(&word, &name));
        }
        let known: Vec<_> = items.iter().map(|(known, _)| *known).collect();
        let help = format!("write one of {}", known.join(", "));
        Err(self.builder.mistake(&word, format!("{name} cannot stand here"), &help))
    }
}
