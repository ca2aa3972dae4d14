//! Macros, procedures and functions, and the statements that use them.

use super::{Expression, Name, Procedure, Statement, TableName};
use crate::sql::catalog::{DeclaredParameter, DeclaredRoutine, RoutineKind};
use crate::value::{DataType, Type};

/// EXEC or CALL.
#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub kind: RoutineKind,
    pub name: TableName,
    /// All of them are named, or none.
    pub arguments: Vec<Argument>,
    /// `EXEC m INSERT` and its kin, whose arguments are the fields of the record.
    pub takes_record: bool,
    /// `EXEC m UPSERT`.
    pub is_upsert: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    /// Missing from an empty place of the list.
    pub value: Option<Expression>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RoutineChange {
    Create(Box<Routine>),
    Drop(RoutineName),
    Rename(RoutineName, TableName),
    Comment(RoutineName, String),
    /// ALTER PROCEDURE .. COMPILE, which has nothing to do.
    Compile(RoutineName),
}

/// What a statement about a stored routine calls it.
#[derive(Clone, Debug, PartialEq)]
pub struct RoutineName {
    pub kind: RoutineKind,
    pub name: TableName,
    /// SPECIFIC FUNCTION.
    pub is_specific: bool,
    /// The types of a function's parameters.
    pub signature: Option<Vec<DataType>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Routine {
    pub name: TableName,
    pub replace: bool,
    pub parameters: Vec<DeclaredParameter>,
    pub body: RoutineBody,
    /// The statement as it is stored, which is without passwords.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RoutineBody {
    Macro(Vec<Statement>),
    Procedure(Procedure),
    Function(Function),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub result: Type,
    pub value: Expression,
    pub specific: Option<Name>,
    /// RETURNS NULL ON NULL INPUT.
    pub is_strict: bool,
}

impl Routine {
    pub fn kind(&self) -> RoutineKind {
        match self.body {
            RoutineBody::Macro(_) => RoutineKind::Macro,
            RoutineBody::Procedure(_) => RoutineKind::Procedure,
            RoutineBody::Function(_) => RoutineKind::Function,
        }
    }

    /// As a session with this default database would store it.
    pub fn declared(&self, default_database: &str) -> DeclaredRoutine {
        let function = if let RoutineBody::Function(it) = &self.body { Some(it) } else { None };
        DeclaredRoutine {
            kind: self.kind(),
            definition: self.text.clone(),
            default_database: default_database.to_owned(),
            parameters: self.parameters.clone(),
            result: function.map(|it| it.result.clone()),
            specific: function.and_then(|it| Some(it.specific.as_ref()?.text.clone())),
            comment: None,
        }
    }

    /// The SQL statements of its body.
    pub fn statements(&self) -> Vec<&Statement> {
        match &self.body {
            RoutineBody::Macro(statements) => statements.iter().collect(),
            RoutineBody::Procedure(procedure) => procedure.statements(),
            RoutineBody::Function(_) => Vec::new(),
        }
    }
}
