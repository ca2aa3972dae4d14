//! The job scripts and the hand-written SQL, and the query that gives the rows both must leave.

use crate::feed::{COLUMNS, Feed, Shape};

pub const EXPORTED: &str = "exported.txt";

#[derive(Clone, Copy)]
pub struct Work {
    pub way: Way,
    pub feed: Feed,
    pub memory_limit: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Load,
    Update,
    Stream,
    Import,
    MultiLoad,
    FastLoad,
    Export,
    Lint,
    Tests,
    TestsByHand,
    ReadKeyed,
    ReadBare,
    Merge,
    DeleteInsert,
    CopyTo,
    LoadFormat(&'static str),
    ReadFormat(&'static str),
    /// One statement: from a file, which the history records, or typed, which it does not.
    Recorded(bool),
}

pub enum Program {
    Job(String),
    Bteq(String),
    Lint(String),
    DuckDb(String),
    Tests { by_hand: bool },
    Sql { is_recorded: bool },
}

impl Work {
    pub fn exports(self) -> bool {
        matches!(self.way, Way::Export | Way::CopyTo)
    }

    pub fn program(self) -> Program {
        let records = read_csv(self.feed);
        // In a table that was filled in order, rowid is the record's number.
        let staged = format!("CREATE TEMP TABLE feed AS FROM {records};");
        match self.way {
            Way::Load => Program::Job(load_job("$LOAD", self.feed)),
            Way::Update => Program::Job(load_job("$UPDATE", self.feed)),
            Way::Stream => Program::Job(load_job("$STREAM", self.feed)),
            Way::Import => Program::Bteq(import_script(self.feed)),
            Way::MultiLoad => Program::Job(multiload_script(self.feed)),
Way::FastLoad => Program::Job(fastload_script(self.feed)),
Way::Export => Program::Job(export_job()),
            Way::LoadFormat(format) => Program::Job(format!(
                "DEFINE JOB accounts (
  APPLY $INSERT 'account' TO OPERATOR ($LOAD ATTRIBUTES (TargetTable = 'account'))
  SELECT * FROM OPERATOR ($FILE_READER ATTRIBUTES (FileName = '../{}.{format}', Format = '{format}'));
);",
                self.feed.name()
            )),
            Way::ReadFormat(format) => {
                let types = columns(0, |name, data_type, _| format!("{name}: '{data_type}'"));
                let options = if format == "json" { format!(", columns = {{{types}}}") } else { String::new() };
                let file = format!("../{}.{format}", self.feed.name());
                Program::DuckDb(format!("INSERT INTO account FROM read_{format}('{file}'{options});"))
            }
            Way::Recorded(is_recorded) => Program::Sql { is_recorded },
            Way::Lint => {
                Program::Lint(load_job("$UPDATE", Feed { shape: Shape::Changes, ..self.feed }))
            }
            Way::Tests | Way::TestsByHand => Program::Tests { by_hand: self.way != Way::Tests },
            Way::ReadKeyed => Program::DuckDb(format!(
                "DROP TABLE account; CREATE TABLE account ({}, PRIMARY KEY (id));
                 INSERT INTO account FROM {records};",
                definitions()
            )),
            Way::ReadBare => Program::DuckDb(format!("INSERT INTO account FROM {records};")),
            Way::Merge => Program::DuckDb(format!(
                "{staged}
                 MERGE INTO account
                 USING (FROM feed QUALIFY row_number() OVER (PARTITION BY id ORDER BY rowid DESC) = 1) sent
                 ON account.id = sent.id
                 WHEN MATCHED THEN UPDATE SET {}
                 WHEN NOT MATCHED THEN INSERT;",
                columns(1, |name, _, _| format!("{name} = sent.{name}"))
            )),
            Way::DeleteInsert => Program::DuckDb(format!(
                "{staged}
                 BEGIN;
                 DELETE FROM account WHERE id IN (SELECT id FROM feed);
                 INSERT INTO account FROM feed WHERE rowid IN (SELECT max(rowid) FROM feed GROUP BY id);
                 COMMIT;"
            )),
            Way::CopyTo => Program::DuckDb(format!(
                "COPY account TO '{EXPORTED}' (FORMAT csv, DELIMITER '|', HEADER false);"
            )),
        }
    }
}

/// In Teradata's SQL. DuckDB sees a table with no index.
pub fn create_table() -> String {
    format!("CREATE SET TABLE account ({}) UNIQUE PRIMARY INDEX (id);", definitions())
}

/// Feeds are kept one folder above the one in which a program runs.
pub fn read_csv(feed: Feed) -> String {
    read_file(&format!("../{}.txt", feed.name()), feed.shape)
}

pub fn read_file(path: &str, shape: Shape) -> String {
    let action = if shape == Shape::Changes { "action: 'VARCHAR', " } else { "" };
    let types = columns(0, |name, data_type, _| format!("{name}: '{data_type}'"));
    let quote = if shape == Shape::Quoted { "\"" } else { "" };
    format!(
        "read_csv('{path}', delim = '|', quote = '{quote}', header = false, auto_detect = false, \
         ignore_errors = {}, columns = {{{action}{types}}})",
        shape == Shape::HalfBad
    )
}

/// Gives the count and a digest of the rows of `relation`, in whatever order they stand.
pub fn fingerprint(relation: &str) -> String {
    let names = columns(0, |name, _, _| name.to_owned());
    format!("SELECT count(*), sum(hash({names})) FROM {relation};")
}

/// The fingerprint of the table after the feed, worked out from the files alone.
pub fn expected_fingerprint(feed: Feed) -> String {
    let records = read_csv(feed);
    match feed.shape {
        Shape::Altered => {
            return fingerprint(&format!(
                "(SELECT * REPLACE (remark[:40] AS remark) FROM {records})"
            ));
        }
        Shape::RepeatedKeys => {
            return fingerprint(&format!("(FROM {records} QUALIFY row_number() OVER () % 2 = 1)"));
        }
        _ if feed.fills_the_table() => return fingerprint(&records),
        _ => {}
    }
    let old = read_csv(Feed { shape: Shape::Clean, ..feed });
    let touched = match feed.shape {
        Shape::SpreadTotals | Shape::HotTotals => {
            "SELECT * REPLACE (sum(balance) OVER (PARTITION BY id)::DECIMAL(15,2) AS balance)
             FROM history QUALIFY row_number() OVER (PARTITION BY id ORDER BY rowid) = 1"
        }
        Shape::Changes => {
            "FROM history QUALIFY row_number() OVER (PARTITION BY id ORDER BY rowid DESC) = 1
             AND action IS DISTINCT FROM 'D'"
        }
        _ => "FROM history QUALIFY row_number() OVER (PARTITION BY id ORDER BY rowid DESC) = 1",
    };
    format!(
        "CREATE TABLE feed AS FROM {records};
         CREATE TABLE history AS FROM feed LIMIT 0;
         INSERT INTO history BY NAME FROM {old} SEMI JOIN feed USING (id);
         INSERT INTO history FROM feed;
         {}",
        fingerprint(&format!("(FROM {old} ANTI JOIN feed USING (id) UNION ALL BY NAME {touched})"))
    )
}

fn load_job(operator: &str, feed: Feed) -> String {
    let insert =
        format!("'INSERT INTO account VALUES ({});'", columns(0, |name, _, _| format!(":{name}")));
    let update = |set: &str| format!("'UPDATE account SET {set} WHERE id = :id;'");
    let replace = update(&columns(1, |name, _, _| format!("{name} = :{name}")));
    let upsert = |update: &str| format!("({update}, {insert}) INSERT FOR MISSING UPDATE ROWS");
    let apply = match feed.shape {
        Shape::Clean | Shape::Quoted | Shape::HalfBad | Shape::Altered | Shape::RepeatedKeys => {
            format!("({insert})")
        }
        Shape::Upserts => upsert(&replace),
        Shape::SpreadTotals | Shape::HotTotals => upsert(&update("balance = balance + :balance")),
        Shape::Changes => format!(
            "CASE WHEN op = 'I' THEN ({insert})
    WHEN op = 'U' THEN ({replace})
    ELSE ('DELETE FROM account WHERE id = :id;') END"
        ),
    };
    let action = if feed.shape == Shape::Changes { "op VARCHAR(1), " } else { "" };
    let fields = columns(0, |name, _, length| format!("{name} VARCHAR({length})"));
    let quoted = if feed.shape == Shape::Quoted { "Optional" } else { "No" };
    let table =
        if operator == "$STREAM" { "ErrorTable = 'account_ET'" } else { "TargetTable = 'account'" };
    format!(
        "DEFINE JOB accounts (
  DEFINE SCHEMA record ({action}{fields});
  DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA record
  ATTRIBUTES (VARCHAR FileName = '../{}.txt', VARCHAR Format = 'Delimited', VARCHAR QuotedData = '{quoted}');
  APPLY {apply}
  TO OPERATOR ({operator} ATTRIBUTES ({table}))
  SELECT * FROM OPERATOR (reader);
);
",
        feed.name()
    )
}

