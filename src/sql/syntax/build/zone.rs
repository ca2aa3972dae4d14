//! AT and SET TIME ZONE.

use super::{Builder, Pair, Parts, first};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{At, Expression, ExpressionKind, Literal, SessionStatement};
use crate::value::{DataType, Zone};

impl Builder<'_> {
    /// `clause` follows `value`, or the type `target` to which `value` is cast.
    pub(super) fn at_zone(
        &self,
        value: Expression,
        clause: &Pair,
        target: Option<&DataType>,
    ) -> Result<ExpressionKind> {
        let zone = match clause.find(Rule::zone) {
            Some(zone) => At::Zone(Box::new(self.unconverted_operand(&zone)?.0)),
            None if clause.has(Rule::kw_source) => At::Source,
            None => At::Local,
        };
        Ok(ExpressionKind::At {
            value: Box::new(value),
            zone,
            as_date: target == Some(&DataType::Date),
        })
    }

    pub(super) fn set_zone(&self, statement: &Pair) -> Result<SessionStatement> {
        let written = first(statement.children().rev())?;
        if matches!(written.as_rule(), Rule::kw_local | Rule::kw_user) {
            return Ok(SessionStatement::TimeZone(None));
        }
        let sign = statement.find(Rule::sign).map_or("", |sign| sign.as_str());
        let zone = match self.literal(&written)? {
            ExpressionKind::Literal(Literal::Interval { text, interval }) => {
                Zone::of_interval(&text, interval)
            }
            ExpressionKind::Literal(Literal::Number(text) | Literal::Text(text)) => {
                Zone::named(&[sign, &text].concat())
            }
            _ => None,
        };
        let unknown = || Zone::unknown().label(self.span(&written), "this zone");
        Ok(SessionStatement::TimeZone(Some(zone.ok_or_else(unknown)?)))
    }
}
