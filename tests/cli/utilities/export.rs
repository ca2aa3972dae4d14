//! FastExport.

use std::fs;

use super::{feed, logged};
use crate::site::{KEYED_TABLE, Site};

#[test]
fn selects_share_a_file_and_its_limit_and_take_values_from_an_import() {
    let site = Site::new();
    site.sql(&format!("{KEYED_TABLE}; INS t (1, 'a'); INS t (2, NULL); INS t (3, 'c')"));
    site.write("keys", "3\n9\n1\n");
    let script = "
        .BEGIN EXPORT SESSIONS 2;
        SELECT CAST('head' AS CHAR(5));
        .EXPORT OUTFILE both FORMAT TEXT MODE RECORD OUTLIMIT 3;
        LOCKING t FOR ACCESS SELECT k, v FROM t ORDER BY k;
        SELECT 'never';
        .END EXPORT;
        .BEGIN EXPORT;
        .LAYOUT l; .FIELD wanted * VARCHAR(1);
        .IMPORT INFILE keys FORMAT VARTEXT LAYOUT l;
        .EXPORT OUTFILE chosen FORMAT BINARY;
        SELECT v FROM t WHERE k = :wanted;
        .END EXPORT;";
    feed(&site, &["fexp"], &logged(script))
        .exits(0)
        .says("UTY8722 3 total")
        .says("UTY8722 2 total");
    assert_eq!(fs::read(site.path("both")).unwrap(), b"head \n\x01\0\0\0\x01\0a\n\x02\0\0\0\0\0\n");
    assert_eq!(fs::read(site.path("chosen")).unwrap(), b"\x04\0\0\x01\0c\x04\0\0\x01\0a");
}

#[test]
fn the_script_of_mlscript_loads_each_format_back() {
    let site = Site::new();
    site.sql(
        "CREATE TABLE t (k INTEGER, v VARCHAR(12), c CHAR(2), d DATE, n DECIMAL(5,2));
         INS t (10, 'ten letters', 'é', DATE '2031-04-09', 1.5); INS t (2, NULL, NULL, NULL, NULL);
         CREATE MULTISET TABLE TABLE060000 (COL001 INTEGER, COL002 VARCHAR(12), COL003 CHAR(2),
           COL004 DATE, COL005 DECIMAL(5,2))",
    );
    for (round, format) in (1..).zip(["FASTLOAD", "BINARY", "TEXT", "UNFORMAT"]) {
        let script = format!(
            ".BEGIN EXPORT; .EXPORT OUTFILE out FORMAT {format} MLSCRIPT back; SEL * FROM t; .END EXPORT;"
        );
        feed(&site, &["fexp", "-c", "UTF8", "--now", "2031-04-09 06:00:00"], &logged(&script))
            .exits(0);
        site.pintail(&["run", "back"]).exits(0);
        assert_eq!(site.query("SELECT DISTINCT * FROM TABLE060000 ORDER BY 1"), site.rows("t"));
        assert_eq!(site.rows("TABLE060000").len(), 2 * round);
    }
}
