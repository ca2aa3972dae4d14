//! Shards, dry runs and upkeep on a lake.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::faults::{BAG, Running, files};
use crate::shards::feed;
use crate::site::{INSERT, Job, KEYED_TABLE, Site, UPSERT};

const FEED: Job = Job { file: "in/a*.txt", ..Job::new("STREAM", INSERT) };

/// The answer of the catalog's server to a query for one value.
fn ask(site: &Site, query: &str) -> String {
    site.query(&format!("FROM postgres_query('server', $${query}$$)")).remove(0)
}

fn data_files(site: &Site) -> Vec<String> {
    let pattern = format!("{}**/*.parquet", site.lake.as_ref().unwrap().data_path);
    glob::glob(&pattern).unwrap().map(|path| path.unwrap().display().to_string()).collect()
}

fn live_files(site: &Site, table: &str) -> usize {
    site.query(&format!("SELECT data_file FROM ducklake_list_files('pintail', '{table}')")).len()
}

/// All that a job could leave in the lake.
fn traces(site: &Site) -> (String, Vec<String>) {
    let counts = "SELECT concat_ws(' ', max(snapshot_id), (SELECT count(*) FROM pintail_runs),
                  (SELECT count(*) FROM pintail_endings)) FROM ducklake_snapshot";
    (ask(site, counts), data_files(site))
}

/// Makes the lake's snapshots and files look older by so many days.
fn age(site: &Site, days: u64) {
    site.duck(&format!(
        "CALL postgres_execute('server', $$
         UPDATE ducklake_snapshot SET snapshot_time = snapshot_time - interval '{days} days';
         UPDATE ducklake_files_scheduled_for_deletion
         SET schedule_start = schedule_start - interval '{days} days'$$)"
    ));
    let then = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
    data_files(site).iter().for_each(|it| File::open(it).unwrap().set_modified(then).unwrap());
}

