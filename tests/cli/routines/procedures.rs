use super::{TABLE, answers, fails};
use crate::site::Site;

const ROWS: &str = "INS t (1, 'a'); INS t (2, 'b'); INS t (3, NULL);";

#[test]
fn blocks_choices_and_loops() {
    let sql = "
        CREATE PROCEDURE p (IN n INTEGER, INOUT trail VARCHAR(99), OUT total DECIMAL(5,1))
        main: BEGIN
          DECLARE i, j INTEGER DEFAULT 0;
          SET total = 0;
          counting: WHILE i < n DO
            SET :i = :i + 1;
            IF i = 2 THEN ITERATE counting; ELSEIF i = 5 THEN LEAVE counting; ELSE SET total = total + i; END IF;
            CASE i WHEN 1 THEN SET trail = trail || 'one'; WHEN 3 THEN SET trail = trail || 'three'; ELSE END CASE;
          END WHILE counting;
          again: REPEAT
            SET j = j + 1;
            IF j < 3 THEN ITERATE again; END IF;
          UNTIL j > 0 END REPEAT;
          BEGIN
            DECLARE i CHAR(1) DEFAULT 'x';
            SET trail = trail || i || TRIM(main.i) || TRIM(:j);
          END;
          LOOP CASE WHEN NULL = 1 THEN SET total = -1; WHEN n > 0 THEN LEAVE main; END CASE; END LOOP;
          SET total = -2;
        END main;
        CREATE PROCEDURE factorial (n INTEGER, OUT f BIGINT)
          IF n < 2 THEN SET f = 1; ELSE CALL factorial (n - 1, f); SET f = f * n; END IF;
        CALL p (9, '>', total); CALL factorial (20, ?); CALL factorial (3, CAST(f AS DECIMAL(3,1)))";
    let site = Site::new();
    assert_eq!(answers(&site, sql), [">onethreex53|8.0", "2432902008176640000", "6.0"]);
    fails(&site, "CALL p (0, '', total)", "7601").says("at line 18 of `p`");
    fails(&site, "CALL factorial (99, f)", "more than 64 deep");
}

#[test]
fn a_column_comes_before_a_variable_without_a_colon() {
    let sql = format!(
        "{TABLE} {ROWS}
        CREATE PROCEDURE p (k INTEGER, OUT every INTEGER, OUT one VARCHAR(9), OUT state CHAR(5), OUT most INTEGER)
        BEGIN
          DECLARE wanted INTEGER DEFAULT k + 1;
          SELECT COUNT(*) INTO every FROM t WHERE t.k = k;
          SEL v FROM t WHERE k = :k INTO :one;
          SELECT v INTO one FROM t WHERE k = wanted + 9;
          SET state = SQLSTATE;
          CREATE VOLATILE TABLE some_rows AS (SEL k FROM t WHERE k <= wanted) WITH DATA ON COMMIT PRESERVE ROWS;
          IF EXISTS (SEL 1 FROM some_rows) THEN SET most = (SEL MAX(k) FROM some_rows); END IF;
          DROP TABLE some_rows;
        END;
        CALL p (1, a, b, c, d); CALL p (2, a, b, c, d)"
    );
    assert_eq!(answers(&Site::new(), &sql), ["3|a|02000|2", "3|b|02000|3"]);
}

