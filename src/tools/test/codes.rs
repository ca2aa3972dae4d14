//! Why a test cannot run.

use crate::diagnostic::{Diagnostic, codes};

codes! {
    /// A `*.test.toml` file is wrong, and no test ran.
    ///
    /// It has an unknown key or a value of the wrong kind, names a fixture that is missing, or
    /// expects nothing and so could not fail.
    BAD_TEST = "bad-test";
    /// `pintail test` found no test, or none that its filter takes.
    ///
    /// That is no pass, since a mistyped path would keep a build green. `pintail test --new SCRIPT`
    /// writes a first test.
    NO_TESTS = "no-tests";
    /// A test's CSV file cannot be read, or does not fit its table.
    ///
    /// The first line names columns. Each value must fit its column's type as it is written: none
    /// is cut or rounded. An empty field is NULL, and `""` is empty text.
    BAD_FIXTURE = "bad-fixture";
    /// The folder of a test cannot be made, or its shell cannot be started.
    ///
    /// Each test runs in a copy of its `root` in TMPDIR, which needs room for it.
    CANNOT_TEST = "cannot-test";
}

pub(super) fn cannot(what: impl std::fmt::Display, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(&CANNOT_TEST, format!("cannot {what}: {error}"))
        .help("check the permissions, and that the disk has room")
}
