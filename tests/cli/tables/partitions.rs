//! PARTITION BY, RANGE_N and CASE_N.

use super::{answer, fail_with, site_with};
use crate::site::Site;

#[test]
fn partitions_are_numbered_in_order() {
    let months =
        "DATE '2024-01-15' AND '2024-12-31' EACH INTERVAL '2' MONTH, DATE '2025-01-01' AND *";
    let hours = "TIMESTAMP '2024-01-01 06:00:00' AND TIMESTAMP '2024-01-09 00:00:00' EACH INTERVAL '12' HOUR";
    let cases = [
        ("RANGE_N(25 BETWEEN 1 AND 100 EACH 10)".to_owned(), "3"),
        ("RANGE_N(-3 BETWEEN -9 EACH 3, 0, 7 AND 9)".to_owned(), "3"),
        ("RANGE_N(6 BETWEEN -9 EACH 3, 0, 7 AND 9)".to_owned(), "4"),
        ("RANGE_N(11 BETWEEN *, 0 AND 10)".to_owned(), ""),
        ("RANGE_N(11 BETWEEN 1 AND 10 EACH 4, NO RANGE, UNKNOWN)".to_owned(), "4"),
        ("RANGE_N(CAST(NULL AS INT) BETWEEN 1 AND 10 EACH 4, NO RANGE, UNKNOWN)".to_owned(), "5"),
        ("RANGE_N(CAST(NULL AS INT) BETWEEN 1 AND 10, NO RANGE OR UNKNOWN)".to_owned(), "2"),
        ("RANGE_N(CAST(NULL AS INT) BETWEEN 1 AND 10, NO RANGE)".to_owned(), ""),
        ("RANGE_N(CAST(NULL AS INT) BETWEEN * AND *)".to_owned(), "1"),
        ("RANGE_N('Kiwi' BETWEEN 'a', 'f', 'm' AND 'z')".to_owned(), "2"),
        (format!("RANGE_N(DATE '2024-03-14' BETWEEN {months})"), "1"),
        (format!("RANGE_N(DATE '2024-03-15' BETWEEN {months})"), "2"),
        (format!("RANGE_N(DATE '2031-03-15' BETWEEN {months})"), "7"),
        ("RANGE_N(DATE '2024-01-15' BETWEEN '2024-01-01' AND '2024-02-01' EACH INTERVAL '7' DAY)".to_owned(), "3"),
        (format!("RANGE_N(TIMESTAMP '2024-01-02 05:59:59.9' BETWEEN {hours})"), "2"),
        (format!("RANGE_N(TIMESTAMP '2024-01-02 06:00:00' BETWEEN {hours})"), "3"),
        ("CASE_N(1 > 2, 2 > 1, NO CASE)".to_owned(), "2"),
        ("CASE_N(1 > 2, NO CASE, UNKNOWN)".to_owned(), "2"),
        ("CASE_N(1 > NULL, 2 > 1, NO CASE, UNKNOWN)".to_owned(), "4"),
        ("CASE_N(1 > NULL, 2 > 1, NO CASE)".to_owned(), ""),
    ];
    let (values, numbers): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let values: Vec<_> =
        values.iter().zip(0..).map(|(value, n)| format!("{value} AS c{n}")).collect();
    assert_eq!(answer(&Site::new(), &format!("SEL {}", values.join(", "))), [numbers.join(",")]);
}

#[test]
fn a_statement_keeps_rows_within_the_partitions() {
    let site = site_with(
        "CT t (k INT, n INT, c CHAR(1)) PRIMARY INDEX (k)
         PARTITION BY (COLUMN NO AUTO COMPRESS, RANGE_N(n BETWEEN 1 AND 9 EACH 1) ADD 5, CASE_N(c = 'a', c = 'b', UNKNOWN)) INDEX (c);
         CT plain (k INT) PARTITION BY (k MOD 5) + 0; CT hashed (k INT) PARTITION BY HASHBUCKET(HASHROW(k)) MOD 3 + 1",
    );
    fail_with(
        &site,
        &[
            ("INS t (1, 9, 'A'); INS t (2, 1, NULL); INS plain (4); INS hashed (0)", 0),
            ("INS t (3, 10, 'a')", 5728),
            ("INS t (3, NULL, 'a')", 5728),
            ("INS t (3, 1, 'c')", 5728),
            ("INS plain (5)", 5728),
            ("UPD t SET n = n + 1", 5728),
            ("INS t SEL k, n - 1, c FROM t", 5728),
            (
                "MERGE INTO t USING VALUES (7) AS s (k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT (s.k, 0, 'a')",
                5728,
            ),
            ("ALTER TABLE t DROP n", 3557),
            ("ALTER TABLE t RENAME n TO m; CT u AS t WITH DATA", 0),
            ("INS u (3, 10, 'a')", 5728),
            ("CT bad (k INT) PARTITION BY RANGE_N(x BETWEEN 1 AND 2)", 5628),
            ("CT bad (k INT) PARTITION BY RANGE_N(k BETWEEN 1 AND 2 EACH 0)", 5714),
        ],
    );
}

