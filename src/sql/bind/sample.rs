//! SAMPLE with several sizes, with strata or with SAMPLEID: rows are shuffled and dealt out.

use super::binder::Binder;
use super::condition::{is_null, not};
use super::literal;
use super::select::Rows;
use super::tree::{
    AggregateFunction, Comparison, Expression, ExpressionKind, Query, Sample, Window,
    WindowFunction,
};
use crate::diagnostic::Result;
use crate::sql::syntax::ast;
use crate::value::{DataType, Operator, Purpose};

/// The size of a sample that needs none of this.
pub(super) fn single_sample(select: &ast::Select) -> Option<Sample> {
    let [ast::Stratum { condition: None, sizes, .. }] = &select.sample[..] else { return None };
    let mut values = select
        .items
        .iter()
        .filter_map(ast::SelectItem::value)
        .flat_map(ast::Expression::descendants);
    let is_numbered = values.any(
        |it| matches!(&it.kind, ast::ExpressionKind::Column { name, .. } if name.is("SAMPLEID")),
    );
    sizes.first().copied().filter(|_| sizes.len() == 1 && !is_numbered)
}

impl Binder<'_> {
    /// The place of a row's stratum among `strata`.
    pub fn stratum(&mut self, strata: &[ast::Stratum]) -> Result<Expression> {
        let (mut branches, mut otherwise) = (Vec::new(), literal::integer(-1));
        for (stratum, place) in strata.iter().zip(0..) {
            match &stratum.condition {
                Some(condition) => {
                    branches.push((self.condition(condition)?, literal::integer(place)))
                }
                None => otherwise = literal::integer(place),
            }
        }
        if branches.is_empty() { Ok(otherwise) } else { self.case(branches, otherwise) }
    }

    /// The drawn rows, the columns of `input` in them, and SAMPLEID. `input` has the stratum first.
    pub fn sampled(
        &mut self,
        input: Query,
        strata: &[ast::Stratum],
    ) -> Result<(Rows, Vec<Expression>, Expression)> {
        let (source, mut columns) = self.read(input);
        let lot = columns.len();
        columns.push(
            self.call("RANDOM", vec![literal::integer(0), literal::integer(i32::MAX.into())])?,
        );
        let windows = [
            Window::new(WindowFunction::Positional("ROW_NUMBER"), vec![0], &[lot]),
            Window::new(WindowFunction::Aggregate(AggregateFunction::Count), vec![0], &[]),
        ];
        let windows = windows.map(|window| (window, DataType::BigInt.into())).into();
        let (source, mut ranks) =
            self.read(Query::windowed(Query::select(vec![source], None, columns), windows));
        let columns = ranks.split_off(2);
        let mut branches = Vec::new();
        for (stratum, place) in strata.iter().zip(0..) {
            let (mut rows, mut share) = (0.0, 0.0);
            for size in &stratum.sizes {
                match *size {
                    Sample::Rows(count) => rows += count as f64,
                    Sample::Fraction(fraction) => share += fraction,
                }
                // The half rounds a share of the rows to the nearest whole number.
                let [share, rows] = [share, rows + 0.5]
                    .map(|it| Expression::literal(crate::value::Value::Float(it), DataType::Float));
                let part = self.operation(Operator::Multiply, vec![ranks[1].clone(), share])?;
                let last = self.operation(Operator::Add, vec![part, rows])?;
                let tests = vec![
                    self.compare(Comparison::Equal, columns[0].clone(), literal::integer(place))?,
                    self.compare(Comparison::LessOrEqual, ranks[0].clone(), last)?,
                ];
                let number = literal::integer(branches.len() as i64 + 1);
                branches.push((Expression::condition(ExpressionKind::And(tests)), number));
            }
        }
        let number = self.convert(
            self.case(branches, literal::null())?,
            &DataType::Integer.into(),
            Purpose::Implicit,
        )?;
        let filter = Some(not(is_null(self.repeat(&number)?)));
        Ok((Rows { from: vec![source], filter }, columns, number))
    }
}
