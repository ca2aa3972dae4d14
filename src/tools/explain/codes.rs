//! The diagnostics of the command line.

crate::diagnostic::codes! {
    /// Standard output, or a file that an option names, cannot be written.
    ///
    /// Check that the folder exists, that you may write to it, and that the disk has room.
    CANNOT_WRITE = "cannot-write-output";
    /// The command line of tbuild, tdload or twbrmcp is wrong, and nothing ran.
    ///
    /// `--help` lists the flags. A stray word is named by its place, since it may be part of a password.
    BAD_FLAG = "bad-flag";
    /// `jobs forget` names a job that the database does not list as unfinished.
    ///
    /// A job that ends leaves nothing to forget. `pintail jobs` lists the others.
    UNKNOWN_JOB = "unknown-job";
    /// `errors --replay` finds no rejects, or rejects that must go different ways.
    ///
    /// One file goes through one set of statements. `--part` chooses the rejects of one such set.
    REPLAY_CHOICE = "replay-choice";
    /// The file that `--report` or `--export` names is one that the command reads or writes.
    ///
    /// Writing it would destroy the database, the script or the data, so choose another name.
    OUTPUT_IS_INPUT = "output-is-input";
}
