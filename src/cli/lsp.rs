//! `pintail lsp`.

use clap::Args;

use super::arguments::VariableArguments;
use super::failure::{Failure, Outcome};
use crate::run::Status;
use crate::{editor, lint};

const EXAMPLES: &str = "\
Examples:
  pintail lsp
  pintail lsp -v test.vars

An editor starts this command and speaks the Language Server Protocol with it on
standard input and output. docs/editors.md shows the set-up.";

/// Serve an editor with diagnostics, completion, hover and formatting
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    variables: VariableArguments,
    /// Many clients add this; there is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let variables = self.variables.read().map_err(Failure::mistake)?;
        editor::serve(lint::Options { variables })?;
        Ok(Status::Success)
    }
}
