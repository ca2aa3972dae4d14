//! Functions by name. Only those listed here and in `value` exist, so a script reaches none of
//! DuckDB's.

use std::ops::RangeInclusive;

use super::binder::{Binder, counted, list_length, misplaced, unseen};
use super::condition::is_null;
use super::grouping::{ORDERED, aggregate_named};
use super::literal;
use super::tree::{AggregateFunction, Comparison, Expression, ExpressionKind};
use super::window::POSITIONAL;
use crate::diagnostic::{Diagnostic, Result, closest, number};
use crate::sql::catalog::default_format;
use crate::sql::syntax::ast;
use crate::value::{DataType, Operator, Purpose, Type};

/// The functions that choose among their arguments, and how many they take.
const CHOICES: [(&str, RangeInclusive<usize>); 7] = [
    ("COALESCE", 1..=usize::MAX),
    ("NVL", 2..=2),
    ("NVL2", 3..=3),
    ("ZEROIFNULL", 1..=1),
    ("NULLIF", 2..=2),
    ("NULLIFZERO", 1..=1),
    ("DECODE", 3..=usize::MAX),
];

/// ODBC's names for the keywords that tell the time.
const CLOCKS: [(&str, ast::BuiltIn); 3] = [
    ("CURDATE", ast::BuiltIn::Date),
    ("CURTIME", ast::BuiltIn::CurrentTime),
    ("NOW", ast::BuiltIn::CurrentTimestamp),
];

