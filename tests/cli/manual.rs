//! Runs the `console` blocks of the README and the guides, and compares what they print.
//!
//! Each page gets a folder with a copy of `examples/`. In a block, a line that starts with `$ ` is
//! a command, and `...` stands for any lines. A command must succeed, unless `echo $?` follows it.
//! With `PINTAIL_UPDATE_DOCS=1`, each output that has no `...` is rewritten instead.

use std::path::Path;
use std::{env, fs};

use regex::Regex;

use crate::site::{BINARY, PROJECT, Ran, Site};

#[test]
fn readme() {
    check("README.md");
}

#[test]
fn commands() {
    check("docs/commands.md");
}

#[test]
fn examples() {
    check("examples/README.md");
}

#[test]
fn operating() {
    check("docs/operating.md");
}

#[test]
fn utilities() {
    check("docs/utilities.md");
}

#[test]
fn guide_to_testing_in_ci() {
    check("docs/guides/ci.md");
}

#[test]
fn guide_to_leaving_teradata() {
    check("docs/guides/leaving-teradata.md");
}

#[test]
fn guide_to_change_feeds() {
    check("docs/guides/change-feed.md");
}

#[test]
fn every_link_leads_to_a_file() {
    let link = Regex::new(r"\]\(([^):#]+)(#[^)]*)?\)").unwrap();
    let pages = ["*.md", "docs/**/*.md", "examples/*.md"].map(|pages| format!("{PROJECT}/{pages}"));
    for page in pages.iter().flat_map(|pages| glob::glob(pages).unwrap()).map(Result::unwrap) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            assert!(page.with_file_name(&found[1]).exists(), "{}: {}", page.display(), &found[1]);
        }
    }
}

fn check(page: &str) {
    let path = Path::new(PROJECT).join(page);
    let text = fs::read_to_string(&path).unwrap();
    let updating = env::var_os("PINTAIL_UPDATE_DOCS").is_some();
    let site = Site::with_examples();
    let mut lines = text.lines().peekable();
    let (mut rewritten, mut in_block, mut status) = (String::new(), false, None);
    while let Some(line) = lines.next() {
        rewritten += &format!("{line}\n");
        in_block = line == "```console" || (in_block && line != "```");
        let Some(command) = line.strip_prefix("$ ").filter(|_| in_block) else { continue };
        let mut command = command.to_owned();
        while command.ends_with('\\') {
            let more = lines.next().unwrap();
            rewritten += &format!("{more}\n");
            command += &format!("\n{more}");
        }
        let is_output = |line: &&str| !line.starts_with("$ ") && *line != "```";
        let shown = std::iter::from_fn(|| lines.next_if(is_output));
        let shown: String = shown.flat_map(|line| [line, "\n"]).collect();

        let ran = shell(&site, &command, status.unwrap_or(0));
        status = ran.status;
        assert!(
            status == Some(0) || lines.peek() == Some(&"$ echo $?"),
            "{command}\n{}",
            ran.stdout
        );
        let printed =
            ran.stdout.trim_end().lines().flat_map(|line| [line, "\n"]).collect::<String>();
        if matches(&shown, &printed) {
            rewritten += &shown;
        } else {
            let can_update = updating && !shown.lines().any(is_gap);
            assert!(can_update, "{page}: `{command}` prints\n{printed}\nand not\n{shown}");
            rewritten += &printed;
        }
    }
    assert!(status.is_some(), "{page} shows no command");
    if updating {
        fs::write(path, rewritten).unwrap();
    }
}

fn shell(site: &Site, command: &str, last_status: i32) -> Ran {
    let folder = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{folder}:{}", env::var("PATH").unwrap());
    let script = format!("exec 2>&1; (exit {last_status}); {command}");
    Ran::of(site.program("sh").args(["-c", &script]).env("PATH", path))
}

fn is_gap(line: &str) -> bool {
    line.trim() == "..."
}

fn matches(shown: &str, printed: &str) -> bool {
    let pattern = |line: &str| match is_gap(line) {
        true => "(?:.*\n)*".to_owned(),
        false => regex::escape(line) + "\n",
    };
    let pattern: String = crate::site::without_times(shown).lines().map(pattern).collect();
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&crate::site::without_times(printed))
}
