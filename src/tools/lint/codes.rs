//! What can go wrong with linting itself.

use crate::diagnostic::{Code, Diagnostic, closest, codes};

codes! {
    /// An option or a `pintail: allow` comment names a code that does not exist.
    ///
    /// `pintail explain` lists them all.
    UNKNOWN_CODE = "unknown-code";
    /// `lint --fix` or `fmt` could not replace a script, which is left as it was.
    ///
    /// The new text is written beside the old file and then moved over it, so both the file and
    /// its folder must be writable.
    UNWRITABLE_SCRIPT = "unwritable-script";
}

pub fn unknown_code<'a>(name: &str, known: impl IntoIterator<Item = &'a Code>) -> Diagnostic {
    let help = match closest(name, known.into_iter().map(|code| code.name)) {
        Some(meant) => format!("did you mean {meant}?"),
        None => "`pintail explain` lists the codes".into(),
    };
    Diagnostic::error(&UNKNOWN_CODE, format!("there is no code `{name}`")).help(help)
}
