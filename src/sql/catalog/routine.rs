//! What is stored of a macro, a procedure or a function.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Declaration, DeclaredColumn, DeclaredDefault, Facts, TableKind, TableName, merged};
use crate::value::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoutineKind {
    Macro,
    Procedure,
    Function,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeclaredRoutine {
    pub kind: RoutineKind,
    /// The statement that made it, which is parsed again wherever it is used.
    pub definition: String,
    /// Of the session that made it.
    pub default_database: String,
    pub parameters: Vec<DeclaredParameter>,
    /// Of a function.
    pub result: Option<Type>,
    /// What tells a function from the others of its name.
    pub specific: Option<String>,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeclaredParameter {
    pub name: String,
    #[serde(rename = "type")]
    pub value_type: Type,
    pub direction: Direction,
    /// Teradata text.
    pub default: Option<String>,
    pub not_null: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Debug)]
pub enum RoutineLookup {
    /// Never empty. Only functions share a name.
    Found(Arc<[DeclaredRoutine]>),
    Missing,
    Unknown,
}

impl fmt::Display for RoutineKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Macro => "macro",
            Self::Procedure => "procedure",
            Self::Function => "function",
        })
    }
}

impl DeclaredRoutine {
    /// The name that the dictionary lists it by.
    pub fn specific_name<'a>(&'a self, name: &'a TableName) -> &'a str {
        self.specific.as_deref().unwrap_or(&name.name)
    }

    /// Its row of DBC.Tables and of DBC.Functions.
    pub fn facts(&self, name: &TableName) -> Json {
        let specific = self.specific_name(name);
        let kind = match self.kind {
            RoutineKind::Macro => "M",
            RoutineKind::Procedure => "P",
            RoutineKind::Function => "F",
        };
        json!({
            "DatabaseName": name.database, "TableName": specific, "Version": 1, "LineNo": 1,
            "TableKind": kind, "ProtectionType": "N", "JournalFlag": "NN", "QueueFlag": "N",
            "CommitOpt": "N", "TransLog": "Y", "CheckOpt": "Y", "ParentCount": 0, "ChildCount": 0,
            "RequestText": format!("{};", self.definition), "CommentString": self.comment,
            "FunctionName": name.name, "SpecificName": specific, "FunctionType": "F",
            "NumParameters": self.parameters.len(), "SrcFileLanguage": "S",
        })
    }

    /// Its rows of DBC.Columns, and of HELP.
    pub fn parameter_facts(&self, name: &TableName) -> Vec<Json> {
        let parameters = self.parameters.iter().map(|it| {
            let default = it.default.clone().map(DeclaredDefault::Value);
            let plain = DeclaredColumn::new(&it.name, it.value_type.clone());
            let direction = match it.direction {
                Direction::In => "I",
                Direction::Out => "O",
                Direction::InOut => "B",
            };
            (DeclaredColumn { default, not_null: it.not_null, ..plain }, direction)
        });
        let result = self.result.clone().map(|it| (DeclaredColumn::new("RETURN0", it), "O"));
        let (columns, directions): (Vec<_>, Vec<_>) = parameters.chain(result).unzip();
        let declaration = &Declaration::new(TableKind::Multiset, columns);
        let name = &TableName::new(&name.database, self.specific_name(name));
        let rows = Facts { name, declaration, comments: &[] }.columns().into_iter();
        let directed = |(row, direction)| match self.kind {
            RoutineKind::Macro => row,
            _ => merged(row, json!({"SPParameterType": direction})),
        };
        rows.zip(directions).map(directed).collect()
    }
}
