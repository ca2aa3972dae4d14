//! What can be wrong with a BTEQ script, its SQL aside.

crate::diagnostic::codes! {
    /// A BTEQ command is malformed. A command starts with a dot and ends with its line.
    ///
    /// A script that is certain to reach it does not start. Any other stops there, with status 8.
    BAD_COMMAND = "bteq-command";
    /// No label of this name follows a .GOTO, so the jump skips the rest of the script.
    ///
    /// BTEQ only jumps forward. Put `.LABEL name` after the jump.
    MISSING_LABEL = "bteq-missing-label";
    /// The script logged off or ended between BT and ET, so the transaction was undone.
    OPEN_TRANSACTION = "bteq-open-transaction";
}
