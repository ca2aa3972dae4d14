//! Format 1 kept a definition as JSON in the comment of its table or view.

use std::sync::Arc;

use serde_json::Value;

use super::entry::{Entry, Kind};
use super::listing::Listing;
use super::mark;
use super::object::Object;
use super::read::LiveCatalog;
use super::write::{create_view, save_declaration};
use crate::diagnostic::Result;
use crate::sql::bind;
use crate::sql::catalog::Catalog;
use crate::storage::Database;

/// The comment of a table that has no other. A Pintail of format 1 looks nowhere else for a
/// version, and would otherwise write to the table without its rules.
pub const STAMP: &str = r#"{"pintail":2}"#;

/// Gives the object the definition and the user's comment that its comment holds, if it does.
pub fn read_comment(object: &mut Object) {
    let Some(comment) = object.comment.take_if(|it| it.starts_with(r#"{"pintail":"#)) else {
        return;
    };
    let parts: Value = serde_json::from_str(&comment).unwrap_or_default();
    let (kind, part) = if object.is_view { (Kind::View, "view") } else { (Kind::Table, "table") };
    let (id, name, json) = (mark::new_id(), object.name.clone(), parts[part].to_string());
    object.define(Arc::new(Entry {
        kind,
        id,
        name,
        created: None,
        altered: None,
        json,
        column_comments: Vec::new(),
    }));
    object.comment = parts["comment"].as_str().map(str::to_owned);
    object.unmarked = true;
}

/// Moves each such definition to an entry. One that cannot be read stays in its comment, and so
/// does a view whose tables are gone.
pub fn move_definitions(database: &Database) -> Result<()> {
    let catalog = LiveCatalog::new(database);
    let objects = Listing::with_views(database)?.those(|object| object.unmarked);
    for object in objects {
        if let Ok(Some(mut view)) = object.view() {
            if let Ok(query) = bind::fix_view(&object.name, &mut view, &catalog) {
                create_view(database, &object.name, &view, &query, None)?;
            }
        } else if object.declaration().is_ok()
            && let Some(declaration) = catalog.declaration(&object.name)?
        {
            save_declaration(database, &object, &declaration, None)?;
        }
    }
    Ok(())
}
