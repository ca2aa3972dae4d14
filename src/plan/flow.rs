//! Records on their way from producers to receivers, before any table is seen.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;

use super::{ExportQuery, FileSink, FileSource, Layout, Load, Named, Operator, QueryKind};
use crate::diagnostic::Span;
use crate::record::{Encoding, Field};
use crate::sql::syntax::ast::{Expression, ExpressionKind, Name, Query};

#[derive(Clone, Debug)]
pub struct Flow {
    /// Read one after another, as the branches of UNION ALL are.
    pub producers: Vec<Producer>,
    pub receivers: Vec<Receiver>,
    pub complete: bool,
}

#[derive(Clone, Debug)]
pub struct Producer {
    pub operator: Operator,
    pub input: Input,
    pub schema: Schema,
    /// The set that the script names, unless that is ASCII. It widens a generated schema's CHARs.
    pub character_set: Option<Encoding>,
    /// Empty for all the fields of the schema.
    pub items: Vec<Item>,
    pub condition: Option<Formula>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Input {
    Files(Box<FileSource>),
    Queries(Queries),
    /// Only in a partial job.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Queries {
    pub kind: QueryKind,
    /// Each with its text.
    pub queries: Vec<(Query, String)>,
    /// Of rows, over all the queries.
    pub limit: Option<NonZeroU64>,
    /// Whether a value that becomes text is laid out by its FORMAT.
    pub formatted: bool,
    /// FastExport's additions.
    pub export: Option<Box<ExportQuery>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Schema {
    Written(Arc<[Field]>),
    Layout(Arc<Layout>),
    /// With `delimited`, every column becomes text.
    Table {
        table: Named,
        delimited: bool,
    },
    Query {
        query: Arc<Query>,
        database: String,
        delimited: bool,
    },
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub name: Name,
    pub value: Formula,
    /// For a computed value, the type that the script declares for its name.
    pub declared: Option<Field>,
}

/// A value or a condition over one record. Bare names are fields, and text compares with its case.
#[derive(Clone, Debug)]
pub struct Formula {
    pub sql: Expression,
    /// Whether NULL stands in it for what nobody can see, so that it cannot be blamed.
    pub partial: bool,
}

#[derive(Clone, Debug)]
pub struct Receiver {
    pub operator: Operator,
    /// None if it takes the fields as they come.
    pub schema: Option<Schema>,
    pub output: Output,
}

#[derive(Clone, Debug)]
pub enum Output {
    Tables(Box<Load>),
    File(Box<FileSink>),
    /// Only in a partial job.
    Unknown,
}

impl Producer {
    pub fn files(&self) -> Option<&FileSource> {
        match &self.input {
            Input::Files(source) => Some(source),
            _ => None,
        }
    }

    /// Each with its text.
    pub fn queries(&self) -> &[(Query, String)] {
        match &self.input {
            Input::Queries(source) => &source.queries,
            _ => &[],
        }
    }

    /// With its wildcards.
    pub fn path(&self) -> Option<PathBuf> {
        Some(self.files()?.files.path())
    }

    pub fn error_file(&self) -> Option<PathBuf> {
        Some(self.files()?.error_file.as_ref()?.path.clone())
    }
}

impl Schema {
    pub fn written(&self) -> Option<&[Field]> {
        match self {
            Schema::Written(fields) => Some(fields),
            _ => None,
        }
    }
}

impl Formula {
    /// The fields that it reads, in written order.
    pub fn fields(&self) -> Vec<&Name> {
        let names = self.sql.descendants().filter_map(|part| match &part.kind {
            ExpressionKind::Column { name, .. } => Some(name),
            _ => None,
        });
        names.collect()
    }
}

impl Receiver {
    pub fn load(&self) -> Option<&Load> {
        match &self.output {
            Output::Tables(load) => Some(load),
            _ => None,
        }
    }

    pub fn file(&self) -> Option<&FileSink> {
        match &self.output {
            Output::File(sink) => Some(sink),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<PathBuf> {
        Some(self.file()?.write.path.clone())
    }
}
