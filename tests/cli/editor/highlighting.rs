//! Keeps the TextMate grammar in step with the parser's.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;

#[test]
fn the_keywords_that_are_highlighted_are_those_of_the_grammar() {
    let highlighting = include_str!("../../../editors/vscode/tpt.tmLanguage.json");
    let highlighting: Value = serde_json::from_str(highlighting).unwrap();
    let pattern = highlighting["repository"]["keyword"]["match"].as_str().unwrap();
    let words = |pattern: &str, text: &str| -> BTreeSet<String> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].into()).collect()
    };
    let mut expected =
        words(r#"kw_\w+ += @\{ \^"(\w+)""#, include_str!("../../../grammar/script.pest"));
    expected.insert("INCLUDE".into());
    assert_eq!(words("([A-Z]{2,})", pattern), expected);
}
