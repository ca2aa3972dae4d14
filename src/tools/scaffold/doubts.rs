//! The assumptions that are worth a warning.

use super::codes::DOUBTFUL_COLUMN;
use super::feed::Feed;
use super::layout::Layout;
use super::profile::{Column, Profile};
use crate::diagnostic::Diagnostic;
use crate::value::DataType;

pub(super) fn all(layout: &Layout, profile: &Profile, feed: &Feed) -> Vec<Diagnostic> {
    let mut doubts = Vec::new();
    if !layout.header_fits {
        let message = "the header and most records differ in their number of fields";
        let help = "names are given from the first field on; check that each has its column";
        doubts.push(Diagnostic::warning(&DOUBTFUL_COLUMN, message).help(help));
    }
    for (position, column) in profile.columns.iter().enumerate() {
        let remarks = column.remarks.iter().filter(|remark| remark.is_doubt());
        doubts.extend(remarks.map(|remark| check(column, remark.to_string())));
        let has_fraction =
            matches!(column.data, DataType::Decimal { scale: 1.., .. } | DataType::Float);
        if has_fraction && feed.key.contains(&position) {
            let help = "As numbers, 1.1 and 1.10 are one key. If they are codes, make it VARCHAR.";
            doubts.push(check(column, help.into()));
        }
    }
    doubts
}

fn check(column: &Column, help: String) -> Diagnostic {
    let message = format!("check the column `{}` before you run the job", column.name);
    Diagnostic::warning(&DOUBTFUL_COLUMN, message).help(help)
}
