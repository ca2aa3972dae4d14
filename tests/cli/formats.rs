//! Parquet and JSON Lines, access modules, and `new` on a table that exists.

use crate::faults::{BAG, BATCH};
use crate::site::{INSERT, Job, KEYED_TABLE, PASSWORD, Ran, Site, UPSERT};

fn in_format(job: Job<'_>, format: &str) -> String {
    job.to_string().replace("Delimited", format)
}

fn parquet(site: &Site, name: &str, query: &str) {
    site.duck(&format!("COPY ({query}) TO '{}' (FORMAT parquet)", site.path(name).display()));
}

#[test]
fn json_fields_go_by_name_and_a_broken_line_is_a_bad_record() {
    let site = Site::new();
    site.sql("CT t (k DECIMAL(22,2), v VARCHAR(20))");
    let good = [
        r#"{"v": "a\"\u00e9", "k": 12345678901234567890.01}"#,
        r#" { "K" : 2 , "v" : {"x": [1]} , "other": null } "#,
        r#"{"k": 3, "v": ""}"#,
        r#"{"k": 4}"#,
    ];
    let bad = [
        r#"{"k": 5"#,
        "[1]",
        r#"{"k": 6, "k": 7}"#,
        r#"{"x": 1}"#,
        r#"{"k": 8} {"k": 9}"#,
        r#"{"k": 1,}"#,
        r#"{"k": 01}"#,
        "{}",
    ];
    site.write("in.txt", format!("\u{feff}{}\r\n\n{}", good.join("\n"), bad.join("\n")));
    let job = Job { reader: "RecordErrorFileName = 'bad'", ..Job::new("LOAD", INSERT) };
    site.run(in_format(job, "JSON"), &[]).exits(4).says("lacks `other`");
    assert_eq!(
        site.rows("t"),
        ["2.00|{\"x\": [1]}", "3.00|", "4.00|~", "12345678901234567890.01|a\"é"]
    );
    assert_eq!(site.read("bad").lines().collect::<Vec<_>>(), bad);
}

#[test]
fn parquet_keeps_its_order_through_a_restart_and_its_rejects_are_replayed() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    let rows = "SELECT i::VARCHAR AS v, if(i = 4000, NULL, i % 3) AS k FROM range(5000) rows(i)";
    parquet(&site, "in[1].parquet", rows);
    let job =
        Job { file: "in[1].parquet", attributes: "ErrorLimit = 1", ..Job::new("STREAM", UPSERT) };
    site.run(in_format(job, "Parquet"), &[]).exits(12).says("line 4001");
    Ran::of(site.command(&["run", "job.tpt"]).env(BATCH, "500")).exits(0).says("4,001");
    assert_eq!(site.rows("t"), ["0|4998", "1|4999", "2|4997"]);
    site.pintail(&["errors", "t", "--export", "mend.json"]).exits(0);
    assert_eq!(site.read("mend.json"), "{\"k\":null,\"v\":\"4000\"}\n");
    site.write("mend.json", "{\"k\":7,\"v\":\"4000\"}\n")
        .pintail(&["errors", "t", "--replay", "mend.json"])
        .exits(0);
    assert_eq!(site.rows("t")[3], "7|4000");

    let job = Job {
        file: "in[1].parquet",
        fields: "k w",
        ..Job::new("INSERTER", "('INSERT INTO t VALUES (:k, :w);')")
    };
    site.run(in_format(job, "Parquet"), &[]).exits(12).says("no column `w`");
    site.run(in_format(Job { file: "mend.json", ..job }, "Parquet"), &["--fresh"])
        .exits(12)
        .says("whole Parquet file");
}

#[test]
fn what_is_written_is_read_back_by_a_job_from_new() {
    let site = Site::new();
    site.sql(
        "CT s (k INT, d DATE, p DECIMAL(9,2), f FLOAT, zip VARCHAR(9), m TIMESTAMP(6));
         INS s (1, DATE '2031-04-09', -0.25, 1.5E-9, '12345', TIMESTAMP '2031-04-09 01:02:03.000004');
         INS s (2, NULL, NULL, NULL, '54321', NULL)",
    );
    for format in ["Parquet", "JSON"] {
        let script = format!(
            "DEFINE JOB j (APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'out', Format = '{format}'))
             SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SEL * FROM s ORDER BY k;')););"
        );
        site.run(script, &[]).exits(0);
        let table = format!("from_{format}");
        site.run(site.pintail(&["new", "out", "--table", &table]).exits(0).stdout, &[]).exits(0);
        assert_eq!(site.rows(&table), site.rows("s"));
        assert_eq!(site.query(&format!("SELECT DISTINCT typeof(zip) FROM {table}")), ["VARCHAR"]);
    }
}

