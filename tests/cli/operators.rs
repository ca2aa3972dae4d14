//! Any producer feeds any consumer.

use crate::site::{KEYED_TABLE, Site};

const SALES: &str =
    "CREATE TABLE sale (k INTEGER, sold DATE, amount DECIMAL(6,2), note VARCHAR(9));
  INSERT sale (1, DATE '2024-03-09', 12.5, 'long note'); INSERT sale (2, NULL, NULL, NULL)";

fn site(tables: &str) -> Site {
    let site = Site::new();
    site.sql(tables);
    site
}

fn job(steps: &[&str]) -> String {
    let steps = steps.iter().zip(1..).map(|(step, number)| format!("STEP s{number} ({step};);\n"));
    format!(
        "DEFINE JOB j (DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(5));\n{});",
        String::from_iter(steps)
    )
}

fn read(file: &str) -> String {
    format!("SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = '{file}'))")
}

#[test]
fn a_query_writes_a_file_with_an_inferred_or_a_written_schema() {
    let site = site(SALES);
    let export = |file: &str, producer: &str, attributes: &str| {
        format!(
            "APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = '{file}'))
             SELECT * FROM OPERATOR ({producer} ATTR (SelectStmt = 'SEL * FROM sale ORDER BY k'{attributes}))"
        )
    };
    let narrow = "DEFINE SCHEMA texts (a VARCHAR(2), b VARCHAR(2), c VARCHAR(2), d VARCHAR(2));";
    let script = job(&[
        &export("inferred", "$EXPORT()[1]", ""),
        &export("ansi", "$EXPORT('sale')", ", DateForm = 'ANSIDATE', OutLimit = 1"),
        &(narrow.to_owned() + &export("texts", "$SELECTOR(texts)", "")),
    ]);
    site.run(script, &[]).exits(0);
    assert_eq!(site.read("inferred"), "1|2024/03/09|12.50|long note\n2|||\n");
    assert_eq!(site.read("ansi"), "1|2024-03-09|12.50|long note\n");
    assert_eq!(site.read("texts"), "1|2024-03-09|12.50|long note\n2|||\n");
}

#[test]
fn one_query_feeds_tables_and_a_file_that_reads_back() {
    let site = site(&format!(
        "{SALES}; CREATE TABLE a AS sale WITH NO DATA; CREATE TABLE b AS sale WITH NO DATA;
         CREATE TABLE c AS sale WITH NO DATA"
    ));
    let binary = "ATTR (FileName = 'sale.dat', Format = 'Formatted', IndicatorMode = 'Y')";
    let script = job(&[
        &format!(
            "APPLY $INSERT TO OPERATOR ($LOAD ATTR (TargetTable = 'a')),
             APPLY $INSERT 'b' TO OPERATOR ($INSERTER),
             APPLY TO OPERATOR ($FILE_WRITER {binary})
             SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'LOCK ROW FOR ACCESS SEL * FROM sale;'))"
        ),
        &format!("APPLY $INSERT 'c' TO OPERATOR ($STREAM) SELECT * FROM OPERATOR ($FILE_READER {binary})"),
    ]);
    site.run(script, &[]).exits(0);
    for table in ["a", "b", "c"] {
        assert_eq!(site.rows(table), ["1|2024-03-09|12.50|long note", "2|~|~|~"], "{table}");
    }
}

#[test]
fn a_file_becomes_another_file_in_the_writers_schema() {
    let site = Site::new();
    site.write("in.txt", "1|a,b\n2|c\n");
    let script = job(&[&format!(
        "DEFINE SCHEMA out_layout (id VARCHAR(9), label VARCHAR(9));
         DEFINE OPERATOR w TYPE DATACONNECTOR CONSUMER SCHEMA out_layout ATTRIBUTES (FileName = 'out.csv',
           Format = 'Delimited', TextDelimiterHex = '2C', QuotedData = 'Optional', AddHeaderRow = 'Y');
         APPLY TO OPERATOR (w) {} WHERE k = 1",
        read("in.txt")
    )]);
    site.run(script, &[]).exits(0);
    assert_eq!(site.read("out.csv"), "id,label\n1,\"a,b\"\n");
}

#[test]
fn a_statement_may_name_a_view_of_the_target() {
    let site =
        site(&format!("{KEYED_TABLE}; REPLACE VIEW w AS LOCKING ROW FOR ACCESS SEL k, v FROM t"));
    site.write("in.txt", "1|a\n");
    let step = format!(
        "APPLY $INSERT 'w' TO OPERATOR ($LOAD ATTR (TargetTable = 't')) {}",
        read("in.txt")
    );
    site.run(job(&[&step]), &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a"]);
}

#[test]
fn a_delete_task_runs_alone_or_with_the_first_record() {
    let rows = "INSERT t (1, 'a'); INSERT t (2, 'b'); INSERT t (3, 'c'); INSERT t (4, 'd')";
    let site = site(&format!("{KEYED_TABLE}; {rows}"));
    site.write("in.txt", "2|x\n9|x\n");
    let script = job(&[
        "APPLY 'DELETE FROM t WHERE k > 3' TO OPERATOR ($DELETER ATTR (TargetTable = 't'))",
        &format!(
            "APPLY 'DELETE FROM t WHERE k < :k'
             TO OPERATOR ($UPDATE ATTR (TargetTable = 't', DeleteTask = 'Y')) {}",
            read("in.txt")
        ),
    ]);
    site.run(script, &[]).exits(0);
    assert_eq!(site.rows("t"), ["2|b", "3|c"]);
    assert_eq!(site.tables(), ["t"]);
}

#[test]
fn a_paused_load_takes_more_records_and_is_finished_by_an_apply_with_no_select() {
    let site = site(KEYED_TABLE);
    site.write("a.txt", "1|a\n").write("b.txt", "2|b\n");
    let load = |pause: &str, select: &str| {
        let load = format!("$LOAD ATTR (TargetTable = 't', PauseAcq = '{pause}')");
        format!("APPLY 'INSERT INTO t (:k, :v)' TO OPERATOR ({load}) {select}")
    };
    site.run(job(&[&load("N", "")]), &[]).exits(8).says("none to finish");
    site.run(job(&[&load("Y", &read("a.txt")), &load("Y", &read("b.txt"))]), &[]).exits(0);
    assert_eq!(site.rows("t"), [""; 0]);
    site.run(job(&[&load("N", "")]), &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
    assert_eq!(site.tables(), ["t"]);
}

#[cfg(unix)]
#[test]
fn a_failed_command_ends_the_job_only_if_ignore_error_says_no() {
    let site = Site::new();
    let commands = "OsCmd = ['exit 3', 'touch first', 'exit 4', 'touch second']";
    let step =
        format!("APPLY TO OPERATOR ($OS_COMMAND ATTR ({commands}, IgnoreError = ['Y', , 'N']))");
    site.run(job(&[&step]), &[]).exits(12);
    assert!(site.path("first").exists() && !site.path("second").exists());
}