pub(super) fn check_arity(name: &str, given: usize, arity: RangeInclusive<usize>) -> Result<()> {
    if arity.contains(&given) {
        return Ok(());
    }
    let wanted = match arity.into_inner() {
        (least, usize::MAX) => format!("at least {}", counted(least, "argument")),
        (least, most) if least == most => counted(least, "argument"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Err(list_length(format!("{name} takes {wanted}, not {given}"), number::SYNTAX_ERROR))
}

impl Binder<'_> {
    pub fn function(&mut self, call: &ast::Call) -> Result<Expression> {
        if let Some(value) = self.old_window(call)? {
            return Ok(value);
        }
        let arguments = self.expressions(&call.arguments)?;
        if call.name.is_unknown() {
            return Err(unseen(call.name.span));
        }
        if let Some(value) = self.stored_function(call, &arguments)? {
            return Ok(value);
        }
        self.named_function(call, arguments)
    }

    fn named_function(
        &mut self,
        call: &ast::Call,
        mut arguments: Vec<Expression>,
    ) -> Result<Expression> {
        let name = call.name.text.to_ascii_uppercase();
        if arguments.iter().any(Expression::is_unknown) && is_typed_here(&name) {
            let order = call.window.iter().flat_map(|over| &over.order_by).chain(&call.order_by);
            self.expressions(call.window.iter().flat_map(|over| &over.partition_by))?;
            self.expressions(order.map(|key| &key.value))?;
            return Ok(Expression::unknown());
        }
        if call.window.is_none()
            && !call.distinct
            && let Some(typed) = self.ordered_aggregate(&name, call, &arguments)?
        {
            return self.aggregate(typed, call.name.span);
        }
        if let Some(key) = call.order_by.first() {
            return Err(misplaced(format!("{name} takes no ORDER BY here"), number::SYNTAX_ERROR)
                .label(key.value.span, "this sort key"));
        }
        if let Some(over) = call.window.as_ref().filter(|over| over.ties.is_some()) {
            check_arity(&name, arguments.len(), 0..=0)?;
            return self.rank_with_ties(call, over);
        }
        if let Some(over) = &call.window {
            return self.window(&name, call, over, arguments);
        }
        if let Some((function, count)) = aggregate_named(&name) {
            let least = if function == AggregateFunction::Count { 0 } else { count };
            check_arity(&name, arguments.len(), least..=count)?;
            let typed = self.aggregate_call(function, call.distinct, arguments)?;
            return self.aggregate(typed, call.name.span);
        }
        if call.distinct {
            return Err(misplaced(
                format!("{name} is no aggregate, so it takes no DISTINCT"),
                number::SYNTAX_ERROR,
            ));
        }
        if let Some((_, arity)) = CHOICES.into_iter().find(|(known, _)| *known == name) {
            check_arity(&name, arguments.len(), arity)?;
            return self.choice(&name, arguments);
        }
        if name == "DEFAULT" && arguments.len() == 1 {
            return self.default_of(&arguments[0]);
        }
        // The number of the last AMP.
        if name == "HASHAMP" && arguments.is_empty() {
            return Ok(literal::integer(0));
        }
        if name == "FORMAT" {
            check_arity(&name, arguments.len(), 1..=1)?;
            return format_of(&arguments[0]);
        }
        if let ("TITLE", [value], [written]) = (name.as_str(), &arguments[..], &call.arguments[..])
        {
            return self.title_of(value, written);
        }
        if name == "TYPE" {
            check_arity(&name, arguments.len(), 1..=1)?;
            return Ok(literal::text(&arguments[0].value_type.data.to_string()));
        }
        if let Some((_, keyword)) = CLOCKS.iter().find(|(known, _)| *known == name) {
            check_arity(&name, arguments.len(), 0..=0)?;
            return self.built_in(*keyword, None);
        }
        // A pair may give its length in place of its end.
        if name == "PAIRS_OVERLAP" {
            for pair in arguments.chunks_exact_mut(2) {
                if matches!(pair[1].value_type.data, DataType::Interval(_)) {
                    let start = self.repeat(&pair[0])?;
                    pair[1] = self.operation(Operator::Add, vec![start, pair[1].clone()])?;
                }
            }
        }
        match Operator::named(&name) {
            Some(operator) => self.operation(operator, arguments),
            None => Err(unknown_function(&name).label(call.name.span, "this function")),
        }
    }

    /// `arguments` are as many as the function takes.
    fn choice(&mut self, name: &str, mut arguments: Vec<Expression>) -> Result<Expression> {
        if matches!(name, "ZEROIFNULL" | "NULLIFZERO") {
            if arguments[0].value_type.data.is_text() {
                let number = DataType::NUMBER.into();
                arguments = vec![self.convert(arguments.remove(0), &number, Purpose::Implicit)?];
            }
            arguments.push(literal::integer(0));
        }
        if matches!(name, "COALESCE" | "NVL" | "ZEROIFNULL") {
            return self.coalesce(arguments);
        }
        let first = arguments.remove(0);
        match name {
            "NVL2" => {
                let (present, absent) = (arguments.remove(0), arguments.remove(0));
                self.case(vec![(is_null(first), absent)], present)
            }
            "DECODE" => self.decode(&first, arguments),
            _ => {
                let repeated = self.repeat(&first)?;
                let equal = self.compare(Comparison::Equal, repeated, arguments.remove(0))?;
                self.case(vec![(equal, literal::null())], first)
            }
        }
    }

    /// Unlike CASE, it matches NULL with NULL.
    fn decode(&mut self, value: &Expression, mut pairs: Vec<Expression>) -> Result<Expression> {
        let otherwise = if pairs.len() % 2 == 1 { pairs.pop() } else { None };
        let (mut pairs, mut branches) = (pairs.into_iter(), Vec::new());
        while let (Some(search), Some(result)) = (pairs.next(), pairs.next()) {
            let nulls = vec![is_null(self.repeat(value)?), is_null(self.repeat(&search)?)];
            let both_null = Expression::condition(ExpressionKind::And(nulls));
            let value = self.repeat(value)?;
            let equal = self.compare(Comparison::Equal, value, search)?;
            branches
                .push((Expression::condition(ExpressionKind::Or(vec![equal, both_null])), result));
        }
        self.case(branches, otherwise.unwrap_or_else(literal::null))
    }
}

fn format_of(value: &Expression) -> Result<Expression> {
    let Type { data, format, .. } = &value.value_type;
    let format = format.clone().or_else(|| default_format(data));
    format
        .map(|it| literal::text(&it))
        .ok_or_else(|| Diagnostic::unsupported(format!("FORMAT of {data}")))
}

/// Whether the binder itself, and not `value`, looks at the arguments of this function.
fn is_typed_here(name: &str) -> bool {
    aggregate_named(name).is_some()
        || ORDERED.iter().chain(&POSITIONAL).any(|known| *known == name)
        || CHOICES.iter().any(|(known, _)| *known == name)
}

const LACKING: &str = "the function ";

/// The function that a refusal is for, if it is for one.
pub fn lacking_function(refusal: &Diagnostic) -> Option<&str> {
    refusal.feature.as_deref()?.strip_prefix(LACKING)
}

fn unknown_function(name: &str) -> Diagnostic {
    let error = Diagnostic::unsupported(format!("{LACKING}{name}"));
    match name {
        "CSUM" | "MSUM" | "MAVG" | "MDIFF" | "QUANTILE" => {
            misplaced(format!("{name} needs a sort key as its last argument"), number::SYNTAX_ERROR)
        }
        _ if POSITIONAL.contains(&name) => {
            misplaced(format!("{name} needs OVER"), number::SYNTAX_ERROR)
                .help(format!("write {name}(..) OVER (ORDER BY ..)"))
        }
        "HASHROW" | "HASHAMP" | "HASHBUCKET" | "HASHBAKAMP" => {
            error.help("Teradata's row hash is not published, so its values cannot be reproduced")
        }
        _ => match closest(name, Operator::names().chain(CHOICES.map(|(known, _)| known))) {
            Some(meant) => error.help(format!("did you mean {meant}?")),
            None => error.help("docs/functions.md lists the functions that Pintail has"),
        },
    }
}
