//! A producer that reads files: which ones a pass takes, and the reading of each.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::{Stamp, archive, check_archive, content_digest};
use super::flow::{Flow, Loaded};
use super::ledger::is_same_path;
use super::outputs::check_apart;
use super::stage::unfaulted;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Event;
use crate::engine::codes::SCAN;
use crate::engine::parcel::{Origin, Parcel, Part, Records};
use crate::plan::FileSource;
use crate::record::{Block, Heading, Pace, read_file};

pub(super) struct FileReader<'a> {
    branch: usize,
    pub source: &'a FileSource,
    /// What is left of SkipRows for the files to come.
    rows_to_skip: u64,
    heading: Heading,
    /// The files that an earlier run read, and that this one must find as they were.
    to_verify: Vec<usize>,
    /// The files that an earlier pass dealt with and left in place.
    seen: HashMap<PathBuf, Stamp>,
}

/// A file to read, and its place in the ledger if it has one.
pub(super) struct Listed {
    path: PathBuf,
    known: Option<usize>,
}

impl<'a> FileReader<'a> {
    pub fn new(flow: &Flow<'_, '_>, branch: usize, source: &'a FileSource) -> Self {
        let skipped: u64 = flow.ledger.inherited(branch).map(|(_, input)| input.skipped_rows).sum();
        // Where files come and go, a finished one is known by its content and need not be there.
        let comes_and_goes = source.archive.is_some() || source.vigil.is_some();
        let to_verify =
            flow.ledger.inherited(branch).filter(|(_, input)| !(comes_and_goes && input.complete));
        let to_verify = to_verify.map(|(place, _)| place).collect();
        Self {
            branch,
            source,
            rows_to_skip: source.skip_rows.saturating_sub(skipped),
            heading: Heading::of(source.skip_rows),
            to_verify,
            seen: HashMap::new(),
        }
    }

    fn is_scan(&self) -> bool {
        self.source.files.has_wildcard()
            || self.source.archive.is_some()
            || self.source.vigil.is_some()
    }

    /// The files of one pass. Those that an earlier run began come first.
    pub fn list(&mut self, flow: &Flow<'_, '_>) -> Result<Vec<Listed>> {
        let selection = &self.source.files;
        let may_be_absent = self.source.vigil.is_some()
            || self.source.archive.is_some() && flow.ledger.inherited(self.branch).next().is_some();
        let is_absent = may_be_absent && !selection.has_wildcard() && !selection.path().exists();
        let is_archived =
            |path: &Path| self.source.archive.is_some() && flow.ledger.has_completed(path);
        let mut paths = if is_absent { Vec::new() } else { selection.list(is_archived)? };
        paths
            .retain(|path| self.seen.get(path).is_none_or(|stamp| Stamp::of(path) != Some(*stamp)));
        paths.iter().try_for_each(|path| check_apart(&flow.written_files, path, "its input"))?;
        paths.iter().try_for_each(|path| check_archive(self.source, path))?;

        let mut listed = Vec::new();
        for known in std::mem::take(&mut self.to_verify) {
            let input = &flow.ledger.inputs[known];
            let found = paths
                .iter()
                .position(|path| !self.is_scan() || is_same_path(path, input.path.as_ref()));
            match found {
                Some(found) => {
                    listed.push(Listed { path: paths.remove(found), known: Some(known) })
                }
                None if self.is_scan() && input.complete => {}
                None => return Err(flow.ledger.changed(known)),
            }
        }
        paths.truncate(
            self.source.max_files.filter(|_| self.source.vigil.is_some()).unwrap_or(usize::MAX),
        );
        listed.extend(paths.into_iter().map(|path| Listed { path, known: None }));
        Ok(listed)
    }

