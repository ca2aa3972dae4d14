//! Reports, on the console and in files, and exported records.

use std::fs;

use super::bteq;
use crate::site::Site;

fn stocked() -> Site {
    let site = Site::new();
    site.sql(
        "CT stock (item SMALLINT TITLE 'Item//No', shade VARCHAR(6), cost DECIMAL(4,1), due DATE); \
         INS stock (3, 'teal', 0.5, DATE '2031-04-09'); INS stock (40, NULL, -12, NULL)",
    );
    site
}

#[test]
fn each_setting_shapes_the_report() {
    let cases = [
        (
            "SEL * FROM stock ORDER BY 1;",
            "  Item\n    No  shade     cost       due\n------  ------  ------  --------\n     \
             3  teal        .5  31/04/09\n    40  ?        -12.0         ?\n",
        ),
        (
            "SEL COUNT(*), 1 AS a FROM stock;",
            "   Count(*)     a\n-----------  ----\n          2     1\n",
        ),
        ("SEL * FROM stock WHERE item < 0;", ""),
        ("SEL 'a' || TRIM(item) (TITLE '') FROM stock ORDER BY 1;", "a3\na40\n"),
        (
            ".SET SEPARATOR '|'\n.SET NULL AS ''\n.TITLEDASHES OFF\nSEL shade (FORMAT 'X(2)') AS s, \
             due (FORMAT 'YYYY-MM-DD', TITLE 'D') FROM stock ORDER BY item;",
            "s |         D\nte|2031-04-09\n  |\n",
        ),
        (".WIDTH 4\n.RETLIMIT 1\nSEL 'x\ty-long' AS c FROM stock;", "c\n----\nx y-\n"),
        (
            ".SIDETITLES\n.FOLDLINE ON ALL\nSEL shade, cost FROM stock WHERE item = 3;",
            "shade teal\n cost     .5\n",
        ),
        (
            ".FOLDLINE 1\n.TITLEDASHES OFF\nSEL shade, 'x' AS b FROM stock WHERE item = 3;",
            "shade\n  b\nteal\n  x\n",
        ),
        (
            ".OMIT ON 2\n.SUPPRESS ON 1\nSEL 'k' AS a, cost, item AS b FROM stock ORDER BY 3;",
            "a       b\n-  ------\nk       3\n       40\n",
        ),
        (
            ".FORMAT ON\n.WIDTH 9\n.HEADING 'p&PAGE'\n.PAGEBREAK ON 1\nSEL TRIM(item) (CHAR(3), TITLE '') \
             FROM stock ORDER BY item;",
            "   p1\n\n   3\n   p2\n\n   40\n",
        ),
        (
            "SEL * FROM (SEL shade (TITLE 'S') FROM stock WHERE item = 3) d UNION SEL 'ash' ORDER BY 1;",
            "S\n------\nash\nteal\n",
        ),
    ];
    let exported = cases.iter().enumerate().map(|(number, (request, _))| {
        format!(".DEFAULTS\n.EXPORT REPORT FILE = my report {number}\n{request}\n")
    });
    let site = stocked();
    let script = exported.collect::<String>() + ".EXPORT RESET\n" + cases[0].0;
    let ran = bteq(&site, script).exits(0);
    for (number, (request, expected)) in cases.iter().enumerate() {
        assert_eq!(site.read(&format!("my report {number}")), *expected, "{request}");
    }
    ran.says(&format!(
        "4 columns returned. \n *** Total elapsed time was 1 second.\n\n{}\n",
        cases[0].1
    ));
}

#[test]
fn a_file_is_appended_to_and_takes_only_what_succeeded() {
    let site = stocked();
    let query = "SEL TRIM(item) (TITLE '') FROM stock ORDER BY item";
    let script = format!(
        ".EXPORT FILE = 'old', LIMIT = 1;\n{query};\n{query}; SEL 1 / 0;\n.EXPORT REPORT FILE=new, CLOSE\n{query};\n\
         .EXPORT DATA FILE = text\n.SET RECORDMODE OFF\nSEL TRIM(item) AS untitled FROM stock ORDER BY item;\n.SET SESSION CHARSET 'UTF8'\n\
         .EXPORT REPORT FILE = marked\n{query};\n.EXPORT REPORT FILE = bare NOBOM\n{query};"
    );
    site.write("old", "x\n").write("new", "x\n").write("in.btq", &script);
    site.pintail(&["run", "in.btq", "--dry-run"]).exits(8);
    assert!(site.read("new") == "x\n" && !site.path("text").exists());
    bteq(&site, script).exits(8).says("2618");
    let files = ["old", "new", "text", "marked", "bare"].map(|name| site.read(name));
    assert_eq!(files, ["x\n3\n", "3\n40\n", "3\n40\n", "\u{feff}3\n40\n", "3\n40\n"]);
    bteq(&site, ".EXPORT REPORT FILE = pintail.duckdb, CLOSE").exits(12).says("the database");
}

#[test]
fn exported_records_and_reports_are_imported_again() {
    let site = stocked();
    let using = "USING a (SMALLINT), b (VARCHAR(6)), c (DECIMAL(4,1)), d (DATE)";
    let script = format!(
        "CT copy AS stock WITH NO DATA;\nCT cut (a CHAR(2), b CHAR(5));\n.EXPORT INDICDATA FILE = all\nSEL * FROM stock;\n\
         .EXPORT DATA FILE = one\nSEL item, shade FROM stock WHERE item = 40;\n\
         .EXPORT REPORT FILE = lines\nSEL 'ab' || shade (TITLE '') FROM stock WHERE item = 3;\n.EXPORT RESET\n\
         .IMPORT INDICDATA FILE = all\n.REPEAT *\n{using} INS copy (:a, :b, :c, :d);\n\
         .IMPORT REPORT FILE = lines\nUSING (a CHAR(2), b CHAR(5)) INS cut (:a, :b);"
    );
    bteq(&site, script).exits(0).says("Success, Stmt# 1 ActivityCount = 2").says("to keep NULLs");
    assert_eq!(fs::read(site.path("one")).unwrap(), b"\x04\0\x28\0\0\0\n");
    assert_eq!(site.rows("copy"), site.rows("stock"));
    assert_eq!(site.rows("cut"), ["ab|teal"]);
}
