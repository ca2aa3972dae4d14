//! Each quick way to a statement's rows, beside the slow way, on seeded feeds.

use std::fs::File;

use fastrand::Rng;

use super::altered::originals;
use crate::faults::BATCH;
use crate::site::{Ran, Site};

const LOOKED_UP: &str = "CREATE MULTISET TABLE d (k INT, c VARCHAR(5), v INT, z VARCHAR(3));
    INS d (1, 'a', 10, '1'); INS d (2, 'B ', 20, '2'); INS d (3, 'c', 30, 'x'); INS d (3, 'c', 31, '3');
    INS d (4, NULL, 99, '4'); INS d (NULL, 'e', 5, '5'); INS d (5, 'a', NULL, NULL);";

/// `@` is the step's own table.
const QUERIES: [&str; 24] = [
    "INSERT INTO @ SELECT :k, c, v FROM d WHERE d.k = :j",
    "INSERT INTO @ SELECT :k + v - 10, :c, v FROM d WHERE d.c = :c",
    "INSERT INTO @ VALUES (:k, :c, (SELECT v FROM d WHERE k = :j))",
    "INSERT INTO @ SELECT :k, MAX(c), COUNT(*) FROM d WHERE k <= :j",
    "INSERT INTO @ SELECT :k, d.c, d.v FROM (SELECT :j AS j) s LEFT JOIN d ON d.k = s.j AND d.v <> 31",
    "INSERT INTO @ SELECT :k, :c, :j WHERE NOT EXISTS (SELECT 1 FROM @ WHERE k = :k)",
    "INSERT INTO @ SELECT :k, c, 1 FROM d WHERE k = :j UNION SELECT :k, 'a', 1 FROM d WHERE k = :j",
    "UPDATE @ SET n = n + (SELECT v FROM d WHERE k = :j) WHERE k = :k",
    "UPDATE @ SET n = (SELECT MAX(CAST(z AS INT)) FROM d WHERE d.k = :j), c = :c WHERE k = :k",
    "UPDATE @ SET n = (SELECT MIN(v) FROM d WHERE d.k = @.k) + :j WHERE k = :k",
    "UPDATE @ SET n = (SELECT SUM(v) FROM d WHERE d.c = @.c) WHERE k = :k AND n <> :k",
    "UPDATE @ FROM d SET n = @.n + d.v, c = d.c WHERE @.k = :k AND d.k = :j",
    "UPDATE @ FROM d SET n = d.v + :j WHERE @.k = :k AND d.k = @.k",
    "UPDATE @ FROM d SET n = d.v + :j WHERE @.k = :k AND d.c = @.c",
    "UPDATE @ FROM d SET k = @.k + 1, n = :j WHERE @.k = d.k AND d.c = :c",
    "UPDATE @ SET n = :j WHERE k IN (SELECT k FROM d WHERE c = :c) AND n <> :k",
    "UPDATE @ SET c = :c WHERE k = :k AND EXISTS (SELECT 1 FROM d WHERE k = :j) \
     ELSE INSERT INTO @ VALUES (:k, :c, (SELECT MAX(v) FROM d WHERE k = :j))",
    "DELETE FROM @ WHERE k = :k AND c IN (SELECT c FROM d WHERE k >= :j)",
    "DELETE FROM @ WHERE @.k = d.k AND d.v = :j * 10",
    "MERGE INTO @ USING (SELECT k + :k AS k, v FROM d WHERE k <= :j AND v <> 31) s ON @.k = s.k \
     WHEN MATCHED THEN UPDATE SET n = @.n + 1 WHEN NOT MATCHED THEN INSERT (s.k, :c, s.v)",
    "MERGE INTO @ USING d ON @.k = d.k AND d.k = :j WHEN MATCHED THEN UPDATE SET n = d.v",
    "MERGE INTO @ USING VALUES (:k, :c) s (k, c) ON @.k = s.k \
     WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (s.k, s.c, 0)",
    "MERGE INTO @ USING VALUES (:k, :j) s (k, j) ON @.k = s.k WHEN MATCHED THEN UPDATE SET n = s.j",
    "MERGE INTO @ USING VALUES (:k, :c) s (k, c) ON @.k = s.k \
     WHEN NOT MATCHED THEN INSERT (s.k, s.c, 0)",
];

const CONDITIONS: [&str; 15] = [
    "k = :k OR k IS NULL AND :k IS NULL",
    "(c = :c OR :c IS NULL AND c IS NULL) AND (n = :j OR n IS NULL AND :j IS NULL)",
    "k IN (:k, :j)",
    "c = :c AND k IN (:k, :j, 7)",
    "k = :k OR c = :c AND n > :j",
    "UPPER(c) = :c OR k = :j",
    ":c IS NULL OR c = :c",
    "k BETWEEN :j AND :k",
    "n > :j AND n < :j + 3",
    ":k > k",
    "c >= :c AND c < :c || 'z'",
    "n BETWEEN :j AND :k AND c = 'a'",
    "CAST(c AS INTEGER) = :j",
    "CAST(c AS INTEGER) = :j AND c BETWEEN '0' AND '9'",
    "12 / (n + 1) = :j",
];

