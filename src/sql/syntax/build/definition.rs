//! Statements that define objects.

use super::literal::text;
use super::{Builder, Pair, Parts, first, qualified};
use crate::diagnostic::Result;
use crate::sql::catalog::DeclaredDatabase;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    Alias, CommentTarget, CommonTable, CreateView, Definition, Expression, ExpressionKind, Inquiry,
    Literal, Query, Select, SelectItem, TableName, ViewKind,
};

impl Builder<'_> {
    pub(super) fn definition(&self, pair: &Pair) -> Result<Definition> {
        Ok(match pair.as_rule() {
            Rule::create_table => Definition::CreateTable(Box::new(self.create_table(pair)?)),
            Rule::alter_table => Definition::AlterTable {
                table: self.table_in(pair)?,
                alterations: self.alterations(pair)?,
            },
            Rule::drop_table if pair.has(Rule::kw_temporary) => {
                Definition::DropTemporary(self.table_in(pair)?)
            }
            Rule::error_table => {
                let mut names = pair.each(Rule::table_name, |name| self.table_name(name))?;
                let table = first(names.pop())?;
                if pair.has(Rule::kw_drop) {
                    Definition::DropErrorTable(table)
                } else {
                    Definition::CreateErrorTable { name: names.pop(), table }
                }
            }
            Rule::join_index if pair.has(Rule::kw_drop) => {
                Definition::DropView(self.table_in(pair)?)
            }
            Rule::join_index => Definition::CreateView(join_index(self.table_in(pair)?)),
            Rule::drop_table => Definition::DropTable(self.table_in(pair)?),
            Rule::create_view => Definition::CreateView(self.create_view(pair)?),
            Rule::drop_view => Definition::DropView(self.table_in(pair)?),
            Rule::rename => {
                let from = self.table_in(pair)?;
                let to = self.table_name(&first(pair.children().rev())?)?;
                if pair.has(Rule::kw_view) {
                    Definition::RenameView { from, to }
                } else {
                    Definition::RenameTable { from, to }
                }
            }
            Rule::create_index => Definition::CreateIndex {
                table: self.table_in(pair)?,
                indexes: pair.each(Rule::secondary_index, |index| self.index(index))?,
            },
            Rule::drop_index => Definition::DropIndex {
                table: self.table_in(pair)?,
                name: self.names(pair)?.pop(),
                columns: self.listed_names(pair)?,
            },
            Rule::create_database => {
                let space = pair.find(Rule::space).and_then(|space| space.find(Rule::number));
                let declared = DeclaredDatabase {
                    is_user: pair.has(Rule::kw_user),
                    owner: self.names(pair)?.into_iter().nth(1).map(|owner| owner.text),
                    space: space
                        .and_then(|it| it.as_str().parse::<f64>().ok())
                        .map_or(0, |it| (it as i64).cast_unsigned()),
                    comment: None,
                };
                Definition::CreateDatabase(self.name_in(pair)?, declared)
            }
            Rule::drop_database => Definition::DropDatabase(self.name_in(pair)?),
            Rule::empty_database => Definition::EmptyDatabase(self.name_in(pair)?),
            Rule::comment => Definition::Comment {
                target: self.comment_target(pair)?,
                text: text(&pair.child(Rule::text)?),
            },
            Rule::no_effect if pair.has(Rule::kw_mload) => {
                Definition::ReleaseLoad(self.table_in(pair)?)
            }
            _ => Definition::NoEffect {
                table: pair
                    .optional(Rule::table_name, |table| self.table_name(table))?
                    .filter(|_| pair.as_rule() == Rule::no_effect),
            },
        })
    }

    pub(super) fn inquiry(&self, pair: &Pair) -> Result<Inquiry> {
        let subject = first(pair.children().skip(1))?;
        Ok(match subject.as_rule() {
            _ if pair.has(Rule::query) => Inquiry::Texts(self.query_in(pair)?),
            _ if pair.as_rule() == Rule::show && pair.has(Rule::kw_on) => {
                Inquiry::Collection(self.table_in(pair)?)
            }
            _ if pair.as_rule() == Rule::show => Inquiry::Text(self.table_in(pair)?),
            Rule::kw_session => Inquiry::Session,
            Rule::kw_database | Rule::kw_user => Inquiry::Database(self.name_in(pair)?),
            Rule::kw_volatile if !pair.has(Rule::table_name) => Inquiry::VolatileTables,
            Rule::kw_column => {
                let from = pair.optional(Rule::table_name, |table| self.table_name(table))?;
                Inquiry::Columns(pair.each(Rule::helped_column, |column| {
                    let mut parts = self.names(column)?;
                    let name = if column.has(Rule::star) { None } else { parts.pop() };
                    let table = from.clone().or_else(|| qualified(parts)).ok_or_else(|| {
                        self.mistake(
                            column,
                            "this names no table",
                            "write table.column, or add FROM",
                        )
                    })?;
                    Ok((table, name))
                })?)
            }
            Rule::kw_index => Inquiry::Indexes(self.table_in(pair)?),
            Rule::kw_table | Rule::kw_view | Rule::kw_volatile => {
                Inquiry::Table(self.table_in(pair)?)
            }
            Rule::other_help => {
                let feature = format!("HELP {}", subject.as_str().to_ascii_uppercase());
                return Err(self.unsupported(&subject, &feature));
            }
            _ => Inquiry::Statistics(self.table_in(pair)?),
        })
    }

    fn create_view(&self, pair: &Pair) -> Result<CreateView> {
        let (name, columns) = (self.table_in(pair)?, self.listed_names(pair)?);
        let mut query = self.query_in(pair)?;
        if pair.has(Rule::kw_recursive) {
            query = recursive(Alias { name: name.name.clone(), columns: columns.clone() }, *query);
        }
        let is_checked = pair.children().flatten().any(|part| part.as_rule() == Rule::check_option);
        let kind = if is_checked { ViewKind::Checked } else { ViewKind::Plain };
        Ok(CreateView { name, replace: pair.has(Rule::kw_replace), columns, query, kind })
    }

    pub(super) fn comment_target(&self, pair: &Pair) -> Result<CommentTarget> {
        let written = pair.child(Rule::dotted_name)?;
        let mut parts = self.names(&written)?;
        let whole_database = pair.has(Rule::kw_database) || pair.has(Rule::kw_user);
        let whole_table = pair.has(Rule::kw_table) || pair.has(Rule::kw_view);
        match (parts.len(), pair.has(Rule::kw_column)) {
            (1, false) if whole_database => Ok(CommentTarget::Database(first(parts)?)),
            (1 | 2, false) if !whole_database => Ok(CommentTarget::Table(first(qualified(parts))?)),
            (2 | 3, _) if !whole_database && !whole_table => {
                let column = first(parts.pop())?;
                Ok(CommentTarget::Column { table: first(qualified(parts))?, column })
            }
            _ => Err(self.mistake(
                &written,
                "this name has the wrong number of parts",
                "name a column as table.column",
            )),
        }
    }
}

fn join_index(name: TableName) -> CreateView {
    let span = name.span();
    let value = Expression { kind: ExpressionKind::Literal(Literal::Null), span };
    let items = vec![SelectItem::Value { value, alias: None, text: "join_index".to_owned() }];
    let query = Box::new(Query::of(Select { items, span, ..Select::default() }));
    CreateView { name, replace: false, columns: Vec::new(), query, kind: ViewKind::Index }
}

/// `WITH RECURSIVE alias AS (query) SELECT * FROM alias`.
fn recursive(alias: Alias, query: Query) -> Box<Query> {
    let all = Query::all_of(TableName { database: None, name: alias.name.clone() });
    Box::new(Query {
        span: query.span,
        with: vec![CommonTable { alias, recursive: true, query }],
        ..all
    })
}
