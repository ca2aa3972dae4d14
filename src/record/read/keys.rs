//! What the formats share whose fields go by name: JSON Lines and Parquet.

use std::collections::HashMap;

use super::flaw::Flaw;
use super::heading_key;
use super::reading::Reading;
use crate::diagnostic::{Diagnostic, Result};
use crate::record::codes::EXTRA_HEADING;
use crate::record::{Field, Matching, ReadOptions};

/// The slot of each name, as it is written and as a heading's key.
#[derive(Debug, Default)]
pub(super) struct Keys {
    pub exact: HashMap<String, usize>,
    pub alike: HashMap<String, usize>,
}

impl Keys {
    pub fn new(names: &[String]) -> Self {
        let slots = || names.iter().enumerate().rev();
        Self {
            exact: slots().map(|(slot, name)| (name.clone(), slot)).collect(),
            alike: slots().map(|(slot, name)| (heading_key(name), slot)).collect(),
        }
    }
}

impl ReadOptions {
    /// The fields that a record holds, and the name by which the file knows each.
    pub fn named_fields(&self) -> Result<(Vec<&Field>, Vec<String>)> {
        let stated = self.matching.headings(&self.fields)?;
        let own = Matching::ByHeading(Vec::new()).headings(&self.fields)?;
        Ok((
            self.fields.iter().filter(|field| field.is_stored()).collect(),
            stated.or(own).unwrap_or_default(),
        ))
    }
}

impl Reading {
    #[inline]
    pub fn too_long(&self, slot: usize, text: &str) -> Option<Flaw> {
        let limit = self.slots[slot].limit;
        let found = (text.len() > limit).then(|| text.chars().count())?;
        (found > limit).then_some(Flaw::TooLong { slot, found })
    }

    pub fn unread_warning(&self, names: &[String]) -> Diagnostic {
        let (path, names) = (self.path.display(), super::block::excerpt(&names.join("`, `")));
        Diagnostic::warning(
            &EXTRA_HEADING,
            format!("{path}: the schema lacks `{names}`, which is not loaded"),
        )
        .help("to load such a field, add it to the schema and to the table")
    }
}