    pub fn read(&mut self, flow: &mut Flow<'_, '_>, files: Vec<Listed>) -> Result<()> {
        let sizes = files.iter().map(|file| {
            file.path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len())
        });
        let sizes: Vec<Option<u64>> = sizes.collect();
        let (total_bytes, mut bytes_before) = (sizes.iter().copied().sum(), 0);
        for (Listed { path, known }, size) in files.into_iter().zip(sizes) {
            if flow.producers.allowance(self.branch) == 0 {
                break;
            }
            let stamp = Stamp::of(&path).filter(|_| self.is_scan());
            let content = stamp.map(|_| content_digest(flow.context, &path)).transpose()?;
            self.seen.extend(stamp.map(|stamp| (path.clone(), stamp)));
            let name = path.display().to_string();
            match stamp.zip(content) {
                Some((stamp, content))
                    if known.is_none() && flow.ledger.has_scanned(self.branch, &name, content) =>
                {
                    self.pass_over(flow, &path, stamp)?;
                }
                _ => {
                    let cursor = flow.ledger.open(known, self.branch, name, content);
                    self.read_one(flow, &path, cursor, stamp, (bytes_before, total_bytes))?;
                }
            }
            bytes_before += size.unwrap_or(0);
        }
        Ok(())
    }

    fn pass_over(&self, flow: &mut Flow<'_, '_>, path: &Path, stamp: Stamp) -> Result<()> {
        if self.source.archive.is_none() {
            return Ok(());
        }
        let message = format!(
            "{} has the name and the content of a file that this job has loaded, so it is only archived",
            path.display()
        );
        flow.context.tell(Event::Diagnostic(&Diagnostic::warning(&SCAN, message)));
        if flow.commits_as_it_goes {
            flow.journal.state.warned |= archive(flow.context, self.source, path, stamp)?;
        } else {
            flow.loaded.push(Loaded { branch: self.branch, path: path.to_owned(), stamp });
        }
        Ok(())
    }

    fn read_one(
        &mut self,
        flow: &mut Flow<'_, '_>,
        path: &Path,
        mut cursor: super::ledger::Cursor,
        stamp: Option<Stamp>,
        (bytes_before, total_bytes): (u64, Option<u64>),
    ) -> Result<()> {
        let (stage, connections, input) = (flow.stage, flow.connections()?, cursor.input);
        let (branch, oracle) = (&stage.transfer.branches[self.branch], &connections.oracle);
        let name = flow.ledger.inputs[input].path.clone();
        flow.context.tell(Event::FileStarted { operator: &branch.operator, path });
        flow.producers.reports[self.branch].files.push(name.clone());

        let skipped_before = std::mem::take(&mut flow.ledger.inputs[input].skipped_rows);
        let mut rows_to_skip = if self.source.skip_rows_every_file {
            self.source.skip_rows
        } else {
            self.rows_to_skip + skipped_before
        };
        let in_order = stage.acquires_in_order();
        let prepare = |block: &Block| {
            let prepared = stage.select(branch, &unfaulted(&block.columns), block.len());
            if in_order {
                Ok(prepared)
            } else {
                stage.acquire(prepared, block.len(), block.memory(), oracle)
            }
        };
        let (mut origin, mut complete) = (None, true);
        let pace = Pace::new(flow.context.threads());
        read_file(
            path,
            &self.source.read,
            &mut rows_to_skip,
            &pace,
            prepare,
            |block, prepared| {
                let prepared = if in_order {
                    stage.acquire(prepared?, block.len(), block.memory(), oracle)
                } else {
                    prepared
                }?;
                flow.ledger.inputs[input].skipped_rows += block.skipped_rows;
                self.heading.gather(&block);
                self.note(flow, &block);
                let bytes = bytes_before + block.bytes_read;
                let origin = match origin.take().filter(|origin: &Arc<Origin>| {
                    origin.framing == block.framing() && block.skipped_rows == 0
                }) {
                    Some(same) => origin.insert(same),
                    None => origin.insert(Arc::new(Origin {
                        branch: self.branch,
                        file: Some(name.clone()),
                        framing: block.framing(),
                        heading: self.heading.clone(),
                    })),
                };
                let is_silent = block.len() == 0 && total_bytes.is_none();
                let part = Part::whole(Parcel {
                    origin: Arc::clone(origin),
                    records: Records::File(block),
                    prepared,
                });
                complete = flow.deliver(&mut cursor, part)?;
                flow.context.tell(Event::Progress {
                    records: flow.producers.taken,
                    bytes,
                    total_bytes,
                });
                if is_silent {
                    flow.commit_waiting()?;
                }
                Ok(if complete { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            },
        )?;
        self.rows_to_skip = rows_to_skip;
        if stamp.is_some() && Stamp::of(path) != stamp {
            return Err(Diagnostic::error(&SCAN, format!("{name} changed or vanished while it was being read"))
                .help("have the sender write under another name and rename the file when it is whole; then run the job again"));
        }
        let loaded = stamp.filter(|_| complete).map(|stamp| Loaded {
            branch: self.branch,
            path: path.to_owned(),
            stamp,
        });
        flow.end_input(&cursor, complete, loaded)
    }

    fn note(&self, flow: &mut Flow<'_, '_>, block: &Block) {
        block.warnings.iter().for_each(|warning| flow.context.tell(Event::Diagnostic(warning)));
        let report = &mut flow.producers.reports[self.branch];
        report.skipped_rows += block.skipped_rows;
        report.blank_lines += block.blank_lines;
        for (field, alteration, count) in &block.alterations {
            flow.producers.count_altered(
                self.branch,
                &self.source.read.fields[*field].name,
                *alteration,
                *count,
            );
        }
    }
}
