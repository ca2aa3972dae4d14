//! `pintail errors`.

use insta::assert_snapshot;

use crate::site::{INSERT, Job, KEYED_TABLE, Site, UPSERT, without_times};

fn loaded(job: Job<'_>, records: impl AsRef<[u8]>) -> Site {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.write("in.txt", records).run(job, &[]).exits(0);
    site
}

#[test]
fn rejects_are_grouped_and_their_values_underlined() {
    let records = "1|a\none|b\n1|c\n|d\nt\u{1b}wo|e\n三|f\nn/a|n/a\n99999999999|g\nlast|h\n";
    let site = loaded(Job::new("LOAD", INSERT), records);
    let listing = site.pintail(&["errors", "--samples", "4"]).exits(0);
    assert_snapshot!(without_times(&listing.output()));
}

#[test]
fn exported_records_can_be_mended_and_loaded_by_the_same_job() {
    let job = Job { reader: "SkipRows = 1", ..Job::new("UPDATE", UPSERT) };
    let site = loaded(job, "k|v\r\n1|a\r\nx2|b\r\nx3|c\r\n");
    site.pintail(&["errors", "T", "--export", "mend.txt", "--clear"]).exits(0).says("2 records");
    assert_eq!(site.read("mend.txt"), "k|v\nx2|b\nx3|c\n");
    site.write("in.txt", site.read("mend.txt").replace('x', "")).run(job, &[]).exits(0);
    assert_eq!(site.rows("t"), ["1|a", "2|b", "3|c"]);
    site.pintail(&["errors"]).exits(0).says("No rejects");
    site.pintail(&["errors", "--history"]).exits(0).says("in.txt:3");
}

#[test]
fn an_export_keeps_the_encoding() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let site = loaded(Job::new("LOAD", INSERT), utf16("\u{feff}1|a\né|b\n"));
    site.pintail(&["errors"]).exits(0).says("é|b");
    site.pintail(&["errors", "--export", "mend.txt"]).exits(0);
    assert_eq!(std::fs::read(site.path("mend.txt")).unwrap(), utf16("\u{feff}é|b\n"));
}

#[test]
fn an_export_has_each_refused_record_once_and_none_that_was_applied() {
    let apply = format!(
        "{UPSERT} MARK MISSING UPDATE ROWS, ('DELETE FROM t WHERE k = :k AND v = ''z'';') IGNORE MISSING ROWS"
    );
    let site = loaded(Job::new("STREAM", &apply), "1|a\nx|b\nx|b\n");
    site.pintail(&["errors", "j_ET", "--export", "mend.txt"]).exits(0);
    assert_eq!(site.read("mend.txt"), "x|b\nx|b\n");
}

#[test]
fn a_failed_export_destroys_and_clears_nothing() {
    let site = loaded(Job::new("LOAD", INSERT), "1|a\nx|b\n");
    site.pintail(&["errors", "--export", "in.txt", "--clear"]).exits(8);
    site.pintail(&["errors", "--export", "pintail.duckdb"]).exits(8);
    site.pintail(&["errors", "--export", "no/folder.txt", "--clear"]).exits(12);
    assert_eq!((site.read("in.txt").as_str(), site.tables().len()), ("1|a\nx|b\n", 2));
}

#[test]
fn clear_drops_empty_error_tables_too() {
    let job = Job { attributes: "DropErrorTable = 'No'", ..Job::new("UPDATE", UPSERT) };
    let site = loaded(job, "1|a\n");
    site.run(job, &[]).exits(12).says("--clear");
    site.pintail(&["errors", "t", "--clear"]).exits(0);
    site.run(job, &[]).exits(0);
}

#[test]
fn clear_warns_that_an_unfinished_job_cannot_restart() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    let job = Job { attributes: "ErrorLimit = 1", ..Job::new("LOAD", INSERT) };
    site.write("in.txt", "x|a\n").run(job, &[]).exits(12);
    site.pintail(&["errors", "--clear"]).exits(0).says("--fresh");
    site.write("in.txt", "1|a\n").run(job, &["--fresh"]).exits(0);
}

