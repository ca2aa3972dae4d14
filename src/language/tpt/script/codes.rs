//! What can be wrong with the text of a script.

use crate::diagnostic::codes;

codes! {
    /// The text does not follow the grammar of a job script.
    ///
    /// The label shows where reading stopped; the mistake is there or just before it.
    SYNTAX = "syntax";
    /// A `;` is missing before a closing parenthesis or the end of the file.
    ///
    /// Pintail reads the script as if it were there. TPT may not.
    MISSING_SEMICOLON = "missing-semicolon";
    /// A `,` is missing between two attributes of an operator.
    ///
    /// Pintail reads the script as if it were there. TPT may not.
    MISSING_COMMA = "missing-comma";
    /// A variables file, or the argument of `-u`, is not a list of `name = value`.
    ///
    /// A value is a quoted string, a number, a bare word or a list in brackets. Commas between
    /// assignments are optional. A quote inside a string is written twice.
    BAD_VARIABLES = "bad-variables";
    /// Job variables, or included files, are defined in terms of each other.
    CIRCULAR = "circular-definition";
    /// A schema column's type is unknown, or its length or precision is out of range.
    BAD_COLUMN_TYPE = "bad-column-type";
}
