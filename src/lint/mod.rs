//! Finds every mistake in a script in one pass, with no database, data or variables.

mod codes;
mod find;
mod saved;

pub use find::find_scripts;
pub use saved::Saved;

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, SourceId, SourceMap};
use crate::script::{self, Variables, ast};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// In rising precedence.
    pub variables: Vec<Variables>,
}

/// A script and what is wrong with it.
#[derive(Debug)]
pub struct Checked {
    /// The script, and what it draws on.
    pub sources: SourceMap,
    pub source: SourceId,
    pub script: ast::Script,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks `text`, whose INCLUDEs are also looked for beside the path `name`.
pub fn check(name: &str, text: &str, options: &Options, _: Option<&dyn Catalog>) -> Checked {
    let mut sources = SourceMap::default();
    let source = sources.add(name, text);
    let variables = options.variables.clone();
    let parsing = script::Options { variables, mode: script::Mode::Lint, ..Default::default() };
    let (script, diagnostics) = script::parse(&mut sources, source, &parsing);
    Checked { sources, source, script, diagnostics }
}
