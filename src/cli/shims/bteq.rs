//! `bteq`, and the lines that it prints.

use std::io;

use clap::Args;

use super::banner;
use crate::cli::arguments::{DatabaseArguments, waiting};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::{self, printable};
use crate::cli::{render, results};
use crate::diagnostic::SourceMap;
use crate::engine::Conversation;
use crate::engine::sql::{self, Activity};
use crate::language::bteq::{self, Event};
use crate::language::tpt::script;
use crate::sql::bind::SessionState;
use crate::sql::syntax::ast::{Definition, Statement, StatementKind};
use crate::storage::Database;

const EXAMPLES: &str = "\
Examples:
  pintail bteq < prepare.btq
  pintail bteq .LOGON prod/etl < prepare.btq";

/// Run a BTEQ script from standard input
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A command to run before the script, such as .LOGON or .RUN FILE
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
    /// The session's character set, which has no effect
    #[arg(short = 'c', value_name = "SET")]
    character_set: Option<String>,
    /// The script's encoding, which its byte order mark decides instead
    #[arg(short = 'e', value_name = "SET")]
    script_encoding: Option<String>,
    #[command(flatten)]
    database: DatabaseArguments,
}

impl Arguments {
    pub fn run(self, sources: &mut SourceMap) -> Outcome<u8> {
        say!("{}", banner("bteq", &self.database.path));
        let mut text = script::decode("standard input", io::stdin(), encoding_rs::UTF_8)
            .map_err(Failure::mistake)?;
        if !self.command.is_empty() {
            text = format!("{}\n{text}", self.command.join(" "));
        }
        let source = sources.add("standard input", text);
        let database =
            Database::open(&self.database.path, &self.database.open.interruptible(), waiting)?;
        let conversation = Conversation::new(database, SessionState::default());
        let code = bteq::run(sources, source, conversation, &mut print);
        say!(" *** Exiting BTEQ...\n *** RC (return code) = {code}");
        Ok(code as u8)
    }
}

fn print(sources: &SourceMap, event: Event<'_>) {
    match event {
        Event::Started(text) | Event::Remark(text) => {
            text.lines().for_each(|line| say!("{}", printable(&line.replace('\t', "    "))));
        }
        Event::Executed(statement, outcome) => {
            say!(" *** {}\n", completion(statement, outcome));
            if let Some(rows) = outcome.rows.as_ref().filter(|rows| rows.count() > 0) {
                output::write(format!("{}\n", results::text(statement, rows)).as_bytes());
            }
        }
        Event::Failed { failure, severity } => {
            let code = failure.database_code.unwrap_or_default();
            say!(" *** Failure {code} {}.\n", printable(&failure.message));
            if severity > 0 {
                render::report(sources, failure);
            }
        }
        Event::Diagnostic(diagnostic) => render::report(sources, diagnostic),
    }
}

fn completion(statement: &Statement, outcome: &sql::Outcome) -> String {
    let rows = spelt(outcome.count(), "row");
    let done = match outcome.activity {
        Activity::Select => {
            let columns = outcome.rows.as_ref().map_or(0, |rows| rows.columns.len() as u64);
            return match outcome.count() {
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
        Definition::CreateDatabase(_) => "Database has been created.",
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
