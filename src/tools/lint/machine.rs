//! Reports for programs: JSON, and SARIF 2.1.0.
//!
//! Lines and columns count from 1, columns in characters. An end is just past the last character.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Linted, Survey, Totals};
use crate::diagnostic::{Code, Diagnostic, Fix, Label, SourceId, SourceMap, Span};

pub fn json(reports: &[Linted], notices: &[Diagnostic], passed_over: &[String]) -> Value {
    let mut diagnostics = Vec::new();
    for report in reports {
        let mut places = Places::new(&report.sources);
        for diagnostic in &report.diagnostics {
            diagnostics.push(json_diagnostic(Some(&report.name), diagnostic, &mut places));
        }
    }
    let nothing = SourceMap::default();
    diagnostics
        .extend(notices.iter().map(|it| json_diagnostic(None, it, &mut Places::new(&nothing))));
    let script = |Linted { name, line, readiness, fixed, .. }: &Linted| {
        json!({
            "file": name,
            "line": line,
            "can_run": readiness.can_run(),
            "errors": readiness.errors,
            "unsupported": readiness.unsupported,
            "partly_unknown": readiness.partly_unknown,
            "fixed": fixed,
        })
    };
    json!({
        "version": 1,
        "diagnostics": diagnostics,
        "scripts": reports.iter().map(script).collect::<Vec<_>>(),
        "passed_over": passed_over,
        "summary": Totals::of(reports),
        "readiness": Survey::of(reports),
    })
}

fn json_diagnostic(script: Option<&str>, diagnostic: &Diagnostic, places: &mut Places) -> Value {
    let mut marked = |span: Span, text: &str| {
        let Place { file, start, end } = places.of(span);
        json!({
            "file": file, "text": text,
            "line": start.0, "column": start.1, "end_line": end.0, "end_column": end.1,
        })
    };
    let labels: Vec<_> = diagnostic.labels.iter().map(|it| marked(it.span, &it.text)).collect();
    let fix = diagnostic.fix.as_ref().map(|fix| {
        let edits: Vec<_> = fix.edits.iter().map(|(span, text)| marked(*span, text)).collect();
        json!({ "title": fix.title, "safe": fix.safe, "edits": edits })
    });
    let primary = labels.first().unwrap_or(&Value::Null);
    json!({
        "script": script,
        "file": primary["file"].as_str().or(script),
        "line": primary["line"],
        "column": primary["column"],
        "severity": diagnostic.severity,
        "code": diagnostic.code.name,
        "database_code": diagnostic.database_code,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "labels": labels,
        "fix": fix,
    })
}

pub fn sarif(reports: &[Linted], notices: &[Diagnostic]) -> Value {
    let mut codes = IndexMap::new();
    let mut results = Vec::new();
    for report in reports {
        let mut places = Places::new(&report.sources);
        for diagnostic in &report.diagnostics {
            let (index, _) = codes.insert_full(diagnostic.code.name, diagnostic.code);
            results.push(sarif_result(&report.name, diagnostic, index, &mut places));
        }
    }
    let rule = |code: &Code| {
        json!({
            "id": code.name,
            "shortDescription": message(&code.summary()),
            "fullDescription": message(&code.summary()),
            "help": { "text": literal(&code.text()), "markdown": literal(&code.text()) },
        })
    };
    let notification =
        |it: &Diagnostic| json!({ "level": it.severity, "message": message(&it.message) });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "pintail",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.into_values().map(rule).collect::<Vec<_>>(),
            } },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notices.iter().map(notification).collect::<Vec<_>>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": { "readiness": Survey::of(reports) },
        }],
    })
}

