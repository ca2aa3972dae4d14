//! Sorts rejects by the way that their mended records must take.

use indexmap::IndexMap;

use crate::diagnostic::Result;
use crate::engine::journal::digest;
use crate::storage::Database;
use crate::storage::state::inquiry;
use crate::storage::state::rejects::RejectGroup;

/// Refused records that one file can send through the same statements.
#[derive(Debug)]
pub struct RejectPart {
    /// It stays the same when another part is replayed.
    pub name: String,
    pub records: u64,
    /// Never empty. The latest is last.
    pub groups: Vec<RejectGroup>,
    /// Those that refused the records, where others took them. Empty for all.
    pub statements: Vec<u32>,
}

pub(in crate::engine) fn parts(
    database: &Database,
    groups: &[RejectGroup],
) -> Result<Vec<RejectPart>> {
    let refusing = inquiry::refusing_groups(database)?;
    let mut by_statement: IndexMap<_, Vec<&RejectGroup>> = IndexMap::new();
    for group in groups.iter().filter(|group| refusing.contains(&group.id)) {
        by_statement.entry((group.sender, group.branch)).or_default().push(group);
    }
    // Statements that refused the very same records share a part.
    let mut parts = IndexMap::new();
    for ((sender, branch), groups) in by_statement {
        let (records, fingerprint) = inquiry::refused_set(database, &groups)?;
        let part =
            parts.entry((sender.script, branch, records, fingerprint)).or_insert_with(|| {
                let name = format!("{:06x}", digest(&format!("{sender:?} {branch}")) >> 40);
                RejectPart { name, records, groups: Vec::new(), statements: Vec::new() }
            });
        part.groups.extend(groups.into_iter().cloned());
        part.statements.extend(sender.statement);
    }
    Ok(parts.into_values().collect())
}
