//! The text of the job.
//!
//! It uses Stream, the one operator that can add to the error table of an earlier run.

use super::Request;
use super::feed::{Feed, Operation};
use super::kind::iso_format;
use super::layout::Layout;
use super::names::{self, Table};
use super::profile::{Column, Profile, Reading};
use super::statements::Statements;

pub(super) struct Job<'a> {
    pub request: &'a Request,
    pub table: &'a Table,
    pub layout: &'a Layout,
    pub profile: &'a Profile,
    pub feed: &'a Feed,
}

impl Job<'_> {
    pub fn text(&self) -> String {
        let sql = Statements {
            table: self.table.spelled(""),
            columns: &self.profile.columns,
            feed: self.feed,
        };
        let file = format!("SET DataFile = {};", string(&self.request.file.to_string_lossy()));
        let create = format!("{}\nTO OPERATOR (definer);", apply(&group(&[sql.create()])));
        let load = format!(
            "{}\nTO OPERATOR (loader)\nSELECT * FROM OPERATOR (reader);",
            apply(&self.changes(&sql))
        );
        let parts = [
            file,
            self.schema(),
            self.reader(),
            operator("definer", "DDL", None, &[DEFINER.into()]),
            self.loader(),
            block("STEP create_table", &create),
            block("STEP load_table", &load),
        ];
        let name = names::legal(&format!("load {}", self.table.name));
        format!(
            "{}\nUSING CHARACTER SET {}\n{}\n",
            self.introduction(),
            self.request.encoding.script_name(),
            block(&format!("DEFINE JOB {name}"), &parts.join("\n\n"))
        )
    }

    fn introduction(&self) -> String {
        let Profile { records, malformed, .. } = self.profile;
        let table = self.table.spelled("");
        let purpose = match (&self.feed.operation, self.feed.key.is_empty()) {
            (Some(_), _) => "Applies a feed of inserts, updates and deletes to",
            (None, false) => "Updates or inserts a row for each record of a file in",
            (None, true) => "Adds every record of a file, each time it runs, to",
        };
        let malformed = match malformed {
            0 => String::new(),
            1 => " One line was malformed.".into(),
            many => format!(" {many} lines were malformed."),
        };
        let lines = [
            format!("{purpose} the table {table}."),
            format!("Records that the types and lengths were judged from: {records}.{malformed}"),
            String::new(),
            "Run it:       pintail run SCRIPT".into(),
            "Another file: pintail run SCRIPT -u \"DataFile='NAME'\"".into(),
            format!("Its rejects:  pintail errors {table}"),
        ];
        let lines = lines.map(|line| format!(" * {}", harmless(&line)).trim_end().to_owned());
        format!("/*\n{}\n */", lines.join("\n"))
    }

    fn schema(&self) -> String {
        let columns = &self.profile.columns;
        let field = |column: &Column| {
            let Column { name, heading, text, .. } = column;
            let declared = match &column.reading {
                Reading::VarDate(format) => format!(
                    "VARDATE(50) FORMATIN('{format}') FORMATOUT('{}')",
                    iso_format(&column.data)
                ),
                _ => text.to_string(),
            };
            let is_renamed = !heading.is_empty() && !heading.trim().eq_ignore_ascii_case(name);
            let heading = is_renamed.then(|| format!("Headed \"{heading}\"."));
            let remarks = heading.into_iter().chain(column.remarks.iter().map(|it| it.to_string()));
            let remarks: String = remarks.map(|remark| comment(&remark) + "\n").collect();
            format!("{remarks}{} {declared}", names::in_script(name))
        };
        block("DEFINE SCHEMA fields", &columns.iter().map(field).collect::<Vec<_>>().join(",\n"))
    }

    fn reader(&self) -> String {
        let Layout { dialect, skip_rows, has_header, .. } = self.layout;
        let text = |name: &str, value: &str| format!("VARCHAR {name} = {}", string(value));
        let mut attributes =
            vec!["VARCHAR FileName = @DataFile".into(), text("Format", "Delimited")];
        attributes.push(match dialect.delimiter.as_str() {
            "\t" => text("TextDelimiter", "TAB"),
            marks if marks.contains(char::is_control) => {
                let digits: String = marks.bytes().map(|byte| format!("{byte:02X}")).collect();
                text("TextDelimiterHex", &digits)
            }
            marks => text("TextDelimiter", marks),
        });
        if let Some(quotes) = &dialect.quotes {
            attributes.push(text("QuotedData", "Optional"));
            if quotes.open != "\"" {
                attributes.push(text("OpenQuoteMark", &quotes.open));
                attributes.push(text("CloseQuoteMark", &quotes.close));
            }
            if quotes.escape != quotes.close {
                attributes.push(text("EscapeQuoteDelimiter", &quotes.escape));
            }
        }
        if dialect.trim.leading {
            attributes.push(remarked("Blanks pad the fields.", &text("TrimColumns", "Both")));
        }
        let skipped = match (has_header, skip_rows) {
            (true, 1) => "The first line is taken for a header.".into(),
            (true, _) => format!("Line {skip_rows} is taken for the end of a header."),
            (false, _) => "The file is taken to have no header.".into(),
        };
        attributes.push(remarked(&skipped, &format!("INTEGER SkipRows = {skip_rows}")));
        attributes.push(text("SkipRowsEveryFile", "Yes"));
        attributes.push(remarked(
            "Malformed lines go here, to a new file each run.",
            "VARCHAR RecordErrorFileName = $JOBID || '.bad'",
        ));
        operator("reader", "DATACONNECTOR PRODUCER", Some("fields"), &attributes)
    }

    fn loader(&self) -> String {
        let table =
            |name, suffix| format!("VARCHAR {name} = {}", string(&self.table.spelled(suffix)));
        let attributes = [
            remarked("On Teradata, this keeps the records in order.", "INTEGER MaxSessions = 1"),
            table("LogTable", "_RL"),
            remarked(
                "Records that the table refuses go here, and stay from run to run.",
                &table("ErrorTable", "_ET"),
            ),
            "VARCHAR AppendErrorTable = 'Yes'".into(),
        ];
        operator("loader", "STREAM", Some("*"), &attributes)
    }

    fn changes(&self, sql: &Statements<'_>) -> String {
        let upsert = match sql.update() {
            _ if self.feed.key.is_empty() => return group(&[sql.insert()]),
            None => group(&[sql.insert()]) + "\nIGNORE DUPLICATE INSERT ROWS",
            Some(update) => {
                let upsert = group(&[update, sql.insert()]) + "\nINSERT FOR MISSING UPDATE ROWS";
                let stale =
                    "A record older than its row updates nothing, and its insert is dropped.";
                match self.feed.newer {
                    Some(_) => {
                        format!("{upsert}\n{}", remarked(stale, "IGNORE DUPLICATE INSERT ROWS"))
                    }
                    None => upsert,
                }
            }
        };
        let Some(Operation { column, upserts, deletes }) = &self.feed.operation else {
            return upsert;
        };
        let when = |codes: &[String], change: &str| {
            let name = names::in_script(&self.profile.columns[*column].name);
            let tests: Vec<_> = codes.iter().map(|it| format!("{name} = {}", string(it))).collect();
            format!("WHEN {} THEN\n{}", tests.join(" OR "), indented(change))
        };
        let about_deletes = match self.feed.newer {
            Some(_) => "A deleted row leaves no trace, so a stale record can bring it back.",
            None => "A delete that finds no row goes to the error table.",
        };
        let about_others = "Any other code is given a NULL key, which sends it to the error table.";
        let branches = [
            when(upserts, &upsert),
            when(deletes, &remarked(about_deletes, &group(&[sql.delete()]))),
            format!("ELSE\n{}", indented(&remarked(about_others, &group(&[sql.refusal()])))),
        ];
        format!("CASE\n{}\nEND", indented(&branches.join("\n")))
    }
}

