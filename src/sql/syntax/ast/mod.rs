//! Teradata SQL as written. Nothing here is resolved against a catalog.
//!
//! Parentheses, abbreviations and clauses that only concern storage leave no trace. The parser
//! bounds the depth of every tree, so later stages may recurse over it.

mod change;
mod definition;
mod expression;
mod partition;
mod procedure;
mod query;
mod reshape;
mod routine;
mod visit;

pub use change::{
    Abort, Assignment, Delete, Insert, InsertSource, Merge, MergeAction, MergeClause, Update,
};
pub use definition::{
    Alteration, ColumnDefault, ColumnDefinition, CommentTarget, Constraint, ConstraintKind,
    CreateTable, CreateView, Definition, Identity, Index, Inquiry, Lifetime, PrimaryIndex,
    TableSource, ViewKind,
};
pub use expression::{
    At, BinaryOperator, BuiltIn, Call, CastStyle, Comparison, Expression, ExpressionKind, Frame,
    FrameBound, Literal, OLD_WINDOW_FUNCTIONS, Quantifier, Set, Ties, TypePhrase, Window,
};
pub use partition::{OutsideRows, Partition, Partitioning, Range, RangeChange};
pub use procedure::{
    Block, Choice, Class, Condition, Cursor, CursorSource, Handled, Handler, Instruction,
    InstructionKind, Item, Local, Loop, Procedure, Recipient, Security, Target,
};
pub use query::{
    Alias, CommonTable, FromItem, Grouping, Join, JoinKind, OrderItem, Query, QueryBody, Sample,
    Select, SelectItem, SetOperand, SetOperator, Top,
};
pub use reshape::{Expand, Normalize, Pivot, Producer, Stratum, TableFunction, Unpivot};
pub use routine::{
    Argument, Function, Invocation, Routine, RoutineBody, RoutineChange, RoutineName,
};
pub use visit::Node;

use crate::diagnostic::Span;
use crate::sql::{catalog, holds_placeholder};
use crate::value::Zone;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    /// The statement as written, without its semicolon.
    pub text: String,
    pub span: Span,
}

impl Statement {
    /// The macro, procedure or function that it makes.
    pub fn routine(&self) -> Option<&Routine> {
        let StatementKind::Definition(definition) = &self.kind else { return None };
        if let Definition::Routine(RoutineChange::Create(routine)) = &**definition {
            Some(routine)
        } else {
            None
        }
    }

    pub fn only_reads(&self) -> bool {
        use StatementKind::{Abort, Query, Session, Show};
        matches!(self.kind, Query(_) | Session(_) | Show(_) | Abort(_))
    }

    /// Whether it works on rows, and so is one for `bind::statement`.
    pub fn takes_parameters(&self) -> bool {
        use StatementKind::{Abort, Delete, Insert, Merge, Query, Update};
        matches!(self.kind, Query(_) | Insert(_) | Update(_) | Delete(_) | Merge(_) | Abort(_))
    }
}

/// A LOCKING prefix has no effect and is dropped.
#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Query(Box<Query>),
    Insert(Box<Insert>),
    Update(Box<Update>),
    Delete(Box<Delete>),
    Merge(Box<Merge>),
    Abort(Box<Abort>),
    Definition(Box<Definition>),
    Session(SessionStatement),
    /// EXEC or CALL.
    Invoke(Box<Invocation>),
    /// SHOW, HELP or EXPLAIN, which return rows.
    Show(Inquiry),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SessionStatement {
    /// `DATABASE d`, or `SET SESSION DATABASE d`.
    Database(Name),
    /// `SET SESSION DATEFORM`: ANSIDATE, or else INTEGERDATE.
    DateForm { ansi: bool },
    /// `SET TIME ZONE`. LOCAL and USER name none.
    TimeZone(Option<Zone>),
    /// `BT`.
    Begin,
    /// `ET` or `COMMIT`.
    End,
    /// `ROLLBACK` or `ABORT`, with no message and no condition.
    Rollback,
}

/// A field of the record that a request's USING clause describes.
#[derive(Clone, Debug, PartialEq)]
pub struct UsingField {
    pub name: Name,
    pub value_type: crate::value::Type,
    /// The record names a file that holds the value.
    pub by_name: bool,
}

/// An identifier, with its quotes removed and its case kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    pub fn is(&self, other: &str) -> bool {
        self.text.eq_ignore_ascii_case(other)
    }

    pub fn is_unknown(&self) -> bool {
        holds_placeholder(&self.text)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableName {
    pub database: Option<Name>,
    pub name: Name,
}

impl TableName {
    pub fn span(&self) -> Span {
        self.database.as_ref().map_or(self.name.span, |database| database.span.to(self.name.span))
    }

    pub fn resolve(&self, default_database: &str) -> catalog::TableName {
        let database = self.database.as_ref().map_or(default_database, |name| &name.text);
        catalog::TableName::new(database, &self.name.text)
    }
}
