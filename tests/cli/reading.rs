//! Files as people save them, and the attributes of the file reader.

use std::io::Write;

use crate::site::{INSERT, Job, Ran, Site};

/// Copies `in.txt` to `out.txt`, which quotes every value but NULL.
#[track_caller]
fn copy(site: &Site, schema: &str, reader: &str) -> Ran {
    let file = if reader.contains("FileName = 'in") { "" } else { "FileName = 'in.txt', " };
    let format = if reader.contains("Format =") { "" } else { ", Format = 'Delimited'" };
    let reader = format!("{file}{reader}{format}").replace(", , ", ", ");
    let script = format!(
        "DEFINE JOB j (
           DEFINE SCHEMA s ({schema});
           DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA s ATTRIBUTES ({reader});
           DEFINE OPERATOR writer TYPE DATACONNECTOR CONSUMER SCHEMA *
           ATTRIBUTES (FileName = 'out.txt', Format = 'Delimited', QuotedData = 'Yes',
                       OpenQuoteMark = '<', CloseQuoteMark = '>');
           APPLY TO OPERATOR (writer) SELECT * FROM OPERATOR (reader););"
    );
    site.run(script, &[])
}

const PAIR: &str = "k VARCHAR(5), v VARCHAR(5)";
const TRIPLE: &str = "k VARCHAR(5), v VARCHAR(5), w VARCHAR(5)";

