//! `pintail.toml`.

use std::fs;
use std::path::Path;

use toml::{Table, Value};

use super::codes::BAD_SETTING;
use super::parse::Given;
use super::{Form, SETTINGS, Setting, Settings};
use crate::diagnostic::{Diagnostic, Result, closest};

const NAME: &str = "pintail.toml";

/// Applies the file of the first of `folders` that has one.
pub(super) fn read<'a>(
    settings: &mut Settings,
    working: &Path,
    mut folders: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    let Some(folder) = folders.find(|folder| folder.join(NAME).exists()) else {
        return Ok(());
    };
    // Messages then show the short paths that the user wrote.
    let full = folder.join(NAME);
    let folder = if folder == working { Path::new("") } else { folder };
    let path = folder.join(NAME);
    for (key, value) in &table(&full, &path)? {
        let setting = SETTINGS.iter().find(|setting| setting.key == key);
        let setting = setting.ok_or_else(|| unknown_key(key, &path))?;
        let origin = format!("`{key}` in {}", path.display());
        let mut set = |key, value| {
            let text = text(value).ok_or_else(|| wrong_form(setting, &origin))?;
            setting.set(settings, Given { text: &text, key, folder }, &origin)
        };
        match value {
            Value::Table(pairs) if setting.form == Form::Pairs => {
                pairs.iter().try_for_each(|(from, to)| set(Some(from.as_str()), to))?;
            }
            _ => set(None, value)?,
        }
    }
    Ok(())
}

/// Messages call the file `path`.
fn table(full: &Path, path: &Path) -> Result<Table> {
    let text = fs::read_to_string(full).map_err(|error| {
        Diagnostic::error(&BAD_SETTING, format!("cannot read {}: {error}", path.display()))
            .help("it must be a readable file, saved as UTF-8")
    })?;
    text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        let message = format!("{}, line {line}: {}", path.display(), error.message());
        Diagnostic::error(&BAD_SETTING, message)
            .help("write `key = 'text'`; only single quotes keep a backslash as it is")
    })
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Boolean(switch) => Some(switch.to_string()),
        Value::Datetime(moment) => Some(moment.to_string()),
        Value::Array(_) | Value::Table(_) => None,
    }
}

fn unknown_key(key: &str, path: &Path) -> Diagnostic {
    let keys = || SETTINGS.iter().map(|setting| setting.key);
    let help = match closest(key, keys()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the settings are {}", keys().collect::<Vec<_>>().join(", ")),
    };
    Diagnostic::error(&BAD_SETTING, format!("{} has an unknown key, `{key}`", path.display()))
        .help(help)
}

fn wrong_form(setting: &Setting, origin: &str) -> Diagnostic {
    let key = setting.key;
    Diagnostic::error(
        &BAD_SETTING,
        format!("{origin} holds a list or a table where a value belongs"),
    )
    .help(match setting.form {
        Form::Pairs => format!("under `[{key}]`, write a line `'FROM' = 'TO'` for each"),
        _ => format!("write `{key} = ` and one value"),
    })
}
