//! `--new`: writes a first test for a script, from what the script reads and writes.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::SUFFIX;
use super::codes::{BAD_TEST, cannot};
use crate::diagnostic::{Diagnostic, Result, SourceMap};
use crate::environment::Environment;
use crate::language::{self, Compiled, Language, Mode};
use crate::plan::{Work, simulate};
use crate::record::{folder_of, is_windows_path};
use crate::sql::catalog::TableName;

/// Writes it beside the script, and returns its path. `--update` then fills in its fixtures.
pub fn write_first_test(
    sources: &mut SourceMap,
    script: &Path,
    environment: &Environment,
) -> Result<PathBuf> {
    let source = language::read(sources, script)?;
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    let stem = script.file_stem().unwrap_or_default().to_string_lossy();
    let word = format!("'./{}'", name.replace('\'', r"'\''"));
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || "._".contains(it));
    let word = if is_plain { name.to_string() } else { word };
    let text = sources.text(source);
    let interpreter = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
    let is_wrapper = Language::of_found(Path::new("any.sql"), text).is_none()
        || script.extension().is_some_and(|it| it == "sh");

    let mut draft = Draft::default();
    let command = match interpreter {
        Some(interpreter) => format!("{} {word}", interpreter.trim()),
        None if is_wrapper => format!("sh {word}"),
        None => {
            let mut compiled = language::compile(sources, source, &language::Options::default());
            // Lint's reading gets past undefined variables, but knows fewer of the files.
            if compiled.runnable().is_err() {
                let options = language::Options { mode: Mode::Lint, ..Default::default() };
                compiled = language::compile(sources, source, &options);
            }
            draft = Draft::of(&compiled, environment);
            format!("pintail run {word}")
        }
    };
    let path = script.with_file_name(format!("{stem}{SUFFIX}"));
    if path.exists() {
        return Err(Diagnostic::error(&BAD_TEST, format!("{} exists already", path.display()))
            .help("rename it, or copy it for a second test"));
    }
    let now = environment.now().strftime("%Y-%m-%d 06:00:00").to_string();
    let failed = |error| cannot(format_args!("write {}", path.display()), &error);
    let text = draft.text(&stem, &command, &now, folder_of(script));
    File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())).map_err(failed)?;
    for table in &draft.error_tables {
        // An empty fixture also allows for no table, which is what a clean load leaves.
        let empty = script.with_file_name(fixture(&stem, table));
        File::options().append(true).create(true).open(empty).map_err(failed)?;
    }
    Ok(path)
}

/// What a script needs and leaves.
#[derive(Default)]
struct Draft {
    variables: BTreeSet<String>,
    /// The tables that it uses and does not create.
    needed: IndexSet<TableName>,
    written: IndexSet<TableName>,
    error_tables: IndexSet<TableName>,
    files_read: IndexSet<PathBuf>,
    files_written: IndexSet<PathBuf>,
}

impl Draft {
    fn of(compiled: &Compiled, environment: &Environment) -> Self {
        let (job, mut draft) = (&compiled.job, Self::default());
        let uses = compiled.tpt.script.variable_uses.iter();
        draft.variables.extend(uses.filter(|it| it.definition.is_none()).map(|it| it.name.clone()));
        let simulation = simulate(job, None, &environment.session_state(), &mut |_| {});
        let mut created = IndexSet::new();
        for (step, effects) in job.steps.iter().zip(simulation.effects) {
            created.extend(effects.created);
            let used = effects.read.iter().chain(&effects.written);
            draft.needed.extend(used.filter(|name| !created.contains(*name)).cloned());
            draft.written.retain(|name| !effects.dropped.contains(name));
            draft.error_tables.retain(|name| !effects.dropped.contains(name));
            draft.written.extend(effects.written.into_iter().filter(|name| !name.is_volatile()));
            draft.files_read.extend(effects.files_read);
            draft.files_written.extend(effects.files_written);
            let Work::Transfer(flow) = &step.work else { continue };
            // A file of bad records is written only if there are some.
            for path in flow.producers.iter().filter_map(|producer| producer.error_file()) {
                draft.files_written.shift_remove(&path);
            }
            let helpers =
                flow.receivers.iter().filter_map(|it| it.load()).flat_map(|it| it.helper_tables());
            let errors = helpers.filter(|(role, _)| role.starts_with("error"));
            draft.error_tables.extend(errors.map(|(_, table)| table.name.clone()));
        }
        // A name that holds a placeholder stands for an undefined variable.
        for tables in [&mut draft.needed, &mut draft.written, &mut draft.error_tables] {
            tables.retain(|name| !crate::sql::holds_placeholder(&name.to_string()));
        }
        draft
    }

    /// `folder` is the script's, from the working folder.
    fn text(&self, stem: &str, command: &str, now: &str, folder: &Path) -> String {
        let mut text =
            "# The commands run here, in a throwaway copy of `root`.\nroot = \".\"\n".to_owned();
        text += &format!("now = {}\n", string(now));
        if !self.needed.is_empty() {
            let names: Vec<_> = self.needed.iter().map(|name| string(&name.to_string())).collect();
            text += &format!("# These tables must exist first: {}.\n", names.join(", "));
        }
        text += "# setup = [\"pintail sql -f tables.sql\"]\n";
        text += &format!("run = [{}]\nstatus = 0\n", string(command));
        let mut section = |name: &str, example: &str, lines: Vec<String>| {
            let lines = if lines.is_empty() { format!("# {example}") } else { lines.join("\n") };
            text += &format!("\n[{name}]\n{lines}\n");
        };
        let pair = |key: &str, value: &str| format!("{} = {}", string(key), string(value));
        let paths = self.files_read.iter().chain(&self.files_written);
        let folders: IndexSet<_> = paths.filter_map(|path| foreign_folder(path, folder)).collect();
        section("map", "\"/etl/inbox\" = \".\"", folders.iter().map(|it| pair(it, ".")).collect());
        let unset = self.variables.iter().map(|name| format!("# {name} = \"\""));
        section("variables", "File = \"in.txt\"", unset.collect());
        section("given", "orders = \"before.csv\"", Vec::new());
        let tables = self.written.union(&self.error_tables);
        let tables = tables.map(|table| pair(&table.to_string(), &fixture(stem, table)));
        section("expect", "orders = \"after.csv\"", tables.collect());
        let files = self.files_written.iter().map(|path| {
            let path = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
            let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
            pair(&path, &format!("{stem}.{name}.expected"))
        });
        section("files", "\"out.txt\" = \"out.expected\"", files.collect());
        text
    }
}

/// The folder of a path that would not be found from the script's own, which is `own`.
fn foreign_folder(path: &Path, own: &Path) -> Option<String> {
    let [path, own] = [path, own].map(|it| it.strip_prefix(".").unwrap_or(it));
    let text = path.to_str()?;
    if path.starts_with(own) && own != Path::new("") {
        return own.to_str().map(Into::into);
    }
    let (folder, _) = text.rsplit_once(['/', '\\'])?;
    let is_foreign = path.is_absolute() || is_windows_path(text) || path.starts_with("..");
    (is_foreign && !folder.is_empty()).then(|| folder.into())
}

fn fixture(stem: &str, table: &TableName) -> String {
    format!("{stem}.{}.csv", table.to_string().replace(['/', '\\'], "_"))
}

/// TOML's strings are written as JSON's are.
fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
