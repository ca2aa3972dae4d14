//! tbuild, tdload and twbrmcp, as wrappers and schedulers call them.

use crate::site::{INSERT, Job, KEYED_TABLE, PASSWORD, Ran, Site, UPSERT};

fn keyed() -> Site {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site
}

#[track_caller]
fn has_lines(ran: &Ran, lines: &[&str]) {
    for line in lines {
        assert!(ran.stdout.lines().any(|own| own == *line), "no `{line}` in:\n{}", ran.output());
    }
}

fn tbuild(site: &Site, job: impl ToString, flags: &[&str]) -> Ran {
    site.write("job.tpt", job.to_string()).pintail(&[&["tbuild", "-f", "job.tpt"], flags].concat())
}

fn tdload(site: &Site, words: &[&str]) -> Ran {
    site.pintail(&[&["tdload"], words].concat())
}

#[cfg(unix)]
#[test]
fn a_shell_wrapper_reads_counts_and_restarts_a_failed_job() {
    let site = Site::new();
    site.pintail(&["shims", "bin"]).exits(0);
    site.write("late.txt", "1|a\n1|a\n2|b\nx|c\n").write("site.vars", "TargetTable = 't'");
    site.write(
        "job.tpt",
        "DEFINE JOB j (
           STEP note (APPLY ('INSERT runs (1);') TO OPERATOR ($DDL););
           STEP fill (APPLY $INSERT TO OPERATOR ($LOAD) SELECT * FROM OPERATOR ($FILE_READER););
         );",
    );
    let wrapper = format!(
        r#"PATH="$PWD/bin:$PATH"
load() {{ tbuild -f job.tpt -v site.vars -u "SourceFileName='in.txt'" -L logs -h 20M nightly > out.txt 2>&1; }}
bteq > bteq.txt <<END || exit 1
.LOGON prod/etl,{PASSWORD}
{KEYED_TABLE};
CREATE MULTISET TABLE runs (n INTEGER);
.QUIT
END
twbrmcp nightly > /dev/null || exit 2
load; echo "first $?"
grep 'terminated (status' out.txt
mv late.txt in.txt
load; echo "second $?"
grep -c '^This is a restart job; it restarts at step fill.$' out.txt
sed -n 's/^$LOAD: Total Rows \(Sent To RDBMS\|Applied\): *//p' out.txt
grep 'Job nightly' "$(sed -n 's/^Job log: //p' out.txt)" | tail -n 1
"#
    );
    let ran = Ran::of(site.write("wrapper.sh", wrapper).program("sh").arg("wrapper.sh")).exits(0);
    assert_eq!(
        ran.stdout,
        "first 12\nJob step fill terminated (status 12)\nJob nightly terminated (status 12)\n\
         second 0\n1\n4\n2\nJob nightly completed successfully\n"
    );
    assert_eq!(
        (site.rows("t"), site.rows("runs").len()),
        (vec!["1|a".to_owned(), "2|b".to_owned()], 1)
    );
    assert!(!site.read("bteq.txt").contains(PASSWORD));
}

#[cfg(unix)]
#[test]
fn shims_never_replace_another_program() {
    let site = Site::new();
    site.pintail(&["shims", "bin"]).exits(0);
    site.pintail(&["shims", "bin"]).exits(0);
    let first = Ran::of(site.program(site.path("bin/tdload")).arg("-v")).exits(0).stdout;
    assert!(
        first.starts_with("Pintail ") && first.trim_end().ends_with("pintail.duckdb"),
        "{first}"
    );
    site.write("real/bteq", "theirs")
        .pintail(&["shims", "real"])
        .exits(12)
        .says("no link to Pintail");
    assert_eq!(
        (site.read("real/bteq").as_str(), site.path("real/tbuild").exists()),
        ("theirs", false)
    );
}

#[test]
fn each_loader_prints_its_own_counts() {
    let site = keyed();
    site.write("in.txt", "1|a\n1|a\n1|b\nx|c\n");
    has_lines(
        &tbuild(&site, Job::new("LOAD", INSERT), &["a"]).exits(0),
        &[
            "reader[1]: Operator instance 1 processing file 'in.txt'.",
            "reader[1]: Total files processed: 1.",
            "loader: Statistics for Target Table:  't'",
            "loader: Total Rows Sent To RDBMS:      4",
            "loader: Total Rows Applied:            1",
            "loader: Total Rows in Error Table 1:   1",
            "loader: Total Rows in Error Table 2:   1",
            "loader: Total Duplicate Rows:          1",
            "Job step MAIN_STEP completed successfully",
            "Job a completed successfully",
        ],
    );
    site.sql("DROP TABLE t_ET; DROP TABLE t_UV");
    site.write("in.txt", "1|z\n2|b\nx|c\n");
    has_lines(
        &tbuild(&site, Job::new("UPDATE", UPSERT), &["-j", "b"]).exits(0),
        &[
            "loader: Rows Inserted: 1",
            "loader: Rows Updated:  1",
            "loader: Rows Deleted:  0",
            "loader: Total Rows in Error Table 1:   1",
        ],
    );
    has_lines(
        &tbuild(&site, Job::new("STREAM", UPSERT), &["-jc"]).exits(0),
        &[
            "loader: Load Statistics for DML Group 1 :",
            "loader: Target Table:  't'",
            "loader: Rows Updated:  2",
        ],
    );
    site.write("in.txt", "3|c\n4|d|extra\n");
    let job = Job { reader: "RecordErrorFileName = 'bad.txt'", ..Job::new("INSERTER", INSERT) };
    has_lines(
        &tbuild(&site, job, &["d"]).exits(4),
        &[
            "reader[1]: TPT19229 1 error rows sent to error file bad.txt",
            "loader: Total Rows Applied:            1",
            "Job step MAIN_STEP terminated (status 4)",
            "Job d completed successfully, but with warning(s).",
        ],
    );
}

