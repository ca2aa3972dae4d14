//! Finds what Teradata would refuse, as far as a statement's text shows it.

use std::collections::HashSet;

use pest::iterators::Pair;

use super::Rule;
use super::ast::{
    CommonTable, ConstraintKind, CreateTable, Definition, Expression, ExpressionKind, FromItem,
    Insert, InsertSource, Lifetime, Name, Node, PrimaryIndex, Query, QueryBody, Select, SelectItem,
    Set, Statement, StatementKind,
};
use super::reserved::is_reserved;
use crate::diagnostic::{Diagnostic, MappedText, Span};
use crate::sql::Difference;
use crate::value::DataType;

/// Reserved words that are values on Teradata, and parse as columns here.
const VALUES: [&str; 9] = [
    "ACCOUNT",
    "CURRENT_ROLE",
    "TEMPORAL_DATE",
    "TEMPORAL_TIMESTAMP",
    "UNTIL_CHANGED",
    "PROFILE",
    "ROLE",
    "ROWID",
    "SAMPLEID",
];
const MOST_INDEX_COLUMNS: usize = 64;

pub(super) fn find(text: &MappedText, pair: Pair<Rule>, statement: &Statement) -> Vec<Diagnostic> {
    let mut found = Found(Vec::new());
    found.in_words(text, pair);
    let inner = statement.routine().into_iter().flat_map(|routine| routine.statements());
    for node in [statement].into_iter().chain(inner).flat_map(|it| Node::Statement(it).walk()) {
        match node {
            Node::Statement(statement) => found.in_statement(statement),
            Node::Expression(expression) => found.in_expression(expression),
            _ => {}
        }
        for child in node.children() {
            if let Node::Query(query) = child {
                found.in_query(query, Place::of(query, node));
            }
        }
    }
    found.0
}

/// What a query is for.
#[derive(Clone, Copy)]
enum Place<'a> {
    Result,
    /// Of an INSERT, a view or a new table, or in parentheses in a set operation.
    Rows,
    Derived,
    Common(&'a CommonTable),
    Subquery,
}

impl<'a> Place<'a> {
    fn of(query: &Query, parent: Node<'a>) -> Self {
        match parent {
            Node::Statement(Statement { kind: StatementKind::Query(_), .. }) => Self::Result,
            Node::Query(outer) => {
                let table = outer.with.iter().find(|table| std::ptr::eq(&table.query, query));
                table.map_or(Self::Rows, Self::Common)
            }
            Node::FromItem(_) => Self::Derived,
            Node::Expression(_) => Self::Subquery,
            Node::Statement(_) | Node::Select(_) => Self::Rows,
        }
    }
}

struct Found(Vec<Diagnostic>);

impl Found {
    fn add_if(&mut self, holds: bool, difference: Difference, span: Span) {
        self.0.extend(holds.then(|| difference.at(span)));
    }

    /// What leaves no trace in the tree.
    fn in_words(&mut self, text: &MappedText, statement: Pair<Rule>) {
        let (mut said, mut previous) = (HashSet::new(), Rule::statement);
        for pair in statement.into_inner().flatten() {
            let (word, range) = (pair.as_str(), pair.as_span().start()..pair.as_span().end());
            let following = || text.as_str()[range.end..].trim_start();
            let difference = match pair.as_rule() {
                Rule::comparator if word == "!=" => Some(Difference::BangEquals),
                Rule::kw_column if previous == Rule::kw_drop => Some(Difference::DropColumnKeyword),
                // A field is named by the script, and `MAX(date)` parses as a column and its type.
                Rule::name | Rule::any_name | Rule::alias_name
                    if previous != Rule::colon && is_reserved(word) =>
                {
                    let word = word.to_ascii_uppercase();
                    let is_value = previous == Rule::column_name
                        && (VALUES.contains(&word.as_str()) || following().starts_with('('));
                    (!is_value && said.insert(word)).then_some(Difference::ReservedWord)
                }
                _ => None,
            };
            self.0.extend(difference.map(|difference| difference.at(text.span(range))));
            previous = pair.as_rule();
        }
    }

