//! What can be wrong with a data file.

use std::path::Path;

use crate::diagnostic::{Diagnostic, codes};

codes! {
    /// A file cannot be opened, read, written or moved. The message gives the system's reason.
    ///
    /// Relative names start at DirectoryPath, else at the working directory.
    FILE_ACCESS = "file-access";
    /// A file grew, shrank, or was rewritten or replaced while a step read it, or before it was archived.
    ///
    /// No record is taken from a file once it has changed. Run the job again when the file is whole.
    /// Stream then goes on after the records that it had committed, if the file still begins with them.
    FILE_CHANGED = "file-changed";
    /// The schema has a column that the file's Format cannot hold.
    UNFIT_SCHEMA = "unfit-schema";
    /// A record does not fit the reader's schema and attributes.
    ///
    /// It has too few or too many fields, a field that is too long or not of its type, a broken
    /// quote, or bytes that are not text in the job's encoding. The first one ends the job, unless
    /// RecordErrorFileName names a file that takes such records.
    BAD_RECORD = "bad-record";
    /// A file is cut short, damaged, or not in the format or encoding that the job names.
    ///
    /// Nobody can tell where its next record starts, so RecordErrorFileName does not help.
    CORRUPT_FILE = "corrupt-file";
    /// A record is longer than 16 MiB.
    ///
    /// Usually the file has no line ends, because it is in a binary format, or a stray quote
    /// closes far below its line.
    RECORD_TOO_LONG = "record-too-long";
    /// More records went to RecordErrorFileName than the reader's ErrorLimit allows.
    TOO_MANY_BAD_RECORDS = "too-many-bad-records";
    /// A header names the schema's columns in another order.
    ///
    /// Taken by position, values would land in the wrong columns. MatchByName says what to do.
    HEADER_ORDER = "header-order";
    /// Under MatchByName, no line at the top of a file holds each of the schema's headings once.
    NO_HEADING = "no-heading";
    /// Under MatchByName, a file has a column that the schema lacks. Its values are not loaded.
    EXTRA_HEADING = "extra-heading";
    /// One of the first records holds the schema's column names, and is read as data. Set SkipRows = 1.
    HEADER_AS_DATA = "header-as-data";
    /// Fields are wrapped in quotes while QuotedData is off, so the quotes are read as data.
    QUOTES_AS_DATA = "quotes-as-data";
    /// A blank follows every delimiter while TrimColumns is off, so text starts with a blank.
    BLANKS_AS_DATA = "blanks-as-data";
    /// AcceptMissingColumns let through a line that another delimiter would split properly.
    OTHER_DELIMITER = "other-delimiter";
    /// A line holds nothing but delimiters, and is read as a record of empty fields.
    ///
    /// Spreadsheets save empty rows this way.
    EMPTY_RECORD = "empty-record";
    /// Text may not be what its author wrote.
    ///
    /// Either the file is valid UTF-8 and the job names another encoding, or ValidUTF8 replaced
    /// bytes that did not decode.
    DOUBTFUL_TEXT = "doubtful-text";
    /// A value cannot be written in the file's format or encoding. The file is left as it was.
    UNWRITABLE_VALUE = "unwritable-value";
    /// The file was written as the script asks, but reading it will not give the same rows.
    ///
    /// An unquoted value holds the delimiter or a line end, or the format has no way to say NULL.
    /// The job ends with status 4, unless the script says `QuotedData = 'No'` or `IndicatorMode = 'No'`.
    LOSSY_OUTPUT = "lossy-output";
    /// An earlier export left numbered files that this one did not replace.
    ///
    /// A wildcard would read them as part of this one, so the job ends with status 4.
    STALE_OUTPUT = "stale-output";
}

/// `action` completes "cannot".
pub fn access_failure(action: &str, path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(&FILE_ACCESS, format!("cannot {action} {}: {reason}", path.display()))
}

/// For a Parquet file, whose columns are `names`.
pub fn missing_column(path: &Path, wanted: &str, names: &[String]) -> Diagnostic {
    let listed: String = names.join(", ").chars().take(300).collect();
    Diagnostic::error(&NO_HEADING, format!("{} has no column `{wanted}`", path.display())).help(
        format!(
            "change the schema, or name the column in Headings; the file has {}",
            listed.escape_debug()
        ),
    )
}
