//! Each mistake gives one error, which points at the text that is wrong.

use super::check;
use crate::language::Mode;

const JOB: &str = "DEFINE JOB j (
  DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(9));
  DEFINE OPERATOR rd TYPE DATACONNECTOR PRODUCER SCHEMA s
  ATTRIBUTES (VARCHAR FileName = 'in.txt', VARCHAR Format = 'Delimited');
  DEFINE OPERATOR ld TYPE UPDATE SCHEMA * ATTRIBUTES (VARCHAR TargetTable = 't');
  STEP make (
    APPLY 'CREATE TABLE t (k INTEGER, v CHAR(1))', 'CREATE TABLE u (k INT)' TO OPERATOR ($DDL);
  );
  STEP fill (
    APPLY ('INSERT INTO t VALUES (:k, :v);') TO OPERATOR (ld) SELECT * FROM OPERATOR (rd);
  );
);";

#[track_caller]
fn assert_errors(mode: Mode, cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (right, written, expected) in cases {
        assert!(JOB.contains(right), "{right}");
        let checked = check(&JOB.replacen(right, written, 1), "", mode);
        let errors = checked.errors().join("; ");
        if errors != *expected || checked.diagnostics.iter().any(|it| it.help.is_none()) {
            wrong.push(format!("{written} gave {errors}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn mistakes_of_syntax() {
    assert_errors(
        Mode::Run,
        &[
            ("VARCHAR Format", "x VARCHAR Format", "syntax: VARCHAR"),
            (":v);')", ":v);'", "syntax: TO"),
            ("SELECT *", "SELECT s.k, v", "syntax: ."),
            ("k VARCHAR(9)", "k (VARCHAR(9))", "syntax: ("),
            (
                "k VARCHAR(9)",
                "k VARCHAR(9) VARDATE(9) FORMATIN 'YY' FORMATOUT 'YY'",
                "syntax: VARDATE",
            ),
            ("k VARCHAR(9)", "k VARDATE(9)", "bad-column-type: VARDATE(9)"),
            ("k VARCHAR(9)", "k STRING", "bad-column-type: STRING"),
            ("v VARCHAR(9)", "v VARCHAR(9),", "syntax: )"),
            ("'in.txt'", "'in' '.txt'", "syntax: '.txt'"),
            ("'in.txt'", "X'01'", "syntax: X"),
            ("'in.txt'", "'in.txt", "syntax: '"),
            ("(ld)", "(ld) WHERE k = 1", "syntax: WHERE"),
            ("(ld)", "(ld) IGNORE DUPLICATE ROWS", "syntax: IGNORE"),
            ("JOB j", "JOB {{ name }}", "syntax: {"),
            ("DEFINE SCHEMA", "DEFINE SHEMA", "syntax: SHEMA"),
            ("STEP fill", "/* STEP fill", "syntax: /"),
            (JOB, ".LOGON a/b;\nSEL 1;", "syntax: ."),
            ("VALUES", "' ||\n 'VALUS", "sql-syntax: VALUS"),
            ("INTO t", "INTO {{table}}", "unfilled-placeholder: {{table}}"),
            ("INTO t", "INTO ' || @Table || '", "undefined-variable: @Table"),
        ],
    );
}

#[test]
fn mistakes_in_names_and_attributes() {
    let two_writers = "(ld), APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'o'),
                                                $DATACONNECTOR_CONSUMER ATTR (FileName = 'o'))";
    assert_errors(
        Mode::Run,
        &[
            ("(rd);", "(rdr);", "undefined-name: rdr"),
            ("(ld)", "($LAOD)", "undefined-name: $LAOD"),
            ("PRODUCER SCHEMA s", "PRODUCER SCHEMA z", "undefined-name: z"),
            ("TYPE UPDATE", "TYPE UPDAET", "unknown-operator-type: UPDAET"),
            ("STEP fill", "STEP make", "duplicate-name: make"),
            ("v VARCHAR(9)", "v VARCHAR(9), K CHAR(1)", "duplicate-name: K"),
            ("'Delimited'", "'CSV'", "bad-attribute: 'CSV'"),
            ("($DDL)", "($DDL ATTR (ErrorList = 'x'))", "bad-attribute: 'x'"),
            ("VARCHAR TargetTable = 't'", "", "missing-attribute: ld"),
            ("(ld)", "(ld[0])", "bad-instances: 0"),
            ("(ld)", "(ld ATTR (ErrorTable2 = 'T'))", "table-clash: T"),
            ("(ld)", "(ld ATTR (LogTable = 'order'))", "sql-syntax: order"),
            ("(ld)", two_writers, "bad-attribute: 'o'"),
            ("(ld)", "(rd)", "misplaced-operator: rd"),
            ("(rd);", "(ld);", "misplaced-operator: ld"),
            ("(ld)", "($DDL)", "misplaced-operator: $DDL"),
            ("(ld) SELECT * FROM OPERATOR (rd)", "($STREAM)", "misplaced-operator: $STREAM"),
        ],
    );
}

#[test]
fn mistakes_in_statements_and_fields() {
    let insert = "('INSERT INTO t VALUES (:k, :v);')";
    let union = "(rd) UNION ALL SELECT k FROM OPERATOR (RD);";
    let export = "($EXPORT(s) ATTR (SelectStmt = 'SEL k FROM t'));";
    assert_errors(
        Mode::Run,
        &[
            (":v)", "''x'' || :vv)", "unknown-input-field: vv"),
            ("(rd);", "(rd) WHERE z = 1;", "unknown-input-field: z"),
            (insert, "'DEL t' SERIALIZE ON (key)", "unknown-input-field: key"),
            ("SELECT *", "SELECT k", "unknown-input-field: v"),
            ("SELECT *", "SELECT k || 'a', v", "bad-column: k || 'a'"),
            ("(rd);", union, "schema-mismatch: RD"),
            ("(rd);", export, "schema-mismatch: 'SEL k FROM t'"),
            (insert, "'UPDATE t SET val = :v'", "unknown-column: val"),
            (insert, "'INSERT INTO u (:k)'", "wrong-target: INSERT INTO u (:k)"),
            (insert, "'DROP TABLE t'", "unfit-statement: DROP TABLE t"),
            (insert, "'DEL t' MARK EXTRA ROWS", "unfit-option: MARK EXTRA ROWS"),
            (insert, "'DEL t' INSERT FOR ROWS", "unfit-option: INSERT FOR ROWS"),
            ("'CREATE TABLE u (k INT)'", "'SEL 1'", "unfit-statement: SEL 1"),
            ("'CREATE TABLE u (k INT)'", "'CREATE TABLE T (k INT)'", "object-exists: T"),
        ],
    );
}

#[test]
fn what_pintail_lacks_is_refused_only_where_it_is_used() {
    let unused = "DEFINE OPERATOR o TYPE ODBC;
                  DEFINE OPERATOR m TYPE DATACONNECTOR CONSUMER ATTR (AccessModuleName = 's3');
                  STEP make";
    assert_errors(
        Mode::Run,
        &[
            ("STEP make", unused, ""),
            ("(rd);", "($ODBC(s));", "unsupported: $ODBC"),
            ("(rd);", "($FL_INMOD(s));", "unsupported: $FL_INMOD"),
            ("(rd);", "(rd) VIA OPERATOR (f);", "unsupported: f"),
            ("(rd);", "(rd ATTR (AccessModuleName = 'a.so'));", "unsupported: AccessModuleName"),
            ("DEFINE JOB", "USING CHARACTER SET EBCDIC DEFINE JOB", "unsupported: EBCDIC"),
        ],
    );
}

#[test]
fn lint_takes_what_a_variable_could_supply_as_unknown() {
    assert_errors(
        Mode::Lint,
        &[
            ("'t'", "@Table", ""),
            ("INTO t", "INTO ' || @Table || '", ""),
            ("INTO t", "INTO {{table}}", ""),
            (":v)", "' || @More || ')", ""),
            ("(ld)", "($LOAD[@Count])", ""),
            ("(rd);", "($FILE_READER) WHERE k = @Key;", ""),
            ("(rd);", "(@Reader);", ""),
            ("STEP make", "INCLUDE 'absent.inc'; STEP make", ""),
            (":v);') TO OPERATOR (ld)", ":w);') TO OPERATOR ($LOAD)", "unknown-input-field: w"),
        ],
    );
}
