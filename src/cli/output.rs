//! Standard output and standard error. Results go to the first, all else to the second.
//!
//! A reader that goes away, as `head` does, is no failure: the command finishes its work in silence.

use std::borrow::Cow;
use std::fmt::Arguments;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;

use super::failure::{CommandResult, Failure};
use pintail::explain::{CANNOT_WRITE, OUTPUT_IS_INPUT};
use pintail::files::would_destroy;
use pintail::{Diagnostic, Location};

/// `println!` that never panics.
macro_rules! say {
    () => { $crate::cli::output::write(b"\n") };
    ($($format:tt)+) => {
        $crate::cli::output::write((format!($($format)+) + "\n").as_bytes())
    };
}

/// `eprintln!` that never panics.
macro_rules! note {
    ($($format:tt)+) => { $crate::cli::output::write_note(format_args!($($format)+)) };
}

static FIRST_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Writes to standard output.
pub fn write(bytes: &[u8]) {
    if FIRST_FAILURE.get().is_none()
        && let Err(error) = io::stdout().write_all(bytes)
    {
        FIRST_FAILURE.get_or_init(|| error);
    }
}

/// `write` as a writer.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes an object whose one field is the list `name`.
pub fn json(name: &str, items: &[impl serde::Serialize]) {
    let object = std::collections::BTreeMap::from([(name, items)]);
    say!("{}", serde_json::to_string_pretty(&object).unwrap_or_default());
}

pub fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

pub fn write_note(line: Arguments<'_>) {
    // Standard error is where this failure would be reported.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Fails if a result was lost, as on a full disk.
pub(super) fn finish() -> CommandResult<()> {
    let flushed = io::stdout().flush().err();
    match FIRST_FAILURE.get().or(flushed.as_ref()) {
        Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(cannot_write("standard output", error).into())
        }
        _ => Ok(()),
    }
}

pub fn cannot_write(what: impl std::fmt::Display, error: &io::Error) -> Diagnostic {
    Diagnostic::error(&CANNOT_WRITE, format!("cannot write {what}: {error}"))
        .help("check that the folder exists, that you may write to it, and that the disk has room")
}

/// Refuses to let `output` replace one of `inputs`, the database or one of its side files.
pub fn protect<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    database: &Location,
    output: &Path,
) -> CommandResult<()> {
    if would_destroy(inputs, database, output) { Err(in_use(output)) } else { Ok(()) }
}

/// The refusal to write a file that the command uses in another way.
pub fn in_use(output: &Path) -> Failure {
    let message =
        format!("writing {} would destroy a file that the command uses", output.display());
    let help = "choose another name, which no FileName or wildcard of the job matches";
    Failure::mistake(Diagnostic::error(&OUTPUT_IS_INPUT, message).help(help))
}

/// Whether a terminal would act on `letter` instead of showing it.
pub fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A user's text on one line, with its control characters spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_control(letter) { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown.into()
}

/// Like `printable`, but tabs stay, since wrappers split on them.
pub fn printable_with_tabs(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    text.split('\t').map(printable).collect::<Vec<_>>().join("\t").into()
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 row`, `2,000 rows`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// The columns that a line of results may take: those of the terminal, or else 100.
pub fn width() -> usize {
    console::Term::stdout().size_checked().map_or(100, |(_, columns)| columns.into())
}

/// `text` after `lead`, in lines that fit. Each later line starts under the first word.
pub fn hanging(lead: &str, text: &str) -> String {
    let indent = " ".repeat(console::measure_text_width(lead));
    let options = textwrap::Options::new(width())
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text), options)
}

/// `word` as a shell needs it, for a command that the user may paste.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./:".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", printable(word).replace('\'', r"'\''")).into()
}
