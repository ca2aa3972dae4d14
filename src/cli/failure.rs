//! How a command ends.

use pintail::{Diagnostic, Status};

/// A command returns `Ok` once it has said all there is to say, whatever the status.
pub type CommandResult<T = Status> = Result<T, Failure>;

/// The error that ends a command and has not been printed yet.
#[derive(Debug)]
pub struct Failure {
    pub status: Status,
    pub diagnostic: Box<Diagnostic>,
}

impl Failure {
    /// The script or an argument is wrong, and nothing has run.
    pub fn mistake(diagnostic: Diagnostic) -> Self {
        Self { status: Status::Mistake, diagnostic: Box::new(diagnostic) }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { status: Status::Failure, diagnostic: Box::new(diagnostic) }
    }
}