const TABLE: &str = "(k INT, c VARCHAR(2), n INT CHECK (n < 90)) UNIQUE PRIMARY INDEX (k)";
const ROWS: &str = "(1, 'a', 1), (2, 'b', 2), (3, 'C', 3), (6, '2', 0), (NULL, NULL, NULL)";
const FIELDS: &str = "(op VARCHAR(1), k VARCHAR(20), j VARCHAR(20), c VARCHAR(20))";
const EACH_RECORD: (&str, &str) = ("PINTAIL_TEST_EACH_RECORD", "1");

/// The tables `t0`, `t1` and so on, and the feed `in.txt`.
fn site_with(tables: usize, records: usize) -> Site {
    let (site, mut random) = (Site::new(), Rng::with_seed(7));
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let mut record = |_| {
        let k = pick(&["1", "2", "3", "4", "5", "6", "7", "8", "1.0", "", "x"]);
        let j = pick(&["1", "1", "2", "2", "3", "4", "5", "0", "", "y", "1.00000000000000001"]);
        let c = pick(&["a", "A", "b", "c", "e", "1", "2", "long", ""]);
        format!("{}|{k}|{j}|{c}\n", pick(&["I", "U", "U", "D"]))
    };
    site.write("in.txt", (0..records).map(&mut record).collect::<String>());
    let for_each = |sql: &dyn Fn(usize) -> String| (0..tables).map(sql).collect::<String>();
    site.sql(&(LOOKED_UP.to_owned() + &for_each(&|number| format!("CT t{number} {TABLE};"))));
    site.duck(&for_each(&|number| format!("INSERT INTO t{number} VALUES {ROWS};")));
    site
}

fn all_rows(site: &Site, tables: usize) -> Vec<String> {
    let all = (0..tables).map(|number| format!("SELECT {number} AS step, * FROM t{number}"));
    site.query(&format!("{} ORDER BY ALL", all.collect::<Vec<_>>().join(" UNION ALL ")))
}

/// A job with a step for each of `applies`, on a table of its own, and all that it leaves.
fn account(applies: &[String], knobs: &[(&str, &str)]) -> (Ran, Vec<Vec<String>>) {
    let (site, mut steps) = (site_with(applies.len(), 40), String::new());
    for (number, apply) in applies.iter().enumerate() {
        let name = format!("t{number}");
        steps += &format!(
            "STEP {name} (APPLY {} TO OPERATOR ($STREAM ATTRIBUTES (ErrorTable = '{name}_ET')) \
             SELECT * FROM OPERATOR (reader););\n",
            apply.replace('@', &name)
        );
    }
    site.write(
        "job.tpt",
        format!(
            "DEFINE JOB j (
             DEFINE SCHEMA record {FIELDS};
             DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA record
             ATTRIBUTES (FileName = 'in.txt', Format = 'Delimited');\n{steps});"
        ),
    );
    let mut command =
        site.command(&["run", "job.tpt", "--threads", "1", "--report", "report.json"]);
    let ran = Ran::of(command.envs(knobs.iter().copied())).exits(0);
    let report: serde_json::Value = serde_json::from_str(&site.read("report.json")).unwrap();
    let all = all_rows(&site, applies.len());
    let rejects = "SELECT g.error_table, line, column_name, value, code FROM _pintail.rejects r \
                   JOIN _pintail.reject_groups g ON g.id = r.group_id ORDER BY ALL";
    let tallies = report["steps"].as_array().unwrap().iter().flat_map(|step| {
        let statements = step["loads"][0]["statements"].as_array().unwrap().iter();
        statements.map(move |it| format!("{} {}", step["name"], it["tally"]))
    });
    (ran, vec![all, site.query(rejects), tallies.collect(), originals(&site)])
}

#[track_caller]
fn assert_same(quick: &[Vec<String>], slow: &[Vec<String>]) {
    for (quick, slow) in quick.iter().zip(slow) {
        let only = |one: &[String], other: &[String]| -> Vec<String> {
            one.iter().filter(|it| !other.contains(it)).cloned().collect()
        };
        assert!(!slow.is_empty());
        assert!(quick == slow, "quick: {:#?}\nslow: {:#?}", only(quick, slow), only(slow, quick));
    }
}

fn quoted(statement: &str) -> String {
    format!("('{};')", statement.replace('\'', "''"))
}

#[test]
fn one_query_for_a_batch_gives_what_one_for_each_record_gives() {
    let mut applies = QUERIES.map(quoted).to_vec();
    let [insert, update] = [QUERIES[0], QUERIES[12]].map(quoted);
    applies.push(format!(
        "CASE WHEN op = 'I' THEN {insert} WHEN op = 'U' THEN {update} \
         ELSE ('DELETE FROM @ WHERE k = :k;') END"
    ));
    let (_, slow) = account(&applies, &[EACH_RECORD]);
    for knobs in [&[][..], &[(BATCH, "9")]] {
        let (ran, quick) = account(&applies, knobs);
        assert!(!ran.output().contains("slow-statement"), "{}", ran.output());
        assert_same(&quick, &slow);
    }
}

