//! What the rest of Pintail assumes about DuckDB.

use super::{Chunks, Database, OpenOptions};
use crate::value::{Column, DataType, Decimal, Value, Zoned};

fn open() -> (tempfile::TempDir, Database) {
    let folder = tempfile::tempdir().unwrap();
    let database =
        Database::open(&folder.path().join("it's.duckdb").into(), &OpenOptions::default(), |_| {})
            .unwrap();
    (folder, database)
}

#[test]
fn values_of_every_layout_cross_both_ways() {
    let (_folder, database) = open();
    let decimal = |unscaled, scale| Value::Decimal(Decimal { unscaled, scale });
    for (data_type, value) in [
        (DataType::ByteInt, Value::Integer(-128)),
        (DataType::Integer, Value::Integer(7)),
        (DataType::Decimal { precision: 4, scale: 2 }, decimal(-1250, 2)),
        (DataType::Decimal { precision: 38, scale: 1 }, decimal(-(10_i128.pow(37)), 1)),
        (DataType::TEXT, "short".into()),
        (DataType::TEXT, "too long to lie in the vector, é".into()),
        (DataType::Blob { length: None }, Value::Bytes(vec![0xff; 20].into())),
        (DataType::Date, Value::Date(-3)),
        (
            DataType::Time { precision: 6, zoned: true },
            Value::ZonedTime(Zoned { utc: 3_600_000_001, offset: -210 }),
        ),
        (
            DataType::Timestamp { precision: 6, zoned: true },
            Value::ZonedTimestamp(Zoned { utc: -5, offset: 60 }),
        ),
    ] {
        let mut column = Column::new(&data_type);
        column.push(&Value::Null);
        column.push(&value);
        let feed = database.rows(vec![data_type.clone()], vec![column]);
        database.begin().unwrap();
        let same = database.function(&data_type, true, |arguments| arguments[0].clone()).unwrap();
        let rows =
            database.query(&format!("SELECT {} FROM {}", same.call(&["c0"]), feed.sql())).unwrap();
        database.rollback();
        assert_eq!((rows.get(0, 0), rows.get(1, 0)), (Value::Null, value));
    }
}

#[test]
fn every_row_of_a_feed_arrives_once_on_many_threads() {
    let (_folder, database) = open();
    let mut chunks = Chunks::new(vec![DataType::BigInt]);
    for start in (0..300_000).step_by(3_000) {
        let mut column = Column::new(&DataType::BigInt);
        (start..start + 3_000).for_each(|number| column.push(&Value::Integer(number)));
        chunks.push([column]);
    }
    let feed = database.feed(chunks);
    database.execute_in_any_order(&format!("CREATE TABLE t AS FROM {}", feed.sql())).unwrap();
    let rows = database.query("SELECT count(*), count(DISTINCT c0), max(c0) FROM t").unwrap();
    assert_eq!([0, 1, 2].map(|column| rows.count(0, column)), [300_000, 300_000, 299_999]);
}

#[test]
fn a_failed_statement_fails_the_commit() {
    let (_folder, database) = open();
    database.execute("CREATE TABLE t (k INTEGER PRIMARY KEY)").unwrap();
    database.begin().unwrap();
    assert_eq!(database.execute("INSERT INTO t VALUES (1)"), Ok(1));
    assert_eq!(database.execute("INSERT INTO t VALUES (1)").unwrap_err().database_code, Some(2801));
    assert!(database.commit().is_err());
    assert!(database.query("FROM t").unwrap().is_empty());
}

#[test]
fn a_stream_that_fails_late_is_an_error() {
    let (_folder, database) = open();
    let sql =
        "SELECT CASE WHEN range < 900000 THEN range ELSE error('late') END FROM range(1000000)";
    assert!(database.stream(sql, |_| Ok(())).unwrap_err().message.contains("late"));
}

#[test]
fn sql_cannot_read_files() {
    let (folder, database) = open();
    let file = folder.path().join("private.txt");
    std::fs::write(&file, "text").unwrap();
    assert!(
        database.query(&format!("SELECT content FROM read_text('{}')", file.display())).is_err()
    );
}
