//! NORMALIZE: rows that differ only in their periods become one, where those meet or overlap.

use super::binder::{Binder, misplaced};
use super::literal;
use super::tree::{
    Aggregate, AggregateFunction, Body, Comparison, Field, Frame, FrameBound, Query, Window,
    WindowFunction,
};
use super::window::UP_TO_CURRENT_ROW;
use crate::diagnostic::{Result, number};
use crate::sql::syntax::ast::Normalize;
use crate::value::{DataType, Type};

impl Binder<'_> {
    /// Joins the periods of the first column that has them. `counts` adds how many became each.
    pub fn normalized(&mut self, input: Query, rule: Normalize, counts: bool) -> Result<Query> {
        let is_period = |column: &Field| matches!(column.value_type.data, DataType::Period(_));
        let place = input.columns.iter().position(is_period).ok_or_else(|| {
            misplaced("NORMALIZE needs a period among its columns", number::INVALID_OPERATION)
                .help("make one with PERIOD(begin, end)")
        })?;
        let (source, mut columns) = self.read(input);
        let period = columns.remove(place);
        let keys = columns.len();
        columns.extend(self.bounds(&period)?);
        let (bound, count): (Type, Type) =
            (columns[keys].value_type.clone(), DataType::BigInt.into());
        let aggregate = WindowFunction::Aggregate;

        // Beside each row: how far those before it reach, and its place among them.
        let in_order = |function| Window::new(function, (0..keys).collect(), &[keys, keys + 1]);
        let earliest = (rule == Normalize::Meeting).then_some(1);
        let earlier =
            Frame { start: FrameBound::Preceding(earliest), end: FrameBound::Preceding(Some(1)) };
        let reach = Window {
            arguments: vec![keys + 1],
            frame: Some(earlier),
            ..in_order(aggregate(AggregateFunction::Maximum))
        };
        let windows = vec![
            (reach, bound.clone()),
            (in_order(WindowFunction::Positional("ROW_NUMBER")), count.clone()),
        ];
        let (source, mut added) =
            self.read(Query::windowed(Query::select(vec![source], None, columns), windows));
        let mut columns = added.split_off(2);
        let operator = match rule {
            Normalize::Meeting => Comparison::Equal,
            Normalize::Overlapping => Comparison::Less,
            Normalize::Both => Comparison::LessOrEqual,
        };
        let goes_on = self.compare(operator, columns[keys].clone(), added.remove(0))?;
        columns.extend([
            self.case(vec![(goes_on, literal::null())], literal::integer(1))?,
            added.remove(0),
        ]);

        // A run of joined periods goes by the number of runs that have begun so far.
        let begun =
            Window::new(aggregate(AggregateFunction::Count), (0..keys).collect(), &[keys + 3]);
        let begun = Window { arguments: vec![keys + 2], frame: Some(UP_TO_CURRENT_ROW), ..begun };
        let input =
            Query::windowed(Query::select(vec![source], None, columns), vec![(begun, count)]);
        let totals = [
            (AggregateFunction::Minimum, vec![keys + 1], bound.clone()),
            (AggregateFunction::Maximum, vec![keys + 2], bound),
            (AggregateFunction::Count, Vec::new(), DataType::Integer.into()),
        ];
        let totals = totals.into_iter().map(|(function, arguments, value_type)| {
            (
                Aggregate { function, distinct: false, arguments, order_by: Vec::new() },
                Field { name: String::new(), value_type },
            )
        });
        let (aggregates, mut fields): (Vec<_>, Vec<_>) = totals.unzip();
        fields.extend(input.columns[..=keys].iter().cloned());
        let body = Body::Group { input, aggregates, keys: keys + 1, sets: None };
        let (source, mut totals) = self.read(Query::new(fields, body));
        let mut items = totals.split_off(4);
        items.insert(place, self.call("PERIOD", totals[..2].to_vec())?);
        items.extend(counts.then(|| totals.swap_remove(2)));
        Ok(Query::select(vec![source], None, items))
    }
}
