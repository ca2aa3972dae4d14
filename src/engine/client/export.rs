//! The file that results go to. Each is added whole, once its request has succeeded.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::OVERWRITES_INPUT;
use crate::engine::context::Context;
use crate::plan::Export;
use crate::record::{Field, Format, ReportText, WriteOptions, Writer, Writing, is_same_file};
use crate::storage::belongs_to_database;
use crate::value::{Column, DataType};

/// How much of a report goes to the writer at once.
const BATCH_BYTES: usize = 1 << 20;

pub(super) struct ExportFile {
    pub target: Target,
    /// Keeps a pipe open from one result to the next.
    _pipe: Option<Writer>,
}

#[derive(Clone)]
pub(super) struct Target {
    /// For a report, each line of which is a record of one field.
    lines: WriteOptions,
    records: Format,
    pub limit: Option<u64>,
    writing: Writing,
}

impl ExportFile {
    /// The file is there from now on, whether or not a result follows.
    pub fn create(context: &mut Context<'_>, export: &Export) -> Result<Self> {
        let (path, dry_run) = (writable(context, &export.path)?, context.settings().dry_run);
        let mut lines =
            WriteOptions::plain(path.clone(), Format::Delimited, super::encoding(context));
        lines.append = !export.replaces;
        let writing = Writing { dry_run, cancel: Arc::clone(context.cancel()) };
        let (mut pipe, found) = (None, path.metadata().ok());
        if export.replaces || found.as_ref().is_none_or(|found| !found.is_file()) {
            let writer = Writer::create(&lines, &[line_field()], 1, writing.clone());
            let writer =
                writer.map_err(|it| it.help("name a file in a folder that you may write to"))?;
            match found.is_some_and(|found| !found.is_file()) {
                true => pipe = Some(writer),
                false => writer.finish()?.publish()?,
            }
        }
        if dry_run {
            context.unwritten.push(path);
        }
        let is_unicode = context.client.charset.is_some_and(|charset| charset.is_unicode());
        (lines.append, lines.byte_order_mark) = (true, export.marked && is_unicode);
        let target = Target { lines, records: export.records, limit: export.limit, writing };
        Ok(Self { target, _pipe: pipe })
    }
}

impl Target {
    pub fn write_report(&self, report: ReportText) -> Result<()> {
        let mut writer = None;
        let mut flush = |lines: Column| {
            if writer.is_none() {
                let writing = self.writing.clone();
                writer = Some(Writer::create(&self.lines, &[line_field()], 1, writing)?);
            }
            writer.iter_mut().zip([Arc::new(lines)]).try_for_each(|(it, lines)| it.write(&[lines]))
        };
        let (mut lines, mut bytes) = (Column::new(&DataType::TEXT), 0);
        report.write(&mut |line| {
            lines.push(&line.into());
            bytes += line.len() + 1;
            if bytes < BATCH_BYTES {
                return Ok(());
            }
            bytes = 0;
            flush(mem::replace(&mut lines, Column::new(&DataType::TEXT)))
        })?;
        if bytes > 0 {
            flush(lines)?;
        }
        writer.map_or(Ok(()), |writer| writer.finish()?.publish())
    }

    pub fn start_records(&self, fields: &[Field], indicators: bool) -> Result<Writer> {
        let format = self.records;
        let options =
            WriteOptions { format, indicators, byte_order_mark: false, ..self.lines.clone() };
        Writer::create(&options, fields, 1, self.writing.clone())
    }
}

fn line_field() -> Field {
    Field::new("line", DataType::TEXT.into())
}

/// Where `path` is on this machine, unless the job cannot do without the file that is there.
pub(super) fn writable(context: &Context<'_>, path: &Path) -> Result<PathBuf> {
    let (path, database) = (context.settings().map.resolve(path), context.settings().database());
    let role = if belongs_to_database(database, &path) {
        "part of the database"
    } else if context.options.scripts.first().is_some_and(|script| is_same_file(script, &path)) {
        "its script"
    } else {
        return Ok(path);
    };
    let message = format!("the job would write to {}, which is {role}", path.display());
    Err(Diagnostic::error(&OVERWRITES_INPUT, message).help("write to another name"))
}
