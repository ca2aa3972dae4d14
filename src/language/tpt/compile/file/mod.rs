//! What a DataConnector reads or writes, from its attributes.

mod dialect;
mod extensions;
mod sink;
mod source;

pub use sink::{check_writer, file_sink};
pub use source::{check_reader, file_source};

use crate::diagnostic::Result;
use crate::language::tpt::operator::Attributes;
use crate::record::Format;

fn format(attributes: &Attributes) -> Result<Format> {
    let choice = attributes.choice("Format");
    let named = Format::ALL.into_iter().find(|format| Some(format.name()) == choice);
    named.ok_or_else(|| attributes.missing("Format"))
}

/// False only in a partial step.
pub fn names_file(attributes: &Attributes) -> bool {
    ["FileName", "Format"].iter().all(|name| attributes.text(name).is_some())
}

fn file_name(attributes: &Attributes) -> Result<&str> {
    attributes.text("FileName").ok_or_else(|| attributes.missing("FileName"))
}

/// Whether none of `names` depends on something unseen, so that they can be judged together.
fn all_known(attributes: &Attributes, names: &[&str]) -> bool {
    !names.iter().any(|name| attributes.is_unknown(name))
}
