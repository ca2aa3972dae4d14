//! Operators and scalar functions: the types that they take and give, and their values.

mod arithmetic;
mod call;
mod column;
mod dates;
mod function;
mod library;
mod like;
mod strings;

use std::fmt;

use self::arithmetic::Arithmetic;
use self::call::{Call, Evaluated};
pub use self::column::Operand;
use self::function::Function;
pub use self::library::expansion::is_anchor;
pub use self::library::splitting::{PART_ESCAPE, PART_MARK};
use super::format::Years;
use super::{Clock, DataType, DateForm, Fault, IntervalType, Settings, Type, Value, Zone};
use crate::diagnostic::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Negate,
    /// Of any number of operands.
    Concatenate,
    /// Of the text, the pattern and perhaps the escape character.
    Like,
    Extract(DatePart),
    /// Of the text and perhaps the character.
    Trim(TrimSide),
    /// Of the text, the start and perhaps the length.
    Substring,
    /// Of what is sought, and the text.
    Position,
    /// `(later - earlier) DAY(4) TO SECOND`.
    Difference(IntervalType),
    /// `x AT zone`, or without a zone `x AT LOCAL`. A date stands for its midnight there.
    At,
    /// The day of a timestamp at its own offset, where a cast gives the session's.
    OwnDate,
    Translate {
        to_latin: bool,
        with_error: bool,
    },
    TranslateCheck {
        to_latin: bool,
    },
    Function(&'static Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatePart {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    ZoneHour,
    ZoneMinute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrimSide {
    Leading,
    Trailing,
    Both,
}

/// The operators that can also be called by name.
const CALLABLE: [(&str, Operator); 10] = [
    ("DAY", Operator::Extract(DatePart::Day)),
    ("HOUR", Operator::Extract(DatePart::Hour)),
    ("MINUTE", Operator::Extract(DatePart::Minute)),
    ("SECOND", Operator::Extract(DatePart::Second)),
    ("POSITION", Operator::Position),
    ("MOD", Operator::Modulo),
    ("POWER", Operator::Power),
    ("CONCAT", Operator::Concatenate),
    ("SUBSTR", Operator::Substring),
    ("SUBSTRING", Operator::Substring),
];

/// What the binder lowers clauses to. No script can call these by name.
impl Operator {
    pub const PERIOD_INTERSECTION: Self = Self::Function(&library::periods::INTERSECTION);
    pub const LEFT_DIFFERENCE: Self = Self::Function(&library::periods::LEFT_DIFFERENCE);
    pub const RIGHT_DIFFERENCE: Self = Self::Function(&library::periods::RIGHT_DIFFERENCE);
    pub const PIECE_COUNT: Self = Self::Function(&library::expansion::COUNT);
    pub const PIECE: Self = Self::Function(&library::expansion::PIECE);
    pub const JSON_MEMBER: Self = Self::Function(&library::json::MEMBER);
    pub const TOKENS: Self = Self::Function(&library::splitting::TOKENS);
    pub const PATTERN_PARTS: Self = Self::Function(&library::splitting::PATTERN_PARTS);
    pub const CSV_FIELD: Self = Self::Function(&library::splitting::CSV_FIELD);
    pub const CSV_LINE: Self = Self::Function(&library::splitting::CSV_LINE);
}

impl Operator {
    /// The scalar function of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all_named()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, found)| found)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::all_named().map(|(name, _)| name)
    }

    fn all_named() -> impl Iterator<Item = (&'static str, Self)> {
        let functions = Function::all().flat_map(|function| {
            function.names().map(move |name| (name, Operator::Function(function)))
        });
        CALLABLE.into_iter().chain(functions)
    }

    /// As SQL spells it.
    pub fn name(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract | Operator::Negate | Operator::Difference(_) => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Modulo => "MOD",
            Operator::Power => "**",
            Operator::Concatenate => "||",
            Operator::Like => "LIKE",
            Operator::At | Operator::OwnDate => "AT",
            Operator::Extract(_) => "EXTRACT",
            Operator::Trim(_) => "TRIM",
            Operator::Substring => "SUBSTR",
            Operator::Position => "POSITION",
            Operator::Translate { .. } => "TRANSLATE",
            Operator::TranslateCheck { .. } => "TRANSLATE_CHK",
            Operator::Function(function) => function.names().next().unwrap_or_default(),
        }
    }
}

/// An operator, with the types of its arguments and its result settled.
#[derive(Clone, Debug)]
pub struct Operation {
    random: super::Random,
    operator: Operator,
    signature: Signature,
    years: Years,
    date_form: DateForm,
    now: Clock,
    /// The session's, for the first argument.
    zone: Zone,
}

