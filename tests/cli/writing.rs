//! The attributes of the file writer, and what a failed export leaves.

use crate::site::{Ran, Site};

fn site(records: &str) -> Site {
    let site = Site::new();
    site.write("in.txt", records);
    site
}

/// Sends `in.txt` to `instances` writers.
#[track_caller]
fn write(site: &Site, instances: usize, writer: &str, arguments: &[&str]) -> Ran {
    let script = format!(
        "DEFINE JOB j (
           DEFINE SCHEMA s (k INTEGER, v VARCHAR(9));
           APPLY TO OPERATOR ($FILE_WRITER[{instances}] ATTR ({writer}))
           SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt', QuotedData = 'Optional')););"
    );
    site.run(script, arguments)
}

#[test]
fn quotes_tell_null_from_empty_text() {
    let site = site("1|a,b\n2|\n3|\"\"\n4|x\"y\n");
    write(&site, 1, "FileName = 'out', TextDelimiter = ',', QuotedData = 'Optional'", &[]).exits(0);
    assert_eq!(site.read("out"), "1,\"a,b\"\n2,\n3,\"\"\n4,\"x\"\"y\"\n");
    write(&site, 1, "FileName = 'out', TextDelimiter = ','", &[]).says("QuotedData");
    assert_eq!(site.read("out"), "1,a,b\n2,\n3,\n4,x\"y\n");
}

#[test]
fn appending_writes_the_header_and_the_mark_once() {
    let site = site("1|a\n");
    let writer = "FileName = 'out', OpenMode = 'WriteAppend', AddHeaderRow = 'Y', WriteBOM = 'Y', \
                  AppendDelimiter = 'Y'";
    write(&site, 1, writer, &[]).exits(0);
    site.write("out", site.read("out") + "unended");
    write(&site, 1, writer, &[]).exits(0);
    assert_eq!(site.read("out"), "\u{feff}k|v|\n1|a|\nunended\n1|a|\n");
}

#[test]
fn instances_and_a_size_limit_number_the_files() {
    let site = site("1|a\n2|b\n3|c\n4|d\n5|e\n");
    write(&site, 2, "FileName = 'out.csv', FileSizeMax = '12', AddHeaderRow = 'Y'", &[]).exits(0);
    let files = ["out-1-001.csv", "out-1-002.csv", "out-2-001.csv"].map(|name| site.read(name));
    assert_eq!(files, ["k|v\n1|a\n3|c\n", "k|v\n5|e\n", "k|v\n2|b\n4|d\n"]);
}

#[test]
fn a_failed_export_leaves_the_old_file_and_nothing_else() {
    let site = site(&("1|a\n".repeat(50_000) + "2|\"open\n"));
    site.write("exports/out", "old\n");
    for mode in ["Write", "WriteAppend"] {
        write(&site, 1, &format!("FileName = 'exports/out', OpenMode = '{mode}'"), &[]).exits(12);
        assert_eq!(site.read("exports/out"), "old\n");
        assert_eq!(site.path("exports").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_character_that_the_encoding_lacks_is_an_error() {
    let site = site("\u{feff}1|é\n2|ł\n");
    let ran = write(&site, 1, "FileName = 'out'", &["--encoding", "windows-1252"]);
    ran.exits(12).says("record 2: field `v`");
}

#[test]
fn a_job_cannot_write_over_its_input_or_the_database() {
    let site = site("1|a\n");
    site.sql("CREATE TABLE t (k INTEGER); INSERT t (7)");
    for name in ["./in.txt", "pintail.duckdb"] {
        let ran = write(&site, 1, &format!("FileName = '{name}'"), &[]);
        assert!(matches!(ran.status, Some(8 | 12)), "{}", ran.output());
    }
    assert_eq!((site.read("in.txt"), site.rows("t")), ("1|a\n".into(), vec!["7".into()]));
}

/// Copies `in.txt`, which has the attributes `from`, to `out.txt`.
fn copy(site: &Site, schema: &str, from: &str, to: &str) -> crate::site::Ran {
    let script = format!(
        "DEFINE JOB j (DEFINE SCHEMA s ({schema});
         APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out.txt', {to}))
         SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt', {from})););"
    );
    site.run(script, &["--fresh"])
}

#[test]
fn a_fixed_width_line_that_splits_two_ways_is_neither_read_nor_written() {
    let (site, schema) = (Site::new(), "x CHAR(3), y CHAR(1), z VARCHAR(3)");
    let (text, delimited) = ("Format = 'Text'", "Format = 'Delimited'");
    copy(site.write("in.txt", "éab1xy\n"), schema, text, delimited).exits(12).says("two ways");
    copy(site.write("in.txt", "éab|1|xy\n"), schema, delimited, text).exits(0);
    copy(site.write("in.txt", site.read("out.txt")), schema, text, delimited).exits(0);
    assert_eq!(site.read("out.txt"), "éab|1|xy \n");
}

#[test]
fn empty_values_survive_a_copy() {
    let (site, quoted) = (Site::new(), "QuotedData = 'Optional'");
    copy(site.write("in.txt", "1|\"\"\n2|\n"), "k INTEGER, v VARBYTE(2)", quoted, quoted).exits(0);
    assert_eq!(site.read("out.txt"), "1|\"\"\n2|\n");
    copy(site.write("in.txt", "xy\n\ncd\n"), "v CHAR(2)", "Format = 'Text'", quoted).exits(0);
    assert_eq!(site.read("out.txt"), "xy\n\ncd\n");
}

#[test]
fn an_endless_date_is_not_written_as_some_day() {
    let site = Site::new();
    site.duck("CREATE TABLE t AS SELECT DATE 'infinity' AS d");
    let script = "DEFINE JOB j (APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out.txt'))
        SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SEL * FROM t;')););";
    site.run(script, &[]).exits(12).says("outside the years");
}
