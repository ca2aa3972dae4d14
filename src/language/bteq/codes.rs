//! What can be wrong with a BTEQ script, its SQL aside.

crate::diagnostic::codes! {
    /// A BTEQ command that steers the script or names a file is malformed.
    ///
    /// A script that is certain to reach it does not start. Any other stops there, with status 8.
    BAD_COMMAND = "bteq-command";
    /// BTEQ does not know this command, or does not take this setting here.
    ///
    /// As under BTEQ, the script goes on without it, and its return code is at least 8 unless
    /// .QUIT names another.
    IGNORED_COMMAND = "bteq-ignored-command";
    /// The script ends with text that is no statement and has no semicolon, which BTEQ never sends.
    TRAILING_TEXT = "bteq-trailing-text";
    /// No label of this name follows a .GOTO, so the jump skips the rest of the script.
    ///
    /// BTEQ only jumps forward. Put `.LABEL name` after the jump.
    MISSING_LABEL = "bteq-missing-label";
    /// The script logged off or ended before ET or COMMIT, so the transaction was undone.
    OPEN_TRANSACTION = "bteq-open-transaction";
}
