//! `pintail new`, and the jobs that it writes.

use crate::site::{Ran, Site};

/// Writes the job for `content`, which must lint clean and be formatted, as `job.tpt`.
#[track_caller]
fn scaffold(content: impl AsRef<[u8]>, arguments: &[&str]) -> (Site, Ran) {
    let site = Site::new();
    site.write("in.csv", content);
    let new = site.pintail(&[&["new", "in.csv", "--table", "t"], arguments].concat()).exits(0);
    site.write("job.tpt", &new.stdout);
    let lint = site.pintail(&["lint", "job.tpt", "--format", "json"]).exits(0);
    assert!(!lint.stdout.contains("\"message\""), "{}", lint.stdout);
    site.pintail(&["fmt", "--check", "job.tpt"]).exits(0);
    (site, new)
}

#[track_caller]
fn loaded(content: impl AsRef<[u8]>, arguments: &[&str]) -> Site {
    let (site, _) = scaffold(content, arguments);
    site.pintail(&["run", "job.tpt"]).exits(0);
    site
}

fn columns(site: &Site) -> String {
    site.query("SELECT column_name || ' ' || column_type FROM (DESCRIBE t)").join(", ")
}

#[test]
fn headings_become_names_and_values_keep_their_meaning() {
    let site = loaded(
        "Zip,Unit Price ($),Date,2024,,zip,seenAt,*/ it's\n\
         01234,\"1,200.50\",31/01/2024,NULL,1e-3,a,2024-01-31T10:00:00.25,\"x\ny\"\n\
         99999,5,01/02/2024,7,2.5,b,2024-02-01T00:00:00,\n",
        &[],
    );
    assert_eq!(
        columns(&site),
        "zip VARCHAR, unit_price DECIMAL(18,2), date_ DATE, c_2024 INTEGER, column_5 DOUBLE, \
         zip_6 VARCHAR, seen_at TIMESTAMP, its VARCHAR"
    );
    assert_eq!(
        site.rows("t"),
        [
            "01234|1200.50|2024-01-31|~|0.001|a|2024-01-31 10:00:00.25|x\ny",
            "99999|5.00|2024-02-01|7|2.5|b|2024-02-01 00:00:00|~",
        ]
    );
}

#[test]
fn odd_headings_and_long_values_make_a_job_that_runs() {
    let site = loaded(format!("名前,m³/h,Ⅷ,name,user\nあ,1,2,b,{}\n", "x".repeat(70_000)), &[]);
    assert_eq!(
        site.query("SELECT 名前, m_h, column_3, name, length(user_) FROM t"),
        ["あ|1|2|b|70000"]
    );
}

#[test]
fn a_spreadsheet_with_a_title_and_decimal_commas_loads() {
    let text = "Umsätze\r\n\r\nOrt;Größe;Tag\r\nKöln;1.234,5;9.3.2024\r\nBonn;0,25;31.12.2023\r\n";
    let (bytes, ..) = encoding_rs::WINDOWS_1252.encode(text);
    let site = loaded(bytes, &["--encoding", "windows-1252"]);
    assert_eq!(columns(&site), "ort VARCHAR, größe DECIMAL(18,2), tag DATE");
    assert_eq!(site.rows("t"), ["Bonn|0.25|2023-12-31", "Köln|1234.50|2024-03-09"]);
}

#[test]
fn a_file_without_a_header_keeps_its_first_record() {
    assert_eq!(loaded("1\ta\n2\tb\n", &[]).rows("t"), ["1|a", "2|b"]);
    assert_eq!(loaded("a|b\nc|d\n", &["--header", "no"]).rows("t"), ["a|b", "c|d"]);
}

#[test]
fn titles_and_malformed_lines_do_not_mislead_it() {
    let (site, _) = scaffold("sep=;\nSales;;\na;b;\n1,5;x;\n2;y;z;z\n3,5;w;\n4;v;\n", &[]);
    site.pintail(&["run", "job.tpt"]).exits(4);
    assert_eq!(site.rows("t"), ["1.5|x", "3.5|w", "4.0|v"]);
}

#[test]
fn ambiguity_is_said_and_not_hidden() {
    let (_, new) = scaffold("a,b\n01/02/2024,\"1,234\"\n03/04/2024,\"5,678\"\n", &[]);
    assert!(new.stdout.contains("the day is taken to come first"));
    assert!(new.stdout.contains("Ambiguous, so kept as text"));
    assert!(new.stderr.contains("`a`") && new.stderr.contains("`b`"), "{}", new.stderr);
    let site = loaded("a,b\n01/02/2024,01/31/2024\n", &[]);
    assert_eq!(site.rows("t"), ["2024-01-02|2024-01-31"]);
}

