//! `tdload`.

use super::banner;
use super::flags::{Call, Flag, NO_EFFECT, Words, mistake};
use super::launch::{self, Launch, launch};
use crate::cli::arguments::waiting;
use crate::cli::failure::{CommandResult, Failure};
use crate::cli::output::printable;
use crate::cli::render;
use pintail::script::Variables;
use pintail::script::tdload::{self, Given, SHORT_NAMES};
use pintail::settings::encoding;
use pintail::{Diagnostic, Result, Session, SourceMap};

const USAGE: &str = "\
Move rows between a file and a table, or two tables, with tdload's flags

Usage: tdload [FLAGS] [--Variable VALUE]... [JOB NAME]

Examples:
  tdload -f orders.csv -t shop.orders --SourceSkipRows 1 load_orders
  tdload --SelectStmt 'SEL * FROM shop.orders' --TargetFileName out.csv unload
  tdload -j nightly.vars nightly";

const FLAGS: &[Flag] = &[
    Flag('f', "FILE", "The file to load (--SourceFileName)"),
    Flag('t', "TABLE", "The table to load (--TargetTable)"),
    Flag('d', "DELIMITER", "What parts the file's fields; TAB is a tab [default: ,]"),
    Flag('c', "SET", "The character set of the file"),
    Flag('j', "FILE", "A file of job variables, which the command line overrides"),
    Flag('z', "SECONDS", "Take a checkpoint this often"),
    Flag('L', "DIR", "Write the job's log to this folder"),
    Flag('S', "", "Print the job's script"),
    Flag('v', "", "Print the version"),
    Flag('h', "HOST", NO_EFFECT),
    Flag('u', "USER", NO_EFFECT),
    Flag('p', "PASSWORD", NO_EFFECT),
    Flag('r', "DIR", "Accepted; checkpoints are kept in the database"),
    Flag('R', "COUNT", NO_EFFECT),
    Flag('w', "SECONDS", NO_EFFECT),
    Flag('x', "", NO_EFFECT),
];

pub fn run(words: Words, sources: &mut SourceMap) -> CommandResult<u8> {
    let Some(call) = words.parse(USAGE, FLAGS)? else { return Ok(0) };
    let session = call.settings.session()?;
    say!("{}", banner("tdload", session.settings()));
    if call.has('v') {
        return Ok(0);
    }
    launch(&call, session, sources, "jf", |session, sources| prepare(&call, session, sources))
}

fn prepare(call: &Call, session: &mut Session, sources: &mut SourceMap) -> CommandResult<Launch> {
    call.named
        .iter()
        .try_for_each(|(name, _)| tdload::check_name(name))
        .map_err(Failure::mistake)?;
    let files = call.values('j').map(|path| Variables::file(&session.settings().map.resolve(path)));
    let variables = files
        .chain([Ok(command_line(call))])
        .collect::<Result<Vec<_>>>()
        .map_err(Failure::mistake)?;
    let overriding = Variables::of_settings(session.settings());
    let all = [&variables[..], overriding.as_slice()].concat();
    let given = Given::read(sources, &all).map_err(|mut mistakes| {
        let last = mistakes.pop().unwrap_or_else(|| Diagnostic::internal("no mistake is named"));
        render::report_all(sources, &mistakes);
        Failure::mistake(last)
    })?;
    let options = launch::options(call)?;
    if let Some(name) = given.character_set() {
        let mut environment = session.environment().clone();
        environment.settings.encoding =
            Some(encoding(name).map_err(|advice| mistake(format!("-c: {advice}")))?);
        *session = Session::new(environment).until_exit();
    }
    let database = &session.settings().default_database.clone();
    let name = tdload::target_table(&given, database).map_err(Failure::mistake)?;
    let target =
        name.as_ref().map(|name| session.tdload_target(name, waiting)).transpose()?.flatten();
    let mut warnings = Vec::new();
    let script = tdload::script(&given, name, target.as_ref(), &mut warnings);
    render::report_all(sources, &warnings);
    let script = script.map_err(Failure::mistake)?;
    if call.has('S') {
        script.lines().for_each(|line| say!("{}", printable(line)));
    }
    Ok(Launch { source: sources.add("tdload's script", script), variables, options })
}

/// The flags as job variables. No operator needs a password, so it is left out.
fn command_line(call: &Call) -> Variables {
    let short = SHORT_NAMES
        .iter()
        .filter_map(|(letter, name)| Some((*name, call.value(letter.chars().next()?)?)));
    let long = call.named.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let text = (short.chain(long))
        .filter(|(name, _)| !name.to_ascii_lowercase().contains("password"))
        .map(|(name, value)| format!("{name} = '{}'\n", value.replace('\'', "''")))
        .collect();
    Variables { name: "the command line".to_owned(), text }
}
