//! .IMPORT, USING and .REPEAT.

use super::{bteq, keyed};
use crate::site::{Ran, Site};

const USING: &str = "USING (k VARCHAR(5), v VARCHAR(5))";

fn failures(ran: &Ran) -> Vec<&str> {
    let lines = ran.stdout.lines().filter_map(|line| line.strip_prefix(" *** Failure "));
    lines.map(|rest| &rest[..4]).collect()
}

#[test]
fn each_request_goes_on_where_the_last_one_stopped() {
    let site = keyed();
    site.write("in", "k,v\n1,a\n2,b\n3,c\nall of it\n4\n5,e,\n6,toolong\nx,g\n1,a\n7,\n");
    let script = format!(
        ".SET ERROROUT STDOUT\n.IMPORT VARTEXT ',' FILE = in SKIP 1\n{USING} INS t (:k, :v);\n\
         .REPEAT 2\n.QUIET ON\n{USING} INS t (:k, :v);\n.QUIET OFF\nUSING (note VARCHAR(9)) SEL :note || '!';\n\
         .REPEAT *\n{USING} INS t (:k, :v);\n.IF ERRORCODE = 0 THEN {USING} INS t (0, :v);"
    );
    let ran = bteq(&site, script).exits(8).says("\nall of it!\n").says("Starting Row 4 at");
    assert_eq!(failures(&ran), ["2673", "2673", "2673", "2620", "2801"]);
    assert_eq!(ran.stdout.matches("One row added").count(), 2);
    assert_eq!(ran.stdout.matches("Out of data").count(), 2);
    ran.says("statements: 6,  Accepted : 1,  Rejected : 5").says("in, line 10: duplicate key");
    assert_eq!(site.query("SELECT k FROM t ORDER BY k"), ["1", "2", "3", "7"]);

    let script = format!(".IMPORT VARTEXT FILE = none\n.REPEAT *\n{USING} DEL t;\n.QUIT ERRORCODE");
    bteq(&site, script).exits(3593 % 256).says("cannot read none");
}

#[test]
fn a_request_that_no_record_could_mend_is_sent_once_and_uses_one() {
    let site = keyed();
    site.write("in", "1|a\n2|b\n3|c\n");
    let script = format!(
        ".IMPORT VARTEXT FILE = in\n.REPEAT *\n{USING} INS u (:k);\n{USING} INS t (:k, :v);"
    );
    bteq(&site, script).exits(8).says("Accepted : 0,  Rejected : 1");
    assert_eq!(site.rows("t"), ["2|b"]);
}

#[test]
fn a_failure_undoes_its_pack_or_its_transaction() {
    let site = keyed();
    site.write("in", "1|a\n2|a\n3|a\n1|b\n4|a\n5|a\n6|a\n");
    for (before, after, kept) in [
        (".REPEAT * PACK 2", "", "1,2,4,5,6"),
        (".PACK 3\n.REPEAT RECS 6", "", "1,2,3"),
        (".SET REPEATSTOP ON\n.REPEAT *", "", "1,2,3"),
        (".SET MAXERROR 4\n.REPEAT *", "", "1,2,3"),
        ("BT;\n.REPEAT *", "", "4,5,6"),
        (".SET SESSION TRANS ANSI\n.REPEAT * PACK 2", "COMMIT;", "1,2,4,5,6"),
    ] {
        let import = format!("{before}\n{USING} INS t (:k, :v);\n{after}");
        bteq(&site, format!("DEL t;\n.IMPORT VARTEXT FILE = in\n{import}")).exits(8);
        assert_eq!(site.query("SELECT k FROM t ORDER BY k").join(","), kept, "{before}");
    }
}

#[test]
fn an_altered_value_keeps_its_original() {
    let site = Site::new();
    site.write("in", "ab\nabcd\n");
    let script = "CT t (v VARCHAR(3));\n.IMPORT VARTEXT FILE = in\n.REPEAT *\nUSING (v VARCHAR(9)) INS t (:v);";
    bteq(&site, script).exits(0).says("errors --altered");
    site.pintail(&["errors", "--altered"]).says("abcd");
}

/// Against the same requests, written out with literals.
#[test]
fn a_repeat_gives_the_rows_and_the_messages_of_one_request_at_a_time() {
    let mut random = fastrand::Rng::with_seed(16);
    let requests = [
        "INS t (:k, :v)",
        "UPD t SET v = v + :v WHERE k = :k ELSE INS t (:k, :v)",
        "DEL t WHERE k = :k AND v > :v",
        "UPD t SET v = :v WHERE k = :k; INS t (:k + 3, :v)",
        "MERGE INTO t USING (SEL CAST(:k AS INT) AS k) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET v = :v",
    ];
    let start = ".SET ERROROUT STDOUT\nCT t (k INT, v BYTEINT) UNIQUE PRIMARY INDEX (k);\n";
    let (bulk, plain) = (Site::new(), Site::new());
    let (mut repeated, mut written) = (start.to_owned(), start.to_owned());
    for (number, request) in requests.iter().enumerate() {
        let mut file = String::new();
        for _ in 0..14 {
            let (key, value) = (random.u8(0..9), random.choice(["1", "2", "90", "x"]).unwrap());
            let value = if request.starts_with("DEL") { "50" } else { value };
            file += &format!("{key}|{value}\n");
            let filled = request.replace(":k", &format!("'{key}'"));
            written += &(filled.replace(":v", &format!("'{value}'")) + ";\n");
        }
        bulk.write(number.to_string(), file);
        repeated += &format!(".IMPORT VARTEXT FILE = {number}\n.REPEAT *\n{USING} {request};\n");
    }
    let told = |ran: Ran| -> Vec<String> {
        let lines = ran.stdout.lines().filter_map(|line| match line {
            _ if line.starts_with(" *** Failure") => Some(&line[..17]),
            _ => line.contains(" completed. ").then_some(line),
        });
        lines.map(str::to_owned).collect()
    };
    let expected = told(bteq(&plain, written).exits(8));
    assert!(expected.len() >= 70);
    assert_eq!(told(bteq(&bulk, repeated).exits(8)), expected);
    assert_eq!(bulk.rows("t"), plain.rows("t"));
}
