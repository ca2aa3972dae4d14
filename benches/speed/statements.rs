//! Ordinary statements one step beside the plain load and the plain upsert.

use crate::trial::{Data, Script, Trial};

const TABLES: &str = "
    CREATE SET TABLE item (id INTEGER NOT NULL, code VARCHAR(12), kind INTEGER, price DECIMAL(15,2),
        rebate DECIMAL(15,2), sold DATE) UNIQUE PRIMARY INDEX (id);
    CREATE MULTISET TABLE kinds (kind INTEGER, price DECIMAL(15,2)) PRIMARY INDEX (kind);";
const SET_TABLES: &str = "
    CREATE SET TABLE item (id INTEGER, code VARCHAR(12), kind INTEGER, price DECIMAL(15,2),
        rebate DECIMAL(15,2), sold DATE) PRIMARY INDEX (id);
    CREATE MULTISET TABLE kinds (kind INTEGER, price DECIMAL(15,2)) PRIMARY INDEX (kind);";
const CODED_TABLES: &str = "
    CREATE SET TABLE item (id INTEGER, code VARCHAR(12), kind INTEGER, price DECIMAL(15,2),
        rebate DECIMAL(15,2), sold DATE) UNIQUE PRIMARY INDEX (code);
    CREATE MULTISET TABLE kinds (kind INTEGER, price DECIMAL(15,2)) PRIMARY INDEX (kind);";
const FILL: &str = "
    INSERT INTO item SELECT i, lpad(i::VARCHAR, 9, '0'), i % 10007, hash(i) % 99991 / 100,
        i % 11 / 100, DATE '1900-01-01' + (i % 1000003)::INTEGER FROM range(getvariable('n')) t(i);
    INSERT INTO kinds SELECT i, i / 4 FROM range(10007) t(i);";
const ITEMS: &str =
    "SELECT count(*), sum(hash(id, code, kind, price, rebate, sold) >> 44) FROM item";

/// The work, what it is timed beside, and the ratio that it must not exceed.
pub struct Row {
    pub name: &'static str,
    pub description: &'static str,
    pub work: Trial,
    pub beside: Trial,
    pub limit: f64,
}

