//! FastLoad.

use super::feed;
use crate::site::{KEYED_TABLE, PASSWORD, Site};

fn loading(file: &str) -> String {
    format!(
        ".logon prod/etl,{PASSWORD}\n.set record vartext \";\"\nBEGIN LOADING t ERRORFILES e1, e2;
         DEF in_k(varchar(09)), in_v (VARCHAR(9), NULLIF = '?'), FILE={file};
         INS t (:in_k, :in_v);\n"
    )
}

#[test]
fn a_load_takes_files_over_several_runs() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.write("a b.txt", "k;v\n1;a\nx;b\n2;?\n3;late\n").write("c.txt", "1;a\n2;c\n");
    let first = format!("RECORD 2 THRU 4;\n{}LOGOFF;", loading("a b.txt"));
    feed(&site, &["fastload"], &first).exits(4).says("FDL4818 FastLoad Paused");
    let crossed = loading("c.txt").replace(":in_k, :in_v", ":in_v, :in_k");
    feed(&site, &["fastload"], &crossed).exits(12).says("RDBMS error 2652");
    feed(&site, &["fastload"], &loading("'c.txt'")).exits(4).says("continuing a multifile job");
    assert_eq!(site.rows("t"), [""; 0]);
    let last = "BEGIN LOADING t ERRORFILES e1, e2;\nEND LOADING;";
    feed(&site, &["fastload"], last)
        .exits(0)
        .says("     Total Records Read              =  5\n")
        .says("     Total Duplicate Rows            =  1\n");
    assert_eq!(
        (site.rows("t"), site.rows("e2")),
        (vec!["1|a".into(), "2|~".into()], vec!["2|c".into()])
    );
    assert_eq!(site.query("SELECT ErrorCode, ErrorFieldName FROM e1"), ["2679|in_k"]);
    feed(&site, &["fastload"], last).exits(0);
    assert_eq!(site.rows("e1").len(), 1);
}

#[test]
fn after_a_failure_the_whole_script_runs_again() {
    let site = Site::new();
    site.write("in.txt", "1;a\nx;b\ny;c\n");
    let script = |before: &str| format!("{before};\n{}END LOADING;", loading("in.txt"));
    let made = format!("DROP TABLE t; DROP TABLE e1; DROP TABLE e2; {KEYED_TABLE}; ERRLIMIT 2");
    for _ in 0..2 {
        feed(&site, &["fastload"], &script(&made)).exits(8).says("FastLoad Paused");
    }
    feed(&site, &["fastload"], &script("ERRLIMIT 3"))
        .exits(0)
        .says("=  0  ---- Table has been dropped");
    assert_eq!((site.rows("t").len(), site.rows("e1").len()), (1, 2));
    feed(&site, &["fastload"], &script("SHOW")).exits(12).says("RDBMS error 2636");
    feed(&site, &["fastload"], &script("DELETE FROM t")).exits(12).says("RDBMS error 2634");
    feed(&site, &["fastload"], &script(KEYED_TABLE)).exits(12).says("RDBMS error 3803");
}

#[test]
fn a_record_of_the_wrong_length_is_error_2673() {
    let site = Site::new();
    site.sql(&format!(
        "{KEYED_TABLE}; CREATE TABLE u AS t WITH NO DATA; CREATE TABLE w AS t WITH NO DATA"
    ));
    site.write("text", "1ab\n2a\n3abc\n").write("plain", "4cd\n5ef\n");
    site.write("binary", b"\x09\0\0!\x07\0\0\0\x01\0z\n\x08\0\x20!\x08\0\0\0\0\0\n".as_slice());
    let script = "
        SET RECORD TEXT; DEFINE k (CHAR(1)), v (CHAR(2)) FILE = text;
        BEGIN LOADING t ERRORFILES e1, e2; INSERT INTO t VALUES (:k, :v); END LOADING;
        SET RECORD UNFORMATTED; DEFINE k (CHAR(1)), v (CHAR(2)); DEFINE nl (CHAR(1)) FILE = plain;
        BEGIN LOADING u ERRORFILES u1, u2; INSERT INTO u VALUES (:k, :v); END LOADING;
        SET RECORD FORMATTED; DEFINE lead (CHAR(1)) FILE = binary;
        BEGIN LOADING w ERRORFILES w1, w2 INDICATORS; INSERT w.*; END LOADING;";
    feed(&site, &["fastload"], script).exits(0).says("Total Error Table 1             =  2\n");
    assert_eq!(
        ["t", "u", "w"].map(|table| site.rows(table).join(" ")),
        ["1|ab", "4|cd 5|ef", "7|z 8|~"]
    );
    assert_eq!(site.rows("e1"), ["2673||2a", "2673||3abc"]);
}
