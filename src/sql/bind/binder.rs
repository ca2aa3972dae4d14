//! The state of typing one statement, and its limits.

use std::sync::Arc;

use super::scope::Scope;
use super::tree::{Expression, Field, Relation, Unknown};
use super::{RoutineScope, SessionState, codes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::sql::catalog::{Catalog, DeclaredView, Lookup, TableName};
use crate::sql::syntax::ast;
use crate::value::Settings;

/// Aliases, views and NULLIF repeat what they stand for, so a short text can grow without bound.
const MAX_NODES: usize = 1_000_000;
/// Of expressions and queries together, through aliases and views.
const MAX_DEPTH: usize = 400;
/// After so many in one statement, the next ends its checking.
const MAX_MISTAKES: usize = 100;

pub(super) struct Binder<'a> {
    pub catalog: &'a dyn Catalog,
    pub settings: &'a Settings,
    pub default_database: String,
    /// The databases that the statement names, where a bare name is sought next.
    pub databases: Vec<String>,
    pub fields: &'a [Field],
    pub routine: RoutineScope,
    /// Whether there may be more of them, which nobody can see.
    pub open_fields: bool,
    /// Takes each mistake and each difference from Teradata. Without it, the first mistake ends
    /// the work, and so does anything unknown.
    pub sink: Option<Sink>,
    /// In a producer's SELECT, fields are written without a colon.
    pub bare_fields: bool,
    /// The query or statement being typed.
    pub scope: Scope,
    /// Those around it, the nearest last.
    pub outer: Vec<Scope>,
    pub common_tables: Vec<CommonName>,
    /// The view whose definition is being typed.
    pub view: Option<Arc<DeclaredView>>,
    /// How often a view WITH CHECK OPTION has been read.
    pub checked_views: usize,
    relations: usize,
    nodes: usize,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Sink {
    pub mistakes: Vec<Diagnostic>,
    /// The first thing that nobody can see.
    pub unseen: Option<Diagnostic>,
    pub differences: Vec<Diagnostic>,
}

/// A table of a WITH clause that is in reach.
pub(super) struct CommonName {
    pub name: String,
    pub relation: Relation,
    /// Missing while the first SELECT of a recursive table is typed.
    pub columns: Option<Vec<Field>>,
    pub unknowns: Vec<Option<Unknown>>,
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
            routine: session.routine.clone(),
            open_fields: false,
            sink: None,
            bare_fields: false,
            scope: Scope::new(Relation(1), Relation(2)),
            outer: Vec::new(),
            common_tables: Vec::new(),
            view: None,
            databases: Vec::new(),
            checked_views: 0,
            relations: 3,
            nodes: 0,
            depth: 0,
        }
    }

    pub fn relation(&mut self) -> Relation {
        self.relations += 1;
        Relation(self.relations - 1)
    }

    pub fn is_outermost(&self) -> bool {
        self.depth == 0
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

    /// Fails unless the work can go on after `problem`.
    pub fn report(&mut self, problem: Diagnostic) -> Result<()> {
        match &mut self.sink {
            Some(sink) if problem.code == &codes::UNSEEN_TABLE => {
                _ = sink.unseen.get_or_insert(problem)
            }
            Some(sink)
                if problem.code != &codes::STATEMENT_TOO_COMPLEX
                    && sink.mistakes.len() < MAX_MISTAKES =>
            {
                sink.mistakes.push(problem);
            }
            _ => return Err(problem),
        }
        Ok(())
    }

    /// Whether `name` may be any name, and more text besides. If so, the statement stays untyped.
    pub fn is_hidden(&mut self, name: &ast::Name) -> bool {
        name.is_unknown() && self.report(unseen(name.span)).is_ok()
    }

    /// `None` for a failure that has been reported.
    pub fn recover<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        result.map(Some).or_else(|problem| self.report(problem).map(|()| None))
    }

    /// Runs `work` on text that is stored in the catalog, of which only the first mistake matters.
    pub fn without_sink<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let sink = self.sink.take();
        let result = work(self);
        self.sink = sink;
        result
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

/// Not a mistake, unless the statement is to run.
pub(super) fn unseen(span: Span) -> Diagnostic {
    Diagnostic::error(&codes::UNSEEN_TABLE, "what this stands for is not known")
        .label(span, "it depends on a placeholder, or on records that cannot be seen")
}