const DEFINER: &str = "/* The table may exist already. */\nVARCHAR ErrorList = '3803'";

fn operator(name: &str, kind: &str, schema: Option<&str>, attributes: &[String]) -> String {
    let schema = schema.map(|schema| format!("SCHEMA {schema}\n")).unwrap_or_default();
    block(
        &format!("DEFINE OPERATOR {name}\nTYPE {kind}\n{schema}ATTRIBUTES"),
        &attributes.join(",\n"),
    )
}

/// A lone statement shares the keyword's line.
fn apply(changes: &str) -> String {
    match changes.ends_with(')') {
        true => format!("APPLY {}", changes.replace('\n', "\n      ")),
        false => format!("APPLY\n{}", indented(changes)),
    }
}

fn group(statements: &[String]) -> String {
    let strings: Vec<_> = statements.iter().map(|statement| string(statement)).collect();
    format!("({})", strings.join(",\n").replace('\n', "\n "))
}

fn block(head: &str, body: &str) -> String {
    format!("{head} (\n{}\n);", indented(body))
}

fn indented(text: &str) -> String {
    let line = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn remarked(remark: &str, text: &str) -> String {
    format!("{}\n{text}", comment(remark))
}

fn comment(text: &str) -> String {
    format!("/* {} */", harmless(text))
}

/// `text` with nothing in it that would end a comment or its line.
fn harmless(text: &str) -> String {
    text.replace(char::is_control, " ").replace("*/", "* /").replace("/*", "/ *")
}
