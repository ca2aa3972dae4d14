//! What can be wrong with a call of tdload.

crate::diagnostic::codes! {
    /// tdload needs exactly one source and exactly one target.
    ///
    /// The source is a file (-f), --SourceTable or --SelectStmt. The target is a table (-t) or
    /// --TargetFileName.
    UNCLEAR_MOVE = "tdload-source-or-target";
    /// tdload was given a `--Name value` that no operator reads, so nothing ran.
    UNREAD_OPTION = "tdload-unknown-option";
}
