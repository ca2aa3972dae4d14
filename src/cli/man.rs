//! `pintail man`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, Command, CommandFactory};
use clap_mangen::Man;

use super::CommandLine;
use super::failure::CommandResult;
use super::output::cannot_write;
use pintail::Status;

const EXAMPLES: &str = "\
Examples:
  pintail man ~/.local/share/man/man1
  man pintail-run";

/// Write a manual page for pintail, and one for each of its commands
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The folder for the pages, which is created if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Arguments {
    pub fn run(self) -> CommandResult {
        let mut command = CommandLine::command().disable_help_subcommand(true);
        command.build();
        fs::create_dir_all(&self.folder)
            .and_then(|()| write_pages(&command, &self.folder))
            .map_err(|error| cannot_write(self.folder.display(), &error))?;
        Ok(Status::Success)
    }
}

fn write_pages(command: &Command, folder: &Path) -> io::Result<()> {
    let page = Man::new(command.clone()).source(concat!("Pintail ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    page.render(&mut text)?;
    // Examples must keep their lines, which roff would run together.
    let text = String::from_utf8_lossy(&text).replace("\n.SH EXTRA\n", "\n.SH NOTES\n.nf\n");
    fs::write(folder.join(page.get_filename()), text)?;
    command.get_subcommands().try_for_each(|command| write_pages(command, folder))
}
