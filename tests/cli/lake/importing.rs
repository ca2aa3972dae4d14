//! `pintail lake import`.

use crate::faults::BAG;
use crate::site::{INSERT, Job, Ran, Site};

const ESTATE: &str = "
    CREATE DATABASE shop AS PERM = 1000; COMMENT ON DATABASE shop 'all we sell';
    CREATE SET TABLE shop.item (
        id INTEGER GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5),
        name VARCHAR(9) NOT NULL TITLE 'Item', made DATE FORMAT 'DD.MM.YYYY' DEFAULT DATE '2031-04-09',
        wait INTERVAL HOUR(4) TO SECOND, opens TIME(0) WITH TIME ZONE, seen TIMESTAMP(0) WITH TIME ZONE,
        price DECIMAL(38,2) CHECK (price > 0), PRIMARY KEY (name));
    INSERT INTO shop.item (name, wait, opens, seen, price) VALUES ('nail',
        -INTERVAL '2000:00:00.000001' HOUR TO SECOND, TIME '10:00:00+02:00',
        TIMESTAMP '2031-04-09 10:00:00-05:00', 0.01);
    INSERT INTO shop.item (name) VALUES ('screw');
    COMMENT ON shop.item 'goods'; COMMENT ON COLUMN shop.item.name 'as sold';
    CREATE TABLE shop.sale (name VARCHAR(9) REFERENCES shop.item (name));
    CREATE GLOBAL TEMPORARY TABLE scratch (k INTEGER);
    CREATE FUNCTION twice (n INTEGER) RETURNS INTEGER LANGUAGE SQL CONTAINS SQL DETERMINISTIC
        COLLATION INVOKER INLINE TYPE 1 RETURN n * 2;
    CREATE VIEW z_items AS SELECT * FROM shop.item; ALTER TABLE shop.item ADD later INTEGER;
    CREATE VIEW a_ids AS SELECT twice(id) AS id FROM z_items;
    COMMENT ON COLUMN a_ids.id 'doubled';
    CREATE MACRO add_item (n VARCHAR(9)) AS (INSERT INTO shop.item (name) VALUES (:n););
    CREATE PROCEDURE restock () BEGIN INSERT INTO shop.item (name) VALUES ('nut'); END;";

const QUESTIONS: &str = "
    EXEC add_item ('bolt'); CALL restock (); SHOW TABLE shop.item; SHOW TABLE scratch; SHOW MACRO add_item;
    SELECT * FROM z_items ORDER BY id; SELECT * FROM a_ids ORDER BY 1; SELECT * FROM over_all;
    SELECT DatabaseName, TableName, TableKind, CommentString, CreateTimeStamp FROM DBC.TablesV ORDER BY 1, 2;
    SELECT CommentString FROM DBC.ColumnsV WHERE TableName = 'item' ORDER BY ColumnId;
    SELECT CommentString, PermSpace FROM DBC.DatabasesV WHERE DatabaseName = 'shop'";

fn import(lake: &Site, file: &Site) -> Ran {
    lake.pintail(&["lake", "import", file.database().to_str().unwrap()])
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn the_lake_then_answers_as_the_file_does() {
    let (file, lake) = (Site::file(), Site::lake());
    file.sql(&format!("{ESTATE} {BAG}"));
    file.duck(
        "CREATE TABLE other AS SELECT [1.5, 2] AS list, uuid() AS id, TIMESTAMP_NS '2031-01-01 00:00:00.123456789' AS at;
         CREATE VIEW under AS FROM other; CREATE VIEW over_all AS SELECT list FROM under; CREATE MACRO one() AS 1",
    );
    let job = Job::new("UPDATE", INSERT);
    file.load(job, "1|a x|b 2|too-long").exits(0);
    import(&lake, &file)
        .exits(0)
        .says("Imported 6 tables, 4 views and 3 routines")
        .says("macro main.one")
        .says("columns of main.a_ids");

    assert_eq!(lake.rows("other"), file.rows("other"));
    for command in [&["sql", QUESTIONS][..], &["errors"], &["errors", "--altered"], &["history"]] {
        let [found, expected] = [&lake, &file].map(|site| site.pintail(command).exits(0).stdout);
        assert_eq!(found, expected);
    }
    lake.pintail(&["sql", "INSERT INTO shop.sale VALUES ('glue')"]).exits(12).says("2700");
    lake.pintail(&["sql", "EXEC add_item ('NAIL')"]).exits(12).says("2801");
    lake.records("in.txt", "1|a x|b 2|too-long").run(job, &["--once"]).exits(0).says("is skipped");
    lake.records("mended.txt", "3|b").pintail(&["errors", "t", "--replay", "mended.txt"]).exits(0);
    import(&lake, &file).exits(8).says("`shop.item` is in the lake already");
    assert_eq!(lake.rows("t"), ["1|a", "2|too-l", "3|b"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn what_cannot_be_copied_exactly_stops_it_all() {
    let (file, lake) = (Site::file(), Site::lake());
    file.sql(&format!(
        "{BAG}; CREATE TABLE note (words VARCHAR(20)); INSERT INTO note VALUES ('{{DATA_PATH}}')"
    ));
    file.load(Job::new("STREAM", INSERT), "1|a short").exits(12);
    import(&lake, &file).exits(8).says("job `j` is unfinished");
    file.load(Job::new("STREAM", INSERT), "1|a 2|b").exits(0);

    file.duck(
        "CREATE TABLE keyed (k INTEGER PRIMARY KEY, mood ENUM ('low', 'high'));
         CREATE TABLE waits AS SELECT INTERVAL 1 MICROSECOND AS wait",
    );
    let refusal = import(&lake, &file).exits(8).says("`keyed` has a unique key");
    refusal.says("ENUM column `mood`").says("`note` has the text `{DATA_PATH}`");
    file.sql("DROP TABLE keyed; DELETE FROM note");
    import(&lake, &file).exits(8).says("for `waits`, a lake would change");
    assert_eq!(lake.tables(), [""; 0]);

    file.sql("DROP TABLE waits");
    import(&lake, &file).exits(0);
    assert_eq!(lake.rows("t"), ["1|a", "2|b"]);
}
