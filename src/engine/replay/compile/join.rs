//! A clause's query taken apart: the target, and the rest of the join.

use super::queried::target_relation;
use crate::engine::replay::Verb;
use crate::engine::replay::queried::Clause;
use crate::sql::bind::{
    Body, Expression, ExpressionKind, FromItem, JoinKind, Query, Relation, SubqueryTest,
};
use crate::sql::catalog::Table;

/// For a query that is no plain SELECT, which becomes a derived table.
const WHOLE_QUERY: Relation = Relation(usize::MAX);

pub(super) struct Join {
    /// None for an INSERT that does not look at its table.
    pub target: Option<Relation>,
    /// Without the target.
    pub from: Vec<FromItem>,
    /// The conditions on the rows of `from`.
    pub source_filter: Vec<Expression>,
    /// Those under which such a row matches one of the target.
    pub matching: Vec<Expression>,
    pub items: Vec<Expression>,
}

fn conjuncts(condition: Option<Expression>) -> Vec<Expression> {
    condition.map(|it| it.conjuncts().to_vec()).unwrap_or_default()
}

impl Join {
    /// None if the target stands in an outer join.
    pub fn of(clause: &Clause, table: &Table) -> Option<Self> {
        let mut query = clause.query.clone();
        let target = target_relation(&query);
        let Body::Select { from, filter, items } = &mut *query.body else {
            let columns = query.columns.iter().enumerate();
            let items =
                columns.map(|(at, it)| Expression::column(WHOLE_QUERY, at, it.value_type.clone()));
            let (items, from) =
                (items.collect(), vec![FromItem::Query { query, relation: WHOLE_QUERY }]);
            return Some(Self {
                target,
                from,
                source_filter: Vec::new(),
                matching: Vec::new(),
                items,
            });
        };
        // The last is the row's id, or stands in for it.
        items.pop();
        let (items, matching) = (std::mem::take(items), conjuncts(filter.take()));
        let mut join =
            Self { target, from: Vec::new(), source_filter: Vec::new(), matching, items };
        join.matching.retain(|it| !it.any(|kind| matches!(kind, ExpressionKind::RowId(_))));
        match (clause.verb, target, &mut from[..]) {
            (Verb::Insert, None, _) => {
                join.source_filter = std::mem::take(&mut join.matching);
                join.from = std::mem::take(from);
            }
            // A MERGE inserts the rows of `source LEFT JOIN target` that have no target.
            (Verb::Insert, Some(_), [FromItem::Joined { first, joins }]) => {
                join.matching = conjuncts(joins.pop()?.condition);
                join.from = vec![(**first).clone()];
            }
            (Verb::Insert, Some(_), _) => return None,
            _ => {
                std::mem::take(from).into_iter().for_each(|source| join.add_inner(source));
                join.from.remove(join.from.iter().position(|it| it.relation() == target)?);
            }
        }
        std::mem::take(&mut join.from).into_iter().for_each(|source| join.add_unwrapped(source));
        if join.target.is_none() {
            join.take_absence(table);
        }
        Some(join)
    }

    /// Adds the tables of an inner join one by one.
    fn add_inner(&mut self, source: FromItem) {
        match source {
            FromItem::Joined { first, joins }
                if joins.iter().all(|it| matches!(it.kind, JoinKind::Inner | JoinKind::Cross)) =>
            {
                self.add_inner(*first);
                for join in joins {
                    self.add_inner(join.source);
                    self.matching.extend(conjuncts(join.condition));
                }
            }
            source => self.from.push(source),
        }
    }

    /// Adds a derived table's own sources, and puts its values where its columns are read.
    fn add_unwrapped(&mut self, source: FromItem) {
        let FromItem::Query { query, relation: derived } = &source else {
            return self.from.push(source);
        };
        let Body::Select { from, filter, items } = &*query.body else {
            return self.from.push(source);
        };
        for expression in self.expressions() {
            expression.substitute(&mut |part| match part.kind {
                ExpressionKind::Column { relation, index } if relation == *derived => {
                    Some(items[index].kind.clone())
                }
                _ => None,
            });
        }
        self.from.extend(from.iter().cloned());
        self.source_filter.extend(conjuncts(filter.clone()));
    }

    /// Reads `INSERT .. WHERE NOT EXISTS (SELECT .. FROM table WHERE ..)` as a MERGE that inserts.
    fn take_absence(&mut self, table: &Table) {
        let absence = |conjunct: &Expression| {
            let ExpressionKind::Not(exists) = &conjunct.kind else { return None };
            let ExpressionKind::Subquery(subquery) = &exists.kind else { return None };
            let Body::Select { from, filter, .. } = &*subquery.query.body else { return None };
            let [FromItem::Table { table: read, relation }] = &from[..] else { return None };
            (subquery.test == SubqueryTest::Exists && read.name == table.name)
                .then(|| (*relation, conjuncts(filter.clone())))
        };
        let mut each = self.source_filter.iter().enumerate();
        if let Some((place, (relation, matching))) =
            each.find_map(|(at, it)| Some((at, absence(it)?)))
        {
            self.source_filter.remove(place);
            (self.target, self.matching) = (Some(relation), matching);
        }
    }

    pub fn expressions(&mut self) -> impl Iterator<Item = &mut Expression> {
        self.source_filter.iter_mut().chain(&mut self.matching).chain(&mut self.items)
    }

    /// The rows of the sources, with no regard to the target.
    pub fn source_query(&self) -> Query {
        Query::select(
            self.from.clone(),
            Expression::all(self.source_filter.clone()),
            self.items.clone(),
        )
    }
}
