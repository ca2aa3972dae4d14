//! PIVOT and UNPIVOT.

use super::binder::{Binder, counted, list_length, misplaced};
use super::condition::{is_null, not};
use super::grouping::aggregate_named;
use super::literal;
use super::query::union_all;
use super::scope::{NamedTable, unknown_column};
use super::tree::{Comparison, Expression, ExpressionKind, Query, Relation};
use crate::diagnostic::{Result, Span, number};
use crate::sql::syntax::ast::{self, ExpressionKind as Kind};
use crate::value::{DataType, Purpose};

/// Of the column that tells where an unpivoted row came from.
const LABEL: DataType = DataType::VarChar { length: Some(1000) };

impl Binder<'_> {
    /// Each aggregate sees the rows of each value in turn. All other columns are the groups.
    pub fn pivot(&mut self, pivot: &ast::Pivot, span: Span) -> Result<Query> {
        let input = self.query(&ast::Query::all_from(pivot.input.clone(), span))?;
        if input.is_open() {
            return Ok(input);
        }
        let node = |kind| ast::Expression { kind, span };
        let column = |name: &ast::Name| ast::Expression {
            kind: Kind::Column { table: None, name: name.clone() },
            span: name.span,
        };
        let measures = pivot.aggregates.iter().flat_map(|(call, _)| call.descendants());
        let measures = measures.filter_map(|part| match &part.kind {
            Kind::Column { name, .. } => Some(name),
            _ => None,
        });
        let used: Vec<_> = measures.chain(&pivot.keys).collect();
        let mut names: Vec<_> = input.columns.into_iter().map(|column| column.name).collect();
        names.retain(|name| !used.iter().any(|used| used.is(name)));
        let mut values: Vec<_> =
            names.iter().map(|text| column(&ast::Name { text: text.clone(), span })).collect();
        let group_by = values.iter().cloned().map(ast::Grouping::Value).collect();
        let key = match &pivot.keys[..] {
            [only] => column(only),
            keys => node(Kind::Row(keys.iter().map(column).collect())),
        };
        for (value, heading) in &pivot.values {
            let (left, right) = (Box::new(key.clone()), Box::new(value.clone()));
            let test = node(Kind::Compare { operator: Comparison::Equal, left, right });
            for (aggregate, alias) in &pivot.aggregates {
                self.spend(aggregate.descendants().count(), 0)?;
                values.push(restricted(aggregate, &test)?);
                names.push(
                    alias.as_ref().map_or(heading.clone(), |it| format!("{heading}_{}", it.text)),
                );
            }
        }
        let items = values.into_iter().map(ast::SelectItem::unnamed).collect();
        let select = ast::Select {
            items,
            from: vec![pivot.input.clone()],
            group_by,
            span,
            ..Default::default()
        };
        Ok(self.query(&ast::Query::of(select))?.named(names))
    }

    /// Each row is joined to the number of each group, which picks its columns.
    pub fn unpivot(&mut self, unpivot: &ast::Unpivot) -> Result<Query> {
        let ast::Unpivot { measures, label, groups, .. } = unpivot;
        let input = self.query(&ast::Query::all_from(unpivot.input.clone(), label.span))?;
        if input.is_open() {
            return Ok(input);
        }
        let fields = input.columns.clone();
        let (source, columns) = self.read(input);
        let mut rows = Vec::new();
        for ((_, text), place) in groups.iter().zip(0..) {
            let values =
                [(literal::integer(place), DataType::Integer), (literal::text(text), LABEL)];
            let values = values
                .into_iter()
                .map(|(value, to)| self.convert(value, &to.into(), Purpose::Implicit));
            rows.push(Query::select(Vec::new(), None, values.collect::<Result<_>>()?));
        }
        let (labels, chosen) = self.read(union_all(rows[0].columns.clone(), rows));
        let (mut is_copied, mut branches) =
            (vec![true; columns.len()], vec![Vec::new(); measures.len()]);
        for ((names, _), place) in groups.iter().zip(0..) {
            if names.len() != measures.len() {
                let message = format!(
                    "this gives {} for {}",
                    counted(names.len(), "column"),
                    counted(measures.len(), "value")
                );
                return Err(list_length(message, number::UNEQUAL_VALUE_LISTS)
                    .label(names[0].span, "this list"));
            }
            let test =
                self.compare(Comparison::Equal, chosen[0].clone(), literal::integer(place))?;
            for (name, branches) in names.iter().zip(&mut branches) {
                let index =
                    fields.iter().position(|field| name.is(&field.name)).ok_or_else(|| {
                        unknown_column(
                            name,
                            [&NamedTable::new("UNPIVOT", Relation::CHECKED, fields.clone())],
                            number::NO_SUCH_COLUMN,
                        )
                    })?;
                is_copied[index] = false;
                branches.push((test.clone(), columns[index].clone()));
            }
        }
        let values = branches.into_iter().map(|branches| self.case(branches, literal::null()));
        let values = values.collect::<Result<Vec<_>>>()?;
        let present = values.iter().map(|value| not(is_null(value.clone()))).collect();
        let filter =
            (!unpivot.includes_nulls).then(|| Expression::condition(ExpressionKind::Or(present)));
        let copied = fields.into_iter().map(|field| field.name).zip(columns).zip(is_copied);
        let copied = copied.filter_map(|(column, is_copied)| is_copied.then_some(column));
        let added = [label].into_iter().chain(measures).map(|name| name.text.clone());
        let (names, items): (Vec<_>, Vec<_>) =
            copied.chain(added.zip([chosen[1].clone()].into_iter().chain(values))).unzip();
        Ok(Query::select(vec![source, labels], filter, items).named(names))
    }
}

/// `aggregate` over only the rows that pass `test`.
fn restricted(aggregate: &ast::Expression, test: &ast::Expression) -> Result<ast::Expression> {
    let (mut restricted, span) = (aggregate.clone(), aggregate.span);
    let call = match &mut restricted.kind {
        Kind::Call(call) if aggregate_named(&call.name.text.to_ascii_uppercase()).is_some() => call,
        _ => {
            return Err(misplaced("PIVOT takes aggregates", number::SYNTAX_ERROR)
                .label(span, "this is none"));
        }
    };
    if call.arguments.is_empty() {
        call.arguments.push(ast::Expression {
            kind: Kind::Literal(ast::Literal::Number("1".to_owned())),
            span,
        });
    }
    for argument in &mut call.arguments {
        let branches = vec![(test.clone(), argument.clone())];
        argument.kind = Kind::Case { operand: None, branches, otherwise: None };
    }
    Ok(restricted)
}
