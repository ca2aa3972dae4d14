//! `pintail sql`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{DatabaseArguments, waiting};
use super::codes::UNENDED_TRANSACTION;
use super::failure::{Failure, Outcome};
use super::output::printable;
use super::render;
use super::results::Format;
use crate::diagnostic::{Diagnostic, MappedText, SourceId, SourceMap};
use crate::engine::{Conversation, Status};
use crate::language::bteq::{self, Event};
use crate::language::tpt::script;
use crate::sql::bind::SessionState;
use crate::sql::syntax;
use crate::sql::syntax::ast::Statement;
use crate::storage::{Database, OpenOptions, ThrowawayCopy};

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
    database: DatabaseArguments,
}

impl Arguments {
    pub fn run(self, sources: &mut SourceMap) -> Outcome<u8> {
        let source = match &self.file {
            Some(path) => script::read(sources, path).map_err(Failure::mistake)?,
            None => sources.add("sql", self.statements.as_deref().unwrap_or_default()),
        };
        if bteq::has_commands(sources.text(source)) {
            return self.interpret(sources, source);
        }
        script::hide_secrets(sources, &[source]);
        let text = MappedText::whole(source, sources.text(source));
        self.execute(&syntax::parse(&text).map_err(Failure::mistake)?).map(|status| status as u8)
    }

    fn interpret(&self, sources: &mut SourceMap, source: SourceId) -> Outcome<u8> {
        let options = self.database.open.interruptible();
        let database = Database::open(&self.database.path, &options, waiting)?;
        let conversation = Conversation::new(database, SessionState::default());
        let mut printed = Ok(());
        let code = bteq::run(sources, source, conversation, &mut |sources, event| match event {
            Event::Executed(statement, outcome) if printed.is_ok() => {
                printed = self.format.print(statement, outcome)
            }
            Event::Failed { failure, severity: 0 } => {
                note!("passed over: {}", printable(&failure.message))
            }
            Event::Failed { failure, .. } | Event::Diagnostic(failure) => {
                render::report(sources, failure)
            }
            Event::Remark(text) => note!("{}", printable(text)),
            Event::Started(_) | Event::Executed(..) => {}
        });
        Ok(printed.map(|()| code as u8)?)
    }

    fn execute(&self, statements: &[Statement]) -> Outcome {
        let mut path = self.database.path.clone();
        let mut options = self.database.open.interruptible();
        // Queries share the file with other readers, and do not create it.
        let only_reads = statements.iter().all(Statement::only_reads);
        let mut stand_in = None;
        if only_reads && !path.exists() {
            note!("{} does not exist, so there are no tables", path.display());
            path = stand_in.insert(ThrowawayCopy::of(&path, &options, waiting)?).path();
        } else {
            options = OpenOptions { read_only: only_reads, ..options };
        }
        let database = Database::open(&path, &options, waiting)?;
        let mut conversation = Conversation::new(database, SessionState::default());
        for statement in statements {
            self.format.print(statement, &conversation.execute(statement)?)?;
        }
        if conversation.in_transaction() {
            let message = "a transaction was still open at the end, and has been undone";
            let unended = Diagnostic::error(&UNENDED_TRANSACTION, message);
            return Err(unended.help("end it with ET or COMMIT").into());
        }
        Ok(Status::Success)
    }
}