fn sarif_result(script: &str, diagnostic: &Diagnostic, rule: usize, places: &mut Places) -> Value {
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let top = json!({ "artifactLocation": artifact(script), "region": { "startLine": 1 } });
    let mut result = json!({
        "ruleId": diagnostic.code.name,
        "ruleIndex": rule,
        "level": diagnostic.severity,
        "message": message(&(diagnostic.message.clone() + &help)),
        "locations": [{ "physicalLocation": top }],
    });
    // A code host can show no place in an argument, such as `-u`.
    let sources = places.sources;
    let is_in_file = |span: Span| {
        let name = sources.name(span.source);
        name == script || Path::new(name).is_file()
    };
    let location = |(id, label): (usize, &Label)| {
        let place = places.of(label.span);
        let physical =
            json!({ "artifactLocation": artifact(place.file), "region": place.region() });
        let text = if label.text.is_empty() { "here" } else { &label.text };
        json!({ "id": id, "physicalLocation": physical, "message": message(text) })
    };
    let labels = diagnostic.labels.iter().filter(|label| is_in_file(label.span));
    let locations: Vec<_> = labels.enumerate().map(location).collect();
    if let Some((primary, related)) = locations.split_first() {
        result["locations"] = json!([primary]);
        result["relatedLocations"] = json!(related);
    }
    if let Some(fix) = &diagnostic.fix
        && fix.edits.iter().all(|(span, _)| is_in_file(*span))
    {
        result["fixes"] = json!([sarif_fix(fix, places)]);
    }
    result
}

fn message(text: &str) -> Value {
    json!({ "text": literal(text) })
}

/// In SARIF's texts `{0}` is a placeholder and `[a](b)` is a link, and a script may hold either.
fn literal(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    match text.contains("](") {
        true => text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]"),
        false => text,
    }
}

fn sarif_fix(fix: &Fix, places: &mut Places) -> Value {
    let mut by_file: IndexMap<&str, Vec<Value>> = IndexMap::new();
    for (span, text) in &fix.edits {
        let place = places.of(*span);
        let edit = json!({ "deletedRegion": place.region(), "insertedContent": { "text": text } });
        by_file.entry(place.file).or_default().push(edit);
    }
    let change =
        |(file, edits)| json!({ "artifactLocation": artifact(file), "replacements": edits });
    let changes: Vec<_> = by_file.into_iter().map(change).collect();
    json!({ "description": message(&fix.title), "artifactChanges": changes })
}

/// A relative path stays relative, which is how code hosts match it to a file of the repository.
fn artifact(path: &str) -> Value {
    let mut uri = String::new();
    let absolute = Path::new(path).is_absolute();
    if absolute {
        uri += if path.starts_with('/') { "file://" } else { "file:///" };
    }
    for byte in path.replace(std::path::MAIN_SEPARATOR, "/").bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) || absolute && byte == b':' {
            uri.push(byte.into());
        } else {
            // Writing to a string cannot fail.
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    json!({ "uri": uri })
}

struct Place<'a> {
    file: &'a str,
    start: (usize, usize),
    end: (usize, usize),
}

impl Place<'_> {
    fn region(&self) -> Value {
        let Self { start, end, .. } = self;
        json!({
            "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1,
        })
    }
}

/// Turns spans into lines and columns, indexing each source once.
struct Places<'a> {
    sources: &'a SourceMap,
    line_starts: HashMap<SourceId, Vec<usize>>,
}

impl<'a> Places<'a> {
    fn new(sources: &'a SourceMap) -> Self {
        Self { sources, line_starts: HashMap::new() }
    }

    fn of(&mut self, span: Span) -> Place<'a> {
        let text = self.sources.text(span.source);
        let starts = self.line_starts.entry(span.source).or_insert_with(|| {
            let ends = text.match_indices(['\n', '\r']).map(|(end, _)| end);
            let ends = ends.filter(|end| !text[*end..].starts_with("\r\n"));
            [0].into_iter().chain(ends.map(|end| end + 1)).collect()
        });
        let position = |offset: usize| {
            let line = starts.partition_point(|start| *start <= offset);
            (line, text.get(starts[line - 1]..offset).unwrap_or_default().chars().count() + 1)
        };
        let file = self.sources.name(span.source);
        Place { file, start: position(span.start), end: position(span.end) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_after_any_line_end() {
        let mut sources = SourceMap::default();
        let source = sources.add("job", "a\r\nb\rö x\n");
        let place = Places::new(&sources).of(Span::new(source, 8..9));
        assert_eq!((place.start, place.end), ((3, 3), (3, 4)));
    }

    #[test]
    fn a_path_becomes_a_uri() {
        assert_eq!(artifact("jobs/día (1):2.tpt")["uri"], "jobs/d%C3%ADa%20%281%29%3A2.tpt");
    }
}
