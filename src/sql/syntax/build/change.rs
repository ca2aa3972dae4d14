//! INSERT, UPDATE, DELETE and MERGE.

use super::literal::text;
use super::{Builder, Pair, Parts};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    Abort, Assignment, Comparison, Delete, Expression, ExpressionKind, FromItem, Insert,
    InsertSource, Literal, Merge, MergeAction, MergeClause, Name, Query, Select, SelectItem,
    Update,
};

/// Of LOGGING ERRORS.
const USUAL_ERROR_LIMIT: u32 = 10;
const HIGHEST_ERROR_LIMIT: u32 = 16_000_000;

impl Builder<'_> {
    pub(super) fn abort(&self, pair: &Pair) -> Result<Abort> {
        let span = self.span(pair);
        let one =
            Expression { kind: ExpressionKind::Literal(Literal::Number("1".to_owned())), span };
        let query = Query::of(Select {
            items: vec![SelectItem::unnamed(one)],
            from: self.from(pair)?,
            condition: pair.optional(Rule::where_clause, |clause| self.expression_in(clause))?,
            span,
            ..Select::default()
        });
        Ok(Abort { message: pair.find(Rule::text).as_ref().map(text), query })
    }

    fn error_limit(&self, pair: &Pair) -> Result<Option<u32>> {
        pair.optional(Rule::logging, |logging| {
            let unstated =
                if logging.has(Rule::kw_no) { HIGHEST_ERROR_LIMIT } else { USUAL_ERROR_LIMIT };
            match logging
                .optional(Rule::number, |limit| self.whole_number(limit))?
                .unwrap_or(unstated)
            {
                limit @ 1..=HIGHEST_ERROR_LIMIT => Ok(limit),
                _ => Err(self.mistake(
                    logging,
                    "this limit is out of range",
                    "write one from 1 to 16000000",
                )),
            }
        })
    }

    pub(super) fn insert(&self, pair: &Pair) -> Result<Insert> {
        let mut columns = self.listed_names(pair)?;
        let source = if pair.find(Rule::values).as_ref().is_some_and(is_empty) {
            InsertSource::DefaultValues
        } else if pair.has(Rule::values) {
            let values;
            (columns, values) = self.new_row(pair)?;
            InsertSource::Values(values)
        } else if pair.has(Rule::query) {
            InsertSource::Query(self.query_in(pair)?)
        } else if pair.has(Rule::default_values) {
            InsertSource::DefaultValues
        } else {
            InsertSource::Wildcard
        };
        let error_limit = self.error_limit(pair)?;
        if error_limit.is_some() && !pair.has(Rule::query) {
            return Err(self.mistake(
                pair,
                "only INSERT .. SELECT and MERGE log errors",
                "remove LOGGING ERRORS",
            ));
        }
        Ok(Insert {
            table: self.table_in(pair)?,
            columns,
            source,
            error_limit,
            span: self.span(pair),
        })
    }

    /// The columns and values of an INSERT of one row.
    fn new_row(&self, pair: &Pair) -> Result<(Vec<Name>, Vec<Expression>)> {
        let list = pair.child(Rule::values)?;
        if is_empty(&list) {
            return Err(self.mistake(&list, "this list has no values", "give one for each column"));
        }
        let values = list.each(Rule::slot, |slot| match slot.find(Rule::expression) {
            Some(value) => self.expression(&value),
            None => Ok(Expression { kind: ExpressionKind::Default, span: self.span(&list) }),
        })?;
        let columns = self.listed_names(pair)?;
        let assigned: Option<Vec<_>> = values.iter().map(as_assignment).collect();
        Ok(match assigned.filter(|_| columns.is_empty()) {
            Some(assignments) => assignments.into_iter().unzip(),
            None => (columns, values),
        })
    }

    pub(super) fn update(&self, pair: &Pair) -> Result<Update> {
        self.check_procedure_clause(pair, Rule::current_of)?;
        Ok(Update {
            target: self.table_in(pair)?,
            alias: self.target_alias(pair)?,
            from: self.from(pair)?,
            assignments: self.assignments(pair)?,
            condition: pair.optional(Rule::where_clause, |clause| self.expression_in(clause))?,
            otherwise: pair.optional(Rule::insert, |insert| self.insert(insert))?,
        })
    }

    pub(super) fn delete(&self, pair: &Pair) -> Result<Delete> {
        self.check_procedure_clause(pair, Rule::current_of)?;
        Ok(Delete {
            target: self.table_in(pair)?,
            alias: self.target_alias(pair)?,
            from: self.from(pair)?,
            condition: pair.optional(Rule::where_clause, |clause| self.expression_in(clause))?,
        })
    }

    pub(super) fn merge(&self, pair: &Pair) -> Result<Merge> {
        for matched in [true, false] {
            let mut alike =
                pair.all(Rule::merge_clause).filter(|clause| clause.has(Rule::kw_not) != matched);
            if let Some(again) = alike.nth(1) {
                let help = "a MERGE has at most one WHEN MATCHED and one WHEN NOT MATCHED";
                return Err(self.mistake(&again, "this clause is written twice", help));
            }
        }
        Ok(Merge {
            target: self.table_in(pair)?,
            alias: self.target_alias(pair)?,
            source: match pair.find(Rule::merge_values) {
                Some(values) => self.merge_values(&values)?,
                None => self.single_source(&pair.child(Rule::single_source)?)?,
            },
            condition: self.expression_in(&pair.child(Rule::on)?)?,
            clauses: pair.each(Rule::merge_clause, |clause| self.merge_clause(clause))?,
            error_limit: self.error_limit(pair)?,
        })
    }

    fn merge_values(&self, pair: &Pair) -> Result<FromItem> {
        let span = self.span(pair);
        let items = pair.each(Rule::expression, |value| {
            Ok(SelectItem::Value {
                value: self.expression(value)?,
                alias: None,
                text: self.written(value),
            })
        })?;
        let query = Box::new(Query::of(Select { items, span, ..Select::default() }));
        Ok(FromItem::Derived { query, alias: self.alias(&pair.child(Rule::alias)?)? })
    }

    fn merge_clause(&self, pair: &Pair) -> Result<MergeClause> {
        let action = if pair.has(Rule::values) {
            let (columns, values) = self.new_row(pair)?;
            MergeAction::Insert { columns, values }
        } else if pair.has(Rule::assignments) {
            MergeAction::Update(self.assignments(pair)?)
        } else {
            MergeAction::Delete
        };
        Ok(MergeClause { action, span: self.span(pair) })
    }

    fn assignments(&self, pair: &Pair) -> Result<Vec<Assignment>> {
        pair.child(Rule::assignments)?.each(Rule::assignment, |assignment| {
            Ok(Assignment {
                column: self.name_in(assignment)?,
                value: self.expression_in(assignment)?,
            })
        })
    }

    fn target_alias(&self, pair: &Pair) -> Result<Option<Name>> {
        pair.optional(Rule::target_alias, |alias| self.name_in(alias))
    }
}

fn is_empty(values: &Pair) -> bool {
    values.children().len() == 3 && !values.all(Rule::slot).any(|slot| slot.has(Rule::expression))
}

fn as_assignment(item: &Expression) -> Option<(Name, Expression)> {
    let ExpressionKind::Compare { operator: Comparison::Equal, left, right } = &item.kind else {
        return None;
    };
    let ExpressionKind::Column { table: None, name } = &left.kind else { return None };
    Some((name.clone(), (**right).clone()))
}
