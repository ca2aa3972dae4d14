//! The tasks of MultiLoad and TPump.

use super::{feed, inserting, logged};
use crate::faults::{BAG, BATCH};
use crate::site::{KEYED_TABLE, Ran, Site};

#[test]
fn imports_have_their_own_layouts_and_every_apply_counts() {
    let site = Site::new();
    site.sql(&format!("{KEYED_TABLE}; CREATE MULTISET TABLE u (k INTEGER, v VARCHAR(9))"));
    site.write("a.txt", "op,k,v\nI,1,a\nB,2,none\ni,3,c\nB,x,d\nI,1,e\nI,9,past\n");
    site.write("b.txt", "\u{feff}Ünï 07..\r\n b    08\r\nshort\r\nc     09");
    let script = "
        .BEGIN IMPORT MLOAD TABLES t, u ERRORTABLES e1 e2;
        .LAYOUT csv;
        .FILLER op * VARCHAR(1); .FIELD k * VARCHAR(3); .FIELD v * VARCHAR(5) NULLIF v = 'none';
        .LAYOUT fixed;
        .FIELD k 7 CHAR(2); .FIELD v 1 CHAR(6) DROP LEADING BLANKS AND TRAILING BLANKS;
        .FIELD digit 8 CHAR(1); .FIELD tag '#' || digit;
        .DML LABEL copy; INSERT u (:k, :v);
        .DML LABEL put; INSERT INTO t.*;
        .DML LABEL tagged; INSERT u (:k, :v || :tag);
        .IMPORT INFILE a.txt FROM 2 THRU 6 FORMAT VARTEXT ',' LAYOUT csv
          APPLY put WHERE op IN ('I', 'B') APPLY copy WHERE op = 'B';
        .IMPORT INFILE b.txt FORMAT TEXT LAYOUT fixed APPLY tagged;
        .END MLOAD;
        .DISPLAY '&SYSRCDCNT &SYSRCDCNT2 &SYSAPLYCNT1 &SYSNOAPLYCNT &SYSRJCTCNT' TO FILE counts;
        .DISPLAY '&SYSINSCNT &SYSINSCNT2 &SYSETCNT &SYSETCNT2 &SYSUVCNT &SYSUVCNT2' TO FILE counts;
        .LOGOFF 1;";
    feed(&site, &["mload"], &logged(script))
        .exits(4)
        .says("\n     Candidate records considered:........           4.......           9\n")
        .says("\n                  1  e1\n                  1  e2\n")
        .says("UTY6216");
    assert_eq!(site.rows("t"), ["1|a", "2|~"]);
    assert_eq!(site.rows("u"), ["2|~", "7|Ünï#7", "8|b#8", "9|c#9"]);
    assert_eq!(site.read("counts"), "9 4 6 1 1\n2 4 1 1 1 0\n");
    let numbers =
        |table| site.query(&format!("SELECT ImportSeq, DMLSeq, ApplySeq, SourceSeq FROM {table}"));
    assert_eq!(["e1", "e2", "ET_u"].map(numbers), [["1|2|1|5"], ["1|2|1|6"], ["1|1|2|5"]]);
    assert_eq!(site.tables(), ["e1", "e2", "et_u", "t", "u"]);
}

#[test]
fn records_are_continued_and_a_delete_task_reads_one() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.write("in.txt", "+1\n+ab\n c\n 2def\n 3ghi\n");
    site.write("in.bin", b"\x02\0+4\n\x05\0 jkl!\n".as_slice()).write("from.txt", "2\n4\n");
    let script = "
        .BEGIN MLOAD TABLES t;
        .LAYOUT l CONTINUEIF 1 = '+'; .FIELD k 1 CHAR(1); .FIELD v * CHAR(3);
        .DML LABEL put; INS t (k = :k, v = :v);
        .IMPORT INFILE in.txt FOR 2 FORMAT TEXT LAYOUT l APPLY put;
        .IMPORT INFILE in.bin LAYOUT l APPLY put;
        .END MLOAD;
        .BEGIN DELETE MLOAD TABLES t;
        .LAYOUT one; .FIELD k * VARCHAR(1);
        DELETE FROM t WHERE k >= :k AND v <> 'jkl';
        .IMPORT INFILE from.txt FORMAT VARTEXT LAYOUT one;
        .END MLOAD;
        .BEGIN DELETE MLOAD TABLES t; DELETE FROM t WHERE k > 7; .END MLOAD;";
    feed(&site, &["mload"], &logged(script)).exits(0).says("        Deletes:            1\n");
    assert_eq!(site.rows("t"), ["1|abc", "4|jkl"]);
}

#[test]
fn a_bad_vartext_record_ends_the_job_unless_nostop_is_given() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.write("in.txt", "1|'a|b'|extra\ntorn\n2| c \n");
    let script = |more| {
        logged(&inserting("MLOAD TABLES t", &format!("QUOTE OPTIONAL '''' TRIM BOTH {more}")))
    };
    feed(&site, &["mload"], &script("")).exits(12).says("NOSTOP").says("UTY6215");
    assert_eq!(site.rows("t"), [""; 0]);
    feed(&site, &["mload"], &script("DISPLAY ERRORS EFILE bad NOSTOP")).exits(4).says("UTY6210");
    assert_eq!(
        (site.rows("t"), site.read("bad")),
        (vec!["1|a|b".into(), "2|c".into()], "torn\n".into())
    );
}

