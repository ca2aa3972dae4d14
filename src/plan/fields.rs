//! Finds the fields of a record by name.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, Fix, closest, number};
use crate::sql::bind::codes::UNKNOWN_INPUT_FIELD;
use crate::sql::syntax::ast::Name;

/// Past this many, a list of fields is no help.
const MOST_LISTED: usize = 12;

pub struct FieldNames<'a> {
    written: Vec<&'a str>,
    folded: HashSet<String>,
}

impl<'a> FieldNames<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let written: Vec<&str> = names.into_iter().filter(|name| !name.is_empty()).collect();
        Self { folded: written.iter().map(|name| name.to_ascii_lowercase()).collect(), written }
    }

    pub fn count(&self) -> usize {
        self.written.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.folded.contains(&name.to_ascii_lowercase())
    }

    /// Whether `uses` need the names of a consumer's own schema, `declared`, in place of these.
    pub fn give_way_to(&self, declared: &FieldNames, uses: &[&Name]) -> bool {
        let covers = |names: &FieldNames| uses.iter().all(|name| names.has(&name.text));
        self.count() == declared.count() && !covers(self) && covers(declared)
    }

    /// An error for each of the first of `uses` that name no field.
    pub fn check<'n>(&self, uses: impl IntoIterator<Item = &'n Name>) -> Vec<Diagnostic> {
        let unknown = uses.into_iter().filter(|name| !self.has(&name.text));
        unknown.take(MOST_LISTED).map(|name| self.unknown(name)).collect()
    }

    fn unknown(&self, name: &Name) -> Diagnostic {
        let message = format!("the records have no field `{}`", name.text);
        let error = Diagnostic::error(&UNKNOWN_INPUT_FIELD, message)
            .database_code(number::NO_SUCH_PARAMETER)
            .label(name.span, "no such field");
        match closest(&name.text, self.written.iter().copied()) {
            Some(meant) => error.help(format!("did you mean `{meant}`?")).fix(Fix {
                title: format!("Change to {meant}"),
                edits: vec![(name.span, meant.into())],
                safe: false,
            }),
            None if self.written.is_empty() => {
                error.help("nothing is read here, so write the value itself")
            }
            None => error.help(format!("the fields are {}", self.listed())),
        }
    }

    pub fn listed(&self) -> String {
        let shown = self.written[..self.count().min(MOST_LISTED)].join(", ");
        match self.count().saturating_sub(MOST_LISTED) {
            0 => shown,
            more => format!("{shown} and {more} more"),
        }
    }
}
