//! Window functions.

use super::binder::{Binder, misplaced};
use super::function::check_arity;
use super::grouping::aggregate_named;
use super::select::{Projection, Rows, sort_key, substitute};
use super::tree::{
    AggregateFunction, Body, Expression, ExpressionKind, Field, Frame, FrameBound, Query, SortKey,
    Source, Window, WindowFunction,
};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::sql::ast;
use crate::value::{DataType, Purpose, Type, Value};

const WHOLE_PARTITION: Frame =
    Frame { start: FrameBound::Preceding(None), end: FrameBound::Following(None) };
const UP_TO_CURRENT_ROW: Frame =
    Frame { start: FrameBound::Preceding(None), end: FrameBound::CurrentRow };

/// The functions that exist only with OVER, which have the same names in DuckDB.
pub(super) const POSITIONAL: [&str; 10] = [
    "ROW_NUMBER",
    "RANK",
    "DENSE_RANK",
    "NTILE",
    "PERCENT_RANK",
    "CUME_DIST",
    "LAG",
    "LEAD",
    "FIRST_VALUE",
    "LAST_VALUE",
];

#[derive(PartialEq)]
pub(super) struct WindowCall {
    /// Its columns are places in `operands`.
    window: Window,
    operands: Vec<Expression>,
    computed: Type,
}

impl WindowCall {
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Expression> {
        self.operands.iter_mut()
    }
}

/// A function with its arguments converted.
struct Typed {
    function: WindowFunction,
    arguments: Vec<Expression>,
    /// The frame without a ROWS clause, if the function has one at all.
    frame: Option<Frame>,
    computed: Type,
    result: Type,
}

/// The window function that a call such as `CSUM(x, key)`, from before OVER existed, stands for.
pub(super) fn modern_form(call: &ast::Call) -> Option<ast::Call> {
    let from = |rows| Some(Frame { start: FrameBound::Preceding(rows), ..UP_TO_CURRENT_ROW });
    let moving = |width: &ast::Expression| match &width.kind {
        ast::ExpressionKind::Literal(ast::Literal::Number(width)) => {
            from(Some(width.parse::<u64>().ok()?.checked_sub(1)?))
        }
        _ => None,
    };
    let name = call.name.text.to_ascii_uppercase();
    let (name, value, keys, frame) = match (name.as_str(), call.arguments.as_slice()) {
        ("CSUM", [value, keys @ ..]) => ("SUM", Some(value), keys, from(None)),
        ("MSUM", [value, width, keys @ ..]) => ("SUM", Some(value), keys, Some(moving(width)?)),
        ("MAVG", [value, width, keys @ ..]) => ("AVG", Some(value), keys, Some(moving(width)?)),
        ("RANK", keys) => ("RANK", None, keys, None),
        _ => return None,
    };
    let descending = name == "RANK";
    let key = |key: &ast::Expression| ast::OrderItem {
        value: key.clone(),
        descending,
        nulls_first: None,
    };
    let order_by = keys.iter().map(key).collect();
    (call.window.is_none() && !keys.is_empty()).then(|| ast::Call {
        name: ast::Name { text: name.to_owned(), span: call.name.span },
        arguments: value.into_iter().cloned().collect(),
        window: Some(ast::Window { partition_by: Vec::new(), order_by, frame }),
        ..*call
    })
}

