//! `pintail plan`.

use serde_json::{Value, json};

use crate::site::{INSERT, Job, KEYED_TABLE, PASSWORD, Ran, Site, UPSERT};

const JOB: &str = "DEFINE JOB nightly (
  DEFINE SCHEMA change (op VARCHAR(1), k VARCHAR(9), v VARCHAR(5));
  STEP prepare (
    APPLY 'DROP TABLE t', 'CREATE TABLE t (k INTEGER, v CHAR(5)) UNIQUE PRIMARY INDEX (k)'
    TO OPERATOR ($DDL ATTR (ErrorList = '3807'));
  );
  STEP change (
    APPLY CASE WHEN op = 'D' THEN 'DELETE t WHERE k = :k' IGNORE MISSING ROWS ELSE $INSERT END
    TO OPERATOR ($UPDATE[2] ATTR (TargetTable = 't', ErrorLimit = 5, DropLogTable = 'N'))
    SELECT * FROM OPERATOR ($FILE_READER(change) ATTR (DirectoryPath = 'in', FileName = '*.txt'))
    WHERE k IS NOT NULL;
  );
  STEP publish (
    APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out.txt'))
    SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SEL v FROM t'));
  );
);";

fn plan(site: &Site, script: impl ToString, arguments: &[&str]) -> Ran {
    site.write("job.tpt", script.to_string()).pintail(&[&["plan", "job.tpt"], arguments].concat())
}

#[test]
fn the_tree_shows_each_step_and_nothing_runs() {
    let site = Site::new();
    let ran = plan(&site, JOB, &["--db", "pintail.duckdb"]).exits(0);
    assert_eq!(ran.output(), include_str!("plan_tree.txt"));
    assert!(!site.database().exists());
}

#[test]
fn json_lists_what_is_read_and_written() {
    let ran = plan(&Site::new(), JOB, &["--format", "json", "--sql"]).exits(0);
    let plan: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(plan["files_read"], json!(["in/*.txt"]));
    assert_eq!(plan["files_written"], json!(["out.txt"]));
    assert_eq!((&plan["tables_read"], &plan["tables_written"]), (&json!(["t"]), &json!(["t"])));
    assert_eq!(plan["tables_created"], json!(["t", "t_ET", "t_UV", "t_WT", "t_RL"]));
    let delete = &plan["steps"][1]["consumers"][0]["load"]["groups"][0];
    assert_eq!(delete["options"], json!(["IGNORE MISSING DELETE ROWS"]));
    assert_eq!(delete["statements"][0]["execution"]["strategy"]["name"], "replay");
    let export = plan["steps"][2]["sources"][0]["queries"][0]["duckdb_sql"][0].as_str().unwrap();
    assert!(export.starts_with("SELECT"), "{export}");
}

#[test]
fn a_table_is_checked_only_if_a_database_could_hold_it() {
    let site = Site::new();
    let with_database = ["--db", "pintail.duckdb", "--sql"];
    plan(&site, Job::new("UPDATE", UPSERT), &[]).exits(0).says("t_UV").says("is not known");
    site.sql("CREATE TABLE other (k INTEGER)");
    plan(&site, Job::new("UPDATE", UPSERT), &with_database).exits(8).says("3807");
    site.sql(KEYED_TABLE);
    plan(&site, Job::new("UPDATE", UPSERT), &with_database).exits(0).says("duckdb:");
}

#[test]
fn a_mistake_is_shown_where_it_was_typed_and_no_plan_is_printed() {
    let apply = INSERT.replace("VALUES (:k, :v", "' ||\n'VALUES (''it''''s'', :vv");
    let ran = plan(&Site::new(), Job::new("LOAD", &apply), &[]).exits(8).says("job.tpt:8:24");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_password_stays_hidden_in_commands_and_statements() {
    let script = "DEFINE JOB j (
      STEP a (APPLY ('CREATE USER u AS PERM = 0, PASSWORD = \"' || @Password || '\"') TO OPERATOR ($DDL););
      STEP b (APPLY TO OPERATOR ($OS_COMMAND ATTR (OsCmd = 'send -p ' || @Password));););";
    let variables = format!("Password='{PASSWORD}'");
    for format in ["text", "json"] {
        plan(&Site::new(), script, &["-u", &variables, "--format", format])
            .exits(0)
            .says("send -p ***");
    }
}
