//! `pintail completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::failure::CommandResult;
use super::{CommandLine, output};
use pintail::Status;

const EXAMPLES: &str = "\
Examples:
  source <(pintail completions bash)
  pintail completions fish > ~/.config/fish/completions/pintail.fish";

/// Print a script that completes commands and options in a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: Shell,
}

impl Arguments {
    pub fn run(self) -> CommandResult {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut CommandLine::command(), "pintail", &mut script);
        output::write(&script);
        Ok(Status::Success)
    }
}
