//! Lints many files, on every core.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::rules::shared_log_table::{self, LogTable};
use super::{Options, Readiness, Saved, check, fix, sift};
use crate::diagnostic::{Diagnostic, Result, SourceId, SourceMap};
use crate::language::tpt::script;
use crate::sql::catalog::Catalog;
use crate::storage::Database;
use crate::storage::tables::LiveCatalog;

/// Room for the deepest tree that the parsers let through.
const STACK_SIZE: usize = 256 << 20;

/// What is kept of a file once it is checked.
#[derive(Debug, Default)]
pub struct Report {
    pub name: String,
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    pub readiness: Readiness,
    /// The fixes that were made.
    pub fixed: usize,
    /// The fixes that `--fix` would make.
    pub fixable: usize,
    source: SourceId,
    log_tables: Vec<LogTable>,
}

#[derive(Debug, serde::Serialize)]
pub struct Totals {
    pub errors: usize,
    pub warnings: usize,
    pub fixed: usize,
    pub fixable: usize,
}

impl Totals {
    pub fn of(reports: &[Report]) -> Self {
        let diagnostics = || reports.iter().flat_map(|report| &report.diagnostics);
        let errors = diagnostics().filter(|diagnostic| diagnostic.is_error()).count();
        Self {
            errors,
            warnings: diagnostics().count() - errors,
            fixed: reports.iter().map(|report| report.fixed).sum(),
            fixable: reports.iter().map(|report| report.fixable).sum(),
        }
    }
}

/// One report for each path, in their order. With `mend`, safe fixes are written first.
pub fn check_files(
    paths: &[PathBuf],
    options: &Options,
    database: Option<&Database>,
    mend: bool,
    threads: Option<usize>,
) -> Result<Vec<Report>> {
    let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let next = AtomicUsize::new(0);
    let work = |connection: Option<Database>| {
        let live = connection.as_ref().map(LiveCatalog::new);
        let catalog = live.as_ref().map(|live| live as &dyn Catalog);
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(path) = paths.get(index) else { return done };
            done.push((index, check_file(path, options, catalog, mend)));
        }
    };
    let mut numbered = thread::scope(|scope| {
        let mut workers = Vec::new();
        for _ in 0..threads.unwrap_or_else(cores).min(paths.len()) {
            let connection = database.map(Database::another_connection).transpose()?;
            let worker = thread::Builder::new().stack_size(STACK_SIZE);
            workers.push(
                worker.spawn_scoped(scope, || work(connection)).map_err(Diagnostic::internal)?,
            );
        }
        let mut numbered = Vec::new();
        for worker in workers {
            numbered.extend(worker.join().map_err(|_| Diagnostic::internal("a check failed"))?);
        }
        Ok::<_, Diagnostic>(numbered)
    })?;
    numbered.sort_by_key(|(index, _)| *index);
    let mut reports: Vec<Report> = numbered.into_iter().map(|(_, report)| report).collect();
    add_shared_log_tables(&mut reports, options);
    drop_repeats(&mut reports);
    Ok(reports)
}

fn check_file(path: &Path, options: &Options, catalog: Option<&dyn Catalog>, mend: bool) -> Report {
    let name = path.display().to_string();
    let mending = if mend { mend_file(path, &name, options, catalog) } else { Ok(0) };
    let text = match script::read_text(path, encoding_rs::UTF_8) {
        Ok(text) => text,
        Err(problem) => {
            let diagnostics = vec![problem];
            let readiness = Readiness::of(&diagnostics);
            return Report { name, diagnostics, readiness, ..Report::default() };
        }
    };
    let mut checked = check(&name, &text, options, catalog);
    checked.diagnostics.extend(mending.clone().err());
    Report {
        name,
        fixed: mending.unwrap_or(0),
        fixable: fix::safe_fixes(&checked).len(),
        log_tables: checked.log_tables,
        sources: checked.sources,
        source: checked.source,
        diagnostics: checked.diagnostics,
        readiness: checked.readiness,
    }
}

fn mend_file(
    path: &Path,
    name: &str,
    options: &Options,
    catalog: Option<&dyn Catalog>,
) -> Result<usize> {
    let saved = Saved::read(path)?;
    let (text, count) = fix::fixed(name, &saved.text, options, catalog);
    if count > 0 {
        saved.replace(&text)?;
    }
    Ok(count)
}

fn add_shared_log_tables(reports: &mut [Report], options: &Options) {
    let scripts = reports.iter().map(|report| (report.name.as_str(), &report.log_tables[..]));
    for (index, warning) in shared_log_table::among(&scripts.collect::<Vec<_>>()) {
        let report = &mut reports[index];
        report.diagnostics.extend(sift(&report.sources, vec![warning], &options.levels));
    }
}

/// A mistake in a variables file or an included file is told once, however many scripts read it.
fn drop_repeats(reports: &mut [Report]) {
    let mut seen = HashSet::new();
    for Report { sources, source, diagnostics, .. } in reports {
        diagnostics.retain(|diagnostic| match diagnostic.labels.first() {
            Some(label) if label.span.source != *source => {
                let file = sources.name(label.span.source).to_owned();
                seen.insert((file, label.span.range(), diagnostic.message.clone()))
            }
            _ => true,
        });
    }
}
