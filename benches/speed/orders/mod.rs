//! Queries in the 22 shapes of TPC-H, on generated orders. It is not that benchmark.

use crate::trial::{Data, Script, Trial};

const QUERIES: &str = include_str!("queries.sql");

pub fn all(scale: f64) -> Vec<Trial> {
    let data = Data {
        others: 0,
        name: "orders",
        tables: include_str!("tables.sql"),
        fill: include_str!("fill.sql"),
        rows: ((1_500_000.0 * scale) as u64).max(15_000),
    };
    let trial = |query: &str| {
        let script = Script::Query(query.trim().to_owned());
        Trial { data, feed: None, script, reference: with_limit(query.trim()), check: None }
    };
    QUERIES.trim().split_terminator(';').map(trial).collect()
}

/// The two dialects differ only in TOP.
fn with_limit(query: &str) -> String {
    match query.strip_prefix("SELECT TOP ").and_then(|rest| rest.split_once(' ')) {
        Some((rows, rest)) => format!("SELECT {rest} LIMIT {rows}"),
        None => query.to_owned(),
    }
}