#[test]
fn cursors_and_result_sets() {
    let sql = format!(
        "{TABLE} {ROWS}
        CREATE PROCEDURE sets (least INTEGER) DYNAMIC RESULT SETS 2
        BEGIN
          DECLARE n INTEGER;
          DECLARE second_set CURSOR WITH RETURN ONLY FOR SEL COUNT(*) FROM t;
          DECLARE first_set CURSOR WITH RETURN FOR SEL k FROM t WHERE k >= least ORDER BY k;
          OPEN first_set; FETCH first_set INTO n; OPEN second_set;
        END;
        CREATE PROCEDURE walk (OUT trail VARCHAR(99))
        BEGIN
          DECLARE n INTEGER;
          DECLARE c SCROLL CURSOR FOR LOCKING ROW FOR ACCESS SEL k FROM t ORDER BY k DESC FOR READ ONLY;
          OPEN c;
          SET trail = TRIM(CAST(ACTIVITY_COUNT AS INTEGER)) || ':';
          FETCH NEXT FROM c INTO n;
          WHILE SQLCODE = 0 DO SET trail = trail || TRIM(n); FETCH c INTO n; END WHILE;
          FETCH FIRST FROM c INTO n;
          CLOSE c;
          FOR r AS SEL k, v AS name FROM t WHERE k < n ORDER BY k DO
            SET trail = trail || r.name || TRIM(:r.k);
          END FOR;
          CALL sets (2);
          ALLOCATE got CURSOR FOR PROCEDURE sets;
          FETCH got INTO n;
          SET trail = trail || '/' || TRIM(n);
        END;
        CALL sets (1); CALL walk (trail)"
    );
    assert_eq!(answers(&Site::new(), &sql), ["2", "3", "3", "3:321a1b2/3"]);
}

#[test]
fn where_current_of_changes_one_row_even_among_equal_ones() {
    let sql = "
        CREATE MULTISET TABLE m (n INTEGER, note VARCHAR(5)); INS m (1, NULL); INS m (1, NULL); INS m (2, 'x'); INS m (2, 'X');
        CREATE PROCEDURE p ()
        BEGIN
          DECLARE turn INTEGER DEFAULT 0;
          FOR r AS c CURSOR FOR SEL n, note FROM m ORDER BY n DO
            SET turn = turn + 1;
            IF r.note = 'X' (CASESPECIFIC) THEN DELETE FROM m WHERE CURRENT OF c;
            ELSEIF turn <> 2 THEN
              UPDATE m SET n = n + 10 WHERE CURRENT OF c;
              UPDATE m SET n = n * 2 WHERE CURRENT OF c;
            END IF;
          END FOR;
        END;
        CALL p (); SEL * FROM m ORDER BY 1";
    assert_eq!(answers(&Site::new(), sql), ["1|~", "22|~", "24|x"]);
}

#[test]
fn the_nearest_and_most_specific_handler_acts() {
    let sql = format!(
        "{TABLE} {ROWS}
        CREATE PROCEDURE thrower () BEGIN
          DECLARE EXIT HANDLER FOR SQLSTATE '22012' RESIGNAL SQLSTATE 'U0042' SET MESSAGE_TEXT = 'no' || 'pe';
          INS t (1 / 0, 'x');
        END;
        CREATE PROCEDURE p (OUT trail VARCHAR(200))
        BEGIN
          DECLARE n INTEGER;
          DECLARE words VARCHAR(30);
          DECLARE too_big CONDITION;
          DECLARE duplicate CONDITION FOR SQLSTATE VALUE '23505';
          DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET trail = trail || ' any' || SQLSTATE;
          DECLARE CONTINUE HANDLER FOR duplicate SET trail = trail || ' dup' || TRIM(SQLCODE);
          DECLARE CONTINUE HANDLER FOR NOT FOUND SET trail = trail || ' none';
          DECLARE EXIT HANDLER FOR too_big, SQLSTATE 'U0042' BEGIN
            GET DIAGNOSTICS EXCEPTION 1 words = MESSAGE_TEXT;
            SET trail = trail || ' ' || words;
          END;
          SET trail = '';
          INS t (1, 'again');
          SET trail = trail || SQLSTATE;
          DEL t WHERE k = 9;
          SEL k INTO n FROM t;
          BEGIN
            DECLARE trail INTEGER;
            DECLARE EXIT HANDLER FOR SQLSTATE '42000' SET n = 'x' || 'y';
            INS t (2, 'again');
            DEL absent;
            SIGNAL too_big;
          END;
          CALL thrower ();
          SET trail = 'not reached';
        END;
        CALL p (trail)"
    );
    let site = Site::new();
    assert_eq!(answers(&site, &sql), [" dup280100000 none any21000 dup2801 any22021 nope"]);
    fails(&site, "CALL thrower ()", "nope").says("U0042");
}

