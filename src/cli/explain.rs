//! `pintail explain`.

use clap::Args;
use console::Term;

use super::failure::{Failure, Outcome};
use super::registry::{all_codes, code_named, others};
use crate::diagnostic::Code;
use crate::engine::Status;
use crate::engine::reject;
use crate::sql::Difference;
use crate::sql::syntax::NOT_TERADATA;
use crate::tools::lint;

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
        if code_named(&name).is_ok_and(|code| code == &NOT_TERADATA) {
            say!("\n{}", Difference::tables().trim_end());
        }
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
