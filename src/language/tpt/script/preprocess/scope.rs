//! Which value a job variable has at each place in a script.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use super::Expander;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::SCRIPT_TOO_LARGE;
use crate::language::tpt::script::token::Token;
use crate::language::tpt::script::variables::Assignment;
use crate::language::tpt::script::{CIRCULAR, ast};

/// How many variables may be in the middle of expanding at once.
const DEPTH_LIMIT: usize = 100;

/// Names are in lower case.
#[derive(Default)]
pub struct Scope {
    given: IndexMap<String, Rc<Assignment>>,
    step: Option<HashMap<String, Rc<Assignment>>>,
    job: HashMap<String, Rc<Assignment>>,
    /// The first SET of each name, for uses that come before it.
    foreseen: HashMap<String, Rc<Assignment>>,
}

fn entry(assignment: Assignment) -> (String, Rc<Assignment>) {
    (assignment.name.text.to_lowercase(), Rc::new(assignment))
}

impl Scope {
    pub fn give(&mut self, assignments: Vec<Assignment>) {
        self.given.extend(assignments.into_iter().map(entry));
    }

    pub fn given(&self) -> Vec<Assignment> {
        self.given.values().map(|assignment| Assignment::clone(assignment)).collect()
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.given.contains_key(&name.to_lowercase())
    }

    pub fn foresee(&mut self, assignment: Assignment) {
        let (name, assignment) = entry(assignment);
        self.foreseen.entry(name).or_insert(assignment);
    }

    /// The value must be expanded already.
    pub fn set(&mut self, assignment: Assignment) {
        self.step.as_mut().unwrap_or(&mut self.job).extend([entry(assignment)]);
    }

    pub fn in_step(&self) -> bool {
        self.step.is_some()
    }

    pub fn enter_step(&mut self) {
        self.step = Some(HashMap::new());
    }

    pub fn leave_step(&mut self) {
        self.step = None;
    }

    /// The assignment in force, and whether its value is expanded.
    fn find(&self, name: &str) -> Option<(Rc<Assignment>, bool)> {
        let set = self.step.as_ref().and_then(|step| step.get(name)).or_else(|| self.job.get(name));
        let unexpanded = || self.given.get(name).or_else(|| self.foreseen.get(name));
        Some((set.or_else(unexpanded)?.clone(), set.is_some()))
    }
}

impl Expander<'_> {
    /// Adds the value of `variable` to `output`, or the variable itself if it has none.
    pub(super) fn substitute(
        &mut self,
        variable: &Token,
        resolving: &mut Vec<String>,
        output: &mut Vec<Token>,
    ) -> Result<()> {
        let name = variable.contents().to_lowercase();
        // `SET a = @a` only asks for a value from outside.
        let found = self.scope.find(&name);
        let found = found.filter(|(_, expanded)| *expanded || resolving.last() != Some(&name));
        self.uses.push(ast::VariableUse {
            name: variable.contents(),
            span: variable.origin,
            definition: found.as_ref().map(|(assignment, _)| assignment.name.span),
        });
        let Some((assignment, expanded)) = found else {
            output.push(Token { supplied: true, ..variable.clone() });
            return Ok(());
        };
        if !expanded && resolving.contains(&name) {
            let message = format!("job variable `{}` is defined by itself", variable.contents());
            return Err(Diagnostic::error(&CIRCULAR, message)
                .label(variable.span, "this leads back to its own definition")
                .help("give one of the variables in the circle a plain value"));
        }
        if resolving.len() >= DEPTH_LIMIT {
            let message = format!("job variables refer to each other over {DEPTH_LIMIT} deep");
            return Err(Diagnostic::error(&SCRIPT_TOO_LARGE, message)
                .label(variable.span, "the limit is reached here")
                .help("write the value out"));
        }

        let start = output.len();
        resolving.push(name);
        for token in &assignment.value {
            self.expand_token(token, resolving, output)?;
        }
        resolving.pop();
        for token in &mut output[start..] {
            token.span = variable.span;
            token.supplied = true;
        }
        Ok(())
    }
}