#[test]
fn each_statement_commits_unless_it_is_in_a_transaction() {
    let site = Site::new();
    site.sql(&format!(
        "{TABLE}
        CREATE PROCEDURE p (k INTEGER) BEGIN
          INS t (k, 'kept');
          BT; INS t (k + 1, 'undone'); ROLLBACK;
          BEGIN TRANSACTION; INS t (k + 2, 'kept'); END TRANSACTION;
          BEGIN
            DECLARE EXIT HANDLER FOR SQLEXCEPTION INS t (k + 5, 'logged');
            BEGIN REQUEST INS t (k + 3, 'undone'); INS t (:k, 'twice'); END REQUEST;
          END;
          BT; INS t (k + 4, 'undone'); INS t (k, 'twice'); ET;
        END"
    ));
    fails(&site, "CALL p (10)", "at line 9 of `p`").says("2801");
    assert_eq!(site.rows("t"), ["10|kept", "12|kept", "15|logged"]);
}

#[test]
fn the_values_of_dynamic_sql_stay_text() {
    let sql = format!(
        "{TABLE}
        CREATE PROCEDURE p (target VARCHAR(30), text VARCHAR(20), OUT changed INTEGER, OUT back VARCHAR(20))
        BEGIN
          DECLARE command VARCHAR(200) DEFAULT 'INSERT INTO ' || target || ' VALUES (?, ?)';
          DECLARE i INTEGER DEFAULT 0;
          DECLARE c CURSOR FOR reading;
          PREPARE adding FROM command;
          WHILE i < 3 DO SET i = i + 1; EXECUTE adding USING i, text; END WHILE;
          DEALLOCATE PREPARE adding;
          CALL DBC.SysExecSQL ('DELETE FROM ' || target || ' WHERE k < 3;');
          SET changed = ACTIVITY_COUNT;
          EXECUTE IMMEDIATE 'ALTER TABLE t ADD extra INTEGER';
          PREPARE reading FROM 'SELECT v FROM t WHERE v = ?';
          OPEN c USING text; FETCH c INTO back; CLOSE c;
        END;
        CALL p ('t', '''); DROP TABLE t; --', a, b)"
    );
    let site = Site::new();
    assert_eq!(answers(&site, &sql), ["2|'); DROP TABLE t; --"]);
    fails(&site, "CALL p (NULL, '', a, b)", "empty or NULL");
}

#[test]
fn a_statement_is_bound_again_after_ddl() {
    let sql = "
        CREATE PROCEDURE p () BEGIN
          DECLARE i INTEGER DEFAULT 1;
          WHILE i < 4 DO
            CALL DBC.SysExecSQL ('CREATE VOLATILE TABLE w (s VARCHAR(' || TRIM(i) || ')) ON COMMIT PRESERVE ROWS');
            INS w ('abc');
            INS seen SEL s FROM w;
            DROP TABLE w;
            SET i = i + 1;
          END WHILE;
        END;
        CT seen (s VARCHAR(9)); CALL p (); SEL s FROM seen ORDER BY 1";
    assert_eq!(answers(&Site::new(), sql), ["a", "ab", "abc"]);
}

#[cfg(unix)]
#[test]
fn a_signal_stops_a_loop_whatever_its_handlers() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let site = Site::new();
    let sql = "CREATE PROCEDURE p () BEGIN
                 DECLARE CONTINUE HANDLER FOR SQLEXCEPTION BEGIN END;
                 LOOP END LOOP;
               END; SEL 1; CALL p ()";
    let mut command = site.command(&["sql", "--format", "json", sql]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.nth(1).unwrap().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(200));
    Command::new("kill").args(["-TERM", &child.id().to_string()]).status().unwrap();
    crate::site::Ran::from(child.wait_with_output().unwrap()).says("stopped by a signal");
}