#[test]
fn a_second_day_keeps_the_rejects_of_the_first() {
    let (site, _) = scaffold("k,v\n1,a\n2,b\n", &["--key", "k"]);
    for (day, records) in ["1,a\nx,b\nshort\n", "1,c\ny,d\ntoo,long,here\n"].iter().enumerate() {
        site.write(format!("{day}.csv"), format!("k,v\n{records}"));
        site.pintail(&["run", "job.tpt", "-u", &format!("DataFile='{day}.csv'")]).exits(4);
    }
    assert_eq!(site.rows("t"), ["1|c"]);
    assert_eq!(site.query("SELECT decode(HostData) FROM t_ET ORDER BY 1"), ["x,b", "y,d"]);
    let set_aside = glob::glob(&site.path("*.bad").to_string_lossy()).unwrap();
    let mut lines: Vec<_> =
        set_aside.map(|it| std::fs::read_to_string(it.unwrap()).unwrap()).collect();
    lines.sort();
    assert_eq!(lines, ["short\n", "too,long,here\n"]);
}

#[test]
fn a_feed_inserts_updates_and_deletes_and_stale_records_lose() {
    let site = loaded(
        "op,id,v,version\nI,ab,a,1\nI,AB,b,1\nU,ab,c,3\nU,ab,stale,2\nI,x,d,5\nD,x,,4\n\
         I,y,e,1\nD,y,,2\n?!,z,f,1\n",
        &["--key", "id", "--operation", "op", "--newer", "version"],
    );
    assert_eq!(site.rows("t"), ["AB|b|1", "ab|c|3", "x|d|5"]);
    assert_eq!(site.query("SELECT decode(HostData) FROM t_ET ORDER BY 1"), ["?!,z,f,1", "D,x,,4"]);
}

#[test]
fn a_table_of_nothing_but_its_key_takes_each_key_once() {
    assert_eq!(loaded("a,b\n1,2\n1,2\n1,3\n", &["--key", "a,b"]).rows("t"), ["1|2", "1|3"]);
}

#[test]
fn a_request_that_does_not_fit_the_file_is_refused() {
    let site = Site::new();
    site.write("in.csv", "k,v\n1,a\n").write("empty.csv", "").write("latin.csv", b"k,v\n1,\xE9\n");
    for (arguments, message) in [
        ("in.csv --table t --key id", "its columns are k, v"),
        ("in.csv --table t --key k --newer v", "holds text"),
        ("in.csv --table t --key v --operation k", "codes such as I, U and D"),
        ("in.csv --table a.b.c", "not a table name"),
        ("empty.csv --table t", "no records"),
        ("latin.csv --table t", "--encoding"),
        ("absent.csv --table t", "absent.csv"),
    ] {
        let arguments: Vec<_> = ["new"].into_iter().chain(arguments.split(' ')).collect();
        assert_eq!(site.pintail(&arguments).exits(8).says(message).stdout, "");
    }
}

#[test]
fn a_malformed_first_record_is_set_aside_and_not_skipped() {
    for arguments in [&[][..], &["--header", "no"]] {
        let (site, _) = scaffold("1,Reed, Rush,5\n2,b,6\n3,c,7\n4,d,8\n", arguments);
        site.pintail(&["run", "job.tpt"]).exits(4);
        site.write("in.csv", "5,e,9\n").pintail(&["run", "job.tpt"]).exits(0);
        assert_eq!(site.query("SELECT column_1 FROM t ORDER BY 1"), ["2", "3", "4", "5"]);
    }
}

#[test]
fn a_header_that_is_shorter_than_the_records_draws_a_warning() {
    for arguments in [&[][..], &["--header", "yes"]] {
        let (site, new) = scaffold("k,v,n\n1,a,4\n2,b,5,9\n3,c,6,9\n4,d,7,9\n", arguments);
        new.says("differ in their number of fields").says("SkipRows = 1");
        site.pintail(&["run", "job.tpt"]).exits(4);
        assert_eq!(columns(&site), "k INTEGER, v VARCHAR, n INTEGER, column_4 INTEGER");
    }
}

#[test]
fn a_key_with_a_fraction_draws_a_warning() {
    scaffold("k,v\n1.10,a\n1.1,b\n", &["--key", "k"]).1.says("1.1 and 1.10 are one key");
}

#[test]
fn a_delete_needs_nothing_but_its_key() {
    let feed = "op,k,seen\nI,1,5\nI,2,5\nD,1,\nD,2,4\n";
    let site = loaded(feed, &["--key", "k", "--newer", "seen", "--operation", "op"]);
    assert_eq!(site.rows("t"), ["2|5"]);
}
