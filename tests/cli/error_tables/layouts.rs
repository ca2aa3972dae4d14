//! The names and columns of error tables, which users' own SQL depends on.

use crate::site::{INSERT, Job, KEYED_TABLE, Site};

fn columns(site: &Site, table: &str) -> String {
    site.query(&format!("SELECT column_name FROM (DESCRIBE {table})")).join(" ")
}

fn loaded(operator: &str) -> Site {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    site.load(Job::new(operator, INSERT), "1|a x|b 1|c").exits(0);
    site
}

#[test]
fn loads_tables() {
    let site = loaded("LOAD");
    assert_eq!(columns(&site, "t_ET"), "ErrorCode ErrorFieldName DataParcel");
    assert_eq!(site.rows("t_ET"), ["2679|k|x|b"]);
    assert_eq!(columns(&site, "t_UV"), "k v");
}

#[test]
fn updates_tables() {
    let site = loaded("UPDATE");
    let numbers = "ImportSeq DMLSeq SMTSeq ApplySeq SourceSeq";
    assert_eq!(columns(&site, "t_ET"), format!("{numbers} ErrorCode ErrorField HostData"));
    assert_eq!(site.rows("t_ET"), ["1|1|1|1|2|2679|k|x|b"]);
    let information = "Uniqueness DBCErrorCode DBCErrorField";
    assert_eq!(columns(&site, "t_UV"), format!("{numbers} {information} k v"));
    let copy = site.query("SELECT * EXCLUDE (Uniqueness, DBCErrorField) FROM t_UV");
    assert_eq!(copy, ["1|1|1|1|3|2794|1|c"]);
}

#[test]
fn streams_table() {
    let site = loaded("STREAM");
    assert_eq!(
        columns(&site, "j_ET"),
        "LoadStartTime RowInsertTime DMLSeq SMTSeq SourceSeq DataSeq ErrorCode ErrorMsg \
         ErrorField HostData"
    );
    let rows = site.query(
        "SELECT LoadStartTime <= RowInsertTime, ErrorMsg <> '', SourceSeq, DataSeq, ErrorCode,
         ErrorField, typeof(HostData), HostData FROM j_ET ORDER BY SourceSeq",
    );
    assert_eq!(rows, ["true|true|2|1|2620|k|BLOB|x|b", "true|true|3|1|2801|k|BLOB|1|c"]);
}

#[test]
fn host_data_is_the_record_as_it_stood_and_source_seq_skips_what_was_not_delivered() {
    let site = Site::new();
    site.write("in.txt", "k|v\r\n\r\n1|skip\r\ntorn\r\n\"x\"|\"a|é\"\r\n").sql(KEYED_TABLE);
    let reader = "SkipRows = 1, QuotedData = 'Optional', RecordErrorFileName = 'torn.txt'";
    let job = Job { reader, filter: "WHERE v <> 'skip'", ..Job::new("UPDATE", INSERT) };
    site.run(job, &[]).exits(4);
    assert_eq!(site.query("SELECT SourceSeq, decode(HostData) FROM t_ET"), ["2|\"x\"|\"a|é\""]);
}

#[test]
fn each_branch_of_a_union_has_its_own_numbers() {
    let site = Site::new();
    site.records("more.txt", "y|c").sql(KEYED_TABLE);
    let filter = "UNION ALL SELECT * FROM OPERATOR (reader ATTRIBUTES (FileName = 'more.txt'))";
    site.load(Job { filter, ..Job::new("UPDATE", INSERT) }, "1|a x|b").exits(0);
    assert_eq!(site.query("SELECT ImportSeq, SourceSeq FROM t_ET ORDER BY 1"), ["1|2", "2|1"]);
}

#[test]
fn statement_numbers_do_not_overflow() {
    let site = Site::new();
    site.sql(KEYED_TABLE);
    let groups = ["('DELETE FROM t WHERE k = :k;')"; 130].join(", ");
    site.load(Job::new("UPDATE", &groups), "1|a").exits(0);
    assert_eq!(
        site.query("SELECT count(*), max(DMLSeq), max(ApplySeq) FROM t_UV"),
        ["130|130|130"]
    );
}

#[test]
fn a_column_name_is_cut_to_120_characters() {
    let (site, name) = (Site::new(), "é".repeat(125));
    site.sql(&format!("CREATE TABLE t (k INTEGER, \"{name}\" INTEGER)"));
    site.load(Job::new("LOAD", INSERT), "1|x").exits(0);
    assert_eq!(site.query("SELECT ErrorFieldName FROM t_ET"), ["é".repeat(120)]);
}

#[test]
fn only_update_refuses_a_column_named_like_one_of_uvs() {
    let site = Site::new();
    site.sql("CREATE TABLE t (k INTEGER, UNIQUENESS INTEGER)");
    site.load(Job::new("UPDATE", INSERT), "1|2").exits(12).says("3861").says("UNIQUENESS");
    assert_eq!(site.tables(), ["t"]);
    site.load(Job::new("LOAD", INSERT), "1|2").exits(0);
    assert_eq!(site.rows("t"), ["1|2"]);
}

#[test]
fn error_tables_go_beside_their_target_unless_they_are_named() {
    let site = Site::new();
    site.sql(&KEYED_TABLE.replace("TABLE t", "TABLE shop.t"));
    let attributes = "TargetTable = 'shop.t', ErrorTable = 'refused'";
    let job = Job { attributes, ..Job::new("UPDATE", "('INSERT INTO shop.t VALUES (:k, :v);')") };
    site.load(job, "1|a x|b 1|c").exits(0);
    assert_eq!(
        (site.codes("refused"), site.codes("shop.t_UV")),
        (vec!["2|2679".into()], vec!["3|2794".into()])
    );
}
