//! What can go wrong with linting itself.

crate::diagnostic::codes! {
    /// `--allow`, `--deny`, `explain` or a `pintail: allow` comment names a code that does not exist.
    ///
    /// `pintail explain` lists them all.
    UNKNOWN_CODE = "unknown-code";
    /// `lint --fix` or `fmt` could not replace a script, which is left as it was.
    ///
    /// The new text is written beside the old file and then moved over it, so both the file and
    /// its folder must be writable.
    UNWRITABLE_SCRIPT = "unwritable-script";
}
