//! The attributes of the file writer, and what a failed export leaves.

use std::fs;
use std::io::{Read, Write};

use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::faults::Running;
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
    write(&site, 1, "FileName = 'out', TextDelimiter = ','", &[]).exits(4).says("QuotedData");
    assert_eq!(site.read("out"), "1,a,b\n2,\n3,\n4,x\"y\n");
    write(&site, 1, "FileName = 'out', TextDelimiter = ',', QuotedData = 'No'", &[]).exits(0);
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
    // Each is read as a larger set, or has a look-alike.
    for (set, has, lacks) in [
        ("latin1", 'é', '€'),
        ("iso-8859-9", 'ğ', '…'),
        ("ascii", 'e', 'é'),
        ("gb2312", '汉', '漢'),
        ("euc-kr", '한', '똠'),
        ("shift_jis", '円', '¥'),
    ] {
        site.write("in.txt", format!("\u{feff}1|{has}\n2|{lacks}\n"));
        write(&site, 1, "FileName = 'out'", &["--encoding", set])
            .exits(12)
            .says("record 2: field `v`");
    }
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

#[test]
fn an_export_that_would_read_back_as_other_rows_is_no_success() {
    let site = site("1|\"a\nb\"\n2|\n");
    write(&site, 1, "FileName = 'out'", &[]).exits(4).says("line end");
    write(&site, 1, "FileName = 'out', Format = 'Binary'", &[]).exits(4).says("IndicatorMode");
    write(&site, 1, "FileName = 'out', Format = 'Binary', IndicatorMode = 'N'", &[]).exits(0);
    site.write("in.txt", "1|a\n").write("part-002", "2|b\n");
    write(&site, 1, "FileName = 'part', FileSizeMax = '9'", &[]).exits(4).says("part-002");
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn appended_records_start_on_a_line_of_their_own_or_not_at_all() {
    let site = site("1|a\n");
    let append = |name, more| {
        write(
            &site,
            1,
            &format!("FileName = '{name}', OpenMode = 'WriteAppend'{more}"),
            &["--fresh"],
        )
    };
    for (old, new) in [("0|z", "0|z\n1|a\n"), ("0|z\n", "0|z\n1|a\n"), ("", "k|v\n1|a\n")] {
        site.write("out.gz", gzip(old));
        append("out.gz", ", AddHeaderRow = 'Y'").exits(0);
        let mut text = String::new();
        MultiGzDecoder::new(fs::File::open(site.path("out.gz")).unwrap())
            .read_to_string(&mut text)
            .unwrap();
        assert_eq!(text, new);
    }
    for (name, old, more) in [
        ("out.gz", gzip("0|z\n")[..15].to_vec(), ""),
        ("out.gz", [gzip("0|z\n"), vec![0; 9]].concat(), ""),
        ("out", b"\xff\xfe0\0\n\0".to_vec(), ""),
        ("out", b"\x04\0ab".to_vec(), ", Format = 'Formatted'"),
    ] {
        site.write(name, &old);
        append(name, more).exits(12).says("cannot append to");
        assert_eq!(fs::read(site.path(name)).unwrap(), old);
    }
}

#[test]
fn a_compressed_file_is_read_whole_or_refused() {
    let site = Site::new();
    let read = |name: &str, content: Vec<u8>| {
        let script = format!(
            "DEFINE JOB j (DEFINE SCHEMA s (v VARCHAR(9)); APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out'))
             SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = '{name}')););"
        );
        site.write(name, content).run(script, &[])
    };
    read("in.gz", [gzip("a\n"), vec![0; 70_000], gzip("b\n"), vec![0; 3]].concat()).exits(0);
    assert_eq!(site.read("out"), "a\nb\n");
    read("in.gz", [gzip("a\n"), b"\0\0b\n".to_vec()].concat()).exits(12).says("in.gz");

    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in ["part1", "part2"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"a\n").unwrap();
    }
    let names = regex::bytes::Regex::new("part2").unwrap();
    let twice = names.replace_all(zip.finish().unwrap().get_ref(), b"part1").into_owned();
    read("in.zip", twice).exits(12).says("several files of one name");
}

#[test]
fn the_first_signal_stops_a_job_that_waits_on_a_pipe() {
    let site = site(&"1|abcdefghi\n".repeat(20_000));
    Ran::of(site.program("mkfifo").args(["pipe", "list"])).exits(0);
    let start = |reader: &str| {
        let script = format!(
            "DEFINE JOB j (DEFINE SCHEMA s (k INTEGER, v VARCHAR(9));
             STEP first (APPLY TO OPERATOR ($OS_COMMAND ATTR (OsCmd = 'touch started')););
             STEP second (APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'pipe'))
                          SELECT * FROM OPERATOR ($FILE_READER(s) ATTR ({reader}));););"
        );
        let mut command = site.write("job.tpt", script).command(&["run", "job.tpt", "--fresh"]);
        let mut job = Running::start(&mut command);
        job.wait_until(|| fs::remove_file(site.path("started")).is_ok());
        job
    };
    for reader in ["FileName = 'in.txt'", "FileName = 'list'", "FileName = 'list', FileList = 'Y'"]
    {
        let job = start(reader);
        // Nothing shows that it waits for the other end, and an early signal must stop it too.
        std::thread::sleep(std::time::Duration::from_millis(400));
        job.signal(libc::SIGTERM).exits(12).says("interrupted");
    }
    fs::remove_file(site.path("pipe")).unwrap();
    Ran::of(site.program("mkfifo").arg("pipe")).exits(0);
    let job = start("FileName = 'in.txt'");
    let mut reader = fs::File::open(site.path("pipe")).unwrap();
    reader.read_exact(&mut [0]).unwrap();
    job.signal(libc::SIGTERM).exits(12).says("interrupted");
}

#[test]
fn after_a_failure_every_consumer_accounts_for_what_was_read() {
    let site = site(&"1|abcdefghi\n".repeat(9));
    site.sql("CREATE TABLE t (k INTEGER, v VARCHAR(9)) UNIQUE PRIMARY INDEX (k)");
    for (operator, file) in [("$STREAM", "/dev/full"), ("$INSERTER", "out")] {
        let script = format!(
            "DEFINE JOB j (DEFINE SCHEMA s (k INTEGER, v VARCHAR(9));
             APPLY ('INS t (:k, :v);') TO OPERATOR ({operator}), APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = '{file}'))
             SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt')););"
        );
        site.run(script, &["--fresh", "--report", "report.json"]).exits(12).says("Not written");
        let report: serde_json::Value = serde_json::from_str(&site.read("report.json")).unwrap();
        let step = &report["steps"][0];
        let (load, writer) = (&step["loads"][0], &step["writers"][0]);
        let counts = [
            &step["producers"][0]["read"],
            &load["sent"],
            &writer["unwritten"],
            &writer["records"],
        ];
        assert_eq!(counts, [9, 9, 9, 0], "{step}");
    }
}
