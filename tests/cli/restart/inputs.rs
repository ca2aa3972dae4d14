//! Inputs that several steps, branches or runs share.

use crate::site::Site;

const BAG: &str = "CREATE MULTISET TABLE t (k INTEGER, v VARCHAR(5)) NO PRIMARY INDEX";

fn job(readers: &[&str]) -> String {
    let step = |(number, reader): (usize, &&str)| {
        format!(
            "STEP s{number} (APPLY ('INSERT INTO t VALUES (:k, :v);') TO OPERATOR ($STREAM)
             SELECT * FROM OPERATOR ($FILE_READER(pair) ATTRIBUTES ({reader})););"
        )
    };
    let steps: String = readers.iter().enumerate().map(step).collect();
    format!("DEFINE JOB j (DEFINE SCHEMA pair (k VARCHAR(9), v VARCHAR(5)); {steps});")
}

#[test]
fn a_later_step_adds_to_the_file_of_bad_records() {
    let site = Site::new();
    site.sql(BAG);
    site.write("a.txt", "1|a\nb|a|d\n").write("b.txt", "2|b\nw|or|se\n");
    let readers =
        ["a", "b"].map(|name| format!("FileName = '{name}.txt', RecordErrorFileName = 'bad.out'"));
    site.run(job(&[&readers[0], &readers[1]]), &[]).exits(4);
    assert_eq!(site.read("bad.out"), "b|a|d\nw|or|se\n");
}

#[test]
fn a_scan_knows_its_files_under_another_spelling_of_their_folder() {
    let site = Site::new();
    site.sql(BAG);
    site.write("in/a.txt", "1|a\n").write("in/b.txt", "b|a|d\n");
    site.run(job(&["FileName = '*.txt', DirectoryPath = 'in'"]), &[]).exits(12);
    site.write("in/b.txt", "2|b\n");
    site.run(job(&["FileName = '*.txt', DirectoryPath = './in'"]), &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b"]);
}

#[test]
fn a_list_may_name_files_that_the_job_has_archived() {
    let site = Site::new();
    site.sql(BAG);
    site.write("list", "a.txt\nb.txt\n").write("done/.keep", "");
    site.write("a.txt", "1|a\n").write("b.txt", "2|b\nb|a|d\n");
    let job = job(&["FileName = 'list', FileList = 'Y', ArchiveDirectoryPath = 'done'"]);
    site.run(&job, &[]).exits(12);
    site.write("b.txt", "2|b\n3|c\n");
    site.run(&job, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b", "3|c"]);
}

#[test]
fn no_branch_sees_what_its_own_step_has_committed() {
    let site = Site::new();
    site.sql(&format!("{BAG}; INSERT INTO t VALUES (1, 'a'); CREATE TABLE one (n INTEGER); INSERT INTO one VALUES (1)"));
    let export = "SELECT * FROM OPERATOR ($EXPORT ATTRIBUTES (SelectStmt = 'SELECT k, v FROM t;'))";
    let apply = "APPLY ('INSERT INTO t SELECT :k, :v FROM one;') TO OPERATOR ($STREAM)";
    site.run(format!("DEFINE JOB j ({apply} {export} UNION ALL {export};);"), &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a"; 3]);
}
