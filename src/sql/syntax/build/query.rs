//! Queries and their sources.

use super::{Builder, Pair, Parts, first, qualified};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    Alias, CommonTable, Expression, ExpressionKind, FromItem, Grouping, Join, JoinKind, OrderItem,
    Query, QueryBody, Select, SelectItem, SetOperand, SetOperator, Top,
};

const CLAUSES: [Rule; 8] = [
    Rule::expand,
    Rule::from,
    Rule::where_clause,
    Rule::group_by,
    Rule::having,
    Rule::qualify,
    Rule::sample,
    Rule::order_by,
];

impl Builder<'_> {
    pub(super) fn query_in(&self, pair: &Pair) -> Result<Box<Query>> {
        self.query(&pair.child(Rule::query)?)
    }

    pub(super) fn query(&self, pair: &Pair) -> Result<Box<Query>> {
        let is_term = |part: &Pair| matches!(part.as_rule(), Rule::select | Rule::query);
        let terms: Vec<Pair> = pair.children().filter(is_term).collect();
        // The last SELECT holds the ORDER BY of the whole, among its own clauses.
        let own_order =
            |term: &Pair<'_>| term.as_rule() == Rule::select && term.has(Rule::order_by);
        if let Some(early) = terms.iter().rev().skip(1).find(|term| own_order(term)) {
            let message = "only the last query of a set operation may have an ORDER BY";
            return Err(self.mistake(&early.child(Rule::order_by)?, message, "move it to the end"));
        }
        let ordered = terms.last().filter(|term| own_order(term)).unwrap_or(pair);

        self.deeper(1, pair, || {
            Ok(Box::new(Query {
                with: pair.optional(Rule::with_clause, |with| self.with(with))?.unwrap_or_default(),
                body: self.body(pair, &terms)?,
                order_by: ordered
                    .optional(Rule::order_by, |order| self.order_by(order))?
                    .unwrap_or_default(),
                span: self.span(pair),
            }))
        })
        .map(without_parentheses)
    }

    fn with(&self, pair: &Pair) -> Result<Vec<CommonTable>> {
        let mut recursive = false;
        pair.all(Rule::common_table)
            .map(|table| {
                recursive |= table.has(Rule::kw_recursive);
                Ok(CommonTable {
                    alias: self.alias(&table)?,
                    recursive,
                    query: *self.query_in(&table)?,
                })
            })
            .collect()
    }

    fn body(&self, pair: &Pair, terms: &[Pair]) -> Result<QueryBody> {
        let operators =
            [(Rule::kw_union, SetOperator::Union), (Rule::kw_intersect, SetOperator::Intersect)];
        let mut runs = vec![(None, self.term(first(terms)?)?, Vec::new())];
        for (written, term) in pair.all(Rule::set_operator).zip(terms.iter().skip(1)) {
            let operator = written.choice(&operators).unwrap_or(SetOperator::Except);
            let (all, span, body) = (written.has(Rule::kw_all), self.span(term), self.term(term)?);
            match runs.last_mut().filter(|_| operator == SetOperator::Intersect) {
                Some((_, _, run)) => run.push(SetOperand { operator, all, body, span }),
                None => runs.push((Some((operator, all, span)), body, Vec::new())),
            }
        }
        let mut runs = runs.into_iter().map(|(joint, start, run)| (joint, combined(start, run)));
        let (_, start) = first(&mut runs)?;
        let rest = runs.filter_map(|(joint, body)| {
            joint.map(|(operator, all, span)| SetOperand { operator, all, body, span })
        });
        Ok(combined(start, rest.collect()))
    }

    fn term(&self, pair: &Pair) -> Result<QueryBody> {
        if pair.as_rule() == Rule::select {
            return Ok(QueryBody::Select(Box::new(self.select(pair)?)));
        }
        let query = self.query(pair)?;
        let bare = query.with.is_empty() && query.order_by.is_empty();
        Ok(if bare { query.body } else { QueryBody::Nested(query) })
    }

    fn select(&self, pair: &Pair) -> Result<Select> {
        self.check_procedure_clause(pair, Rule::into)?;
        if let Some(again) = CLAUSES.iter().find_map(|clause| pair.all(*clause).nth(1)) {
            return Err(self.mistake(&again, "this clause is written twice", "merge the two"));
        }
        let condition = |clause| pair.optional(clause, |clause| self.expression_in(clause));
        let is_item =
            |part: &Pair| matches!(part.as_rule(), Rule::all_columns | Rule::select_value);
        Ok(Select {
            distinct: pair.has(Rule::kw_distinct),
            top: pair.optional(Rule::top, |top| self.top(top))?,
            top_parameter: pair
                .find(Rule::top)
                .and_then(|top| top.find(Rule::field))
                .map(|field| self.name_in(&field))
                .transpose()?,
            items: pair
                .children()
                .filter(is_item)
                .map(|item| self.select_item(&item))
                .collect::<Result<_>>()?,
            from: self.from(pair)?,
            condition: condition(Rule::where_clause)?,
            group_by: pair
                .optional(Rule::group_by, |group| self.group_by(group))?
                .unwrap_or_default(),
            having: condition(Rule::having)?,
            qualify: condition(Rule::qualify)?,
            sample: pair.optional(Rule::sample, |sample| self.sample(sample))?.unwrap_or_default(),
            normalize: pair.find(Rule::normalize).as_ref().map(super::reshape::normalize),
            expand: pair.optional(Rule::expand, |expand| self.expand(expand))?,
            span: self.span(pair),
        })
    }

    fn select_item(&self, pair: &Pair) -> Result<SelectItem> {
        let mut names = self.names(pair)?;
        let Some(value) = pair.find(Rule::expression) else {
            return Ok(SelectItem::All { table: qualified(names), span: self.span(pair) });
        };
        let conversions: Vec<Pair> = pair.all(Rule::conversion).collect();
        let built = self.deeper(conversions.len(), pair, || self.expression(&value))?;
        Ok(SelectItem::Value {
            value: self.converted(built, &conversions)?,
            alias: names.pop(),
            text: self.written(&value),
        })
    }

    fn top(&self, pair: &Pair) -> Result<Top> {
        let (percent, with_ties) = (pair.has(Rule::kw_percent), pair.has(Rule::kw_ties));
        let Some(number) = pair.find(Rule::number) else {
            return Ok(Top { amount: 0.0, percent, with_ties });
        };
        let fits = |amount: &f64| if percent { *amount <= 100.0 } else { amount.fract() == 0.0 };
        let amount = number.as_str().parse().ok().filter(fits).ok_or_else(|| {
            self.mistake(
                &number,
                "TOP cannot take this",
                "write a whole number, or a PERCENT up to 100",
            )
        })?;
        Ok(Top { amount, percent, with_ties })
    }

    fn group_by(&self, pair: &Pair) -> Result<Vec<Grouping>> {
        let set = |set: &Pair| Ok(self.expressions(set)?.into_iter().flat_map(spread).collect());
        let mut groupings = Vec::new();
        for part in pair.children() {
            match part.as_rule() {
                Rule::expression => groupings
                    .extend(spread(self.expression(&part)?).into_iter().map(Grouping::Value)),
                Rule::rollup if part.has(Rule::kw_cube) => {
                    groupings.push(Grouping::Cube(self.expressions(&part)?))
                }
                Rule::rollup => groupings.push(Grouping::Rollup(self.expressions(&part)?)),
                Rule::no_keys => groupings.push(Grouping::Sets(vec![Vec::new()])),
                Rule::grouping_sets => {
                    groupings.push(Grouping::Sets(part.each(Rule::grouping_set, set)?))
                }
                _ => {}
            }
        }
        Ok(groupings)
    }

    pub(super) fn order_by(&self, pair: &Pair) -> Result<Vec<OrderItem>> {
        pair.each(Rule::order_item, |item| self.order_item(item))
    }

    pub(super) fn order_item(&self, item: &Pair) -> Result<OrderItem> {
        Ok(OrderItem {
            value: self.expression_in(item)?,
            descending: item.has(Rule::kw_desc),
            nulls_first: item.choice(&[(Rule::kw_first, true), (Rule::kw_last, false)]),
        })
    }

    /// The sources in the FROM clause of `pair`, or else directly inside it.
    pub(super) fn from(&self, pair: &Pair) -> Result<Vec<FromItem>> {
        let clause = pair.find(Rule::from);
        clause.as_ref().unwrap_or(pair).each(Rule::source, |source| self.source(source))
    }

    /// Each ON belongs to the latest join that has none, as in `a JOIN b JOIN c ON x ON y`.
    fn source(&self, pair: &Pair) -> Result<FromItem> {
        let kinds = [
            (Rule::kw_left, JoinKind::Left),
            (Rule::kw_right, JoinKind::Right),
            (Rule::kw_full, JoinKind::Full),
            (Rule::kw_cross, JoinKind::Cross),
        ];
        let mut parts = pair.children();
        let mut current = self.single_source(&first(&mut parts)?)?;
        let mut waiting = Vec::new();
        while let Some(part) = parts.next() {
            if part.as_rule() == Rule::on {
                let Some((left, kind, _)) = waiting.pop() else {
                    return Err(self.mistake(
                        &part,
                        "this ON belongs to no join",
                        "write JOIN, or use WHERE",
                    ));
                };
                let condition = Some(self.expression_in(&part)?);
                current = joined(left, Join { kind, source: current, condition });
                continue;
            }
            let kind = part.choice(&kinds).unwrap_or(JoinKind::Inner);
            let source =
                self.deeper(waiting.len(), &part, || self.single_source(&first(&mut parts)?))?;
            if kind == JoinKind::Cross {
                current = joined(current, Join { kind, source, condition: None });
            } else {
                waiting.push((std::mem::replace(&mut current, source), kind, part));
            }
        }
        match waiting.pop() {
            Some((_, _, join)) => Err(self.mistake(
                &join,
                "this join has no ON",
                "give its condition, or write CROSS JOIN",
            )),
            None => Ok(current),
        }
    }

    pub(super) fn single_source(&self, pair: &Pair) -> Result<FromItem> {
        let alias = pair.optional(Rule::alias, |alias| self.alias(alias))?;
        match pair.find(Rule::pivot).or_else(|| pair.find(Rule::unpivot)) {
            Some(turn) => self.deeper(1, pair, || {
                let alias = alias.or_else(|| pair.has(Rule::query).then(|| self.no_alias(pair)));
                self.turned(self.plain_source(pair, alias)?, &turn)
            }),
            None => self.plain_source(pair, alias),
        }
    }

    pub(super) fn plain_source(&self, pair: &Pair, alias: Option<Alias>) -> Result<FromItem> {
        if let Some(call) =
            pair.find(Rule::table_function).or_else(|| pair.find(Rule::table_operator))
        {
            let producer = Box::new(self.deeper(1, pair, || self.producer(&call))?);
            return Ok(FromItem::Produced {
                producer,
                alias: alias.unwrap_or_else(|| self.no_alias(pair)),
            });
        }
        if pair.has(Rule::table_name) {
            return Ok(FromItem::Table { name: self.table_in(pair)?, alias });
        }
        match (derived_query(pair), alias) {
            (Some(query), Some(alias)) => {
                Ok(FromItem::Derived { query: self.query(&query)?, alias })
            }
            (Some(_), None) => Err(self.mistake(
                pair,
                "a derived table needs a name",
                "put one after its closing parenthesis",
            )),
            (None, Some(_)) => {
                Err(self.mistake(pair, "a join cannot have a name", "name the tables inside it"))
            }
            (None, None) => self.deeper(1, pair, || self.source(&pair.child(Rule::source)?)),
        }
    }

    pub(super) fn alias(&self, pair: &Pair) -> Result<Alias> {
        Ok(Alias { name: self.name_in(pair)?, columns: self.listed_names(pair)? })
    }
}

