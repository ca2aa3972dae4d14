//! Where the proof holds, DuckDB must give the value that Pintail's own arithmetic gives.

use fastrand::Rng;

use super::{Arithmetic, ORDINARY_DATES, arithmetic, whole_range};
use crate::diagnostic::{MappedText, Span};
use crate::sql::bind::{
    Body, Checker, Expression, Field, Row, SessionState, SimulatedCatalog, Statement,
};
use crate::sql::syntax;
use crate::storage::{Database, OpenOptions};
use crate::value::{Column, DataType, Decimal, Value};

const FIELDS: [&str; 3] = ["c0", "c1", "c2"];

/// DuckDB keeps a decimal in another integer after 4, 9 and 18 digits.
fn any_type(random: &mut Rng) -> DataType {
    use DataType::{BigInt, ByteInt, Date, Integer, SmallInt};
    let precision = random.choice([2, 4, 5, 9, 10, 15, 17, 18, 19, 28, 37, 38]).unwrap();
    let scale = random.choice([0, 0, 1, 2, 2, 6, 38]).unwrap().min(precision);
    let other = random.choice([ByteInt, SmallInt, Integer, Integer, BigInt, Date]).unwrap();
    if random.bool() { DataType::Decimal { precision, scale } } else { other }
}

fn any_expression(random: &mut Rng, depth: u8) -> String {
    const LITERALS: [&str; 7] = ["1", "2", "(-3)", "127", "0.5", "99.99", "2147483647"];
    if depth == 0 {
        return match random.u8(..4) {
            0 => random.choice(LITERALS).unwrap().to_owned(),
            _ => format!(":{}", random.choice(FIELDS).unwrap()),
        };
    }
    let less = random.u8(..depth);
    let mut operands = [any_expression(random, depth - 1), any_expression(random, less)];
    random.shuffle(&mut operands);
    let [left, right] = operands;
    match random.u8(..12) {
        0 => format!("(-{left})"),
        1 | 2 => format!("CAST({left} AS {})", any_type(random)),
        3 => format!("({left} {} 7)", random.choice(["/", "MOD"]).unwrap()),
        4 => format!("EXTRACT(YEAR FROM {left})"),
        _ => format!("({left} {} {right})", random.choice(["+", "-", "*"]).unwrap()),
    }
}

/// At a limit of its type, or of what counts as ordinary with this many `bits`, or just past that.
fn any_value(random: &mut Rng, data: &DataType, bits: u32) -> Value<'static> {
    let (low, high) = whole_range(data).unwrap();
    let (least, most) = match data {
        DataType::Date => ORDINARY_DATES,
        _ => (-(1 << bits), 1 << bits),
    };
    let near = [least, least, most, most, least - 1, most + 1, low, high, random.i128(-1..=1)];
    let units = random.choice(near).unwrap().clamp(low, high);
    match *data {
        DataType::Date => Value::Date(units as i32),
        DataType::Decimal { scale, .. } => Value::Decimal(Decimal { unscaled: units, scale }),
        _ => Value::Integer(units as i64),
    }
}

/// None if it has a mistake.
fn bound(expression: &str, types: &[DataType]) -> Option<Expression> {
    let mut text = MappedText::default();
    text.push(&format!("SELECT {expression}"), Span::default());
    let field = |(name, data): (&str, &DataType)| Field {
        name: name.into(),
        value_type: data.clone().into(),
    };
    let fields: Vec<_> = FIELDS.into_iter().zip(types).map(field).collect();
    let (catalog, session) = (&SimulatedCatalog::new(None), &SessionState::default());
    let mut checker = Checker { catalog, session, fields: Some(&fields), sink: &mut |_| {} };
    match checker.statement(&syntax::parse(&text).unwrap()[0])? {
        Statement::Query(query) => match *query.body {
            Body::Select { mut items, .. } => items.pop(),
            _ => None,
        },
        _ => None,
    }
}

#[test]
fn what_is_proved_holds_at_the_limits_of_the_types() {
    let rounds = std::env::var("PINTAIL_TEST_ROUNDS").map_or(1500, |it| it.parse().unwrap());
    let database = Database::in_memory(&OpenOptions::default(), None).unwrap();
    let (mut always, mut ordinarily) = (0, 0);
    for seed in 0..rounds {
        let random = &mut Rng::with_seed(seed);
        let types = FIELDS.map(|_| any_type(random));
        let depth = random.u8(1..=3);
        let written = any_expression(random, depth);
        let Some(program) = bound(&written, &types).filter(Expression::reads_parameter) else {
            continue;
        };
        let Some(Arithmetic { sql, is_ordinary }) = arithmetic(&program, &FIELDS.map(String::from))
        else {
            continue;
        };
        *(if is_ordinary.is_some() { &mut ordinarily } else { &mut always }) += 1;

        let row = |number: u32| types.each_ref().map(|data| any_value(random, data, number / 6));
        let rows: Vec<_> = (60..64 * 6).map(row).collect();
        let mut columns = types.each_ref().map(Column::new);
        for row in &rows {
            columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        }
        let feed = database.rows(types.to_vec(), columns.into());
        let test = is_ordinary.as_deref().unwrap_or("true");
        let query = format!("SELECT CASE WHEN {test} THEN {sql} END FROM {}", feed.sql());
        let case = format!("seed {seed}: {written} of {types:?}");
        let answers = database.query(&query).unwrap_or_else(|it| panic!("{case}: {}", it.message));
        for (place, row) in rows.iter().enumerate() {
            let answer = answers.get(place, 0);
            if !answer.is_null() || is_ordinary.is_none() {
                assert_eq!(Ok(answer), program.evaluate(&mut Row(row)), "{case}: {row:?}");
            }
        }
    }
    assert!(always > rounds / 8 && ordinarily > rounds / 8, "{always} and {ordinarily}");
}
