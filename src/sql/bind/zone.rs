//! AT, which gives a time or a timestamp another offset.

use super::binder::Binder;
use super::tree::{Expression, ExpressionKind};
use crate::diagnostic::Result;
use crate::sql::syntax::ast;
use crate::value::{DataType, Operator, Zone};

impl Binder<'_> {
    pub(super) fn at_zone(
        &mut self,
        written: &ast::Expression,
        zone: &ast::At,
        as_date: bool,
    ) -> Result<Expression> {
        let mut value = self.expression(written)?;
        let is_today =
            matches!(value.kind, ExpressionKind::Now(_)) && value.value_type.data == DataType::Date;
        if is_today {
            value = self.built_in(ast::BuiltIn::CurrentTimestamp, None)?;
        }
        let moved = match zone {
            ast::At::Local => self.operation(Operator::At, vec![value])?,
            ast::At::Source if value.value_type.data.is_zoned() || value.is_unknown() => value,
            ast::At::Source => {
                let error = Zone::unknown().label(written.span, "this value has no time zone");
                return Err(error.help("write AT LOCAL, or name a zone"));
            }
            ast::At::Zone(zone) => {
                let zone = self.expression(zone)?;
                self.operation(Operator::At, vec![value, zone])?
            }
        };
        if as_date || is_today { self.operation(Operator::OwnDate, vec![moved]) } else { Ok(moved) }
    }
}
