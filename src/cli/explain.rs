//! `pintail explain`.

use clap::Args;
use console::Term;

use super::failure::{Failure, Outcome};
use super::output::printable;
use crate::diagnostic::{Code, Result};
use crate::run::Status;
use crate::{
    bind, bteq, db, diagnostic, lint, operator, plan, record, run, scaffold, script, sql, state,
    store, tdload, value,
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
    crate::editor::CODES,
    operator::CODES,
    plan::CODES,
    record::CODES,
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
        let mentions = |code: &&Code| {
            let mut words = code.explanation.split(|letter: char| !letter.is_alphanumeric());
            name.ends_with(|letter: char| letter.is_ascii_digit())
                && name.len() >= 4
                && words.any(|word| word.eq_ignore_ascii_case(&name))
        };
        let mut codes: Vec<_> = all_codes().into_iter().filter(mentions).collect();
        if codes.is_empty() {
            codes.push(code_named(&name).map_err(Failure::mistake)?);
        }
        let pages = codes.iter().map(|code| {
            let text = textwrap::fill(&code.text(), wrapping(width.into()));
            format!("{}\n\n{text}", console::style(code.name).bold())
        });
        say!("{}", pages.collect::<Vec<_>>().join("\n\n"));
        Ok(Status::Success)
    }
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
