//! Whether the work that a restart skips would still read the same data.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::journal::cannot_restart;
use crate::diagnostic::Result;
use crate::record::{Change, FileVersion, Selection, is_same_file};
use crate::storage::state::expectations::{self, Expectation};
use crate::storage::state::steps::StoredStep;
use crate::storage::{Database, belongs_to_database};

/// Refuses to skip what now holds other data, which would then never be loaded.
///
/// `next` names the step at which the restart goes on, if one is left.
pub(super) fn check_inputs(
    context: &mut Context<'_>,
    job: &str,
    steps: &[StoredStep],
    next: Option<&str>,
) -> Result<()> {
    for (position, expectation) in expectations::list(&*context.database()?, job)? {
        let difference = difference(context, &expectation);
        context.check_signal()?;
        if let Some(difference) = difference? {
            let step = steps.iter().find(|step| step.position == position);
            let name = step.map(|step| step.state.name.as_str()).unwrap_or_default();
            let remedy = match next {
                Some(next) => format!(
                    "end the old run without that data, with `-s {next}` under run or tbuild; \
                     or give it up with `pintail jobs forget {job}`"
                ),
                None => format!("end the old run with `pintail jobs forget {job}`"),
            };
            return Err(cannot_restart(job, format!("step `{name}` {difference}"), &remedy));
        }
    }
    Ok(())
}

/// In words that follow the name of a step.
fn difference(context: &Context<'_>, expectation: &Expectation) -> Result<Option<String>> {
    Ok(match expectation {
        Expectation::File { path, version } => {
            let change = version.compare(path.as_ref(), context.cancel())?;
            matches!(change, Change::Altered | Change::Replaced)
                .then(|| format!("has read {path}, which now holds other data"))
        }
        Expectation::Pipe { path } => Path::new(path)
            .exists()
            .then(|| format!("has read the pipe {path}, which may now hold other data")),
        // A file that has only joined the others is left for the next run, which reads them all.
        Expectation::Listing { selection, files } => {
            let (now, read) = (listed(context, selection), files.iter().collect::<HashSet<_>>());
            let is_other_set =
                selection.file_list || files.iter().any(|it| !Path::new(it).exists());
            let unread = now.iter().find(|file| is_other_set && !read.contains(file));
            unread.map(|file| {
                format!(
                    "has read {}, which did not then stand for {file}",
                    selection.path().display()
                )
            })
        }
    })
}

fn listed(context: &Context<'_>, selection: &Selection) -> Vec<String> {
    let files = selection.peek(&|path| belongs_to_database(context.settings().database(), path));
    files.iter().map(|path| path.display().to_string()).collect()
}

/// What the job itself has written is no changed input. `written` is None after a command, which
/// may have written anything.
pub(super) fn accept_own_changes(
    context: &Context<'_>,
    database: &Database,
    job: &str,
    written: Option<&[PathBuf]>,
) -> Result<()> {
    let wrote =
        |test: &dyn Fn(&Path) -> bool| written.is_none_or(|it| it.iter().any(|path| test(path)));
    let stored = expectations::list(database, job)?;
    let mut renewed = stored.clone();
    for (_, expectation) in &mut renewed {
        match expectation {
            Expectation::File { path, version }
                if wrote(&|file| is_same_file(file, path.as_ref()))
                    && version.compare(path.as_ref(), context.cancel())? != Change::None =>
            {
                *version = FileVersion::of(path.as_ref(), context.cancel())?.unwrap_or(*version);
            }
            Expectation::Listing { selection, files } if wrote(&|file| selection.takes(file)) => {
                let now = listed(context, selection);
                // With no file left, the next to come must still count as another set.
                if !now.is_empty() {
                    *files = now;
                }
            }
            _ => {}
        }
    }
    if renewed == stored { Ok(()) } else { expectations::replace(database, job, &renewed) }
}
