//! Where records come from. A new kind of source is a [`Producer`] and an arm in [`for_branch`].

mod files;
mod parameters;
mod query;
mod scan;

use super::archive::Archive;
use super::pipeline::Pipeline;
use crate::diagnostic::Result;
use crate::engine::report::OperatorKind;
use crate::plan::{BadRecords, BoundInput, Branch, Vigil};
use crate::record::ErrorFileOptions;

/// Sends the records of one branch down the pipeline.
pub(super) trait Producer<'a> {
    fn profile(&self) -> Profile<'a>;

    /// Looks for the input of one pass, and changes nothing. Every producer does before any reads,
    /// so a missing file leaves no trace, and no query sees the step's own changes.
    fn find(&mut self, pipeline: &mut Pipeline<'a, '_>) -> Result<()>;

    /// Delivers what `find` found.
    fn read(&mut self, pipeline: &mut Pipeline<'a, '_>) -> Result<()>;
}

/// All that the rest of a transfer knows of a producer.
#[derive(Clone, Copy)]
pub(super) struct Profile<'a> {
    pub kind: OperatorKind,
    /// The most records that it may deliver, over all runs.
    pub limit: Option<u64>,
    pub bad_records: BadRecords,
    pub shows_bad: bool,
    pub error_file: Option<&'a ErrorFileOptions>,
    pub archive: Option<Archive<'a>>,
    /// Asks for further passes.
    pub vigil: Option<&'a Vigil>,
    /// Whether an error row is a warning, as under `--strict`.
    pub strict: bool,
}

impl Profile<'_> {
    fn of(kind: OperatorKind) -> Self {
        Self {
            kind,
            limit: None,
            bad_records: BadRecords::Filed,
            shows_bad: false,
            error_file: None,
            archive: None,
            vigil: None,
            strict: false,
        }
    }
}

/// `index` is the branch's place in its transfer.
pub(super) fn for_branch<'a>(index: usize, branch: &'a Branch) -> Box<dyn Producer<'a> + 'a> {
    match &branch.source {
        BoundInput::Files(source) => Box::new(files::FileProducer::new(index, branch, source)),
        BoundInput::Query(source) => Box::new(query::QueryProducer::new(index, branch, source)),
    }
}