/// The query of a single source, inside however many parentheses.
fn derived_query<'a>(pair: &Pair<'a>) -> Option<Pair<'a>> {
    pair.find(Rule::query).or_else(|| {
        let source = pair.find(Rule::source).filter(|source| source.children().len() == 1)?;
        derived_query(&source.find(Rule::single_source).filter(|inner| {
            [Rule::alias, Rule::pivot, Rule::unpivot].iter().all(|it| !inner.has(*it))
        })?)
    })
}

fn without_parentheses(query: Box<Query>) -> Box<Query> {
    match query.body {
        QueryBody::Nested(inner) if query.with.is_empty() && query.order_by.is_empty() => inner,
        _ => query,
    }
}

fn combined(first: QueryBody, rest: Vec<SetOperand>) -> QueryBody {
    if rest.is_empty() { first } else { QueryBody::Set { first: Box::new(first), rest } }
}

fn joined(left: FromItem, join: Join) -> FromItem {
    match left {
        FromItem::Joined { first, mut joins } => {
            joins.push(join);
            FromItem::Joined { first, joins }
        }
        single => FromItem::Joined { first: Box::new(single), joins: vec![join] },
    }
}

/// `(a, b)` in a GROUP BY is the two values.
fn spread(value: Expression) -> Vec<Expression> {
    match value.kind {
        ExpressionKind::Row(values) => values,
        _ => vec![value],
    }
}