#[test]
fn errlimit_is_a_count_or_a_share_in_batches_of_any_size() {
    for (begin, status, rows) in [
        ("MLOAD TABLES t ERRLIMIT 3", 0, 3),
        ("MLOAD TABLES t ERRLIMIT 2", 12, 0),
        ("MLOAD TABLES t ERRLIMIT 4 50", 12, 0),
        ("LOAD SESSIONS 1 ERRLIMIT 2", 12, 2),
        ("LOAD SESSIONS 1 ERRLIMIT 4 49", 12, 2),
        ("LOAD SESSIONS 1 ERRLIMIT 6 50", 0, 3),
        ("LOAD SESSIONS 1 ERRLIMIT 7 1", 0, 3),
    ] {
        for batch in [None, Some("1")] {
            let site = Site::new();
            site.write("in.txt", "x|a\ny|b\n1|c\n2|d\nz|e\n3|f\n");
            site.write("job", logged(&format!("{BAG};\n{}", inserting(begin, ""))));
            Ran::of(site.command(&["run", "job"]).envs(batch.map(|it| (BATCH, it)))).exits(status);
            assert_eq!(site.rows("t").len(), rows, "{begin}");
        }
    }
}

#[test]
fn tpump_names_its_error_table_after_its_job() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.write("in.txt", "1|a\n1|b\n");
    let script =
        |begin| logged(&format!(".NAME fees;\n{}\n.LOGOFF &SYSETCNT;", inserting(begin, "")));
    feed(&site, &["tpump"], &script("LOAD SESSIONS 2 PACK 9"))
        .exits(1)
        .says("Errors loggable to error table:")
        .says("Statistics for Apply Label : put");
    assert_eq!(site.query("SELECT SourceSeq FROM fees_ET"), ["2"]);
    feed(&site, &["tpump"], &script("LOAD SESSIONS 2")).exits(12).says("3803");
    feed(&site, &["tpump"], &script("LOAD ERRORTABLE fees_ET APPEND SESSIONS 2")).exits(2);
    assert_eq!(site.rows("fees_ET").len(), 3);
}

#[test]
fn a_column_named_like_one_of_uv_is_error_3861() {
    let site = Site::new();
    site.sql("CREATE TABLE t (k INTEGER, v CHAR(1), SourceSeq INTEGER)");
    site.write("in.txt", "1|a\n");
    let script = inserting("MLOAD TABLES t", "").replace("t.*", "t (:k, :v, 1)");
    feed(&site, &["mload"], &logged(&script)).exits(12).says("UTY1008 RDBMS failure: 3861");
}

#[test]
fn tpump_gives_each_record_to_a_macro() {
    let site = Site::new();
    site.write("in.txt", "1|a\n1|b\n2|c\n").sql(&format!(
        "{KEYED_TABLE}; CREATE MACRO put (id INTEGER, text VARCHAR(9)) AS (
           UPDATE t SET v = :text WHERE k = :id; INSERT t (:id, :text););"
    ));
    let task = inserting("LOAD SESSIONS 1", "").replace("INSERT INTO t.*", "EXEC put UPSERT");
    feed(&site, &["tpump"], &logged(&format!("{task}\n.LOGOFF &SYSETCNT;"))).exits(0);
    assert_eq!(site.rows("t"), ["1|b", "2|c"]);
}

#[test]
fn a_macro_gets_the_fields_of_use_in_the_order_of_the_layout() {
    let site = Site::new();
    site.write("in.txt", "x|1|a\n").sql(&format!(
        "{KEYED_TABLE}; CREATE MACRO put (id INTEGER, note VARCHAR(9)) AS (INSERT t (:id, :note););"
    ));
    let task = inserting("LOAD SESSIONS 1", "")
        .replace(".FIELD k", ".FIELD spare * VARCHAR(1); .FIELD k")
        .replace("put; INSERT INTO t.*", "put USE (v, k); EXEC put INSERT");
    feed(&site, &["tpump"], &logged(&task)).exits(0);
    assert_eq!(site.rows("t"), ["1|a"]);
}

#[test]
fn a_label_ends_at_its_statement_and_display_errors_names_a_file() {
    let site = Site::new();
    site.write("in.txt", "1|a\n1|b\nshort\n").sql(KEYED_TABLE);
    let task = inserting("MLOAD TABLES t", "DISPLAY ERRORS 'bad.txt' NOSTOP").replace(
        "put; ",
        "put DO\nINSERT FOR MISSING\nUPDATE ROWS\nUPDATE t SET v = :v WHERE k = :k;",
    );
    feed(&site, &["mload"], &logged(&task)).exits(4);
    assert_eq!((site.rows("t"), site.read("bad.txt")), (vec!["1|b".into()], "short\n".into()));
}

#[test]
fn lint_advises_in_the_words_of_the_utilities() {
    let site = Site::new();
    let task = inserting("MLOAD TABLES t", "")
        .replace("INSERT INTO t.*", "DELETE FROM t WHERE k = :k OR v = :v");
    site.write("s.ml", logged(&task));
    site.pintail(&["lint", "s.ml"]).says("MultiLoad takes no OR").says("or use TPump");
}
