//! What a job needs under a scheduler: its history, gates, and the repair of its rejects.

mod gates;
mod history;
mod repair;

use serde_json::Value;

use crate::site::Site;

/// What a command prints under `--format json`.
#[track_caller]
pub fn json(site: &Site, arguments: &[&str]) -> Value {
    let ran = site.pintail(&[arguments, &["--format", "json"]].concat()).exits(0);
    serde_json::from_str(&ran.stdout).unwrap()
}