/// What resolving an operator decides.
#[derive(Clone)]
struct Signature {
    arguments: Vec<Type>,
    result: Type,
    evaluate: Evaluate,
}

type Evaluate = fn(&Call<'_>) -> Evaluated;

impl Signature {
    fn new(arguments: impl Into<Vec<Type>>, result: impl Into<Type>, evaluate: Evaluate) -> Self {
        Self { arguments: arguments.into(), result: result.into(), evaluate }
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<_> = self.arguments.iter().map(|a| a.data.to_string()).collect();
        write!(out, "({}) -> {}", arguments.join(", "), self.result.data)
    }
}

/// The operator and the types of the arguments decide all the rest.
impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.operator == other.operator && self.signature.arguments == other.signature.arguments
    }
}

impl Operation {
    /// Fails, with a diagnostic that has no label, if the arguments do not suit the operator.
    pub fn resolve(operator: Operator, arguments: &[Type], settings: &Settings) -> Result<Self> {
        let as_floats =
            settings.as_teradata.then(|| arithmetic::text_as_float(operator, arguments));
        let arguments = as_floats.as_deref().unwrap_or(arguments);
        let by = |function: &Function| function.resolve(operator.name(), arguments, settings);
        let signature = match operator {
            Operator::Add => Arithmetic::Add.resolve(operator, arguments),
            Operator::Subtract => Arithmetic::Subtract.resolve(operator, arguments),
            Operator::Multiply => Arithmetic::Multiply.resolve(operator, arguments),
            Operator::Divide => Arithmetic::Divide.resolve(operator, arguments),
            Operator::Modulo => Arithmetic::Modulo.resolve(operator, arguments),
            Operator::Power => by(&arithmetic::POWER),
            Operator::Negate => by(&arithmetic::NEGATE),
            Operator::Concatenate => by(strings::concatenation(arguments)),
            Operator::Like => by(&like::LIKE),
            Operator::Extract(part) => dates::extract(part, arguments),
            Operator::Trim(side) => by(strings::trim(side, arguments)),
            Operator::Substring => by(strings::substring(arguments)),
            Operator::Position => by(&strings::POSITION),
            Operator::Difference(interval) => dates::difference(interval, arguments),
            Operator::At => by(&dates::AT),
            Operator::OwnDate => by(&dates::OWN_DATE),
            Operator::Translate { .. } => by(&strings::TRANSLATE),
            Operator::TranslateCheck { .. } => by(&strings::TRANSLATE_CHECK),
            Operator::Function(function) => by(function),
        }?;
        let zone =
            settings.zone_for(arguments.first().map_or(&DataType::Date, |first| &first.data));
        Ok(Self {
            random: match operator {
                Operator::Function(function) if function.is_volatile() => settings.random.branch(),
                _ => settings.random.clone(),
            },
            operator,
            signature,
            years: settings.into(),
            date_form: settings.date_form,
            now: settings.now,
            zone,
        })
    }

    pub fn operator(&self) -> Operator {
        self.operator
    }

    /// The type to which each argument must first be converted, with `Purpose::Implicit`.
    pub fn argument_types(&self) -> &[Type] {
        &self.signature.arguments
    }

    pub fn result_type(&self) -> &Type {
        &self.signature.result
    }

    /// Whether two calls with the same arguments may differ.
    pub fn is_volatile(&self) -> bool {
        matches!(self.operator, Operator::Function(function) if function.is_volatile())
    }

    /// It may say no when in doubt.
    pub fn never_fails(&self) -> bool {
        let arguments = self.signature.arguments.len();
        match self.operator {
            Operator::Concatenate => true,
            Operator::Trim(_) => arguments == 1,
            operator => matches!(operator.name(), "UPPER" | "LOWER" | "LTRIM" | "RTRIM"),
        }
    }

    #[inline]
    pub fn apply(&self, arguments: &[Value<'_>]) -> Result<Value<'static>, Fault> {
        let strict = match self.operator {
            Operator::Function(function) => function.strict_arguments(),
            _ => usize::MAX,
        };
        if arguments.iter().take(strict).any(Value::is_null) {
            return Ok(Value::Null);
        }
        (self.signature.evaluate)(&Call { operation: self, arguments })
    }

    fn result(&self) -> &DataType {
        &self.signature.result.data
    }
}

#[cfg(test)]
mod tests {
    use super::Operator;

    #[test]
    fn the_manual_names_every_function() {
        let manual = include_str!("../../../docs/functions.md");
        let words = manual.split(|mark: char| !mark.is_alphanumeric() && mark != '_');
        let words: Vec<_> = words.flat_map(|word| [word, word.trim_start_matches("TD_")]).collect();
        let missing: Vec<_> = Operator::names().filter(|name| !words.contains(name)).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
