//! Attributes of the DataConnector operator.

use super::common::DATE_FORM;
use crate::language::tpt::operator::{Attribute as A, Kind};
use crate::record::Format;

const FORMATS: &[&str] = &{
    let (mut names, mut at) = ([""; Format::ALL.len()], 0);
    while at < names.len() {
        names[at] = Format::ALL[at].name();
        at += 1;
    }
    names
};
const LENIENCY: &[&str] = &["No", "Yes", "YesWithoutLog"];

pub const SHARED: &[A] = &[
    A::text("FileName", "The file. A reader takes `*` and `?`. `.gz` and `.zip` are compressed.")
        .required(),
    A::new("Format", Kind::Choice(FORMATS), "How records are laid out.").required(),
    A::text("DirectoryPath", "The folder of FileName, if not the working directory."),
    A::flag("IndicatorMode", "Binary records start with a NULL bit for each column."),
    A::text("TextDelimiter", "Separates fields. 'TAB' is a tab.").default("|"),
    A::text("TextDelimiterHex", "The delimiter as hexadecimal digits, in place of TextDelimiter."),
    A::text("EscapeTextDelimiter", "Before a delimiter, makes that delimiter data."),
    A::choice("QuotedData", &["No", "Yes", "Optional"], "Whether fields stand in quotes."),
    A::text("OpenQuoteMark", "Opens a quoted field.").default("\""),
    A::text("CloseQuoteMark", "Closes a quoted field.").default("\""),
    A::text("EscapeQuoteDelimiter", "Escapes a quote inside quotes. The close quote if unset."),
    A::choice("TrimColumns", &["None", "Leading", "Trailing", "Both"], "Trims delimited fields."),
    A::text("TrimChar", "The character that TrimColumns removes.").default(" "),
    DATE_FORM,
];

pub const READER: &[A] = &[
    A::choice("OpenMode", &["Read"], "A producer only reads."),
    A::count("SkipRows", "Lines to drop from the start, such as a header.").default("0"),
    A::flag("SkipRowsEveryFile", "Applies SkipRows to each file, not only the first."),
    A::flag("NullColumns", "An empty field is NULL, not empty text.").default("Yes"),
    A::choice("AcceptMissingColumns", LENIENCY, "Fills a short record with empty fields."),
    A::choice("AcceptExcessColumns", LENIENCY, "Drops the fields that the schema has no room for."),
    A::choice("TruncateColumnData", LENIENCY, "Cuts a field that is longer than its column."),
    A::text("RecordErrorFileName", "Takes malformed records, so that the job goes on."),
    A::text("RowErrFileName", "The older name of RecordErrorFileName."),
    A::choice(
        "RecordErrorVerbosity",
        &["Off", "Low", "Med", "High"],
        "Adds the reason, then the line number, then the file name to that file.",
    ),
    A::count("ErrorLimit", "The most malformed records to set aside. 0 is no limit."),
    A::flag("FileList", "FileName lists the data files, one a line."),
    A::count("RowsPerInstance", "Stops each instance after this many records."),
    A::flag("ValidUTF8", "Replaces bytes that are not UTF-8 instead of refusing the record."),
    A::text("ReplacementUTF8Char", "The character that ValidUTF8 puts in their place."),
    A::text("ArchiveDirectoryPath", "Where a file is moved once its records are committed."),
    A::flag("ArchiveFatal", "A failed move ends the job.").default("Yes"),
    A::text("VigilStartTime", "When a directory scan starts, as 'yyyymmdd hh:mm:ss'."),
    A::text("VigilStopTime", "When a directory scan stops, as 'yyyymmdd hh:mm:ss'."),
    A::count("VigilElapsedTime", "Minutes that a directory scan lasts."),
    A::count("VigilWaitTime", "Seconds between looks at the directory.").default("60"),
    A::count("VigilMaxFiles", "The most files to take in one pass.").default("2000"),
    A::choice("VigilSortField", &["None", "Name", "Time"], "The order of files. None is by name."),
    A::text("VigilNoticeFileName", "Gets a note when a scan finds files.").ignored(),
    A::flag("MultipleReaders", "Shares one file among instances.").ignored(),
    A::flag("EnableScan", "Expands wildcards before an access module sees them.").ignored(),
];