/// Inserts, or upserts into a table that is full. It prints a message for each record.
fn import_script(feed: Feed) -> String {
    let fields = columns(0, |name, _, length| format!("{name} VARCHAR({length})"));
    let values = columns(0, |name, _, _| format!(":{name}"));
    let set = columns(1, |name, _, _| format!("{name} = :{name}"));
    let update = format!("UPDATE account SET {set} WHERE id = :id ELSE");
    format!(
        ".IMPORT VARTEXT '|' FILE = ../{}.txt
.REPEAT *
USING ({fields})
{} INSERT INTO account VALUES ({values});
",
        feed.name(),
        if feed.fills_the_table() { "" } else { &update }
    )
}

/// An upsert, with the error tables of its twin.
fn multiload_script(feed: Feed) -> String {
    let fields = columns(0, |name, _, length| format!(".FIELD {name} * VARCHAR({length});"));
    format!(
        ".LOGTABLE account_RL;
.BEGIN IMPORT MLOAD TABLES account ERRORTABLES account_ET account_UV;
.LAYOUT feed;
{}
.DML LABEL put DO INSERT FOR MISSING UPDATE ROWS;
UPDATE account SET {} WHERE id = :id;
INSERT INTO account.*;
.IMPORT INFILE ../{}.txt FORMAT VARTEXT LAYOUT feed APPLY put;
.END MLOAD;
",
        fields.replace(";, ", ";\n"),
        columns(1, |name, _, _| format!("{name} = :{name}")),
        feed.name()
    )
}

fn fastload_script(feed: Feed) -> String {
    format!(
        "SET RECORD VARTEXT;
DEFINE {} FILE = ../{}.txt;
BEGIN LOADING account ERRORFILES account_ET, account_UV;
INSERT INTO account VALUES ({});
END LOADING;
",
        columns(0, |name, _, length| format!("{name} (VARCHAR({length}))")),
        feed.name(),
        columns(0, |name, _, _| format!(":{name}"))
    )
}

fn export_job() -> String {
    format!(
        "DEFINE JOB accounts (
  APPLY TO OPERATOR ($FILE_WRITER ATTRIBUTES (FileName = '{EXPORTED}'))
  SELECT * FROM OPERATOR ($EXPORT ATTRIBUTES (SelectStmt = 'SELECT * FROM account;', DateForm = 'ansiDate'));
);
"
    )
}

fn definitions() -> String {
    columns(0, |name, data_type, _| format!("{name} {data_type}"))
}

/// A list with an item for each column from `first` on.
fn columns(first: usize, item: impl Fn(&str, &str, usize) -> String) -> String {
    let items = COLUMNS[first..].iter().map(|&(name, kind, length)| item(name, kind, length));
    items.collect::<Vec<_>>().join(", ")
}
