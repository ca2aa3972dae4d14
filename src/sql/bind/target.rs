//! The table that a statement changes, and the values that it gives to its columns.

use std::mem;
use std::sync::Arc;

use super::binder::{Binder, counted, list_length};
use super::codes;
use super::literal;
use super::scope::{NamedTable, unknown_column};
use super::tree::{Assignment, Body, Expression, ExpressionKind, Query, Relation, Source};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::catalog::{ColumnDefault, Origin, STATE_SCHEMA, SqlText, Table};
use crate::sql::syntax::ast;
use crate::value::{Purpose, Type};

/// A table, perhaps seen through views.
pub(super) struct Target {
    pub table: Arc<Table>,
    pub relation: Relation,
    /// The columns by the names that the statement knows them by.
    named: NamedTable,
    /// Which rows the views show.
    pub filter: Option<Expression>,
}

impl Target {
    pub fn source(&self) -> Source {
        Source::Table { table: Arc::clone(&self.table), relation: self.relation }
    }

    pub fn column(&self, name: &ast::Name) -> Result<usize> {
        let found = self.named.columns.iter().find(|(known, _)| name.is(known));
        let (_, value) =
            found.ok_or_else(|| unknown_column(name, [&self.named], number::NO_SUCH_COLUMN))?;
        self.stored(value).ok_or_else(|| {
            bad_assignment(
                format!("column `{}` is computed, so it takes no value", name.text),
                number::COMPUTED_COLUMN_ASSIGNED,
            )
            .label(name.span, "leave this out")
        })
    }

    /// The columns of an INSERT's list, or else all that can take a value.
    pub fn columns(&self, names: &[ast::Name]) -> Result<Vec<usize>> {
        if names.is_empty() {
            return Ok(self
                .named
                .columns
                .iter()
                .filter_map(|(_, value)| self.stored(value))
                .collect());
        }
        let mut taken = vec![false; self.table.columns.len()];
        let distinct = |name: &ast::Name| {
            let column = self.column(name)?;
            if mem::replace(&mut taken[column], true) {
                return Err(bad_assignment(
                    format!("column `{}` gets two values", name.text),
                    number::COLUMN_ASSIGNED_TWICE,
                )
                .label(name.span, "the second")
                .help("name each column once"));
            }
            Ok(column)
        };
        names.iter().map(distinct).collect()
    }

    fn stored(&self, value: &Expression) -> Option<usize> {
        let ExpressionKind::Column { index, .. } = value.kind else { return None };
        let generated =
            matches!(self.table.columns[index].default, Some(ColumnDefault::Generated(_)));
        (!generated).then_some(index)
    }
}

fn bad_assignment(message: String, code: u16) -> Diagnostic {
    Diagnostic::error(&codes::BAD_ASSIGNMENT, message).database_code(code)
}

pub(super) fn check_value_count(columns: usize, values: usize, span: Span) -> Result<()> {
    if columns == values {
        return Ok(());
    }
    let message =
        format!("the INSERT has {} for {}", counted(values, "value"), counted(columns, "column"));
    Err(list_length(
        message,
        if values < columns { number::TOO_FEW_VALUES } else { number::TOO_MANY_VALUES },
    )
    .label(span, "this INSERT")
    .help("give one value for each column, or list the columns that get one"))
}

