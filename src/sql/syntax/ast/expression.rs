//! Values and conditions.

use super::{Name, OrderItem, Partition, Query, TableName};
use crate::diagnostic::Span;
use crate::value::{DataType, DatePart, IntervalType, TextRule, TrimSide, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

impl Expression {
    /// The direct operands, in written order. What lies inside a subquery is not among them.
    pub fn children(&self) -> Vec<&Expression> {
        use ExpressionKind as Kind;

        match &self.kind {
            Kind::Literal(_)
            | Kind::Column { .. }
            | Kind::Field(_)
            | Kind::Parameter(_)
            | Kind::Default
            | Kind::Unknown
            | Kind::BuiltIn { .. }
            | Kind::Exists(_)
            | Kind::Subquery(_) => Vec::new(),
            Kind::Row(operands)
            | Kind::Concatenate(operands)
            | Kind::And(operands)
            | Kind::Or(operands) => operands.iter().collect(),
            Kind::Negate(value)
            | Kind::Not(value)
            | Kind::At { value, zone: At::Local | At::Source, .. }
            | Kind::IsNull(value)
            | Kind::Cast { value, .. }
            | Kind::Extract { value, .. }
            | Kind::Member { value, .. }
            | Kind::Duration { period: value, .. }
            | Kind::Translate { value, .. }
            | Kind::Quantified { left: value, set: Set::Query(_), .. } => vec![value],
            Kind::Binary { left, right, .. }
            | Kind::At { value: left, zone: At::Zone(right), .. }
            | Kind::Compare { left, right, .. }
            | Kind::Difference { later: left, earlier: right, .. } => vec![left, right],
            Kind::Quantified { left, set: Set::List(list), .. } => {
                [&**left].into_iter().chain(list).collect()
            }
            Kind::Between { value, low, high } => vec![value, low, high],
            Kind::Like { value, patterns, escape, .. } => {
                let patterns = if let Set::List(list) = patterns { &list[..] } else { &[] };
                [&**value].into_iter().chain(patterns).chain(escape.as_deref()).collect()
            }
            Kind::Case { operand, branches, otherwise } => {
                let branches = branches.iter().flat_map(|(test, value)| [test, value]);
                operand.as_deref().into_iter().chain(branches).chain(otherwise.as_deref()).collect()
            }
            Kind::Trim { character, value, .. } => {
                character.as_deref().into_iter().chain([&**value]).collect()
            }
            Kind::Partition(partition) => {
                let ranges = partition.ranges.iter().flat_map(|it| [&it.start, &it.end, &it.each]);
                partition
                    .value
                    .iter()
                    .chain(ranges.flatten())
                    .chain(&partition.conditions)
                    .collect()
            }
            Kind::Call(call) => {
                let keys = call.window.iter().flat_map(|window| {
                    let order = window.order_by.iter().map(|key| &key.value);
                    window.partition_by.iter().chain(order).chain(&window.reset_when)
                });
                let order = call.order_by.iter().map(|key| &key.value);
                call.arguments.iter().chain(order).chain(keys).collect()
            }
        }
    }
}

/// `NOT IN`, `NOT LIKE`, `NOT BETWEEN` and `IS NOT NULL` are `Not` around the plain form.
#[derive(Clone, Debug, PartialEq)]
pub enum ExpressionKind {
    Literal(Literal),
    Column {
        table: Option<Box<TableName>>,
        name: Name,
    },
    /// `:name`.
    Field(Name),
    /// The statement's nth `?`, from 0.
    Parameter(usize),
    /// In partial text, a column, a field or a literal that holds a placeholder. It may be several.
    Unknown,
    /// The keyword DEFAULT, as a value to insert or assign.
    Default,
    BuiltIn {
        value: BuiltIn,
        precision: Option<u8>,
    },
    /// `(a, b)`, which only IN and its kin accept.
    Row(Vec<Expression>),
    Negate(Box<Expression>),
    Binary {
        operator: BinaryOperator,
        left: Box<Expression>,
        right: Box<Expression>,
    },
    /// Two or more operands, as have `And` and `Or`.
    Concatenate(Vec<Expression>),
    And(Vec<Expression>),
    Or(Vec<Expression>),
    Not(Box<Expression>),
    Compare {
        operator: Comparison,
        left: Box<Expression>,
        right: Box<Expression>,
    },
    /// `x > ALL (..)`. `x IN (..)` is `x = ANY (..)`.
    Quantified {
        operator: Comparison,
        quantifier: Quantifier,
        left: Box<Expression>,
        set: Set,
    },
    IsNull(Box<Expression>),
    Between {
        value: Box<Expression>,
        low: Box<Expression>,
        high: Box<Expression>,
    },
    /// A plain LIKE is `Any` of one pattern. `NOT LIKE ALL` is `Not` around `LIKE ANY`.
    Like {
        value: Box<Expression>,
        quantifier: Quantifier,
        patterns: Set,
        escape: Option<Box<Expression>>,
    },
    Exists(Box<Query>),
    Subquery(Box<Query>),
    Case {
        operand: Option<Box<Expression>>,
        branches: Vec<(Expression, Expression)>,
        otherwise: Option<Box<Expression>>,
    },
    Cast {
        value: Box<Expression>,
        target: Box<TypePhrase>,
        style: CastStyle,
    },
    /// `(later - earlier) DAY(4) TO SECOND`.
    Difference {
        later: Box<Expression>,
        earlier: Box<Expression>,
        interval: IntervalType,
    },
    /// `INTERVAL(p) DAY`.
    Duration {
        period: Box<Expression>,
        interval: IntervalType,
    },
    /// JSON's dot notation. `path` is a JSONPath without its `$`. The first names may be among
    /// those of a `Column`, since only the catalog can tell.
    Member {
        value: Box<Expression>,
        path: String,
    },
    /// `x AT zone`. With `as_date` it is the operand of `CAST(x AS DATE AT zone)`.
    At {
        value: Box<Expression>,
        zone: At,
        as_date: bool,
    },
    Extract {
        part: DatePart,
        value: Box<Expression>,
    },
    Trim {
        side: TrimSide,
        character: Option<Box<Expression>>,
        value: Box<Expression>,
    },
    /// `TRANSLATE(x USING a_TO_b [WITH ERROR])`, or TRANSLATE_CHK if `check`.
    Translate {
        value: Box<Expression>,
        mapping: Name,
        with_error: bool,
        check: bool,
    },
    Call(Box<Call>),
    /// RANGE_N or CASE_N.
    Partition(Box<Partition>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    /// Unsigned, as written: `7`, `.50`, `1.5E-3`. A hexadecimal integer arrives in decimal.
    Number(String),
    Text(String),
    Bytes(Vec<u8>),
    Date(String),
    Time(String),
    Timestamp(String),
    /// A sign written before the quotes is moved into `text`. The precisions fit the text.
    Interval {
        text: String,
        interval: IntervalType,
    },
}

/// A keyword that acts as a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    /// CURRENT_DATE or DATE.
    Date,
    /// The bare keyword TIME.
    Time,
    CurrentTime,
    CurrentTimestamp,
    /// USER or CURRENT_USER.
    User,
    Database,
    Session,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    /// P_INTERSECT, LDIFF and RDIFF.
    Intersect,
    LeftDifference,
    RightDifference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Any,
    All,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Set {
    List(Vec<Expression>),
    Query(Box<Query>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastStyle {
    Cast,
    TryCast,
    /// `x (DATE, FORMAT '..')`, `x (TITLE '..')`, `x (NAMED n)`.
    Postfix,
}

/// A data type and its attributes, any of which may be left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypePhrase {
    pub data: Option<DataType>,
    pub format: Option<String>,
    pub case_specific: Option<bool>,
    pub uppercase: bool,
    /// Whether a stated character set is LATIN.
    pub latin: Option<bool>,
    pub title: Option<String>,
    pub named: Option<Name>,
    pub span: Span,
}

impl TypePhrase {
    /// The type that this phrase gives a value of type `base`. A new data type drops the FORMAT.
    pub fn applied_to(&self, base: &Type) -> Type {
        let base = match &self.data {
            Some(data) => Type { rule: base.rule, ..Type::from(data.clone()) },
            None => base.clone(),
        };
        Type {
            format: self.format.clone().or(base.format),
            rule: match self.case_specific {
                Some(true) => TextRule::CaseSpecific,
                Some(false) => TextRule::CaseBlind,
                None => base.rule,
            },
            uppercase: self.uppercase || base.uppercase,
            latin: self.latin.unwrap_or(base.latin),
            for_lake: false,
            data: base.data,
        }
    }
}

/// The window functions from before OVER, and how many arguments come before their sort keys.
pub const OLD_WINDOW_FUNCTIONS: [(&str, usize); 6] =
    [("CSUM", 1), ("MSUM", 2), ("MAVG", 2), ("MDIFF", 2), ("QUANTILE", 1), ("RANK", 0)];

/// A function by name.
///
/// `SUBSTRING(x FROM a FOR n)` has the arguments x, a, n, and `POSITION(t IN s)` has t, s.
/// A period predicate such as `p OVERLAPS q` is a call too.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub database: Option<Name>,
    pub name: Name,
    /// Empty for `COUNT(*)`.
    pub arguments: Vec<Expression>,
    /// Of WITHIN GROUP, of XMLAGG, or the sort keys of one of `OLD_WINDOW_FUNCTIONS`.
    pub order_by: Vec<OrderItem>,
    pub distinct: bool,
    pub ignore_nulls: bool,
    pub window: Option<Window>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    pub partition_by: Vec<Expression>,
    pub order_by: Vec<OrderItem>,
    pub ties: Option<Ties>,
    pub reset_when: Option<Expression>,
    pub frame: Option<Frame>,
}

/// The rank that RANK gives to equal rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ties {
    Low,
    High,
    Average,
    Dense,
}

/// A ROWS clause. Without BETWEEN it ends at the current row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub start: FrameBound,
    pub end: FrameBound,
}

/// A missing count is UNBOUNDED.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameBound {
    Preceding(Option<u64>),
    CurrentRow,
    Following(Option<u64>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum At {
    Local,
    /// The value's own offset.
    Source,
    Zone(Box<Expression>),
}
