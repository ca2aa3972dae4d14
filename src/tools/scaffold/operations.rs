//! The codes by which change feeds say what to do with a record.

use super::codes::{BAD_REQUEST, shown};
use super::profile::Column;
use crate::diagnostic::{Diagnostic, Result};

/// Each list is of words. The reader takes them in any case.
struct Format {
    /// What the heading must hold, for codes that mean different things in different feeds.
    heading: &'static str,
    upserts: &'static str,
    deletes: &'static str,
    /// The row as it was before an update, which the next record replaces.
    before_images: &'static str,
}

const fn format(
    upserts: &'static str,
    deletes: &'static str,
    before_images: &'static str,
) -> Format {
    Format { heading: "", upserts, deletes, before_images }
}

const FORMATS: [Format; 10] = [
    // AWS DMS and GoldenGate
    format("I U", "D", ""),
    // Debezium, whose `r` is a row that was read from a snapshot
    format("c r u", "d", ""),
    format("A C M U", "D", ""),
    format("INS UPD ADD", "DEL", ""),
    format(
        "insert update upsert create replace modify refresh snapshot",
        "delete remove",
        "beforeimage",
    ),
    format("inserted updated created modified add change", "deleted delete removed", ""),
    // Delta Lake
    format("insert update_postimage", "delete", "update_preimage"),
    // Flink
    format("+I +U", "-D", "-U"),
    // SQL Server
    Format { heading: "$operation", ..format("2 4 5", "1", "3") },
    Format { heading: "delet", ..format("false f no n 0", "true t yes y 1", "") },
];

pub(super) struct Operations {
    pub upserts: Vec<&'static str>,
    pub deletes: Vec<&'static str>,
    before_images: Vec<&'static str>,
}

impl Format {
    fn has(&self, value: &str) -> bool {
        let lists = [self.upserts, self.deletes, self.before_images];
        lists.iter().flat_map(|it| it.split(' ')).any(|code| code.eq_ignore_ascii_case(value))
    }
}

impl Operations {
    /// The codes of every format that the column's values could be from, since today's file may
    /// lack one that tomorrow's has.
    pub fn of(column: &Column) -> Result<Self> {
        let heading = column.heading.to_lowercase();
        let formats = FORMATS.iter().filter(|format| heading.contains(format.heading));
        let seen = column.values.iter().filter(|value| formats.clone().any(|it| it.has(value)));
        let seen: Vec<_> = seen.collect();
        if seen.is_empty() && !column.values.is_empty() {
            let examples: Vec<_> = column.values.iter().take(5).map(|it| shown(it)).collect();
            let message = format!("--operation names a column that holds {}", examples.join(", "));
            return Err(Diagnostic::error(&BAD_REQUEST, message).help(
                "it takes a column of codes such as I, U and D, or insert, update and delete",
            ));
        }
        let mut fitting: Vec<_> =
            formats.clone().filter(|it| seen.iter().all(|code| it.has(code))).collect();
        // Beside codes that Debezium lacks, R may as well mean "remove".
        let is_mixed = fitting.is_empty();
        let is_doubtful = |code: &str| is_mixed && code.eq_ignore_ascii_case("r");
        if is_mixed {
            fitting.extend(formats.filter(|it| seen.iter().any(|code| it.has(code))));
        }
        let gathered = |list: fn(&Format) -> &'static str| {
            let mut codes: Vec<&str> = Vec::new();
            for code in fitting.iter().flat_map(|it| list(it).split_whitespace()) {
                if !is_doubtful(code) && !codes.iter().any(|it| it.eq_ignore_ascii_case(code)) {
                    codes.push(code);
                }
            }
            codes
        };
        Ok(Self {
            upserts: gathered(|it| it.upserts),
            deletes: gathered(|it| it.deletes),
            before_images: gathered(|it| it.before_images),
        })
    }

    pub fn codes(&self) -> Vec<String> {
        let all = self.upserts.iter().chain(&self.deletes).chain(&self.before_images);
        all.map(|&code| code.into()).collect()
    }

    pub fn has_before_images(&self) -> bool {
        !self.before_images.is_empty()
    }
}
