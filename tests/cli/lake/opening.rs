//! Naming, making and opening a lake.

use std::fs;
use std::net::TcpListener;

use super::server::extensions;
use crate::faults::{Running, files};
use crate::site::{Ran, Site};

/// A statement that opens the lake for writing, and needs no table.
const WRITE: &str = "CREATE VOLATILE TABLE v (k INT)";

#[test]
fn a_data_path_needs_a_lake() {
    let site = Site::file();
    site.pintail(&["sql", "CT t (k INT)", "--data-path", "rows"]).exits(8).says("is the file");
    site.write("pintail.toml", "data_path = 'rows'");
    site.pintail(&["sql", "CT t (k INT)"]).exits(12).says("is the file");
    assert_eq!(files(&site, ""), ["pintail.toml"]);
    site.pintail(&["sql", "CT t (k INT)", "--db", "scratch.duckdb"]).exits(0);
}

#[test]
fn missing_extensions_are_named_with_their_place() {
    let site = Site::file();
    let lake = ["--db", "ducklake:postgres:dbname=none", "--extension-dir", "empty"];
    let ran = site.pintail(&[&["sql", "SEL 1"], &lake[..]].concat());
    ran.exits(12).says("missing-extension").says("postgres_scanner.duckdb_extension");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn an_extension_with_a_broken_signature_is_refused() {
    let site = Site::lake();
    for file in glob::glob(&format!("{}/*/*/postgres_scanner.*", extensions())).unwrap().flatten() {
        let mut bytes = fs::read(&file).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        site.write(site.path("forged").join(file.strip_prefix(extensions()).unwrap()), bytes);
    }
    site.pintail(&["sql", "SEL 1", "--extension-dir", "forged"]).exits(12).says("signature");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_lake_is_made_by_a_write_and_remembers_its_data_path() {
    let site = Site::lake();
    let pintail =
        |arguments: &[&str]| Ran::of(site.command(arguments).env_remove("PINTAIL_DATA_PATH"));
    site.write("query.sql", "SEL k FROM t;");
    pintail(&["sql", "SEL 6 * 7"]).exits(0).says("42");
    pintail(&["lint", "query.sql"]).exits(0);
    pintail(&["jobs"]).exits(0);
    pintail(&["sql", WRITE]).exits(12).says("--data-path");

    pintail(&["sql", WRITE, "--data-path", "deep/../rows"]).exits(0);
    let mut elsewhere =
        site.folder("elsewhere").command(&["sql", WRITE, "--data-path", "../rows/"]);
    Ran::of(elsewhere.current_dir(site.path("elsewhere"))).exits(0);
    pintail(&["sql", WRITE, "--data-path", "other"]).exits(12).says("leave out --data-path");
    fs::remove_dir_all(site.path("rows")).unwrap();
    pintail(&["sql", WRITE]).exits(12).says("missing");
    assert!(!site.database().exists() && !site.path("other").exists());
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn several_processes_may_be_the_first() {
    let site = Site::lake();
    let all = [(); 4].map(|()| Running::start(&mut site.command(&["sql", WRITE])));
    all.into_iter().for_each(|running| drop(running.finish().exits(0)));
    let limit = "SELECT value FROM pintail.options() WHERE option_name = 'data_inlining_row_limit'";
    assert_eq!(site.query(limit), ["0"]);
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn another_clients_lake_is_shared_unless_that_is_unsafe() {
    let site = Site::lake();
    site.duck(
        "CREATE TABLE t AS SELECT 7 AS k; CALL pintail.set_option('data_inlining_row_limit', 9)",
    );
    site.sql("SEL k * 6 FROM t").says("42");
    site.pintail(&["sql", WRITE]).exits(12).says("data_inlining_row_limit");

    let data_path = &site.lake.as_ref().unwrap().data_path;
    Site::lake().pintail(&["sql", WRITE, "--data-path", data_path]).exits(12).says("another");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn the_catalog_may_be_named_by_a_url_or_by_variables() {
    let site = Site::lake();
    site.duck("CREATE TABLE t AS SELECT 42 AS k");
    let connection = site.lake.as_ref().unwrap().connection();
    let keys = ["host", "port", "dbname", "user", "password"];
    let values =
        keys.map(|key| connection.rsplit(' ').find_map(|it| it.strip_prefix(key)).unwrap());
    let values @ [host, port, name, user, password] = values.map(|value| &value[1..]);
    for start in ["ducklake:postgres:postgresql://", "ducklake:postgres://"] {
        let url = format!("{start}{user}:{password}@{host}:{port}/{name}");
        site.pintail(&["sql", "INS t (1); SEL MAX(k) FROM t", "--db", &url]).exits(0).says("42");
    }
    let variables = ["PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD"];
    let mut command =
        site.command(&["sql", "INS t (1); SEL MAX(k) FROM t", "--db", "ducklake:postgres:"]);
    Ran::of(command.envs(variables.into_iter().zip(values))).exits(0).says("42");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_server_that_is_down_or_silent_or_lacks_the_database_is_told_of() {
    let site = Site::lake();
    let address = site.lake.as_ref().unwrap().address();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    for (more, words) in [
        (format!("port={closed}"), "refused"),
        (format!("port={}", silent.local_addr().unwrap().port()), "timeout"),
        ("dbname=absent".into(), "absent"),
    ] {
        let ran = site.pintail(&["sql", "SEL 1", "--db", &format!("{address} {more}")]);
        ran.exits(12).says("cannot-open-lake").says(words);
    }
}
