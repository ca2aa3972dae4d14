//! `--allow` and `--deny`.

use crate::diagnostic::{Code, Diagnostic, Severity};

/// A code by name beats `warnings`, and otherwise deny beats allow.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    /// Every code there is, against which the names in comments are checked. Empty to skip that.
    pub known: Vec<&'static Code>,
    pub allowed: Vec<&'static Code>,
    pub denied: Vec<&'static Code>,
    pub allow_warnings: bool,
    pub deny_warnings: bool,
}

impl Levels {
    /// Raises what is denied to an error. False if the diagnostic is allowed.
    pub(super) fn apply(&self, diagnostic: &mut Diagnostic) -> bool {
        let names = |codes: &[&Code]| codes.iter().any(|code| code.name == diagnostic.code.name);
        let denied = names(&self.denied);
        if names(&self.allowed) && !denied {
            return false;
        }
        if denied || self.deny_warnings {
            diagnostic.severity = Severity::Error;
        }
        diagnostic.is_error() || !self.allow_warnings
    }
}
