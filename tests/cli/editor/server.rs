//! The language server, but for completion.

use std::fs::File;

use serde_json::{Value, json};

use super::client::{CURSOR, Client, position};
use crate::site::{PASSWORD, Ran, Site};

const JOB: &str = "DEFINE JOB j (
  SET Table = 't';
  DEFINE SCHEMA pair (k VARCHAR(9), v VARCHAR(9));
  DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA pair
  ATTRIBUTES (FileName = 'día 😀.txt', Format = 'Delimited');
  STEP fill (
    /* 😀 é */ APPLY ('INSERT INTO t VALUES (''😀'' || :k, :v);')
    TO OPERATOR ($INSERTER ATTR (PrivateLogName = @Table))
    SELECT * FROM OPERATOR (reader);
  );
);
";

/// `JOB` with the cursor placed as it is in `marked`, a part of it.
fn job_at(marked: &str) -> String {
    assert!(JOB.contains(&marked.replace(CURSOR, "")), "{marked}");
    JOB.replacen(&marked.replace(CURSOR, ""), marked, 1)
}

fn fixes(client: &mut Client, diagnostic: &Value) -> Vec<Value> {
    let request = json!({ "range": diagnostic["range"], "context": { "diagnostics": [] } });
    client.ask("codeAction", request).as_array().unwrap().clone()
}

#[test]
fn diagnostics_follow_the_typing_and_point_into_sql_strings() {
    let mut client = Client::start(&[]);
    client.open(JOB);
    assert_eq!(client.next_diagnostics(), [Value::Null; 0]);

    let end = position(JOB, JOB.find(":v").unwrap() + 2);
    client.edit(&json!({ "range": { "start": end, "end": end }, "newText": "v" }));
    let diagnostics = client.next_diagnostics();
    let error = diagnostics.iter().find(|it| it["severity"] == 1).unwrap();
    assert_eq!(client.text_at(&error["range"]).trim_start_matches(':'), "vv");

    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri } }));
    assert_eq!(client.next_diagnostics(), [Value::Null; 0]);
    assert_eq!(client.ask("documentSymbol", json!({})), Value::Null);
}

#[test]
fn a_quick_fix_mends_the_mistake() {
    let mut client = Client::start(&[]);
    for (right, wrong) in [("Format", "Formt"), (".txt',", ".txt'"), ("SELECT", "SELCT")] {
        client.open(&JOB.replace(right, wrong).replace('\n', "\r\n"));
        let diagnostics = client.next_diagnostics();
        let fixes: Vec<_> = diagnostics.iter().flat_map(|it| fixes(&mut client, it)).collect();
        let fix = fixes.iter().find(|fix| fix["isPreferred"] == true).expect(wrong);
        client.edit(&fix["edit"]["changes"][&client.uri][0].clone());
        assert_eq!(client.text, JOB.replace('\n', "\r\n"));
        assert_eq!(client.next_diagnostics(), [Value::Null; 0]);
    }
}

#[test]
fn a_warning_can_be_silenced_in_place_or_for_the_server() {
    let script = JOB.replace("PrivateLog", &format!("UserPassword = '{PASSWORD}', PrivateLog"));
    let mut client = Client::start(&[]);
    client.open(&script);
    let warning = client.next_diagnostics().remove(0);
    assert_eq!((&warning["code"], &warning["severity"]), (&json!("literal-password"), &json!(2)));
    let silence = fixes(&mut client, &warning).pop().unwrap();
    client.edit(&silence["edit"]["changes"][&client.uri][0].clone());
    assert_eq!(client.next_diagnostics(), [Value::Null; 0]);

    let mut client = Client::start(&["--stdio", "--allow", "literal-password"]);
    client.open(&script);
    assert_eq!(client.next_diagnostics(), [Value::Null; 0]);
}

#[test]
fn hover_explains_what_is_under_the_cursor() {
    let mut client = Client::start(&[]);
    for (marked, word, expected) in [
        ("For¦mat =", "Format", "Delimited"),
        ("¦DATACONNECTOR", "DATACONNECTOR PRODUCER", "Reads records"),
        ("$INS¦ERTER", "$INSERTER", "`Inserter`"),
        ("@Ta¦ble", "@Table", "= 't'"),
        (":¦v)", "v", "v VARCHAR(9)"),
        ("(rea¦der)", "reader", "TYPE DATACONNECTOR PRODUCER"),
        ("PRODUCER SCHEMA pa¦ir", "pair", "(k VARCHAR(9), v VARCHAR(9))"),
    ] {
        let hover = client.ask_at("hover", &job_at(marked));
        assert!(hover["contents"]["value"].to_string().contains(expected), "{marked}: {hover}");
        assert_eq!(client.text_at(&hover["range"]), word);
    }
    assert_eq!(client.ask_at("hover", &job_at("INSERT IN¦TO")), Value::Null);
}

