//! What a step does to tables.

use super::Subject;
use crate::language::tpt::compile::Operator;
use crate::plan::statement::written;
use crate::plan::{self, Load, Named, Step, Transfer, Work};
use crate::sql::catalog::Catalog;
use crate::sql::syntax::ast::{self as sql, Node};

/// A step, with the tables as a transfer finds them.
pub struct StepView<'a> {
    pub subject: &'a Subject<'a>,
    pub step: &'a Step,
    /// None if a table is unknown, or the step has a mistake.
    pub transfer: Option<&'a Transfer>,
    pub catalog: &'a dyn Catalog,
}

pub fn loads(step: &Step) -> impl Iterator<Item = (&plan::Operator, &Load)> {
    let receivers = match &step.work {
        Work::Transfer(flow) => &flow.receivers[..],
        _ => &[],
    };
    receivers.iter().filter_map(|receiver| Some((&receiver.operator, receiver.load()?)))
}

/// None of them, if an undefined variable names any.
pub fn error_tables<'a>(
    operator: &Operator,
    load: &'a Load,
) -> impl Iterator<Item = &'a Named> + use<'a> {
    let mut settings = operator.attributes.settings().iter();
    let known =
        !settings.any(|it| it.attribute.name.starts_with("ErrorTable") && it.values.is_none());
    let of_targets = load.targets.iter();
    let of_targets = of_targets.flat_map(|it| [&it.acquisition_errors, &it.application_errors]);
    of_targets.chain([&load.error_table]).flatten().filter(move |_| known)
}

/// Whether the attribute is Yes, or is set to a value that nobody can see.
pub fn may_be_on(operator: &Operator, name: &str) -> bool {
    let attributes = &operator.attributes;
    attributes.is_set(name) && (attributes.flag(name) || attributes.is_unknown(name))
}

/// The SQL of a step, other than its queries.
pub fn statements(step: &Step) -> Vec<&sql::Statement> {
    match &step.work {
        Work::Sql(sql) => sql.statements().collect(),
        _ => loads(step).flat_map(|(_, load)| &load.groups).flat_map(written).collect(),
    }
}

/// Every expression in the SQL of a step.
pub fn expressions(step: &Step) -> Vec<&sql::Expression> {
    let producers = match &step.work {
        Work::Transfer(flow) => &flow.producers[..],
        _ => &[],
    };
    let queries = producers.iter().flat_map(|producer| producer.queries()).map(|(query, _)| query);
    let roots = statements(step).into_iter().map(Node::Statement).chain(queries.map(Node::Query));
    roots.flat_map(Node::walk).filter_map(Node::expression).collect()
}
