//! The records of a file, as the values for which a query runs.

use std::ops::ControlFlow;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::RECORD_FAILED;
use crate::engine::reject::Mark;
use crate::engine::transfer::preparer::{Preparer, unfaulted};
use crate::plan::{BadRecords, BoundInput, Branch};
use crate::record::{Block, Pace, read_file};
use crate::value::Value;

/// Returns the bad records that it passed over.
pub(super) fn for_each(
    preparer: Preparer<'_>,
    branch: &Branch,
    mut run: impl FnMut(&[Value<'_>]) -> Result<()>,
) -> Result<Vec<Diagnostic>> {
    let BoundInput::Files(source) = &branch.source else {
        return Err(Diagnostic::internal("a query's values come from no file"));
    };
    let (mut rows_to_skip, last) = (source.skip_rows, source.last_record.unwrap_or(u64::MAX));
    let select = |block: &Block| preparer.select(branch, &unfaulted(&block.columns), block.len());
    let (path, mut skipped) = (source.files.path(), Vec::new());
    read_file(&path, &source.read, &mut rows_to_skip, &Pace::new(1), select, |block, prepared| {
        for bad in block.bad.iter().filter(|bad| bad.line <= last) {
            match source.bad_records {
                BadRecords::Skipped => skipped.push(block.diagnose(bad)),
                _ => return Err(block.diagnose(bad)),
            }
        }
        for record in 0..block.len() as u32 {
            let line = block.line(record as usize);
            if line > last {
                return Ok(ControlFlow::Break(()));
            } else if let Some((_, cause, _)) = prepared.fatal.first().filter(|it| it.0 == record) {
                let message =
                    format!("{}, line {line}: {}", path.display(), Mark::in_sql(*cause).reason);
                return Err(Diagnostic::error(&RECORD_FAILED, message).help("mend the record"));
            }
            run(&prepared.fields.iter().map(|field| field.get(record)).collect::<Vec<_>>())?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(skipped)
}
