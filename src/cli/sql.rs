//! `pintail sql`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{RunFlags, note_if_dry, waiting};
use super::failure::{CommandResult, Failure};
use super::render;
use super::report::ReportFile;
use super::requests::RequestPrinter;
use super::results::Format;
use pintail::script::{self, BTEQ, Language, SQL};
use pintail::{Compiled, Options, Script, SourceMap, Status};

const EXAMPLES: &str = "\
Examples:
  pintail sql \"SEL TOP 5 * FROM shop.orders ORDER BY placed\"
  pintail sql -f tables.sql --db shop.duckdb
  pintail sql --format csv \"SEL * FROM orders_ET\" > rejects.csv";

/// Run Teradata SQL and print the results
///
/// Each statement commits by itself, unless it stands between BT and ET. The first failure ends
/// the command. A file with BTEQ's dot commands runs as `bteq` would run it.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The statements, with semicolons between them
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    statements: Option<String>,
    /// Read the statements from a file
    #[arg(short, long)]
    file: Option<PathBuf>,
    /// How to print results
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    #[command(flatten)]
    settings: RunFlags,
}

impl Arguments {
    pub fn run(self, sources: &mut SourceMap) -> CommandResult<u8> {
        let mut session = self.settings.session()?;
        note_if_dry(session.settings());
        let path = self.file.map(|path| session.settings().map.resolve(path));
        let file = ReportFile::new(session.settings(), path.clone())?;
        let unrecorded = path.is_none();
        let source = match path {
            Some(path) => script::read(sources, &path).map_err(Failure::mistake)?,
            None => sources.add("sql", self.statements.unwrap_or_default()),
        };
        let language = if Language::of(sources.text(source)) == BTEQ { BTEQ } else { SQL };
        let mut options = Options { unrecorded, ..Options::default() };
        let Compiled { job, diagnostics, .. } =
            file.compile(&mut session, sources, Script::of(language, source), &mut options)?;
        render::report_all(sources, &diagnostics);
        if let Some(mistake) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            return file.write(&file.refusal(&job.name, Status::Mistake, &mistake.message));
        }
        // Queries share the file with other readers, and do not create it.
        if job.only_reads() {
            let database = session.settings().database();
            if database.is_missing() {
                note!("{database} does not exist, so there are no tables");
            }
            session.open_to_read(waiting)?;
        }
        let mut printer = RequestPrinter::new(self.format);
        let report = session.run(&job, sources, &options, &mut printer);
        let code = file.write(&report)?;
        session.exit();
        Ok(printer.end().map(|()| code)?)
    }
}
