//! `pintail lint` and `pintail explain`.

use std::fs;

use serde_json::{Value, json};

use crate::site::{INSERT, Job, KEYED_TABLE, PROJECT, Site, UPSERT};

/// Each line has something for `--fix`.
const UNTIDY: &str = "DEFINE JOB j ( -- nächtlich\r
  DEFINE SCHEMA s (id VARCHAR(9), v VARCHAR(9));\r
  DEFINE OPERATOR r TYPE DATACONNECTOR PRODUCER SCHEMA s\r
  ATTRIBUTES (FileName = 'in.txt', Format = 'Delimited', VARCHAR SkipRows = '1');\r
  APPLY ('INSERT t (:id, :v);') IGNORE MISSING ROWS -- for now\r
  TO OPERATOR ($UPDATE ATTR (TargetTable = 't')) SELECT id, v FROM OPERATOR (r) WHERE id <> '2'\r
)";
const TIDY: &str = "DEFINE JOB j ( /* nächtlich */\r
  DEFINE SCHEMA s (\"id\" VARCHAR(9), v VARCHAR(9));\r
  DEFINE OPERATOR r TYPE DATACONNECTOR PRODUCER SCHEMA s\r
  ATTRIBUTES (FileName = 'in.txt', Format = 'Delimited', INTEGER SkipRows = 1);\r
  APPLY ('INSERT t (:id, :v);') /* for now */\r
  TO OPERATOR ($UPDATE ATTR (TargetTable = 't')) SELECT \"id\", v FROM OPERATOR (r) WHERE \"id\" <> '2';\r
);";

fn report(site: &Site, arguments: &[&str], status: i32) -> Value {
    let ran = site.pintail(&[&["lint", "--format", "json"], arguments].concat()).exits(status);
    serde_json::from_str(&ran.stdout).unwrap()
}

fn codes(report: &Value) -> Vec<String> {
    let diagnostics = report["diagnostics"].as_array().unwrap().iter();
    diagnostics.map(|it| format!("{} {}", it["severity"], it["code"]).replace('"', "")).collect()
}

fn site_with(script: impl ToString) -> Site {
    let site = Site::new();
    site.write("job.tpt", script.to_string());
    site
}

#[test]
fn every_mistake_is_told_once_in_one_pass() {
    let site = site_with(include_str!("../scripts/mistakes.txt"));
    insta::assert_snapshot!(site.pintail(&["lint", "job.tpt"]).exits(8).stdout);
    assert!(!site.database().exists());
}

#[test]
fn the_habits_of_real_scripts_are_no_errors() {
    let folder = format!("{PROJECT}/tests/scripts/valid");
    let report = report(&Site::new(), &[&folder], 0);
    assert_eq!(report["readiness"]["scripts"], fs::read_dir(folder).unwrap().count());
}

#[test]
fn the_database_shows_columns_indexes_and_leftovers_and_stays_as_it_is() {
    let site = site_with(Job::new("UPDATE", "('UPDATE t SET k = 1, vv = :v WHERE v = :v;')"));
    site.sql(KEYED_TABLE);
    site.sql("CREATE TABLE t_ET (a INT)");
    let before = fs::read(site.database()).unwrap();
    assert_eq!(codes(&report(&site, &["job.tpt"], 0)), ["warning literal-password"]);
    assert_eq!(
        codes(&report(&site, &["job.tpt", "--db", "pintail.duckdb"], 8))[1..],
        [
            "warning leftover-error-table",
            "warning primary-index-updated",
            "error unknown-column",
            "warning partial-primary-index"
        ]
    );
    assert!(fs::read(site.database()).unwrap() == before);
}

#[test]
fn a_later_step_may_read_the_error_table_of_a_load() {
    let site = site_with(format!(
        "DEFINE JOB j (DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(9));
         STEP a (APPLY {INSERT} TO OPERATOR ($LOAD ATTR (TargetTable = 't'))
                 SELECT * FROM OPERATOR ($FILE_READER(s)););
         STEP b (APPLY ('INSERT t SELECT COUNT(*), ''bad'' FROM t_ET;')
                 TO OPERATOR ($DDL ATTR (ErrorList = '2801'));););"
    ));
    site.sql(KEYED_TABLE);
    site.pintail(&["lint", "job.tpt", "--db", "pintail.duckdb"]).exits(0).says("no problems");
}

#[test]
fn a_missing_database_is_named_and_not_created() {
    let site = site_with(Job::new("LOAD", INSERT));
    site.pintail(&["lint", "job.tpt", "--db", "none.duckdb"])
        .exits(0)
        .says("no database none.duckdb");
    assert!(!site.path("none.duckdb").exists());
}

