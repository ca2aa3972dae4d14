//! The SQL of the job.

use super::feed::Feed;
use super::profile::{Column, Reading};

pub(super) struct Statements<'a> {
    pub table: String,
    pub columns: &'a [Column],
    pub feed: &'a Feed,
}

impl Statements<'_> {
    pub fn create(&self) -> String {
        let Feed { key, newer, .. } = self.feed;
        let width = self.stored().map(|(_, it)| it.name.chars().count()).max().unwrap_or(0);
        let definitions = self.stored().map(|(position, Column { name, data, .. })| {
            // Otherwise the keys `ab` and `AB` would be one.
            let case = if key.contains(&position) && data.is_text() { " CASESPECIFIC" } else { "" };
            let is_required = key.contains(&position) || *newer == Some(position);
            format!("{name:width$} {data}{case}{}", if is_required { " NOT NULL" } else { "" })
        });
        let index = match key.is_empty() {
            true => "NO PRIMARY INDEX".into(),
            false => format!("UNIQUE PRIMARY INDEX ({})", self.key_names()),
        };
        format!("CREATE MULTISET TABLE {} (\n{}\n) {index};", self.table, listed(definitions))
    }

    pub fn insert(&self) -> String {
        let names = listed(self.stored().map(|(_, column)| column.name.clone()));
        let values = listed(self.stored().map(|(_, column)| value(column)));
        format!("INSERT INTO {} (\n{names}\n) VALUES (\n{values}\n);", self.table)
    }

    /// None if the row has nothing but its key.
    pub fn update(&self) -> Option<String> {
        let others = self.stored().filter(|(position, _)| !self.feed.key.contains(position));
        let assignments = listed(others.map(|(_, column)| compared(column, "=")));
        let condition = self.condition(|newer| compared(newer, "<="));
        (!assignments.is_empty())
            .then(|| format!("UPDATE {} SET\n{assignments}\n{};", self.table, condition))
    }

    /// Many feeds give nothing but the key of a deleted row.
    pub fn delete(&self) -> String {
        let unless_stale =
            |it: &Column| format!("({} IS NULL OR {})", value(it), compared(it, "<="));
        format!("DELETE FROM {}\n{};", self.table, self.condition(unless_stale))
    }

    /// Fails for any record, and so sends it to the error table.
    pub fn refusal(&self) -> String {
        let required = self.feed.key.iter().chain(&self.feed.newer);
        let names: Vec<_> =
            required.map(|&position| self.columns[position].name.as_str()).collect();
        let nulls = listed(names.iter().map(|name| format!("NULLIF(:{name}, :{name})")));
        format!("INSERT INTO {} ({}) VALUES (\n{nulls}\n);", self.table, names.join(", "))
    }

    fn condition(&self, is_fresh: impl Fn(&Column) -> String) -> String {
        let key = self.feed.key.iter().map(|&position| compared(&self.columns[position], "="));
        let newer = self.feed.newer.map(|position| is_fresh(&self.columns[position]));
        format!("WHERE {}", key.chain(newer).collect::<Vec<_>>().join("\n  AND "))
    }

    fn key_names(&self) -> String {
        let names = self.feed.key.iter().map(|&position| self.columns[position].name.as_str());
        names.collect::<Vec<_>>().join(", ")
    }

    fn stored(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.iter().enumerate().filter(|(position, _)| self.feed.stores(*position))
    }
}

fn compared(column: &Column, operator: &str) -> String {
    format!("{} {operator} {}", column.name, value(column))
}

fn value(column: &Column) -> String {
    let Column { name, data, reading, null_marks, .. } = column;
    let text =
        null_marks.iter().fold(format!(":{name}"), |it, mark| format!("NULLIF({it}, '{mark}')"));
    match reading {
        Reading::Plain | Reading::VarDate(_) => text,
        Reading::Format(format) => format!("CAST({text} AS {data} FORMAT '{format}')"),
        Reading::DecimalComma => format!("OTRANSLATE({text}, ',.', '.')"),
    }
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("  {item}")).collect::<Vec<_>>().join(",\n")
}
