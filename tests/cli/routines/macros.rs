use super::{TABLE, answers, fails};
use crate::site::{Job, Site};

#[test]
fn a_macro_takes_arguments_by_place_or_name_and_returns_each_result() {
    let site = Site::new();
    let sql = format!(
        "{TABLE}
         CREATE MACRO put (k INTEGER NOT NULL, v VARCHAR(4) DEFAULT 'none') AS (INS t (:k, :v););
         CM since (k INTEGER, d DATE FORMAT 'DD.MM.YYYY') AS (
           SEL COUNT(*) FROM t WHERE k >= :k; EXEC put (:k * 100); SEL :d + 1 (FORMAT 'YYYY-MM-DD') (CHAR(10)););
         CREATE MACRO copy (least INTEGER) AS (CREATE TABLE u AS (SEL k FROM t WHERE k > :least) WITH DATA;);
         EXEC put (1, 'it''s long'); EXEC put (v = 'b', k = '2'); EXECUTE put (3,); EXEC put (4, NULL);
         EXEC since (2, '31.01.2030'); EXEC copy (4); SEL * FROM u"
    );
    assert_eq!(answers(&site, &sql), ["3", "2030-02-01", "200"]);
    assert_eq!(site.rows("t"), ["1|it's", "2|b", "3|none", "4|~", "200|none"]);
    fails(&site, "EXEC put (1, 2, 3)", "takes 2 arguments, not 3");
    fails(&site, "EXEC put (v = 'x')", "`k` of `put` cannot be NULL");
    fails(&site, "EXEC put (kk = 1)", "did you mean `k`");
    fails(&site, "EXEC absent", "3824");
}

#[test]
fn a_macro_is_one_transaction_and_keeps_its_database() {
    let site = Site::new();
    site.sql(&format!(
        "DATABASE d; {TABLE} CREATE MACRO pair (k INTEGER) AS (INS t (:k, 'a'); INS t (:k + 1, 'b'););
         DATABASE main; {TABLE} EXEC d.pair (5); CREATE MACRO again AS (EXEC again;)"
    ));
    fails(&site, "EXEC d.pair (4)", "in statement 2 of the macro `d.pair`").says("2801");
    assert_eq!((site.rows("d.t"), site.rows("t").len()), (vec!["5|a".into(), "6|b".into()], 0));
    fails(&site, "EXEC again", "more than 64 deep");
}

#[test]
fn a_load_runs_a_macro_as_it_would_run_its_statement() {
    let site = Site::new();
    site.write("in.txt", "1|a\n2|b\n1|c\nx|d\n").sql(&format!(
        "{TABLE}
         CREATE MACRO one (id INTEGER, text VARCHAR(9), mark CHAR(1) DEFAULT '!') AS (
           UPDATE t SET v = v || :text WHERE k = :id ELSE INSERT t (:id, :text || :mark););
         CREATE MACRO two (id INTEGER, text VARCHAR(9)) AS (
           UPDATE t SET v = :text WHERE k = :id + 1; INSERT t (:id + 1, :text););"
    ));
    site.run(Job::new("STREAM", "('EXEC one (:k, :v);')"), &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a!c", "2|b!"]);
    assert_eq!(site.query("SELECT SourceSeq, ErrorCode FROM j_ET"), ["4|2620"]);
    site.pintail(&["plan", "job.tpt", "--db", &site.database().to_string_lossy()]).says("replay");

    site.write("in.txt", "1|e\n2|f\n").sql("DROP TABLE j_ET");
    let refused = site.run(Job::new("STREAM", "('EXEC two (:k, :v);')"), &[]);
    assert_ne!(refused.says("a macro of several statements").status, Some(0));
    site.run(Job::new("STREAM", "('EXEC two (:k, :v);') INSERT FOR MISSING UPDATE ROWS"), &[])
        .exits(0);
    assert_eq!(site.rows("t"), ["1|a!c", "2|e", "3|f"]);
}

#[test]
fn the_ddl_operator_makes_and_runs_routines() {
    let site = Site::new();
    site.sql(TABLE);
    let script = "DEFINE JOB j (APPLY
        ('REPLACE MACRO m (k INTEGER) AS (INS t (:k, ''m''););'), ('EXEC m (1);'), ('DROP MACRO gone;'),
        ('REPLACE PROCEDURE p (k INTEGER) BEGIN INS t (:k, ''p''); END;'), ('CALL p (2);')
        TO OPERATOR ($DDL ATTR (ErrorList = '3824')););";
    site.run(script, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|m", "2|p"]);
    site.run("DEFINE JOB k (APPLY ('DEL t; CALL p (3);') TO OPERATOR ($DDL););", &[])
        .exits(12)
        .says("5497");
    assert_eq!(site.rows("t").len(), 2);
}

#[test]
fn bteq_compiles_calls_and_repeats_routines() {
    let site = Site::new();
    site.write("in.txt", "1|a\n1|b\n2|c\n").sql(TABLE);
    site.write(
        "p.spl",
        "REPLACE PROCEDURE total (OUT n INTEGER)\nBEGIN\n  SEL SUM(k) INTO n FROM t;\nEND;\n",
    );
    let script = ".COMPILE FILE = p.spl
        REPLACE MACRO put (k INTEGER, v VARCHAR(9)) AS (
          INS t (:k, :v);
        );
        REPLACE PROCEDURE quiet ()
        BEGIN
          DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN END;
          IF 1 = 1 THEN
            INS t (1, 'again');
          END IF;
        END;
        .IMPORT VARTEXT FILE = in.txt
        .REPEAT *
        USING (a VARCHAR(9), b VARCHAR(9)) EXEC put (:a, :b);
        BT;
        EXEC put (100, 'undone');
        CALL quiet ();
        ET;
        .IF ERRORCODE <> 3510 THEN .QUIT 1
        CALL total (n);
        .QUIT 0";
    let ran = site.write("job.btq", script).pintail(&["run", "job.btq"]).exits(0).says("2801");
    assert!(ran.stdout.lines().any(|line| line.trim() == "3"), "{}", ran.output());
    assert_eq!(site.rows("t"), ["1|a", "2|c"]);
}

#[test]
fn routines_find_the_tables_beside_them_and_take_top_and_abort() {
    let site = Site::new();
    let sql = "CT d.r (k INTEGER); INS d.r (1); INS d.r (2); INS d.r (3);
        CREATE MACRO d.leading (n INTEGER) AS (
          ABORT 'too many' WHERE :n > (SEL COUNT(*) FROM r); SEL TOP :n k FROM r ORDER BY k;);
        CREATE PROCEDURE d.sums (OUT total INTEGER) BEGIN
          DECLARE n INTEGER DEFAULT 0;
          SET total = 0;
          WHILE n < 3 DO
            SET n = n + 1;
            ABORT 'never' WHERE n > 3;
            FOR each_row AS SEL TOP :n k FROM r ORDER BY k DO SET total = total + each_row.k; END FOR;
          END WHILE;
        END;
        EXEC d.leading (2); CALL d.sums (total)";
    assert_eq!(answers(&site, sql), ["1", "2", "10"]);
    fails(&site, "EXEC d.leading (4)", "too many");
    fails(&site, "EXEC d.leading (NULL)", "TOP cannot take");
}