#[track_caller]
fn reads(schema: &str, reader: &str, content: impl AsRef<[u8]>, expected: &str) -> Ran {
    let site = Site::new();
    let ran = copy(site.write("in.txt", content), schema, reader).exits(0);
    assert_eq!(site.read("out.txt"), expected, "{reader}");
    ran
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn ordinary_files_read_like_a_clean_one() {
    let marked = utf16("\u{feff}1|é\r\n2|b");
    let texts = ["1|é|\r2|b\r\n\u{1a}", "\u{feff}\n1|é\n \t\n\u{feff}2|b"].map(str::as_bytes);
    for content in texts.into_iter().chain([&marked[..]]) {
        reads(PAIR, "", content, "<1>|<é>\n<2>|<b>\n");
    }
    reads(PAIR, "", "", "");
}

#[test]
fn attributes_shape_the_fields() {
    for (reader, content, expected) in [
        ("TextDelimiterHex = '1F', NullColumns = 'N'", "a|\u{1f}", "<a|>|<>\n"),
        ("TextDelimiter = '::', EscapeTextDelimiter = '\\'", "a\\::b::c\\d", "<a::b>|<c\\d>\n"),
        ("QuotedData = 'Y', EscapeQuoteDelimiter = '\\'", "\"a\\\"|\"\"\"|", "<a\"|\">|\n"),
        ("QuotedData = 'Optional', TrimColumns = 'Both'", " \" a\" |  ", "< a>|\n"),
        ("TrimColumns = 'Leading', TrimChar = '0'", "0010|a0", "<10>|<a0>\n"),
        ("AcceptMissingColumns = 'Y', AcceptExcessColumns = 'Y'", "a\nb|c|d", "<a>|\n<b>|<c>\n"),
        ("TruncateColumnData = 'Y', SkipRows = 2", "title\n\nääääää|b", "<äääää>|<b>\n"),
    ] {
        reads(PAIR, reader, content, expected);
    }
    let replacing = "ValidUTF8 = 'Y', ReplacementUTF8Char = '?'";
    reads(PAIR, replacing, b"1|\xE9a", "<1>|<?a>\n").says("ValidUTF8");
}

#[test]
fn fixed_widths_count_characters_or_else_bytes() {
    let schema = "k CHAR(3), d ANSIDATE, v VARCHAR(4)";
    let content = "äbc2024-03-09x\nä           two \n";
    reads(schema, "Format = 'Text'", content, "<äbc>|<2024-03-09>|<x>\n<ä  >||<two>\n");
    let (schema, content) = (schema.replace("VARCHAR", "CHAR"), "äb2024-03-09four\n");
    reads(&schema, "Format = 'Text'", content, "<äb >|<2024-03-09>|<four>\n");
}

#[test]
fn binary_fields_have_teradatas_layouts() {
    let schema = "a BYTEINT, b DECIMAL(4,2), c NUMBER, d INTDATE, e CHAR(2), f VARBYTE(4), g FLOAT";
    let body = b"\x02\xFF\x6A\xFF\x03\x01\x00\xF1\xBF\xDD\xFF\xFFa \x01\x00\xAB\0\0\0\0\0\0\0\0";
    let content = [&[body.len() as u8, 0, 0, 0], &body[..], b"\r\n"].concat();
    let reader = "Format = 'Formatted4', IndicatorMode = 'Y'";
    reads(schema, reader, content, "<-1>|<-1.50>|<-1.5>|<1899/12/31>|<a >|<AB>|\n");
}

#[test]
fn a_file_that_does_not_fit_is_told_what_would() {
    let site = Site::new();
    let unmarked = utf16("1|a\n");
    let cases: [(&[u8], &str); 8] = [
        (b"\xFF\xFE\0\x001\0\0\0", "UTF-32"),
        (b"1;a\n", "TextDelimiter = ';'"),
        (b"\"1\",\"a,b\"\n", "QuotedData = 'Optional'"),
        (b"Daily report\n\nk|v\n1|a\n", "SkipRows = 3"),
        (b"1|a\n2|\xE9\n", "in.txt, line 2"),
        (&unmarked, "--encoding utf-16be"),
        (&gzip("1|a\n"), "`.gz`"),
        (b"1|a\n\x1b[2J\n", "\\u{1b}[2J"),
    ];
    for (content, advice) in cases {
        copy(site.write("in.txt", content), PAIR, "").exits(12).says(advice);
        assert!(!site.path("out.txt").exists());
    }
}

#[test]
fn a_header_shows_which_column_the_schema_has_wrong() {
    let site = Site::new();
    let reader = "SkipRows = 1, MatchByName = 'No'";
    copy(site.write("in.txt", "k|w\n1|b"), TRIPLE, reader).exits(12).says("lacks `v`");
    copy(site.write("in.txt", "k|x|v\n1|a|b"), PAIR, reader).exits(12).says("as field 2");
}

#[test]
fn a_file_that_may_be_misread_draws_a_warning() {
    reads(PAIR, "", "Title|\nk|v", "<Title>|\n<k>|<v>\n").says("SkipRows = 2");
    let repeated = reads(PAIR, "SkipRows = 1", "k|k\n1|a", "<1>|<a>\n");
    assert!(!repeated.output().contains("another order"));
    reads(TRIPLE, "", "1| a| b", "<1>|< a>|< b>\n").says("TrimColumns");
    reads(PAIR, "", "k|v", "<k>|<v>\n").says("SkipRows = 1");
    reads(PAIR, "", "1|\"a\"", "<1>|<\"a\">\n").says("QuotedData");
    reads(PAIR, "AcceptMissingColumns = 'Y'", "1,a", "<1,a>|\n").says("TextDelimiter = ','");
}

/// Returns the good records and the bad ones.
#[track_caller]
fn sorts(schema: &str, reader: &str, content: impl AsRef<[u8]>) -> [String; 2] {
    let site = Site::new();
    let reader = format!("{reader}, RecordErrorFileName = 'bad.txt'");
    copy(site.write("in.txt", content), schema, &reader).exits(4);
    [site.read("out.txt"), site.read("bad.txt")]
}

#[test]
fn a_closing_delimiter_counts_only_if_the_first_record_has_one() {
    assert_eq!(sorts(PAIR, "SkipRows = 1", "k|v|\n1|a\n2|b|\n"), ["<1>|<a>\n", "2|b|\n"]);
    reads(PAIR, "SkipRows = 1", "k|v\n\n1|a|\n2|b|\n", "<1>|<a>\n<2>|<b>\n");
    // Against a heading that has none, one record proves nothing.
    let by_name = "MatchByName = 'Yes'";
    assert_eq!(sorts(PAIR, by_name, "k|v\n1|a|\n2|b\n"), ["<2>|<b>\n", "k|v\n1|a|\n"]);
    reads(PAIR, by_name, "k|v\n1|a|\n2|b|\n", "<1>|<a>\n<2>|<b>\n");
}

#[test]
fn no_line_from_inside_quotes_is_a_record() {
    let inner = "8|x\n".repeat(600_000);
    let bad = format!("1|\"long\n{inner}\"\n\"2\"x|\"a\n9|y\n\"\n3|b|\"c\n9|z\n\"\n4|\"open\n");
    let sorted = sorts(PAIR, "QuotedData = 'Optional'", format!("{bad}5|e\n"));
    assert!(sorted == ["<5>|<e>\n".into(), bad], "{:.80}", sorted[0]);

    let header = "k|\"v\n1|w\"\n2|b\n";
    for rows in 1..=2 {
        let reader = format!("QuotedData = 'Optional', SkipRows = {rows}");
        assert!(!reads(PAIR, &reader, header, "<2>|<b>\n").output().contains("warning"));
    }
    let reader = "QuotedData = 'Optional', SkipRows = 1";
    assert_eq!(sorts(PAIR, reader, "\"title\n1|a\"\n2|b\n"), ["<2>|<b>\n", "\"title\n1|a\"\n"]);
}

#[test]
fn a_quote_that_stays_open_past_the_limit_is_followed_to_its_end() {
    let site = Site::new();
    let filler = format!("{}\n", " ".repeat(1 << 16)).repeat(300);
    let reader = "QuotedData = 'Optional', RecordErrorFileName = 'bad.txt'";
    site.write("in.txt", format!("0|a\n1|\"b\n2|c\n{filler}3|d\"\n"));
    copy(&site, PAIR, reader).exits(12).says("line 2: this record is longer than 16 MiB");
    site.write("in.txt", format!("0|a\n1|\"b\n2|c\n{filler}3|\"d\"\n"));
    copy(&site, PAIR, reader).exits(4);
    assert_eq!(site.read("out.txt"), "<0>|<a>\n<2>|<c>\n<3>|<d>\n");
}

#[test]
fn a_header_in_another_order_stops_a_job_that_does_not_say_what_to_do() {
    let site = Site::new();
    for content in ["V|K\na|1", "k|new|v\n1|x|a"] {
        let reader = "SkipRows = 1, AcceptExcessColumns = 'Y'";
        copy(site.write("in.txt", content), PAIR, reader).exits(12).says("MatchByName");
    }
    reads(PAIR, "SkipRows = 1, MatchByName = 'No'", "V|K\na|1", "<a>|<1>\n");
    reads(PAIR, "SkipRows = 1, MatchByName = 'Yes'", "V|K\na|1", "<1>|<a>\n");
    reads(TRIPLE, "SkipRows = 2", "W|2024|\nk|v|w\n1|a|b", "<1>|<a>|<b>\n");
}

#[test]
fn each_file_is_matched_by_its_own_heading() {
    let site = Site::new();
    site.write("in1.txt", "Report\n\n\"Unit\nPrice\"|note| KEY ||\n5|n|1||\n||||\nshort\n");
    site.write("in2.txt", "key|unit_price\n2|6\nkey|unit_price\n").write("in3.txt", "");
    let reader = "FileName = 'in?.txt', MatchByName = 'Yes', Headings = ['Key', 'Unit price'], \
                  QuotedData = 'Optional', RecordErrorFileName = 'bad.txt'";
    copy(&site, PAIR, reader).exits(4).says("lacks `note`");
    assert_eq!(site.read("out.txt"), "<1>|<5>\n<2>|<6>\n");
    assert_eq!(
        site.read("bad.txt"),
        "\"Unit\nPrice\"|note| KEY ||\nshort\nkey|unit_price\nkey|unit_price\n"
    );
}

#[test]
fn a_file_whose_headings_do_not_settle_its_columns_is_not_read() {
    let site = Site::new();
    for (content, message) in [
        ("k|value\n1|a", "no column is headed `v`"),
        ("k;v\n1;a", "TextDelimiter = ';'"),
        ("k|v|V\n1|a|b", "more than one column is headed `V`"),
        ("1|a\nk|v\n2|b", "above the heading"),
        ("k|v\n1|a\nv|k\nb|2", "line 3: a second heading"),
    ] {
        site.write("in.txt", content);
        copy(&site, "k INTEGER, v VARCHAR(5)", "MatchByName = 'Yes'").exits(12).says(message);
    }
}

#[test]
fn backslashes_escape_as_in_a_dump() {
    let reader = "BackslashEscapes = 'Y', NullColumns = 'N', QuotedData = 'Optional'";
    let content = "a\\|\\t|\\N\n\\\\N|\n\"\\\"\"\"\"|x\\\n1\nC:\\d|b\n";
    let good = "<a|\t>|\n<\\N>|<>\n<\"\">|<x\n1>\n";
    assert_eq!(sorts(PAIR, reader, content), [good, "C:\\d|b\n"]);
}

#[test]
fn exact_values_are_read_as_written_or_not_at_all() {
    let numbers = "ExactValues = 'Y', DecimalMark = ',', CurrencySign = '€', NullText = ['NA']";
    let good = "1.234,5\n-€ 1 000\n(2,50)\n3,1-\n1,5e2\n7,000\nna\n";
    let bad = "12.50\n0,125\n007\n1-2\n5%\n-\n(3)\n$4\n1.23.456\n12E3\n10000000\n";
    let read = "<1234.50>\n<-1000.00>\n<-2.50>\n<-3.10>\n<150.00>\n<7.00>\n\n";
    assert_eq!(sorts("n DECIMAL(9,2)", numbers, [good, bad].concat()), [read, bad]);

    let dates = "ExactValues = 'Y', DateOrder = 'MDY', FirstYear = 1950";
    let good = "2024-02-29T10:05\n3/4/49 12:00:01 AM\n31-DEC-50\nMay 6, 2024 1:02 pm\n0000-00-00\n";
    let bad = "13/01/2024\n2023-02-29\n2024-01-01 10:00Z\n2024-01-01 10:00:00.5\n10:00\n45000\n";
    let read = "<2024-02-29 10:05:00>\n<2049-03-04 00:00:01>\n<1950-12-31 00:00:00>\n\
                <2024-05-06 13:02:00>\n\n";
    assert_eq!(sorts("t TIMESTAMP(0)", dates, [good, bad].concat()), [read, bad]);
}

#[test]
fn exact_values_refuse_utf8_read_as_another_set_despite_a_stray_byte() {
    let site = Site::new();
    let script = "USING CHARACTER SET LATIN1252_0A DEFINE JOB j (
      DEFINE SCHEMA s (k VARCHAR(5), v VARCHAR(9));
      APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out.txt'))
      SELECT * FROM OPERATOR ($FILE_READER (s) ATTR (FileName = 'in.txt', ExactValues = 'Y')););";
    // One pair of its letters is UTF-8 by chance.
    site.write("in.txt", b"1|CAF\xC9\x94\n2|\xE9t\xE9\n").run(script, &[]).exits(0);
    site.write("in.txt", ["1|a\n2|été\n3|ça\n4|".as_bytes(), b"\xE9\n"].concat());
    site.run(script, &[]).exits(12).says("line 2").says("this file is UTF-8");
}

