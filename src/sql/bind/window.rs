//! Window functions.

use super::binder::{Binder, misplaced};
use super::function::check_arity;
use super::grouping::aggregate_named;
use super::literal;
use super::select::{Projection, Rows, sort_key};
use super::tree::{
    AggregateFunction, Body, Expression, ExpressionKind, Field, Frame, FrameBound, FromItem, Query,
    SortKey, Window, WindowFunction,
};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::syntax::ast;
use crate::value::{DataType, Operator, Purpose, Type};

const WHOLE_PARTITION: Frame =
    Frame { start: FrameBound::Preceding(None), end: FrameBound::Following(None) };
pub(super) const UP_TO_CURRENT_ROW: Frame =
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
    /// RESET WHEN makes one window read others, which have a lower level.
    level: usize,
}

impl WindowCall {
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Expression> {
        self.operands.iter_mut()
    }
}

/// A function with its arguments converted.
struct TypedFunction {
    function: WindowFunction,
    arguments: Vec<Expression>,
    /// The frame without a ROWS clause, if the function has one at all.
    frame: Option<Frame>,
    computed: Type,
    result: Type,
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
            return Err(misplaced("DISTINCT cannot be used with OVER", number::SYNTAX_ERROR));
        }
        let typed = self.window_function(name, arguments)?;
        let frame = typed.frame.map(|usual| over.frame.unwrap_or(usual));
        if let Some(Frame { start, end }) = frame
            && (offset(start) > offset(end)
                || offset(start) == i128::MAX
                || offset(end) == i128::MIN)
        {
            return Err(misplaced("this ROWS clause ends before it starts", number::SYNTAX_ERROR));
        }
        let mut operands = Projection::default();
        let arguments = typed.arguments.into_iter().map(|value| operands.add(value)).collect();
        let mut operand = |written| Ok(operands.add(self.expression(written)?));
        let mut partition_by: Vec<_> =
            over.partition_by.iter().map(&mut operand).collect::<Result<_>>()?;
        let order_by = over.order_by.iter().map(|item| Ok(sort_key(item, operand(&item.value)?)));
        let order_by: Vec<_> = order_by.collect::<Result<_>>()?;
        for operand in &operands.0 {
            self.refuse_windows(operand, call.name.span, "another window function")?;
        }
        if let Some(condition) = &over.reset_when {
            let run = self.run_number(condition, &operands, &partition_by, &order_by)?;
            partition_by.push(operands.add(run));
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
        let column = self.add_window(window, operands.0, typed.computed);
        self.convert(column, &typed.result, Purpose::Implicit)
    }

    pub fn rank_with_ties(&mut self, call: &ast::Call, over: &ast::Window) -> Result<Expression> {
        if !call.name.is("RANK") || over.reset_when.is_some() {
            return Err(Diagnostic::unsupported(
                "WITH TIES beside RESET WHEN, or in anything but RANK",
            ));
        }
        let name = if over.ties == Some(ast::Ties::Dense) { "DENSE_RANK" } else { "RANK" };
        let lowest = self.window(name, call, over, Vec::new())?;
        if matches!(over.ties, Some(ast::Ties::Low | ast::Ties::Dense)) {
            return Ok(lowest);
        }
        let keys = over.partition_by.iter().chain(over.order_by.iter().map(|key| &key.value));
        let equals = ast::Window { partition_by: keys.cloned().collect(), ..Default::default() };
        let equals = self.window("COUNT", call, &equals, Vec::new())?;
        let mut others = self.operation(Operator::Subtract, vec![equals, literal::integer(1)])?;
        if over.ties == Some(ast::Ties::Average) {
            others = self.operation(Operator::Divide, vec![others, literal::number("2E0")?])?;
        }
        self.operation(Operator::Add, vec![lowest, others])
    }

    /// How often the condition of RESET WHEN has held so far in the partition.
    fn run_number(
        &mut self,
        condition: &ast::Expression,
        operands: &Projection,
        partition_by: &[usize],
        order_by: &[SortKey],
    ) -> Result<Expression> {
        let resets = vec![(self.condition(condition)?, literal::integer(1))];
        let mut operands: Vec<_> =
            operands.0.iter().map(|value| self.repeat(value)).collect::<Result<_>>()?;
        operands.push(self.case(resets, literal::null())?);
        let window = Window {
            function: WindowFunction::Aggregate(AggregateFunction::Count),
            arguments: vec![operands.len() - 1],
            ignore_nulls: false,
            partition_by: partition_by.to_vec(),
            order_by: order_by.to_vec(),
            frame: Some(UP_TO_CURRENT_ROW),
        };
        Ok(self.add_window(window, operands, DataType::BigInt.into()))
    }

    /// The column that stands for the window's value.
    fn add_window(
        &mut self,
        window: Window,
        operands: Vec<Expression>,
        computed: Type,
    ) -> Expression {
        let (windows, windowed) = (&mut self.scope.windows, self.scope.windowed);
        let mut level = 0;
        for operand in &operands {
            operand.walk(&mut |part| match part.kind {
                ExpressionKind::Column { relation, index } if relation == windowed => {
                    level = level.max(windows[index].level + 1);
                }
                _ => {}
            });
        }
        let call = WindowCall { window, operands, computed: computed.clone(), level };
        let index = windows.iter().position(|known| *known == call).unwrap_or_else(|| {
            windows.push(call);
            windows.len() - 1
        });
        Expression::column(windowed, index, computed)
    }

    fn window_function(&self, name: &str, mut arguments: Vec<Expression>) -> Result<TypedFunction> {
        if let Some((function, count)) = aggregate_named(name)
            && function != AggregateFunction::Grouping
        {
            let least = if function == AggregateFunction::Count { 0 } else { count };
            check_arity(name, arguments.len(), least..=count)?;
            let call = self.aggregate_call(function, false, arguments)?;
            return Ok(TypedFunction {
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
            && count.whole_number().is_none_or(|count| count < least)
        {
            let message = format!("{name} takes its count as a whole number, {least} or more");
            return Err(misplaced(message, number::SYNTAX_ERROR));
        }
        if let Some(fallback) = arguments.get_mut(2) {
            *fallback = self.convert(fallback.clone(), &result, Purpose::Implicit)?;
        }
        let frame = name.ends_with("_VALUE").then_some(UP_TO_CURRENT_ROW);
        let function = WindowFunction::Positional(name);
        Ok(TypedFunction { function, arguments, frame, computed: result.clone(), result })
    }

    pub fn refuse_windows(&self, value: &Expression, span: Span, place: &str) -> Result<()> {
        if !self.scope.windows.is_empty() && value.reads(self.scope.windowed) {
            return Err(misplaced(
                format!("a window function cannot stand in {place}"),
                number::MISPLACED_WINDOW,
            )
            .label(span, "this holds one")
            .help("test a window function in QUALIFY, or compute it in a derived table"));
        }
        Ok(())
    }

    /// Computes `calls` over `rows`, and makes `users` read the result.
    pub fn apply_windows(
        &mut self,
        mut rows: Rows,
        calls: Vec<WindowCall>,
        mut users: Vec<&mut Expression>,
    ) -> Rows {
        let mut waiting: Vec<_> = calls.into_iter().enumerate().collect();
        while let Some(level) = waiting.iter().map(|(_, call)| call.level).min() {
            let ready = waiting.extract_if(.., |(_, call)| call.level == level).collect();
            let later = waiting.iter_mut().flat_map(|(_, call)| call.operands_mut());
            rows = self.window_step(
                rows,
                ready,
                users.iter_mut().map(|user| &mut **user).chain(later),
            );
        }
        rows
    }

    /// `calls` come with their places among all the windows of the SELECT, in that order.
    fn window_step<'e>(
        &mut self,
        rows: Rows,
        calls: Vec<(usize, WindowCall)>,
        users: impl Iterator<Item = &'e mut Expression>,
    ) -> Rows {
        let relation = self.relation();
        let mut inputs = Projection::default();
        for user in users {
            user.substitute(&mut |part| {
                let ExpressionKind::Column { relation: own, index } = part.kind else {
                    return None;
                };
                let index = if own == self.scope.windowed {
                    calls.binary_search_by_key(&index, |(place, _)| *place).ok()?
                } else if self.scope.relations.contains(&own) {
                    calls.len() + inputs.add(part.clone())
                } else {
                    return None;
                };
                Some(ExpressionKind::Column { relation, index })
            });
        }
        self.scope.relations = vec![relation];
        let (mut columns, mut windows) = (Vec::new(), Vec::new());
        for (_, WindowCall { mut window, operands, computed, .. }) in calls {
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
        Rows { from: vec![FromItem::Query { query, relation }], filter: None }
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
