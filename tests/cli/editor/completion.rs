//! What is offered at the cursor, most often in a script that stops there.

use serde_json::json;

use super::UNTIDY;
use super::client::{CURSOR, Client, position};

const START: &str = "DEFINE JOB j ( /* día 😀 */
  SET Folder = 'in';
  DEFINE SCHEMA other (unrelated INT);
  DEFINE SCHEMA sale (\"id\" VARCHAR(9), amount VARCHAR(9));
  DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA sale;
  DEFINE OPERATOR loader TYPE LOAD SCHEMA *;
  ";

fn labels(client: &mut Client, typed: &str) -> Vec<String> {
    let items = client.ask_at("completion", &format!("{START}{typed}"));
    items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().into()).collect()
}

#[test]
fn each_place_offers_what_may_stand_there() {
    let query = "TO OPERATOR (loader) SELECT * FROM OPERATOR (reader););";
    let cases: &[(&str, &[&str], &[&str])] = &[
        ("¦", &["DEFINE", "STEP", "APPLY"], &["TYPE"]),
        ("STEP s (ap¦", &["APPLY"], &["TO"]),
        ("DEFINE ¦", &["SCHEMA", "OPERATOR"], &["APPLY"]),
        ("DEFINE SCHEMA s (a INT, b ¦", &["VARCHAR", "VARDATE"], &["LOAD"]),
        ("DEFINE OPERATOR o ¦", &["TYPE", "DESCRIPTION"], &["LOAD"]),
        ("DEFINE OPERATOR o TYPE ¦", &["STREAM", "DATACONNECTOR PRODUCER"], &["ODBC"]),
        ("DEFINE OPERATOR o TYPE LOAD ¦", &["SCHEMA", "ATTRIBUTES"], &["TYPE"]),
        ("DEFINE OPERATOR o TYPE LOAD SCHEMA ¦", &["sale", "other"], &["reader"]),
        ("DEFINE OPERATOR o TYPE LOAD ATTR (VARCHAR T¦", &["TargetTable"], &["FileName"]),
        ("DEFINE OPERATOR o TYPE LOAD ATTR (TdpId = 'a', ¦", &["ErrorLimit"], &["TdpId"]),
        ("APPLY ('x') ¦", &["TO", "MARK", "INSERT", "SERIALIZE"], &["SELECT"]),
        ("APPLY ('x') IGNORE ¦", &["DUPLICATE", "MISSING"], &["TO"]),
        ("APPLY ('x') TO OPERATOR (¦", &["loader", "$DDL"], &["reader", "$EXPORT"]),
        ("APPLY TO OPERATOR (loader) SELECT * ¦", &["FROM"], &["amount"]),
        ("APPLY TO OPERATOR (o) SELECT * FROM OPERATOR ($¦", &["$FILE_READER"], &["loader"]),
        ("APPLY TO OPERATOR (o) SELECT * FROM OPERATOR ($FILE_READER(¦", &["sale"], &["reader"]),
        ("APPLY TO OPERATOR (loader[2] ATTR (¦", &["TargetTable"], &["FileName"]),
        ("APPLY TO OPERATOR ($FILE_WRITER ATTR (Format = ¦", &["Delimited", "Text"], &["Yes"]),
        ("APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = @¦", &["@Folder"], &["@"]),
        ("SET ¦\nAPPLY TO OPERATOR ($DDL););", &["DDLErrorList"], &["LoadErrorLimit"]),
        ("APPLY ('INSERT INTO t VALUES (:¦", &["id", "amount"], &["TO"]),
        (&format!("APPLY ('INSERT t (:id,\n :a¦);') {query}"), &["amount"], &["unrelated"]),
        (&format!("APPLY CASE WHEN a¦ THEN 'x' END {query}"), &["amount"], &["unrelated"]),
        (
            "APPLY (':¦') TO OPERATOR (o) SELECT 1 AS one, id FROM OPERATOR (reader););",
            &["one", "id"],
            &["amount"],
        ),
        ("APPLY TO OPERATOR (o) SELECT * FROM OPERATOR (reader) WHERE ¦", &["id"], &["unrelated"]),
        ("DEFINE SCHEMA s (a, 'oops);\nSTEP s (APPLY TO OPERATOR (¦", &["loader"], &["reader"]),
    ];
    let mut client = Client::start(&[]);
    for (typed, offered, withheld) in cases {
        let labels = labels(&mut client, typed);
        let has = |label: &&str| labels.iter().any(|it| it == label);
        assert!(offered.iter().all(has) && !withheld.iter().any(has), "{typed}\n{labels:?}");
    }
}

#[test]
fn nothing_is_offered_in_comments_or_plain_text() {
    let mut client = Client::start(&[]);
    for typed in ["/* ¦", "/* @¦ */", "-- it's ¦", "APPLY ('DROP ¦')", "APPLY ('a@¦", "APPLY 'x'¦"]
    {
        assert_eq!(labels(&mut client, typed), [""; 0], "{typed}");
    }
}

#[test]
fn a_completion_replaces_the_word_and_brings_the_quotes_that_are_lacking() {
    let mut client = Client::start(&[]);
    for (typed, label, expected) in [
        ("/* 😀 */ SET a = @Fo¦;", "@Folder", "/* 😀 */ SET a = @Folder;"),
        ("APPLY TO OPERATOR ($lo¦)", "$LOAD", "($LOAD)"),
        ("APPLY TO OPERATOR (reader ATTR (Format = ¦", "Text", "= 'Text'"),
        ("APPLY TO OPERATOR (reader ATTR (Format = 'T¦'", "Text", "= 'Text'"),
        ("APPLY TO OPERATOR (o) SELECT ¦", "id", "SELECT \"id\""),
    ] {
        let items = client.ask_at("completion", &format!("{START}{typed}"));
        let item = items.as_array().unwrap().iter().find(|item| item["label"] == label).unwrap();
        client.edit(&item["textEdit"]);
        assert!(client.text.ends_with(expected), "{}", client.text);
    }
}

#[test]
fn every_request_is_answered_wherever_a_script_is_cut() {
    let mut client = Client::start(&[]);
    let mut random = fastrand::Rng::with_seed(3);
    let offsets: Vec<usize> = UNTIDY.char_indices().map(|(offset, _)| offset).collect();
    for _ in 0..60 {
        let start = *random.choice(&offsets).unwrap();
        let end = start.max(*random.choice(&offsets).unwrap());
        let marked = format!("{}{CURSOR}{}", &UNTIDY[..start], &UNTIDY[end..]);
        assert!(client.ask_at("completion", &marked).is_array());
        let place = json!({ "position": position(&marked, start) });
        client.ask("hover", place.clone());
        client.ask("definition", place);
        client.ask("formatting", json!({}));
        assert!(client.ask("documentSymbol", json!({})).is_array());
    }
    client.end().exits(0);
}