#[test]
fn a_schema_may_name_macro_character_sets_and_objects_by_name() {
    let site = Site::new();
    site.write("in.txt", "1|a|part").write("part", "abc");
    site.sql("CREATE MULTISET TABLE t (k INTEGER, v CHAR, w CLOB)");
    let script = "DEFINE JOB j (
      DEFINE SCHEMA s DEFAULT MACROCHARSET (UNICODE) (
        k VARCHAR(5) MACROCHARSET (LATIN), v CHAR MACROCHARSET UNICODE, w CLOB BY NAME);
      APPLY ('INS t (:k, :v, :w);') TO OPERATOR ($STREAM)
      SELECT * FROM OPERATOR ($FILE_READER (s) ATTR (FileName = 'in.txt')););";
    site.run(script, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a|abc"]);
}

#[test]
fn a_generated_schema_has_the_widths_of_the_named_character_set() {
    let site = Site::new();
    site.sql("CREATE MULTISET TABLE t (a CHAR(2) CHARACTER SET LATIN, b CHAR(1), k BYTEINT)");
    for (set, record) in [("UTF8", "\x08\0é  €\x07"), ("ASCII", "\x04\0abc\x08")] {
        let script = format!(
            "USING CHARACTER SET {set} DEFINE JOB j (APPLY $INSERT TO OPERATOR ($STREAM ATTR (
               TargetTable = 't')) SELECT * FROM OPERATOR ($FILE_READER ('t') ATTR (
               FileName = 'in.dat', Format = 'Binary')););"
        );
        site.write("in.dat", record).run(script, &["-u", "TargetTable='t'"]).exits(0);
    }
    assert_eq!(site.rows("t"), ["ab|c|8", "é|€|7"]);
}

