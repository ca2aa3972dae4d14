//! Finds the label of each .GOTO, which may stand in any file that is open where it jumps.

use std::collections::HashMap;
use std::sync::Arc;

use super::codes::MISSING_LABEL;
use super::command::RunFile;
use super::compile::{Behind, Compiler};
use crate::diagnostic::{Diagnostic, SourceId, SourceMap};
use crate::environment::Settings;
use crate::language::Mode;
use crate::plan::{Deferred, Facts, Step, Work};

/// A step that has to do with labels. The files are those that are open there, the innermost last.
pub(super) enum Mark {
    Label(String),
    Goto(String, Vec<SourceId>),
    /// A file that is not read until it is reached.
    Run(RunFile, Box<Behind>),
}

/// The labels that follow a series of steps, by their names in upper case, each with the number of
/// steps in between.
pub(super) type Outside = HashMap<String, usize>;

#[derive(Debug)]
struct DeferredFile {
    file: RunFile,
    behind: Behind,
    outside: Outside,
    settings: Settings,
}

impl Deferred for DeferredFile {
    fn stand_ins(&self) -> usize {
        1
    }

    fn compile(
        &self,
        _: &Facts,
        sources: &mut SourceMap,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<Step> {
        let mut compiler = Compiler::new(sources, Mode::Run, &self.settings, warnings);
        compiler.behind.clone_from(&self.behind);
        compiler.include(&self.file);
        compiler.finish(&self.outside)
    }
}

pub(super) fn aim(step: &mut Step, over: usize) {
    if let Work::Jump(jump) = &mut step.work {
        jump.over = over;
    }
}

/// `marks` are in the order of their steps.
pub(super) fn link(
    steps: &mut [Step],
    marks: Vec<(usize, Mark)>,
    outside: &Outside,
    settings: &Settings,
    warnings: &mut Vec<Diagnostic>,
) {
    let count = steps.len();
    // From the end, so that the next label of each name and file is always at hand.
    let mut next: HashMap<String, HashMap<SourceId, usize>> = HashMap::new();
    let first_warning = warnings.len();
    for (position, mark) in marks.into_iter().rev() {
        let find = |label: &str, open: &[SourceId]| {
            let inside = open.iter().rev().find_map(|file| next.get(label)?.get(file).copied());
            inside.or_else(|| Some(count + outside.get(label)?))
        };
        let step = &mut steps[position];
        match mark {
            Mark::Label(label) => {
                next.entry(label.to_uppercase()).or_default().insert(step.span.source, position);
            }
            Mark::Goto(label, open) => {
                let found = find(&label.to_uppercase(), &open);
                aim(step, found.map_or(usize::MAX, |found| found - position - 1));
                if found.is_none() {
                    let message = format!("no `.LABEL {label}` follows this jump");
                    let warning = Diagnostic::warning(&MISSING_LABEL, message)
                        .label(step.span, "it skips the rest of the script")
                        .help("a jump goes only forward, and not into a file that .RUN names");
                    warnings.push(warning);
                }
            }
            Mark::Run(file, behind) => {
                let labels = next.keys().chain(outside.keys());
                let beyond = |label: &String| {
                    Some((label.clone(), find(label, &behind.open)? - position - 2))
                };
                let outside = labels.filter_map(beyond).collect();
                step.work = Work::Deferred(Arc::new(DeferredFile {
                    file,
                    behind: *behind,
                    outside,
                    settings: settings.clone(),
                }));
            }
        }
    }
    warnings[first_warning..].reverse();
}
