//! INSERT, UPDATE, DELETE and MERGE.

use std::sync::Arc;

use super::SessionState;
use super::binder::{Binder, misplaced, unseen};
use super::condition::{is_null, not};
use super::query::reselect;
use super::select::Rows;
use super::target::Target;
use super::tree::{
    Assignment, Change, ErrorLog, Expression, ExpressionKind, FromItem, Join, JoinKind, NewValues,
    Query, RecordStatement, Relation, RowChange, Statement, Verb,
};
use crate::diagnostic::{Result, Span, number};
use crate::sql::Difference;
use crate::sql::catalog::{SqlText, Table};
use crate::sql::syntax::ast;
use crate::value::{DataType, Purpose};

/// A typed statement, before it is known whether the replay or DuckDB will run it.
pub(super) struct TypedChange {
    table: Arc<Table>,
    relation: Relation,
    verb: Verb,
    delete: Option<AssignedRows>,
    update: Option<AssignedRows>,
    insert: Option<AssignedRows>,
    log: Option<Box<ErrorLog>>,
}

/// Rows, and the values that each gives to the target's columns.
struct AssignedRows {
    rows: Rows,
    assignments: Vec<Assignment>,
}

impl AssignedRows {
    /// Whether it reads nothing but the record and at most `tables` tables, the target being one.
    fn stays_within(&self, tables: usize) -> bool {
        let mut values = self.assignments.iter().map(|assignment| &assignment.value);
        self.rows.from.len() == tables
            && self.rows.from.iter().all(|source| matches!(source, FromItem::Table { .. }))
            && !self.rows.filter.iter().chain(&mut values).any(Expression::has_subquery)
    }

    /// The values, and then the id of the row if `relation` is given.
    fn into_values(self, relation: Option<Relation>) -> NewValues {
        let pairs = self.assignments.into_iter().map(|each| (each.column, each.value));
        let (columns, mut items): (Vec<_>, Vec<_>) = pairs.unzip();
        items.extend(relation.map(row_id));
        let Rows { mut from, filter } = self.rows;
        let rows = match (from.len(), &filter) {
            (1, None) => reselect(from.remove(0), items),
            _ => Query::select(from, filter, items),
        };
        NewValues { columns, rows }
    }
}

fn row_id(relation: Relation) -> Expression {
    Expression::new(ExpressionKind::RowId(relation), DataType::BigInt)
}

impl TypedChange {
    fn new(target: &Target, verb: Verb) -> Self {
        let (table, relation) = (Arc::clone(&target.table), target.relation);
        Self { table, relation, verb, delete: None, update: None, insert: None, log: None }
    }

    pub fn into_change(self, span: Span, session: &SessionState) -> Result<Change> {
        let Self { table, relation, verb, delete, update, insert, log } = self;
        let mut checks = Vec::new();
        for (place, check) in table.checks.iter().enumerate() {
            if let SqlText::Teradata(text) = &check.condition {
                checks.push((place, super::check(&table, text, session)?));
            }
        }
        let mut change = Change {
            table,
            verb,
            delete: delete.map(|part| part.into_values(Some(relation)).rows),
            update: update.map(|part| part.into_values(Some(relation))),
            insert: insert.map(|part| part.into_values(None)),
            checks,
            log,
            otherwise: None,
            span,
        };
        if let Some(insert) = change.insert.take_if(|_| verb == Verb::Update) {
            change.otherwise = Some(Box::new(Change {
                table: Arc::clone(&change.table),
                verb: Verb::Insert,
                delete: None,
                update: None,
                insert: Some(insert),
                checks: change.checks.clone(),
                log: None,
                otherwise: None,
                span,
            }));
        }
        Ok(change)
    }

    pub fn into_record_statement(
        self,
        span: Span,
        session: &SessionState,
    ) -> Result<RecordStatement> {
        let table = Arc::clone(&self.table);
        let is_simple = self.delete.iter().chain(&self.update).all(|part| part.stays_within(1))
            && self.insert.iter().all(|part| part.stays_within(0));
        let change = match self {
            Self { delete: Some(AssignedRows { rows, .. }), .. } if is_simple => {
                RowChange::Delete { condition: rows.filter }
            }
            Self { update: Some(AssignedRows { rows, assignments }), insert, .. } if is_simple => {
                let condition = rows.filter;
                match insert {
                    None => RowChange::Update { assignments, condition },
                    Some(AssignedRows { assignments: values, .. }) => {
                        RowChange::Upsert { assignments, condition, values }
                    }
                }
            }
            Self { insert: Some(part), .. } if is_simple => RowChange::Insert(part.assignments),
            typed => RowChange::General(Statement::Change(typed.into_change(span, session)?)),
        };
        Ok(RecordStatement { table, change, span })
    }
}

