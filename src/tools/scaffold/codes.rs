//! Why no job can be written, or why it may be the wrong one.

use crate::diagnostic::codes;

codes! {
    /// `pintail new` found no records in the file, or cannot read it twice because it is a pipe.
    NO_SAMPLE = "no-sample";
    /// An argument of `pintail new` does not fit the file.
    ///
    /// It names a column that the file lacks, or one whose values cannot play that part.
    BAD_REQUEST = "bad-request";
    /// The values of a column do not settle its name, its type or its format.
    ///
    /// A comment in the job says what `pintail new` assumed.
    DOUBTFUL_COLUMN = "doubtful-column";
}
