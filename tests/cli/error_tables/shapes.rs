//! Loads of the shapes that the model test does not generate.

use std::fs;

use crate::site::{INSERT, Job, KEYED_TABLE, Site, UPSERT};

#[test]
fn identity_values_are_drawn_once_and_in_input_order() {
    for operator in ["UPDATE", "STREAM"] {
        let site = Site::new();
        site.sql(
            "CREATE TABLE t (id INTEGER GENERATED ALWAYS AS IDENTITY, k INTEGER, v VARCHAR(5))
             UNIQUE PRIMARY INDEX (k)",
        );
        let upsert = UPSERT.replace("t VALUES", "t (k, v) VALUES");
        site.load(Job::new(operator, &upsert), "9|a 3|b 9|c").exits(0);
        site.load(Job::new(operator, &upsert), "3|d 5|e").exits(0);
        assert_eq!(site.query("SELECT k, v FROM t ORDER BY id"), ["9|c", "3|d", "5|e"]);
        assert_eq!(site.query("SELECT count(DISTINCT id), min(id) FROM t"), ["3|1"]);
    }
}

#[test]
fn serialize_and_use_leave_the_order_as_it_is() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    let apply = format!("{UPSERT} SERIALIZE ON (k) USE (k, v)");
    site.load(Job::new("STREAM", &apply), "1|a 2|b 1|c").exits(0);
    assert_eq!(site.rows("t"), ["1|c", "2|b"]);
}

#[test]
fn a_delete_task_takes_its_values_from_the_first_record() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.load(Job::new("LOAD", INSERT), "1|a 2|b 3|c").exits(0);
    let job = Job::new("UPDATE", "('DELETE FROM t WHERE k < :k;')");
    site.load(Job { attributes: "DeleteTask = 'Yes'", ..job }, "3|x 9|x").exits(0);
    assert_eq!(site.rows("t"), ["3|c"]);
    assert_eq!(site.tables(), ["t"]);
}

#[test]
fn keys_and_money_do_not_pass_through_floating_point() {
    let site = Site::new();
    site.sql(
        "CREATE TABLE t (k DECIMAL(25,0), v DECIMAL(20,2)) UNIQUE PRIMARY INDEX (k);
         INSERT INTO t VALUES (100000000000000000001, 100000000000000000.01)",
    );
    let job = Job::new("STREAM", "('UPDATE t SET v = v + :v WHERE k = :k;')");
    site.load(job, "100000000000000000000|5 100000000000000000001|0.01").exits(0);
    assert_eq!(site.rows("t"), ["100000000000000000001|100000000000000000.02"]);
    assert_eq!(site.codes("j_ET"), ["1|2818"]);
}

#[test]
fn twenty_upserts_do_not_make_the_file_grow_without_bound() {
    const ROWS: u64 = 6000;
    let fill = format!("INSERT INTO t SELECT range, md5(range::VARCHAR) FROM range({ROWS})");
    let (indexed, bare) = (Site::new(), Site::new());
    indexed.duck(&format!("CREATE TABLE t (k INTEGER PRIMARY KEY, v VARCHAR); {fill}"));
    bare.sql("CREATE TABLE t (k INTEGER, v VARCHAR(40)) UNIQUE PRIMARY INDEX (k)");
    bare.duck(&fill);
    let mut random = fastrand::Rng::with_seed(0);
    for site in [indexed, bare] {
        let mut night = |_| {
            let record = |key| format!("{key}|{:032x}\n", random.u128(..));
            site.write("in.txt", (0..ROWS).step_by(2).map(record).collect::<String>());
            site.run(Job::new("UPDATE", UPSERT), &[]).exits(0);
            fs::metadata(site.database()).unwrap().len()
        };
        let sizes: Vec<u64> = (0..20).map(&mut night).collect();
        let (early, late) = sizes.split_at(8);
        assert!(late.iter().max().unwrap() * 4 <= early.iter().max().unwrap() * 5, "{sizes:?}");
        assert_eq!(site.query("SELECT count(*) FROM t"), [ROWS.to_string()]);
    }
}

#[test]
fn one_delete_takes_committed_rows_and_rows_of_its_own_transaction() {
    let site = Site::new();
    site.sql("CREATE TABLE t (k INTEGER, v INTEGER); INS t (2, 1); INS t (1, 0); INS t (1, 3)");
    site.records("in.txt", "0|1 0|0 0|2 0|0 0|3");
    let job = Job::new("UPDATE", "('UPDATE t SET v = :v WHERE v = :v;') IGNORE MISSING ROWS");
    site.write("job.tpt", job.to_string());
    let mut command = site.command(&["run", "job.tpt"]);
    crate::site::Ran::of(command.env("PINTAIL_TEST_BATCH", "3")).exits(0);
    assert_eq!(site.rows("t"), ["1|0", "1|3", "2|1"]);

    site.sql("BT; INS t (7, 7); DEL FROM t WHERE v IN (3, 7); ET");
    assert_eq!(site.rows("t"), ["1|0", "2|1"]);
}

#[test]
fn text_beside_a_date_is_read_by_the_format_of_its_column() {
    for (value, row) in [
        ("COALESCE(:v, CURRENT_DATE)", "1|1920-05-01"),
        ("CASE WHEN :v = '' THEN CURRENT_DATE ELSE :v END", "1|1920-05-01"),
        ("COALESCE(CAST(:v AS DATE), CURRENT_DATE)", "1|1905-01-20"),
    ] {
        let site = Site::new();
        site.sql("CREATE TABLE t (k INTEGER, v DATE FORMAT 'MM/DD/YY')");
        let apply = format!("('INSERT INTO t VALUES (:k, {});')", value.replace('\'', "''"));
        site.load(Job::new("UPDATE", &apply), "1|05/01/20").exits(0);
        assert_eq!(site.rows("t"), [row], "{value}");
    }
}

#[test]
fn what_trycast_alters_is_counted() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    let job = Job::new("UPDATE", "('INSERT INTO t VALUES (TRYCAST(:k AS INTEGER), :v);')");
    site.records("in.txt", "12-34|a").run(job, &["--strict"]).exits(4).says("t.k");
}