impl Binder<'_> {
    pub fn change(&mut self, statement: &ast::Statement) -> Result<TypedChange> {
        let subject = match &statement.kind {
            ast::StatementKind::Insert(insert) => Some(&insert.table),
            ast::StatementKind::Update(update) => Some(&update.target),
            ast::StatementKind::Delete(delete) => Some(&delete.target),
            ast::StatementKind::Merge(merge) => Some(&merge.target),
            _ => None,
        };
        self.search_in(ast::Node::Statement(statement), subject);
        self.nested(statement.span, |binder| match &statement.kind {
            ast::StatementKind::Insert(insert) => binder.insert(insert),
            ast::StatementKind::Update(update) => binder.update(update),
            ast::StatementKind::Delete(delete) => binder.delete(delete),
            ast::StatementKind::Merge(merge) => binder.merge(merge, statement.span),
            _ => Err(misplaced(
                "only INSERT, UPDATE, DELETE and MERGE can stand here",
                number::SYNTAX_ERROR,
            )
            .help("give other statements to the DDL operator, in a step of their own")),
        })
    }

    fn insert(&mut self, insert: &ast::Insert) -> Result<TypedChange> {
        let (target, _) = self.in_new_scope(|binder| binder.target(&insert.table, None, &[]))?;
        let (names, span) = (&insert.columns, insert.span);
        let log = self.error_log(&target, insert.error_limit)?;
        let by_position = |binder: &mut Self, values: Vec<Expression>| {
            let given = values.into_iter().map(|value| (Some(value), span));
            binder.inserted_row(&target, names, given.collect(), span)
        };
        let (mut from, mut verb) = (Vec::new(), Verb::Insert);
        let assignments = match &insert.source {
            ast::InsertSource::Values(values) => {
                let values = self.written_values(values)?;
                self.inserted_row(&target, names, values, span)?
            }
            ast::InsertSource::DefaultValues => self.defaults(&target.table, &[], span)?,
            ast::InsertSource::Wildcard if self.open_fields => return Err(unseen(span)),
            ast::InsertSource::Wildcard => {
                let fields = (0..self.fields.len()).map(|index| self.field_at(index));
                let values = fields.collect::<Result<_>>()?;
                by_position(self, values)?
            }
            ast::InsertSource::Query(query) => {
                let query = self.query(query)?;
                let (source, values) = self.read(query);
                from = vec![source];
                // In ANSI mode a duplicate row is an error here too.
                verb = if self.settings.ansi { verb } else { Verb::InsertSelect };
                by_position(self, values)?
            }
        };
        from.append(&mut self.scope.implied);
        let insert = Some(AssignedRows { rows: Rows { from, filter: None }, assignments });
        Ok(TypedChange { insert, log, ..TypedChange::new(&target, verb) })
    }

    fn error_log(&self, target: &Target, limit: Option<u32>) -> Result<Option<Box<ErrorLog>>> {
        let Some(limit) = limit.filter(|_| !target.is_open()) else { return Ok(None) };
        let table = super::definition::error_table(&target.table.name, self.catalog)?;
        let time = self.built_in(ast::BuiltIn::CurrentTimestamp, Some(2))?;
        let time = self.convert(
            time,
            &DataType::Timestamp { precision: 2, zoned: false }.into(),
            Purpose::Cast,
        )?;
        Ok(Some(Box::new(ErrorLog { table, limit, time })))
    }

    fn update(&mut self, update: &ast::Update) -> Result<TypedChange> {
        let mut typed = self.in_new_scope(|binder| {
            let (target, from) =
                binder.target(&update.target, update.alias.as_ref(), &update.from)?;
            let assignments = binder.assignments(&target, &update.assignments)?;
            let rows = binder.matched_rows(&target, from, update.condition.as_ref())?;
            // A load's upserts have lint rules of their own.
            if update.otherwise.is_some() && binder.fields.is_empty() && !binder.open_fields {
                let (filter, span) = (rows.filter.as_ref(), update.target.span());
                binder.note_partial_index(&target, filter, Difference::UpsertWithoutIndex, span);
                binder.note_changed_index(
                    &target,
                    &assignments,
                    Difference::UpsertChangesIndex,
                    span,
                );
            }
            Ok(TypedChange {
                update: Some(AssignedRows { rows, assignments }),
                ..TypedChange::new(&target, Verb::Update)
            })
        })?;
        if let Some(insert) = &update.otherwise {
            let second = self.insert(insert)?;
            // A table that nobody can see has no columns, and may be a view of the other.
            let is_seen = [&typed, &second].iter().all(|half| !half.table.columns.is_empty());
            if is_seen && second.table.name != typed.table.name {
                return Err(misplaced(
                    "both halves of an upsert must name the same table",
                    number::INVALID_UPSERT,
                )
                .label(insert.table.span(), format!("not `{}`", typed.table.name)));
            }
            typed.insert = second.insert;
        }
        Ok(typed)
    }

    fn delete(&mut self, delete: &ast::Delete) -> Result<TypedChange> {
        let (target, from) = self.target(&delete.target, delete.alias.as_ref(), &delete.from)?;
        let rows = self.matched_rows(&target, from, delete.condition.as_ref())?;
        let delete = Some(AssignedRows { rows, assignments: Vec::new() });
        Ok(TypedChange { delete, ..TypedChange::new(&target, Verb::Delete) })
    }

    fn matched_rows(
        &mut self,
        target: &Target,
        mut from: Vec<FromItem>,
        condition: Option<&ast::Expression>,
    ) -> Result<Rows> {
        let condition = self.row_condition(condition, "WHERE")?;
        from.append(&mut self.scope.implied);
        // An outer join can yield rows that have no row of the target in them.
        let has_join = from.iter().any(|source| matches!(source, FromItem::Joined { .. }));
        let present = has_join.then(|| not(is_null(row_id(target.relation))));
        let filter =
            Expression::all(target.filter.clone().into_iter().chain(condition).chain(present));
        Ok(Rows { from, filter })
    }

    fn merge(&mut self, merge: &ast::Merge, span: Span) -> Result<TypedChange> {
        let (target, _) = self.target(&merge.target, merge.alias.as_ref(), &[])?;
        let source = self.source(&merge.source)?;
        let condition = self.row_condition(Some(&merge.condition), "ON")?;
        let condition = Expression::all(target.filter.clone().into_iter().chain(condition));
        let on = merge.condition.span;
        self.note_partial_index(&target, condition.as_ref(), Difference::MergeWithoutIndex, on);
        let matched =
            || Rows { from: vec![target.source(), source.clone()], filter: condition.clone() };
        let mut typed = TypedChange::new(&target, Verb::Merge);
        typed.log = self.error_log(&target, merge.error_limit)?;
        for clause in &merge.clauses {
            match &clause.action {
                ast::MergeAction::Delete => {
                    typed.delete = Some(AssignedRows { rows: matched(), assignments: Vec::new() });
                }
                ast::MergeAction::Update(written) => {
                    let assignments = self.assignments(&target, written)?;
                    self.note_changed_index(
                        &target,
                        &assignments,
                        Difference::MergeChangesIndex,
                        clause.span,
                    );
                    typed.update = Some(AssignedRows { rows: matched(), assignments });
                }
                ast::MergeAction::Insert { columns, values } => {
                    // The values see the source alone.
                    self.scope.first_visible = 1;
                    let values = self.written_values(values)?;
                    let assignments = self.inserted_row(&target, columns, values, clause.span)?;
                    self.scope.first_visible = 0;
                    let (kind, condition) = (JoinKind::Left, condition.clone());
                    let joins = vec![Join { kind, source: target.source(), condition }];
                    let from = vec![FromItem::Joined { first: Box::new(source.clone()), joins }];
                    let rows = Rows { from, filter: Some(is_null(row_id(target.relation))) };
                    typed.insert = Some(AssignedRows { rows, assignments });
                }
            }
        }
        if !self.scope.implied.is_empty() {
            return Err(misplaced(
                "MERGE can read only its target and its USING table",
                number::INVALID_MERGE,
            )
            .label(span, "this names another table")
            .help("join the other table inside USING"));
        }
        Ok(typed)
    }
}
