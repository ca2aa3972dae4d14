//! The outline of a script.

use std::ops::Range;

use super::entries::{EntryKind, column_type};
use super::scope::columns;
use crate::diagnostic::{SourceId, Span};
use crate::language::tpt::script::ast;
use crate::tools::lint::Checked;

pub struct Symbol {
    pub kind: EntryKind,
    pub name: String,
    pub detail: String,
    pub name_range: Range<usize>,
    /// Holds the name and all the children.
    pub range: Range<usize>,
    pub children: Vec<Symbol>,
}

/// What the script itself defines, in the order of its text; included files have their own.
pub fn symbols(checked: &Checked) -> Vec<Symbol> {
    let (script, outline) = (&checked.script, Outline { source: checked.source });
    let mut members = outline.definitions(&script.definitions);
    members.extend(script.steps.iter().filter_map(|step| {
        let children = outline.definitions(&step.definitions);
        outline.symbol(EntryKind::Step, &step.name, String::new(), step.span, children)
    }));
    members.sort_by_key(|symbol| symbol.range.start);
    match script.name.as_ref().filter(|name| outline.shows(name)) {
        Some(name) => Vec::from_iter(outline.symbol(
            EntryKind::Job,
            name,
            String::new(),
            script.span,
            members,
        )),
        None => members,
    }
}

struct Outline {
    source: SourceId,
}

impl Outline {
    /// A name that is still to be typed has an empty span.
    fn shows(&self, name: &ast::Name) -> bool {
        name.span.source == self.source
            && !name.span.range().is_empty()
            && !name.text.trim().is_empty()
    }

    fn symbol(
        &self,
        kind: EntryKind,
        name: &ast::Name,
        detail: String,
        span: Span,
        mut children: Vec<Symbol>,
    ) -> Option<Symbol> {
        if !self.shows(name) {
            return None;
        }
        children.sort_by_key(|child| child.range.start);
        let own = (span.source == self.source).then(|| span.range());
        let parts = children.iter().map(|child| child.range.clone()).chain(own);
        let name_range = name.span.range();
        let range = parts
            .fold(name_range.clone(), |all, part| all.start.min(part.start)..all.end.max(part.end));
        let name = if name.unknown { format!("@{}", name.text) } else { name.text.clone() };
        Some(Symbol { kind, name, detail, name_range, range, children })
    }

    fn definitions(&self, definitions: &ast::Definitions) -> Vec<Symbol> {
        let leaf = |kind, name, detail, span| self.symbol(kind, name, detail, span, Vec::new());
        let schemas = definitions.schemas.iter().filter_map(|schema| {
            let fields = columns(schema).iter();
            let fields =
                fields.filter_map(|it| leaf(EntryKind::Field, &it.name, column_type(it), it.span));
            self.symbol(
                EntryKind::Schema,
                &schema.name,
                String::new(),
                schema.span,
                fields.collect(),
            )
        });
        let operators = definitions.operators.iter().filter_map(|operator| {
            let detail = operator.operator_type.text.clone();
            leaf(EntryKind::Operator, &operator.name, detail, operator.span)
        });
        let sets = definitions.sets.iter();
        let sets =
            sets.filter_map(|it| leaf(EntryKind::Variable, &it.name, String::new(), it.value.span));
        schemas.chain(operators).chain(sets).collect()
    }
}
