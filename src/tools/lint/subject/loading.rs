//! An operator that changes tables, as the rules see it.

use std::ops::Deref;

use super::Subject;
use crate::language::tpt::compile::Operator;
use crate::language::tpt::script::ast::GroupOption;
use crate::plan::statement::insert_of;
use crate::plan::{DmlGroup, LoadView};
use crate::sql::catalog::TableName;
use crate::sql::syntax::ast as sql;

/// A Load, Update, Stream or Inserter operator where it is used, or the task that stands for one.
pub struct Loading<'a> {
    pub subject: &'a Subject<'a>,
    /// None for the task of a load utility.
    pub operator: Option<&'a Operator>,
    pub view: LoadView<'a>,
    /// False if some of its statements could not be made out.
    pub complete: bool,
}

impl<'a> Deref for Loading<'a> {
    type Target = LoadView<'a>;

    fn deref(&self) -> &LoadView<'a> {
        &self.view
    }
}

impl<'a> Loading<'a> {
    /// Each group with its options as written.
    pub fn groups(&self) -> impl Iterator<Item = (&'a DmlGroup, &'a [GroupOption])> + use<'a> {
        let options = self.operator.into_iter().flat_map(|operator| &operator.group_options);
        self.load.groups.iter().zip(options.map(Vec::as_slice))
    }

    /// The columns of `table` that the statements name and give a value.
    pub fn assigned(&self, table: &TableName) -> impl Iterator<Item = &'a sql::Name> {
        let is_table = move |name: &sql::TableName| name.resolve(&self.load.database) == *table;
        let changes = self.changes().filter(move |change| is_table(change.target));
        let inserts = self.statements().filter_map(insert_of).filter(move |it| is_table(&it.table));
        let updated = changes.flat_map(|change| change.assignments).map(|it| &it.column);
        updated.chain(inserts.flat_map(|insert| &insert.columns))
    }
}
