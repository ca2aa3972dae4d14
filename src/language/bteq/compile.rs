//! Lowers a script's commands and requests to steps.

use std::path::Path;

use super::codes::BAD_COMMAND;
use super::command::{self, Command, RunFile};
use super::link::{self, Mark, Outside};
use super::script::{Item, Reader, hide_logons};
use crate::diagnostic::{Diagnostic, MappedText, SourceId, SourceMap, Span, UNSUPPORTED, number};
use crate::language::tpt::script::{Mode, read};
use crate::language::{Lines, sql_text};
use crate::plan::{Condition, Jump, OnError, SqlStep, Step, Work};
use crate::record::PathMap;
use crate::sql::syntax;

/// How many files may be open through .RUN FILE.
const DEEPEST: usize = 20;
/// How many files are read before they are reached. Files that run each other multiply quickly.
const MOST_READ_AHEAD: usize = 1000;

pub(super) struct Compiler<'a> {
    sources: &'a mut SourceMap,
    mode: Mode,
    paths: &'a PathMap,
    warnings: &'a mut Vec<Diagnostic>,
    steps: Vec<Step>,
    /// Each with the position of its step.
    marks: Vec<(usize, Mark)>,
    /// The files being read, the innermost last.
    pub open: Vec<SourceId>,
    read_ahead: usize,
    /// The open .IF blocks, the innermost last.
    blocks: Vec<Block>,
    /// The name and the place of the steps to come, and the echo of the first of them.
    next: Step,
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
        paths: &'a PathMap,
        warnings: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            sources,
            mode,
            paths,
            warnings,
            steps: Vec::new(),
            marks: Vec::new(),
            open: Vec::new(),
            read_ahead: 0,
            blocks: Vec::new(),
            next: Step::new(String::new(), Span::default(), Work::Nothing),
        }
    }

    pub fn file(&mut self, source: SourceId, skipped_lines: usize) {
        hide_logons(self.sources, source);
        let masked = self.sources.masked_text(source);
        let of_file = match self.open[..] {
            [] => String::new(),
            _ => format!(" of {}", self.sources.name(source)),
        };
        self.open.push(source);
        let (mut reader, mut lines) = (Reader::default(), Lines::default());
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
        }
        self.open.pop();
    }

    pub fn finish(mut self, outside: &Outside) -> Vec<Step> {
        while let Some(block) = self.blocks.pop() {
            let unclosed = Diagnostic::error(&BAD_COMMAND, "an .IF has no .ENDIF")
                .label(block.span, "this opens a block")
                .help("close the block, or write the command on the line of its THEN");
            self.close(block);
            self.refuse(unclosed);
        }
        link::link(&mut self.steps, self.marks, outside, self.paths, self.warnings);
        self.steps
    }

    /// Gives the step's position.
    fn add(&mut self, work: Work) -> usize {
        let echo = self.next.echo.take();
        self.steps.push(Step { echo, work, ..self.next.clone() });
        self.steps.len() - 1
    }

    pub fn refuse(&mut self, refusal: Diagnostic) {
        self.add(Work::Refusal(Box::new(refusal)));
    }

    /// Where it lands is settled later.
    fn jump(&mut self, when: Option<Condition>) -> usize {
        self.add(Work::Jump(Jump { when, over: 0 }))
    }

    /// Makes `jump` land on the step to come.
    fn land(&mut self, jump: usize) {
        let over = self.steps.len() - jump - 1;
        link::aim(&mut self.steps[jump], over);
    }

    fn text(&self, span: Span) -> MappedText {
        let mut text = MappedText::default();
        text.push(&self.sources.text(span.source)[span.range()], span);
        text
    }

    /// Lint takes text with a placeholder for unknown, since a shell will have filled it in.
    fn excuses(&mut self, text: &MappedText, error: &Diagnostic) -> bool {
        let unfilled = syntax::unfilled(text, error).filter(|_| self.mode == Mode::Lint);
        let Some(unfilled) = unfilled else { return false };
        self.warnings.push(self.mode.absent(unfilled));
        self.add(Work::Unknown);
        true
    }

    fn request(&mut self, span: Span) {
        let text = self.text(span);
        let parsed = sql_text::statements(&text, self.mode, self.warnings).transpose();
        let Some(parsed) = parsed else {
            self.add(Work::Unknown);
            return;
        };
        match parsed.map(|parsed| parsed.statements) {
            Err(error) if error.code == &UNSUPPORTED => self.refuse(error),
            Ok(statements) if statements.is_empty() => _ = self.add(Work::Nothing),
            parsed => {
                let parsed = parsed.map_err(|error| error.database_code(number::SYNTAX_ERROR));
                self.add(Work::Sql(SqlStep::of(parsed, OnError::Continue)));
            }
        }
    }

    fn command(&mut self, span: Span, follows_then: bool) {
        let text = self.text(span);
        match command::parse(text.as_str(), span) {
            Err(error) if self.excuses(&text, &error) => {}
            Err(error) => self.refuse(error),
            Ok(Command::Work(work)) => _ = self.add(work),
            Ok(Command::Run(file)) => self.run(file),
            Ok(Command::If(..)) if follows_then => self.refuse(
                Diagnostic::error(&BAD_COMMAND, "an .IF cannot follow THEN")
                    .label(span, "here")
                    .help("put it on the next line, in a block that ends with .ENDIF"),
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
                self.marks.push((position, Mark::Goto(label, self.open.clone())));
            }
            Ok(Command::Label(label)) => {
                let position = self.add(Work::Nothing);
                self.marks.push((position, Mark::Label(label)));
            }
        }
    }

    fn innermost_block(&mut self) -> Option<Block> {
        if self.blocks.is_empty() {
            self.refuse(
                Diagnostic::error(&BAD_COMMAND, "no .IF block is open")
                    .label(self.next.span, "here")
                    .help("a block starts with an .IF that has nothing after its THEN"),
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

    /// A file that can be read now is compiled in place. Any other waits until it is reached.
    fn run(&mut self, file: RunFile) {
        let path = self.paths.resolve(&file.path);
        let is_open = self.open.iter().any(|it| Path::new(self.sources.name(*it)) == path);
        // Reading a pipe would take its text from whatever is meant to have it.
        if path.is_file() && !is_open && self.read_ahead < MOST_READ_AHEAD {
            self.read_ahead += 1;
            self.add(Work::Nothing);
            return self.include(&file);
        }
        if self.mode == Mode::Lint && !path.exists() {
            let absent = read(self.sources, &path).err();
            let absent = absent.map(|it| self.mode.absent(it.label(file.span, "named here")));
            self.warnings.extend(absent);
        }
        let position = self.add(Work::Nothing);
        self.add(Work::Unknown);
        self.marks.push((position, Mark::Run(file, self.open.clone())));
    }

    pub fn include(&mut self, file: &RunFile) {
        if self.open.len() >= DEEPEST {
            let message = format!(".RUN FILE is nested more than {DEEPEST} deep");
            return self.refuse(
                Diagnostic::error(&BAD_COMMAND, message)
                    .label(file.span, "here")
                    .help("look for a file that runs itself"),
            );
        }
        match read(self.sources, &self.paths.resolve(&file.path)) {
            Ok(source) => self.file(source, file.skipped_lines),
            Err(error) => self
                .refuse(Diagnostic { code: &BAD_COMMAND, ..error.label(file.span, "named here") }),
        }
    }
}
