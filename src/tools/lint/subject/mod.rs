//! What the rules look at.

mod loading;
mod reading;
mod step;

pub use loading::Loading;
pub use reading::Reading;
pub use step::{StepView, error_tables, expressions, loads, may_be_on, statements};

use crate::diagnostic::{SourceId, SourceMap, Span};
use crate::language::Language;
use crate::language::tpt::compile::Operator;
use crate::language::tpt::script::ast;
use crate::plan::{self, Effects, Job, Load, Step};
use crate::record::PathMap;
use crate::sql::catalog::TableName;
use crate::sql::syntax::ast as sql;

/// A whole script.
pub struct Subject<'a> {
    pub sources: &'a SourceMap,
    pub source: SourceId,
    pub language: &'static Language,
    /// Empty unless the language is TPT.
    pub script: &'a ast::Script,
    pub job: &'a Job,
    /// The job's operators, as TPT's script writes them.
    pub used: &'a [Operator],
    /// Of each step. Only the rules about the whole script have them.
    pub effects: &'a [Effects],
    /// False if a mistake or a missing file may hide a part of the script. A rule that reports
    /// the absence of something then keeps quiet.
    pub sound: bool,
    pub paths: &'a PathMap,
}

impl<'a> Subject<'a> {
    pub fn written(&self, span: Span) -> &'a str {
        self.sources.text(span.source).get(span.range()).unwrap_or_default()
    }

    /// Whether `name` is written in the script itself, not in a file that other scripts share.
    pub fn is_own(&self, name: &ast::Name) -> bool {
        name.span.source == self.source && !name.unknown
    }

    /// A field's name as the script must write it.
    pub fn spelling(&self, field: &str) -> String {
        let quoted = self.columns().any(|column| column.name.is(field) && column.name.quoted);
        if quoted { format!("\"{field}\"") } else { field.into() }
    }

    pub fn definitions(&self) -> impl Iterator<Item = &'a ast::Definitions> + use<'a> {
        let of_steps = self.script.steps.iter().map(|step| &step.definitions);
        [&self.script.definitions].into_iter().chain(of_steps)
    }

    pub fn schemas(&self) -> impl Iterator<Item = &'a ast::Schema> + use<'a> {
        self.definitions().flat_map(|definitions| &definitions.schemas)
    }

    pub fn columns(&self) -> impl Iterator<Item = &'a ast::Column> + use<'a> {
        self.schemas().flat_map(|schema| match &schema.body {
            ast::SchemaBody::Columns(columns) => &columns[..],
            ast::SchemaBody::Generated { .. } => &[],
        })
    }

    pub fn operators(&self) -> impl Iterator<Item = &'a ast::Operator> + use<'a> {
        self.definitions().flat_map(|definitions| &definitions.operators)
    }

    pub fn sets(&self) -> impl Iterator<Item = &'a ast::Assignment> + use<'a> {
        self.definitions().flat_map(|definitions| &definitions.sets)
    }

    pub fn applies(&self) -> impl Iterator<Item = &'a ast::Apply> + use<'a> {
        self.script.steps.iter().filter_map(|step| step.apply.as_ref())
    }

    pub fn selects(&self) -> impl Iterator<Item = &'a ast::Select> + use<'a> {
        self.applies().flat_map(|apply| &apply.selects)
    }

    pub fn references(&self) -> impl Iterator<Item = &'a ast::Reference> + use<'a> {
        let clauses = self.applies().flat_map(|apply| &apply.clauses);
        let sources = self.selects().flat_map(|it| [&it.operator].into_iter().chain(&it.via));
        clauses.flat_map(|clause| &clause.operators).chain(sources)
    }

    /// Those of definitions, then those of `ATTR (...)`.
    pub fn attribute_lists(&self) -> impl Iterator<Item = &'a [ast::Attribute]> + use<'a> {
        let defined = self.operators().map(|operator| &operator.attributes[..]);
        defined.chain(self.references().map(|reference| &reference.attributes[..]))
    }

    /// Each step with the tables that it drops or renames, unless it may do more than can be seen.
    pub fn removals(&self) -> impl Iterator<Item = (&'a Step, Option<&'a [TableName]>)> + use<'a> {
        self.job.steps.iter().zip(self.effects).map(|(step, effects)| {
            let is_seen = !effects.open_ended && !effects.dropped.iter().any(TableName::is_unknown);
            (step, is_seen.then_some(&effects.dropped[..]))
        })
    }

    /// Each operator where it is used.
    pub fn uses(&self) -> impl Iterator<Item = &'a Operator> + use<'a> {
        let used = self.used;
        self.job.steps.iter().flat_map(Step::operators).filter_map(|it| used.get(it.number))
    }

    /// None unless the script is TPT's.
    pub fn operator(&self, lowered: &plan::Operator) -> Option<&'a Operator> {
        self.used.get(lowered.number)
    }

    /// TPT's operators that change tables in `step`.
    pub fn loads(
        &self,
        step: &'a Step,
    ) -> impl Iterator<Item = (&'a Operator, &'a Load)> + use<'a> {
        let used = self.used;
        loads(step).filter_map(|(operator, load)| Some((used.get(operator.number)?, load)))
    }

    /// Every value and condition, in SQL and in the script's own SELECTs.
    pub fn expressions(&self) -> Vec<&'a sql::Expression> {
        let conditions = self.selects().filter_map(|select| select.condition.as_ref());
        let conditions = conditions.filter(|it| !it.unknown).flat_map(|it| it.sql.descendants());
        self.job.steps.iter().flat_map(expressions).chain(conditions).collect()
    }
}
