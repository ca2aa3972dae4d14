//! What can be wrong with a BTEQ script, its SQL aside.

crate::diagnostic::codes! {
    /// A BTEQ command is malformed, so the script stopped there with status 8.
    ///
    /// The requests before it have run. A command starts with a dot and ends with its line.
    BAD_COMMAND = "bteq-command";
    /// The script ended while .GOTO was looking for its label, so the rest of it did not run.
    ///
    /// BTEQ only jumps forward. Put `.LABEL name` after the jump.
    MISSING_LABEL = "bteq-missing-label";
    /// The script logged off or ended between BT and ET, so the transaction was undone.
    OPEN_TRANSACTION = "bteq-open-transaction";
}
