//! The diagnostics of types, formats and values.

use crate::diagnostic::codes;

codes! {
    /// A FORMAT phrase, or the FORMATIN or FORMATOUT of a VARDATE, cannot be read.
    ///
    /// Dates and times are built from YYYY, YY, MM, MMM, DD, HH, MI, SS and S(n), with B for a
    /// blank. Numbers are built from 9, Z, signs, `$`, `,` and `.`. Text takes X(n).
    INVALID_FORMAT = "invalid-format";
    /// A value is used where its type does not fit, and Teradata has no conversion for it.
    ///
    /// Check the order of the fields and columns, or convert the value with CAST.
    TYPE_MISMATCH = "type-mismatch";
    /// A function is given more or fewer arguments than it takes.
    ARGUMENT_COUNT = "argument-count";
    /// A value does not convert, does not fit its type, or is divided by zero.
    ///
    /// A load sets such a record aside in an error table. Anywhere else the statement fails;
    /// TRYCAST gives NULL instead.
    BAD_VALUE = "bad-value";
}
