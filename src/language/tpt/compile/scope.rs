//! The definitions and the job variables that a step can see.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::codes::UNDEFINED_NAME;
use crate::diagnostic::{Diagnostic, Fix, closest};
use crate::language::tpt::script::ast::{self, Assignment, Name};

/// Definitions of one kind, by their names in lower case.
pub struct Names<'a, T> {
    defined: IndexMap<String, Vec<(&'a Name, T)>>,
    /// An undefined variable names one of them, so it could be any.
    open: bool,
}

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Self { defined: IndexMap::new(), open: false }
    }
}

impl<'a, T> Names<'a, T> {
    pub fn define(&mut self, name: &'a Name, definition: T) {
        self.open |= name.unknown;
        self.defined.entry(name.text.to_lowercase()).or_default().push((name, definition));
    }

    /// The latest definition with this spelling, or else the latest in another case.
    pub fn get(&self, name: &Name) -> Option<&T> {
        let alike = self.defined.get(&name.text.to_lowercase())?;
        let exact = alike.iter().rfind(|(defined, _)| defined.text == name.text);
        exact.or(alike.last()).map(|(_, definition)| definition)
    }

    /// The error for a `name` that is not among these or `built_in`, unless it may yet be.
    pub fn undefined(&self, kind: &str, name: &Name, built_in: &[&str]) -> Option<Diagnostic> {
        if self.open || name.unknown {
            return None;
        }
        let message = format!("no {kind} is named `{}`", name.text);
        let error = Diagnostic::error(&UNDEFINED_NAME, message).label(name.span, "not defined");
        // A bound on the candidates keeps a script with very many mistakes quick.
        let latest = self.defined.values().flatten().rev().take(50);
        let defined = latest.map(|(name, _)| name.text.as_str());
        Some(match closest(&name.text, defined.chain(built_in.iter().copied())) {
            Some(meant) => error.help(format!("did you mean `{meant}`?")).fix(Fix {
                title: format!("Change to {meant}"),
                edits: vec![(name.span, meant.into())],
                safe: false,
            }),
            None => error.help(format!("add a DEFINE {} for it", kind.to_uppercase())),
        })
    }
}

/// The job variables that templates read, by their names in lower case.
pub struct Variables<'a> {
    given: HashMap<String, &'a Assignment>,
    step: HashMap<String, &'a Assignment>,
    job: HashMap<String, Vec<&'a Assignment>>,
    step_index: usize,
}

fn entry(assignment: &Assignment) -> (String, &Assignment) {
    (assignment.name.text.to_lowercase(), assignment)
}

impl<'a> Variables<'a> {
    pub fn new(script: &'a ast::Script) -> Self {
        let mut job: HashMap<_, Vec<_>> = HashMap::new();
        for (name, assignment) in script.definitions.sets.iter().map(entry) {
            job.entry(name).or_default().push(assignment);
        }
        let given = script.given.iter().map(entry).collect();
        Self { given, step: HashMap::new(), job, step_index: 0 }
    }

    pub fn enter(&mut self, index: usize, step: &'a ast::Step) {
        self.step_index = index;
        self.step = step.definitions.sets.iter().map(entry).collect();
    }

    pub fn get(&self, name: &str) -> Option<&'a Assignment> {
        let name = name.to_lowercase();
        let set_in_job = || {
            let sets = self.job.get(&name)?;
            sets[..sets.partition_point(|set| set.steps_before <= self.step_index)].last()
        };
        self.given.get(&name).or_else(|| self.step.get(&name)).or_else(set_in_job).copied()
    }

    /// The value of a variable that holds one piece of text, which is not empty.
    pub fn text(&self, name: &str) -> Option<&'a ast::Text> {
        self.get(name)?.value.items.first().filter(|text| !text.value.as_str().trim().is_empty())
    }
}
