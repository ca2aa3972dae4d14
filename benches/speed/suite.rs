//! A folder of small tests, and a shell script that runs the same commands with no runner.

use std::fs;
use std::path::Path;

use crate::Result;

const TESTS: usize = 100;
const ROWS: usize = 10;
const TABLES: &str =
    "CREATE TABLE stock (k INTEGER NOT NULL, v VARCHAR(9)) UNIQUE PRIMARY INDEX (k);";
const JOB: &str = "DEFINE JOB restock (
  DEFINE SCHEMA feed (k VARCHAR(9), v VARCHAR(9));
  APPLY ('UPDATE stock SET v = :v WHERE k = :k;', 'INSERT INTO stock VALUES (:k, :v);')
  INSERT FOR MISSING UPDATE ROWS
  TO OPERATOR ($UPDATE ATTRIBUTES (TargetTable = 'stock'))
  SELECT * FROM OPERATOR ($FILE_READER(feed) ATTRIBUTES (FileName = 'in.txt'));
);";
const SETUP: &str = "pintail sql -f tables.sql";
const RUN: &str = "pintail tbuild -f job.tpt";

/// Each test creates a table, upserts ten records and a bad one, and expects two tables.
pub fn write(folder: &Path) -> Result<()> {
    let test = format!(
        "setup = '{SETUP}'\nrun = '{RUN}'\nexpect = {{ stock = 'after.csv', stock_ET = 'bad.csv' }}"
    );
    for number in 0..TESTS {
        let own = folder.join(format!("case{number}"));
        let rows = |mark| (0..ROWS).map(|k| format!("{k}{mark}{number}\n")).collect::<String>();
        fs::create_dir(&own)?;
        for (name, text) in [
            ("tables.sql", TABLES),
            ("job.tpt", JOB),
            ("in.txt", &(rows('|') + "x|bad\n")),
            ("after.csv", &format!("k,v\n{}", rows(','))),
            ("bad.csv", "ErrorCode\n2679\n"),
            ("stock.test.toml", &test),
        ] {
            fs::write(own.join(name), text)?;
        }
    }
    Ok(())
}

/// It runs `at_once` folders side by side, as the runner does, and compares nothing.
pub fn by_hand(at_once: usize) -> String {
    format!("ls -d case* | xargs -P {at_once} -n 1 sh -c 'cd $0 && {SETUP} && {RUN}'")
}
