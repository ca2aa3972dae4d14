//! How an operator changes tables, and which of its refusals it records.

use std::fmt;

use crate::diagnostic::number;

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
    /// The missing update of an upsert, which a group may hold beside other UPDATEs.
    #[serde(skip)]
    pub missing_upsert: bool,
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

/// How one protocol differs from the others.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub error_tables: ErrorTables,
    /// Otherwise the whole load is one transaction.
    pub commits_each_batch: bool,
    /// Its target must be empty, and it drops rows that repeat.
    pub fills_empty_table: bool,
    /// It takes UPDATE, DELETE and upserts, and so MARK and IGNORE.
    pub changes_rows: bool,
    /// It can MARK a statement that changes several rows.
    pub marks_extra_rows: bool,
    pub has_work_tables: bool,
    /// It can add to an error table that exists.
    pub appends_errors: bool,
    /// Its second error table has the target's columns beside its own.
    pub copies_target_columns: bool,
    /// The error number when a table that it would make exists.
    pub table_in_the_way: u16,
}

/// Where a protocol puts the records that it refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorTables {
    /// The first one undoes the load.
    None,
    /// For all its targets.
    One,
    /// For acquisition and for application.
    TwoForEachTarget,
}

impl Protocol {
    pub const fn rules(self) -> Rules {
        const PLAIN: Rules = Rules {
            error_tables: ErrorTables::None,
            commits_each_batch: false,
            fills_empty_table: false,
            changes_rows: false,
            marks_extra_rows: false,
            has_work_tables: false,
            appends_errors: false,
            copies_target_columns: false,
            table_in_the_way: number::TABLE_EXISTS,
        };
        const BULK: Rules = Rules { error_tables: ErrorTables::TwoForEachTarget, ..PLAIN };
        match self {
            Self::Inserter => PLAIN,
            Self::Load => Rules {
                fills_empty_table: true,
                table_in_the_way: number::ERROR_TABLE_EXISTS,
                ..BULK
            },
            Self::Update => Rules {
                changes_rows: true,
                has_work_tables: true,
                copies_target_columns: true,
                ..BULK
            },
            Self::Stream => Rules {
                error_tables: ErrorTables::One,
                commits_each_batch: true,
                changes_rows: true,
                marks_extra_rows: true,
                appends_errors: true,
                ..PLAIN
            },
        }
    }

    /// Whether it reads all its input before it changes a target.
    pub fn is_bulk(self) -> bool {
        self.rules().error_tables == ErrorTables::TwoForEachTarget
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
            missing_upsert: false,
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
        if mark.kind == MarkKind::Missing && mark.verb != Some(Verb::Delete) {
            self.missing_upsert = mark.marked;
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
