//! The language server: one thread that answers each message in turn.

mod answers;
mod diagnostics;
mod document;
mod lines;
mod uri;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Exit,
    Notification as _, PublishDiagnostics,
};
use lsp_types::request::{
    CodeActionRequest, Completion, DocumentSymbolRequest, Formatting, GotoDefinition, HoverRequest,
    Request as _, Shutdown,
};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    PublishDiagnosticsParams, TextDocumentPositionParams, TextDocumentSyncKind,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use crate::diagnostic::{Diagnostic, Result};
use crate::tools::lint;
use document::Document;

crate::diagnostic::codes! {
    /// `pintail lsp` received something other than the Language Server Protocol.
    ///
    /// The command is for an editor to start. `docs/editors.md` shows how.
    EDITOR_PROTOCOL = "editor-protocol";
}

/// Scripts are checked once the editor has been silent this long, and not at every keystroke.
const PAUSE: Duration = Duration::from_millis(40);

/// Serves the editor on standard input and output, until it says `exit` or closes them.
pub fn serve(options: lint::Options) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    match connection.initialize_start() {
        Ok((id, _)) => {
            connection.initialize_finish(id, introduction()).map_err(broken)?;
            let options = Rc::new(options);
            Server { connection, options, documents: BTreeMap::new(), shut_down: false }.run()?;
        }
        // The reading thread knows why.
        Err(error) if error.channel_is_disconnected() => drop(connection),
        Err(error) => return Err(broken(error)),
    }
    threads.join().map_err(broken)
}

/// The reason is cut at the first quotation, since a message may hold a script with passwords.
fn broken(reason: impl Display) -> Diagnostic {
    let reason = reason.to_string();
    let reason = reason.split([':', '"', '{']).next().unwrap_or_default();
    Diagnostic::error(&EDITOR_PROTOCOL, format!("cannot talk to the editor: {reason}"))
        .help("let an editor start `pintail lsp`; docs/editors.md shows how")
}

fn introduction() -> Value {
    json!({
        "serverInfo": { "name": "pintail", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync":
                { "openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true },
            "completionProvider": { "triggerCharacters": ["@", ":", "$", "'"] },
            "hoverProvider": true,
            "definitionProvider": true,
            "documentSymbolProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "documentFormattingProvider": true,
        },
    })
}

struct Server {
    connection: Connection,
    options: Rc<lint::Options>,
    documents: BTreeMap<String, Document>,
    shut_down: bool,
}

type Answer = Result<Value, (ErrorCode, String)>;

impl Server {
    fn run(mut self) -> Result<()> {
        loop {
            let Ok(message) = self.connection.receiver.recv_timeout(PAUSE).or_else(|_| {
                self.publish_pending();
                self.connection.receiver.recv()
            }) else {
                return Ok(());
            };
            match message {
                Message::Request(request) => self.respond(request),
                Message::Notification(it) if it.method == Exit::METHOD && !self.shut_down => {
                    return Err(broken("it said `exit` before `shutdown`"));
                }
                // A notification has no answer, so nobody can be told of a malformed one.
                Message::Notification(notification) => drop(self.take_note(notification)),
                Message::Response(_) => {}
            }
        }
    }

    /// If the editor has stopped listening, joining the writing thread will say why.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn take_note(&mut self, notification: Notification) -> serde_json::Result<()> {
        match notification.method.as_str() {
            DidOpenTextDocument::METHOD => {
                let DidOpenTextDocumentParams { text_document } = from_value(notification.params)?;
                let document = Document::new(text_document, self.options.clone());
                self.documents.insert(document.uri.to_string(), document);
            }
            DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, content_changes } =
                    from_value(notification.params)?;
                if let Some(document) = self.documents.get_mut(text_document.uri.as_str()) {
                    document.change(text_document.version, content_changes);
                }
            }
            // Any open script may include the file that was saved.
            DidSaveTextDocument::METHOD => {
                self.documents.values_mut().for_each(Document::forget_check);
            }
            DidCloseTextDocument::METHOD => {
                let DidCloseTextDocumentParams { text_document } = from_value(notification.params)?;
                self.documents.remove(text_document.uri.as_str());
                self.publish(PublishDiagnosticsParams::new(text_document.uri, Vec::new(), None));
            }
            _ => {}
        }
        Ok(())
    }

    fn publish(&self, diagnostics: PublishDiagnosticsParams) {
        self.send(Notification::new(PublishDiagnostics::METHOD.into(), diagnostics));
    }

    fn publish_pending(&mut self) {
        for document in self.documents.values().filter(|document| !document.published) {
            let (uri, version) = (document.uri.clone(), Some(document.version));
            self.publish(PublishDiagnosticsParams::new(uri, diagnostics::all(document), version));
        }
        self.documents.values_mut().for_each(|document| document.published = true);
    }

    fn respond(&mut self, request: Request) {
        // An editor that asks all the time still gets its diagnostics, and in a known order.
        self.publish_pending();
        let response = match self.answer(&request) {
            Ok(result) => Response::new_ok(request.id, result),
            Err((code, message)) => Response::new_err(request.id, code as i32, message),
        };
        self.send(response);
    }

    fn answer(&mut self, request: &Request) -> Answer {
        type Place = TextDocumentPositionParams;
        match request.method.as_str() {
            _ if self.shut_down => {
                Err((ErrorCode::InvalidRequest, "the server is shut down".into()))
            }
            Shutdown::METHOD => {
                self.shut_down = true;
                self.documents.clear();
                Ok(Value::Null)
            }
            Completion::METHOD => {
                self.ask(request, |document, at: Place| answers::completions(document, at.position))
            }
            HoverRequest::METHOD => {
                self.ask(request, |document, at: Place| answers::hover(document, at.position))
            }
            GotoDefinition::METHOD => {
                self.ask(request, |document, at: Place| answers::definition(document, at.position))
            }
            DocumentSymbolRequest::METHOD => {
                self.ask(request, |document, _: Value| answers::symbols(document))
            }
            Formatting::METHOD => {
                self.ask(request, |document, _: Value| answers::formatting(document))
            }
            CodeActionRequest::METHOD => self.ask(request, diagnostics::quick_fixes),
            other => Err((ErrorCode::MethodNotFound, format!("{other} is not supported"))),
        }
    }

    /// Answers a request about one document; with null, if that is not open.
    fn ask<Parameters: DeserializeOwned, Reply: Serialize>(
        &self,
        request: &Request,
        reply: impl FnOnce(&Document, Parameters) -> Reply,
    ) -> Answer {
        let parameters = from_value(request.params.clone())
            .map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        let uri = request.params["textDocument"]["uri"].as_str().unwrap_or_default();
        Ok(json!(self.documents.get(uri).map(|document| reply(document, parameters))))
    }
}