pub const WRITER: &[A] = &[
    A::choice("OpenMode", &["Write", "WriteAppend"], "Replaces the file, or adds to it."),
    A::flag("AddHeaderRow", "Writes the column names first."),
    A::flag("AppendDelimiter", "Writes a delimiter after the last field too."),
    A::flag("WriteBOM", "Starts the file with a byte order mark."),
    A::text("FileSizeMax", "Starts another file past this many bytes. Takes K, M and G."),
];

/// For delimited files. They are Pintail's own: TPT has none of them.
pub const READER_EXTENSIONS: &[A] = &[
    A::new("MatchByName", Kind::FLAG, "Takes fields by heading. 'No' takes them by position."),
    A::text("Headings", "The heading of each field, where it is not the field's name.").array(),
    A::flag("BackslashEscapes", "Reads `\\t`, `\\n`, `\\N` and so on as MySQL and PostgreSQL do."),
    A::flag("BareQuotes", "A quote inside quotes is data, unless the field ends after it."),
    A::flag("ExactValues", "A typed field holds just what its text says, or the record is bad."),
    A::new("DecimalMark", Kind::Choice(&[".", ","]), "For ExactValues: what precedes a fraction."),
    A::text("CurrencySign", "For ExactValues: the sign that an amount may carry."),
    A::new(
        "DateOrder",
        Kind::Choice(&["DMY", "MDY", "YMD"]),
        "For ExactValues: how 01/02/2003 reads.",
    ),
    A::new("FirstYear", Kind::Integer(1, 9900), "For ExactValues: where two-digit years start."),
    A::text("NullText", "For ExactValues: the words that are NULL in a typed field.").array(),
    A::flag("QuotedNulls", "For ExactValues: an empty field is NULL in a file that quotes all."),
    A::flag("SerialDates", "For ExactValues: a date may be a spreadsheet's count of days."),
    A::flag("RejectTotals", "For ExactValues: a row of totals is a bad record."),
    A::text("CodeField", "A field that holds one of Codes, in any case, or the record is bad."),
    A::text("Codes", "The values of CodeField.").array(),
    A::flag("LoadOnce", "Skips a file that the step has already loaded, as `--once` does."),
    A::flag("StrictStatus", "An error row makes the step end with status 4."),
];

/// Plug-ins, tuning and z/OS data sets.
pub const PLATFORM: &[A] = &[
    A::text(
        "AccessModuleName",
        "The module for S3, Azure, GCS or pipes. `--map` gives its folder.",
    ),
    // Its bucket and object become FileName, and the rest, which may be secret, has no effect.
    A::text("AccessModuleInitStr", "That library's settings.").ignored(),
    A::text("HadoopHost", "The Hadoop name node.").unsupported("Hadoop"),
    A::text("HadoopJobType", "The kind of Hadoop job.").unsupported("Hadoop"),
    A::text("HadoopFileFormat", "The format of the Hadoop files.").unsupported("Hadoop"),
    A::text("HadoopUser", "The Hadoop user.").unsupported("Hadoop"),
    A::text("HadoopProperties", "Properties of the Hadoop job.").unsupported("Hadoop"),
    A::count("IOBufferSize", "Bytes per read or write.").ignored(),
    A::count("RecordsPerBuffer", "Records per buffer.").ignored(),
    A::count("Timeout", "Seconds to wait for input.").ignored(),
    A::count("NamedPipeTimeOut", "Seconds to wait for a named pipe.").ignored(),
    A::text("PrimarySpace", "A z/OS data set's first allocation.").ignored(),
    A::text("SecondarySpace", "A z/OS data set's further allocations.").ignored(),
    A::text("SpaceUnit", "The unit of those allocations.").ignored(),
    A::text("BlockSize", "A z/OS data set's block size.").ignored(),
    A::text("RecordFormat", "A z/OS data set's record format.").ignored(),
    A::text("RecordLength", "A z/OS data set's record length.").ignored(),
    A::text("UnitType", "A z/OS data set's device.").ignored(),
    A::text("VolSerNumber", "A z/OS data set's volume.").ignored(),
    A::text("ExpirationDate", "When a z/OS data set expires.").ignored(),
    A::text("RetentionPeriod", "How long a z/OS data set is kept.").ignored(),
];
