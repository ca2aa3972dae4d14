//! Which operator loads the target table.

use std::sync::Arc;

use super::Given;
use crate::diagnostic::Result;
use crate::language::tpt::operator::{OperatorType, TEMPLATES, Template};
use crate::sql::catalog::{Catalog, Declaration, Lookup, Table, TableName};

/// A target that exists.
pub struct Target {
    pub(super) table: Arc<Table>,
    declaration: Option<Declaration>,
    is_empty: bool,
}

pub(super) fn template(kind: OperatorType) -> &'static Template {
    let found = TEMPLATES.iter().find(|template| template.operator_type == kind);
    found.unwrap_or_else(|| unreachable!("{kind:?} has a template"))
}

/// The fastest operator that suits the table. Variables with an operator's prefix narrow the choice.
pub(super) fn loader(given: &Given, target: Option<&Target>) -> &'static Template {
    use OperatorType::{Inserter, Load, Stream, Update};

    let all = [Load, Update, Stream, Inserter].map(template);
    let named: Vec<_> =
        all.into_iter().filter(|template| !given.prefixed(template).is_empty()).collect();
    let candidates = if named.is_empty() { &all[..] } else { &named };
    let suits =
        |template: &&&Template| target.is_none_or(|target| target.suits(template.operator_type));
    candidates.iter().find(suits).unwrap_or(&candidates[0])
}

impl Target {
    /// None if the catalog has no such table.
    pub fn find(
        catalog: &dyn Catalog,
        name: &TableName,
        is_empty: impl FnOnce() -> Result<bool>,
    ) -> Result<Option<Self>> {
        let Lookup::Table(table) = catalog.find(name)? else { return Ok(None) };
        Ok(Some(Self { table, declaration: catalog.declaration(name)?, is_empty: is_empty()? }))
    }

    fn suits(&self, operator: OperatorType) -> bool {
        let mut indexes = self.declaration.iter().flat_map(|declaration| &declaration.indexes);
        let is_plain = self.table.unique_keys.iter().all(|key| key.primary)
            && self.table.foreign_keys.is_empty();
        match operator {
            OperatorType::Load => is_plain && self.is_empty && indexes.all(|index| index.primary),
            OperatorType::Update => is_plain && !self.table.primary_index.is_empty(),
            _ => true,
        }
    }
}