    fn in_statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Insert(insert) => {
                if let Insert { source: InsertSource::Values(values), .. } = &**insert {
                    self.in_values(values);
                }
            }
            StatementKind::Update(update) => {
                self.in_values(update.assignments.iter().map(|assignment| &assignment.value));
                let joins = update.from.iter().any(|it| matches!(it, FromItem::Joined { .. }));
                self.add_if(joins, Difference::JoinInUpdate, statement.span);
            }
            StatementKind::Definition(definition) => {
                if let Definition::CreateTable(table) = &**definition {
                    self.in_table(table);
                }
            }
            _ => {}
        }
    }

    fn in_table(&mut self, table: &CreateTable) {
        let column = |name: &Name| table.columns.iter().find(|it| it.name.is(&name.text));
        let is_volatile = matches!(table.lifetime, Lifetime::Volatile { .. });
        for column in table.columns.iter().filter(|column| column.default.is_some()) {
            self.add_if(is_volatile, Difference::VolatileRule, column.name.span);
        }
        for constraint in &table.constraints {
            match &constraint.kind {
                ConstraintKind::PrimaryKey(names) | ConstraintKind::Unique(names) => {
                    let mut columns = names.iter().filter_map(column);
                    let nullable =
                        table.source.is_none() && columns.any(|it| it.not_null != Some(true));
                    self.add_if(nullable, Difference::NullableKey, constraint.span);
                }
                _ => self.add_if(is_volatile, Difference::VolatileRule, constraint.span),
            }
        }
        let primary = table.primary_index.iter().filter_map(|index| match index {
            PrimaryIndex::On(index) => Some(index),
            PrimaryIndex::None => None,
        });
        for index in primary.chain(&table.indexes) {
            for (place, name) in index.columns.iter().enumerate() {
                let data = column(name).and_then(|column| column.phrase.data.as_ref());
                let is_large = matches!(data, Some(DataType::Clob { .. } | DataType::Blob { .. }));
                self.add_if(is_large, Difference::IndexOnLargeObject, name.span);
                self.add_if(place == MOST_INDEX_COLUMNS, Difference::WideIndex, name.span);
            }
        }
    }

    fn in_query(&mut self, query: &Query, place: Place) {
        let is_set = matches!(query.body, QueryBody::Set { .. });
        if let Some(first) = query.order_by.first() {
            let has_top = matches!(&query.body, QueryBody::Select(select) if select.top.is_some());
            let is_inner = !matches!(place, Place::Result) && !has_top;
            self.add_if(is_inner, Difference::OrderInside, first.value.span);
        }
        for key in query.order_by.iter().filter(|_| is_set) {
            let by_name = matches!(key.value.kind, ExpressionKind::Column { .. });
            self.add_if(by_name, Difference::OrderByName, key.value.span);
        }
        if let Some(last) = query.with.last() {
            let is_nested = matches!(place, Place::Common(_) | Place::Subquery)
                || matches!(place, Place::Derived) && last.recursive;
            self.add_if(is_nested, Difference::NestedWith, last.alias.name.span);
        }
        for child in Node::Query(query).children() {
            if let Node::Select(select) = child {
                self.in_select(select, place, is_set);
            }
        }
    }

    fn in_select(&mut self, select: &Select, place: Place, is_operand: bool) {
        let Select { distinct, top, qualify, sample, span, .. } = select;
        let is_subquery = matches!(place, Place::Subquery);
        let own = || Node::Select(select).walk_within_query();
        self.in_values(select.items.iter().filter_map(SelectItem::value));
        if top.is_some() {
            let has_clause = *distinct || qualify.is_some() || !sample.is_empty();
            self.add_if(has_clause, Difference::TopBesideClause, *span);
            self.add_if(is_operand || is_subquery, Difference::TopInside, *span);
        }
        if !sample.is_empty() {
            self.add_if(is_subquery, Difference::SampleInSubquery, *span);
            self.add_if(is_operand, Difference::SampleInSetOperation, *span);
        }
        if is_operand && select.from.is_empty() {
            let names_table = own().filter_map(Node::expression).any(|part| {
                matches!(part.kind, ExpressionKind::Column { .. } | ExpressionKind::Unknown)
            });
            self.add_if(!names_table, Difference::OperandWithoutTable, *span);
        }
        if is_subquery {
            let mut parts = own().filter_map(Node::expression);
            let window = parts
                .find(|it| matches!(&it.kind, ExpressionKind::Call(call) if call.window.is_some()));
            self.0.extend(window.map(|window| Difference::WindowInSubquery.at(window.span)));
        }
        if let Place::Common(CommonTable { alias, recursive: true, .. }) = place {
            let recurs = own().any(|node| {
                matches!(node, Node::FromItem(FromItem::Table { name, .. })
                    if name.database.is_none() && name.name.is(&alias.name.text))
            });
            let groups = !select.group_by.is_empty() || select.having.is_some();
            let thins = groups || *distinct || qualify.is_some();
            self.add_if(recurs && thins, Difference::GroupedRecursion, *span);
        }
    }

    fn in_expression(&mut self, expression: &Expression) {
        let is_row = |value: &Expression| matches!(value.kind, ExpressionKind::Row(_));
        match &expression.kind {
            ExpressionKind::Compare { left, right, .. } => {
                self.add_if(
                    is_row(left) && is_row(right),
                    Difference::RowComparison,
                    expression.span,
                );
            }
            ExpressionKind::Quantified { set: Set::List(list), .. } => {
                self.add_if(list.iter().any(is_row), Difference::RowComparison, expression.span);
            }
            ExpressionKind::Cast { value, .. } => self.in_values([&**value]),
            ExpressionKind::Call(call) => {
                self.add_if(call.name.is("NTILE"), Difference::Ntile, call.name.span);
            }
            ExpressionKind::Case { branches, otherwise, .. } => {
                self.in_values(branches.iter().map(|(_, value)| value).chain(otherwise.as_deref()));
                for part in branches.iter().flat_map(|(test, _)| test.descendants()) {
                    let has_query = matches!(
                        part.kind,
                        ExpressionKind::Exists(_)
                            | ExpressionKind::Quantified { set: Set::Query(_), .. }
                    );
                    self.add_if(has_query, Difference::SubqueryInWhen, part.span);
                }
            }
            _ => {}
        }
    }

    fn in_values<'a>(&mut self, values: impl IntoIterator<Item = &'a Expression>) {
        use ExpressionKind::{And, Between, Compare, Exists, IsNull, Like, Not, Or, Quantified};

        for value in values {
            let is_condition = matches!(
                value.kind,
                And(_)
                    | Or(_)
                    | Not(_)
                    | IsNull(_)
                    | Exists(_)
                    | Compare { .. }
                    | Between { .. }
                    | Like { .. }
                    | Quantified { .. }
            );
            self.add_if(is_condition, Difference::ConditionAsValue, value.span);
        }
    }
}
