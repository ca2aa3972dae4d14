//! `pintail lint` on a folder of DDL, BTEQ and wrappers.

use serde_json::{Value, json};

use crate::site::{PASSWORD, Site};

fn estate() -> Site {
    let site = Site::new();
    let wrapper = format!(
        "#!/bin/sh\n. ./env.sh\nSECRET={PASSWORD}\ncat <<END\nusage: nightly DAY\nEND\nsaid=`bteq <<-END\n\t$LOGON\n\
         \t.SET WIDTH $WIDE\n\tDEL ${{DB}}.sales WHERE day = DATE '$(date +%F)' - $1;\n\t.IF ERRORCODE <> $OK THEN\n\
         \t.QUIT 8\n\t.ENDIF\n\tEND`\ncat > next <<'E'\n.LOGON h/u,{PASSWORD}\nSEL amout FROM mart.totals;\nE\n"
    );
    site.write("e/nightly.sh", wrapper)
        .write(
            "e/ddl/a_views",
            "REPLACE VIEW mart.totals AS SEL SUM(amount) AS amount FROM mart.sales;",
        )
        .write(
            "e/ddl/sales.ddl",
            "CT mart.sales (day DATE, amount INT);\nCT ${DB}.sales (day DATE);",
        )
        .write(
            "e/fill.btq",
            ".RUN FILE = %%HOME%%/logon\nINS <STAGE>x.t SEL '$ZZ9' FROM mart.sales;\n.QUIT",
        )
        .write("e/short.sql", "INS ${DB}.sales (DATE, 1);")
        .write("e/README", "Create the tables first; then run nightly.sh.")
        .write("e/env.sh", "DB=mart\n");
    site
}

#[test]
fn every_script_is_found_and_knows_the_tables_of_the_others() {
    let site = estate();
    let ran = site.pintail(&["lint", "e"]).exits(8).says("can run 4 of 6 scripts");
    let ran =
        ran.says("e/nightly.sh:17:").says("amout").says("2 values for 1 column").says("2 errors");
    assert!(!ran.output().contains("unfilled-placeholder"));
    ran.says("taken for unknown: DB, 1, HOME, LOGON, OK, STAGE, WIDE, command.\n")
        .says("Passed over 2 files with no script:\n  e/README\n  e/env.sh\n");

    let ran = site.pintail(&["lint", "e", "--format", "json", "--fix"]).exits(8);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let lines: Vec<_> =
        report["scripts"].as_array().unwrap().iter().map(|it| &it["line"]).collect();
    assert_eq!(json!(lines), json!([null, null, null, 7, 15, null]));
    assert_eq!(report["passed_over"], json!(["e/README", "e/env.sh"]));
}

#[test]
fn a_table_that_scripts_define_differently_is_unknown() {
    let site = Site::new();
    site.write("e/one.sql", "CT t (a INT); CT u (a INT);")
        .write("e/two.sql", "CT t (b INT); ALTER TABLE u ADD b INT;")
        .write("e/use.sql", "SEL a, b FROM t; SEL a, b FROM u;");
    site.pintail(&["lint", "e"]).exits(0).says("can run 3 of 3");
}

#[test]
fn the_here_documents_of_the_load_utilities_are_checked_too() {
    let site = Site::new();
    let wrapper = "fastload <<E\nLOGON $HOST/$USER,$WORD;\nSET RECORD VARTEXT \"|\";\n\
                   DEFINE k (VARCHAR(9)) FILE = $IN;\nBEGIN LOADING $DB.t ERRORFILES $DB.e1, $DB.e2;\n\
                   INSERT INTO $DB.t VALUES (:k);\nEND LOADING;\nLOGOFF;\nE\n\
                   mload <<E\n.LOGTABLE $DB.log;\n.LOGON $LOGON;\n.BEGIN IMPORT MLOAD TABLES t;\n\
                   .LAYOUT l;\n.FIELD k * VARCHAR(9);\n.DML LABEL d;\nINSERT INTO t (kk) VALUES (:k);\n\
                   .IMPORT INFILE $IN FORMAT VARTEXT '|' LAYOUT l APPLY d;\n.END MLOAD;\n.LOGOFF;\nE\n";
    site.write("e/load.sh", wrapper).write("e/t.ddl", "CT t (k INT);");
    site.pintail(&["lint", "e"]).exits(8).says("can run 2 of 3").says("e/load.sh:17:");
}

#[test]
fn a_file_that_a_script_runs_is_sought_beside_it() {
    let site = Site::new();
    site.write("e/night.btq", ".LOGON h/u\n.RUN FILE = width\n.QUIT").write("e/width", ".WIDTH 90");
    site.write("e/load.ml", ".LOGTABLE lg;\n.RUN FILE logon;").write("e/logon", ".LOGON h/u;");
    let ran = site.pintail(&["lint", "e/night.btq", "e/load.ml"]).exits(0);
    assert!(!ran.output().contains("cannot read"), "{}", ran.output());
    site.pintail(&["run", "e/load.ml"]).exits(8).says("cannot read logon");
}
