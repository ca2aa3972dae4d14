//! CREATE TABLE and ALTER TABLE.

use super::{Builder, Pair, Parts, first};
use crate::diagnostic::Result;
use crate::sql::catalog::{TableKind, quoted};
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    Alteration, ColumnDefault, ColumnDefinition, Constraint, ConstraintKind, CreateTable,
    Expression, ExpressionKind, Identity, Index, Lifetime, Name, OutsideRows, PrimaryIndex,
    TableSource,
};

impl Builder<'_> {
    pub(super) fn create_table(&self, pair: &Pair) -> Result<CreateTable> {
        let copied = pair.find(Rule::copied);
        let untyped = pair.all(Rule::column).find(|column| !column.has(Rule::data_type));
        if let Some(column) = untyped.filter(|_| copied.is_none()) {
            return Err(self.mistake(
                &column,
                "this column has no data type",
                "give it one, such as INTEGER or VARCHAR(20)",
            ));
        }
        let preserve_rows = pair.all(Rule::on_commit).any(|clause| clause.has(Rule::kw_preserve));
        let lifetimes = [
            (Rule::kw_volatile, Lifetime::Volatile { preserve_rows }),
            (Rule::kw_global, Lifetime::GlobalTemporary { preserve_rows }),
        ];
        let source = |copied: &Pair| match copied.find(Rule::query) {
            Some(query) => self.query(&query).map(TableSource::Query),
            None => self.table_in(copied).map(TableSource::Table),
        };
        Ok(CreateTable {
            name: self.table_in(pair)?,
            kind: pair.choice(&[
                (Rule::kw_set, TableKind::Set),
                (Rule::kw_multiset, TableKind::Multiset),
            ]),
            lifetime: pair.choice(&lifetimes).unwrap_or(Lifetime::Permanent),
            columns: pair.each(Rule::column, |column| self.column(column))?,
            constraints: self.constraints(pair)?,
            primary_index: self.primary_index(pair)?,
            indexes: pair.each(Rule::secondary_index, |index| self.index(index))?,
            partitioning: pair.optional(Rule::partitioning, |it| self.partitioning(it))?,
            source: copied.as_ref().map(source).transpose()?,
            with_data: copied.is_some_and(|copied| !copied.has(Rule::kw_no)),
        })
    }

    pub(super) fn alterations(&self, pair: &Pair) -> Result<Vec<Alteration>> {
        let (mut alterations, mut level) = (Vec::new(), 1);
        for part in pair.children() {
            match part.as_rule() {
                Rule::add_column | Rule::add_constraint => {
                    let columns = part.each(Rule::column, |column| self.column(column))?;
                    alterations.extend(columns.into_iter().map(Alteration::AddColumn));
                    alterations.extend(
                        self.constraints(&part)?.into_iter().map(Alteration::AddConstraint),
                    );
                }
                Rule::modify_check => {
                    let name = part.child(Rule::constraint)?.child(Rule::constraint_name)?;
                    alterations.push(Alteration::DropConstraint(self.name_in(&name)?));
                    alterations.extend(
                        self.constraints(&part)?.into_iter().map(Alteration::AddConstraint),
                    );
                }
                Rule::drop_constraint => {
                    let name = self.name_in(&part.child(Rule::constraint_name)?)?;
                    alterations.push(Alteration::DropConstraint(name));
                }
                Rule::drop_column => alterations.push(Alteration::DropColumn(self.name_in(&part)?)),
                Rule::rename_column => {
                    let mut names = self.names(&part)?.into_iter();
                    alterations.push(Alteration::RenameColumn {
                        from: first(&mut names)?,
                        to: first(&mut names)?,
                    });
                }
                Rule::modify if part.has(Rule::kw_no) => {
                    alterations.push(Alteration::NoPrimaryIndex)
                }
                Rule::modify if part.has(Rule::kw_primary) => {
                    alterations.push(Alteration::PrimaryIndex {
                        name: self.names(&part)?.pop(),
                        unique: part.has(Rule::kw_unique).then(|| !part.has(Rule::kw_not)),
                        columns: self.listed_names(&part)?,
                    })
                }
                Rule::partitioning | Rule::not_partitioned => {
                    alterations.push(Alteration::Partitioning(self.partitioning(&part)?));
                }
                Rule::range_change => {
                    alterations.push(Alteration::Ranges(self.range_change(&part, level)?))
                }
                Rule::comma if matches!(alterations.last(), Some(Alteration::Ranges(_))) => {
                    level += 1
                }
                Rule::to_current => alterations.push(Alteration::ToCurrent),
                Rule::outside_rows => {
                    let table = part.optional(Rule::table_name, |table| self.table_name(table))?;
                    let rows = table.map_or(OutsideRows::Delete, OutsideRows::MoveTo);
                    alterations.push(Alteration::OutsideRows(rows));
                }
                _ => {}
            }
        }
        Ok(alterations)
    }

    fn column(&self, pair: &Pair) -> Result<ColumnDefinition> {
        let mut default = None;
        for part in pair.children() {
            let stated = match part.as_rule() {
                Rule::default => self.default(&part.child(Rule::default_value)?)?,
                Rule::with_default => ColumnDefault::OfType,
                Rule::identity => ColumnDefault::Identity(self.identity(&part)?),
                _ => continue,
            };
            if default.replace(stated).is_some() {
                return Err(self.mistake(&part, "this column already has a default", "keep one"));
            }
        }
        Ok(ColumnDefinition {
            name: self.name_in(pair)?,
            phrase: self.type_phrase(pair)?,
            not_null: pair.choice(&[(Rule::not_null, true), (Rule::kw_null, false)]),
            default,
        })
    }

    fn default(&self, pair: &Pair) -> Result<ColumnDefault> {
        let span = self.span(pair);
        let mut value = Expression { kind: self.primary(&first(pair.children().rev())?)?, span };
        if pair.as_str().starts_with('-') {
            value = Expression { kind: ExpressionKind::Negate(Box::new(value)), span };
        }
        Ok(ColumnDefault::Value { value, text: self.written(pair) })
    }

    fn identity(&self, pair: &Pair) -> Result<Identity> {
        let option = |keyword| {
            pair.all(Rule::identity_option)
                .find(|option| option.has(keyword) && !option.has(Rule::kw_no))
        };
        let number = |keyword| -> Result<Option<i64>> {
            let Some(option) = option(keyword) else { return Ok(None) };
            // A wide DECIMAL column may state bounds that no sequence reaches.
            let amount: i128 = self.whole_number(&option.child(Rule::number)?)?;
            let amount = i64::try_from(amount).unwrap_or(i64::MAX);
            let negative = option.find(Rule::sign).is_some_and(|sign| sign.as_str() == "-");
            Ok(Some(if negative { -amount } else { amount }))
        };
        Ok(Identity {
            always: pair.has(Rule::kw_always),
            start: number(Rule::kw_start)?,
            increment: number(Rule::kw_increment)?,
            minimum: number(Rule::kw_minvalue)?,
            maximum: number(Rule::kw_maxvalue)?,
            cycle: option(Rule::kw_cycle).is_some(),
        })
    }

    /// The constraints directly inside `pair`, and those on its columns.
    fn constraints(&self, pair: &Pair) -> Result<Vec<Constraint>> {
        let mut constraints = Vec::new();
        for part in pair.children() {
            if part.as_rule() == Rule::constraint {
                constraints.push(self.constraint(&part, self.listed_names(&part)?)?);
            }
            for constraint in part.all(Rule::column_constraint) {
                constraints.push(self.constraint(&constraint, self.names(&part)?)?);
            }
        }
        Ok(constraints)
    }

    fn constraint(&self, pair: &Pair, columns: Vec<Name>) -> Result<Constraint> {
        let kind = if let Some(check) = pair.find(Rule::check) {
            let condition = check.child(Rule::expression)?;
            ConstraintKind::Check {
                condition: self.expression(&condition)?,
                text: self.written(&condition),
            }
        } else if let Some(between) = pair.find(Rule::between) {
            let (name, span) = (first(columns)?, self.span(&between));
            let text = format!("{} {}", quoted(&name.text), self.written(&between));
            let value = Expression { kind: ExpressionKind::Column { table: None, name }, span };
            let mut bounds = self.values(&between)?.into_iter().map(Box::new);
            let (low, high) = (first(&mut bounds)?, first(&mut bounds)?);
            let kind = ExpressionKind::Between { value: Box::new(value), low, high };
            ConstraintKind::Check { condition: Expression { kind, span }, text }
        } else if let Some(references) = pair.find(Rule::references) {
            ConstraintKind::ForeignKey {
                columns,
                parent: self.table_in(&references)?,
                parent_columns: self.listed_names(&references)?,
                enforced: !references.has(Rule::kw_no),
            }
        } else if pair.has(Rule::kw_primary) {
            ConstraintKind::PrimaryKey(columns)
        } else {
            ConstraintKind::Unique(columns)
        };
        let name = pair.optional(Rule::constraint_name, |name| self.name_in(name))?;
        Ok(Constraint { name, kind, span: self.span(pair) })
    }

    fn primary_index(&self, pair: &Pair) -> Result<Option<PrimaryIndex>> {
        let mut stated = pair
            .children()
            .filter(|part| matches!(part.as_rule(), Rule::primary_index | Rule::no_primary_index));
        match (stated.next(), stated.next()) {
            (_, Some(second)) => {
                Err(self.mistake(&second, "a table has one primary index at most", "keep one"))
            }
            (Some(index), None) if index.has(Rule::names) => {
                Ok(Some(PrimaryIndex::On(self.index(&index)?)))
            }
            (index, None) => Ok(index.map(|_| PrimaryIndex::None)),
        }
    }

    pub(super) fn index(&self, pair: &Pair) -> Result<Index> {
        Ok(Index {
            name: self.names(pair)?.pop(),
            unique: pair.has(Rule::kw_unique),
            columns: self.listed_names(pair)?,
        })
    }
}
