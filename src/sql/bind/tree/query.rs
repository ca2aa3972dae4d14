//! Typed queries. Each clause of a SELECT is a step that reads the columns of the step before it.

use std::sync::Arc;

use super::{
    Expression, ExpressionKind, Field, Frame, JoinKind, Relation, Sample, SetOperator, Top, Unknown,
};
use crate::sql::catalog::Table;
use crate::value::Type;

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub columns: Vec<Field>,
    pub body: Box<Body>,
    /// Of a select list as written: what heads each column in a report, if not its name.
    pub titles: Vec<Option<String>>,
}

/// A `usize` here is a column of `input`.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a query holds its body in a box")]
pub enum Body {
    Select {
        from: Vec<FromItem>,
        filter: Option<Expression>,
        items: Vec<Expression>,
    },
    /// Gives the aggregates, then the keys, which are the first `keys` columns of `input`.
    /// `sets` are the grouping sets, if there is more than the plain one.
    Group {
        input: Query,
        aggregates: Vec<Aggregate>,
        keys: usize,
        sets: Option<Vec<Vec<usize>>>,
    },
    /// Gives the windows' values, then the columns of `input`.
    Window {
        input: Query,
        windows: Vec<Window>,
    },
    /// Repeats each row as its last column says, and adds a column that numbers the copies from 1.
    Series(Query),
    /// Like `Series` where that column lists parts of a text, which follow in one more column.
    /// An empty part is NULL.
    Parts(Query),
    Distinct(Query),
    Sample {
        input: Query,
        sample: Sample,
    },
    /// Drops the last columns of `input`, if they are there only as keys.
    Order {
        input: Query,
        keys: Vec<SortKey>,
        top: Option<Top>,
    },
    /// UNION has any number of operands and is always ALL; the others have two.
    Set {
        operator: SetOperator,
        all: bool,
        operands: Vec<Query>,
    },
    With {
        tables: Vec<CommonTable>,
        input: Query,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommonTable {
    pub name: Relation,
    pub query: Query,
    /// What RECURSIVE adds to `query` again and again.
    pub step: Option<Query>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FromItem {
    Table { table: Arc<Table>, relation: Relation },
    Query { query: Query, relation: Relation },
    Common { name: Relation, relation: Relation },
    Joined { first: Box<FromItem>, joins: Vec<Join> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    pub source: FromItem,
    pub condition: Option<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    pub column: usize,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub function: AggregateFunction,
    pub distinct: bool,
    pub arguments: Vec<usize>,
    pub order_by: Vec<SortKey>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AggregateFunction {
    Count,
    Sum,
    Average,
    Minimum,
    Maximum,
    /// Whether a key is left out of the row's grouping set.
    Grouping,
    /// A function of floats that DuckDB defines the same way, by its name there.
    Statistic(&'static str),
    /// XMLAGG of text, which puts a blank between the values.
    Joined,
    /// Of the one sort key. A continuous one may lie between two of its values.
    Percentile {
        fraction: f64,
        continuous: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub function: WindowFunction,
    pub arguments: Vec<usize>,
    pub ignore_nulls: bool,
    pub partition_by: Vec<usize>,
    pub order_by: Vec<SortKey>,
    pub frame: Option<Frame>,
}

impl Window {
    /// With no argument and no frame.
    pub fn new(function: WindowFunction, partition_by: Vec<usize>, ascending: &[usize]) -> Self {
        let key = |&column| SortKey { column, descending: false, nulls_first: true };
        let order_by = ascending.iter().map(key).collect();
        Self {
            function,
            arguments: Vec::new(),
            ignore_nulls: false,
            partition_by,
            order_by,
            frame: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowFunction {
    Aggregate(AggregateFunction),
    /// A ranking or a look at another row that DuckDB defines the same way, by its name there.
    Positional(&'static str),
}

/// Calls `visit` on each outermost expression, by shared or by exclusive reference.
macro_rules! visit_expressions {
    ($name:ident $(, $exclusive:tt)?) => {
        impl Query {
            pub fn $name<'a>(
                &'a $($exclusive)? self,
                visit: &mut dyn FnMut(&'a $($exclusive)? Expression),
            ) {
                match &$($exclusive)? *self.body {
                    Body::Select { from, filter, items } => {
                        from.into_iter().for_each(|source| source.$name(visit));
                        filter.into_iter().chain(items).for_each(visit);
                    }
                    Body::Group { input, .. }
                    | Body::Window { input, .. }
                    | Body::Series(input)
                    | Body::Parts(input)
                    | Body::Distinct(input)
                    | Body::Sample { input, .. }
                    | Body::Order { input, .. } => input.$name(visit),
                    Body::Set { operands, .. } => {
                        operands.into_iter().for_each(|operand| operand.$name(visit));
                    }
                    Body::With { tables, input } => {
                        for CommonTable { query, step, .. } in tables {
                            query.$name(visit);
                            step.into_iter().for_each(|step| step.$name(visit));
                        }
                        input.$name(visit);
                    }
                }
            }
        }

        impl FromItem {
            fn $name<'a>(
                &'a $($exclusive)? self,
                visit: &mut dyn FnMut(&'a $($exclusive)? Expression),
            ) {
                match self {
                    FromItem::Table { .. } | FromItem::Common { .. } => {}
                    FromItem::Query { query, .. } => query.$name(visit),
                    FromItem::Joined { first, joins } => {
                        first.$name(visit);
                        for Join { source, condition, .. } in joins {
                            source.$name(visit);
                            condition.into_iter().for_each(&mut *visit);
                        }
                    }
                }
            }
        }
    };
}

visit_expressions!(each_expression);
visit_expressions!(each_expression_mut, mut);

impl Query {
    pub fn new(columns: Vec<Field>, body: Body) -> Self {
        Self { columns, body: Box::new(body), titles: Vec::new() }
    }

    /// A query whose columns have no names.
    pub fn select(from: Vec<FromItem>, filter: Option<Expression>, items: Vec<Expression>) -> Self {
        let field =
            |item: &Expression| Field { name: String::new(), value_type: item.value_type.clone() };
        Self::new(items.iter().map(field).collect(), Body::Select { from, filter, items })
    }

    /// A step whose columns are those of `input`, and then some of these types.
    pub fn extended(
        input: Query,
        added: impl IntoIterator<Item = Type>,
        step: fn(Query) -> Body,
    ) -> Self {
        let added = added.into_iter().map(|value_type| Field { name: String::new(), value_type });
        Self::new(input.columns.iter().cloned().chain(added).collect(), step(input))
    }

    /// The values of `windows`, each with its type, before the columns of `input`.
    pub fn windowed(input: Query, windows: Vec<(Window, Type)>) -> Self {
        let field = |(window, value_type)| (window, Field { name: String::new(), value_type });
        let (windows, mut columns): (Vec<_>, Vec<_>) = windows.into_iter().map(field).unzip();
        columns.extend(input.columns.iter().cloned());
        Self::new(columns, Body::Window { input, windows })
    }

    pub fn named(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        self
    }

    /// Whether the column is the literal NULL, which takes any type.
    pub fn is_null(&self, column: usize) -> bool {
        match &*self.body {
            Body::Select { items, .. } => items.get(column).is_some_and(Expression::is_null),
            Body::Distinct(input)
            | Body::Sample { input, .. }
            | Body::Order { input, .. }
            | Body::With { input, .. } => input.is_null(column),
            Body::Set { operands, .. } => operands.iter().all(|operand| operand.is_null(column)),
            Body::Group { .. } | Body::Window { .. } | Body::Series(_) | Body::Parts(_) => false,
        }
    }

    /// One of which nothing is known.
    pub fn open() -> Self {
        Self::select(Vec::new(), None, vec![Unknown::Columns.into()])
    }

    /// For each column, whether it is unknown, and how.
    pub fn unknowns(&self) -> Vec<Option<Unknown>> {
        let unknown = |item: &Expression| match item.kind {
            ExpressionKind::Unknown(unknown) => Some(unknown),
            _ => None,
        };
        match &*self.body {
            Body::Select { items, .. } => items.iter().map(unknown).collect(),
            Body::Distinct(input)
            | Body::Sample { input, .. }
            | Body::Order { input, .. }
            | Body::With { input, .. } => {
                input.unknowns().into_iter().take(self.columns.len()).collect()
            }
            Body::Set { .. }
            | Body::Group { .. }
            | Body::Window { .. }
            | Body::Series(_)
            | Body::Parts(_) => {
                vec![None; self.columns.len()]
            }
        }
    }

    pub fn has_unknown_column(&self) -> bool {
        self.unknowns().iter().any(Option::is_some)
    }

    /// Whether nobody can tell how many columns it has.
    pub fn is_open(&self) -> bool {
        self.unknowns().contains(&Some(Unknown::Columns))
    }

    /// True only where the query's shape allows no second row.
    pub fn has_one_row_at_most(&self) -> bool {
        match &*self.body {
            Body::Select { from, .. } => match from.as_slice() {
                [] => true,
                [FromItem::Query { query, .. }] => query.has_one_row_at_most(),
                _ => false,
            },
            Body::Group { keys, sets, .. } => *keys == 0 && sets.is_none(),
            Body::Window { input, .. }
            | Body::Distinct(input)
            | Body::Sample { input, .. }
            | Body::Order { input, .. }
            | Body::With { input, .. } => input.has_one_row_at_most(),
            Body::Set { .. } | Body::Series(_) | Body::Parts(_) => false,
        }
    }
}