/// What BTEQ tells of each request, and the rows that are left.
fn repeated(requests: &[(&str, String)], knobs: &[(&str, &str)]) -> Vec<Vec<String>> {
    let (site, mut script) = (site_with(requests.len(), 24), ".SET ERROROUT STDOUT\n".to_owned());
    for (number, (pack, request)) in requests.iter().enumerate() {
        let request = request.replace('@', &format!("t{number}"));
        script +=
            &format!(".IMPORT VARTEXT FILE = in.txt\n.REPEAT *{pack}\nUSING {FIELDS} {request};\n");
    }
    let mut command = site.write("job.btq", script).command(&["bteq"]);
    command.envs(knobs.iter().copied()).stdin(File::open(site.path("job.btq")).unwrap());
    let ran = Ran::of(&mut command).exits(8);
    assert!(!ran.output().contains("slow-statement"), "{}", ran.output());
    let told = ran.stdout.lines().filter_map(|line| match line {
        _ if line.starts_with(" *** Failure") => Some(&line[..17]),
        _ => line.contains(" completed. ").then_some(line),
    });
    let told = told.enumerate().map(|(place, line)| format!("{} {}{line}", place / 24, place % 24));
    vec![told.collect(), all_rows(&site, requests.len())]
}

#[test]
fn a_repeat_in_batches_tells_and_leaves_what_sql_for_each_record_does() {
    let mut requests = QUERIES.map(|query| ("", query.to_owned())).to_vec();
    requests.push((" PACK 2", QUERIES[7].to_owned()));
    requests.push(("", format!("{}; DELETE FROM @ WHERE k = :j", QUERIES[2])));
    let slow = repeated(&requests, &[EACH_RECORD]);
    for knobs in [&[][..], &[(BATCH, "5")]] {
        assert_same(&repeated(&requests, knobs), &slow);
    }
}

#[test]
fn lists_ranges_and_casts_find_the_rows_that_a_scan_finds() {
    let applies = |written: fn(&str) -> String| {
        CONDITIONS.map(written).map(|condition| {
            let update =
                quoted(&format!("UPDATE @ SET n = :k, c = COALESCE(:c, c) WHERE {condition}"));
            let delete = quoted(&format!("DELETE FROM @ WHERE {condition}"));
            format!(
                "CASE WHEN op = 'I' THEN ('INSERT INTO @ VALUES (:k, :c, :j);') \
                 WHEN op = 'U' THEN {update} ELSE {delete} END"
            )
        })
    };
    // Nothing is looked up under a NOT. Its one conjunct blames one column, so that is left out.
    let unblamed = |(ran, mut left): (Ran, Vec<Vec<String>>)| {
        for reject in &mut left[1] {
            let cells: Vec<_> = reject.split('|').collect();
            *reject = [cells[0], cells[1], cells[4]].join("|");
        }
        (ran, left[..3].to_vec())
    };
    let (ran, scanned) = unblamed(account(&applies(|it| format!("NOT (NOT ({it}))")), &[]));
    ran.says("tests most rows of its table for each record");
    for knobs in [&[][..], &[(BATCH, "1")]] {
        let (ran, found) = unblamed(account(&applies(str::to_owned), knobs));
        assert!(!ran.output().contains("slow-statement"), "{}", ran.output());
        assert_same(&found, &scanned);
    }
}

#[test]
fn what_runs_for_each_record_says_so_in_lint_and_in_a_run() {
    let site = Site::new();
    site.sql("CT t (k INT, v INT)");
    let numbered = "('INSERT INTO t SELECT :k, COUNT(*) FROM t;')";
    let ran = site.load(crate::site::Job::new("STREAM", numbered), "1|a 2|b").exits(0);
    ran.says("runs a query for each record").says("reads a table that the step changes");
    assert_eq!(site.rows("t"), ["1|0", "2|1"]);
    site.pintail(&["lint", "job.tpt", "--db", "pintail.duckdb"]).says("slow-statement");

    site.write("in", "3\n");
    for (times, is_slow) in [("*", true), ("2", false)] {
        let request = "USING (k VARCHAR(9)) INS t SEL :k, COUNT(*) FROM t;";
        site.write("job.btq", format!(".IMPORT VARTEXT FILE = in\n.REPEAT {times}\n{request}\n"));
        for command in ["lint", "run"] {
            let said = site.pintail(&[command, "job.btq", "--db", "pintail.duckdb"]).output();
            assert_eq!(
                said.matches("runs a query for each record").count(),
                usize::from(is_slow),
                "{said}"
            );
        }
    }
}
