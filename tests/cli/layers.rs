//! The shape of the source: imports point one way, and only the environment looks at the process.

use std::fs;

use regex::Regex;

use crate::site::PROJECT;

/// A folder imports only from those in earlier rows. `cli` is in the binary's crate, so the
/// compiler holds it to what `lib.rs` exports.
const LAYERS: &[&[&str]] = &[
    &["diagnostic"],
    &["value"],
    &["record", "sql"],
    &["environment"],
    &["plan"],
    &["language"],
    &["storage"],
    &["engine"],
    &["tools"],
    &["cli"],
];

/// Each file in a folder of `src`, by its path from there, without its tests and comments.
fn files() -> impl Iterator<Item = (String, String)> {
    glob::glob(&format!("{PROJECT}/src/*/**/*.rs")).unwrap().filter_map(|path| {
        let path = path.unwrap();
        let name = path.strip_prefix(format!("{PROJECT}/src")).unwrap();
        let name = name.to_str().unwrap().replace('\\', "/");
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("mod tests {").next().unwrap().lines();
        let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        (!name.contains("/tests")).then(|| (name, code.join("\n")))
    })
}

fn layer(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|folders| folders.contains(&folder))
}

#[test]
fn imports_point_one_way() {
    let import = Regex::new(r"\bcrate::(\{|\w+)").unwrap();
    let mut faults = Vec::new();
    for (name, code) in files() {
        let folder = name.split('/').next().unwrap();
        let own = layer(folder).unwrap_or_else(|| panic!("{folder} has no layer"));
        for found in import.captures_iter(&code) {
            let is_allowed =
                &found[1] == folder || layer(&found[1]).is_some_and(|other| other < own);
            faults.extend((!is_allowed).then(|| format!("{name}: {}", &found[0])));
        }
    }
    assert_eq!(faults, [""; 0]);
}

/// Asserts that `pattern` is found only in the files whose paths start with one of `homes`.
#[track_caller]
fn only_in(homes: &[&str], pattern: &str) {
    let pattern = Regex::new(pattern).unwrap();
    let strays = files().filter(|(name, code)| {
        pattern.is_match(code) && !homes.iter().any(|home| name.starts_with(home))
    });
    assert_eq!(strays.map(|(name, _)| name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn only_the_environment_reads_the_wall_clock_and_the_variables() {
    // A job's state records when it was really written, and a lake goes by the true age of things.
    only_in(
        &["environment/", "storage/state/", "storage/lake/"],
        r"(ZonedDateTime|Timestamp|SystemTime)::now\b",
    );
    only_in(&["environment/", "engine/knobs.rs"], r#"env::var(_os)?\((?:[^"]|"PINTAIL_[^U])"#);
}

#[test]
fn only_a_session_opens_the_database() {
    only_in(&["engine/session/", "storage/"], r"Database::open|ThrowawayCopy");
}
