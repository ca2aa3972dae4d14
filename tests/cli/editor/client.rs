//! The editor's side of the protocol, over the real binary's standard input and output.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::site::{PASSWORD, Ran, Site};

/// Marks the cursor in a test's script.
pub const CURSOR: char = '¦';

pub struct Client {
    pub site: Site,
    pub uri: String,
    pub text: String,
    server: Child,
    output: BufReader<ChildStdout>,
    diagnostics: Value,
}

/// Where `offset` is, counted as the protocol counts.
pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset(text: &str, wanted: &Value) -> usize {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    offsets.find(|offset| position(text, *offset) == *wanted).unwrap()
}

impl Client {
    pub fn start(arguments: &[&str]) -> Self {
        let site = Site::new();
        let mut command = site.command(&[&["lsp"], arguments].concat());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let uri = format!("file://{}", site.path("d%C3%ADa%201/job.tpt").display());
        let (text, diagnostics) = Default::default();
        let mut client = Self { site, uri, text, server, output, diagnostics };
        let answer = client.request("initialize", json!({ "capabilities": {} })).unwrap();
        assert_eq!(answer["serverInfo"]["name"], "pintail");
        client.notify("initialized", json!({}));
        client
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters));
    }

    fn receive(&mut self) -> Message {
        let message = Message::read(&mut self.output).unwrap().expect("the server has ended");
        assert!(!format!("{message:?}").contains(PASSWORD), "{message:?}");
        if let Message::Notification(notification) = &message {
            self.diagnostics = notification.params["diagnostics"].clone();
        }
        message
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        self.send(Request::new(1.into(), method.into(), parameters));
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    /// Sends `textDocument/<method>` about the open document.
    pub fn ask(&mut self, method: &str, mut parameters: Value) -> Value {
        parameters["textDocument"] = json!({ "uri": self.uri });
        self.request(&format!("textDocument/{method}"), parameters).unwrap()
    }

    pub fn open(&mut self, text: &str) {
        self.text = text.into();
        let document = json!({ "uri": self.uri, "languageId": "tpt", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Opens `marked`, and asks about the place of its cursor.
    pub fn ask_at(&mut self, method: &str, marked: &str) -> Value {
        self.open(&marked.replace(CURSOR, ""));
        self.ask(method, json!({ "position": position(marked, marked.find(CURSOR).unwrap()) }))
    }

    /// Applies an edit here, and tells the server of that range alone.
    pub fn edit(&mut self, edit: &Value) {
        let (range, text) = (&edit["range"], edit["newText"].as_str().unwrap());
        let offsets = offset(&self.text, &range["start"])..offset(&self.text, &range["end"]);
        self.text.replace_range(offsets, text);
        let document = json!({ "uri": self.uri, "version": 2 });
        let changes = json!([{ "range": range, "text": text }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    /// Waits for the diagnostics that the server sends unasked.
    pub fn next_diagnostics(&mut self) -> Vec<Value> {
        assert!(matches!(self.receive(), Message::Notification(_)));
        self.diagnostics.as_array().unwrap().clone()
    }

    pub fn text_at(&self, range: &Value) -> &str {
        &self.text[offset(&self.text, &range["start"])..offset(&self.text, &range["end"])]
    }

    /// Closes the server's input, and waits for it to end.
    pub fn end(self) -> Ran {
        self.server.wait_with_output().unwrap().into()
    }
}
