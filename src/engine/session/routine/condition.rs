//! What goes wrong in a procedure, and what its handlers make of that.

use super::frame::{Flow, Frame, Stop};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::engine::codes::PROCEDURE_FAILED;
use crate::sql::bind::{Variables, Wanted};
use crate::sql::syntax::ast::{self, Class, Expression, Handled, Item, Target};
use crate::value::{DataType, Decimal, Value};

const SUCCESS: &str = "00000";
/// Of a condition that is declared without one.
const USER_DEFINED: &str = "45000";
const NO_DATA: &str = "02000";

/// Any other error has `T` and its number.
const STATES: &[(&str, &[u16])] = &[
    (NO_DATA, &[number::NO_DATA]),
    ("20000", &[number::CASE_NOT_FOUND]),
    ("21000", &[number::SELECT_INTO_GAVE_SEVERAL_ROWS, number::SUBQUERY_GAVE_SEVERAL_ROWS]),
    ("22003", &[number::NUMERIC_OVERFLOW]),
    ("22008", &[number::INVALID_DATE]),
    ("22012", &[number::DIVISION_BY_ZERO]),
    ("22021", &[number::BAD_CHARACTER]),
    ("23502", &[number::NULL_IN_NOT_NULL, number::NOT_NULL_NEEDS_VALUE]),
    (
        "23505",
        &[number::DUPLICATE_PRIMARY_KEY, number::DUPLICATE_ROW, number::DUPLICATE_SECONDARY_KEY],
    ),
    ("24501", &[number::CURSOR_NOT_OPEN]),
    ("24502", &[number::CURSOR_IS_OPEN]),
    (
        "42000",
        &[
            number::NO_SUCH_OBJECT,
            number::NO_SUCH_DATABASE,
            number::NO_SUCH_MACRO,
            number::NO_ACCESS,
        ],
    ),
    ("52003", &[number::NO_SUCH_COLUMN, number::NO_SUCH_QUALIFIED_COLUMN]),
    ("52010", &[number::TABLE_EXISTS, number::VIEW_EXISTS, number::MACRO_EXISTS]),
];

#[derive(Clone)]
pub(super) struct Condition {
    /// Without a number, it is Pintail's own trouble, and no handler takes it.
    pub failure: Diagnostic,
    pub class: Class,
    state: String,
    name: Option<String>,
    /// CLASS_ORIGIN and SUBCLASS_ORIGIN, if SIGNAL has set them.
    origins: [Option<String>; 2],
    is_signalled: bool,
    /// ACTIVITY_COUNT.
    pub count: u64,
    /// Where it was raised, and then each CALL that led there.
    pub places: Vec<String>,
}

impl Condition {
    pub fn of(failure: Diagnostic) -> Self {
        let code = failure.database_code.unwrap_or_default();
        let known = STATES.iter().find(|(_, codes)| codes.contains(&code));
        let state = known.map_or_else(|| format!("T{code:04}"), |(state, _)| (*state).to_owned());
        let (name, origins, places) = Default::default();
        Self {
            failure,
            class: class_of(&state),
            state,
            name,
            origins,
            is_signalled: false,
            count: 0,
            places,
        }
    }

    /// Whether Teradata would have rolled the transaction back by now.
    pub fn undoes(&self) -> bool {
        !self.is_signalled && self.class != Class::NotFound
    }

    fn is(&self, handled: &ast::Condition) -> bool {
        match &handled.state {
            Some(state) => *state == self.state,
            None => handled.name == self.name,
        }
    }
}

fn class_of(state: &str) -> Class {
    match state.get(..2) {
        Some("01") => Class::Warning,
        Some("02") => Class::NotFound,
        _ => Class::Exception,
    }
}

pub(super) fn failure(code: u16, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(&PROCEDURE_FAILED, message).database_code(code)
}

pub(super) fn no_data() -> Stop {
    failure(number::NO_DATA, "no rows were found").into()
}

impl<'a> Frame<'a> {
    pub fn succeed(&mut self, count: u64) {
        self.set_status(SUCCESS, 0, count);
        self.last_condition = None;
    }

    fn set_status(&mut self, state: &str, code: u16, count: u64) {
        self.values[Variables::STATE] = state.to_owned().into();
        self.values[Variables::CODE] = Value::Integer(code.into());
        self.values[Variables::COUNT] =
            Value::Decimal(Decimal { unscaled: count.into(), scale: 0 });
    }

