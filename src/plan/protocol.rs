//! How an operator changes tables, and which of its refusals it records.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Load,
    Update,
    Stream,
    Inserter,
}

/// True is MARK, which writes an error row; false is IGNORE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Marks {
    pub duplicate_insert: bool,
    pub duplicate_update: bool,
    pub missing_update: bool,
    pub missing_delete: bool,
    pub extra_update: bool,
    pub extra_delete: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// False for IGNORE.
    pub marked: bool,
    pub kind: MarkKind,
    /// None covers both verbs of the kind.
    pub verb: Option<Verb>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Duplicate,
    Missing,
    Extra,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Insert,
    Update,
    Delete,
}

impl Protocol {
    /// Whether it reads all its input before it changes a target.
    pub fn is_bulk(self) -> bool {
        matches!(self, Self::Load | Self::Update)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

impl Marks {
    /// What holds with no option: MARK, except for the missing update of an upsert.
    pub fn new(upsert: bool) -> Self {
        Self {
            duplicate_insert: true,
            duplicate_update: true,
            missing_update: !upsert,
            missing_delete: true,
            extra_update: true,
            extra_delete: true,
        }
    }

    /// Overrides the kinds that `mark` names.
    pub fn with(mut self, mark: Mark) -> Self {
        for (kind, verb, marked) in self.slots() {
            if kind == mark.kind && mark.verb.is_none_or(|named| named == verb) {
                *marked = mark.marked;
            }
        }
        self
    }

    pub fn each(mut self) -> [(MarkKind, Verb, bool); 6] {
        self.slots().map(|(kind, verb, marked)| (kind, verb, *marked))
    }

    fn slots(&mut self) -> [(MarkKind, Verb, &mut bool); 6] {
        [
            (MarkKind::Duplicate, Verb::Insert, &mut self.duplicate_insert),
            (MarkKind::Duplicate, Verb::Update, &mut self.duplicate_update),
            (MarkKind::Missing, Verb::Update, &mut self.missing_update),
            (MarkKind::Missing, Verb::Delete, &mut self.missing_delete),
            (MarkKind::Extra, Verb::Update, &mut self.extra_update),
            (MarkKind::Extra, Verb::Delete, &mut self.extra_delete),
        ]
    }
}
