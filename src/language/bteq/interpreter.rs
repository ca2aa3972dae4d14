//! Runs a BTEQ script from top to bottom.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use super::codes::{BAD_COMMAND, MISSING_LABEL, OPEN_TRANSACTION};
use super::command::{self, Command, Condition, Operand};
use super::script::{Item, Reader, hide_logons};
use super::severity::Severities;
use crate::cli::results::{Format, Results};
use crate::diagnostic::{
    Diagnostic, MappedText, Result, SourceId, SourceMap, Span, UNSUPPORTED, number,
};
use crate::engine::{Completion, Session, Status};
use crate::sql::syntax::{self, ast};

/// How many files may be open through .RUN FILE.
const MOST_FILES: usize = 20;

pub enum Event<'a> {
    /// A command or a request that is about to run, with its passwords starred.
    Started(&'a str),
    Executed(&'a ast::Statement, Completion, &'a mut Results),
    /// A request failed with Teradata's code, and the script goes on.
    Failed {
        failure: &'a Diagnostic,
        severity: i64,
    },
    /// A warning, or the failure that stops the script.
    Diagnostic(&'a Diagnostic),
    Remark(&'a str),
}

/// Gives BTEQ's return code, of which an exit status keeps the low byte.
pub fn run(
    sources: &mut SourceMap,
    source: SourceId,
    session: Session,
    format: Format,
    listener: &mut dyn FnMut(&SourceMap, Event<'_>),
) -> i64 {
    let mut interpreter = Interpreter {
        sources,
        session,
        format,
        listener,
        files: Vec::new(),
        blocks: Vec::new(),
        sought: None,
        severities: Severities::default(),
        most_tolerated: i64::MAX,
        error_code: 0,
        error_level: 0,
        activity_count: 0,
    };
    interpreter.open(source, 0);
    let ended = interpreter.run().and_then(|code| interpreter.log_off().map(|()| code));
    ended.unwrap_or_else(|failure| {
        interpreter.tell(Event::Diagnostic(&failure));
        let is_mistake = failure.code == &UNSUPPORTED || failure.code == &BAD_COMMAND;
        let status = if is_mistake { Status::Mistake } else { Status::Failure };
        interpreter.error_level.max(status as i64)
    })
}

struct Interpreter<'a> {
    sources: &'a mut SourceMap,
    session: Session,
    format: Format,
    listener: &'a mut dyn FnMut(&SourceMap, Event<'_>),
    /// The one being read is last.
    files: Vec<File>,
    /// The open .IF blocks, the innermost last.
    blocks: Vec<Branch>,
    /// The label that a .GOTO is looking for.
    sought: Option<(String, Span)>,
    severities: Severities,
    /// MAXERROR.
    most_tolerated: i64,
    error_code: u16,
    /// The highest severity so far.
    error_level: i64,
    activity_count: i64,
}

struct File {
    source: SourceId,
    masked: String,
    reader: Reader,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Running,
    /// No condition of the block has held yet.
    Waiting,
    Done,
}

impl Interpreter<'_> {
    fn open(&mut self, source: SourceId, skipped_lines: usize) {
        hide_logons(self.sources, source);
        let mut reader = Reader::default();
        reader.skip_lines(self.sources.text(source), skipped_lines);
        self.files.push(File { source, masked: self.sources.masked_text(source), reader });
    }

    fn tell(&mut self, event: Event<'_>) {
        (self.listener)(self.sources, event);
    }

    fn text(&self, span: Span) -> &str {
        &self.sources.text(span.source)[span.range()]
    }

    fn run(&mut self) -> Result<i64> {
        while let Some(File { source, reader, masked }) = self.files.last_mut() {
            let Some(item) = reader.next(self.sources.text(*source)) else {
                self.files.pop();
                continue;
            };
            let (Item::Command(range) | Item::Request(range)) = &item;
            let span = Span::new(*source, range.clone());
            let is_running =
                self.sought.is_none() && self.blocks.iter().all(|it| *it == Branch::Running);
            if is_running {
                (self.listener)(
                    self.sources,
                    Event::Started(masked.get(span.range()).unwrap_or_default()),
                );
            }
            let flow = match item {
                Item::Request(_) if is_running => self.request(span)?,
                Item::Command(_) if is_running => self.command(span)?,
                Item::Command(_) => self.pass_over(span).map(Continue)?,
                Item::Request(_) => Continue(()),
            };
            if let Break(code) = flow {
                return Ok(code);
            }
        }
        if let Some((label, span)) = self.sought.take() {
            let message =
                format!("no `.LABEL {label}` follows, so the rest of the script did not run");
            self.tell(Event::Diagnostic(
                &Diagnostic::warning(&MISSING_LABEL, message).label(span, "this jump"),
            ));
        } else if !self.blocks.is_empty() {
            return Err(Diagnostic::error(&BAD_COMMAND, "an .IF has no .ENDIF")
                .help("close the block, or write the command on the line of its THEN"));
        }
        Ok(self.error_level)
    }

    /// What is skipped matters only if it ends the skipping.
    fn pass_over(&mut self, span: Span) -> Result<()> {
        match (command::parse(self.text(span), span), &self.sought) {
            (Ok(Command::Label(name)), Some((label, _))) if name.eq_ignore_ascii_case(label) => {
                self.sought = None;
            }
            (Ok(Command::If(_, None)), _) => {
                self.blocks.push(if self.sought.is_some() {
                    Branch::Running
                } else {
                    Branch::Done
                });
            }
            (Ok(command @ Command::EndIf), _)
            | (Ok(command @ (Command::ElseIf(_) | Command::Else)), None) => {
                self.branch(&command, span)?
            }
            _ => {}
        }
        Ok(())
    }

    /// .ELSEIF, .ELSE or .ENDIF.
    fn branch(&mut self, command: &Command, span: Span) -> Result<()> {
        let left = self.blocks.pop().ok_or_else(|| {
            Diagnostic::error(&BAD_COMMAND, "no .IF block is open")
                .label(span, "here")
                .help("a block starts with an .IF that has nothing after its THEN")
        })?;
        self.blocks.extend(match command {
            Command::EndIf => None,
            _ if left != Branch::Waiting => Some(Branch::Done),
            Command::ElseIf(condition) if !self.holds(condition) => Some(Branch::Waiting),
            _ => Some(Branch::Running),
        });
        Ok(())
    }

    fn command(&mut self, span: Span) -> Result<ControlFlow<i64>> {
        match command::parse(self.text(span), span)? {
            Command::Logon | Command::Label(_) | Command::WithoutEffect => {}
            Command::Logoff => self.log_off()?,
            Command::Quit(code) => return Ok(Break(self.value(code))),
            Command::Run { file, skipped_lines } => self.run_file(&file, skipped_lines, span)?,
            Command::If(condition, None) => {
                self.blocks.push(if self.holds(&condition) {
                    Branch::Running
                } else {
                    Branch::Waiting
                });
            }
            Command::If(condition, Some(action)) if self.holds(&condition) => {
                return self.act(action);
            }
            Command::If(..) => {}
            command @ (Command::ElseIf(_) | Command::Else | Command::EndIf) => {
                self.branch(&command, span)?
            }
            Command::Goto(label) => self.sought = Some((label, span)),
            Command::ErrorLevel(settings) => {
                settings.into_iter().for_each(|it| self.severities.set(it))
            }
            Command::MaxError(severity) => self.most_tolerated = severity,
            Command::Remark(text) => self.tell(Event::Remark(&text)),
        }
        Ok(Continue(()))
    }

    /// What follows a THEN.
    fn act(&mut self, span: Span) -> Result<ControlFlow<i64>> {
        if matches!(Reader::default().next(self.text(span)), Some(Item::Request(_))) {
            return self.request(span);
        }
        if let Command::If(..) = command::parse(self.text(span), span)? {
            return Err(Diagnostic::error(&BAD_COMMAND, "an .IF cannot follow THEN")
                .label(span, "here")
                .help("put it on the next line, in a block that ends with .ENDIF"));
        }
        self.command(span)
    }

    fn run_file(&mut self, file: &Path, skipped_lines: usize, span: Span) -> Result<()> {
        if self.files.len() >= MOST_FILES {
            let message = format!(".RUN FILE is nested more than {MOST_FILES} deep");
            return Err(Diagnostic::error(&BAD_COMMAND, message)
                .label(span, "here")
                .help("look for a file that runs itself"));
        }
        let file = self.session.settings().map.resolve(file);
        let source = crate::language::tpt::script::read(self.sources, &file).map_err(|error| {
            Diagnostic { code: &BAD_COMMAND, ..error.label(span, "named here") }
        })?;
        self.open(source, skipped_lines);
        Ok(())
    }

    /// Only a failure that Teradata has a number for lets the script go on.
    fn request(&mut self, span: Span) -> Result<ControlFlow<i64>> {
        let mut text = MappedText::default();
        text.push(self.text(span), span);
        let parsed = syntax::parse(&text).map_err(|error| match error.code == &UNSUPPORTED {
            true => error,
            false => error.database_code(number::SYNTAX_ERROR),
        });
        let ran = parsed.and_then(|statements| {
            let mut results = Results::of(&statements, self.format);
            let completions = self.session.request(&statements, &mut results)?;
            Ok((statements, completions, results))
        });
        match ran {
            Ok((statements, completions, mut results)) => {
                for (statement, completion) in statements.iter().zip(completions) {
                    (self.error_code, self.activity_count) = (0, completion.count.cast_signed());
                    self.tell(Event::Executed(statement, completion, &mut results));
                }
            }
            Err(failure) => {
                let Some(code) = failure.database_code else { return Err(failure) };
                self.session.undo();
                let severity = self.severities.of(code);
                (self.error_code, self.activity_count) = (code, 0);
                self.error_level = self.error_level.max(severity);
                self.tell(Event::Failed { failure: &failure, severity });
            }
        }
        Ok(if self.error_level > self.most_tolerated {
            Break(self.error_level)
        } else {
            Continue(())
        })
    }

    fn log_off(&mut self) -> Result<()> {
        if self.session.in_transaction() {
            let message = "a transaction was still open at logoff, and has been undone";
            let warning = Diagnostic::warning(&OPEN_TRANSACTION, message).help("end it with ET");
            self.tell(Event::Diagnostic(&warning));
        }
        self.session.log_off()
    }

    fn holds(&self, condition: &Condition) -> bool {
        condition.holds.contains(&self.value(condition.left).cmp(&self.value(condition.right)))
    }

    fn value(&self, operand: Operand) -> i64 {
        match operand {
            Operand::Number(number) => number,
            Operand::ErrorCode => self.error_code.into(),
            Operand::ErrorLevel => self.error_level,
            Operand::ActivityCount => self.activity_count,
        }
    }
}
