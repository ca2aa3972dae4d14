//! Attributes of the operators that read or write tables.

use crate::language::tpt::operator::{Attribute as A, Kind};

const ERROR_TABLE_1: A =
    A::text("ErrorTable1", "Takes records with bad values. `<target>_ET` if unset.");
const ERROR_TABLE_2: A =
    A::text("ErrorTable2", "Takes rows that the table refuses. `<target>_UV` if unset.");
const ERROR_TABLE: A = A::text("ErrorTable", "Stands for ErrorTable1 when that is unset.");
const DROP_ERROR_TABLE: A =
    A::flag("DropErrorTable", "Drops an empty error table at the end. One with rows always stays.")
        .default("Yes");
const DROP_LOG_TABLE: A =
    A::flag("DropLogTable", "Drops the log table after success.").default("Yes");
const QUEUE_ERROR_TABLE: A =
    A::flag("QueueErrorTable", "Makes the error table a queue table.").ignored();
const PACK: A = A::count("Pack", "Statements per request.").ignored();
const DELETE_LOB_FILES: A =
    A::flag("DeleteLobDataFiles", "Removes deferred LOB files after loading.").ignored();

pub const DDL: &[A] = &[
    A::text("ErrorList", "Database error codes that are reported and do not end the job.").array(),
    A::text("SQLCmdFileName", "A file of statements to run in place of the APPLY's own."),
];

/// What the operators that write records to tables share. Teradata has neither.
pub const VALUES: &[A] = &[
    A::new(
        "AlteredValues",
        Kind::Choice(&["Accept", "Reject"]),
        "Whether a value may be cut or rounded to fit. If unset, only in a table of Teradata DDL.",
    ),
    A::choice(
        "LeadingZeros",
        &["Accept", "Reject"],
        "Whether digits with a leading zero, such as 0077, may go to a number column.",
    ),
];

/// What Load and Update share.
pub const BULK: &[A] = &[
    A::text("LogTable", "Marks the load as unfinished. `<target>_RL` if unset."),
    A::count("ErrorLimit", "Ends the job at this many rows in ErrorTable1. 0 is no limit."),
    DROP_ERROR_TABLE,
    DROP_LOG_TABLE,
    A::flag("PauseAcq", "Stops after reading the input, before the target changes."),
    A::flag("WildcardInsert", "Fills `INSERT INTO t;` with the fields named like t's columns."),
    A::new("BufferSize", Kind::Integer(1, 16384), "Kilobytes per message.").checked(),
];

pub const LOAD: &[A] = &[
    A::text("TargetTable", "The empty table to fill.").required(),
    ERROR_TABLE_1,
    ERROR_TABLE_2,
    ERROR_TABLE,
];

pub const UPDATE: &[A] = &[
    A::text("TargetTable", "The tables to change, up to five.").array().required(),
    ERROR_TABLE_1.array(),
    ERROR_TABLE_2.array(),
    ERROR_TABLE.array(),
    A::text("WorkTable", "Exists while the load is unfinished. `<target>_WT` if unset.").array(),
    A::flag("DropWorkTable", "Drops the work tables after success.").default("Yes"),
    A::flag("DeleteTask", "Runs one DELETE on the whole table, with at most one record."),
    A::text("AmpCheck", "What to do when an AMP is down.").ignored(),
    QUEUE_ERROR_TABLE,
    PACK,
    DELETE_LOB_FILES,
];

pub const STREAM: &[A] = &[
    A::text("ErrorTable", "Takes every refused record. `<job name>_ET` if unset."),
    A::flag("AppendErrorTable", "Adds to the error table if it exists."),
    A::flag(
        "StopAtDuplicate",
        "Pintail's own. After a duplicate, a record's later statements count as duplicates too.",
    ),
    A::text("LogTable", "Marks the load as unfinished. `<job name>_RL` if unset."),
    A::count("ErrorLimit", "Ends the job at this many error rows. 0 is no limit."),
    DROP_ERROR_TABLE,
    DROP_LOG_TABLE,
    QUEUE_ERROR_TABLE,
    A::flag("Robust", "Keeps a restart from repeating records, as Pintail always does.").ignored(),
    PACK,
    A::flag("PackMaximum", "Finds the largest Pack.").ignored(),
    A::count("Buffers", "Request buffers per session.").ignored(),
    A::new("ArraySupport", Kind::Switch, "Sends records as arrays.").checked(),
    A::text("Rate", "Statements per minute.").ignored(),
    A::count("Periodicity", "Slices of a minute for Rate.").ignored(),
    A::text("MacroDatabase", "Where the operator's macros go.").ignored(),
    A::flag("DropMacro", "Drops those macros at the end.").ignored(),
    A::text("MacroCharSet", "The character set of those macros.").ignored(),
    A::text("OperatorCommandID", "The operator's name for twbcmd.").ignored(),
];

pub const INSERTER: &[A] = &[DELETE_LOB_FILES];

/// What Export and Selector share.
pub const QUERY: &[A] = &[
    A::text("SelectStmt", "The query, or several that fit one schema.").required(),
    A::count("MaxDecimalDigits", "The widest DECIMAL to return.").ignored(),
];

pub const EXPORT: &[A] = &[
    A::count("OutLimit", "The most rows to produce, per instance. 0 is no limit."),
    A::count("BlockSize", "Bytes per message.").ignored(),
    A::text("SpoolMode", "Whether the database spools the answer.").ignored(),
];

pub const SELECTOR: &[A] = &[
    A::flag("ReportModeOn", "Returns every column as text, in its FORMAT."),
    A::flag("ReportMode", "Another name for ReportModeOn."),
    A::text("LobDirectoryPath", "Where deferred LOB files go.").ignored(),
    A::text("LobFileBaseName", "How the names of those files start.").ignored(),
    A::text("LobFileExtension", "How the names of those files end.").ignored(),
];
