//! Typed values and conditions.

use std::iter;

use super::{Comparison, Quantifier, Query};
use crate::value::{Conversion, DataType, Operation, TextRule, Type, Value};

/// A field of a record, or a column of a query's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub value_type: Type,
}

/// One use of a table or a query as a source of rows. The number is unique in its statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation(pub usize);

impl Relation {
    /// The row that a CHECK judges.
    pub const CHECKED: Relation = Relation(0);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub value_type: Type,
}

/// IN lists, BETWEEN, NULLIF, DECODE and simple CASE are lowered to these.
#[derive(Clone, Debug, PartialEq)]
pub enum ExpressionKind {
    Literal(Value<'static>),
    /// A value that each run of the statement supplies, such as a field of the record.
    Parameter(usize),
    /// The clock, in the expression's type. It holds the time at which it was last read.
    Now(Value<'static>),
    /// In a `RowChange` or a CHECK, always a column of the one table.
    Column {
        relation: Relation,
        index: usize,
    },
    Convert(Box<Expression>, Conversion),
    /// A conversion that gives NULL where it fails.
    TryConvert(Box<Expression>, Conversion),
    Call(Operation, Vec<Expression>),
    Compare {
        operator: Comparison,
        left: Box<Expression>,
        right: Box<Expression>,
        rule: TextRule,
    },
    And(Vec<Expression>),
    Or(Vec<Expression>),
    Not(Box<Expression>),
    IsNull(Box<Expression>),
    Case {
        branches: Vec<(Expression, Expression)>,
        otherwise: Box<Expression>,
    },
    Coalesce(Vec<Expression>),
    /// Which stored row this is. Never in a `RowChange`.
    RowId(Relation),
    /// Never in a `RowChange`.
    Subquery(Box<Subquery>),
    /// Stands for a mistake, or for what nobody can see. Its type means nothing, and whatever is
    /// computed from it is unknown too, without a second complaint. It never leaves the binder.
    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    Value,
    /// Any number of values with any names, such as the `*` of a table that nobody can see.
    Columns,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subquery {
    pub query: Query,
    pub test: SubqueryTest,
    /// What `SubqueryTest::Quantified` compares, one for each column of the query.
    pub operands: Vec<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubqueryTest {
    /// The value of the only row, or NULL if there is none.
    Value,
    Exists,
    Quantified(Comparison, Quantifier),
}

/// The operands of an expression, by shared or by exclusive reference.
macro_rules! operands {
    ($kind:expr, $iter:ident, $($borrow:tt)+) => {
        match $kind {
            ExpressionKind::Literal(_)
            | ExpressionKind::Parameter(_)
            | ExpressionKind::Now(_)
            | ExpressionKind::Unknown(_)
            | ExpressionKind::Column { .. }
            | ExpressionKind::RowId(_) => Vec::new(),
            ExpressionKind::Convert(operand, _)
            | ExpressionKind::TryConvert(operand, _)
            | ExpressionKind::Not(operand)
            | ExpressionKind::IsNull(operand) => vec![$($borrow)+ **operand],
            ExpressionKind::Compare { left, right, .. } => {
                vec![$($borrow)+ **left, $($borrow)+ **right]
            }
            ExpressionKind::Call(_, operands)
            | ExpressionKind::And(operands)
            | ExpressionKind::Or(operands)
            | ExpressionKind::Coalesce(operands) => operands.$iter().collect(),
            ExpressionKind::Case { branches, otherwise } => branches
                .$iter()
                .flat_map(|(condition, value)| [condition, value])
                .chain(iter::once($($borrow)+ **otherwise))
                .collect(),
            ExpressionKind::Subquery(subquery) => subquery.operands.$iter().collect(),
        }
    };
}

impl From<Unknown> for Expression {
    fn from(unknown: Unknown) -> Self {
        Self::new(ExpressionKind::Unknown(unknown), DataType::Integer)
    }
}

impl Expression {
    pub fn new(kind: ExpressionKind, value_type: impl Into<Type>) -> Self {
        Self { kind, value_type: value_type.into() }
    }

    /// Each once, in written order.
    pub fn columns_read(&self) -> Vec<usize> {
        let mut columns = Vec::new();
        self.walk(&mut |part| match part.kind {
            ExpressionKind::Column { index, .. } if !columns.contains(&index) => {
                columns.push(index)
            }
            _ => {}
        });
        columns
    }

    pub fn literal(value: Value<'static>, value_type: impl Into<Type>) -> Self {
        Self::new(ExpressionKind::Literal(value), value_type)
    }

    pub fn column(relation: Relation, index: usize, value_type: impl Into<Type>) -> Self {
        Self::new(ExpressionKind::Column { relation, index }, value_type)
    }

    pub fn condition(kind: ExpressionKind) -> Self {
        Self::new(kind, DataType::Boolean)
    }

    pub fn unknown() -> Self {
        Unknown::Value.into()
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, ExpressionKind::Unknown(_))
    }

    pub fn is_unknown_columns(&self) -> bool {
        matches!(self.kind, ExpressionKind::Unknown(Unknown::Columns))
    }

    pub fn holds_unknown(&self) -> bool {
        self.any(|kind| matches!(kind, ExpressionKind::Unknown(_)))
    }

    /// The condition that all of `conditions` hold, if there are any.
    pub fn all(conditions: impl IntoIterator<Item = Expression>) -> Option<Self> {
        let mut flat = Vec::new();
        for condition in conditions {
            match condition.kind {
                ExpressionKind::And(operands) => flat.extend(operands),
                _ => flat.push(condition),
            }
        }
        if flat.len() > 1 { Some(Self::condition(ExpressionKind::And(flat))) } else { flat.pop() }
    }

    /// The operands of an AND, or else the condition itself.
    pub fn conjuncts(&self) -> &[Expression] {
        match &self.kind {
            ExpressionKind::And(operands) => operands,
            _ => std::slice::from_ref(self),
        }
    }

    /// The direct operands, in written order. What lies inside a subquery is not among them.
    pub fn children(&self) -> Vec<&Expression> {
        operands!(&self.kind, iter, &)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expression> {
        operands!(&mut self.kind, iter_mut, &mut)
    }

    /// Visits this expression and all below it, parents first, those in subqueries included.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expression)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
        if let ExpressionKind::Subquery(subquery) = &self.kind {
            subquery.query.each_expression(&mut |inner| inner.walk(visit));
        }
    }

    /// Replaces each outermost part for which `replacement` has one, in subqueries too.
    pub fn substitute(
        &mut self,
        replacement: &mut dyn FnMut(&Expression) -> Option<ExpressionKind>,
    ) {
        if let Some(kind) = replacement(self) {
            self.kind = kind;
            return;
        }
        self.children_mut().into_iter().for_each(|child| child.substitute(replacement));
        if let ExpressionKind::Subquery(subquery) = &mut self.kind {
            subquery.query.each_expression_mut(&mut |inner| inner.substitute(replacement));
        }
    }

    /// Whether `test` holds for this expression or one below it.
    pub fn any(&self, test: impl Fn(&ExpressionKind) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |expression| found = found || test(&expression.kind));
        found
    }

    pub fn reads_column(&self) -> bool {
        self.any(|kind| matches!(kind, ExpressionKind::Column { .. } | ExpressionKind::RowId(_)))
    }

    pub fn reads_parameter(&self) -> bool {
        self.any(|kind| matches!(kind, ExpressionKind::Parameter(_)))
    }

    pub fn reads_clock(&self) -> bool {
        self.any(|kind| match kind {
            ExpressionKind::Convert(operand, conversion)
            | ExpressionKind::TryConvert(operand, conversion) => {
                adds_today(&operand.value_type.data, &conversion.result_type().data)
            }
            other => matches!(other, ExpressionKind::Now(_)),
        })
    }

    /// Whether one run of the statement gives it the same value in every row.
    pub fn is_uniform(&self) -> bool {
        match &self.kind {
            ExpressionKind::Column { .. }
            | ExpressionKind::RowId(_)
            | ExpressionKind::Subquery(_) => false,
            ExpressionKind::Call(operation, _) if operation.is_volatile() => false,
            _ => self.children().into_iter().all(Expression::is_uniform),
        }
    }

    pub fn reads(&self, wanted: Relation) -> bool {
        self.any(
            |kind| matches!(kind, ExpressionKind::Column { relation, .. } if *relation == wanted),
        )
    }

    pub fn has_subquery(&self) -> bool {
        self.any(|kind| matches!(kind, ExpressionKind::Subquery(_)))
    }

    /// The value of a literal such as `3`.
    pub fn whole_number(&self) -> Option<u64> {
        let ExpressionKind::Literal(Value::Integer(integer)) = self.kind else { return None };
        integer.try_into().ok()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, ExpressionKind::Literal(Value::Null))
    }
}

/// Whether a conversion between these types takes the date from the clock.
pub fn adds_today(from: &DataType, to: &DataType) -> bool {
    matches!((from, to), (DataType::Time { .. }, DataType::Timestamp { .. }))
}
