//! Why no job can be written, or why it may be the wrong one.

use crate::diagnostic::{Diagnostic, codes};

codes! {
    /// `pintail new` found no records in the file, or cannot read it twice because it is a pipe.
    NO_SAMPLE = "no-sample";
    /// An argument of `pintail new` does not fit the file.
    ///
    /// It names a column that the file lacks, or one whose values cannot play that part.
    BAD_REQUEST = "bad-request";
    /// The file can be read in several ways, and `pintail new` does not guess.
    ///
    /// The message names the option that decides.
    OPEN_QUESTION = "open-question";
    /// A column is text, although most of its values look like numbers or dates.
    ///
    /// The job stores them as they are written. `--type` gives the column another type.
    DOUBTFUL_COLUMN = "doubtful-column";
    /// The job from `pintail new` will set some records of its own sample aside.
    UNFIT_SAMPLE = "unfit-sample";
    /// A file differs from its table in a way that adding or widening a column cannot mend.
    ///
    /// It lacks one of the table's columns, or has values for which no wider type can be had.
    SCHEMA_DRIFT = "schema-drift";
}

pub(super) fn question(problem: impl Into<String>, options: impl Into<String>) -> Diagnostic {
    Diagnostic::error(&OPEN_QUESTION, problem).help(options)
}

/// The start of a value from the file, in quotes, with nothing in it that a terminal would obey.
pub(super) fn shown(value: &str) -> String {
    format!("{:?}", value.chars().take(60).collect::<String>())
}
