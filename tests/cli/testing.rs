//! `pintail test`.

use std::fs;
use std::os::unix::fs::symlink;

use crate::site::{INSERT, Job, KEYED_TABLE, Ran, Site, UPSERT};

fn listing(site: &Site) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let paths = glob::glob(&site.path("**/*").to_string_lossy()).unwrap().map(Result::unwrap);
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[test]
fn a_failure_shows_rows_by_key_and_update_accepts_them() {
    let site = Site::new();
    site.write(
        "job.tpt",
        Job { file: "/srv/in/day.txt", ..Job::new("UPDATE", UPSERT) }.to_string(),
    );
    site.write("tests/day.txt", "2|NEW\nx|bad\n4|\n10|<&>\n");
    site.write("tests/before.csv", "\u{feff}V,k\r\nold,1\r\nold,2\r\n\"\",3");
    site.write("tests/after.csv", "k,v\n3,\n2,new\n01,old\n1,old\n4,\n");
    site.write("tests/count.expected", "one\n");
    let test = format!(
        "root = '..'\nmap = {{ '/srv/in' = '.' }}\nsetup = \"pintail sql '{KEYED_TABLE}'\"
         run = ['echo two > count.txt', 'tbuild -f ../job.tpt']\ngiven.t = 'before.csv'
         files = {{ count.txt = 'count.expected', 'gone.txt' = false }}
         [expect]\nmain.t = 'after.csv'\nt_ET = 'new/et.csv'\nt_UV = 'uv.csv'\nt_RL = false"
    );
    site.write("tests/day.test.toml", test);
    site.pintail(&["test"]).exits(8).says("line 9: there is no file tests/new/et.csv");
    site.write("tests/new/et.csv", "").write("tests/uv.csv", "DBCErrorCode\n");

    let before = listing(&site);
    let ran = site.pintail(&["test", "--junit", "results.xml"]).exits(12);
    let rows =
        "  table main.t differs from tests/after.csv: 2 changed rows, 1 missing row, 1 extra row
             k   v
    -------  --  -------------------------
    missing  1   old
    changed  2   [expected new, found NEW]
    changed  3   [expected NULL, found \"\"]
    extra    10  <&>
";
    ran.says(rows)
        .says("-one\n    +two")
        .says("$ tbuild -f")
        .says("Rows Inserted")
        .says("0 passed, 1 failed");
    let report = site.read("results.xml");
    assert!(report.contains("failures=\"1\"") && report.contains("&lt;&amp;&gt;"), "{report}");
    fs::remove_file(site.path("results.xml")).unwrap();
    assert!(listing(&site) == before);

    site.pintail(&["test", "--update"]).exits(0).says("updated tests/after.csv");
    assert_eq!(site.read("tests/after.csv"), "k,v\n1,old\n2,NEW\n3,\"\"\n4,\n10,<&>\n");
    assert!(site.read("tests/new/et.csv").ends_with("ErrorCode,ErrorField\n1,1,1,1,2,2679,k\n"));
    assert_eq!(site.read("tests/uv.csv"), "DBCErrorCode\n");
    site.pintail(&["test", "tests"]).exits(0).says("1 passed, after");
}

#[test]
fn values_of_every_type_go_in_and_come_back_exactly() {
    let site = Site::new();
    site.write(
        "tables.sql",
        "CREATE MULTISET TABLE v (d DECIMAL(9,2), f FLOAT, n NUMBER, c CHAR(4), s VARCHAR(20), \
         b VARBYTE(4), day DATE FORMAT 'YYYY-DD-MM', z TIMESTAMP(3) WITH TIME ZONE, t TIME(0), \
         i INTERVAL DAY TO SECOND, p PERIOD(DATE), j JSON(100), made DATE DEFAULT CURRENT_DATE);
         CREATE MULTISET TABLE one (x VARCHAR(3));",
    );
    let heading = "d,f,n,c,s,b,day,z,t,i,p,j";
    let row = "1.5,0.1,2.50,ab  ,\" a,\"\"b\"\"\n\",00FF,2031-04-09,2031-04-09 06:00:00.5+02:00,\
               06:00:00,-1 02:03:04.5,\"('2031-01-01', '2031-02-01')\",[1]";
    site.write("v.csv", format!("{heading}\n{row}\n,,,,,,,,,,,\n"))
        .write("one.csv", "x\n\n\" \"\n\"\"\n\n");
    let test = "now = 2031-04-09\nsetup = 'pintail sql -f tables.sql'\nrun = 'true'
                given = { v = 'v.csv', one = 'one.csv' }\n";
    site.write("a.test.toml", format!("{test}expect = {{ v = 'v.csv', one = 'one.csv' }}"));
    site.write("b.test.toml", format!("{test}expect = {{ v = 'v2.csv', one = 'one2.csv' }}"));
    let ran = site.pintail(&["test", "--update"]).exits(0);
    assert_eq!(ran.stdout.matches("updated").count(), 2, "{}", ran.stdout);
    assert_eq!(site.read("one2.csv"), "x\n\n\n\"\"\n\" \"\n");
    assert!(site.read("v2.csv").contains("\n,,,,,,,,,,,,2031-04-09\n1.50,0.1,2.5,ab,\" a,"));
    site.pintail(&["test", "-k", "b.test"]).exits(0).says("1 passed");
}

#[test]
fn given_rows_take_the_ways_of_their_columns() {
    let site = Site::new();
    site.duck("CREATE TABLE f (r REAL, z TIMESTAMPTZ, l INT[])");
    fs::rename(site.database(), site.path("start.db")).unwrap();
    site.write("f.csv", "r,z,l\n0.1,2031-01-01 01:00:00+02:00,\"[1, 2]\"\n");
    site.write("before.csv", "v\na\n").write("after.csv", "id,v\n1,A\n");
    let table = "CT u (id INT GENERATED ALWAYS AS IDENTITY, v VARCHAR(3) UPPERCASE)";
    let test = format!(
        "setup = ['cp start.db $PINTAIL_DB', 'pintail sql \"{table}\"']\nrun = 'true'
         given = {{ f = 'f.csv', u = 'before.csv' }}\nexpect = {{ f = 'f.csv', u = 'after.csv' }}"
    );
    site.write("a.test.toml", test).pintail(&["test"]).exits(0);
}

#[test]
fn a_fixture_that_does_not_fit_fails_its_test() {
    let site = Site::new();
    let cases = [
        ("given", "t", "k,v\n1,sixsix\n", "line 2: 'sixsix' does not fit v VARCHAR(5)"),
        ("given", "t", "k,v\n1,a\n1,b\n", "duplicate key (1)"),
        ("given", "t", "k,v\n1,a\n1,a\n", "repeats a row"),
        ("given", "u", "k\n1\n", "there is no table u"),
        ("expect", "t", "k\n1.5\n", "'1.5' does not fit k INTEGER"),
        ("expect", "t", "kk\n", "did you mean `k`?"),
        ("expect", "t", "k,v\n1\n", "7.csv, line 2"),
        ("expect", "tt", "k\n", "there is no table tt"),
    ];
    for (number, (key, table, rows, _)) in (1..).zip(cases) {
        site.write(format!("{number}.csv"), rows);
        let start = format!("setup = \"pintail sql '{KEYED_TABLE}'\"\nrun = 'true'\nstatus = 0");
        site.write(
            format!("{number}.test.toml"),
            format!("{start}\n{key}.{table} = '{number}.csv'"),
        );
    }
    let ran = site.pintail(&["test"]).exits(12).says("0 passed, 8 failed");
    cases.iter().fold(ran, |ran, (.., message)| ran.says(message));
}

#[test]
fn mistakes_in_tests_are_all_reported_and_nothing_runs() {
    let site = Site::new();
    site.pintail(&["test"]).exits(8).says("has no test");
    let cases = [
        ("run = 'true'\nstatsu = 0", "line 2: unknown key `statsu`"),
        ("run = 'true'\nexpect = {}", "expects nothing"),
        ("status = 0", "has nothing to run"),
        ("status = 300", "no exit status"),
        ("now = 'soon'", "`now` cannot be `soon`"),
        ("settings.db = 'mine.duckdb'", "database of its own"),
        ("settings.strcit = true", "did you mean `strict`?"),
        ("root = 'elsewhere'", "`root` is not"),
        ("map = { '/in' = '../in' }", "outside `root`"),
        ("status = 0\n[[night]]\nrun = 'true'", "outside them"),
        ("run = [", ".test.toml, line 1"),
    ];
    for (number, (text, _)) in cases.iter().enumerate() {
        site.write(format!("{number}.test.toml"), text);
    }
    site.write("good.test.toml", "run = 'true'\nstatus = 0");
    let ran = cases.iter().fold(site.pintail(&["test"]).exits(8), |ran, (_, it)| ran.says(it));
    assert_eq!(ran.stdout, "");
    site.pintail(&["test", "-k", "absent"]).exits(8);
    site.pintail(&["test", "-k", "good", "--junit", "good.test.toml"]).exits(8).says("destroy");
}

#[test]
fn nights_share_a_database_so_that_a_restart_can_be_tested() {
    let site = Site::new();
    let job = Job { attributes: "ErrorLimit = @Limit", ..Job::new("LOAD", INSERT) };
    site.write("job.tpt", job.to_string()).write("in.txt", "1|a\nx|b\n");
    site.write("none.csv", "k\n").write("one.csv", "k\n1\n").write("day.expected", "second\n");
    let test = format!(
        "setup = \"pintail sql '{KEYED_TABLE}'\"\nenv.DAY = 'first'\nvariables.Limit = 1
         run = 'echo $DAY > day; tbuild -f job.tpt -u Limit=50 -j load'
         [[night]]\nstatus = 12\nexpect.t = 'none.csv'
         [[night]]\nvariables.Limit = 5\nenv.DAY = 'second'\nfiles.day = 'day.expected'\n"
    );
    site.write("a.test.toml", format!("{test}expect.t = 'one.csv'"));
    site.pintail(&["test"]).exits(0);
    site.write("a.test.toml", format!("{test}expect.t = 'none.csv'"));
    site.pintail(&["test", "--update"]).exits(12).says("also needed with other content");
    assert_eq!(site.read("none.csv"), "k\n");
}

#[test]
fn the_users_database_and_files_are_out_of_reach() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    let (mine, database) = (site.path("mine"), site.database());
    let (mine, database) = (mine.display(), database.display());
    site.write("mine/in.txt", "1|a\n")
        .write("mine/log", "mine\n")
        .write("pintail.toml", "dry_run = true");
    site.write("etl/pintail.toml", format!("db = '{database}'\nmap = {{ '/srv' = '{mine}' }}"));
    let job = Job {
        file: "/srv/in.txt",
        reader: "ArchiveDirectoryPath = '.'",
        ..Job::new("STREAM", INSERT)
    };
    site.write("etl/job.tpt", job.to_string()).write("etl/t.csv", "k\n7\n");
    symlink(site.path("mine"), site.path("etl/linked")).unwrap();
    symlink(site.path(""), site.path("etl/loop")).unwrap();
    let test = format!(
        "run = [\"pintail sql --db {database} '{KEYED_TABLE}; INS t (7, NULL)'\",
                'echo theirs >> linked/log; touch ~/x $TMPDIR/y',
                'tbuild -f job.tpt 2>&1 | grep not-mapped']\nexpect.t = 't.csv'"
    );
    site.write("etl/a.test.toml", test);
    fs::create_dir(site.path("tmp")).unwrap();
    let before = fs::read(site.database()).unwrap();
    let mut command = site.command(&["test", "etl"]);
    command.env("PINTAIL_DB", site.database()).env("PINTAIL_REPORT", site.path("mine/log"));
    Ran::of(command.env("TMPDIR", site.path("tmp"))).exits(0);
    assert!(fs::read(site.database()).unwrap() == before);
    assert_eq!([site.read("mine/log"), site.read("mine/in.txt")], ["mine\n", "1|a\n"]);
    assert_eq!(fs::read_dir(site.path("tmp")).unwrap().count(), 0);

    let kept = Ran::of(command.arg("--keep")).exits(0).stdout;
    let database = kept.split_once("and the database ").unwrap().1.lines().next().unwrap();
    site.pintail(&["sql", "--db", database, "SEL k FROM t"]).exits(0).says("7");
}

