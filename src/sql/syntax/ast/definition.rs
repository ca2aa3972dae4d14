//! Statements that define objects.

use super::{
    Expression, Name, OutsideRows, Partitioning, Query, RangeChange, RoutineChange, RoutineName,
    Statement, TableName, TypePhrase,
};
use crate::diagnostic::Span;
use crate::sql::catalog::{DeclaredDatabase, TableKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    CreateTable(Box<CreateTable>),
    AlterTable {
        table: TableName,
        alterations: Vec<Alteration>,
    },
    DropTable(TableName),
    /// DROP TEMPORARY TABLE, which leaves the definition.
    DropTemporary(TableName),
    /// Without a name it is ET_ and that of `table`.
    CreateErrorTable {
        name: Option<TableName>,
        table: TableName,
    },
    /// Of this table.
    DropErrorTable(TableName),
    RenameTable {
        from: TableName,
        to: TableName,
    },
    CreateView(CreateView),
    DropView(TableName),
    RenameView {
        from: TableName,
        to: TableName,
    },
    CreateIndex {
        table: TableName,
        indexes: Vec<Index>,
    },
    /// The index is picked by its name, or else by its columns.
    DropIndex {
        table: TableName,
        name: Option<Name>,
        columns: Vec<Name>,
    },
    /// CREATE DATABASE or CREATE USER.
    CreateDatabase(Name, DeclaredDatabase),
    DropDatabase(Name),
    /// DELETE DATABASE, which drops everything in it.
    EmptyDatabase(Name),
    Comment {
        target: CommentTarget,
        text: String,
    },
    Routine(RoutineChange),
    /// RELEASE MLOAD.
    ReleaseLoad(TableName),
    /// Statistics, rights, query bands and the like. The table must exist.
    NoEffect {
        table: Option<TableName>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateTable {
    pub name: TableName,
    pub kind: Option<TableKind>,
    pub lifetime: Lifetime,
    /// With a `source`, these may lack data types.
    pub columns: Vec<ColumnDefinition>,
    /// Those written on a column are here too, in written order.
    pub constraints: Vec<Constraint>,
    pub primary_index: Option<PrimaryIndex>,
    pub indexes: Vec<Index>,
    pub partitioning: Option<Partitioning>,
    pub source: Option<TableSource>,
    pub with_data: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Permanent,
    /// The table lasts as long as the session.
    Volatile {
        preserve_rows: bool,
    },
    /// The definition stays, and the rows last as long as the session.
    GlobalTemporary {
        preserve_rows: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableSource {
    Table(TableName),
    Query(Box<Query>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnDefinition {
    pub name: Name,
    pub phrase: TypePhrase,
    /// NOT NULL, or NULL, if either is written.
    pub not_null: Option<bool>,
    pub default: Option<ColumnDefault>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnDefault {
    Value {
        value: Expression,
        text: String,
    },
    /// WITH DEFAULT: zero, blank or now.
    OfType,
    Identity(Identity),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    pub always: bool,
    pub start: Option<i64>,
    pub increment: Option<i64>,
    pub minimum: Option<i64>,
    pub maximum: Option<i64>,
    pub cycle: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub name: Option<Name>,
    pub kind: ConstraintKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConstraintKind {
    PrimaryKey(Vec<Name>),
    Unique(Vec<Name>),
    Check {
        condition: Expression,
        text: String,
    },
    /// With no `parent_columns`, the parent's primary key is meant.
    ForeignKey {
        columns: Vec<Name>,
        parent: TableName,
        parent_columns: Vec<Name>,
        enforced: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum PrimaryIndex {
    /// NO PRIMARY INDEX.
    None,
    On(Index),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Index {
    pub name: Option<Name>,
    pub unique: bool,
    pub columns: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Alteration {
    /// Adds the column, or changes the attributes of an existing one.
    AddColumn(ColumnDefinition),
    DropColumn(Name),
    RenameColumn {
        from: Name,
        to: Name,
    },
    AddConstraint(Constraint),
    DropConstraint(Name),
    /// MODIFY PRIMARY INDEX. What it leaves unsaid stays as it is.
    PrimaryIndex {
        name: Option<Name>,
        unique: Option<bool>,
        columns: Vec<Name>,
    },
    NoPrimaryIndex,
    Partitioning(Partitioning),
    Ranges(RangeChange),
    ToCurrent,
    OutsideRows(OutsideRows),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CreateView {
    pub name: TableName,
    /// REPLACE VIEW.
    pub replace: bool,
    /// Empty unless the columns are renamed.
    pub columns: Vec<Name>,
    /// CREATE RECURSIVE VIEW arrives as a query with a recursive WITH.
    pub query: Box<Query>,
    pub kind: ViewKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewKind {
    Plain,
    /// WITH CHECK OPTION.
    Checked,
    /// A join or hash index. It cannot be read, so its name is all that matters.
    Index,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CommentTarget {
    Database(Name),
    /// A table or a view.
    Table(TableName),
    Column {
        table: TableName,
        column: Name,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Inquiry {
    /// SHOW TABLE or SHOW VIEW, which returns the statement that would create the object.
    Text(TableName),
    /// SHOW with a query, which does that for each table and view that it names.
    Texts(Box<Query>),
    /// SHOW STATISTICS.
    Collection(TableName),
    /// EXPLAIN.
    Plan(Box<Statement>),
    /// COMMENT without a text.
    Comment(CommentTarget),
    /// HELP TABLE or HELP VIEW.
    Table(TableName),
    /// Each table, and one of its columns or else all.
    Columns(Vec<(TableName, Option<Name>)>),
    Database(Name),
    VolatileTables,
    Indexes(TableName),
    Statistics(TableName),
    /// SHOW MACRO, PROCEDURE or FUNCTION.
    RoutineText(RoutineName),
    /// HELP for one of those.
    Parameters(RoutineName),
    Session,
}

impl Inquiry {
    /// The tables and views that it asks about.
    pub fn tables(&self) -> Vec<&TableName> {
        match self {
            Self::Text(name)
            | Self::Table(name)
            | Self::Indexes(name)
            | Self::Statistics(name)
            | Self::Collection(name) => {
                vec![name]
            }
            Self::Columns(columns) => columns.iter().map(|(table, _)| table).collect(),
            Self::Comment(
                CommentTarget::Table(name) | CommentTarget::Column { table: name, .. },
            ) => vec![name],
            _ => Vec::new(),
        }
    }

    pub fn is_text(&self) -> bool {
        matches!(
            self,
            Self::Text(_)
                | Self::RoutineText(_)
                | Self::Texts(_)
                | Self::Plan(_)
                | Self::Collection(_)
        )
    }
}
