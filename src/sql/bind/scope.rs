//! What the names in an expression mean.

use std::rc::Rc;

use super::binder::{Binder, misplaced, unseen};
use super::codes;
use super::from::{is_dictionary, lacking_in_dictionary, locate};
use super::grouping::AggregateCall;
use super::tree::{Expression, ExpressionKind, Field, FromItem, Relation, Unknown};
use super::window::WindowCall;
use crate::diagnostic::{Diagnostic, Result, closest, number};
use crate::sql::catalog::{Lookup, TableName};
use crate::sql::holds_placeholder;
use crate::sql::syntax::ast;

/// The names that one SELECT, or one statement that changes rows, brings in.
pub(super) struct Scope {
    pub tables: Vec<NamedTable>,
    /// The tables before this one are out of reach, as they are for the ON of a later join.
    pub first_visible: usize,
    /// Every relation that this scope's rows come from.
    pub relations: Vec<Relation>,
    /// Tables that only a column's qualifier names, which Teradata adds to FROM.
    pub implied: Vec<FromItem>,
    pub items: Vec<Item>,
    /// The alias of EXPAND ON, or SAMPLEID: a value that is computed after all other clauses.
    pub late: Option<(String, Expression)>,
    /// The FROM clause as written, if it has a table function, which may read the other tables.
    pub beside_function: Vec<ast::FromItem>,
    /// What GROUP BY gives to the window functions that have no OVER.
    pub old_partitions: Vec<ast::Expression>,
    /// An aggregate is typed as the column of this relation that has its place in `aggregates`.
    pub grouped: Relation,
    pub aggregates: Vec<AggregateCall>,
    /// Likewise for `windows`.
    pub windowed: Relation,
    pub windows: Vec<WindowCall>,
}

#[derive(Clone)]
pub(super) struct NamedTable {
    pub name: String,
    pub is_alias: bool,
    /// It is a view WITH CHECK OPTION, or reads one.
    pub is_checked: bool,
    /// The table or view of the catalog that it stands for.
    pub object: Option<TableName>,
    pub columns: Vec<(String, Expression)>,
}

/// A value of the select list. Any clause may use its alias, so it is typed when first needed.
pub(super) struct Item {
    pub alias: Option<String>,
    pub state: ItemState,
}

pub(super) enum ItemState {
    Written(Rc<ast::Expression>),
    BeingTyped,
    Typed(Box<Expression>),
}

impl NamedTable {
    pub fn new(name: &str, relation: Relation, fields: impl IntoIterator<Item = Field>) -> Self {
        let columns = fields.into_iter().enumerate().map(|(index, field)| {
            (field.name, Expression::column(relation, index, field.value_type))
        });
        Self {
            name: name.to_owned(),
            is_alias: false,
            is_checked: false,
            object: None,
            columns: columns.collect(),
        }
    }

    /// The table with those columns unknown that are so in its query.
    pub fn with_unknowns(mut self, unknowns: &[Option<Unknown>]) -> Self {
        for ((_, value), unknown) in self.columns.iter_mut().zip(unknowns) {
            if let Some(unknown) = *unknown {
                *value = unknown.into();
            }
        }
        self
    }

    /// Whether it may have a column of any name.
    pub fn is_open(&self) -> bool {
        self.columns.iter().any(|(_, value)| value.is_unknown_columns())
    }

    pub fn answers_to(&self, name: &ast::TableName) -> bool {
        name.name.is(&self.name)
            && name
                .database
                .as_ref()
                .is_none_or(|database| self.database().is_some_and(|own| database.is(own)))
    }

    /// The database that may be written before its name.
    pub fn database(&self) -> Option<&str> {
        self.object.as_ref().filter(|_| !self.is_alias).map(|object| object.database.as_str())
    }
}

pub(super) fn unknown_columns() -> (String, Expression) {
    (String::new(), Unknown::Columns.into())
}

impl Scope {
    pub fn new(grouped: Relation, windowed: Relation) -> Self {
        Self {
            tables: Vec::new(),
            first_visible: 0,
            relations: Vec::new(),
            implied: Vec::new(),
            items: Vec::new(),
            late: None,
            beside_function: Vec::new(),
            old_partitions: Vec::new(),
            grouped,
            aggregates: Vec::new(),
            windowed,
            windows: Vec::new(),
        }
    }

