//! The procedure language. Labels, cursors and conditions are resolved already; variables are not.

use super::{Expression, Name, Statement, TableName};
use crate::diagnostic::Span;
use crate::value::Type;

#[derive(Clone, Debug, PartialEq)]
pub struct Procedure {
    pub body: Instruction,
    /// Instructions name them by their place here.
    pub cursors: Vec<Cursor>,
    pub security: Security,
}

/// SQL SECURITY, which says whose default database the body has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Security {
    /// CREATOR, or DEFINER.
    Creator,
    Invoker,
    Owner,
}

/// A statement of a procedure.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub kind: InstructionKind,
    pub span: Span,
}

/// Labels and the names of prepared statements are in upper case.
#[derive(Clone, Debug, PartialEq)]
pub enum InstructionKind {
    Block(Block),
    /// IF or CASE.
    Choice(Choice),
    /// LOOP, WHILE or REPEAT.
    Loop(Box<Loop>),
    For {
        label: Option<String>,
        row: Name,
        cursor: usize,
        body: Vec<Instruction>,
    },
    Leave(String),
    Iterate(String),
    Set(Target, Expression),
    /// One statement, or those between BEGIN REQUEST and END REQUEST.
    Request(Vec<Statement>),
    SelectInto(Statement, Vec<Target>),
    /// An UPDATE or a DELETE, without its WHERE CURRENT OF.
    Positioned {
        statement: Statement,
        cursor: usize,
    },
    /// OPEN, or ALLOCATE.
    Open {
        cursor: usize,
        using: Vec<Expression>,
    },
    Fetch {
        cursor: usize,
        is_first: bool,
        targets: Vec<Target>,
    },
    Close(usize),
    Prepare(String, Expression),
    Execute {
        name: String,
        using: Vec<Expression>,
    },
    Deallocate(String),
    /// EXECUTE IMMEDIATE, or a call of DBC.SysExecSQL.
    Immediate(Expression),
    /// Only RESIGNAL may lack a condition.
    Signal {
        condition: Option<Condition>,
        items: Vec<(Item, Expression)>,
        is_resignal: bool,
    },
    /// `number` follows EXCEPTION.
    Diagnostics {
        number: Option<Expression>,
        items: Vec<(Target, Item)>,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub label: Option<String>,
    pub variables: Vec<Local>,
    pub cursors: Vec<usize>,
    pub handlers: Vec<Handler>,
    pub body: Vec<Instruction>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Name,
    pub value_type: Type,
    pub initial: Option<Expression>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The value after CASE. The branches read it as the variable `Choice::OPERAND`.
    pub operand: Option<Expression>,
    pub branches: Vec<(Expression, Vec<Instruction>)>,
    /// Missing from a CASE with no ELSE, which fails if no branch is taken.
    pub otherwise: Option<Vec<Instruction>>,
}

impl Choice {
    pub const OPERAND: &str = "CASE value";
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub label: Option<String>,
    pub while_true: Option<Expression>,
    pub until: Option<Expression>,
    pub body: Vec<Instruction>,
}

/// A variable that is given a value, perhaps after the label of its block.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub owner: Option<Name>,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cursor {
    pub name: String,
    pub source: CursorSource,
    /// Who gets its rows, if it is open when the procedure ends.
    pub recipient: Option<Recipient>,
    /// Whether a WHERE CURRENT OF names it.
    pub is_positioned: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CursorSource {
    Query(Statement),
    Prepared(String),
    /// The result sets of a procedure that has been called.
    Results(TableName),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipient {
    Caller,
    Client,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Handler {
    /// EXIT, or else CONTINUE.
    pub exits: bool,
    pub handles: Vec<Handled>,
    pub action: Instruction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Handled {
    Specific(Condition),
    Class(Class),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Exception,
    Warning,
    NotFound,
}

/// It has a name, an SQLSTATE, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub name: Option<String>,
    pub state: Option<String>,
}

/// What SIGNAL sets and GET DIAGNOSTICS reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    MessageText,
    MessageLength,
    State,
    Identifier,
    ConditionNumber,
    ClassOrigin,
    SubclassOrigin,
    RowCount,
    Number,
    More,
    TransactionActive,
}

impl Procedure {
    pub(super) fn statements(&self) -> Vec<&Statement> {
        let queries = self.cursors.iter().filter_map(|cursor| match &cursor.source {
            CursorSource::Query(query) => Some(query),
            _ => None,
        });
        let others = self.body.walk().flat_map(|it| match &it.kind {
            InstructionKind::Request(statements) => statements.as_slice(),
            InstructionKind::SelectInto(statement, _)
            | InstructionKind::Positioned { statement, .. } => std::slice::from_ref(statement),
            _ => &[],
        });
        queries.chain(others).collect()
    }
}

impl Instruction {
    /// It and all inside it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &Instruction> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    fn children(&self) -> Vec<&Instruction> {
        match &self.kind {
            InstructionKind::Block(block) => {
                block.handlers.iter().map(|it| &it.action).chain(&block.body).collect()
            }
            InstructionKind::Choice(Choice { branches, otherwise, .. }) => {
                branches.iter().map(|(_, body)| body).chain(otherwise).flatten().collect()
            }
            InstructionKind::Loop(repeated) => repeated.body.iter().collect(),
            InstructionKind::For { body, .. } => body.iter().collect(),
            _ => Vec::new(),
        }
    }
}
