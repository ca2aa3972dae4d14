//! How what a test found differs from what it expects.

use std::cmp::Ordering;
use std::path::Path;
use std::time::Duration;

use similar::TextDiff;

use super::ROOT_MARK;
use super::fixture::Row;
use super::tables::Contents;
use crate::value::{TextRule, Type, Value, compare, display};

#[derive(Debug)]
pub struct TableDifference {
    pub columns: Vec<String>,
    /// In the order of their keys.
    pub changes: Vec<Change>,
}

/// A cell is None for NULL.
#[derive(Debug)]
pub enum Change {
    Missing(Vec<Option<String>>),
    Extra(Vec<Option<String>>),
    /// Two rows with one key.
    Changed {
        expected: Vec<Option<String>>,
        found: Vec<Option<String>>,
    },
}

/// None if both hold the same rows, each as often. `root` is what `{root}` stands for.
pub(super) fn tables(
    mut expected: Vec<Row>,
    found: &Contents,
    root: &Path,
) -> Option<TableDifference> {
    let (all, key): (Vec<_>, _) = ((0..found.columns.len()).collect(), found.key());
    // With the key first, the rows that are left over are in the order of their keys too.
    let places = [&key[..], &all].concat();
    let mut rows: Vec<&Row> = found.rows.iter().collect();
    expected.sort_by(|left, right| order(left, right, &places));
    rows.sort_by(|left, right| order(left, right, &places));
    let (mut missing, mut extra) = (Vec::new(), Vec::new());
    for pair in pairs(expected.iter().collect(), rows, &places) {
        match pair {
            (Some(row), None) => missing.push(row),
            (None, Some(row)) => extra.push(row),
            _ => {}
        }
    }
    let cells = |row: &Row| -> Vec<_> {
        row.iter()
            .zip(&found.columns)
            .map(|(value, it)| cell(value, &it.value_type, root))
            .collect()
    };
    let changes = pairs(missing, extra, &key).filter_map(|pair| match pair {
        (Some(old), Some(new)) => {
            // Equal values may be written in two ways, as one instant is in two zones.
            let own =
                |at: &usize| if order(old, new, &[*at]).is_eq() { &new[*at] } else { &old[*at] };
            let expected = cells(&all.iter().map(own).cloned().collect());
            Some(Change::Changed { expected, found: cells(new) })
        }
        (Some(old), None) => Some(Change::Missing(cells(old))),
        (None, new) => new.map(|new| Change::Extra(cells(new))),
    });
    let changes: Vec<_> = changes.collect();
    let columns = found.columns.iter().map(|column| column.name.clone()).collect();
    (!changes.is_empty()).then_some(TableDifference { columns, changes })
}

/// By the values in `places`, with NULL first. Text counts letter by letter, blanks and case included.
pub(super) fn order(left: &Row, right: &Row, places: &[usize]) -> Ordering {
    let mut each = places.iter().map(|place| {
        let (left, right) = (&left[*place], &right[*place]);
        compare(left, right, TextRule::Exact).unwrap_or(match (left.is_null(), right.is_null()) {
            (true, true) => Ordering::Equal,
            (true, false) => Ordering::Less,
            (false, _) => Ordering::Greater,
        })
    });
    each.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// A value as a fixture writes it.
pub(super) fn cell(value: &Value<'_>, value_type: &Type, root: &Path) -> Option<String> {
    (!value.is_null())
        .then(|| display(value, value_type).replace(&*root.to_string_lossy(), ROOT_MARK))
}

/// Walks two sorted lists side by side, and joins the rows that agree in `places`.
fn pairs<'a>(
    left: Vec<&'a Row>,
    right: Vec<&'a Row>,
    places: &'a [usize],
) -> impl Iterator<Item = (Option<&'a Row>, Option<&'a Row>)> {
    let (mut left, mut right) = (left.into_iter().peekable(), right.into_iter().peekable());
    std::iter::from_fn(move || {
        let order = match (left.peek(), right.peek()) {
            (Some(first), Some(second)) => order(first, second, places),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => return None,
        };
        Some((left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge())))
    })
}

/// Of two files that differ.
pub(super) fn file_difference(expected: &[u8], found: &[u8]) -> String {
    let (Ok(old), Ok(new)) = (str::from_utf8(expected), str::from_utf8(found)) else {
        let same = expected.iter().zip(found).take_while(|(old, new)| old == new).count();
        let (expected, found) = (expected.len(), found.len());
        return format!("{found} bytes for the {expected} expected; the first {same} are the same");
    };
    if old.trim_start_matches('\u{feff}') == new.trim_start_matches('\u{feff}') {
        return "only one of them starts with a byte order mark".into();
    }
    if old.lines().eq(new.lines()) {
        return "only their line ends differ: LF, CRLF, or none after the last line".into();
    }
    let lines = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
    lines.unified_diff().context_radius(2).to_string()
}
