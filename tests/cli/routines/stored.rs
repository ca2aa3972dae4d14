use super::{TABLE, answers, fails};
use crate::site::Site;

const TWICE: &str = "CREATE FUNCTION twice (n INTEGER) RETURNS INTEGER LANGUAGE SQL CONTAINS SQL \
    DETERMINISTIC SQL SECURITY DEFINER COLLATION INVOKER INLINE TYPE 1 RETURN n * 2;";

#[test]
fn a_function_stands_wherever_a_value_can() {
    let site = Site::new();
    site.sql(&format!(
        "{TABLE} {TWICE}
         CREATE FUNCTION twice (s VARCHAR(3)) RETURNS VARCHAR(6) SPECIFIC twice_text RETURN s || s;
         CREATE FUNCTION lib.or_zero (k INTEGER) RETURNS INTEGER RETURNS NULL ON NULL INPUT RETURN COALESCE(twice(k), 0);
         CREATE VIEW doubled AS SEL twice(k) AS d FROM t;"
    ));
    let sql = "INS t (twice(2), twice('abcd')); INS t (NULL, 'x');
               SEL v, lib.or_zero(k + 1) FROM t ORDER BY k; SEL twice(SUM(d)) FROM doubled;
               DROP SPECIFIC FUNCTION twice_text; SEL twice('4')";
    assert_eq!(answers(&site, sql), ["x|~", "abcabc|10", "16", "8"]);
    fails(&site, "SEL twice(1, 2)", "takes 1 argument, not 2");
    fails(&site, "CREATE FUNCTION f (a INTEGER) RETURNS INTEGER RETURN a + b", "no column `b`");
    site.pintail(&["sql", "SEL thrice(1)"]).exits(8).says("the function THRICE");
    let foreign = "CREATE FUNCTION f (a TD_ANYTYPE) RETURNS INTEGER LANGUAGE C NO SQL EXTERNAL NAME 'CS!f!f.c'";
    site.pintail(&["sql", foreign]).exits(8).says("in C or Java");
}

#[test]
fn routines_are_shown_listed_renamed_and_dropped() {
    let site = Site::new();
    let sql = format!(
        "DATABASE d; {TWICE} CREATE MACRO m (a DATE) AS (SEL :a;);
         CREATE PROCEDURE p (IN a INTEGER, OUT b CHAR(2)) BEGIN CREATE USER u AS PASSWORD = swordfish; END;
         COMMENT ON MACRO m IS 'dates'; RENAME PROCEDURE p TO q; ALTER PROCEDURE q COMPILE; SHOW PROCEDURE q;
         SEL TableName, TableKind, CommentString FROM DBC.TablesV WHERE DatabaseName = 'd' ORDER BY 1;
         SEL ColumnName, SPParameterType FROM DBC.ColumnsV WHERE TableName = 'q' ORDER BY ColumnId;
         SEL FunctionName, NumParameters FROM DBC.FunctionsV"
    );
    let shown = "CREATE PROCEDURE p (IN a INTEGER, OUT b CHAR(2)) BEGIN CREATE USER u; END;";
    let expected = [shown, "m|M|dates", "q|P|~", "twice|F|~", "a|I", "b|O", "twice|1"];
    assert_eq!(answers(&site, &sql), expected);
    let helped = answers(&site, "HELP MACRO d.m; HELP DATABASE d");
    assert!(helped[0].starts_with("a|DA|") && helped[1].starts_with("m|M|dates"), "{helped:?}");
    fails(&site, "CT d.m (k INTEGER)", "3805");
    fails(&site, "DROP DATABASE d", "3552");
    fails(&site, "DROP MACRO d.m; DELETE DATABASE d; DROP DATABASE d; CALL d.q (1, b)", "5495");
}

#[test]
fn lint_reports_each_mistake_of_a_body_at_its_place() {
    let site = Site::new();
    site.write(
        "job.sql",
        format!(
            "{TABLE}
             REPLACE PROCEDURE p (OUT n INTEGER) BEGIN
               SET m = 1;
               UPDATE t SET vv = 'x';
               FOR r AS SEL k FROM t DO SET n = :r.kk; END FOR;
               SEL k, v INTO n FROM t;
               FOR r AS SEL * FROM unseen DO SET n = r.anything; END FOR;
             END;
             REPLACE MACRO make (k INTEGER) AS (CT u (k INTEGER););
             EXEC make (1);
             INS u (1, 2);
             EXEC make (1, 2);"
        ),
    );
    let ran = site.pintail(&["lint", "job.sql"]).exits(8);
    let lines = (1..=12).filter(|line| ran.output().contains(&format!("job.sql:{line}:")));
    assert_eq!(lines.collect::<Vec<_>>(), [3, 4, 5, 6, 11, 12], "{}", ran.output());
}

#[test]
fn what_a_body_cannot_mean_is_a_syntax_error() {
    let site = Site::new();
    let deep = format!("{}END", "BEGIN ".repeat(500) + &"END; ".repeat(499));
    for (body, words) in [
        ("a: LOOP LEAVE b; END LOOP", "no label `b`"),
        ("a: BEGIN END b", "not labelled `b`"),
        ("BEGIN OPEN c; END", "no cursor `c`"),
        ("BEGIN SEL 1; END", "nowhere to go"),
        ("BEGIN RESIGNAL; END", "only a handler"),
        ("BEGIN INS t SEL 1 INTO x; END", "only a procedure's own statement"),
        (&deep, "nested more than"),
    ] {
        site.pintail(&["sql", &format!("CREATE PROCEDURE p () {body}")]).exits(8).says(words);
    }
}