#[test]
fn a_load_sets_aside_the_rows_that_have_no_partition() {
    let insert = "'INS t (:k, :n);'";
    let upsert =
        "('UPD t SET n = n + :n WHERE k = :k;', 'INS t (:k, :n);') INSERT FOR MISSING UPDATE ROWS";
    for (operator, statements, rows, codes) in [
        ("LOAD", insert, &["1|5", "1|6"][..], &["5728", "5728"][..]),
        ("UPDATE", insert, &["1|5", "1|6"], &["5728", "5728"]),
        ("STREAM", upsert, &["1|5"], &["5728", "5728", "5728"]),
    ] {
        let site = site_with("CT t (k INT, n INT) PARTITION BY RANGE_N(n BETWEEN 1 AND 9)");
        site.write("in.txt", "1|5\n2|10\n3|\n1|6\n");
        let job = format!(
            "DEFINE JOB t (DEFINE SCHEMA s (k VARCHAR(9), n VARCHAR(9)); APPLY {statements} TO OPERATOR (${operator})
             SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'in.txt')););"
        );
        site.run(job, &["-u", "TargetTable='t'"]).exits(0);
        assert_eq!(site.rows("t"), rows, "{operator}");
        assert_eq!(site.query("SELECT ErrorCode FROM t_ET"), codes, "{operator}");
    }
}

#[test]
fn ranges_are_added_and_dropped() {
    let site = site_with(
        "CT t (k INT, d DATE) PARTITION BY RANGE_N(d BETWEEN DATE '2020-01-01' AND DATE '2021-12-31' EACH INTERVAL '1' MONTH);
         CT saved (k INT, d DATE); INS t (1, '2020-06-30'); INS t (2, '2021-02-28'); INS t (3, '2021-03-01')",
    );
    let roll = "ALTER TABLE t MODIFY PRIMARY INDEX DROP RANGE BETWEEN DATE '2020-01-01' AND DATE '2020-12-31' EACH INTERVAL '1' MONTH
        ADD RANGE BETWEEN DATE '2022-01-01' AND DATE '2022-12-31' EACH INTERVAL '1' MONTH";
    fail_with(
        &site,
        &[
            (roll, 5728),
            ("INS t (4, '2022-12-31')", 5728),
            (&format!("{roll} WITH INSERT INTO saved"), 0),
            ("INS t (4, '2022-12-31')", 0),
            ("INS t (5, '2020-12-31')", 5728),
            (roll, 5714),
            ("ALTER TABLE t MODIFY DROP RANGE WHERE PARTITION BETWEEN 1 AND 2 WITH DELETE", 0),
            ("INS t (5, '2021-02-28')", 5728),
            ("ALTER TABLE t MODIFY ADD RANGE#L1 NO RANGE; INS t (5, '1999-01-01')", 0),
            ("ALTER TABLE t MODIFY DROP RANGE NO RANGE", 5728),
            ("ALTER TABLE t MODIFY UNIQUE PRIMARY INDEX (k) NOT PARTITIONED; INS t (6, NULL)", 0),
            ("INS t (6, '2021-01-01')", 2801),
            ("ALTER TABLE saved MODIFY ADD RANGE BETWEEN 1 AND 2", 5714),
        ],
    );
    assert_eq!(site.query("SELECT k FROM t ORDER BY k"), ["3", "4", "5", "6"]);
    assert_eq!(site.rows("saved"), ["1|2020-06-30"]);
}

#[test]
fn current_date_stays_as_it_was_until_to_current() {
    let site = Site::new();
    let on = |day: &str, statements| {
        site.pintail(&["sql", "--now", &format!("{day} 12:00:00"), statements])
    };
    on("2030-01-10", "CT t (d DATE) PARTITION BY RANGE_N(d BETWEEN CURRENT_DATE - 5 AND CURRENT_DATE EACH INTERVAL '1' DAY)").exits(0);
    on("2030-02-10", "INS t ('2030-01-05'); INS t (DATE)").exits(12).says("5728");
    on("2030-02-10", "ALTER TABLE t TO CURRENT WITH DELETE; INS t (DATE)").exits(0);
    assert_eq!(site.rows("t"), ["2030-02-10"]);
}