    pub fn visible<'a>(
        &'a self,
        qualifier: Option<&'a ast::TableName>,
    ) -> impl Iterator<Item = &'a NamedTable> {
        let tables = self.tables.iter().skip(self.first_visible);
        tables.filter(move |table| qualifier.is_none_or(|name| table.answers_to(name)))
    }

    pub fn column(
        &self,
        qualifier: Option<&ast::TableName>,
        name: &ast::Name,
    ) -> Result<Option<Expression>> {
        let mut found = self.visible(qualifier).flat_map(|table| {
            let named = table.columns.iter().filter(|(column, _)| name.is(column));
            named.map(move |(_, value)| (table, value))
        });
        match (found.next(), found.next()) {
            (Some((first, _)), Some((second, _))) => {
                let message = format!(
                    "column `{}` is in both `{}` and `{}`",
                    name.text, first.name, second.name
                );
                Err(Diagnostic::error(&codes::AMBIGUOUS_NAME, message)
                    .database_code(number::AMBIGUOUS_COLUMN)
                    .label(name.span, "which one?")
                    .help(format!("say which, as in `{}.{}`", first.name, name.text)))
            }
            (None, _) => {
                Ok(self.visible(qualifier).any(NamedTable::is_open).then(Expression::unknown))
            }
            (only, _) => Ok(only.map(|(_, value)| value.clone())),
        }
    }

    pub fn item_named(&self, name: &ast::Name) -> Option<usize> {
        self.items.iter().position(|item| {
            !matches!(item.state, ItemState::BeingTyped)
                && item.alias.as_ref().is_some_and(|alias| name.is(alias))
        })
    }
}

