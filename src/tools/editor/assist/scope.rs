//! The definitions that a place in a script can name.

use crate::language::tpt::operator::{OperatorType, Template};
use crate::language::tpt::script::ast;
use crate::tools::lint::Checked;

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    script: &'a ast::Script,
    /// The last step that starts before the place.
    step: Option<&'a ast::Step>,
}

impl<'a> Scope<'a> {
    pub fn at(checked: &'a Checked, offset: usize) -> Self {
        let started =
            |step: &&ast::Step| step.span.source == checked.source && step.span.start <= offset;
        Self { script: &checked.script, step: checked.script.steps.iter().rfind(started) }
    }

    /// Those of the step come first, since they hide the job's.
    fn definitions(self) -> impl Iterator<Item = &'a ast::Definitions> {
        self.step.map(|step| &step.definitions).into_iter().chain([&self.script.definitions])
    }

    pub fn schemas(self) -> impl Iterator<Item = &'a ast::Schema> {
        self.definitions().flat_map(|definitions| &definitions.schemas)
    }

    pub fn operators(self) -> impl Iterator<Item = &'a ast::Operator> {
        self.definitions().flat_map(|definitions| &definitions.operators)
    }

    pub fn assignments(self) -> impl Iterator<Item = &'a ast::Assignment> {
        self.script.given.iter().chain(self.definitions().flat_map(|definitions| &definitions.sets))
    }

    fn operator(self, name: &str) -> Option<&'a ast::Operator> {
        self.operators().find(|operator| operator.name.is(name))
    }

    pub fn operator_type(self, name: &str) -> Option<OperatorType> {
        match self.operator(name) {
            Some(operator) => OperatorType::named(&operator.operator_type.text),
            None => Template::named(name).map(|template| template.operator_type),
        }
    }

    pub fn select(self) -> Option<&'a ast::Select> {
        self.step?.apply.as_ref()?.selects.first()
    }

    /// The columns that the step's producer gives. Until it is typed, those of every schema.
    pub fn produced_columns(self) -> impl Iterator<Item = &'a ast::Column> {
        let producer = self.select().map(|select| &select.operator);
        let name = producer.and_then(|producer| match &producer.schema {
            Some(ast::SchemaArgument::Named(name)) => Some(name),
            _ => self.operator(&producer.name.text)?.schema.as_ref(),
        });
        let named = name.and_then(|name| self.schemas().find(|it| it.name.is(&name.text)));
        let schemas = named.map_or_else(|| self.schemas().collect(), |schema| vec![schema]);
        schemas.into_iter().flat_map(columns)
    }
}

pub fn columns(schema: &ast::Schema) -> &[ast::Column] {
    match &schema.body {
        ast::SchemaBody::Columns(columns) => columns,
        ast::SchemaBody::Generated { .. } => &[],
    }
}