#[test]
fn a_password_is_never_shown() {
    let mut client = Client::start(&["-u", &format!("Key = '{PASSWORD}'")]);
    let script = format!("SET TargetUserPassword = '{PASSWORD}' || @Key; SET a = @K¦ey; {JOB}");
    let hover = client.ask_at("hover", &script);
    assert!(hover["contents"]["value"].to_string().contains("***"), "{hover}");
    assert!(client.ask_at("completion", &script).to_string().contains("@TargetUserPassword"));
}

#[test]
fn a_name_leads_to_its_definition() {
    let mut client = Client::start(&[]);
    for (marked, definition) in [
        ("@¦Table", "Table ="),
        (":v¦)", "v VARCHAR"),
        ("(r¦eader)", "reader TYPE"),
        ("PRODUCER SCHEMA ¦pair", "pair (k"),
    ] {
        let location = client.ask_at("definition", &job_at(marked));
        assert_eq!(location["range"]["start"], position(JOB, JOB.find(definition).unwrap()));
        assert_eq!(location["uri"], client.uri);
    }
}

#[test]
fn included_files_are_found_beside_the_script_and_read_again_when_saved() {
    let mut client = Client::start(&[]);
    let schema = "DEFINE SCHEMA pair (k VARCHAR(9), v VARCHAR(9));";
    let including = |marked| job_at(marked).replace(schema, "INCLUDE 'pair.inc';");
    let included = client.uri.replace("job.tpt", "pair.inc");
    client.site.write("día 1/pair.inc", format!("\n{schema}"));
    let location = client.ask_at("definition", &including(":¦v)"));
    assert_eq!(location["uri"], included);
    assert_eq!(location["range"]["start"], json!({ "line": 1, "character": 34 }));
    let on_name = including("DEFINE JOB").replace("pair.inc", "pair.¦inc");
    assert_eq!(client.ask_at("definition", &on_name)["uri"], included);

    client.site.write("día 1/pair.inc", schema.replace("),", ")"));
    client.notify("textDocument/didSave", json!({ "textDocument": { "uri": included } }));
    let error = client.next_diagnostics().remove(0);
    assert_eq!(client.text_at(&error["range"]), "pair.inc");
    assert_eq!(error["relatedInformation"][0]["location"]["uri"], included);
}

#[test]
fn symbols_nest_as_the_script_does_even_when_it_is_unfinished() {
    fn outline(symbols: &Value) -> String {
        let part =
            |it: &Value| format!("{}({})", it["name"].as_str().unwrap(), outline(&it["children"]));
        symbols.as_array().unwrap().iter().map(part).collect()
    }
    let mut client = Client::start(&[]);
    for script in [JOB, &JOB[..JOB.find(":k").unwrap()]] {
        client.open(script);
        let symbols = client.ask("documentSymbol", json!({}));
        assert_eq!(outline(&symbols), "j(Table()pair(k()v())reader()fill())");
        assert_eq!(client.text_at(&symbols[0]["children"][3]["selectionRange"]), "fill");
    }
}

#[test]
fn formatting_is_that_of_fmt() {
    let mut client = Client::start(&[]);
    client.open(JOB);
    let edits = client.ask("formatting", json!({}));
    client.edit(&edits[0]);
    client.site.write("job.tpt", JOB).pintail(&["fmt", "job.tpt"]).exits(0);
    assert_eq!(client.text, client.site.read("job.tpt"));
    assert_eq!(client.ask("formatting", json!({})), json!([]));
    client.open("DEFINE JOB j (");
    assert_eq!(client.ask("formatting", json!({})), Value::Null);
}

#[test]
fn bad_messages_are_refused_and_the_server_goes_on() {
    let mut client = Client::start(&[]);
    client.notify("textDocument/didOpen", json!({ "textDocument": 7 }));
    assert_eq!(client.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(client.request("textDocument/hover", json!([])).unwrap_err().code, -32602);
    client.open(JOB);
    let beyond = json!({ "position": { "line": u32::MAX, "character": u32::MAX } });
    assert_eq!(client.ask("hover", beyond), Value::Null);
    client.request("shutdown", Value::Null).unwrap();
    assert_eq!(client.request("shutdown", Value::Null).unwrap_err().code, -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.end().exits(0).stderr, "");
}

#[test]
fn input_that_is_not_the_protocol_is_an_error() {
    let site = Site::new();
    site.write("typed", format!("UserPassword = '{PASSWORD}'\n"));
    let ran = Ran::of(site.command(&["lsp"]).stdin(File::open(site.path("typed")).unwrap()));
    ran.exits(12).says("let an editor start `pintail lsp`");
}
