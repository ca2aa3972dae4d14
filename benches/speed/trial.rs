//! Work on generated tables, whose result must be that of hand-written SQL in the DuckDB CLI.

/// Tables that Pintail creates and DuckDB fills.
#[derive(Clone, Copy)]
pub struct Data {
    pub name: &'static str,
    pub tables: &'static str,
    /// It reads the size from the variable `n`.
    pub fill: &'static str,
    pub rows: u64,
    /// How many empty tables there are beside them, from `other0` on. Each has a PRIMARY KEY.
    pub others: u64,
}

#[derive(Clone)]
pub struct Trial {
    pub data: Data,
    /// A DuckDB query for the records of the file `feed.txt`.
    pub feed: Option<String>,
    pub script: Script,
    /// The same work in DuckDB's SQL.
    pub reference: String,
    /// A query for what the work has left. Without one, the result is what it prints.
    pub check: Option<&'static str>,
}

#[derive(Clone)]
pub enum Script {
    Job(String),
    Bteq(String),
    Query(String),
    Reference,
}

impl Trial {
    pub fn in_duckdb(&self) -> Self {
        Self { script: Script::Reference, ..self.clone() }
    }
}

/// Whether two results have the same cells. Sums of floats may differ in their last digits.
pub fn is_same(found: &str, expected: &str) -> bool {
    let cells = |text: &str| -> Vec<String> {
        text.trim().split([',', '|', '\n']).map(|cell| cell.trim().to_owned()).collect()
    };
    let is_close = |one: &str, other: &str| match (one.parse::<f64>(), other.parse::<f64>()) {
        (Ok(one), Ok(other)) => (one - other).abs() <= other.abs() * 1e-11,
        _ => false,
    };
    let (found, expected) = (cells(found), cells(expected));
    found.len() == expected.len()
        && found.iter().zip(&expected).all(|(one, other)| one == other || is_close(one, other))
}