/// A job that has loaded the files there are, and keeps its table for ten more minutes.
fn scanning(site: &Site, arguments: &[&str], archived: usize) -> Running {
    let reader = "ArchiveDirectoryPath = 'done', VigilElapsedTime = 10, VigilWaitTime = 1";
    site.folder("done").write("scan.tpt", Job { reader, ..FEED }.to_string());
    let mut scan = Running::start(&mut site.command(&[&["run", "scan.tpt"], arguments].concat()));
    scan.wait_until(|| files(site, "done").len() == archived);
    scan
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn shards_that_append_run_at_once() {
    let site = Site::lake();
    site.sql(BAG);
    let rows = feed(&site, 6);
    let _first = scanning(&site, &["--shard", "1/3"], 2);
    site.write("job.tpt", Job { operator: "UPDATE", ..FEED }.to_string());
    let others = ["2/3", "3/3"].map(|shard| {
        Running::start(&mut site.command(&["run", "job.tpt", "--shard", shard, "--wait", "0"]))
    });
    others.into_iter().for_each(|shard| _ = shard.finish().exits(0));
    assert_eq!(site.rows("t"), rows);
    site.run(FEED, &["--shard", "1/2"]).exits(12).says("unfinished in 3 shard(s)");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn shards_of_a_load_drop_each_others_repeats() {
    let site = Site::lake();
    site.sql("CREATE SET TABLE t (k INTEGER, v VARCHAR(5)) PRIMARY INDEX (k)");
    site.records("in/a1.txt", "1|a 7|both").records("in/a2.txt", "2|b 7|both");
    site.write("job.tpt", Job { operator: "LOAD", ..FEED }.to_string());
    let start = |shard| Running::start(&mut site.command(&["run", "job.tpt", "--shard", shard]));
    ["1/2", "2/2"].map(start).into_iter().for_each(|shard| _ = shard.finish().exits(0));
    assert_eq!(site.rows("t"), ["1|a", "2|b", "7|both"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_dry_run_tells_the_outcome_and_leaves_no_trace() {
    let site = Site::lake();
    site.sql(&format!(
        "{KEYED_TABLE}; INSERT INTO t SELECT day_of_calendar, 'old' FROM sys_calendar.calendar
         WHERE day_of_calendar < 5; DELETE FROM t WHERE k = 4; COMMENT ON t 'kept'"
    ));
    site.records("in.txt", "1|new 4|back x|bad");
    let (job, before) = (Job::new("UPDATE", UPSERT), traces(&site));
    site.run(job, &["--dry-run", "--strict", "--report", "dry.json"]).exits(4);
    let sql = "UPDATE t SET v = 'dry'; CREATE TABLE u AS t WITH DATA; DROP TABLE t;
               SELECT 100 + COUNT(*) FROM u WHERE v = 'dry'";
    site.pintail(&["sql", sql, "--dry-run"]).exits(0).says("103");
    for command in ["lint", "plan"] {
        site.pintail(&[command, "job.tpt"]).exits(0);
    }
    assert_eq!(traces(&site), before);

    site.run(job, &["--strict", "--report", "real.json"]).exits(4);
    let [dry, real] = ["dry.json", "real.json"].map(|name| {
        serde_json::from_str::<serde_json::Value>(&site.read(name)).unwrap()["steps"].take()
    });
    assert_eq!(dry, real);
    assert_eq!(site.rows("t"), ["1|new", "2|old", "3|old", "4|back"]);
    site.run(job, &["--dry-run"]).exits(12).says("t_ET");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_dry_run_makes_no_lake() {
    let site = Site::lake();
    let folder = site.path("data").display().to_string();
    let sql = format!("{BAG}; INSERT INTO t VALUES (41, 'a'); SELECT k + 1 FROM t");
    site.pintail(&["sql", &sql, "--dry-run", "--data-path", &folder]).exits(0).says("42");
    site.pintail(&["lake", "maintain"]).exits(8).says("holds no lake");
    assert!(!site.path("data").exists());
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn upkeep_leaves_few_files_and_the_same_rows() {
    let site = Site::lake();
    let inserts: String = (1..=6).map(|k| format!("INSERT INTO t VALUES ({k}, 'v');")).collect();
    site.sql(&format!(
        "{KEYED_TABLE}; {inserts} INSERT INTO t SELECT k + 10, v FROM t; DELETE FROM t WHERE k > 13"
    ));
    let rows = site.rows("t");
    let orphan = format!("{}main/t/ducklake-orphan.parquet", site.lake.as_ref().unwrap().data_path);
    fs::write(&orphan, "left by a killed job").unwrap();
    let others = ["in/day/sales.parquet", "inner/main/t/ducklake-1.parquet"];
    let others = others.map(|name| site.lake.as_ref().unwrap().folder().join(name));
    others.iter().for_each(|path| _ = site.write(path, "not this lake's"));
    let maintain = || site.pintail(&["lake", "maintain"]).exits(0);

    let before = data_files(&site);
    maintain().says("Rewrote 1 file").says("Expired 0 snapshots").says("0 old files and 0 orphans");
    assert_eq!((live_files(&site, "t"), site.rows("t")), (1, rows.clone()));
    assert!(before.iter().all(|file| data_files(&site).contains(file)));

    // The newest snapshot of a week ago is still one that a transaction may have begun with.
    age(&site, 8);
    let last = ask(&site, "SELECT max(snapshot_id) FROM ducklake_snapshot");
    site.sql("INSERT INTO t VALUES (99, 'v'); DELETE FROM t WHERE k = 99");
    maintain().says("and 1 orphan").says("Left 2 files");
    assert!(others.iter().all(|path| path.exists()));
    others.iter().for_each(|path| fs::remove_file(path).unwrap());
    assert_eq!(ask(&site, "SELECT min(snapshot_id) FROM ducklake_snapshot"), last);
    age(&site, 8);
    maintain();
    age(&site, 3);
    maintain();
    assert_eq!(data_files(&site).iter().filter(|file| file.contains("/main/t/")).count(), 1);
    assert_eq!(site.rows("t"), rows);
    site.load(Job::new("UPDATE", UPSERT), "1|new").exits(0);
    assert_eq!(site.rows("t")[0], "1|new");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn upkeep_and_dry_runs_disturb_no_running_job() {
    let site = Site::lake();
    site.sql(&format!(
        "{KEYED_TABLE}; INSERT INTO t VALUES (0, 'v'); CREATE TABLE u AS t WITH DATA;
                       INSERT INTO u VALUES (1, 'v')"
    ));
    feed(&site, 2);
    let mut scan = scanning(&site, &[], 2);
    site.duck("INSERT INTO t VALUES (-1, 'v')");
    site.pintail(&["lake", "maintain", "--wait", "0"]).exits(0);
    assert_eq!(live_files(&site, "u"), 1);
    site.pintail(&["sql", "DELETE FROM t", "--dry-run", "--wait", "0"]).exits(0);
    site.pintail(&["run", "scan.tpt", "--dry-run"]).exits(12).says("still running");
    site.records("in/next", "3|v");
    fs::rename(site.path("in/next"), site.path("in/a3.txt")).unwrap();
    scan.wait_until(|| files(&site, "done").len() == 3);
    assert_eq!(site.rows("t").len(), 5);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn upkeep_skips_and_names_a_table_that_is_being_written() {
    let site = Site::lake();
    site.sql(&format!("{BAG}; INSERT INTO t VALUES (1, 'v'); INSERT INTO t VALUES (2, 'v')"));
    let script = ".LOGON h/u,p\nBT;\nDELETE FROM t WHERE k = 1;\n\
                  .OS touch held; until [ -e go ]; do sleep 0.1; done\nET;\n.QUIT";
    let mut writer =
        Running::start(&mut site.write("job.btq", script).command(&["run", "job.btq"]));
    writer.wait_until(|| site.path("held").exists());
    let upkeep = site.pintail(&["lake", "maintain", "--wait", "0"]);
    site.write("go", "");
    upkeep.exits(0).says("Skipped t,");
    writer.finish().exits(0);
    assert_eq!(site.rows("t"), ["2|v"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn import_dry_runs_and_upkeep_work_on_an_object_store() {
    let (file, site) = (Site::file(), Site::lake_on_s3());
    file.sql(&format!("{BAG}; INSERT INTO t VALUES (1, 'a')"));
    site.pintail(&["lake", "import", file.database().to_str().unwrap()]).exits(0);
    site.sql("INSERT INTO t VALUES (2, 'b')");
    let data_path = &site.lake.as_ref().unwrap().data_path;
    let objects = || site.query(&format!("FROM glob('{data_path}main/**') ORDER BY 1"));
    let before = objects();
    let sql = "UPDATE t SET k = 40 WHERE k = 1; SELECT SUM(k) FROM t";
    site.pintail(&["sql", sql, "--dry-run"]).exits(0).says("42");
    assert_eq!((before.len(), objects()), (2, before));

    site.pintail(&["lake", "maintain"]).exits(0);
    age(&site, 8);
    site.pintail(&["lake", "maintain"]).exits(0);
    assert_eq!((objects().len(), site.rows("t")), (1, vec!["1|a".into(), "2|b".into()]));
}

#[test]
fn the_commands_for_a_lake_refuse_a_file_and_a_short_memory() {
    let site = Site::file();
    site.pintail(&["lake", "maintain"]).exits(8).says("is for a lake");
    site.pintail(&["lake", "import", "other.duckdb"]).exits(8).says("is for a lake");
    site.pintail(&["lake", "maintain", "--keep-snapshots", "1"]).exits(8).says("at least 2");
    assert!(!site.database().exists());
}
