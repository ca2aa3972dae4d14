//! `pintail explain`.

use clap::Args;
use console::Term;

use super::failure::{Failure, Outcome};
use super::output::printable;
use crate::diagnostic::{Code, Result};
use crate::run::Status;
use crate::{
    bind, bteq, db, diagnostic, editor, lint, operator, plan, record, reject, run, scaffold,
    script, sql, state, store, tdload, value,
};

const EXAMPLES: &str = "\
Examples:
  pintail explain missing-serialize
  pintail explain 3807";

/// Explain the code of an error or a warning, or list them all
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The name in brackets after `error` or `warning`, or a Teradata error number
    code: Option<String>,
}

/// The codes that are not lint rules.
static OTHERS: &[&[&Code]] = &[
    bind::CODES,
    bteq::CODES,
    db::CODES,
    diagnostic::CODES,
    lint::CODES,
    editor::CODES,
    operator::CODES,
    plan::CODES,
    record::CODES,
    run::CODES,
    run::sql::CODES,
    scaffold::CODES,
    script::CODES,
    sql::CODES,
    state::CODES,
    store::CODES,
    tdload::CODES,
    super::codes::CODES,
    value::CODES,
];

fn others() -> Vec<&'static Code> {
    let mut codes = OTHERS.concat();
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

impl Arguments {
    pub fn run(self) -> Outcome {
        let width = Term::stdout().size_checked().map_or(80, |(_, columns)| columns.clamp(40, 100));
        let Some(name) = self.code else {
            list("Lint rules", lint::rule_codes(), width.into());
            say!();
            list("Other errors and warnings", others(), width.into());
            return Ok(Status::Success);
        };
        let mut pages = numbered(&name);
        if pages.is_empty() {
            let code = code_named(&name).map_err(Failure::mistake)?;
            pages.push((code.name.into(), code.text()));
        }
        let pages = pages.iter().map(|(heading, text)| {
            let text = textwrap::fill(text, wrapping(width.into()));
            format!("{}\n\n{text}", console::style(heading).bold())
        });
        say!("{}", pages.collect::<Vec<_>>().join("\n\n"));
        Ok(Status::Success)
    }
}

/// A heading and a text for each meaning of a number such as 3807 or TPT02954.
fn numbered(number: &str) -> Vec<(String, String)> {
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

fn list(heading: &str, codes: impl IntoIterator<Item = &'static Code>, width: usize) {
    const NAME_WIDTH: usize = 26;
    say!("{}", console::style(heading).bold());
    let indent = " ".repeat(NAME_WIDTH + 3);
    for code in codes {
        let name = format!("  {:NAME_WIDTH$} ", code.name);
        let options = wrapping(width).initial_indent(&name).subsequent_indent(&indent);
        say!("{}", textwrap::fill(&code.summary(), options));
    }
}

fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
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
