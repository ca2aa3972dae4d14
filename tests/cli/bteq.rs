//! BTEQ scripts, through `bteq` and `pintail sql -f`.

use std::fs::File;

use crate::site::{KEYED_TABLE, PASSWORD, Ran, Site};

fn bteq(site: &Site, script: impl AsRef<[u8]>) -> Ran {
    site.write("script.btq", script);
    Ran::of(site.command(&["bteq"]).stdin(File::open(site.path("script.btq")).unwrap()))
}

fn keyed() -> Site {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site
}

#[test]
fn conditions_and_jumps_steer_the_script() {
    let script = format!(
        ".RUN FILE = logon.txt;\n.SET WIDTH 200\n.set errorlevel (3807, 3803) severity 0\n\
         DROP TABLE t;\n{KEYED_TABLE};\n/* none yet */ SEL * FROM t;\n\
         .IF ACTIVITYCOUNT = 0 THEN .GOTO Fill;\n.OS never\n.QUIT 1\n.LABEL fill\n\
         INSERT t (1, 'a');\n.IF ERRORLEVEL>0 THEN .QUIT 2\n\
         .IF ACTIVITYCOUNT >= 1 THEN INSERT t\n(2, 'b');\n\
         INSERT t (1, 'c');\n.IF ERRORCODE <> 0 THEN .QUIT ERRORCODE\n.QUIT 0\n"
    );
    let logon = format!(".LOGON prod/etl,{PASSWORD};\n");
    let (site, other) = (Site::new(), Site::new());
    let ran = bteq(site.write("logon.txt", &logon), script.replace('\n', "\r\n"))
        .exits(2801 % 256)
        .says(" *** Failure 3807 Object 't' does not exist.\n")
        .says(" *** Query completed. No rows found.\n")
        .says(" *** Insert completed. One row added.\n")
        .says(" *** RC (return code) = 2801\n");
    assert!(ran.stdout.starts_with("Pintail "));
    other.write("logon.txt", &logon).write("script.btq", &script);
    other.pintail(&["sql", "-f", "script.btq"]).exits(2801 % 256);
    assert_eq!([site.rows("t"), other.rows("t")], [["1|a", "2|b"]; 2]);
}

#[test]
fn the_status_is_the_highest_severity() {
    let site = keyed();
    for (script, status) in [
        (format!("{KEYED_TABLE};\n.QUIT"), 4),
        (".IF ERRORCODE > -1 -\n THEN .QUIT -1".to_owned(), 255),
        ("DROP TABLE missing;\nSEL 1;".to_owned(), 8),
        ("SELEKT 1;\n.IF ERRORCODE = 3706 THEN .EXIT 7".to_owned(), 7),
        (".SET ERRORLEVEL UNKNOWN SEVERITY 2, 3803 SEVERITY 1\nDEL missing;\nQUIT;".to_owned(), 2),
        (".SET ERRORLEVEL OFF\nDEL missing;\n.LOGOFF\n.QUIT".to_owned(), 0),
        (".SET MAXERROR 4\nDEL missing;\nINSERT t (1, 'a');\n.QUIT 0".to_owned(), 8),
    ] {
        bteq(&site, script).exits(status);
    }
    assert!(site.rows("t").is_empty());
}

#[test]
fn a_request_and_a_transaction_are_undone_whole() {
    let site = keyed();
    let script = "INSERT t (1, 'a')\n;INSERT t (1, 'b');\nINSERT t (2, 'a'); INSERT t (3, 'a');\n\
                  BT;\nINSERT t (4, 'a');\nET;\nBT;\nINSERT t (5, 'a');\n.LOGOFF";
    bteq(&site, script).exits(8).says("still open at logoff");
    assert_eq!(site.rows("t"), ["2|a", "3|a", "4|a"]);
}

#[test]
fn one_branch_of_a_block_runs() {
    let site = keyed();
    let script = "SEL 1;\n.IF ACTIVITYCOUNT = 0 THEN\n.IF ERRORCODE = 0 THEN\nINSERT t (1, 'a');\n.ELSE\n\
                  INSERT t (2, 'a');\n.ENDIF\n.ELSEIF ACTIVITYCOUNT = 1 THEN\nINSERT t (3, 'a');\n\
                  .ELSE\nINSERT t (4, 'a');\n.ENDIF\nINSERT t (5, 'a');";
    bteq(&site, script).exits(0);
    assert_eq!(site.rows("t"), ["3|a", "5|a"]);
}

#[test]
fn what_cannot_be_done_stops_the_script() {
    let site = keyed();
    for (line, words) in [
        (".EXPORT REPORT FILE = out.txt", "the BTEQ command .EXPORT"),
        (".SET SESSION TRANSACTION ANSI", "ANSI transaction mode"),
        ("CALL p();", "not supported"),
        (".IF ERRORCODE THEN .QUIT", "expected a comparison"),
        (".RUN FILE script.btq", "nested more than 20 deep"),
        (".RUN FILE absent.btq", "cannot read absent.btq"),
    ] {
        let script = format!(
            ".logon prod/etl\n{PASSWORD}\n/* .LOGON a/b,{PASSWORD} */\n{line}\nINSERT t (1, 'a');\n.QUIT 0"
        );
        bteq(&site, script).exits(8).says(words);
    }
    assert!(site.rows("t").is_empty());
    bteq(&site, ".GOTO nowhere\n.QUIT 3").exits(0).says("no `.LABEL nowhere` follows");
}

#[test]
fn a_logon_keeps_its_password_hidden_however_it_is_written() {
    let site = Site::new();
    for (logon, status) in
        [(".LOGIN h/u,", 8), (".LOGN h/u,", 8), (".LOGON h/u,\n", 0), (".LOGON\nh/u\n", 0)]
    {
        site.write("in.btq", format!("{logon}{}\nSEL 1;\n", crate::site::PASSWORD));
        let script = std::fs::File::open(site.path("in.btq")).unwrap();
        crate::site::Ran::of(site.command(&["bteq"]).stdin(script)).exits(status);
    }
}

#[test]
fn nothing_after_a_command_is_passed_over() {
    let site = Site::new();
    for (line, status) in [
        (".SET WIDTH 200; .QUIT 7", 8),
        (".LOGON h/u,p; SEL 1;", 8),
        (".LOGON h/u,a;b; /* why */", 0),
        (".SET SEPARATOR ';';", 0),
    ] {
        site.write("in.btq", line).pintail(&["sql", "-f", "in.btq"]).exits(status);
    }
}
