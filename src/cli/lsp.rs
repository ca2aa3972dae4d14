//! `pintail lsp`.

use clap::Args;

use super::arguments::ScriptFlags;
use super::failure::{CommandResult, Failure};
use super::lint::CheckArguments;
use pintail::{Status, editor};

const EXAMPLES: &str = "\
Examples:
  pintail lsp
  pintail lsp -v test.vars --allow literal-password

An editor starts this command and speaks the Language Server Protocol with it on
standard input and output. docs/editors.md shows the set-up.";

/// Serve an editor with diagnostics, completion, hover and formatting
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    checks: CheckArguments,
    #[command(flatten)]
    settings: ScriptFlags,
    /// Many clients add this; there is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Arguments {
    pub fn run(self) -> CommandResult {
        let environment = self.settings.environment()?;
        editor::serve(self.checks.options(&environment).map_err(Failure::mistake)?)?;
        Ok(Status::Success)
    }
}