#[test]
fn a_parquet_value_that_its_field_cannot_hold_is_a_bad_record() {
    let site = Site::new();
    site.sql("CT t (k INTEGER, d DATE, v VARCHAR(9))");
    let rows = "FROM (VALUES (1::BIGINT, DATE '2031-04-09', [1]), (1e10::BIGINT, NULL, NULL), (3, 'infinity', NULL), (4, NULL, [1, 2, 3, 4, 5])) rows(k, d, v)";
    parquet(&site, "in", rows);
    let script = "DEFINE JOB j (APPLY $INSERT 't' TO OPERATOR ($LOAD ATTR (TargetTable = 't'))
        SELECT * FROM OPERATOR ($FILE_READER ATTR (FileName = 'in', Format = 'Parquet', RecordErrorFileName = 'bad')););";
    site.run(script, &[]).exits(4);
    assert_eq!(
        (site.rows("t"), site.read("bad").lines().count()),
        (vec!["1|2031-04-09|[1]".into()], 3)
    );
}

#[test]
fn new_takes_the_bytes_of_a_parquet_file() {
    let site = Site::new();
    parquet(&site, "in", r"SELECT 1 AS k, '\xAA'::BLOB AS b");
    site.run(site.pintail(&["new", "in", "--table", "t"]).exits(0).stdout, &[]).exits(0);
    assert_eq!(site.rows("t"), [r"1|\xAA"]);
}

#[test]
fn new_adds_and_widens_the_columns_of_a_table_that_exists() {
    let site = Site::new();
    site.sql(
        r#"CT t (OrderID SMALLINT NOT NULL, "Ship To" VARCHAR(4), code VARCHAR(9), price DECIMAL(5,2), old_note VARCHAR(9));
           INS t (1, 'Oslo', 'x', 1.5, 'kept')"#,
    );
    site.write(
        "in.csv",
        "order_id,Ship To,code,price,weight\n70000,Reykjavik,7,2.5,3\n1,Lima,8,0.125,4\n",
    );
    let new = ["new", "in.csv", "--table", "t", "--key", "order_id", "--db", "pintail.duckdb"];
    let script = site.pintail(&new).exits(0).says("lacks the table's column `old_note`").stdout;
    assert_eq!(script.matches("ALTER TABLE").count(), 4, "{script}");
    for _ in 0..2 {
        site.run(&script, &[]).exits(0);
        assert_eq!(site.rows("t"), ["1|Lima|8|0.125|kept|4", "70000|Reykjavik|7|2.500|~|3"]);
    }
    let again = site.pintail(&new).exits(0).stdout;
    assert!(!again.contains("ALTER") && !again.contains("CREATE"), "{again}");
    site.run(again, &[]).exits(0);
}

#[test]
fn an_access_module_uses_the_folder_of_its_bucket() {
    let site = Site::new();
    site.sql(&format!("{BAG}; CT s (k INT, v VARCHAR(5)); INS s (1, 'a')"));
    site.folder("bucket").write(
        "pintail.toml",
        "[map]\n's3://b' = 'bucket'\n'az://b' = 'bucket'\n'gs://b' = 'bucket'",
    );
    for (module, settings, file) in [
        ("libs3axsmod.so", "S3Bucket=b S3Prefix=\"day 1/\" S3Object=x.gz", "day 1/x.gz/F000000"),
        ("libazureaxsmod.so", "-Container b -Object y.csv -SinglePartBlobFile True", "y.csv"),
        ("libgcsaxsmod.so", "Bucket=b Prefix=p/ Object=z.csv", "p/z.csv"),
    ] {
        let module = format!(
            "AccessModuleName = '{module}', AccessModuleInitStr = '{settings} AccessKey={PASSWORD}'"
        );
        let script = format!(
            "DEFINE JOB j (STEP put (APPLY TO OPERATOR ($FILE_WRITER ATTR ({module}))
               SELECT * FROM OPERATOR ($EXPORT ATTR (SelectStmt = 'SEL * FROM s;')););
             STEP get (APPLY $INSERT 't' TO OPERATOR ($INSERTER) SELECT * FROM OPERATOR ($FILE_READER(DELIMITED 't') ATTR ({module}));););"
        );
        site.run(&script, &[]).exits(0);
        assert!(site.path("bucket").join(file).is_file(), "{file}");
        site.run(script.replace("=b ", "=c ").replace(" b ", " c "), &[]).exits(8).says("--map");
    }
    site.write("load.ml", ".LOGTABLE log;\n.BEGIN IMPORT MLOAD TABLES t;\n.LAYOUT l;\n.FIELD k * VARCHAR(9);\n.FIELD v * VARCHAR(9);\n\
        .DML LABEL d;\nINSERT INTO t VALUES (:k, :v);\n\
        .IMPORT INFILE x AXSMOD libgcsaxsmod.so 'Bucket=b Object=y.csv' FORMAT VARTEXT '|' LAYOUT l APPLY d;\n.END MLOAD;\n");
    site.pintail(&["run", "load.ml"]).exits(0);
    assert_eq!(site.rows("t"), ["1|a"; 4]);
}
