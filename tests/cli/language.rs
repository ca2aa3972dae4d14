//! The script language as people really write it.

use crate::site::{INSERT, Job, KEYED_TABLE, Site};

fn site_with(table: &str, records: &str) -> Site {
    let site = Site::new();
    site.write("in.txt", records).sql(table);
    site
}

#[test]
fn habits_of_layout_and_naming_make_no_difference() {
    let script = "using character set utf8
/* STEP old (APPLY ('x' || @gone) TO OPERATOR (o);); it's unused */
define job \"Daily_1\"(
\tDEFINE OPERATOR d() TYPE DDL ATTRIBUTES (varchar tdpID = 'prod', ErrorList = '3807');
\tDEFINE SCHEMA spare DESCRIPTION 'never used' (x INTEGER);
\tDEFINE SCHEMA Daily_1 (\"id\" VARCHAR(9)
\t, Status VARCHAR(9) -- a note
\t, FILENAME VARCHAR(9))
\t;
\t/* 1 */ DEFINE OPERATOR Daily_1 /* 2 */ TYPE DATACONNECTOR PRODUCER SCHEMA Daily_1
\tATTRIBUTES (VARCHAR FileName = 'in' || '.txt', VARCHAR DirectoryPath = './', Format = 'delimited',
\t  VARCHAR TrimChar = '', VARCHAR DeleteTask = 'N', VARCHAR OpnMode = 'Read', VARCHAR SkipRows = '1',
\t  VARCHAR PrivateLogName = 'D:\\in\\' VARCHAR NotifyExit, VARCHAR ARRAY TraceLevel);
\tDEFINE OPERATOR FILE_WRITER TYPE LOAD INPUT SCHEMA *
\tATTRIBUTES (TargetTable = ' t', UserPassword = '$tdwallet(' || @USER || ')', INTEGER ErrorLimit);
\tStep Daily_1(APPLY ('DROP TABLE gone;'), ('
\t  DELETE t;
\t') TO OPERATOR (d [1]););
\tStep fill(
\t  APPLY 'INSERT INTO t (k, v) VALUES (:ID, :status /* '' */ || :FileName);'
\t  TO OPERATOR (FILE_WRITER ()[@DATE] ATTRIBUTES (ErrorLimit = 1))
\t  SELECT \"id\", STATUS, Filename FROM OPERATOR (daily_1 ());
\t);
);";
    let site = site_with(&format!("{KEYED_TABLE}; INSERT t (9, 'old')"), "id|a|b\r\n1|x|y");
    site.run(script.replace('\n', "\r\n"), &["-u", "USER='etl', DATE=2"])
        .exits(0)
        .says("did you mean OpenMode?")
        .says("missing-comma");
    assert_eq!(site.rows("t"), ["1|xy"]);
}

#[test]
fn a_script_may_be_saved_with_a_byte_order_mark_or_as_utf16() {
    let script = "USING CHARACTER SET 'UTF8' DEFINE JOB j (
      APPLY ('INSERT t (' || @Key || ', ''é'');') TO OPERATOR ($DDL););";
    let site = site_with(KEYED_TABLE, "");
    site.run(format!("\u{feff}{script}"), &["-u", "Key=1"]).exits(0);
    let utf16 =
        format!("\u{feff}{script}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    site.write("my job (2).ctl", utf16).pintail(&["run", "my job (2).ctl", "-u", "Key=2"]).exits(0);
    assert_eq!(site.rows("t"), ["1|é", "2|é"]);
}

#[test]
fn templates_read_a_variables_file_in_any_of_its_spellings() {
    let site = Site::new();
    site.write("in.csv", "k,v\n1,\"a,b\"\nx,c\n");
    site.write(
        "tables.sql",
        "DROP TABLE db.\"Order\";\n/* ; */\nCREATE TABLE db.\"Order\" (k INTEGER, v CHAR(3));",
    );
    site.write(
        "site.jvar",
        "/* defaults */ TargetTdpid = 'prod'
         , DDLErrorList = ['3807', '3706'], DDLSQLCmdFileName = 'tables.sql'
         LoadTargetTable = 'wrong',

         FileReaderFileName = 'in.csv' FileReaderFormat = Delimited
         filereaderopenmode = 'Read', SourceTextDelimiter = ',', FileReaderSkipRows = 1
         FileReaderQuotedData = 'Optional'
         FileName = 'not a variable of any template',",
    );
    let script = "DEFINE JOB j (
      STEP make (APPLY ('/* */') TO OPERATOR ($DDL););
      STEP fill (APPLY $INSERT TO OPERATOR ($LOAD()) SELECT * FROM OPERATOR ($FILE_READER());););";
    site.run(script, &["-v", "site.jvar", "-u", "LoadTargetTable='db.\"Order\"'"]).exits(0);
    assert_eq!(site.rows("db.\"Order\""), ["1|a,b"]);
    assert_eq!(site.rows("db.Order_ET"), ["2679|k|x,c"]);
}

