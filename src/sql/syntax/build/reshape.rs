//! PIVOT, UNPIVOT, table functions, NORMALIZE, EXPAND ON and SAMPLE.

use super::literal::text;
use super::{Builder, NAME_LIMIT, Pair, Parts, first};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    Alias, Expand, Expression, ExpressionKind, FromItem, Literal, Name, Normalize, Pivot, Producer,
    Sample, Stratum, TableFunction, Unpivot,
};

impl Builder<'_> {
    pub(super) fn no_alias(&self, pair: &Pair) -> Alias {
        Alias { name: Name { text: String::new(), span: self.span(pair) }, columns: Vec::new() }
    }

    /// `input` after a PIVOT or an UNPIVOT.
    pub(super) fn turned(&self, input: FromItem, pair: &Pair) -> Result<FromItem> {
        let mut names = pair.each(Rule::name_group, |group| self.names(group))?.into_iter();
        let producer = if pair.as_rule() == Rule::pivot {
            let list = pair.child(Rule::pivot_values)?;
            if list.has(Rule::query) {
                return Err(self
                    .unsupported(&list, "PIVOT over a subquery")
                    .help("list the values"));
            }
            let values = self.named_values(&list)?.into_iter().map(|(value, alias)| {
                let name = alias.map_or_else(|| heading(&value), |alias| alias.text);
                (value, name.chars().take(NAME_LIMIT).collect())
            });
            let (aggregates, keys) = (self.named_values(pair)?, first(names)?);
            Producer::Pivot(Pivot { input, aggregates, keys, values: values.collect() })
        } else {
            let (measures, labels) = (first(&mut names)?, first(&mut names)?);
            if labels.len() > 1 {
                return Err(self.unsupported(pair, "UNPIVOT with several columns after FOR"));
            }
            let groups = pair.each(Rule::unpivoted, |group| {
                let columns = self.names(&group.child(Rule::name_group)?)?;
                let last = first(group.children().rev())?;
                let label = match last.as_rule() {
                    Rule::text => text(&last),
                    Rule::name_group => joined_names(&columns),
                    _ => self.name(&last)?.text,
                };
                Ok((columns, label))
            })?;
            let (label, includes_nulls) = (first(labels)?, pair.has(Rule::kw_include));
            Producer::Unpivot(Unpivot { input, measures, label, groups, includes_nulls })
        };
        let alias = pair.optional(Rule::alias, |alias| self.alias(alias))?;
        let alias = alias.unwrap_or_else(|| self.no_alias(pair));
        Ok(FromItem::Produced { producer: Box::new(producer), alias })
    }

    fn named_values(&self, pair: &Pair) -> Result<Vec<(Expression, Option<Name>)>> {
        pair.each(Rule::select_value, |item| {
            Ok((self.expression_in(item)?, self.names(item)?.pop()))
        })
    }

    /// A table function or a table operator.
    pub(super) fn producer(&self, pair: &Pair) -> Result<Producer> {
        let name = self.table_in(pair)?.name;
        if pair.as_rule() == Rule::table_operator {
            if name.is("TD_UNPIVOT") {
                return self.unpivot_operator(pair).map(Producer::Unpivot);
            }
            let feature = format!("the table operator {}", name.text.to_uppercase());
            return Err(self.unsupported(&pair.child(Rule::table_name)?, &feature));
        }
        let packed = pair.optional(Rule::variant, |values| self.named_values(values))?;
        let packed = packed.into_iter().flatten().map(|(value, _)| value);
        let returns = pair.optional(Rule::returns, |list| {
            list.each(Rule::result_column, |column| {
                Ok((self.name_in(column)?, self.type_phrase(column)?))
            })
        })?;
        let arguments = packed.chain(self.expressions(pair)?).collect();
        Ok(Producer::Function(TableFunction {
            name,
            arguments,
            returns: returns.unwrap_or_default(),
        }))
    }

    fn unpivot_operator(&self, pair: &Pair) -> Result<Unpivot> {
        const CLAUSES: [&str; 5] = [
            "VALUE_COLUMNS",
            "UNPIVOT_COLUMN",
            "COLUMN_LIST",
            "COLUMN_ALIAS_LIST",
            "INCLUDE_NULLS",
        ];
        let wrong = |place: &Pair| {
            let help = "give VALUE_COLUMNS, UNPIVOT_COLUMN and COLUMN_LIST, and perhaps \
                        INCLUDE_NULLS and a COLUMN_ALIAS_LIST as long as the COLUMN_LIST";
            self.mistake(place, "TD_UNPIVOT cannot take this", help)
        };
        let mut given: [Vec<Name>; 5] = Default::default();
        for clause in pair.all(Rule::operator_clause) {
            let word = clause.child(Rule::word)?;
            let place = CLAUSES.iter().position(|known| known.eq_ignore_ascii_case(word.as_str()));
            given[place.ok_or_else(|| wrong(&word))?] =
                clause.each(Rule::text, |it| Ok(Name { text: text(it), span: self.span(it) }))?;
        }
        let [measures, mut labels, lists, aliases, nulls] = given;
        let fits =
            !measures.is_empty() && !lists.is_empty() && [0, lists.len()].contains(&aliases.len());
        let label =
            labels.pop().filter(|_| fits && labels.is_empty()).ok_or_else(|| wrong(pair))?;
        let groups = lists.iter().enumerate().map(|(place, list)| {
            let column =
                |it: &str| Name { text: it.trim().trim_matches('"').to_owned(), span: list.span };
            let columns: Vec<_> = list.text.split(',').map(column).collect();
            let label =
                aliases.get(place).map_or_else(|| joined_names(&columns), |it| it.text.clone());
            (columns, label)
        });
        let source = pair.child(Rule::single_source)?;
        let input = self.plain_source(&source, Some(self.no_alias(&source)))?;
        let includes_nulls = nulls.iter().any(|answer| answer.is("YES"));
        Ok(Unpivot { input, measures, label, groups: groups.collect(), includes_nulls })
    }

    pub(super) fn expand(&self, pair: &Pair) -> Result<Expand> {
        let anchor = pair.find(Rule::anchor);
        let step = anchor.as_ref().and_then(|it| it.find(Rule::typed_literal));
        let step = step.or_else(|| pair.find(Rule::interval_literal));
        let constant = |it: &Pair| -> Result<_> {
            Ok(Expression { kind: self.primary(it)?, span: self.span(it) })
        };
        let mut periods = self.values(pair)?.into_iter();
        Ok(Expand {
            period: first(&mut periods)?,
            alias: self.name_in(pair)?,
            by_overlap: anchor.as_ref().is_some_and(|it| it.has(Rule::kw_period)),
            anchor: anchor.map(|it| self.name(&it.child(Rule::word)?)).transpose()?,
            step: step.as_ref().map(constant).transpose()?,
            within: periods.next(),
        })
    }

    pub(super) fn sample(&self, pair: &Pair) -> Result<Vec<Stratum>> {
        let size = |number: &Pair| match number.as_str().parse() {
            Ok(fraction) if fraction < 1.0 => Ok(Sample::Fraction(fraction)),
            _ => self.whole_number(number).map(Sample::Rows),
        };
        let holders = pair.all(Rule::stratum).chain(pair.has(Rule::sizes).then(|| pair.clone()));
        let strata = holders.map(|holder| {
            Ok(Stratum {
                condition: holder.optional(Rule::expression, |it| self.expression(it))?,
                sizes: holder.child(Rule::sizes)?.each(Rule::number, size)?,
                span: self.span(&holder),
            })
        });
        strata.collect()
    }
}

pub(super) fn normalize(pair: &Pair) -> Normalize {
    match (pair.has(Rule::kw_meets), pair.has(Rule::kw_overlaps)) {
        (true, false) => Normalize::Meeting,
        (false, true) => Normalize::Overlapping,
        _ => Normalize::Both,
    }
}

fn joined_names(columns: &[Name]) -> String {
    columns.iter().map(|column| column.text.as_str()).collect::<Vec<_>>().join("_")
}

/// The name of the column for a value of PIVOT that has no alias.
fn heading(value: &Expression) -> String {
    match &value.kind {
        ExpressionKind::Literal(
            Literal::Number(text)
            | Literal::Text(text)
            | Literal::Date(text)
            | Literal::Time(text)
            | Literal::Timestamp(text),
        ) => text.clone(),
        ExpressionKind::Negate(number) => format!("-{}", heading(number)),
        _ => value.children().into_iter().map(heading).collect::<Vec<_>>().join("_"),
    }
}
