//! The model's conversions, arithmetic and comparisons.

use super::case::{Comparison, ONE, Record, Relation, Row, Table, TableKind, Term, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    BadNumber,
    Overflow,
    BadDate,
    DivisionByZero,
    /// A table of another client takes no value that it would alter.
    Altered,
    Null,
    Check,
}

impl Term {
    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Literal(_) | Self::Field(_) | Self::Cast(_))
    }

    pub fn reads_row(&self) -> bool {
        !self.is_plain() && !matches!(self, Self::Doubled(_) | Self::Upper(_))
    }
}

impl Table {
    /// What `column` would hold if it were assigned `term`.
    pub fn assigned(
        &self,
        column: usize,
        term: &Term,
        record: &Record,
        row: &[Value],
    ) -> Result<Value, Flaw> {
        let value = self.evaluate(column, term, record, row)?;
        let fitted = self.fitted(column, value.clone())?;
        let is_refused = self.kind == TableKind::Foreign && !matches!(term, Term::Cast(_));
        if is_refused && fitted != value { Err(Flaw::Altered) } else { Ok(fitted) }
    }

    /// What a column is compared with. It must fit the column's type, but is not cut or rounded.
    pub fn operand(&self, comparison: &Comparison, record: &Record) -> Result<Value, Flaw> {
        let value = self.evaluate(comparison.column, &comparison.term, record, &[])?;
        self.fitted(comparison.column, value.clone())?;
        Ok(value)
    }

    /// None when either side is NULL.
    pub fn holds(&self, comparison: &Comparison, row: &[Value], operand: &Value) -> Option<bool> {
        let column = comparison.column;
        if row[column] == Value::Null || *operand == Value::Null {
            return None;
        }
        let order = self.folded(column, &row[column]).cmp(&self.folded(column, operand));
        Some(match comparison.relation {
            Relation::Equal => order.is_eq(),
            Relation::Unequal => order.is_ne(),
            Relation::Less => order.is_lt(),
            Relation::AtLeast => order.is_ge(),
        })
    }

    pub fn breaks(&self, check: &Comparison, row: &[Value]) -> bool {
        let operand = match &check.term {
            Term::Column(other) => &row[*other],
            Term::Literal(value) => value,
            term => unreachable!("{term:?} in a CHECK"),
        };
        self.holds(check, row, operand) == Some(false)
    }

    pub fn same_row(&self, left: &Row, right: &Row) -> bool {
        (0..left.len()).all(|column| self.same_in(column, left, right))
    }

    pub fn same_key(&self, index: &[usize], left: &Row, right: &Row) -> bool {
        let nulls_differ = self.kind == TableKind::Foreign;
        index.iter().all(|&column| {
            self.same_in(column, left, right) && !(nulls_differ && left[column] == Value::Null)
        })
    }

    fn same_in(&self, column: usize, left: &Row, right: &Row) -> bool {
        self.folded(column, &left[column]) == self.folded(column, &right[column])
    }

    fn folded(&self, column: usize, value: &Value) -> Value {
        match value {
            Value::Text(text) if self.kind != TableKind::Foreign => {
                let text = text.trim_end();
                let exact = self.columns[column].case_specific;
                Value::Text(if exact { text.to_owned() } else { text.to_uppercase() })
            }
            _ => value.clone(),
        }
    }

    fn evaluate(
        &self,
        column: usize,
        term: &Term,
        record: &Record,
        row: &[Value],
    ) -> Result<Value, Flaw> {
        let read = |field: &usize| parse(self.columns[column].data_type, &record.fields[*field]);
        Ok(match term {
            Term::Literal(value) => value.clone(),
            Term::Field(field) | Term::Cast(field) | Term::Selected(field) => read(field)?,
            Term::Column(other) => row[*other].clone(),
            Term::Doubled(field) => match read(field)? {
                Value::Number(number) => Value::Number(number * 2),
                _ => Value::Null,
            },
            Term::Upper(field) => match read(field)? {
                Value::Text(text) => Value::Text(text.to_uppercase()),
                _ => Value::Null,
            },
            Term::Added(field) | Term::Appended(field) => match (&row[column], read(field)?) {
                (Value::Number(stored), Value::Number(sent)) => Value::Number(stored + sent),
                (Value::Text(stored), Value::Text(sent)) => Value::Text(format!("{stored}{sent}")),
                _ => Value::Null,
            },
            Term::UnlessNull(field) => match read(field)? {
                Value::Null => row[column].clone(),
                value => value,
            },
            Term::Quotient => match row[column] {
                Value::Number(0) => return Err(Flaw::DivisionByZero),
                Value::Number(stored) => Value::Number(12 * ONE / stored * ONE),
                _ => Value::Null,
            },
        })
    }

    fn fitted(&self, column: usize, value: Value) -> Result<Value, Flaw> {
        let within = |number: i64, fits: bool| fits.then_some(number).ok_or(Flaw::Overflow);
        Ok(match (self.columns[column].data_type, value) {
            (Type::SmallInt, Value::Number(number)) => {
                let whole = number / ONE;
                Value::Number(within(whole * ONE, i16::try_from(whole).is_ok())?)
            }
            (Type::Decimal, Value::Number(number)) => {
                // No feed produces a tie.
                let rounded = (number + 5 * number.signum()) / 10 * 10;
                Value::Number(within(rounded, rounded.abs() < 100 * ONE)?)
            }
            (_, value) if self.kind == TableKind::Foreign => value,
            (Type::Varchar, Value::Text(text)) => Value::Text(cut(&text)),
            (Type::Char, Value::Text(text)) => Value::Text(cut(&text).trim_end().to_owned()),
            (_, value) => value,
        })
    }
}

fn cut(text: &str) -> String {
    text.chars().take(3).collect()
}

pub fn parse(data_type: Type, field: &str) -> Result<Value, Flaw> {
    if field.is_empty() {
        return Ok(Value::Null);
    }
    match data_type {
        Type::SmallInt | Type::Decimal => {
            let number: f64 = field.trim().parse().map_err(|_| Flaw::BadNumber)?;
            Ok(Value::Number((number * ONE as f64).round() as i64))
        }
        Type::Date if field.parse::<jiff::civil::Date>().is_err() => Err(Flaw::BadDate),
        _ => Ok(Value::Text(field.to_owned())),
    }
}

/// As DuckDB prints it, with `~` for NULL.
pub fn shown(data_type: Type, value: &Value) -> String {
    match (data_type, value) {
        (_, Value::Null) => "~".to_owned(),
        (_, Value::Text(text)) => text.clone(),
        (Type::Decimal, Value::Number(number)) => format!("{:.2}", *number as f64 / ONE as f64),
        (_, Value::Number(number)) => (number / ONE).to_string(),
    }
}
