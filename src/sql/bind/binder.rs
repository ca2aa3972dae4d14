//! The state of typing one statement, and its limits.

use std::sync::Arc;

use super::scope::Scope;
use super::tree::{Expression, Field, Relation};
use super::{SessionState, codes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::sql::catalog::{Catalog, DeclaredView, Lookup, TableName};
use crate::value::Settings;

/// Aliases, views and NULLIF repeat what they stand for, so a short text can grow without bound.
const MAX_NODES: usize = 1_000_000;
/// Of expressions and queries together, through aliases and views.
const MAX_DEPTH: usize = 400;

pub(super) struct Binder<'a> {
    pub catalog: &'a dyn Catalog,
    pub settings: &'a Settings,
    pub default_database: String,
    pub fields: &'a [Field],
    /// In a producer's SELECT, fields are written without a colon.
    pub bare_fields: bool,
    /// The query or statement being typed.
    pub scope: Scope,
    /// Those around it, the nearest last.
    pub outer: Vec<Scope>,
    pub common_tables: Vec<CommonName>,
    /// The view whose definition is being typed.
    pub view: Option<Arc<DeclaredView>>,
    relations: usize,
    nodes: usize,
    depth: usize,
}

/// A table of a WITH clause that is in reach.
pub(super) struct CommonName {
    pub name: String,
    pub relation: Relation,
    /// Missing while the first SELECT of a recursive table is typed.
    pub columns: Option<Vec<Field>>,
    pub uses: usize,
}

/// For expressions that stand outside any statement.
pub(super) struct NoTables;

impl Catalog for NoTables {
    fn find(&self, _: &TableName) -> Result<Lookup> {
        Ok(Lookup::Missing)
    }
}

impl<'a> Binder<'a> {
    pub fn new(catalog: &'a dyn Catalog, session: &'a SessionState, fields: &'a [Field]) -> Self {
        Self {
            catalog,
            settings: &session.settings,
            default_database: session.default_database.clone(),
            fields,
            bare_fields: false,
            scope: Scope::new(Relation(1), Relation(2)),
            outer: Vec::new(),
            common_tables: Vec::new(),
            view: None,
            relations: 3,
            nodes: 0,
            depth: 0,
        }
    }

    pub fn relation(&mut self) -> Relation {
        self.relations += 1;
        Relation(self.relations - 1)
    }

    /// Runs `work` in a scope of its own, inside the present one.
    pub fn in_new_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let inner = Scope::new(self.relation(), self.relation());
        self.outer.push(std::mem::replace(&mut self.scope, inner));
        let result = work(self);
        if let Some(outer) = self.outer.pop() {
            self.scope = outer;
        }
        result
    }

    /// Runs `work` one level deeper, and gives its errors a place.
    pub fn nested<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.depth += 1;
        let result = self.spend(1, 0).and_then(|()| work(self));
        self.depth -= 1;
        result.map_err(|error| error.or_label(span, "here"))
    }

    /// A second use of something already typed.
    pub fn repeat(&mut self, expression: &Expression) -> Result<Expression> {
        let mut nodes = 0;
        expression.walk(&mut |_| nodes += 1);
        self.spend(nodes, height(expression))?;
        Ok(expression.clone())
    }

    /// Accounts for `nodes` more nodes, which reach `height` levels below the present one.
    pub fn spend(&mut self, nodes: usize, height: usize) -> Result<()> {
        self.nodes += nodes;
        let excess = if self.nodes > MAX_NODES {
            format!("has more than {MAX_NODES} parts")
        } else if self.depth + height > MAX_DEPTH {
            format!("is nested more than {MAX_DEPTH} deep")
        } else {
            return Ok(());
        };
        let message = format!("with its views and aliases written out, the statement {excess}");
        Err(Diagnostic::error(&codes::STATEMENT_TOO_COMPLEX, message)
            .help("split it, and keep the intermediate results in tables"))
    }
}

fn height(expression: &Expression) -> usize {
    1 + expression.children().into_iter().map(height).max().unwrap_or(0)
}

pub(super) fn misplaced(message: impl Into<String>, code: u16) -> Diagnostic {
    Diagnostic::error(&codes::MISPLACED_SQL, message).database_code(code)
}

pub(super) fn list_length(message: impl Into<String>, code: u16) -> Diagnostic {
    Diagnostic::error(&codes::LIST_LENGTH, message).database_code(code)
}

/// `3 columns`, `1 value`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
