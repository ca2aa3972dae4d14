//! Teradata SQL through `pintail sql`.
//!
//! Each file of `sql/` is a test, and starts with the tables of `shop.sql`. A line that ends with a
//! semicolon ends a case, and the `-->` lines after it say what its last statement must give:
//! its rows, with `~` for NULL; `changed N`; or `error`, perhaps a code, and words of the message.

use std::fs;

use serde_json::Value;

use crate::site::{PROJECT, Site};

struct Case {
    place: String,
    sql: String,
    expected: Vec<String>,
}

impl Case {
    /// The code and the words that the message must hold, if the case is to fail.
    fn failure(&self) -> Option<(&str, &str)> {
        let rest = self.expected.first()?.strip_prefix("error")?.trim_start();
        Some(rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count()))
    }

    fn statements(&self) -> usize {
        self.sql.split('\'').step_by(2).map(|code| code.matches(';').count()).sum()
    }

    fn answer(&self, result: &Value) -> Vec<String> {
        let cell = |cell: &Value| match cell {
            Value::Null => "~".to_owned(),
            Value::String(text) => text.clone(),
            number => number.to_string(),
        };
        let row = |row: &Value| row.as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join("|");
        match result["rows"].as_array() {
            Some(rows) => rows.iter().map(row).collect(),
            None if self.expected.is_empty() => Vec::new(),
            None => vec![format!("changed {}", result["count"])],
        }
    }
}

fn cases(file: &str) -> Vec<Case> {
    let text = fs::read_to_string(format!("{PROJECT}/tests/cli/sql/{file}.sql")).unwrap();
    let (mut cases, mut sql) = (Vec::<Case>::new(), String::new());
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(expected) = line.strip_prefix("--> ") {
            cases.last_mut().unwrap().expected.push(expected.to_owned());
        } else if !line.starts_with("--") {
            sql = sql + line + "\n";
            if line.ends_with(';') {
                let (place, sql) = (format!("{file}.sql:{number}"), std::mem::take(&mut sql));
                cases.push(Case { place, sql, expected: Vec::new() });
            }
        }
    }
    cases
}

/// Runs the cases in as few processes as their failures allow, and reports every wrong answer.
fn check(site: &Site, cases: &[Case]) {
    let mut wrong = Vec::new();
    let mut waiting = cases;
    while let Some(batch) = waiting.split_inclusive(|case| case.failure().is_some()).next() {
        site.write("cases.sql", batch.iter().map(|case| case.sql.as_str()).collect::<String>());
        let ran = site.pintail(&["sql", "--format", "json", "-f", "cases.sql"]);
        assert!(matches!(ran.status, Some(0 | 12)), "{}", ran.stderr);
        let mut results = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap());
        for case in batch {
            waiting = &waiting[1..];
            let Some(result) = results.nth(case.statements() - 1) else {
                let says = |(code, words): (&str, &str)| {
                    ran.stderr.contains(code) && ran.stderr.contains(words.trim())
                };
                if !case.failure().is_some_and(says) {
                    wrong.push(format!("{}: expected {:?}\n{}", case.place, case.expected, ran.stderr));
                }
                break;
            };
            let answer = case.answer(&result);
            if answer != case.expected {
                wrong.push(format!("{}:\nexpected {:?}\n   found {answer:?}", case.place, case.expected));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

macro_rules! case_files {
    ($($file:ident),+) => {$(
        #[test]
        fn $file() {
            let all: Vec<_> = ["shop", stringify!($file)].into_iter().flat_map(cases).collect();
            check(&Site::new(), &all);
        }
    )+};
}

case_files!(changes, conditions, functions, queries, uniqueness, windows);