#[test]
fn a_test_past_its_time_is_stopped_with_all_that_it_started() {
    let site = Site::new();
    let pipe = site.path("alive");
    Ran::of(site.program("mkfifo").arg(&pipe)).exits(0);
    let hold = format!("sleep 600 > {} &", pipe.display());
    site.write(
        "t/a.test.toml",
        format!("timeout = 1\nstatus = 0\nrun = 'echo begun; {hold} wait'"),
    );
    site.write("t/b.test.toml", "status = 3\nrun = ['exit 3', 'exit 3']");
    // The pipe ends only when its writer has died.
    let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
    let ran = site.pintail(&["test", "t"]).exits(12);
    ran.says("stopped after 1 s").says("  begun").says("status 3, not 0");
    reader.join().unwrap();
}

#[test]
fn a_first_test_is_written_and_filled_in() {
    let site = Site::with_examples();
    for example in ["upsert", "export"] {
        fs::copy(
            site.path(format!("examples/{example}/job.tpt")),
            site.path(format!("examples/{example}/mine.tpt")),
        )
        .unwrap();
        site.pintail(&["test", "--new", &format!("examples/{example}/mine.tpt")]).exits(0);
    }
    site.pintail(&["test", "--new", "examples/upsert/mine.tpt"]).exits(8).says("exists already");
    site.pintail(&["test", "-k", "mine", "--update"]).exits(0);
    assert!(site.read("examples/upsert/mine.prices.csv").ends_with("ROPE-10,13.40,2025-03-03\n"));
    assert!(site.read("examples/export/mine.catch.csv.expected").contains("Vigo"));
    site.pintail(&["test", "-k", "mine"]).exits(0).says("2 passed");
}

#[test]
fn junit_keeps_awkward_names_and_holds_only_what_xml_can() {
    let site = Site::new();
    let test = r#"run = 'printf "\001]]>\357\277\277"; exit 3'"#.to_owned() + "\nstatus = 0";
    site.write("a \"<é/b\t\n\u{1}.test.toml", test);
    site.pintail(&["test", "--junit", "results.xml"]).exits(12);
    let report = site.read("results.xml");
    let case = "<testcase classname=\"a &quot;&lt;é\" name=\"b&#9;&#10;\u{fffd}.test.toml\" time=";
    assert!(report.contains(case), "{report}");
    assert!(!report.contains(['\u{1}', '\u{ffff}']) && !report.contains("]]>"), "{report}");
}