#[test]
fn the_error_file_has_a_verbosity_and_a_limit() {
    let site = Site::new();
    site.write("in.txt", "1|a\n2\n3|c|d\n4|toolong\n");
    let reader = "RecordErrorFileName = 'bad.txt', AcceptExcessColumns = 'Yes'";
    copy(&site, PAIR, reader).exits(4);
    assert_eq!(site.read("out.txt"), "<1>|<a>\n<3>|<c>\n");
    assert_eq!(site.read("bad.txt"), "2\n3|c|d\n4|toolong\n");
    let reader = "RecordErrorFileName = 'bad.txt', RecordErrorVerbosity = 'High', ErrorLimit = 2";
    copy(&site, PAIR, reader).exits(12).says("ErrorLimit of 2");
    assert!(
        site.read("bad.txt").starts_with("in.txt|2|too few fields: 1 where the schema has 2|2\n")
    );
}

#[test]
fn a_cut_file_is_an_error_with_its_offset() {
    let site = Site::new();
    let whole = gzip(&"1|a\n".repeat(100));
    site.write("in.gz", &whole[..whole.len() - 4]).write("in.txt", b"\x01\x00\x07\x01\x00");
    copy(&site, PAIR, "FileName = 'in.gz'").exits(12).says("at offset");
    copy(&site, "k BYTEINT", "Format = 'Binary'").exits(12).says("offset 3");
}

