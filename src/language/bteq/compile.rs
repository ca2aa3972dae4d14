//! Lowers a script's commands and requests to steps.

use super::codes::BAD_COMMAND;
use super::command::{self, Command};
use super::link::{self, Mark, Outside};
use super::script::{Item, Reader, hide_logons};
use super::setting::ignored;
use crate::diagnostic::{Diagnostic, MappedText, SourceId, SourceMap, Span};
use crate::environment::Settings;
use crate::language::{Lines, Mode};
use crate::plan::{Condition, Directive, Jump, Repeat, SqlStep, Step, Times, Work};
use crate::sql::placeholders;

pub(super) struct Compiler<'a> {
    pub sources: &'a mut SourceMap,
    pub mode: Mode,
    pub settings: &'a Settings,
    pub warnings: &'a mut Vec<Diagnostic>,
    steps: Vec<Step>,
    /// Each with the position of its step.
    pub marks: Vec<(usize, Mark)>,
    pub behind: Behind,
    pub read_ahead: usize,
    /// Whether an export or a command may have changed a file by now.
    pub may_have_written: bool,
    /// The open .IF blocks, the innermost last.
    blocks: Vec<Block>,
    /// The name and the place of the steps to come, and the echo of the first of them.
    next: Step,
}

/// What the text so far means for the text to come.
#[derive(Clone, Debug, Default)]
pub(super) struct Behind {
    /// The files being read, the innermost last.
    pub open: Vec<SourceId>,
    pub is_logged_on: bool,
    /// Every way here leads through .LOGOFF or .QUIT, so what follows may be notes.
    pub has_ended: bool,
    /// An export or a command lies behind, which a dry run leaves out.
    pub may_lack_files: bool,
    pub last_request: Option<SqlStep>,
}

struct Block {
    /// The jump that leaves the present branch out.
    skip: Option<usize>,
    /// The jumps from the ends of the earlier branches.
    exits: Vec<usize>,
    span: Span,
}