#[test]
fn a_schema_comes_from_a_table_in_each_spelling() {
    let site = site_with(
        "CREATE MULTISET TABLE t (k INTEGER, d DATE FORMAT 'DD.MM.YYYY')",
        "1|09.03.2024\n",
    );
    let step = |name: &str, schema: &str, argument: &str| {
        format!(
            "STEP {name} ({schema} APPLY $INSERT @T TO OPERATOR (ins)
             SELECT * FROM OPERATOR ($FILE_READER({argument}) ATTR (FileName = 'in.txt')););"
        )
    };
    let steps = [
        step("a", "DEFINE SCHEMA r FROM TABLE DELIMITED @T;", "r"),
        step("b", "DEFINE SCHEMA r FROM TABLE 't';", "r"),
        step("c", "DEFINE SCHEMA r @T;", "r"),
        step("d", "DEFINE SCHEMA r FROM SELECT DELIMITED 'SEL k, d FROM t';", "r"),
        step("e", "", "DELIMITED 't'"),
        step("f", "", ""),
    ];
    let script = format!(
        "DEFINE JOB j (SET T = 't'; DEFINE OPERATOR ins TYPE INSERTER; {});",
        steps.concat()
    );
    site.run(script, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|2024-03-09"; 6]);
}

#[test]
fn vardate_and_metadata_columns_are_filled_by_the_reader() {
    let site = site_with(
        "CREATE TABLE t (f VARCHAR(20), d DATE, j VARCHAR(40), k INTEGER)",
        "3/9/2024|1\n",
    );
    let script = "DEFINE JOB j (
      DEFINE SCHEMA s (f VARCHAR(20) METADATA (FileName),
                       d VARDATE(10) FORMATIN ('MM/DD/YYYY') FORMATOUT ('YYYY-MM-DD'),
                       j VARCHAR(40) METADATA (JobID), k VARCHAR(1));
      STEP fill (APPLY $INSERT 't' TO OPERATOR ($STREAM)
                 SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt')););
      STEP mark (APPLY ('UPDATE t SET j = ''same'' WHERE j = ''' || $JOBID || ''';') TO OPERATOR ($DDL););
    );";
    site.run(script, &["-j", "nightly"]).exits(0);
    assert_eq!(site.rows("t"), ["in.txt|2024-03-09|same|1"]);
}

#[test]
fn a_select_filters_derives_and_unites_records() {
    let site =
        site_with("CREATE TABLE t (k INTEGER, v VARCHAR(9))", "1|a\n2|skip\n3|SKIP\n4|n/a\n5|\n");
    site.write("more.txt", "6\n")
        .write("parts/schemas.inc", "DEFINE SCHEMA s (k VARCHAR(2), v VARCHAR(4));");
    let script = "DEFINE JOB j (
      INCLUDE 'parts/schemas.inc';
      DEFINE SCHEMA keys_only (n INTEGER);
      APPLY ('INS t (v = :v, k = :k);') TO OPERATOR ($UPDATE ATTR (TargetTable = 't'))
      SELECT k, CASE WHEN v = 'n/a' THEN NULL ELSE v || '!' END AS v
      FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt')) WHERE v <> 'skip'
      UNION ALL
      SELECT n * 100 AS k, 'constant' AS v FROM OPERATOR ($FILE_READER(keys_only) ATTR (FileName = 'more.txt'));
    );";
    site.run(script, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a!", "3|SKIP!", "4|~", "600|constant"]);
}

#[test]
fn text_keeps_its_meaning_beside_a_typed_column_of_its_name_or_position() {
    let site = site_with("CREATE TABLE t (d DATE FORMAT 'DD/MM/YY')", "03/04/05\n");
    site.write("typed.txt", "2024-05-06\n");
    let script = "DEFINE JOB j (
      DEFINE SCHEMA typed (d ANSIDATE);
      DEFINE SCHEMA texts (written VARCHAR(8));
      APPLY $INSERT 't' TO OPERATOR ($INSERTER)
      SELECT written || '' AS d FROM OPERATOR ($FILE_READER(texts) ATTR (FileName = 'in.txt'))
      UNION ALL SELECT d FROM OPERATOR ($FILE_READER(typed) ATTR (FileName = 'typed.txt'));
    );";
    site.run(script, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1905-04-03", "2024-05-06"]);
}

#[test]
fn a_wildcard_insert_matches_names_or_else_positions() {
    let site = site_with("CREATE MULTISET TABLE t (a INTEGER, b INTEGER)", "1|2\n");
    let script = |columns: &str| {
        format!(
            "DEFINE JOB j (DEFINE SCHEMA s ({columns});
             APPLY ('INSERT INTO t;') TO OPERATOR ($UPDATE ATTR (TargetTable = 't', WildcardInsert = 'Y'))
             SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt')););"
        )
    };
    site.run(script("b VARCHAR(1), a VARCHAR(1)"), &[]).exits(0);
    site.run(script("x VARCHAR(1), y VARCHAR(1)"), &[]).exits(0);
    site.run(script("b VARCHAR(1), x VARCHAR(1)"), &[]).exits(12).says("no field for column `a`");
    assert_eq!(site.rows("t"), ["1|2", "2|1"]);
}

#[test]
fn a_job_that_needs_what_pintail_lacks_runs_no_step() {
    let site = Site::new();
    let script = "DEFINE JOB j (
      STEP make (APPLY 'CREATE TABLE t (k INTEGER)' TO OPERATOR ($DDL););
      STEP send (APPLY TO OPERATOR ($FILE_WRITER ATTR (AccessModuleName = 'libkafkaaxsmod.so',
                   AccessModuleInitStr = 'Bucket=b\nObject=\"x\"'))
                 SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SEL * FROM t'));););";
    site.run(script, &[]).exits(8).says("not supported: access modules");
    assert!(!site.database().exists());
}

#[test]
fn an_include_that_leads_back_to_itself_is_refused() {
    let site = Site::new();
    site.write("a.inc", "INCLUDE 'b.inc';").write("b.inc", "INCLUDE 'a.inc';");
    let script = "DEFINE JOB j (INCLUDE 'a.inc'; APPLY 'DEL t' TO OPERATOR ($DDL););";
    site.run(script, &[]).exits(8).says("circular-definition").says("a.inc");
}

#[test]
fn a_select_joins_a_number_as_it_is_written() {
    let site = site_with("CREATE TABLE t (k INTEGER, v VARCHAR(9))", "1|a\n");
    let script = Job::new("LOAD", INSERT).to_string().replace("SELECT *", "SELECT k, v || @n AS v");
    site.run(script, &["-u", "n=007"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a007"]);
}

#[test]
fn a_where_that_is_no_condition_is_a_mistake_in_the_script() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    let job = Job { filter: "WHERE 'k = 1'", ..Job::new("LOAD", INSERT) };
    site.load(job, "1|a").exits(8).says("expected a condition");
}

#[test]
fn a_query_may_follow_a_locking_of_its_own() {
    let site = Site::new();
    site.sql(&format!("{KEYED_TABLE}; INS t (1, 'a')"));
    let script = "DEFINE JOB j (APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out.txt'))
        SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'LOCKING t FOR ACCESS; SEL * FROM t;')););";
    site.run(script, &[]).exits(0);
    assert_eq!(site.read("out.txt"), "1|a\n");
}
