//! The commands that MultiLoad, TPump and FastExport share. Those outside a task are here.

mod branch;
mod dml;
mod export;
mod layout;
mod load;

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

pub(super) use export::ExportFile;

use super::compiler::{CompileResult, Compiler, Halt};
use super::grammar::{Node, Rule, mistake};
use super::script::misplaced;
use super::statement::Opening;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::language::UNDEFINED_VARIABLE;
use crate::plan::{Action, Operand, Work};
use branch::Block;
use dml::Label;
use layout::NamedLayout;

/// The return code of a run with a warning.
const WARNING: i64 = 4;
/// Opening one of these anew would empty the log that it stands for.
const CONSOLES: [&str; 4] = ["*", "/dev/stdout", "/dev/stderr", "/dev/tty"];

#[derive(Clone, Debug, Default)]
pub(super) struct Support {
    /// Whether the last task was MultiLoad's, whose counts of rows go by target and not by import.
    pub counts_by_target: bool,
    /// The open .IF blocks, the innermost last.
    blocks: Vec<Block>,
    layouts: Vec<NamedLayout>,
    labels: Vec<Label>,
    /// Whether SQL belongs to the last label.
    is_in_label: bool,
    job_name: Option<String>,
    /// The files that .DISPLAY has written.
    displayed: HashSet<String>,
}

impl Support {
    /// After text that may have added to the last layout or label.
    pub fn doubt_definitions(&mut self) {
        self.layouts.last_mut().into_iter().for_each(|layout| layout.is_partial = true);
        self.labels.last_mut().into_iter().for_each(|label| label.is_partial = true);
    }
}