pub fn all(scale: f64) -> Vec<Row> {
    let size = |usual: f64| ((usual * scale) as u64).max(40);
    let items =
        |rows| Data { name: "items", tables: TABLES, fill: FILL, rows: size(rows), others: 0 };
    let mut rows = loads(items(1e6), items(1e5));
    let mut add = |name, description, work: Trial, limit| {
        rows.push(Row { name, description, beside: work.in_duckdb(), work, limit });
    };
    let pairs = "SELECT COUNT(*) FROM item a, item b WHERE";
    for (name, description, data, sql) in [
        ("join-range", "Join by a computed range / DuckDB", items(3e4), format!("{pairs} a.sold >= b.sold AND a.sold < b.sold + 2")),
        ("join-or", "Join with arithmetic under OR / DuckDB", items(3e4), format!("{pairs} a.id = b.id AND a.kind < b.kind + 1 OR a.id = b.id AND a.sold > b.sold + 1")),
        ("decimals", "Sum of decimal products / DuckDB", items(2e6), "SELECT SUM(price * (1 - rebate) * (1 + rebate)) FROM item".into()),
        ("scalar", "A scalar look-up for each row / DuckDB", items(2e6), "SELECT SUM(x) FROM (SELECT (SELECT k.price FROM kinds k WHERE k.kind = i.kind) AS x FROM item i) d".into()),
        ("correlated", "Rows above a correlated average / DuckDB", items(2e6), "SELECT COUNT(*) FROM item i WHERE price > (SELECT 1.1 * AVG(price) FROM item o WHERE o.kind = i.kind)".into()),
    ] {
        let script = Script::Query(sql.clone());
        add(name, description, Trial { data, feed: None, script, reference: sql, check: None }, 2.5);
    }

    let requests = |data, count: u64, request: &dyn Fn(u64) -> String, check| {
        let sql: String = (0..count).map(|number| request(number) + ";\n").collect();
        Trial {
            data,
            feed: None,
            script: Script::Bteq(sql.clone()),
            reference: sql,
            check: Some(check),
        }
    };
    let values = |id: &str, code: &str| {
        format!("INSERT INTO item VALUES ({id}, {code}, 1, 2.5, 0, DATE '2024-01-01')")
    };
    let insert = |number: u64| values(&format!("-{}", number + 1), &format!("'N{number:08}'"));
    let set = Data { name: "set-items", tables: SET_TABLES, ..items(1e6) };
    let coded = Data { name: "coded-items", tables: CODED_TABLES, ..items(1e6) };
    let by_id = |number: u64| {
        format!("UPDATE item SET price = price + 1 WHERE id = {}", number * 7919 % set.rows)
    };
    let by_code = |number: u64| {
        format!("UPDATE item SET price = price + 1 WHERE code = '{:09}'", number * 7919 % set.rows)
    };
    add(
        "one-insert-set",
        "100 INSERTs, SET table / DuckDB",
        requests(set, 100, &insert, ITEMS),
        3.0,
    );
    add(
        "one-update-set",
        "100 UPDATEs, SET table / DuckDB",
        requests(set, 100, &by_id, ITEMS),
        3.0,
    );
    add(
        "one-insert-text",
        "100 INSERTs, text key / DuckDB",
        requests(coded, 100, &insert, ITEMS),
        3.0,
    );
    add(
        "one-update-text",
        "100 UPDATEs, text key / DuckDB",
        requests(coded, 100, &by_code, ITEMS),
        3.0,
    );
    let inserts = requests(items(0.0), size(5e3), &insert, ITEMS);
    let procedure = format!(
        "CREATE PROCEDURE fill (IN n INTEGER) BEGIN DECLARE i INTEGER DEFAULT 0;\n\
         WHILE i < n DO {}; SET i = i + 1; END WHILE; END;\nCALL fill({});\n",
        values("-1 - :i", "'N' || TRIM(:i (FORMAT '9(8)'))"),
        size(5e3)
    );
    add(
        "inserts-loop",
        "5,000 INSERTs in a procedure / DuckDB",
        Trial { script: Script::Bteq(procedure), ..inserts.clone() },
        3.0,
    );
    add("inserts", "5,000 INSERTs in BTEQ / DuckDB", inserts, 3.0);
    let create = |number: u64| format!("CREATE TABLE t{number} (k INTEGER, v VARCHAR(10), d DATE)");
    let tables = "SELECT count(*) FROM duckdb_tables() WHERE schema_name = 'main'";
    add(
        "create",
        "1,000 CREATE TABLEs / DuckDB",
        requests(items(0.0), size(1e3), &create, tables),
        3.0,
    );

    // Each of the first forty tables is met for the first time, and then again.
    let crowd = |others| Data { others: size(others), rows: 40, ..items(0.0) };
    let ordinary = |number: u64| match (number % 4, number / 4 % 40) {
        (0, table) => format!("INSERT INTO other{table} VALUES ({number}, 'a')"),
        (1, table) => format!("SELECT COUNT(*) FROM other{table}"),
        (2, _) => insert(number),
        (_, id) => format!("UPDATE item SET price = price + 1 WHERE id = {id}"),
    };
    let [crowded, alone] = [2e3, 0.0].map(|others| requests(crowd(others), 2000, &ordinary, ITEMS));
    add("beside-tables", "2,000 statements beside 2,000 tables / DuckDB", crowded.clone(), 3.0);
    let records = "SELECT -1 - i AS id, i AS kind, i AS price FROM range(10) t(i)";
    let load = Trial {
        data: crowd(2e3),
        feed: Some(records.to_owned()),
        script: Script::Job(job("INSERT INTO item (id, kind, price) VALUES (:id, :kind, :price)")),
        reference: format!("INSERT INTO item BY NAME {records};"),
        check: Some(ITEMS),
    };
    add("beside-tables-load", "Ten records beside 2,000 tables / DuckDB", load, 3.0);
    rows.push(Row {
        name: "beside-tables-flat",
        description: "2,000 statements beside 2,000 tables / beside 40",
        work: crowded,
        beside: alone,
        limit: 1.3,
    });
    rows
}