impl<'a> Compiler<'a> {
    pub fn new(
        sources: &'a mut SourceMap,
        mode: Mode,
        settings: &'a Settings,
        warnings: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            sources,
            mode,
            settings,
            warnings,
            steps: Vec::new(),
            marks: Vec::new(),
            behind: Behind::default(),
            read_ahead: 0,
            may_have_written: false,
            blocks: Vec::new(),
            next: Step::new(String::new(), Span::default(), Work::Nothing),
        }
    }

    pub fn file(&mut self, source: SourceId, skipped_lines: usize) {
        hide_logons(self.sources, source);
        let masked = self.sources.masked_text(source);
        let of_file = match self.behind.open[..] {
            [] => String::new(),
            _ => format!(" of {}", self.sources.name(source)),
        };
        self.behind.open.push(source);
        let (mut reader, mut lines) = (Reader::default(), Lines::default());
        reader.expects_placeholders = self.mode == Mode::Lint;
        reader.skip_lines(self.sources.text(source), skipped_lines);
        while let Some(item) = reader.next(self.sources.text(source)) {
            let (Item::Command(range) | Item::Request(range)) = &item;
            let span = Span::new(source, range.clone());
            let name = lines.name(self.sources.text(source), span) + &of_file;
            let echo = masked.get(span.range()).map(Into::into);
            self.next = Step { echo, ..Step::new(name, span, Work::Nothing) };
            match item {
                Item::Command(_) => self.command(span, false),
                Item::Request(_) => self.request(span),
            }
            reader.expects_notes = self.behind.has_ended;
        }
        self.behind.open.pop();
    }

    pub fn finish(mut self, outside: &Outside) -> Vec<Step> {
        while let Some(block) = self.blocks.pop() {
            let unclosed = Diagnostic::error(&BAD_COMMAND, "an .IF has no .ENDIF")
                .label(block.span, "this opens a block")
                .help("close the block, or write the command on the line of its THEN");
            self.close(block);
            self.refuse(unclosed);
        }
        link::link(&mut self.steps, self.marks, outside, self.settings, self.warnings);
        self.steps
    }

    /// Gives the step's position.
    pub fn add(&mut self, work: Work) -> usize {
        let echo = self.next.echo.take();
        self.steps.push(Step { echo, work, ..self.next.clone() });
        self.steps.len() - 1
    }

    pub fn refuse(&mut self, refusal: Diagnostic) {
        self.add(Work::Refusal(Box::new(refusal)));
    }

    /// For text that lint cannot see. Before any request, that is nearly always the logon, and so
    /// casts no doubt on the tables.
    pub fn add_unknown(&mut self) {
        let is_logon = self.behind.last_request.is_none() && !self.behind.is_logged_on;
        self.add(if is_logon { Work::Nothing } else { Work::Unknown });
        self.behind.has_ended = false;
    }

    /// Where it lands is settled later.
    fn jump(&mut self, when: Option<Condition>) -> usize {
        self.add(Work::Jump(Jump { when, over: 0 }))
    }

    /// Makes `jump` land on the step to come.
    fn land(&mut self, jump: usize) {
        let over = self.steps.len() - jump - 1;
        link::aim(&mut self.steps[jump], over);
        self.behind.has_ended = false;
    }

    pub fn text(&self, span: Span) -> MappedText {
        let mut text = MappedText::default();
        text.push(&self.sources.text(span.source)[span.range()], span);
        text
    }

    fn command(&mut self, span: Span, follows_then: bool) {
        let text = self.text(span);
        let mut parsed = command::parse(text.as_str(), span);
        let is_flawed = matches!(
            parsed,
            Err(_) | Ok(Command::Work(Work::Directive(Directive::Mistake { .. })))
        );
        let holes = placeholders(text.as_str());
        if is_flawed && self.mode == Mode::Lint && !holes.is_empty() {
            // A shell will have filled them in, most likely with a number.
            let mut filled = text.as_str().to_owned();
            for hole in holes {
                filled.replace_range(hole.clone(), &format!("{:<1$}", 1, hole.len()));
            }
            parsed = match command::parse(&filled, span) {
                Ok(Command::Work(Work::Directive(_)) | Command::Goto(_) | Command::Label(_)) => {
                    self.behind.has_ended = false;
                    Ok(Command::Work(Work::Nothing))
                }
                Err(_) => return self.add_unknown(),
                steering => steering,
            };
        } else if is_flawed && self.behind.has_ended && !text.as_str().starts_with('.') {
            return;
        }
        match parsed {
            Err(error) => self.refuse(error),
            Ok(Command::Work(work)) => self.work(work, span, follows_then),
            Ok(Command::Run(file)) => self.run(file),
            Ok(Command::Again(times)) => self.again(times, span),
            Ok(Command::If(..)) if follows_then => self.refuse(
                Diagnostic::error(&BAD_COMMAND, "an .IF cannot follow THEN")
                    .label(span, "here")
                    .help("join the conditions with AND, or write a block that ends with .ENDIF"),
            ),
            Ok(Command::If(condition, None)) => {
                let skip = Some(self.jump(Some(condition.negated())));
                self.blocks.push(Block { skip, exits: Vec::new(), span });
            }
            Ok(Command::If(condition, Some(action))) => {
                let skip = self.jump(Some(condition.negated()));
                match Reader::default().next(self.text(action).as_str()) {
                    Some(Item::Request(_)) => self.request(action),
                    _ => self.command(action, true),
                }
                self.land(skip);
            }
            Ok(Command::Else(condition)) => self.branch(condition),
            Ok(Command::EndIf) => {
                let Some(block) = self.innermost_block() else { return };
                self.close(block);
                self.add(Work::Nothing);
            }
            Ok(Command::Goto(label)) => {
                let position = self.jump(None);
                self.marks.push((position, Mark::Goto(label, self.behind.open.clone())));
            }
            Ok(Command::Label(label)) => {
                let position = self.add(Work::Nothing);
                self.marks.push((position, Mark::Label(label)));
                self.behind.has_ended = false;
            }
        }
    }

    fn work(&mut self, mut work: Work, span: Span, is_conditional: bool) {
        let behind = &mut self.behind;
        match &work {
            Work::Directive(Directive::Logon) => {
                (behind.is_logged_on, behind.has_ended) = (true, false);
            }
            Work::Logoff if !is_conditional => {
                (behind.is_logged_on, behind.has_ended) = (false, true);
            }
            Work::Exit(_) => behind.has_ended = true,
            Work::Directive(Directive::Export(Some(_)) | Directive::Shell(_)) => {
                (self.may_have_written, behind.may_lack_files) = (true, true);
            }
            Work::Directive(Directive::Mode { ansi: true }) if behind.is_logged_on => {
                let message = "the transaction mode cannot change after the logon".into();
                work = ignored(message, span, "put this line before .LOGON");
            }
            Work::Directive(Directive::Mode { .. }) if behind.is_logged_on => work = Work::Nothing,
            _ => {}
        }
        self.add(work);
    }

    fn again(&mut self, times: u64, span: Span) {
        let Some(request) = self.behind.last_request.clone() else {
            self.add(ignored("no request precedes this `=`".into(), span, "remove it"));
            return;
        };
        let repeat = Repeat { times: Times::Requests(times), pack: None };
        self.add(Work::Directive(Directive::Repeat(repeat)));
        self.add(Work::Sql(request));
    }

    fn innermost_block(&mut self) -> Option<Block> {
        if self.blocks.is_empty() {
            self.refuse(
                Diagnostic::error(&BAD_COMMAND, "no .IF block is open")
                    .label(self.next.span, "here")
                    .help("a block starts with an .IF that has nothing after its condition"),
            );
        }
        self.blocks.pop()
    }

    /// .ELSEIF, or with no condition .ELSE.
    fn branch(&mut self, condition: Option<Condition>) {
        let Some(mut block) = self.innermost_block() else { return };
        block.exits.push(self.jump(None));
        // The line is echoed where its own branch is tried.
        self.next.echo = self.steps.last_mut().and_then(|exit| exit.echo.take());
        block.skip.take().into_iter().for_each(|skip| self.land(skip));
        match condition {
            Some(condition) => block.skip = Some(self.jump(Some(condition.negated()))),
            None => _ = self.add(Work::Nothing),
        }
        self.blocks.push(block);
    }

    fn close(&mut self, block: Block) {
        block.exits.into_iter().chain(block.skip).for_each(|jump| self.land(jump));
    }
}
