//! The groups of options that several commands share.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueEnum};

use super::failure::{CommandResult, Failure};
use super::output::{printable, shell_word};
use super::signals;
use pintail::script::Variables;
use pintail::settings::{Form, Group, SETTINGS, Setting};
use pintail::{Environment, Result, Session, Settings, Wait};

/// For the commands that only need a database.
pub type DatabaseFlags = SettingFlags<{ Group::Database as u8 }>;
/// For those that read a script and do not run it.
pub type ScriptFlags = SettingFlags<{ Group::Script as u8 }>;
/// For those that run one.
pub type RunFlags = SettingFlags<{ Group::Run as u8 }>;

/// The flags of the settings in the groups up to `LAST`, with the values that were given.
pub struct SettingFlags<const LAST: u8>(pub Vec<(&'static Setting, String)>);

impl<const LAST: u8> SettingFlags<LAST> {
    pub fn environment(&self) -> CommandResult<Environment> {
        Environment::with_flags(&self.0).map_err(Failure::mistake)
    }

    /// From now on a signal stops the session's work in an orderly way.
    pub fn session(&self) -> CommandResult<Session> {
        let mut environment = self.environment()?;
        environment.cancel = signals::cancel_flag();
        // These commands have no flag for it, so the user may not know.
        if LAST < Group::Run as u8 {
            note_if_dry(&environment.settings);
        }
        Ok(Session::new(environment).until_exit())
    }

    /// A command for the user to type next, on the same database.
    pub fn suggest(&self, command: &str) -> String {
        match self.0.iter().rfind(|(setting, _)| setting.key == "db") {
            Some((_, lake)) if lake.trim_start().starts_with("ducklake:") => {
                format!("pintail {command} --db LAKE")
            }
            Some((_, path)) => format!("pintail {command} --db {}", shell_word(path)),
            None => format!("pintail {command}"),
        }
    }

    fn settings() -> impl Iterator<Item = &'static Setting> {
        SETTINGS.iter().filter(|setting| setting.group as u8 <= LAST)
    }
}

impl<const LAST: u8> Args for SettingFlags<LAST> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::settings().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const LAST: u8> FromArgMatches for SettingFlags<LAST> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = Self::settings().flat_map(|setting| {
            let values = matches.get_many::<String>(setting.key).into_iter().flatten();
            values.map(move |value| (setting, value.clone()))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

fn flag(setting: &'static Setting) -> Arg {
    let default = match setting.default {
        "" => String::new(),
        default => format!(" [default: {default}]"),
    };
    let flag = Arg::new(setting.key)
        .long(&*setting.flag().leak())
        .help(format!("{}{default} [env: {}]", setting.help, setting.variable()))
        .help_heading("Settings")
        .value_name(setting.form.value_name().unwrap_or("BOOL"))
        .global(true);
    match setting.form {
        Form::Switch => flag.num_args(0..=1).require_equals(true).default_missing_value("true"),
        Form::Value(_) => flag,
        Form::Pairs => flag.action(ArgAction::Append),
    }
}

/// How a listing is printed.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Listing {
    /// For people
    Table,
    /// One object, for programs
    Json,
}

/// What to pass as `on_wait`.
pub fn waiting(holder: &str) {
    note!("Waiting for the database, which is held by {}", printable(holder));
}

pub fn waiting_for_lock(Wait { subject, holder }: &Wait) {
    note!("Waiting for {}, which is held by {}", printable(subject), printable(holder));
}

pub fn note_if_dry(settings: &Settings) {
    if settings.dry_run {
        note!("This is a dry run, so no change to the database is kept.");
    }
}

/// For a command that has nothing to show without a database.
pub fn note_if_missing(settings: &Settings) {
    if settings.database().is_missing() {
        let path = settings.database().to_string();
        note!("{} does not exist; --db names the database", printable(&path));
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Job variables")]
pub struct VariableArguments {
    /// Values for job variables, as in -u "File='a.csv', Limit=2". They beat those of -v
    #[arg(short = 'u', long = "variables", value_name = "ASSIGNMENTS")]
    pub given: Vec<String>,
    /// A file of job variables
    #[arg(short = 'v', long = "variables-file", value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl VariableArguments {
    /// In rising precedence, as a `Script` takes them.
    pub fn read(&self, settings: &Settings) -> Result<Vec<Variables>> {
        let files = self.files.iter().map(|path| Variables::file(&settings.map.resolve(path)));
        files.chain(self.given.iter().map(|text| Ok(Variables::argument(text)))).collect()
    }
}