impl Compiler<'_> {
    pub fn multiload_command(&mut self, command: &Node) -> CompileResult {
        self.module(command)?;
        match command.rule() {
            Rule::date_form => self.date_form(command)?,
            Rule::character_set => self.character_set(command)?,
            Rule::log_table => self.log_table(command)?,
            Rule::assignment => self.assign(command)?,
            Rule::accept => self.accept(command)?,
            Rule::conditional => self.open_block(command)?,
            Rule::otherwise => self.switch_branch()?,
            Rule::end_if => self.close_block()?,
            Rule::run_file => self.include(&command.part(Rule::path)?, ignored(command)?)?,
            Rule::display => self.display(command),
            Rule::system => {
                let text = command.part(Rule::text)?.unquoted();
                self.add_work(Work::Action(Action::Command(text.clone())), &text);
            }
            Rule::route => self.route(command),
            Rule::job_name => {
                self.state.support.job_name = Some(command.part(Rule::name)?.unquoted())
            }
            Rule::logoff => self.log_off(command)?,
            Rule::mechanism | Rule::kw_version => {}
            _ => return self.task_command(command),
        }
        Ok(())
    }

    fn task_command(&mut self, command: &Node) -> CompileResult {
        self.state.support.is_in_label = false;
        match command.rule() {
            Rule::begin_mload | Rule::begin_load | Rule::begin_export => self.begin_task(command),
            Rule::end_task => self.end_task(command),
            Rule::pause => self.pause(),
            Rule::layout => self.layout(command),
            Rule::dml_label => self.label(command),
            Rule::import => self.import(command),
            Rule::export => self.export(command),
            _ => self.layout_entry(command),
        }
    }

    pub fn recover_support(&mut self, opening: &Opening) {
        let (name, support) = (opening.words(), &mut self.state.support);
        match name {
            ["IF", ..] => self.open_doubtful_block(),
            ["LAYOUT", name, _] => support.layouts.push(NamedLayout::unknown(name, self.span)),
            ["DML", _, name] => {
                support.labels.push(Label::unknown(name, self.span));
                support.is_in_label = true;
            }
            ["FIELD" | "FILLER" | "TABLE" | "RUN", ..] => support.doubt_definitions(),
            ["LOGTABLE", ..] => self.state.has_gaps = true,
            ["END", ..] => support.labels.clear(),
            _ => {}
        }
    }

    fn log_table(&mut self, command: &Node) -> CompileResult {
        let table = self.named(&command.part(Rule::table)?)?;
        if self.state.log_table.as_ref().is_some_and(|first| first.name != table.name) {
            return Err(misplaced(command.span(), "a second .LOGTABLE", "a script has one"));
        }
        self.state.log_table = Some(table);
        Ok(())
    }

    fn assign(&mut self, command: &Node) -> CompileResult {
        let (name, written) = (command.part(Rule::name)?.name(), command.part(Rule::anything)?);
        self.state.variables.note(&name, written.span(), self.sources);
        let is_word = |text: &str| {
            let in_word = |it: char| it.is_alphanumeric() || "_$#.".contains(it);
            text.starts_with(char::is_alphabetic) && text.chars().all(in_word)
                || text.starts_with('"') && text.ends_with('"')
        };
        let span = written.span();
        let is_substituted =
            self.sources.text(span.source).get(span.range()).is_some_and(|it| it.contains('&'));
        let value = match written.as_str() {
            text if is_word(text) && (is_substituted || !self.state.variables.has(text)) => {
                Ok(written.unquoted())
            }
            _ => self.evaluate(&written),
        };
        let known = value.as_ref().ok().filter(|_| !self.is_doubtful()).cloned();
        self.state.variables.set(&name, known)?;
        match value {
            Err(Halt::Unknown) => Ok(()),
            value => value.map(drop),
        }
    }

    fn accept(&mut self, command: &Node) -> CompileResult {
        let names: Vec<_> = command.all(Rule::name).map(|name| name.name()).collect();
        let values = match self.accepted_values(command) {
            Ok(values) => values,
            Err(Halt::Later) => return Err(Halt::Later),
            Err(halt) => {
                names.iter().try_for_each(|name| self.state.variables.set(name, None))?;
                return if matches!(halt, Halt::Unknown) { Ok(()) } else { Err(halt) };
            }
        };
        if values.len() > names.len() {
            let message =
                format!("the record has {} values for {} variables", values.len(), names.len());
            let spare = command.mistake(message, "put a value that holds blanks in apostrophes");
            self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..spare });
        }
        let is_known = !self.is_doubtful();
        let mut pairs = names.iter().zip(values);
        pairs
            .try_for_each(|(name, value)| self.state.variables.set(name, is_known.then_some(value)))
    }

    fn accepted_values(&mut self, command: &Node) -> CompileResult<Vec<String>> {
        let Some(variable) = command.path_in(Rule::from_environment) else {
            let (_, text) = self.read(&command.part(Rule::path)?, ignored(command)?)?;
            return Ok(values(text.lines().next().unwrap_or_default()));
        };
        let Some(value) = self.state.environment.variable(&variable) else {
            let message = format!("the environment has no variable `{variable}`");
            let absence = Diagnostic::error(&UNDEFINED_VARIABLE, message)
                .label(command.span(), "read here")
                .help("export it before the job runs");
            return Err(self.absent(absence));
        };
        let is_list = command.all(Rule::name).count() > 1 || value.starts_with('\'');
        Ok(if is_list { values(&value) } else { vec![value] })
    }

    fn display(&mut self, command: &Node) {
        let line: String = command.all(Rule::text).map(|text| text.unquoted()).collect();
        let Some(path) = command
            .find(Rule::path)
            .map(|it| it.unquoted())
            .filter(|it| !CONSOLES.contains(&&**it))
        else {
            return self.add(Work::Remark(line));
        };
        let appends = !self.state.support.displayed.insert(path.clone());
        let action = Action::Display { path: path.into(), line, appends };
        self.add_work(Work::Action(action), command.as_str());
    }

    fn route(&mut self, command: &Node) {
        let file = |node: &Node| {
            let path = node.find(Rule::path).map(|path| path.unquoted());
            path.filter(|path| !CONSOLES.contains(&path.as_str())).map(PathBuf::from)
        };
        let echo = command.find(Rule::echo).filter(|echo| !echo.has(Rule::kw_off));
        let mut files: Vec<_> =
            [file(command)].into_iter().chain(echo.as_ref().map(file)).collect();
        files.dedup();
        self.add(Work::Action(Action::Route(files)));
    }

    fn log_off(&mut self, command: &Node) -> CompileResult {
        let written = command.find(Rule::anything);
        let code = match written.map_or(Ok(0.0), |it| self.evaluate_number(&it)) {
            Err(Halt::Unknown) => None,
            code => Some(code? as i64),
        };
        // The highest code so far counts, and only a warning lets a job get this far.
        let code = match code {
            Some(code @ 1..WARNING) => self.facts()?.map(|facts| facts.error_level.max(code)),
            code => code,
        };
        match code {
            Some(..=0) if !self.is_doubtful() => {}
            Some(code) if !self.is_doubtful() => self.add(Work::Exit(Operand::Number(code))),
            _ => self.add(Work::Remark(String::new())),
        }
        if !self.is_doubtful() {
            self.stop();
        }
        Ok(())
    }

    /// Nothing more is read.
    fn stop(&mut self) {
        self.state.files.clear();
        self.state.support.blocks.clear();
    }

    pub fn end_multiload(&mut self) -> CompileResult {
        for block in std::mem::take(&mut self.state.support.blocks) {
            self.report(mistake(block.span, "this .IF has no .ENDIF", "close its block"));
        }
        match self.state.task.take() {
            Some(task) if task.is_complete => {
                let help = "end it with .END MLOAD, .END LOAD or .END EXPORT";
                Err(mistake(task.span, "this task never ends, so it would not run", help).into())
            }
            _ => Ok(()),
        }
    }

    /// What .NAME gives, or else one made from the time.
    pub fn pump_name(&self) -> String {
        let made = || self.state.started.strftime("M%Y%m%d_%H%M%S").to_string();
        self.state.support.job_name.clone().unwrap_or_else(made)
    }
}

/// The places of each line, from 0, that IGNORE names.
fn ignored(command: &Node) -> Result<Range<usize>> {
    let Some(ignored) = command.find(Rule::ignored) else { return Ok(0..0) };
    let first = ignored.number_in(Rule::first_record)?.unwrap_or(1).max(1);
    let alone = if ignored.has(Rule::kw_thru) { u64::MAX } else { first };
    let last = ignored.number_in(Rule::last_record)?.unwrap_or(alone);
    Ok(first as usize - 1..last as usize)
}

/// Blanks part the values of a record, and apostrophes keep one together.
fn values(record: &str) -> Vec<String> {
    let (mut letters, mut values) = (record.chars().peekable(), Vec::new());
    while let Some(first) = letters.find(|letter| !letter.is_whitespace()) {
        let mut value = String::new();
        if first == '\'' {
            while let Some(letter) =
                letters.next().filter(|it| *it != '\'' || letters.next_if_eq(it).is_some())
            {
                value.push(letter);
            }
        } else {
            value.push(first);
            value.extend(letters.by_ref().take_while(|letter| !letter.is_whitespace()));
        }
        values.push(value);
    }
    values
}
