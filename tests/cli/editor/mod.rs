//! `pintail fmt`, `pintail lsp`, and the files that editors and hooks read.

mod client;
mod completion;
mod format;
mod format_files;
mod highlighting;
mod server;

/// A script with every construct of the language, laid out carelessly.
const UNTIDY: &str = include_str!("untidy.tpt");
