//! `pintail sql`.

use std::path::PathBuf;
use std::slice;

use clap::Args;

use super::arguments::{RunFlags, waiting};
use super::failure::{Failure, Outcome};
use super::output::printable;
use super::render;
use super::results::{Format, Results};
use crate::diagnostic::{Diagnostic, MappedText, SourceId, SourceMap};
use crate::engine::sql::Activity;
use crate::engine::{ABORTED, Access, Completion, Session, Status, UNENDED_TRANSACTION};
use crate::language::bteq::{self, Event};
use crate::language::tpt::script;
use crate::sql::syntax;
use crate::sql::syntax::ast::Statement;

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
    pub fn run(self, sources: &mut SourceMap) -> Outcome<u8> {
        let session = self.settings.session()?;
        let source = match &self.file {
            Some(path) => script::read(sources, &session.settings().map.resolve(path))
                .map_err(Failure::mistake)?,
            None => sources.add("sql", self.statements.as_deref().unwrap_or_default()),
        };
        if bteq::has_commands(sources.text(source)) {
            return self.interpret(session, sources, source);
        }
        script::hide_secrets(sources, &[source]);
        let text = MappedText::whole(source, sources.text(source));
        self.execute(session, &syntax::parse(&text).map_err(Failure::mistake)?)
            .map(|status| status as u8)
    }

    fn interpret(
        &self,
        mut session: Session,
        sources: &mut SourceMap,
        source: SourceId,
    ) -> Outcome<u8> {
        session.open_for(&[], waiting)?;
        let mut printed = Ok(());
        let code =
            bteq::run(sources, source, session, self.format, &mut |sources, event| match event {
                Event::Executed(_, completion, results) if printed.is_ok() => {
                    printed = results.print(completion)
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

    fn execute(&self, mut session: Session, statements: &[Statement]) -> Outcome {
        // Queries share the file with other readers, and do not create it.
        let only_reads = statements.iter().all(Statement::only_reads);
        let path = session.settings().database();
        if only_reads && !path.exists() {
            note!("{} does not exist, so there are no tables", path.display());
        }
        session.open(if only_reads { Access::Read } else { Access::Write }, waiting)?;
        for request in statements.iter().map(slice::from_ref) {
            let mut results = Results::of(request, self.format);
            let completions = match session.request(request, &mut results) {
                // To undo is what the user asked for, and no failure of the command.
                Err(failure) if failure.code == &ABORTED => {
                    vec![Completion { activity: Activity::Rollback, count: 0 }]
                }
                outcome => outcome?,
            };
            completions.into_iter().try_for_each(|completion| results.print(completion))?;
        }
        if session.in_transaction() {
            let message = "a transaction was still open at the end, and has been undone";
            let unended = Diagnostic::error(&UNENDED_TRANSACTION, message);
            return Err(unended.help("end it with ET or COMMIT").into());
        }
        Ok(Status::Success)
    }
}
