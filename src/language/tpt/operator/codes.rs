//! What can be wrong with an attribute.

use crate::diagnostic::codes;

codes! {
    /// The operator has no attribute of this name, so the value has no effect.
    ///
    /// TPT ignores such an attribute without a word. It is usually a misspelling, or was copied
    /// from another kind of operator.
    UNKNOWN_ATTRIBUTE = "unknown-attribute";
    /// The attribute does not take this value, or does not go with another attribute.
    BAD_ATTRIBUTE = "bad-attribute";
    /// The operator cannot work without this attribute.
    ///
    /// Give it in the operator's definition, in `ATTR (...)` where the operator is used, or, for
    /// a template, as a job variable.
    MISSING_ATTRIBUTE = "missing-attribute";
}