#[test]
fn a_huge_file_with_no_line_end_is_refused() {
    let site = Site::new();
    let file = std::fs::File::create(site.path("in.txt")).unwrap();
    file.set_len(1 << 36).unwrap();
    copy(&site, PAIR, "RecordErrorFileName = 'bad.txt'").exits(12).says("longer than 16 MiB");
}

#[test]
fn several_files_are_read_by_name_or_as_listed() {
    let site = Site::new();
    site.write("in2.gz", gzip("k|v\n2|b")).write("in1.txt", "k|v\n1|a");
    copy(&site, PAIR, "FileName = 'in?.*', SkipRows = 1, SkipRowsEveryFile = 'Y'").exits(0);
    assert_eq!(site.read("out.txt"), "<1>|<a>\n<2>|<b>\n");
    site.write("in.txt", "in2.gz\r\nin1.txt\r\n");
    copy(&site, PAIR, "FileList = 'Y', SkipRows = 3").exits(0);
    assert_eq!(site.read("out.txt"), "<1>|<a>\n");
}

#[cfg(unix)]
#[test]
fn a_named_pipe_feeds_a_load() {
    let site = Site::new();
    site.sql("CREATE TABLE t (k INTEGER, v VARCHAR(5))");
    Ran::of(site.program("mkfifo").arg("in.txt")).exits(0);
    let pipe = site.path("in.txt");
    let feeder = std::thread::spawn(|| std::fs::write(pipe, "1|a\nx|b\n3|c").unwrap());
    site.run(Job::new("LOAD", INSERT), &[]).exits(0);
    feeder.join().unwrap();
    assert_eq!(site.rows("t"), ["1|a", "3|c"]);
    assert_eq!(site.query("SELECT decode(DataParcel) FROM t_ET"), ["x|b"]);
}
