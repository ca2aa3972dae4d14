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
    /// The script uses `@name`, and no `-u`, `-v` or SET gives it a value.
    ///
    /// As the whole value of an attribute it leaves the attribute unset, with a warning. Anywhere
    /// else it stops `run` and `plan`. `lint` warns, and skips the checks that need the value.
    UNDEFINED_VARIABLE = "undefined-variable";
    /// Job variables, or included files, are defined in terms of each other.
    CIRCULAR = "circular-definition";
    /// A script, a variables file or a file that the script names cannot be read.
    ///
    /// A relative path starts at the working directory. INCLUDE also looks beside the file that
    /// includes.
    UNREADABLE_SCRIPT = "unreadable-script";
    /// The script is not text in UTF-8, or in UTF-16 with a byte order mark.
    ///
    /// Other bytes do no harm in comments and descriptions. Elsewhere they would change the job.
    SCRIPT_ENCODING = "script-encoding";
    /// The script is past a limit on its size, its INCLUDEs or the expansion of its variables.
    ///
    /// The limits are far above real use; `docs/language.md` lists them.
    SCRIPT_TOO_LARGE = "script-too-large";
    /// A schema column's type is unknown, or its length or precision is out of range.
    BAD_COLUMN_TYPE = "bad-column-type";
}