impl Binder<'_> {
    pub fn window(
        &mut self,
        name: &str,
        call: &ast::Call,
        over: &ast::Window,
        arguments: Vec<Expression>,
    ) -> Result<Expression> {
        if call.distinct {
            return Err(misplaced("DISTINCT cannot be used with OVER", 3706));
        }
        let typed = self.window_function(name, arguments)?;
        let frame = typed.frame.map(|usual| over.frame.unwrap_or(usual));
        if let Some(Frame { start, end }) = frame
            && (offset(start) > offset(end)
                || offset(start) == i128::MAX
                || offset(end) == i128::MIN)
        {
            return Err(misplaced("this ROWS clause ends before it starts", 3706));
        }
        let mut operands = Projection::default();
        let arguments = typed.arguments.into_iter().map(|value| operands.add(value)).collect();
        let mut operand = |written| Ok(operands.add(self.expression(written)?));
        let partition_by = over.partition_by.iter().map(&mut operand).collect::<Result<_>>()?;
        let order_by = over.order_by.iter().map(|item| Ok(sort_key(item, operand(&item.value)?)));
        let order_by = order_by.collect::<Result<_>>()?;
        for operand in &operands.0 {
            self.refuse_windows(operand, call.name.span, "another window function")?;
        }
        let window = Window {
            function: typed.function,
            arguments,
            ignore_nulls: call.ignore_nulls
                && matches!(typed.function, WindowFunction::Positional(_)),
            partition_by,
            order_by,
            frame,
        };
        let call = WindowCall { window, operands: operands.0, computed: typed.computed.clone() };
        let windows = &mut self.scope.windows;
        let index = windows.iter().position(|known| *known == call).unwrap_or_else(|| {
            windows.push(call);
            windows.len() - 1
        });
        let column = Expression::column(self.scope.windowed, index, typed.computed);
        self.convert(column, &typed.result, Purpose::Implicit)
    }

    fn window_function(&self, name: &str, mut arguments: Vec<Expression>) -> Result<Typed> {
        if let Some((function, count)) = aggregate_named(name)
            && function != AggregateFunction::Grouping
        {
            let least = if function == AggregateFunction::Count { 0 } else { count };
            check_arity(name, arguments.len(), least..=count)?;
            let call = self.aggregate_call(function, false, arguments)?;
            return Ok(Typed {
                function: WindowFunction::Aggregate(function),
                arguments: call.arguments,
                frame: Some(WHOLE_PARTITION),
                computed: call.computed,
                result: call.result,
            });
        }
        let Some(name) = POSITIONAL.into_iter().find(|known| *known == name) else {
            return Err(Diagnostic::unsupported(format!("the window function {name}")));
        };
        let arity = match name {
            "LAG" | "LEAD" => 1..=3,
            "NTILE" | "FIRST_VALUE" | "LAST_VALUE" => 1..=1,
            _ => 0..=0,
        };
        check_arity(name, arguments.len(), arity)?;
        let result: Type = match name {
            "PERCENT_RANK" | "CUME_DIST" => DataType::Float.into(),
            "LAG" | "LEAD" | "FIRST_VALUE" | "LAST_VALUE" => arguments[0].value_type.clone(),
            _ => DataType::Integer.into(),
        };
        let count = match name {
            "NTILE" => arguments.first().map(|count| (count, 1)),
            _ => arguments.get(1).map(|count| (count, 0)),
        };
        if let Some((count, least)) = count
            && !matches!(count.kind, ExpressionKind::Literal(Value::Integer(n)) if n >= least)
        {
            let message = format!("{name} takes its count as a whole number, {least} or more");
            return Err(misplaced(message, 3706));
        }
        if let Some(fallback) = arguments.get_mut(2) {
            *fallback = self.convert(fallback.clone(), &result, Purpose::Implicit)?;
        }
        let frame = name.ends_with("_VALUE").then_some(UP_TO_CURRENT_ROW);
        let function = WindowFunction::Positional(name);
        Ok(Typed { function, arguments, frame, computed: result.clone(), result })
    }

    pub fn refuse_windows(&self, value: &Expression, span: Span, place: &str) -> Result<()> {
        if !self.scope.windows.is_empty() && value.reads(self.scope.windowed) {
            return Err(misplaced(format!("a window function cannot stand in {place}"), 5479)
                .label(span, "this holds one")
                .help("test a window function in QUALIFY, or compute it in a derived table"));
        }
        Ok(())
    }

    /// Computes `calls` over `rows`, and makes `users` read the result.
    pub fn apply_windows(
        &self,
        rows: Rows,
        calls: Vec<WindowCall>,
        users: Vec<&mut Expression>,
    ) -> Rows {
        let relation = self.scope.windowed;
        let mut inputs = Projection::default();
        for user in users {
            substitute(user, &mut |part| match part.kind {
                ExpressionKind::Column { relation: own, .. }
                    if self.scope.relations.contains(&own) =>
                {
                    let index = calls.len() + inputs.add(part.clone());
                    Some(ExpressionKind::Column { relation, index })
                }
                _ => None,
            });
        }
        let (mut columns, mut windows) = (Vec::new(), Vec::new());
        for WindowCall { mut window, operands, computed } in calls {
            let places: Vec<_> = operands.into_iter().map(|value| inputs.add(value)).collect();
            let keys = window.order_by.iter_mut().map(|SortKey { column, .. }| column);
            for column in window.arguments.iter_mut().chain(&mut window.partition_by).chain(keys) {
                *column = places[*column];
            }
            columns.push(Field { name: String::new(), value_type: computed });
            windows.push(window);
        }
        let input = inputs.over(rows);
        columns.extend(input.columns.iter().cloned());
        let query = Query::new(columns, Body::Window { input, windows });
        Rows { from: vec![Source::Query { query, relation }], filter: None }
    }
}

/// How far a bound lies after the current row.
fn offset(bound: FrameBound) -> i128 {
    match bound {
        FrameBound::Preceding(rows) => rows.map_or(i128::MIN, |rows| -i128::from(rows)),
        FrameBound::CurrentRow => 0,
        FrameBound::Following(rows) => rows.map_or(i128::MAX, i128::from),
    }
}