    /// Runs the nearest handler for the condition. Without one, only an exception ends the procedure.
    pub fn raise(&mut self, condition: Box<Condition>) -> Flow {
        let Some(code) = condition.failure.database_code else {
            return Err(Stop::Unhandled(condition));
        };
        self.set_status(&condition.state, code, condition.count);
        self.last_condition = Some(condition.clone());
        let found = self.blocks.iter().enumerate().rev().find_map(|(depth, block)| {
            let handlers: &'a [ast::Handler] = block.handlers;
            let taking = |test: &dyn Fn(&Handled) -> bool| {
                handlers.iter().find(|it| it.handles.iter().any(test))
            };
            let specific =
                taking(&|it| matches!(it, Handled::Specific(handled) if condition.is(handled)));
            Some((
                depth,
                specific.or_else(|| taking(&|it| *it == Handled::Class(condition.class)))?,
            ))
        });
        let Some((depth, handler)) = found else {
            return if condition.class == Class::Exception {
                Err(Stop::Unhandled(condition))
            } else {
                Ok(())
            };
        };
        // The action sees its own block, whose handlers do not guard it.
        let inner = self.blocks.split_off(depth + 1);
        let handlers = std::mem::take(&mut self.blocks[depth].handlers);
        let outer = self.handling.replace(condition);
        let acted =
            self.with_variables(self.blocks[depth].variables, |frame| frame.run(&handler.action));
        (self.handling, self.blocks[depth].handlers) = (outer, handlers);
        self.blocks.extend(inner);
        acted?;
        self.succeed(0);
        if handler.exits { Err(Stop::Exit(depth)) } else { Ok(()) }
    }

    pub fn signal(
        &mut self,
        signalled: Option<&ast::Condition>,
        items: &'a [(Item, Expression)],
        is_resignal: bool,
    ) -> Flow {
        let mut condition = match (signalled, self.handling.clone()) {
            (Some(ast::Condition { name, state }), handled) => {
                let state = state.clone().unwrap_or_else(|| USER_DEFINED.to_owned());
                let message = match handled.filter(|_| is_resignal) {
                    Some(handled) => handled.failure.message,
                    None => format!("the procedure signalled {}", name.as_ref().unwrap_or(&state)),
                };
                let plain = Condition::of(failure(number::SIGNALLED, message));
                Box::new(Condition { class: class_of(&state), state, name: name.clone(), ..plain })
            }
            (None, Some(handled)) => handled,
            (None, None) => return Err(Diagnostic::internal("RESIGNAL outside a handler").into()),
        };
        condition.is_signalled = true;
        for (item, written) in items {
            let text = self
                .value(written, Wanted::Stored(&DataType::TEXT.into()))?
                .as_text()
                .map(str::to_owned);
            match item {
                Item::MessageText => condition.failure.message = text.unwrap_or_default(),
                Item::ClassOrigin => condition.origins[0] = text,
                _ => condition.origins[1] = text,
            }
        }
        if signalled.is_some() {
            condition.failure.help =
                Some(format!("its SQLSTATE is {}, and no handler took it", condition.state));
        }
        Err(Stop::Raised(condition))
    }

    /// Only the latest condition is kept.
    pub fn diagnostics(
        &mut self,
        number: Option<&'a Expression>,
        items: &[(Target, Item)],
    ) -> Result<()> {
        if let Some(number) = number
            && self.value(number, Wanted::Stored(&DataType::Integer.into()))? != Value::Integer(1)
        {
            return Err(failure(number::NO_SUCH_CONDITION, "only EXCEPTION 1 can be read"));
        }
        for (target, item) in items {
            let value = self.item(*item);
            let data =
                if value.as_integer().is_some() { DataType::Integer } else { DataType::TEXT };
            let place = self.variables.target(target)?.0;
            self.values[place] = self.stored(value, &data.into(), place)?;
        }
        Ok(())
    }

    fn item(&self, item: Item) -> Value<'static> {
        let condition = self.last_condition.as_deref().or(self.handling.as_deref());
        let text = |text: Option<&str>| text.map_or(Value::Null, |text| text.to_owned().into());
        let message = condition.map(|it| it.failure.message.as_str());
        let origin = |place: usize| {
            text(condition.map(|it| {
                let usual = if it.state.starts_with(['T', 'U']) { "Teradata" } else { "ISO 9075" };
                it.origins[place].as_deref().unwrap_or(usual)
            }))
        };
        match item {
            Item::MessageText => text(message),
            Item::MessageLength => {
                Value::Integer(message.map_or(0, |it| it.chars().count() as i64))
            }
            Item::State => text(Some(condition.map_or(SUCCESS, |it| it.state.as_str()))),
            Item::Identifier => text(condition.and_then(|it| it.name.as_deref())),
            Item::ClassOrigin => origin(0),
            Item::SubclassOrigin => origin(1),
            Item::ConditionNumber | Item::Number => Value::Integer(condition.is_some().into()),
            Item::RowCount => Value::Integer(
                self.values[Variables::COUNT].as_decimal().map_or(0, |it| it.unscaled as i64),
            ),
            Item::More => text(Some("N")),
            Item::TransactionActive => Value::Integer(self.session.in_transaction().into()),
        }
    }
}
