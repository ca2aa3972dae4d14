//! The stable names of diagnostics.

/// A kind of diagnostic. Scripts name it in `--allow`, so a released name never changes.
#[derive(Debug, PartialEq, Eq)]
pub struct Code {
    pub name: &'static str,
    /// What `pintail explain` prints. Each line keeps the blank that followed its `///`.
    pub explanation: &'static str,
}

impl Code {
    /// The explanation as Markdown, with each paragraph on one line.
    pub fn text(&self) -> String {
        let paragraphs = self.explanation.split("\n\n");
        let joined =
            |paragraph: &str| paragraph.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        paragraphs.map(joined).collect::<Vec<_>>().join("\n\n")
    }

    /// The first paragraph.
    pub fn summary(&self) -> String {
        self.text().lines().next().unwrap_or_default().into()
    }
}

/// Declares codes from their doc comments, and `CODES`, which lists them for `pintail explain`.
macro_rules! codes {
    ($($(#[doc = $line:literal])+ $constant:ident = $name:literal;)+) => {
        $(
            pub static $constant: $crate::diagnostic::Code =
                $crate::diagnostic::Code { name: $name, explanation: concat!($($line, "\n"),+) };
        )+
        pub static CODES: &[&$crate::diagnostic::Code] = &[$(&$constant),+];
    };
}
pub(crate) use codes;

codes! {
    /// The script uses something that TPT or Teradata has and Pintail does not.
    ///
    /// `run` refuses the job before any step starts, unless a jump may lead past the place or only
    /// its tables show it. `lint` reports it as a warning.
    UNSUPPORTED = "unsupported";
    /// Pintail met a state that it did not expect. Nothing that was not committed is kept.
    INTERNAL = "internal";
    /// Parentheses, CASE expressions or operators are nested past the limit.
    ///
    /// The limit is far above what a person writes, so look for a fault in whatever generated the text.
    TOO_DEEP = "too-deep";
}
