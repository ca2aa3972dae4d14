//! Naming, making and opening a lake.

use crate::site::Site;

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn another_client_shares_the_lake() {
    let site = Site::lake();
    site.duck("CREATE TABLE t AS SELECT 7 AS k");
    site.sql("SELECT k * 6 FROM t").says("42");
    assert_eq!(site.tables(), ["t"]);
    assert!(!site.database().exists());
    assert!(site.lake.unwrap().folder().join("main/t").is_dir());
}
