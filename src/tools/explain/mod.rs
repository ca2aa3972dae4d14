//! Every diagnostic code and error number, as `pintail explain` tells them.

mod codes;

pub use codes::*;

use super::{editor, lint, scaffold, test};
use crate::diagnostic::{self, Code, Result};
use crate::engine::{self, reject};
use crate::environment;
use crate::language;
use crate::plan;
use crate::record;
use crate::sql::{Difference, bind, syntax};
use crate::storage::{self, state, tables};
use crate::value;

static OTHERS: &[&[&Code]] = &[
    bind::CODES,
    storage::CODES,
    storage::lake::CODES,
    diagnostic::CODES,
    lint::CODES,
    editor::CODES,
    plan::CODES,
    record::CODES,
    engine::CODES,
    engine::sql::CODES,
    environment::CODES,
    scaffold::CODES,
    syntax::CODES,
    state::CODES,
    tables::CODES,
    test::CODES,
    codes::CODES,
    value::CODES,
];

/// Those that are not lint rules, by name.
pub fn others() -> Vec<&'static Code> {
    let mut codes = OTHERS.concat();
    codes.extend(language::codes());
    codes.sort_by_key(|code| code.name);
    codes
}

/// Lint's rules come first.
pub fn all_codes() -> Vec<&'static Code> {
    lint::rule_codes().chain(others()).collect()
}

/// Takes the name in any case, with `_` for `-`.
pub fn code_named(name: &str) -> Result<&'static Code> {
    let wanted = name.trim().replace('_', "-").to_lowercase();
    let found = all_codes().into_iter().find(|code| code.name == wanted);
    found.ok_or_else(|| lint::unknown_code(name, all_codes()))
}

/// The tables that follow the explanation of a code, if it has any.
pub fn appendix(code: &Code) -> Option<String> {
    (code == &syntax::NOT_TERADATA).then(Difference::tables)
}

/// A heading and a text for each meaning of a number such as 3807 or TPT02954.
pub fn numbered(number: &str) -> Vec<(String, String)> {
    let mut pages = Vec::new();
    let reasons = number.parse().map(reject::reasons).unwrap_or_default();
    if !reasons.is_empty() {
        let text = format!("Why the record was refused: {}.", reasons.join(", or "));
        let advice = "`pintail errors` shows each such record with its file, line and value.";
        pages.push((format!("{number} in an error table"), format!("{text}\n\n{advice}")));
    }
    let is_number = number.len() >= 4 && number.ends_with(|letter: char| letter.is_ascii_digit());
    // Parentheses tell a failure of that number from a mere mention of it.
    let raises = |code: &&Code| {
        let asides = code.explanation.split('(').skip(1).filter_map(|rest| rest.split(')').next());
        asides
            .flat_map(|aside| aside.split([',', ' ', '\n']))
            .any(|it| it.eq_ignore_ascii_case(number))
    };
    let codes = all_codes().into_iter().filter(|code| is_number && raises(code));
    pages.extend(codes.map(|code| (code.name.into(), code.text())));
    pages
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::all_codes;

    #[test]
    fn no_two_codes_share_a_name() {
        let mut names = HashSet::new();
        for code in all_codes() {
            assert!(names.insert(code.name) && code.name != "warnings", "{}", code.name);
        }
    }

    #[test]
    fn every_code_in_the_source_can_be_explained() {
        let declaration =
            regex::Regex::new(r#"(?m)^ *///.*\n *(?:[A-Z_]+ = )?"([a-z-]+)"[;,]"#).unwrap();
        let known: HashSet<_> = all_codes().iter().map(|code| code.name.to_owned()).collect();
        let mut declared = HashSet::new();
        for path in glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/src/**/*.rs")).unwrap() {
            let text = std::fs::read_to_string(path.unwrap()).unwrap();
            declared.extend(declaration.captures_iter(&text).map(|found| found[1].to_owned()));
        }
        let unlisted: Vec<_> = declared.symmetric_difference(&known).collect();
        assert!(
            unlisted.is_empty(),
            "add their lists to OTHERS, or their rules to RULES: {unlisted:?}"
        );
    }
}
