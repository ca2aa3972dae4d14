//! The kinds of operator that `TYPE` can name.

use super::Attribute;
use super::tables::{common, database, file, other};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperatorType {
    Reader,
    Writer,
    Ddl,
    Load,
    Update,
    StandaloneUpdate,
    Stream,
    Inserter,
    Export,
    Selector,
    OsCommand,
    Odbc,
    SchemaMapper,
    FastExportOutmod,
    FastLoadInmod,
    MultiLoadInmod,
    MultiLoadInmodFilter,
    Custom(Role),
}

/// Where an operator may stand in an APPLY statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// After FROM.
    Producer,
    /// After TO, with a SELECT.
    Consumer,
    /// After VIA.
    Filter,
    /// After TO, with no SELECT.
    Standalone,
}

impl OperatorType {
    pub const ALL: [Self; 21] = [
        Self::Reader,
        Self::Writer,
        Self::Ddl,
        Self::Load,
        Self::Update,
        Self::StandaloneUpdate,
        Self::Stream,
        Self::Inserter,
        Self::Export,
        Self::Selector,
        Self::OsCommand,
        Self::Odbc,
        Self::SchemaMapper,
        Self::FastExportOutmod,
        Self::FastLoadInmod,
        Self::MultiLoadInmod,
        Self::MultiLoadInmodFilter,
        Self::Custom(Role::Producer),
        Self::Custom(Role::Consumer),
        Self::Custom(Role::Filter),
        Self::Custom(Role::Standalone),
    ];

    /// `words` are separated by single blanks.
    pub fn named(words: &str) -> Option<Self> {
        let standalone_load = words.eq_ignore_ascii_case("LOAD STANDALONE").then_some(Self::Load);
        Self::ALL
            .into_iter()
            .find(|it| it.keywords().eq_ignore_ascii_case(words))
            .or(standalone_load)
    }

