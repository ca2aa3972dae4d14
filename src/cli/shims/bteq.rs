//! `bteq`, and the lines that it prints.

use std::io;

use clap::Args;

use super::banner;
use crate::cli::arguments::{RunFlags, waiting};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::printable;
use crate::cli::render::{self, Renderer};
use crate::cli::report::ReportFile;
use crate::cli::results::{Format, Results};
use crate::diagnostic::SourceMap;
use crate::engine::sql::Activity;
use crate::engine::{self, Completion, Event, Listener, RowSink, Script};
use crate::language::tpt::script;
use crate::language::{BTEQ, Compiled};
use crate::sql::syntax::ast::{Definition, Statement, StatementKind};

const EXAMPLES: &str = "\
Examples:
  pintail bteq < prepare.btq
  pintail bteq .LOGON prod/etl < prepare.btq";

/// Run a BTEQ script from standard input
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A command to run before the script, such as .LOGON or .RUN FILE
    command: Vec<String>,
    /// The session's character set, which has no effect
    #[arg(short = 'c', value_name = "SET")]
    character_set: Option<String>,
    /// The script's encoding, which its byte order mark decides instead
    #[arg(short = 'e', value_name = "SET")]
    script_encoding: Option<String>,
    /// Use the locale's encoding at a prompt, which has no effect
    #[arg(short = 'm')]
    locale: bool,
    /// Print the version, and run nothing
    #[arg(short = 'V', value_name = "s", num_args = 0..=1, value_parser = ["s"], hide_possible_values = true)]
    version: Option<Option<String>>,
    #[command(flatten)]
    settings: RunFlags,
}

impl Arguments {
    pub fn run(self, sources: &mut SourceMap) -> Outcome<u8> {
        let mut session = self.settings.session()?;
        say!("{}", banner("bteq", session.settings()));
        if self.version.is_some() {
            return Ok(0);
        }
        let mut text = script::decode("standard input", io::stdin(), encoding_rs::UTF_8)
            .map_err(Failure::mistake)?;
        if !self.command.is_empty() {
            text = format!("{}\n{text}", self.command.join(" "));
        }
        let source = sources.add("standard input", text);
        let file = ReportFile::new(session.settings(), [])?;
        let mut options = engine::Options::default();
        let script = Script { job_name: Some("bteq".into()), ..Script::of(BTEQ, source) };
        let Compiled { job, diagnostics, .. } =
            file.compile(&mut session, sources, script, &mut options)?;
        render::report_all(sources, &diagnostics);
        let (results, renderer) = (Results::of(&[], Format::Table), Renderer::for_stderr());
        let report = session.run(&job, sources, &options, &mut Printer { results, renderer });
        say!(" *** Exiting BTEQ...\n *** RC (return code) = {}", report.return_code);
        file.write(&report)
    }
}

struct Printer {
    /// Of the request under way.
    results: Results,
    renderer: Renderer,
}

impl Listener for Printer {
    fn event(&mut self, sources: &SourceMap, event: Event<'_>) {
        match event {
            Event::Waiting { holder } => waiting(holder),
            Event::Echo(text) | Event::Remark(text) => {
                text.lines().for_each(|line| say!("{}", printable(&line.replace('\t', "    "))));
            }
            Event::Executed { statement, completion: done, .. } => {
                say!(" *** {}\n", completion(statement, done, self.results.width() as u64));
                if done.activity == Activity::Select
                    && let Err(failure) = self.results.print_rows()
                {
                    note!("{}", self.renderer.render(sources, &failure));
                }
            }
            Event::Tolerated { failure, severity, .. } => {
                let code = failure.database_code.unwrap_or_default();
                say!(" *** Failure {code} {}.\n", printable(&failure.message));
                if severity > 0 {
                    note!("{}", self.renderer.render(sources, failure));
                }
            }
            Event::Diagnostic(diagnostic) => note!("{}", self.renderer.render(sources, diagnostic)),
            _ => {}
        }
    }

    fn rows(&mut self, request: &[Statement]) -> &mut dyn RowSink {
        self.results = Results::of(request, Format::Table);
        &mut self.results
    }
}

fn completion(statement: &Statement, outcome: Completion, columns: u64) -> String {
    let rows = spelt(outcome.count, "row");
    let done = match outcome.activity {
        Activity::Select => {
            return match outcome.count {
                0 => "Query completed. No rows found.".to_owned(),
                _ => {
                    format!("Query completed. {rows} found. {} returned.", spelt(columns, "column"))
                }
            };
        }
        Activity::Insert => return format!("Insert completed. {rows} added."),
        Activity::Update => return format!("Update completed. {rows} changed."),
        Activity::Delete => return format!("Delete completed. {rows} removed."),
        Activity::Merge => return format!("Merge completed. {rows} affected."),
        Activity::Begin => "Begin transaction accepted.",
        Activity::End => "End transaction accepted.",
        Activity::Rollback => "Rollback done.",
        Activity::Definition | Activity::Session => match &statement.kind {
            StatementKind::Definition(definition) => defined(definition),
            _ => "Statement accepted.",
        },
    };
    done.to_owned()
}

fn defined(definition: &Definition) -> &'static str {
    match definition {
        Definition::CreateTable(_) => "Table has been created.",
        Definition::DropTable(_) => "Table has been dropped.",
        Definition::AlterTable { .. } => "Table has been modified.",
        Definition::RenameTable { .. } => "Table has been renamed.",
        Definition::CreateView(view) if view.replace => "View has been replaced.",
        Definition::CreateView(_) => "View has been created.",
        Definition::DropView(_) => "View has been dropped.",
        Definition::CreateDatabase(..) => "Database has been created.",
        _ => "Statement accepted.",
    }
}

fn spelt(count: u64, noun: &str) -> String {
    match count {
        0 => format!("No {noun}s"),
        1 => format!("One {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
