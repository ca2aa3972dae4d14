//! Whether Pintail can run a script, and how many of a set it can.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Linted;
use crate::diagnostic::Diagnostic;
use crate::language::{UNDEFINED_VARIABLE, UNREADABLE_SCRIPT};
use crate::sql::syntax::UNFILLED_PLACEHOLDER;

/// Neither `--allow` nor `--deny` changes it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Readiness {
    pub errors: usize,
    /// What it uses and Pintail lacks.
    pub unsupported: BTreeSet<String>,
    /// Whether it needs variables, placeholders or included files that lint has not seen.
    pub partly_unknown: bool,
}

impl Readiness {
    pub(super) fn of(diagnostics: &[Diagnostic]) -> Self {
        let features = diagnostics.iter().filter_map(|it| it.feature.as_deref());
        let unknowns = [&UNDEFINED_VARIABLE, &UNREADABLE_SCRIPT, &UNFILLED_PLACEHOLDER];
        Self {
            errors: diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count(),
            unsupported: features.map(str::to_owned).collect(),
            partly_unknown: diagnostics.iter().any(|it| unknowns.contains(&it.code)),
        }
    }

    pub fn can_run(&self) -> bool {
        self.errors == 0 && self.unsupported.is_empty()
    }
}

/// The readiness report.
#[derive(Debug, Serialize)]
pub struct Survey<'a> {
    pub scripts: usize,
    pub can_run: usize,
    /// Those of `can_run` that were checked without some of their values.
    pub partly_unknown: usize,
    /// The variables and placeholders that have no value, those of most scripts first.
    pub undefined: Vec<&'a str>,
    pub with_errors: Vec<&'a str>,
    /// Most common first.
    pub blockers: Vec<Blocker<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Blocker<'a> {
    pub feature: &'a str,
    pub scripts: Vec<&'a str>,
}

impl<'a> Survey<'a> {
    pub fn of(reports: &'a [Linted]) -> Self {
        let mut features: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for report in reports {
            for feature in &report.readiness.unsupported {
                features.entry(feature).or_default().push(&report.name);
            }
        }
        let blockers = features.into_iter().map(|(feature, scripts)| Blocker { feature, scripts });
        let mut blockers: Vec<_> = blockers.collect();
        blockers.sort_by_key(|blocker| std::cmp::Reverse(blocker.scripts.len()));
        let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
        for name in reports.iter().flat_map(|report| &report.undefined) {
            *uses.entry(name).or_default() += 1;
        }
        let mut undefined: Vec<_> = uses.keys().copied().collect();
        undefined.sort_by_key(|name| std::cmp::Reverse(uses[name]));
        let ready = || reports.iter().filter(|report| report.readiness.can_run());
        let wrong = reports.iter().filter(|report| report.readiness.errors > 0);
        Self {
            scripts: reports.len(),
            can_run: ready().count(),
            partly_unknown: ready().filter(|report| report.readiness.partly_unknown).count(),
            with_errors: wrong.map(|report| report.name.as_str()).collect(),
            undefined,
            blockers,
        }
    }
}
