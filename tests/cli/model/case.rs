//! One load described as data: its tables, its DML groups and its feed.

/// Numbers are held in thousandths, which is exact for everything that a feed holds.
pub const ONE: i64 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Null,
    Number(i64),
    /// Text, or a date in ISO form.
    Text(String),
}

pub type Row = Vec<Value>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    SmallInt,
    /// DECIMAL(4,2).
    Decimal,
    Date,
    /// VARCHAR(3), or of any length in a table made by DuckDB.
    Varchar,
    /// CHAR(3), or the same as `Varchar` in a table made by DuckDB.
    Char,
}

impl Type {
    pub fn is_number(self) -> bool {
        matches!(self, Self::SmallInt | Self::Decimal)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Varchar | Self::Char)
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub data_type: Type,
    pub not_null: bool,
    pub case_specific: bool,
    pub default: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableKind {
    Set,
    Multiset,
    /// Made by another DuckDB client.
    Foreign,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub kind: TableKind,
    pub columns: Vec<Column>,
    /// Empty when there is none.
    pub primary_index: Vec<usize>,
    pub unique_primary_index: bool,
    pub secondary_indexes: Vec<Vec<usize>>,
    /// Unique indexes are written as PRIMARY KEY and UNIQUE, wherever that is allowed.
    pub as_constraints: bool,
    pub checks: Vec<Comparison>,
    pub rows: Vec<Row>,
}

/// A value for one column, in a statement or a CHECK. A `usize` is the number of a field.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Literal(Value),
    Field(usize),
    /// The field, cast to the column's type.
    Cast(usize),
    Doubled(usize),
    Upper(usize),
    /// Another column of the stored row.
    Column(usize),
    /// `column + :field`.
    Added(usize),
    /// `column || :field`.
    Appended(usize),
    /// `COALESCE(:field, column)`.
    UnlessNull(usize),
    /// `12 / column`.
    Quotient,
    /// `(SELECT :field FROM one)`.
    Selected(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtLeast,
}

#[derive(Clone, Debug)]
pub struct Comparison {
    pub column: usize,
    pub relation: Relation,
    pub term: Term,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Compare(Comparison),
    /// `(column IS NULL OR comparison)`.
    NullOr(Comparison),
    /// A text column is written `COALESCE(column, column)`, which makes a computed key of it.
    Wrapped(Comparison),
}

impl Condition {
    pub fn comparison(&self) -> &Comparison {
        let (Self::Compare(comparison) | Self::NullOr(comparison) | Self::Wrapped(comparison)) =
            self;
        comparison
    }
}

/// Columns and their new values, in written order.
pub type Assignments = Vec<(usize, Term)>;

#[derive(Clone, Debug)]
pub enum Action {
    Insert { values: Assignments },
    Update { set: Assignments, filter: Vec<Condition> },
    Upsert { set: Assignments, filter: Vec<Condition>, values: Assignments },
    Delete { filter: Vec<Condition> },
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub table: usize,
    pub action: Action,
    pub form: Form,
}

/// How a statement is written. All but the first make Pintail run SQL for each record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Simple,
    /// It reads the table `one`, which has one row: with EXISTS, or with INSERT .. SELECT.
    ReadsOne,
    /// An upsert as a MERGE, whose source passes the fields on.
    Merge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Insert,
    Update,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rows {
    Duplicate,
    Missing,
    Extra,
}

/// `MARK DUPLICATE INSERT ROWS` and the like.
#[derive(Clone, Copy, Debug)]
pub struct DmlOption {
    pub mark: bool,
    pub rows: Rows,
    pub verb: Option<Verb>,
}

#[derive(Clone, Debug)]
pub struct Group {
    /// An upsert is alone in its group.
    pub statements: Vec<Statement>,
    pub options: Vec<DmlOption>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Load,
    Update,
    Stream,
    Inserter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Routing {
    EveryGroup,
    /// CASE sends a record to the group that its route names, or to none.
    Case,
    /// The same, with the last group under ELSE.
    CaseElse,
}

#[derive(Clone, Debug)]
pub struct Record {
    /// The first field, which CASE and the SELECT's WHERE look at.
    pub route: usize,
    /// Two for each column: field `f` suits column `f % columns`. An empty one is NULL.
    pub fields: Vec<String>,
}

impl Record {
    pub fn line(&self) -> String {
        format!("{}|{}", self.route, self.fields.join("|"))
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub operator: Operator,
    pub instances: usize,
    pub error_limit: Option<usize>,
    /// All have the same column types.
    pub tables: Vec<Table>,
    pub groups: Vec<Group>,
    pub routing: Routing,
    /// The SELECT's WHERE leaves out the records with this route.
    pub filtered_route: Option<usize>,
    pub records: Vec<Record>,
}
