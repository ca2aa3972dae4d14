//! EXPAND ON, and what it shares with SAMPLE: each adds a value after all the other clauses.

use super::binder::{Binder, misplaced};
use super::condition::is_null;
use super::literal;
use super::sample::single_sample;
use super::select::{Projection, Rows, written_position};
use super::tree::{Body, Expression, ExpressionKind, Query, Relation};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::syntax::ast;
use crate::value::{DataType, Operator, is_anchor};

pub(super) struct LastStep<'s> {
    pub select: &'s ast::Select,
    /// Stands for the new value until the step is taken.
    pub value: Expression,
    pub relation: Relation,
    /// What the step reads of each row.
    pub operands: Vec<Expression>,
}

impl LastStep<'_> {
    pub fn column(&self) -> (String, Expression) {
        let name = self.select.expand.as_ref().map_or("SAMPLEID", |expand| &expand.alias.text);
        (name.to_owned(), self.value.clone())
    }
}

impl Binder<'_> {
    pub fn last_step<'s>(&mut self, select: &'s ast::Select) -> Result<Option<LastStep<'s>>> {
        let draws = !select.sample.is_empty() && single_sample(select).is_none();
        let (operands, value_type) = match &select.expand {
            None if !draws => return Ok(None),
            None if !select.distinct && select.normalize.is_none() => {
                (vec![self.stratum(&select.sample)?], DataType::Integer.into())
            }
            Some(expand) if !draws => {
                let operands = self.expansion(expand, select)?;
                let value_type = operands[1].value_type.clone();
                (operands, value_type)
            }
            _ => {
                let feature = "several samples beside DISTINCT, NORMALIZE or EXPAND ON";
                return Err(Diagnostic::unsupported(feature).help("sample a derived table"));
            }
        };
        let relation = self.relation();
        let is_known = !operands.iter().any(Expression::is_unknown);
        let value = if is_known {
            Expression::column(relation, 0, value_type)
        } else {
            Expression::unknown()
        };
        Ok(Some(LastStep { select, value, relation, operands }))
    }

    /// Whether the row has no period, and then the arguments of the functions that cut it.
    fn expansion(&mut self, expand: &ast::Expand, select: &ast::Select) -> Result<Vec<Expression>> {
        let position = written_position(&expand.period, select.items.len(), "EXPAND ON")?;
        let written = position.and_then(|place| select.items[place].value());
        let mut period = self.expression(written.unwrap_or(&expand.period))?;
        let mut is_missing = is_null(self.repeat(&period)?);
        if let Some(within) = &expand.within {
            let within = self.expression(within)?;
            let either = vec![is_missing, is_null(self.repeat(&within)?)];
            is_missing = Expression::condition(ExpressionKind::Or(either));
            period = self.operation(Operator::PERIOD_INTERSECTION, vec![period, within])?;
        }
        let element = match &period.value_type.data {
            DataType::Period(element) => &**element,
            other if period.is_unknown() => other,
            other => {
                let error = misplaced(
                    format!("EXPAND ON takes a period, not {other}"),
                    number::INVALID_OPERATION,
                );
                return Err(error
                    .label(expand.period.span, "here")
                    .help("make one with PERIOD(begin, end)"));
            }
        };
        let suits = |anchor: &&ast::Name| match element {
            DataType::Time { .. } => false,
            DataType::Date if expand.step.is_some() => false,
            _ => is_anchor(&anchor.text),
        };
        if let Some(anchor) = expand.anchor.as_ref().filter(|anchor| !suits(anchor)) {
            let error =
                misplaced("this period cannot be expanded by this anchor", number::SYNTAX_ERROR);
            return Err(error
                .label(anchor.span, "here")
                .help("docs/sql.md lists the anchors; only timestamps take AT"));
        }
        let anchor = literal::text(expand.anchor.as_ref().map_or("", |anchor| &anchor.text));
        let step =
            expand.step.as_ref().map_or(Ok(literal::null()), |step| self.expression(step))?;
        Ok(vec![is_missing, period, anchor, step, literal::integer(expand.by_overlap.into())])
    }

    /// Selects `items` from what the step makes of `rows`.
    pub fn take_last_step(
        &mut self,
        step: LastStep<'_>,
        rows: Rows,
        mut items: Vec<Expression>,
    ) -> Result<Query> {
        if step.value.is_unknown() {
            return Ok(Projection(items).over(rows));
        }
        let (carried, mut inputs, leading) =
            (self.relation(), Projection(step.operands.clone()), step.operands.len());
        for item in &mut items {
            item.substitute(&mut |part| match part.kind {
                ExpressionKind::Column { relation, .. }
                    if self.scope.relations.contains(&relation) =>
                {
                    Some(ExpressionKind::Column {
                        relation: carried,
                        index: inputs.add(part.clone()),
                    })
                }
                _ => None,
            });
        }
        let (input, mut is_read_early) = (inputs.over(rows), false);
        input.each_expression(&mut |value| is_read_early |= value.reads(step.relation));
        if is_read_early {
            let message = format!(
                "`{}` can stand only in the select list and ORDER BY, outside aggregates",
                step.column().0
            );
            return Err(misplaced(message, number::SYNTAX_ERROR)
                .help("read this SELECT as a derived table"));
        }
        let (rows, mut columns, value) = match step.select.expand {
            Some(_) => self.expanded(input, leading)?,
            None => self.sampled(input, &step.select.sample)?,
        };
        columns.push(value);
        for item in &mut items {
            item.substitute(&mut |part| match part.kind {
                ExpressionKind::Column { relation, index } if relation == carried => {
                    Some(columns[index].kind.clone())
                }
                ExpressionKind::Column { relation, .. } if relation == step.relation => {
                    columns.last().map(|it| it.kind.clone())
                }
                _ => None,
            });
        }
        Ok(Projection(items).over(rows))
    }

    /// The rows, the columns of `input` in them, and each one's piece of its period.
    fn expanded(
        &mut self,
        input: Query,
        operands: usize,
    ) -> Result<(Rows, Vec<Expression>, Expression)> {
        let (source, mut columns) = self.read(input);
        let count = self.operation(Operator::PIECE_COUNT, columns[1..operands].to_vec())?;
        let count = self.case(vec![(columns[0].clone(), literal::integer(1))], count)?;
        columns.push(count);
        let counted = Query::select(vec![source], None, columns);
        let (source, columns) =
            self.read(Query::extended(counted, [DataType::BigInt.into()], Body::Series));
        let arguments = columns[1..operands].iter().chain(columns.last()).cloned().collect();
        let piece = self.operation(Operator::PIECE, arguments)?;
        Ok((Rows { from: vec![source], filter: None }, columns, piece))
    }
}