#[test]
fn a_name_without_a_database_must_mean_one_table() {
    let site = Site::new();
    site.write("in.txt", "x|a\n");
    for database in ["north", "south"] {
        site.sql(&format!("CREATE TABLE {database}.t (k INTEGER, v VARCHAR(5))"));
        let attributes = format!("WorkingDatabase = '{database}'");
        site.run(Job { attributes: &attributes, ..Job::new("LOAD", INSERT) }, &[]).exits(0);
    }
    site.pintail(&["errors", "t", "--clear"]).exits(8).says("north.t, south.t");
    site.pintail(&["errors", "u"]).exits(0).says("north.t, south.t");
    site.pintail(&["errors", "north.t", "--clear"]).exits(0);
    site.pintail(&["errors", "t"]).exits(0).says("south.t_ET");
    site.duck("DROP TABLE south.t_ET");
    site.pintail(&["errors"]).exits(0).says("No rejects");
}

#[test]
fn looking_creates_no_database() {
    let site = Site::new();
    site.pintail(&["errors", "--clear"]).exits(0).says("does not exist");
    site.pintail(&["jobs"]).exits(0);
    assert!(!site.database().exists());
}

#[test]
fn an_export_is_compressed_as_its_name_says_and_takes_files_with_and_without_a_mark() {
    let site = Site::new();
    site.write("a.txt", "\u{feff}x|a\n").write("b.txt", "y|b\n").sql(KEYED_TABLE);
    site.run(Job { file: "?.txt", ..Job::new("UPDATE", INSERT) }, &[]).exits(0);
    site.pintail(&["errors", "--export", "mend.gz", "--clear"]).exits(0);
    site.run(Job { file: "mend.gz", ..Job::new("UPDATE", INSERT) }, &[]).exits(0);
    assert_eq!(site.query("SELECT HostData FROM t_ET ORDER BY SourceSeq"), ["x|a", "y|b"]);
}

#[test]
fn no_advice_would_skip_good_records() {
    for (reader, records) in
        [("SkipRows = 1", "k|v 1|a k|v 3|c"), ("", "1|a k|v"), ("SkipRows = 1", "k|v y|c 3|d")]
    {
        let site = Site::new();
        site.sql(KEYED_TABLE);
        let ran = site.load(Job { reader, ..Job::new("UPDATE", INSERT) }, records).exits(0);
        assert!(!ran.output().contains("SkipRows ="), "{}", ran.output());
    }
}

#[test]
fn malformed_lines_are_shown_with_their_reason_and_exported_in_their_turn() {
    for operator in ["LOAD", "STREAM"] {
        let job = Job { reader: "RecordErrorFileName = 'bad'", ..Job::new(operator, INSERT) };
        let site = Site::new();
        site.sql(KEYED_TABLE);
        site.load(job, "1|a x|b 3|c|d y|e").exits(4);
        site.pintail(&["errors", "t"]).exits(0).says("in.txt:3").says("1 malformed line");
        site.pintail(&["errors", "--export", "mend.txt", "--clear"]).exits(0);
        assert_eq!(site.read("mend.txt"), "x|b\n3|c|d\ny|e\n");
        site.pintail(&["errors"]).exits(0).says("No rejects");
        site.pintail(&["errors", "--history"]).exits(0).says("in.txt:3");
    }
}

#[test]
fn rejects_become_history_whoever_drops_their_table() {
    let job = Job::new("UPDATE", INSERT);
    let site = loaded(job, "x|a\n");
    site.sql("DROP TABLE t_ET");
    site.load(job, "y|b").exits(0);
    site.duck("DROP TABLE t_ET");
    site.load(job, "z|c").exits(0);
    site.pintail(&["errors", "--export", "now.txt"]).exits(0);
    site.pintail(&["errors", "--history", "--export", "then.txt"]).exits(0);
    assert_eq!([site.read("now.txt"), site.read("then.txt")], ["z|c\n", "x|a\ny|b\n"]);
}

#[test]
fn an_upsert_in_one_statement_marks_its_insert_only_if_asked() {
    let upsert = "('UPDATE t SET v = :v WHERE k = :k ELSE INSERT INTO t VALUES (:k, :v);')";
    assert_eq!(loaded(Job::new("STREAM", upsert), "1|a\n1|b\n").tables(), ["t"]);
    let marked = format!("{upsert} MARK MISSING UPDATE ROWS");
    assert_eq!(loaded(Job::new("STREAM", &marked), "1|a\n1|b\n").codes("j_ET"), ["1|2818"]);
}