#[test]
fn a_folder_ends_with_what_blocks_its_scripts() {
    let site = Site::new();
    let job = Job::new("LOAD", INSERT);
    let plugged = Job { reader: "AccessModuleName = 's3'", ..job }.to_string();
    let utf16 =
        format!("\u{feff}{job}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    site.write("jobs/plain", utf16)
        .write("jobs/cloud/a.txt", &plugged)
        .write("jobs/cloud/b.ctl", &plugged)
        .write("jobs/call.sql", "DEFINE JOB j (APPLY ('CREATE TRIGGER g;') TO OPERATOR ($DDL););")
        .write("jobs/open.tpt", Job { attributes: "ErrorLimit = @N", ..job }.to_string())
        .write("jobs/wrong.tpt", Job::new("LOAD", UPSERT).to_string())
        .write("jobs/.old/a.tpt", &plugged)
        .write("jobs/site.tpt", "Table = 'a'")
        .write("jobs/run.sh", format!("cat <<E\n{job}"))
        .write("jobs/data.bin", [0xff, 0, 7, 0x80]);
    let ran = site
        .pintail(&["lint", "jobs", "jobs/plain", "--allow", "warnings,unfit-statement"])
        .exits(0);
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn a_folder_without_scripts_and_a_missing_file_are_told() {
    let site = Site::new();
    site.pintail(&["lint", "."]).exits(0).says("No script was found");
    site.pintail(&["lint", "absent.tpt"]).exits(8).says("cannot read absent.tpt");
}

#[test]
fn scripts_are_compared_and_a_shared_file_is_told_once() {
    let site = Site::new();
    for table in ["t", "u"] {
        let attributes = format!("TargetTable = '{table}', LogTable = 'log'");
        let insert = INSERT.replace(" t ", &format!(" {table} "));
        site.write(table, Job { attributes: &attributes, ..Job::new("LOAD", &insert) }.to_string());
    }
    let report = report(&site, &["t", "u", "-u", "A = <a>", "--allow", "literal-password"], 8);
    assert_eq!(codes(&report), ["error bad-variables", "warning shared-log-table"]);
}

#[test]
fn codes_can_be_allowed_and_denied() {
    let site = site_with(Job::new("STREAM", UPSERT));
    let found = |arguments: &[&str], status| {
        codes(&report(&site, &[&["job.tpt"], arguments].concat(), status))
    };
    assert_eq!(found(&["--allow", "literal_password"], 0), ["warning missing-serialize"]);
    assert_eq!(
        found(&["--deny", "warnings", "--allow", "missing-serialize"], 8),
        ["error literal-password"]
    );
    assert_eq!(
        found(&["--allow", "warnings", "--deny", "missing-serialize"], 8),
        ["error missing-serialize"]
    );
    site.pintail(&["lint", "job.tpt", "--deny", "literal-pasword"])
        .exits(8)
        .says("did you mean literal-password?");
}

#[test]
fn a_comment_silences_one_place() {
    let attributes = "\nSpare = 1, /* pintail: allow unknown-attribute, no-such-code */\nOther = 2";
    let site = site_with(Job { attributes, ..Job::new("LOAD", INSERT) });
    let report = report(&site, &["job.tpt", "--allow", "literal-password"], 0);
    assert_eq!(codes(&report), ["warning unknown-code", "warning unknown-attribute"]);
    assert_eq!(report["diagnostics"][1]["line"], 8);
}

#[test]
fn fixes_lint_clean_keep_the_encoding_and_load_the_same_rows() {
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let latin1 = |text: &str| text.chars().map(|letter| letter as u8).collect();
    let encodings: [fn(&str) -> Vec<u8>; 3] = [|text| text.into(), utf16, latin1];
    let site = Site::new();
    for encode in encodings {
        site.write("job.tpt", encode(UNTIDY));
        site.pintail(&["lint", "job.tpt"]).exits(0).says("--fix can mend 6 of them");
        site.pintail(&["lint", "job.tpt", "--fix"]).exits(0).says("no problems").says("Fixed 6");
        assert_eq!(fs::read(site.path("job.tpt")).unwrap(), encode(TIDY));
    }
    site.write("in.txt", "id|v\n1|a\n2|b\n").sql(KEYED_TABLE);
    for script in [UNTIDY, TIDY] {
        site.sql("DELETE t");
        site.run(script, &[]);
        assert_eq!(site.rows("t"), ["1|a"]);
    }
}

#[test]
fn a_script_that_does_not_parse_or_is_read_only_is_not_rewritten() {
    let broken = UNTIDY.replace("TYPE", "TYPE TYPE");
    let site = site_with(&broken);
    site.pintail(&["lint", "job.tpt", "--fix"]).exits(8);
    assert_eq!(site.read("job.tpt"), broken);

    let mut permissions =
        site.write("job.tpt", UNTIDY).path("job.tpt").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(site.path("job.tpt"), permissions).unwrap();
    site.pintail(&["lint", "job.tpt", "--fix"]).exits(8).says("cannot rewrite job.tpt");
    assert_eq!(site.read("job.tpt"), UNTIDY);
}

#[test]
fn sarif_gives_rules_places_and_fixes() {
    let site = Site::new();
    site.write(
        "my jobs/a.tpt",
        Job { attributes: "ErorLimit = 1", ..Job::new("LOAD", INSERT) }.to_string(),
    );
    let ran = site.pintail(&["lint", ".", "--format", "sarif"]).exits(0);
    let log: Value = serde_json::from_str(&ran.stdout).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][1]);
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["tool"]["driver"]["rules"][1]["id"], "unknown-attribute");
    assert_eq!((&result["ruleIndex"], &result["level"]), (&json!(1), &json!("warning")));
    let region = json!({ "startLine": 6, "startColumn": 81, "endLine": 6, "endColumn": 90 });
    let file = json!({ "uri": "my%20jobs/a.tpt" });
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": file, "region": region })
    );
    assert_eq!(
        result["fixes"][0]["artifactChanges"][0]["replacements"],
        json!([{ "deletedRegion": region, "insertedContent": { "text": "ErrorLimit" } }])
    );
}

