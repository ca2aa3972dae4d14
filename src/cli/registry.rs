//! Every diagnostic code, from all the modules that declare some.

use super::output::printable;
use crate::diagnostic;
use crate::diagnostic::{Code, Result};
use crate::engine;
use crate::environment;
use crate::language;
use crate::plan;
use crate::record;
use crate::sql::bind;
use crate::sql::syntax;
use crate::storage;
use crate::storage::state;
use crate::storage::tables;
use crate::tools::editor;
use crate::tools::lint;
use crate::tools::scaffold;
use crate::tools::test;
use crate::value;

/// The codes that are not lint rules.
static OTHERS: &[&[&Code]] = &[
    bind::CODES,
    storage::CODES,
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
    super::codes::CODES,
    value::CODES,
];

pub fn others() -> Vec<&'static Code> {
    let mut codes = OTHERS.concat();
    codes.extend(language::codes());
    codes.sort_by_key(|code| code.name);
    codes
}

pub fn all_codes() -> Vec<&'static Code> {
    lint::rule_codes().chain(others()).collect()
}

/// Takes the name in any case, with `_` for `-`.
pub fn code_named(name: &str) -> Result<&'static Code> {
    let wanted = name.trim().replace('_', "-").to_lowercase();
    let found = all_codes().into_iter().find(|code| code.name == wanted);
    found.ok_or_else(|| lint::unknown_code(&printable(name), all_codes()))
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
