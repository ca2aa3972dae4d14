//! How much each of Teradata's errors weighs in the exit status.

use crate::diagnostic::number;
use std::collections::HashMap;

/// Of the errors that Pintail raises, those that BTEQ does not count as a user error.
const DEFAULTS: &[(u16, i64)] = &[
    (number::INDEX_EXISTS, 4),
    (number::TABLE_EXISTS, 4),
    (number::VIEW_EXISTS, 4),
    (number::NO_ACCESS, 12),
    (number::NO_SUCH_DATABASE, 12),
];
const USER_ERROR: i64 = 8;

/// One part of .SET ERRORLEVEL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Setting {
    Codes(Vec<u16>, i64),
    /// For the errors that have no severity of their own.
    Unknown(i64),
    /// With OFF, no error has any.
    Enabled(bool),
}

pub(super) struct Severities {
    by_code: HashMap<u16, i64>,
    unknown: i64,
    enabled: bool,
}

impl Default for Severities {
    fn default() -> Self {
        Self { by_code: DEFAULTS.iter().copied().collect(), unknown: USER_ERROR, enabled: true }
    }
}

impl Severities {
    pub fn set(&mut self, setting: Setting) {
        match setting {
            Setting::Codes(codes, severity) => {
                self.by_code.extend(codes.into_iter().map(|code| (code, severity)));
            }
            Setting::Unknown(severity) => self.unknown = severity,
            Setting::Enabled(enabled) => self.enabled = enabled,
        }
    }

    pub fn of(&self, code: u16) -> i64 {
        if self.enabled { self.by_code.get(&code).copied().unwrap_or(self.unknown) } else { 0 }
    }
}