impl Binder<'_> {
    /// Brings `from` and the target into the scope. The sources that it returns hold the target.
    pub fn target(
        &mut self,
        name: &ast::TableName,
        alias: Option<&ast::Name>,
        from: &[ast::Source],
    ) -> Result<(Target, Vec<Source>)> {
        let mut sources: Vec<_> =
            from.iter().map(|source| self.source(source)).collect::<Result<_>>()?;
        let place = match self.listed_target(name, alias) {
            Some(place) => place,
            None => {
                let alias =
                    alias.map(|name| ast::Alias { name: name.clone(), columns: Vec::new() });
                sources.insert(0, self.table_source(name, alias.as_ref())?);
                self.scope.tables.len() - 1
            }
        };
        let seen_as = self.scope.relations[place];
        let found = sources.iter_mut().find_map(|source| find_source(source, seen_as));
        let source = found.ok_or_else(|| Diagnostic::internal("the target is not in FROM"))?;
        let Flat { table, relation, columns, filter } =
            self.flatten(source.clone())?.ok_or_else(|| not_writable(name))?;
        if table.name.database.eq_ignore_ascii_case(STATE_SCHEMA) {
            let message = format!("`{}` is Pintail's own record of its jobs", table.name);
            return Err(Diagnostic::error(&codes::NOT_WRITABLE, message)
                .database_code(number::NO_ACCESS)
                .label(name.span(), "only for reading")
                .help("use `pintail jobs forget` or `pintail errors --clear`"));
        }
        *source = Source::Table { table: Arc::clone(&table), relation };

        let mut joined = Query::select(sources, None, Vec::new());
        joined.each_expression_mut(&mut |condition| inline(condition, seen_as, &columns));
        let Body::Select { from: sources, .. } = *joined.body else {
            return Err(Diagnostic::internal("a SELECT changed its kind"));
        };
        let named = &mut self.scope.tables[place];
        named.columns.iter_mut().zip(columns).for_each(|((_, seen), value)| *seen = value);
        Ok((Target { table, relation, named: named.clone(), filter }, sources))
    }

    /// Which table of FROM is the target: the one of that name, or the only use of that table.
    fn listed_target(&self, name: &ast::TableName, alias: Option<&ast::Name>) -> Option<usize> {
        let tables = &self.scope.tables;
        let object = Some(name.resolve(&self.default_database));
        if let Some(alias) = alias {
            return tables.iter().position(|table| alias.is(&table.name) && table.object == object);
        }
        tables.iter().position(|table| table.answers_to(name)).or_else(|| {
            let mut uses = (0..tables.len()).filter(|place| tables[*place].object == object);
            uses.next().filter(|_| uses.next().is_none())
        })
    }

    /// Sees through views that only pick rows and compute columns.
    fn flatten(&mut self, source: Source) -> Result<Option<Flat>> {
        match source {
            Source::Table { table, relation } if table.origin != Origin::ForeignView => {
                let column = |(index, column): (usize, &crate::sql::catalog::Column)| {
                    Expression::column(relation, index, column.value_type.clone())
                };
                let columns = table.columns.iter().enumerate().map(column).collect();
                Ok(Some(Flat { table, relation, columns, filter: None }))
            }
            Source::Query { query, .. } => {
                let Body::Select { from, mut filter, mut items } = *query.body else {
                    return Ok(None);
                };
                let Ok([below]) = <[Source; 1]>::try_from(from) else { return Ok(None) };
                let (Source::Table { relation: seen_as, .. }
                | Source::Query { relation: seen_as, .. }) = below
                else {
                    return Ok(None);
                };
                let Some(flat) = self.flatten(below)? else { return Ok(None) };
                for expression in items.iter_mut().chain(&mut filter) {
                    inline(expression, seen_as, &flat.columns);
                    self.repeat(expression)?;
                }
                let filter = Expression::all(flat.filter.into_iter().chain(filter));
                Ok(Some(Flat { columns: items, filter, ..flat }))
            }
            _ => Ok(None),
        }
    }

    pub fn assignments(
        &mut self,
        target: &Target,
        written: &[ast::Assignment],
    ) -> Result<Vec<Assignment>> {
        let names: Vec<_> = written.iter().map(|each| each.column.clone()).collect();
        let mut assignments = Vec::new();
        for (column, ast::Assignment { column: name, value }) in
            target.columns(&names)?.into_iter().zip(written)
        {
            let declared = &target.table.columns[column];
            let typed = match (&value.kind, &declared.default) {
                (_, Some(ColumnDefault::Identity(identity))) if identity.always => {
                    let message = format!("column `{}` is GENERATED ALWAYS", name.text);
                    return Err(bad_assignment(message, number::IDENTITY_ASSIGNED)
                        .label(name.span, "leave this out"));
                }
                (ast::ExpressionKind::Default, None) => literal::null(),
                (
                    ast::ExpressionKind::Default,
                    Some(ColumnDefault::Value(SqlText::Teradata(text))),
                ) => self.stored_value(text, &declared.value_type)?,
                (ast::ExpressionKind::Default, Some(_)) => {
                    return Err(Diagnostic::unsupported("SET to a DEFAULT that DuckDB computes")
                        .label(value.span, "write the value itself"));
                }
                _ => self.row_value(value, "SET")?,
            };
            assignments.push(self.assignment(&target.table, column, typed, value.span)?);
        }
        Ok(assignments)
    }

    /// The values of one new row. The keyword DEFAULT leaves its column out.
    pub fn inserted_values(
        &mut self,
        target: &Target,
        names: &[ast::Name],
        values: &[ast::Expression],
        span: Span,
    ) -> Result<Vec<Assignment>> {
        let columns = target.columns(names)?;
        check_value_count(columns.len(), values.len(), span)?;
        let mut typed = Vec::new();
        for (column, value) in columns.into_iter().zip(values) {
            if value.kind != ast::ExpressionKind::Default {
                typed.push((column, self.row_value(value, "VALUES")?, value.span));
            }
        }
        self.new_row(&target.table, typed, span)
    }

    /// Converts the given values, and adds the defaults of the other columns.
    pub fn new_row(
        &mut self,
        table: &Table,
        given: Vec<(usize, Expression, Span)>,
        span: Span,
    ) -> Result<Vec<Assignment>> {
        let mut has_value = vec![false; table.columns.len()];
        let mut assignments = Vec::new();
        for (column, value, span) in given {
            has_value[column] = true;
            assignments.push(self.assignment(table, column, value, span)?);
        }
        for (column, declared) in table.columns.iter().enumerate() {
            match &declared.default {
                _ if has_value[column] => {}
                Some(ColumnDefault::Value(SqlText::Teradata(text))) => {
                    let value = self.stored_value(text, &declared.value_type)?;
                    assignments.push(Assignment { column, value, written: false });
                }
                None if declared.not_null => {
                    return Err(needs_value(&declared.name).label(span, "this leaves it out"));
                }
                _ => {}
            }
        }
        Ok(assignments)
    }

    fn assignment(
        &self,
        table: &Table,
        column: usize,
        mut value: Expression,
        span: Span,
    ) -> Result<Assignment> {
        let declared = &table.columns[column];
        let is_identity = matches!(declared.default, Some(ColumnDefault::Identity(_)));
        if value.is_null() && declared.not_null && !is_identity {
            return Err(needs_value(&declared.name).label(span, "NULL"));
        }
        self.read_choices_as(&mut value, &declared.value_type)?;
        let value = self
            .convert(value, &declared.value_type, Purpose::Store)
            .map_err(|error| error.or_label(span, format!("for column `{}`", declared.name)))?;
        Ok(Assignment { column, value, written: true })
    }

    /// Text that a CASE or COALESCE puts beside dates is read by the FORMAT of its column, as it
    /// would be on its own.
    fn read_choices_as(&self, value: &mut Expression, column: &Type) -> Result<()> {
        let is_same_kind =
            mem::discriminant(&value.value_type.data) == mem::discriminant(&column.data);
        let choices: Vec<&mut Expression> = match &mut value.kind {
            _ if column.format.is_none() || !is_same_kind => return Ok(()),
            ExpressionKind::Coalesce(choices) => choices.iter_mut().collect(),
            ExpressionKind::Case { branches, otherwise } => {
                branches.iter_mut().map(|(_, value)| value).chain([&mut **otherwise]).collect()
            }
            ExpressionKind::Convert(text, conversion) if conversion.reads_moment_implicitly() => {
                let read = self.convert((**text).clone(), column, Purpose::Store)?;
                *value = self.convert(read, &value.value_type, Purpose::Implicit)?;
                return Ok(());
            }
            _ => return Ok(()),
        };
        choices.into_iter().try_for_each(|choice| self.read_choices_as(choice, column))
    }
}

