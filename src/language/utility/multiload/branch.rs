//! .IF, .ELSE and .ENDIF.

use crate::diagnostic::Span;
use crate::language::Mode;
use crate::language::utility::compiler::{CompileResult, Compiler, Halt};
use crate::language::utility::grammar::{Node, Rule};
use crate::language::utility::script::misplaced;
use crate::language::utility::statement::Opening;
use crate::language::utility::task::Task;
use crate::plan::Work;
use crate::sql::syntax::ast::Name;
use crate::sql::syntax::lexer::too_deep;

const DEEPEST: usize = 100;

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub span: Span,
    branch: Branch,
    has_else: bool,
}

#[derive(Clone, Debug)]
enum Branch {
    Taken,
    NotTaken,
    /// The whole block lies in a branch that is not taken.
    PassedOver,
    /// Only a run can tell, so both branches are followed, each from the task as it was before.
    Doubtful(Box<Option<Task>>),
}

impl Compiler<'_> {
    /// Whether a run may never get to the statement under way.
    pub fn is_doubtful(&self) -> bool {
        let mut blocks = self.state.support.blocks.iter().rev();
        blocks.any(|block| matches!(block.branch, Branch::Doubtful(_)))
    }

    /// Whether a statement that starts so lies in a branch that is not taken.
    pub fn is_passed_over(&mut self, opening: &Opening) -> bool {
        let blocks = &mut self.state.support.blocks;
        let is_nested = match blocks.last().map(|block| &block.branch) {
            Some(Branch::NotTaken) => false,
            Some(Branch::PassedOver) => true,
            _ => return false,
        };
        match opening.words() {
            _ if !opening.dotted => {}
            ["IF", ..] => {
                blocks.push(Block { span: self.span, branch: Branch::PassedOver, has_else: false })
            }
            ["ELSE" | "ENDIF", ..] | ["END", "IF", _] if !is_nested => return false,
            ["ENDIF", ..] | ["END", "IF", _] => drop(blocks.pop()),
            // It may be a password all the same.
            ["SET", name, _] => {
                let name = Name { text: name.into(), span: self.span };
                self.state.variables.note(&name, self.span, self.sources);
            }
            _ => {}
        }
        true
    }

    pub(super) fn open_block(&mut self, command: &Node) -> CompileResult {
        if self.state.support.blocks.len() >= DEEPEST {
            self.stop();
            return Err(too_deep(self.span, DEEPEST).into());
        }
        let written = &self.sources.text(self.span.source)[self.span.range()];
        // Lint must not depend on the day.
        let varies = self.state.mode == Mode::Lint && written.to_uppercase().contains("&SYS");
        let branch = match self.evaluate_number(&command.part(Rule::test)?) {
            Err(halt @ (Halt::Mistake(_) | Halt::Later)) => return Err(halt),
            Ok(0.0) if !varies => Branch::NotTaken,
            Ok(_) if !varies => Branch::Taken,
            _ => {
                self.open_doubtful_block();
                return Ok(());
            }
        };
        self.state.support.blocks.push(Block { span: self.span, branch, has_else: false });
        Ok(())
    }

    pub(super) fn open_doubtful_block(&mut self) {
        if self.state.files.is_empty() {
            return;
        }
        let branch = Branch::Doubtful(Box::new(self.state.task.clone()));
        self.state.support.blocks.push(Block { span: self.span, branch, has_else: false });
        self.mark_doubt();
    }

    /// A plan shows the command, and what the tables are like after it is unknown.
    fn mark_doubt(&mut self) {
        self.add(Work::Remark(String::new()));
        self.add(Work::Unknown);
        self.state.task.iter_mut().for_each(|task| task.is_complete = false);
        if self.state.task.is_some() {
            self.state.support.doubt_definitions();
        }
    }

    pub(super) fn switch_branch(&mut self) -> CompileResult {
        let Some(block) = self.state.support.blocks.last_mut().filter(|it| !it.has_else) else {
            return Err(misplaced(
                self.span,
                ".ELSE",
                "each .IF has at most one, before its .ENDIF",
            ));
        };
        block.has_else = true;
        match &mut block.branch {
            Branch::Taken => block.branch = Branch::NotTaken,
            Branch::Doubtful(before) => {
                self.state.task = before.take();
                self.mark_doubt();
            }
            _ => block.branch = Branch::Taken,
        }
        Ok(())
    }

    pub(super) fn close_block(&mut self) -> CompileResult {
        match self.state.support.blocks.pop() {
            None => return Err(misplaced(self.span, ".ENDIF", "no .IF is open")),
            Some(Block { branch: Branch::Doubtful(_), .. }) => self.mark_doubt(),
            Some(_) => {}
        }
        Ok(())
    }
}
