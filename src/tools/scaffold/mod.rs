//! Writes a job for a delimited file: `pintail new`.

mod codes;
mod dialect;
mod doubts;
mod evidence;
mod feed;
mod job;
mod kind;
mod layout;
mod names;
mod profile;
mod remark;
mod statements;

use std::path::PathBuf;

pub use codes::CODES;

use crate::diagnostic::{Diagnostic, Result, SourceMap};
use crate::record::Encoding;
use crate::tools::editor;

/// What the user asked for. What is None is judged from the file.
#[derive(Clone, Debug)]
pub struct Request {
    pub file: PathBuf,
    pub table: String,
    pub key: Vec<String>,
    pub operation: Option<String>,
    pub newer: Option<String>,
    pub delimiter: Option<String>,
    pub header: Option<bool>,
    pub encoding: Encoding,
}

/// A job that creates the table and loads the file.
pub struct Scaffold {
    pub script: String,
    /// The assumptions that the user should check first.
    pub doubts: Vec<Diagnostic>,
}

pub fn job(request: &Request) -> Result<Scaffold> {
    let table = &names::Table::new(&request.table)?;
    let layout = &layout::of(request)?;
    let profile = &profile::of(request, layout)?;
    let feed = &feed::Feed::new(request, profile)?;
    let doubts = doubts::all(layout, profile, feed);
    let mut sources = SourceMap::default();
    let source = sources.add("", job::Job { request, table, layout, profile, feed }.text());
    let script = editor::format(&mut sources, source)
        .map_err(|_| Diagnostic::internal("the new job does not parse"))?;
    Ok(Scaffold { script, doubts })
}