/// A table, and the columns and rows of it that a view shows.
struct Flat {
    table: Arc<Table>,
    relation: Relation,
    columns: Vec<Expression>,
    filter: Option<Expression>,
}

/// Writes `columns` in place of the columns of `seen_as`.
fn inline(expression: &mut Expression, seen_as: Relation, columns: &[Expression]) {
    expression.substitute(&mut |part| match part.kind {
        ExpressionKind::Column { relation, index } if relation == seen_as => {
            Some(columns[index].kind.clone())
        }
        _ => None,
    });
}

fn find_source(source: &mut Source, wanted: Relation) -> Option<&mut Source> {
    match source {
        Source::Table { relation, .. }
        | Source::Query { relation, .. }
        | Source::Common { relation, .. } => (*relation == wanted).then_some(source),
        Source::Joined { first, joins } => find_source(first, wanted)
            .or_else(|| joins.iter_mut().find_map(|join| find_source(&mut join.source, wanted))),
    }
}

fn needs_value(column: &str) -> Diagnostic {
    bad_assignment(
        format!("column `{column}` is NOT NULL and gets no value"),
        number::NOT_NULL_NEEDS_VALUE,
    )
    .help("give it a value, or give the column a DEFAULT")
}

fn not_writable(name: &ast::TableName) -> Diagnostic {
    let message = format!("`{}` is a view that cannot be changed", name.name.text);
    Diagnostic::error(&codes::NOT_WRITABLE, message)
        .database_code(number::VIEW_NOT_UPDATABLE)
        .label(name.span(), "not a plain view of one table")
        .help("name the table itself")
}
