//! No connection string or key is printed or stored. `Ran` itself looks for the password.

use crate::faults::files;
use crate::site::{INSERT, Job, KEYED_TABLE, PASSWORD, Ran, Site};

#[test]
fn a_mistyped_address_is_neither_shown_nor_taken_for_a_file() {
    let site = Site::file();
    // Should one be taken for a lake, nothing is downloaded and no server is asked.
    site.write("pintail.toml", "extension_dir = 'nowhere'");
    for (address, advice) in [
        ("postgres://etl:#@127.0.0.1/lake", "write a lake as"),
        ("postgres:dbname=lake password=#", "write a lake as"),
        ("ducklake:postgresql:password=#", "write a lake as"),
        ("DuckLake:Postgres:password=#", "write a lake as"),
        ("duklake:postgres:password=#", "write a lake as"),
        ("ducklake:password=#", "write a lake as"),
        ("dbname=lake password=#", "write a lake as"),
        ("ducklake:sqlite:#.db", "PostgreSQL"),
        ("ducklake:#.ducklake", "PostgreSQL"),
        ("ducklake:postgres://etl:a@#@127.0.0.1/lake", "%40"),
        ("ducklake:postgres://etl:1/#@127.0.0.1/lake", "%2F"),
        ("ducklake:postgres:password=#{DATA_PATH}", "PGPASSWORD"),
    ] {
        let address = address.replace('#', PASSWORD);
        site.pintail(&["sql", "CT t (k INT)", "--db", &address]).exits(8).says(advice);
        Ran::of(site.command(&["bteq"]).env("PINTAIL_DB", &address)).says(advice);
    }
    let url = format!("ducklake:postgres:postgresql://etl:{PASSWORD}@127.0.0.1/lake");
    let bucket = format!("s3://key:{PASSWORD}@bucket/");
    for arguments in [
        &["jobs", "--data-path", &url][..],
        &["jobs", "--data-path", &bucket],
        &["jobs", "--wait", &url],
        &["status", &url],
        &["run", &url],
        &["status", "--db", "ducklake:postgres:dbname=lake", &format!("password={PASSWORD}")],
    ] {
        site.pintail(arguments).exits(8);
    }
    Ran::of(site.command(&["run", "--help"]).env("PINTAIL_DB", &url)).exits(0);
    assert_eq!(files(&site, ""), ["pintail.toml"]);
    site.write("pintail.toml", format!("db = {url}")).pintail(&["jobs"]).exits(8).says("line 1");
}

#[test]
fn the_settings_can_be_debugged() {
    let mut settings = pintail::Settings::default();
    settings.db = Some(pintail::Location::Lake(pintail::Secret(PASSWORD.into())));
    assert!(!format!("{settings:?} {}", settings.database()).contains(PASSWORD));
}

#[test]
fn a_test_never_touches_the_users_lake() {
    let site = Site::file();
    let lake = "ducklake:postgres:dbname=none";
    let run =
        format!("pintail sql \"CT t (k INT); INS t (1)\" --db {lake} --extension-dir nowhere");
    site.write("own.test.toml", format!("run = '{run}'\nexpect = {{ t = 't.csv' }}"));
    // With no extensions there, any attempt to open the lake would fail.
    let settings = format!("db = '{lake}'\ndata_path = 'rows'\nextension_dir = '/nowhere'");
    site.write("t.csv", "k\n1\n").write("pintail.toml", settings);
    Ran::of(site.command(&["test"]).env("PINTAIL_DB", lake)).exits(0).says("1 passed");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn libpq_quotes_no_piece_of_a_string_that_it_misreads() {
    let site = Site::lake();
    let address = site.lake.as_ref().unwrap().address();
    for mistake in
        ["password=two #", "password=a #=b", "dbname=x;password=#", "password='it\\'s#' dbname=x"]
    {
        let address = format!("{address} {}", mistake.replace('#', PASSWORD));
        site.pintail(&["sql", "SEL 1", "--db", &address]).exits(12).says("cannot-open-lake");
    }
    let url = format!("ducklake:postgres://etl:{PASSWORD}%zz@127.0.0.1/lake");
    site.pintail(&["sql", "SEL 1", "--db", &url]).exits(12).says("percent-encoded");
}

#[test]
#[ignore = "needs the servers that .ci/lake starts"]
fn a_job_on_s3_shows_and_stores_no_secret() {
    let site = Site::lake_on_s3();
    let lake = site.lake.as_ref().unwrap();
    let mut wrong = site.command(&["sql", KEYED_TABLE]);
    Ran::of(wrong.env("AWS_SECRET_ACCESS_KEY", PASSWORD)).exits(12).says("AWS_SECRET_ACCESS_KEY");

    site.sql(KEYED_TABLE);
    site.records("in.txt", "1|a x|b 2|c").write("job.tpt", Job::new("LOAD", INSERT).to_string());
    let address = lake.address();
    let mut told = String::new();
    for command in [
        "run job.tpt --report r.json",
        "tbuild -f job.tpt",
        "history --format json",
        "plan job.tpt",
    ] {
        let arguments: Vec<_> = command.split(' ').chain(["--db", &address]).collect();
        told += &site.pintail(&arguments).output();
    }
    assert_eq!(site.rows("t"), ["1|a", "2|c"]);

    told += &site.read("r.json");
    let everything = "SELECT database_to_xml(true, false, '')::text";
    told += &site.query(&format!("FROM postgres_query('server', $${everything}$$)")).concat();
    let tables = "SELECT schema_name || '.' || table_name FROM duckdb_tables() WHERE database_name = 'pintail'";
    told.extend(site.query(tables).iter().flat_map(|table| site.rows(table)));
    let keys = lake.variables().into_iter().filter(|(name, _)| name.contains("_KEY"));
    for secret in keys.map(|(_, key)| key).chain([PASSWORD.into(), "dbname=".into()]) {
        assert!(!told.contains(&secret), "{secret} is in:\n{told}");
    }
}
