//! Nests statements into the job and its steps.

use crate::diagnostic::{Diagnostic, Span};
use crate::language::tpt::script::build::TptStatement;
use crate::language::tpt::script::{SYNTAX, ast};

pub struct Outline {
    script: ast::Script,
    place: Place,
    /// The job has an APPLY outside any STEP.
    main_step: bool,
    /// After a mistake, a statement that seems out of place is more likely a sequel to it.
    after_mistake: bool,
    any_mistake: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    BeforeJob,
    InJob,
    InStep,
    /// The span is the parenthesis that closed it.
    AfterJob(Span),
}

fn misplaced(message: &str, span: Span, label: &str, help: &str) -> Option<Diagnostic> {
    Some(Diagnostic::error(&SYNTAX, message).label(span, label).help(help))
}

impl Outline {
    pub fn new(script: ast::Script) -> Self {
        let place = Place::BeforeJob;
        Self { script, place, main_step: false, after_mistake: false, any_mistake: false }
    }

    /// Notes text that could not be read, and so could hold any statement.
    pub fn lose_track(&mut self) {
        self.script.incomplete = true;
        self.after_mistake = true;
        self.any_mistake = true;
    }

    /// Returns what is wrong with the statement's place.
    pub fn add(&mut self, statement: Option<TptStatement>, clean: bool) -> Option<Diagnostic> {
        let Some(statement) = statement else {
            self.lose_track();
            return None;
        };
        let outside = self.enter_job(&statement);
        let problem = outside.or(self.place(statement));
        let excused = self.after_mistake || !clean || self.script.incomplete;
        self.after_mistake = !clean || problem.is_some();
        self.any_mistake |= self.after_mistake;
        problem.filter(|_| !excused)
    }

    fn enter_job(&mut self, statement: &TptStatement) -> Option<Diagnostic> {
        let heads_job =
            matches!(statement, TptStatement::CharacterSet(_) | TptStatement::JobHead(_));
        let help = "a script is one DEFINE JOB name ( ... ); with everything inside it";
        let problem = match self.place {
            Place::BeforeJob if heads_job || matches!(statement, TptStatement::Set(_)) => {
                return None;
            }
            Place::BeforeJob => {
                misplaced("expected DEFINE JOB", statement.span(), "before this", help)
            }
            Place::AfterJob(_) if self.any_mistake => None,
            Place::AfterJob(end) => misplaced(
                "expected the end of the file",
                statement.span(),
                "this is outside the job",
                help,
            )
            .map(|problem| problem.label(end, "the job ends here")),
            _ if heads_job => {
                return misplaced(
                    "this cannot stand inside the job",
                    statement.span(),
                    "here",
                    help,
                );
            }
            Place::InJob | Place::InStep => return None,
        };
        self.place = Place::InJob;
        problem
    }

    fn place(&mut self, statement: TptStatement) -> Option<Diagnostic> {
        let steps_before = self.script.steps.len();
        match statement {
            TptStatement::CharacterSet(name) => self.script.character_set = Some(name),
            TptStatement::JobHead(name) => {
                self.script.name.get_or_insert(name);
                self.place = Place::InJob;
            }
            TptStatement::Schema(schema) => self.definitions().schemas.push(schema),
            TptStatement::Operator(operator) => self.definitions().operators.push(operator),
            TptStatement::Set(set) => {
                self.definitions().sets.push(ast::Assignment { steps_before, ..set })
            }
            TptStatement::StepHead(name, span) => return self.open_step(name, span),
            TptStatement::Apply(apply) => return self.apply(apply),
            TptStatement::BlockEnd(span) => return self.close(span),
        }
        None
    }

    fn definitions(&mut self) -> &mut ast::Definitions {
        match self.script.steps.last_mut().filter(|_| self.place == Place::InStep) {
            Some(step) => &mut step.definitions,
            None => &mut self.script.definitions,
        }
    }

    fn open_step(&mut self, name: ast::Name, span: Span) -> Option<Diagnostic> {
        let problem = if self.place == Place::InStep {
            misplaced("expected `);` to close the step before", span, "before this", "add `);`")
        } else if std::mem::take(&mut self.main_step) {
            let help = "put the APPLY before it into a STEP too";
            misplaced("a job has either steps or one APPLY", span, "this follows an APPLY", help)
        } else {
            None
        };
        self.script.steps.push(ast::Step {
            name,
            definitions: Default::default(),
            apply: None,
            span,
        });
        self.place = Place::InStep;
        problem
    }

    fn apply(&mut self, apply: ast::Apply) -> Option<Diagnostic> {
        let open = self.script.steps.last_mut().filter(|_| self.place == Place::InStep);
        if let Some(step) = open.filter(|step| step.apply.is_none()) {
            step.span = step.span.to(apply.span);
            step.apply = Some(apply);
            return None;
        }
        let keyword =
            Span { end: apply.span.end.min(apply.span.start + "APPLY".len()), ..apply.span };
        let first = self.script.steps.is_empty();
        self.main_step |= first;
        let text = if first {
            "MAIN_STEP".into()
        } else {
            format!("STEP_{}", self.script.steps.len() + 1)
        };
        let name = ast::Name { text, span: keyword, ..ast::Name::default() };
        let span = apply.span;
        self.script.steps.push(ast::Step {
            name,
            definitions: Default::default(),
            apply: Some(apply),
            span,
        });
        let help = "give each APPLY a step of its own: STEP name ( APPLY ...; );";
        misplaced("expected STEP before another APPLY", keyword, "here", help).filter(|_| !first)
    }

    fn close(&mut self, span: Span) -> Option<Diagnostic> {
        let help = "add one, such as APPLY ('...') TO OPERATOR ($DDL);";
        let open = self.script.steps.last_mut().filter(|_| self.place == Place::InStep);
        if let Some(step) = open {
            step.span = step.span.to(span);
            self.place = Place::InJob;
            let problem = misplaced("expected APPLY", span, "the step ends without one", help);
            return problem.filter(|_| step.apply.is_none());
        }
        self.place = Place::AfterJob(span);
        let problem = misplaced("expected APPLY or STEP", span, "the job ends without one", help);
        problem.filter(|_| self.script.steps.is_empty() && !self.any_mistake)
    }

    pub fn finish(self, last: Span) -> (ast::Script, Option<Diagnostic>) {
        let problem = match self.place {
            Place::AfterJob(_) => None,
            Place::BeforeJob => {
                let help = "a script is one DEFINE JOB name ( ... );";
                misplaced("expected DEFINE JOB", last, "the file ends without one", help)
            }
            Place::InJob | Place::InStep => {
                let help = "each STEP ends with `);`, and so does the job";
                misplaced("expected `);` before the end of the file", last, "after this", help)
            }
        };
        (self.script, problem.filter(|_| !self.any_mistake))
    }
}
