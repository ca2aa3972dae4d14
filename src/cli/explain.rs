//! `pintail explain`.

use clap::Args;
use console::Term;

use super::failure::{CommandResult, Failure};
use super::output::printable;
use pintail::explain::{appendix, code_named, numbered, others};
use pintail::{Code, Status, lint};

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
    pub fn run(self) -> CommandResult {
        let width = Term::stdout().size_checked().map_or(80, |(_, columns)| columns.clamp(40, 100));
        let Some(name) = self.code else {
            list("Lint rules", lint::rule_codes(), width.into());
            say!();
            list("Other errors and warnings", others(), width.into());
            return Ok(Status::Success);
        };
        let mut pages = numbered(&name);
        if pages.is_empty() {
            let code = code_named(&printable(&name)).map_err(Failure::mistake)?;
            pages.push((code.name.into(), code.text()));
        }
        let pages = pages.iter().map(|(heading, text)| {
            let text = textwrap::fill(text, wrapping(width.into()));
            format!("{}\n\n{text}", console::style(heading).bold())
        });
        say!("{}", pages.collect::<Vec<_>>().join("\n\n"));
        if let Some(tables) = code_named(&name).ok().and_then(appendix) {
            say!("\n{}", tables.trim_end());
        }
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