    /// What follows `TYPE`.
    pub fn keywords(self) -> &'static str {
        match self {
            Self::Reader => "DATACONNECTOR PRODUCER",
            Self::Writer => "DATACONNECTOR CONSUMER",
            Self::Ddl => "DDL",
            Self::Load => "LOAD",
            Self::Update => "UPDATE",
            Self::StandaloneUpdate => "UPDATE STANDALONE",
            Self::Stream => "STREAM",
            Self::Inserter => "INSERTER",
            Self::Export => "EXPORT",
            Self::Selector => "SELECTOR",
            Self::OsCommand => "OS COMMAND",
            Self::Odbc => "ODBC",
            Self::SchemaMapper => "SCHEMAMAPPER",
            Self::FastExportOutmod => "FASTEXPORT OUTMOD",
            Self::FastLoadInmod => "FASTLOAD INMOD",
            Self::MultiLoadInmod => "MULTILOAD INMOD",
            Self::MultiLoadInmodFilter => "MULTILOAD INMOD FILTER",
            Self::Custom(Role::Producer) => "PRODUCER",
            Self::Custom(Role::Consumer) => "CONSUMER",
            Self::Custom(Role::Filter) => "FILTER",
            Self::Custom(Role::Standalone) => "STANDALONE",
        }
    }

    pub fn role(self) -> Role {
        match self {
            Self::Reader | Self::Export | Self::Selector | Self::Odbc => Role::Producer,
            Self::FastLoadInmod | Self::MultiLoadInmod => Role::Producer,
            Self::Writer | Self::Load | Self::Update | Self::Stream => Role::Consumer,
            Self::Inserter | Self::SchemaMapper | Self::FastExportOutmod => Role::Consumer,
            Self::Ddl | Self::StandaloneUpdate | Self::OsCommand => Role::Standalone,
            Self::MultiLoadInmodFilter => Role::Filter,
            Self::Custom(role) => role,
        }
    }

    pub fn doc(self) -> &'static str {
        match self {
            Self::Reader => "Reads records from files.",
            Self::Writer => "Writes records to a file.",
            Self::Ddl => "Runs SQL statements that return no rows; each group is a transaction.",
            Self::Load => "Fills an empty table, and drops rows that repeat exactly.",
            Self::Update => "Inserts, updates and deletes in up to five tables, all at the end.",
            Self::StandaloneUpdate => "Runs one DELETE on a whole table, with no input.",
            Self::Stream => "Inserts, updates and deletes as records arrive.",
            Self::Inserter => "Inserts in one transaction; a bad record undoes the whole load.",
            Self::Export | Self::Selector => "Produces the rows of a query.",
            Self::OsCommand => "Runs shell commands.",
            Self::Odbc => "Produces the rows of a query on another database.",
            Self::SchemaMapper => "Prints records for debugging.",
            Self::FastExportOutmod => "Hands records to a FastExport OUTMOD routine.",
            Self::FastLoadInmod => "Takes records from a FastLoad INMOD routine.",
            Self::MultiLoadInmod => "Takes records from a MultiLoad INMOD routine.",
            Self::MultiLoadInmodFilter => "Passes records through a MultiLoad INMOD routine.",
            Self::Custom(_) => "An operator in a library of your own.",
        }
    }

    /// The feature to name when Pintail cannot run this kind of operator.
    pub fn unsupported(self) -> Option<&'static str> {
        match self {
            Self::Odbc => Some("the ODBC operator"),
            Self::SchemaMapper => Some("the SchemaMapper operator"),
            Self::FastExportOutmod => Some("OUTMOD routines"),
            Self::FastLoadInmod | Self::MultiLoadInmod | Self::MultiLoadInmodFilter => {
                Some("INMOD routines")
            }
            Self::Custom(_) => Some("custom operators"),
            _ => None,
        }
    }

    /// Empty for the kinds whose attributes are not known, which take any.
    fn tables(self) -> &'static [&'static [Attribute]] {
        use common::{LOGGING, LOGON, NOTIFY, SESSION, SESSIONS};
        use database::{
            BULK, DDL, EXPORT, INSERTER, LOAD, QUERY, SELECTOR, STREAM, UPDATE, VALUES,
        };
        match self {
            Self::Reader => &[
                file::SHARED,
                file::READER,
                file::READER_EXTENSIONS,
                file::PLATFORM,
                LOGGING,
                NOTIFY,
            ],
            Self::Writer => &[file::SHARED, file::WRITER, file::PLATFORM, LOGGING, NOTIFY],
            Self::Ddl => &[DDL, SESSION, LOGON, LOGGING],
            Self::Load => &[LOAD, BULK, VALUES, SESSION, LOGON, SESSIONS, LOGGING, NOTIFY],
            Self::Update | Self::StandaloneUpdate => {
                &[UPDATE, BULK, VALUES, SESSION, LOGON, SESSIONS, LOGGING, NOTIFY]
            }
            Self::Stream => &[STREAM, VALUES, SESSION, LOGON, SESSIONS, LOGGING, NOTIFY],
            Self::Inserter => &[INSERTER, VALUES, SESSION, LOGON, SESSIONS, LOGGING],
            Self::Export => &[QUERY, EXPORT, SESSION, LOGON, SESSIONS, LOGGING, NOTIFY],
            Self::Selector => &[QUERY, SELECTOR, SESSION, LOGON, SESSIONS, LOGGING],
            Self::OsCommand => &[other::OS_COMMAND, LOGGING],
            Self::Odbc => &[other::ODBC, LOGGING],
            _ => &[],
        }
    }

    pub fn attributes(self) -> impl Iterator<Item = &'static Attribute> {
        self.tables().iter().copied().flatten()
    }

    pub fn attribute(self, name: &str) -> Option<&'static Attribute> {
        self.attributes().find(|attribute| attribute.name.eq_ignore_ascii_case(name))
    }
}