#[test]
fn twbrmcp_lets_a_failed_job_start_afresh() {
    let site = keyed();
    let job = "DEFINE JOB j (APPLY ('DROP TABLE gone;'), ('INSERT t (1, ''a'');'), ('INSERT t (''x'', ''a'');')
               TO OPERATOR ($DDL () ATTR (ErrorList = ['3807'])););";
    let mut unnamed = site.write("job.tpt", job).command(&["tbuild", "-f", "job.tpt"]);
    has_lines(
        &Ran::of(unnamed.env("USER", "etl")).exits(12),
        &[
            "$DDL: TPT10508: RDBMS error 3807: Object 'gone' does not exist.",
            "$DDL: TPT18046: Error is ignored as requested in ErrorList",
            "$DDL: Rows Inserted: 1",
            "Job etl terminated (status 12)",
        ],
    );
    site.pintail(&["twbrmcp", "etl"]).exits(0).says("are removed");
    tbuild(&site, job, &["etl"]).exits(12).says("RDBMS error 2801");
}

#[test]
fn a_mistake_is_status_8_and_repeats_no_password() {
    let site = Site::new();
    tbuild(&site, "DEFINE JOB j (APPLY);", &[]).exits(8).says("\nJob terminated with status 8.\n");
    let stray = format!("Password={PASSWORD}");
    tbuild(&site, "", &["-u", "a=1,", &stray]).exits(8).says("argument 5");
    tbuild(&site, "", &["-q"]).exits(8).says("no flag -q");
    site.write("vars", format!("p = '{PASSWORD}'\nt = "));
    for (words, message) in [
        (&["-j", "vars"][..], "expected a quoted string"),
        (&["-p", PASSWORD, "-f", "a", "-t", "not a name"], "expected"),
        (&["--TargetUserPassword", PASSWORD, "-t", "t"], "no source"),
        (&["-f", "a", "--SourceTable", "s", "-t", "t"], "more than one source"),
        (&["-f", "a", "--SourceSkipRow", "1"], "did you mean --SourceSkipRows?"),
    ] {
        tdload(&site, words).exits(8).says(message);
    }
    assert!(!site.database().exists());
}

#[test]
fn tdload_chooses_the_operator_by_the_table() {
    let site = keyed();
    site.sql("CT shop.u (k INT, v CHAR(1)) UNIQUE INDEX (v)");
    site.write("1.csv", "k,v\n1,a\n").write("2.csv", "2\tb\n").write("3.csv", "3,\"c,\"\n");
    let logon = ["-h", "prod", "-u", "etl", "-p", PASSWORD];
    tdload(
        &site,
        &[&["-f", "1.csv", "-t", "t", "--SourceSkipRows", "1", "one"], &logon[..]].concat(),
    )
    .exits(0)
    .says("$LOAD: Total Rows Applied:            1\n");
    site.write("vars", "f = '2.csv', t = 'wrong', d = 'TAB'");
    tdload(&site, &["-j", "vars", "-t", "t"]).exits(0).says("$UPDATE: Rows Inserted: 1\n");
    tdload(
        &site,
        &["-f", "3.csv", "-t", "t", "--DCPQuotedData", "Optional", "--InserterPrivateLogName", "x"],
    )
    .exits(0)
    .says("$INSERTER: ");
    assert_eq!(site.rows("t"), ["1|a", "2|b", "3|c,"]);
    let query = "SEL k + 10, v FROM t";
    tdload(&site, &["--SelectStmt", query, "-t", "u", "--TargetWorkingDatabase", "shop"])
        .exits(0)
        .says("$STREAM: Rows Inserted: 3\n");
    assert_eq!(site.rows("shop.u"), ["11|a", "12|b", "13|c"]);
    tdload(&site, &["-f", "1.csv", "-t", "missing"]).exits(12).says("3807");
}

#[test]
fn tdload_takes_airflows_variables() {
    let site = keyed();
    let run = |variables: &str| {
        let always = "SourceFormat='Delimited',\nTargetFormat='Delimited',\nSourceTextDelimiter=',',\nTargetTextDelimiter='|'";
        site.write("vars", format!("TargetUserPassword='{PASSWORD}',\n{variables},\n{always}"));
        tdload(&site, &["-j", "vars", "tdload_job_1f"]).exits(0)
    };
    for (record, statement) in [
        ("a,1", "INSERT INTO t (v, k) VALUES (?, ?)"),
        ("2,b", "INSERT INTO t (v, k) VALUES (:v, :k)"),
        ("c,x,3", "INSERT INTO t VALUES (:COL3, :COL1);"),
        ("4,d", "INSERT INTO t VALUES (:id, UPPER(:word))"),
    ] {
        site.write("in.csv", record);
        run(&format!("TargetTable='t',\nSourceFileName='in.csv',\nInsertStmt='{statement}'"));
    }
    run("SourceSelectStmt='SELECT * FROM t ORDER BY k',\nTargetFileName='out.txt'")
        .says("$EXPORT: Total Rows Exported:  4\n");
    assert_eq!(site.read("out.txt"), "1|a\n2|b\n3|c\n4|D\n");
    site.sql("CT other (id BIGINT, word VARCHAR(9))");
    run("SourceTable='t',\nTargetTable='other'");
    assert_eq!(site.rows("other"), site.rows("t"));
}

#[test]
fn tdload_names_a_value_that_is_made_of_an_undefined_variable() {
    let site = Site::new();
    site.write("job.vars", "SourceFileName = @day");
    let ran = site.pintail(&["tdload", "-j", "job.vars", "-t", "t"]).exits(8);
    ran.says("`SourceFileName`").says("a file that -j names");
}