/// No key comes twice in a feed, so that DuckDB can do the same in one statement.
fn loads(large: Data, small: Data) -> Vec<Row> {
    let load = |data: Data, statement: &str, reference: &str| {
        // Ids past the table's last are new. A record's price is that of its kind.
        let records = format!(
            "SELECT {} AS id, i % 10007 AS kind, (i % 10007 / 4)::DECIMAL(15,2) AS price FROM range({}) t(i)",
            if data.rows == large.rows { "i * 25" } else { "i * 3" },
            if data.rows == large.rows { data.rows / 20 } else { data.rows / 2 }
        );
        let reference = format!("CREATE TEMP TABLE feed AS {records}; {reference}");
        Trial {
            data,
            feed: Some(records),
            script: Script::Job(job(statement)),
            reference,
            check: Some(ITEMS),
        }
    };
    let updated = "UPDATE item SET price = feed.price FROM feed WHERE item.id = feed.id;";
    let inserted =
        "INSERT INTO item (id, price) SELECT id, price FROM feed ANTI JOIN item USING (id);";
    let both = format!("{updated} {inserted}");
    let update = |data, condition: &str| {
        load(data, &format!("UPDATE item SET price = :price WHERE {condition}"), updated)
    };
    let insert = "INSERT INTO item (id, price) VALUES (:id, :price)";
    let upsert =
        load(large, &format!("UPDATE item SET price = :price WHERE id = :id ELSE {insert}"), &both);
    let merge = "MERGE INTO item USING VALUES (:id, :price) AS s (id, price) ON item.id = s.id \
                 WHEN MATCHED THEN UPDATE SET price = s.price \
                 WHEN NOT MATCHED THEN INSERT (id, price) VALUES (s.id, s.price)";
    let subquery =
        "UPDATE item SET price = (SELECT price FROM kinds WHERE kind = :kind) WHERE id = :id";
    let join =
        "UPDATE item FROM kinds SET price = kinds.price WHERE item.id = :id AND kinds.kind = :kind";
    let select =
        "INSERT INTO item (id, price) SELECT -1 - :id, price FROM kinds WHERE kind = :kind";
    let added = "INSERT INTO item (id, price) SELECT -1 - id, price FROM feed;";
    let plain_insert = load(large, &insert.replace(":id", "-1 - :id"), added);

    let row =
        |name, description, work, beside, limit| Row { name, description, work, beside, limit };
    let mut rows = vec![
        row("merge", "MERGE of each record / upsert", load(large, merge, &both), upsert, 2.0),
        row(
            "lookup",
            "UPDATE with a subquery / plain",
            load(large, subquery, updated),
            update(large, "id = :id"),
            3.0,
        ),
        row(
            "lookup-join",
            "UPDATE with a join / plain",
            load(large, join, updated),
            update(large, "id = :id"),
            3.0,
        ),
        row(
            "lookup-insert",
            "INSERT ... SELECT / plain",
            load(large, select, added),
            plain_insert,
            3.0,
        ),
    ];
    for (name, description, condition) in [
        ("where-or", "Null-safe OR / equality", "id = :id OR id IS NULL AND :id IS NULL"),
        ("where-in", "IN / equality", "id IN (:id, -1 - :kind)"),
        ("where-range", "Range / equality", "id >= :id AND id < :id + 1"),
        ("where-cast", "CAST of a text key / equality", "CAST(code AS INTEGER) = :id"),
    ] {
        rows.push(row(name, description, update(small, condition), update(small, "id = :id"), 3.0));
    }
    rows
}

fn job(statement: &str) -> String {
    format!(
        "DEFINE JOB items (
  DEFINE SCHEMA record (id VARCHAR(12), kind VARCHAR(12), price VARCHAR(20));
  DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA record
  ATTRIBUTES (VARCHAR FileName = 'feed.txt', VARCHAR Format = 'Delimited');
  APPLY ('{statement};') IGNORE MISSING UPDATE ROWS
  TO OPERATOR ($STREAM ATTRIBUTES (ErrorTable = 'item_ET'))
  SELECT * FROM OPERATOR (reader);
);
"
    )
}