impl Binder<'_> {
    /// A column of this scope comes first, then an alias of its select list, then outer columns.
    pub fn column(
        &mut self,
        qualifier: Option<&ast::TableName>,
        name: &ast::Name,
    ) -> Result<Expression> {
        if self.bare_fields && qualifier.is_none() {
            return self.field(name);
        }
        if let Some(qualifier) = qualifier {
            if let Some(value) = self.variable(Some(qualifier), name)? {
                return Ok(value);
            }
            if let Some((document, path)) = self.json_reference(qualifier, name) {
                return self.json_member(document, &path);
            }
            if self.table_named(qualifier)?.column(Some(qualifier), name)?.is_none()
                && let Some(value) = self.pseudo_column(Some(qualifier), name)?
            {
                return Ok(value);
            }
            let table = self.table_named(qualifier)?;
            return match table.column(Some(qualifier), name)? {
                Some(column) => Ok(column),
                None => Err(unknown_column(
                    name,
                    table.visible(Some(qualifier)),
                    number::NO_SUCH_QUALIFIED_COLUMN,
                )),
            };
        }
        if let Some((_, value)) = self.scope.late.as_ref().filter(|late| name.is(&late.0)) {
            return Ok(value.clone());
        }
        if let Some(column) = self.scope.column(None, name)? {
            return Ok(column);
        }
        if let Some(item) = self.scope.item_named(name) {
            return self.item(item);
        }
        for scope in self.outer.iter().rev() {
            if let Some(column) = scope.column(None, name)? {
                return Ok(column);
            }
        }
        if let Some(value) = self.variable(None, name)? {
            return Ok(value);
        }
        if let Some(value) = self.pseudo_column(None, name)? {
            return Ok(value);
        }
        let error = unknown_column(name, self.scope.visible(None), number::NO_SUCH_COLUMN);
        Err(if self.fields.iter().any(|field| name.is(&field.name)) {
            error.help(format!("for the record's field, write `:{}`", name.text))
        } else if let Some(meant) =
            closest(&name.text, self.routine.variables.iter().map(|it| it.name.as_str()))
        {
            error.help(format!("did you mean `:{meant}`?"))
        } else {
            error
        })
    }

    /// The columns that `*` or `qualifier.*` stands for.
    pub fn all_columns(
        &mut self,
        qualifier: Option<&ast::TableName>,
    ) -> Result<Vec<(String, Expression)>> {
        let scope = match qualifier {
            Some(qualifier) => self.table_named(qualifier)?,
            None => &self.scope,
        };
        let columns: Vec<_> =
            scope.visible(qualifier).flat_map(|table| table.columns.iter().cloned()).collect();
        if columns.is_empty() {
            return Err(misplaced(
                "`*` needs a table to take its columns from",
                number::STAR_WITHOUT_TABLE,
            )
            .help("add a FROM clause"));
        }
        self.spend(columns.len(), 0)?;
        Ok(columns)
    }

    /// The nearest scope that has the table. One that no FROM lists joins the present scope.
    fn table_named(&mut self, name: &ast::TableName) -> Result<&Scope> {
        let has_it = |scope: &Scope| scope.visible(Some(name)).next().is_some();
        if has_it(&self.scope) {
            return Ok(&self.scope);
        }
        if let Some(index) = self.outer.iter().rposition(has_it) {
            return Ok(&self.outer[index]);
        }
        if self.scope.tables.iter().any(|table| table.answers_to(name)) {
            let message = format!("`{}` is not part of this join", name.name.text);
            return Err(misplaced(message, number::IMPROPER_JOIN_REFERENCE)
                .label(name.span(), "out of reach here")
                .help("join it with JOIN instead of a comma, or move the condition to WHERE"));
        }
        let may_be_meant = |table: &NamedTable| {
            holds_placeholder(&table.name)
                || name.name.is_unknown()
                || name.name.is(&table.name) && table.database().is_some_and(holds_placeholder)
        };
        if self.outer.iter().chain([&self.scope]).flat_map(|it| &it.tables).any(may_be_meant) {
            return Err(unseen(name.span()));
        }
        let object = self.full_name(name)?;
        // Teradata would join the table to itself, row by row, which nobody means.
        let is_meant = |table: &&NamedTable| {
            table.object.as_ref().is_some_and(|own| {
                *own == object || name.database.is_none() && name.name.is(&own.name)
            })
        };
        if let Some(aliased) = self.scope.tables.iter().find(is_meant) {
            let message = format!("`{}` goes by the alias `{}` here", object.name, aliased.name);
            return Err(misplaced(message, number::TABLE_HIDDEN_BY_ALIAS)
                .label(name.span(), "hidden by its alias")
                .help(format!("write `{}`, or list the table a second time", aliased.name)));
        }
        let is_common =
            name.database.is_none() && self.common_tables.iter().any(|it| name.name.is(&it.name));
        if !is_common
            && let Lookup::Missing =
                self.catalog.find(&locate(name, self.catalog, &object.database)?)?
        {
            let error = super::missing_table(&object, name.span());
            let names = self.scope.tables.iter().map(|table| table.name.as_str());
            return Err(match closest(&name.name.text, names) {
                Some(meant) => error.help(format!("did you mean `{meant}`?")),
                None => error,
            });
        }
        let source = self.table_source(name, None)?;
        self.scope.implied.push(source);
        Ok(&self.scope)
    }

    /// The value of an item of the select list.
    pub fn item(&mut self, index: usize) -> Result<Expression> {
        let state = std::mem::replace(&mut self.scope.items[index].state, ItemState::BeingTyped);
        let value = match state {
            ItemState::Written(written) => self.expression(&written)?,
            ItemState::Typed(value) => *value,
            ItemState::BeingTyped => return Err(Diagnostic::internal("an alias names itself")),
        };
        let repeated = self.repeat(&value);
        self.scope.items[index].state = ItemState::Typed(Box::new(value));
        repeated
    }

    pub fn field(&self, name: &ast::Name) -> Result<Expression> {
        if let Some(index) = self.fields.iter().position(|field| name.is(&field.name)) {
            return self.field_at(index);
        }
        let names = self.fields.iter().map(|field| field.name.as_str());
        let help = match closest(&name.text, names) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if self.fields.is_empty() => {
                "no records reach this statement; write the value itself".to_owned()
            }
            None => "name a column of the schema that the operator receives".to_owned(),
        };
        let message = format!("the records have no field `{}`", name.text);
        Err(Diagnostic::error(&codes::UNKNOWN_INPUT_FIELD, message)
            .database_code(number::NO_SUCH_PARAMETER)
            .label(name.span, "not a field")
            .help(help))
    }

    pub fn field_at(&self, index: usize) -> Result<Expression> {
        let field = self.fields.get(index).ok_or_else(|| {
            let message = format!("the records have no field number {}", index + 1);
            Diagnostic::error(&codes::UNKNOWN_INPUT_FIELD, message)
                .database_code(number::NO_SUCH_PARAMETER)
                .help("each `?` takes the next field; name the fields as `:name` instead")
        })?;
        Ok(Expression::new(ExpressionKind::Parameter(index), field.value_type.clone()))
    }
}

pub(super) fn unknown_column<'a>(
    name: &ast::Name,
    tables: impl IntoIterator<Item = &'a NamedTable>,
    code: u16,
) -> Diagnostic {
    let tables: Vec<_> = tables.into_iter().collect();
    if tables.iter().filter_map(|table| table.object.as_ref()).any(is_dictionary) {
        return lacking_in_dictionary("some columns of the dictionary", name.span);
    }
    let names = || tables.iter().flat_map(|table| &table.columns).map(|(name, _)| name.as_str());
    let message = match tables.as_slice() {
        [table] => format!("`{}` has no column `{}`", table.name, name.text),
        _ => format!("there is no column `{}`", name.text),
    };
    let help = match closest(&name.text, names()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if tables.is_empty() => "for text, use single quotes".to_owned(),
        None => {
            const SHOWN: usize = 12;
            let more = if names().count() > SHOWN { " and more" } else { "" };
            format!("the columns are {}{more}", names().take(SHOWN).collect::<Vec<_>>().join(", "))
        }
    };
    Diagnostic::error(&codes::UNKNOWN_COLUMN, message)
        .database_code(code)
        .label(name.span, "not a column")
        .help(help)
}
