//! The diagnostics of the command line.

crate::diagnostic::codes! {
    /// Standard output, or a file that an option names, cannot be written.
    ///
    /// Check that the folder exists, that you may write to it, and that the disk has room.
    CANNOT_WRITE = "cannot-write-output";
    /// The statements began a transaction with BT and never ended it, so its changes were undone.
    ///
    /// End the transaction with ET or COMMIT.
    UNENDED_TRANSACTION = "unended-transaction";
}