#[test]
fn sarif_takes_no_name_for_markup_and_no_argument_for_a_file() {
    let site = Site::new();
    site.write("a.sql", r#"SEL "{0}\[x](1)";"#).write("b.tpt", "\0");
    site.write("c.tpt", Job::new("LOAD", INSERT).to_string());
    let error = |arguments: &[&str]| {
        let ran = site.pintail(&[&["lint", "--format", "sarif"], arguments].concat()).exits(8);
        let log: Value = serde_json::from_str(&ran.stdout).unwrap();
        let results = log["runs"][0]["results"].as_array().unwrap();
        results.iter().find(|result| result["level"] == "error").unwrap().clone()
    };
    let text = error(&["a.sql"])["message"]["text"].take();
    assert!(text.as_str().unwrap().contains(r"`{{0}}\\\[x\](1)`"), "{text}");
    for arguments in [&["b.tpt"][..], &["c.tpt", "-u", "a = ,,"]] {
        assert_eq!(
            error(arguments)["locations"][0]["physicalLocation"],
            json!({ "artifactLocation": { "uri": arguments[0] }, "region": { "startLine": 1 } })
        );
    }
}

/// `Ran` fails on a panic, and on a password in the output.
#[test]
fn damaged_scripts_give_reports_that_do_not_depend_on_the_threads() {
    let site = Site::new();
    let mut random = fastrand::Rng::with_seed(8);
    let originals = [
        UNTIDY,
        include_str!("../scripts/valid/templates.txt"),
        include_str!("../scripts/valid/wizard_output.ctl"),
    ];
    for number in 0..60 {
        let mut words: Vec<_> = originals[number % 3].split_inclusive([' ', '(', '\'']).collect();
        for _ in 0..random.usize(1..4) {
            let (from, to) = (random.usize(2..words.len()), random.usize(2..words.len()));
            words[to] = [words[from], "", "é", "@x "][random.usize(0..4)];
        }
        site.write(format!("{number}.tpt"), words.concat());
    }
    site.pintail(&["lint", ".", "--fix"]).exits(8);
    assert_eq!(
        report(&site, &[".", "--threads", "1"], 8),
        report(&site, &[".", "--threads", "3"], 8)
    );
}

#[test]
fn explain_knows_rules_errors_and_teradatas_numbers() {
    let site = Site::new();
    let list =
        site.pintail(&["explain"]).exits(0).says("literal-password").says("sql-syntax").stdout;
    assert!(list.lines().all(|line| line.chars().count() <= 80), "{list}");
    site.pintail(&["explain", "MISSING_SERIALIZE"]).exits(0).says("SERIALIZE ON");
    site.pintail(&["explain", "3861"]).exits(0).says("error-column-clash");
    site.pintail(&["explain", "2794"]).exits(0).says("duplicate key in the primary index");
    site.pintail(&["explain", "sintax"]).exits(8).says("did you mean syntax?");
}

#[test]
fn a_writer_is_checked_against_the_schema_that_it_inherits() {
    let site = Site::new();
    site.write(
        "job.tpt",
        "DEFINE JOB j (DEFINE SCHEMA s (body CLOB(99) AS DEFERRED BY NAME);
         APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out.txt'))
         SELECT * FROM OPERATOR ($SELECTOR(s) ATTR (SelectStmt = 'SEL body FROM t;')););",
    );
    site.pintail(&["lint", "job.tpt"]).exits(0).says("writing large objects by name");
}
