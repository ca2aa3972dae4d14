//! The window functions from before OVER existed, such as `CSUM(x, key)`, in today's form.

use super::binder::{Binder, misplaced};
use super::select::written_position;
use super::tree::{Expression, Frame, FrameBound};
use crate::diagnostic::{Result, number};
use crate::sql::syntax::ast;
use crate::value::Operator;

/// The parser gives such a call its sort keys as `order_by`.
fn is_old(call: &ast::Call) -> bool {
    call.window.is_none()
        && !call.order_by.is_empty()
        && ast::OLD_WINDOW_FUNCTIONS.iter().any(|(name, _)| call.name.is(name))
}

fn holds_old(value: &ast::Expression) -> bool {
    value
        .descendants()
        .any(|it| matches!(&it.kind, ast::ExpressionKind::Call(call) if is_old(call)))
}

/// Beside one of these functions GROUP BY groups nothing, and gives their partitions instead.
pub(super) fn partitions(select: &ast::Select) -> Result<Option<Vec<ast::Expression>>> {
    let mut values = select.items.iter().filter_map(ast::SelectItem::value).chain(&select.qualify);
    if select.group_by.is_empty() || !values.any(holds_old) {
        return Ok(None);
    }
    let key = |grouping: &ast::Grouping| {
        let ast::Grouping::Value(key) = grouping else { return Ok(None) };
        Ok(match written_position(key, select.items.len(), "GROUP BY")? {
            Some(position) => {
                select.items[..=position].iter().try_fold(key, |_, item| item.value())
            }
            None => Some(key),
        }
        .cloned())
    };
    let keys = select.group_by.iter().map(key).collect::<Result<Option<Vec<_>>>>()?;
    keys.map(Some).ok_or_else(|| {
        misplaced(
            "beside CSUM, RANK and their kin, GROUP BY takes only plain values",
            number::SYNTAX_ERROR,
        )
        .help("write the function with OVER (PARTITION BY ..)")
    })
}

impl Binder<'_> {
    /// `None` if `call` is no such function.
    pub fn old_window(&mut self, call: &ast::Call) -> Result<Option<Expression>> {
        if !is_old(call) {
            return Ok(None);
        }
        let name = call.name.text.to_ascii_uppercase();
        let mut arguments = self.expressions(&call.arguments)?;
        if arguments.iter().any(Expression::is_unknown) {
            return Ok(Some(Expression::unknown()));
        }
        let partition_by = self.scope.old_partitions.clone();
        let over =
            ast::Window { partition_by, order_by: call.order_by.clone(), ..Default::default() };
        let since = |rows| {
            let frame = Frame { start: FrameBound::Preceding(rows), end: FrameBound::CurrentRow };
            ast::Window { frame: Some(frame), ..over.clone() }
        };
        match name.as_str() {
            "RANK" => self.window("RANK", call, &over, arguments),
            "CSUM" => self.window("SUM", call, &since(None), arguments),
            "MDIFF" => {
                let value = self.repeat(&arguments[0])?;
                let earlier = self.window("LAG", call, &over, arguments)?;
                self.operation(Operator::Subtract, vec![value, earlier])
            }
            "QUANTILE" => {
                let rank = self.window("RANK", call, &over, Vec::new())?;
                let rows = self.window("COUNT", call, &over, Vec::new())?;
                let one = super::literal::integer(1);
                arguments.push(self.operation(Operator::Subtract, vec![rank, one])?);
                let scaled = self.operation(Operator::Multiply, arguments)?;
                self.operation(Operator::Divide, vec![scaled, rows])
            }
            _ => {
                let width = arguments.pop().and_then(|width| width.whole_number());
                let before = width.and_then(|width| width.checked_sub(1)).ok_or_else(|| {
                    misplaced(
                        format!("{name} takes its width as a whole number, 1 or more"),
                        number::SYNTAX_ERROR,
                    )
                })?;
                let function = if name == "MSUM" { "SUM" } else { "AVG" };
                self.window(function, call, &since(Some(before)), arguments)
            }
        }
        .map(Some)
    }
}
