//! The value of `--max-rejects`.

use std::fmt;

use super::parse::Parsed;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RejectLimit {
    Count(u64),
    /// Of the records that were read.
    Percent(f64),
}

impl RejectLimit {
    pub(super) fn parse(text: &str) -> Parsed<Self> {
        let limit = match text.trim().strip_suffix('%') {
            Some(share) => {
                share.trim().parse().ok().filter(|it| (0.0..=100.0).contains(it)).map(Self::Percent)
            }
            None => text.trim().parse().ok().map(Self::Count),
        };
        limit.ok_or("give a number of records or a share of them, such as 100 or 0.5%")
    }

    pub(crate) fn allows(self, rejects: u64, records: u64) -> bool {
        match self {
            Self::Count(most) => rejects <= most,
            Self::Percent(most) => {
                rejects.min(records) as f64 * 100.0 / records.max(1) as f64 <= most
            }
        }
    }
}

impl fmt::Display for RejectLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(formatter, "{count}"),
            Self::Percent(share) => write!(formatter, "{share}%"),
        }
    }
}
