//! The style, and what formatting must never change.

use std::fs;

use regex::Regex;

use super::UNTIDY;
use crate::site::{PROJECT, Site};

/// Formats all of `scripts` in one run, and checks what must hold for any script.
#[track_caller]
fn formatted(site: &Site, scripts: &[String]) -> Vec<String> {
    let names: Vec<String> = (0..scripts.len()).map(|index| format!("{index}.tpt")).collect();
    names.iter().zip(scripts).for_each(|(name, script)| _ = site.write(name, script));
    let arguments: Vec<&str> = names.iter().map(String::as_str).collect();
    site.pintail(&[&["fmt"], &arguments[..]].concat()).exits(0);
    let once: Vec<String> = names.iter().map(|name| site.read(name)).collect();
    site.pintail(&[&["fmt"], &arguments[..]].concat()).exits(0);
    for ((name, script), once) in names.iter().zip(scripts).zip(&once) {
        assert!(site.read(name) == *once, "formatting twice differs:\n{once}\n{}", site.read(name));
        assert_eq!(contents(once), contents(script), "{once}");
    }
    once
}

#[track_caller]
fn tidy(script: &str) -> String {
    formatted(&Site::new(), &[script.into()]).remove(0)
}

/// A reading of tokens that owes nothing to the formatter's own.
fn tokens(script: &str) -> Vec<&str> {
    let token =
        r#"(?s)/\*.*?\*/|--[^\r\n]*|(?:'[^']*')+|"[^"]*"|[\w$#@][\w$#@/.-]*|-\d+|[<>=|]+|\S"#;
    Regex::new(token).unwrap().find_iter(script).map(|found| found.as_str()).collect()
}

/// The comments, and the rest with only the case of bare words ignored.
fn contents(script: &str) -> (Vec<String>, Vec<String>) {
    let is_comment = |token: &str| token.starts_with("/*") || token.starts_with("--");
    let spelling = |token: &str| match token.starts_with(['\'', '"', '@']) || is_comment(token) {
        true => token.to_owned(),
        false => token.to_ascii_uppercase(),
    };
    tokens(script).into_iter().map(spelling).partition(|token| is_comment(token))
}

fn scripts_in(folder: &str) -> Vec<String> {
    let paths = glob::glob(&format!("{PROJECT}/{folder}/**/*.tpt")).unwrap();
    paths.map(|path| fs::read_to_string(path.unwrap()).unwrap()).collect()
}

fn project_scripts() -> Vec<String> {
    ["examples", "tests", "benches", "src"].into_iter().flat_map(scripts_in).collect()
}

/// The same tokens with other blanks between them, and with comments if asked.
fn scrambled(script: &str, random: &mut fastrand::Rng, comments: bool) -> String {
    const BLANKS: &[&str] = &[" ", " ", " ", "\n", "\t", "\n\n\n  ", "\r\n"];
    const COMMENTS: &[&str] =
        &[" /* a */ ", " -- b's\n", "\n/* c */ ", "\n\n-- d\n\n", " /* e\n f */ ", " /* g */\n"];
    let mut text = String::new();
    for token in tokens(script) {
        text += token;
        text += if token.starts_with("--") { "\n" } else { random.choice(BLANKS).unwrap() };
        while comments && random.u8(..8) == 0 {
            text += random.choice(COMMENTS).unwrap();
        }
    }
    text
}

#[test]
fn the_style() {
    insta::assert_snapshot!(tidy(UNTIDY));
}

#[test]
fn the_examples_are_formatted() {
    Site::with_examples().pintail(&["fmt", "--check", "examples"]).exits(0);
}

#[test]
fn every_script_of_the_project_keeps_its_tokens_and_its_plan() {
    let site = Site::with_examples();
    let plan = |script: &String| {
        site.write("job.tpt", script);
        let ran = site.pintail(&["plan", "job.tpt", "--sql", "-v", "examples/load/site.vars"]);
        (ran.status, ran.stdout)
    };
    let mut random = fastrand::Rng::with_seed(0);
    let scripts = project_scripts();
    formatted(&site, &scripts);
    let scripts: Vec<_> = scripts.iter().map(|it| scrambled(it, &mut random, true)).collect();
    let mut planned = 0;
    for (before, after) in scripts.iter().zip(formatted(&site, &scripts)) {
        let expected = plan(before);
        planned += usize::from(expected.0 == Some(0));
        assert_eq!(plan(&after), expected, "{after}");
    }
    assert!(planned >= scripts_in("examples").len(), "only {planned} scripts have a plan");
}

#[test]
fn comments_may_stand_anywhere() {
    let mut random = fastrand::Rng::with_seed(1);
    let scripts = project_scripts().into_iter().chain(std::iter::repeat_n(UNTIDY.into(), 30));
    let scripts: Vec<_> = scripts.map(|script| scrambled(&script, &mut random, true)).collect();
    formatted(&Site::new(), &scripts);
}

#[test]
fn the_layout_of_the_input_matters_only_for_empty_lines() {
    let mut random = fastrand::Rng::with_seed(2);
    let plain = contents(UNTIDY).1.join(" ");
    let scripts: Vec<_> = (0..5).map(|_| scrambled(&plain, &mut random, false)).collect();
    let results = formatted(&Site::new(), &scripts);
    let lines =
        |text: &str| text.lines().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n");
    results.iter().for_each(|result| assert_eq!(lines(result), lines(&results[0])));
}

#[test]
fn includes_stay_and_need_not_exist() {
    let script = "define job j(include  'a.inc';INCLUDE @Dir||'/b.inc';\n\
                  define operator o type ddl attr(TraceLevel='all',\n   INCLUDE 'logon.inc';);\
                  @Steps);";
    let expected = "DEFINE JOB j (\n  include  'a.inc';\n  INCLUDE @Dir||'/b.inc';\n\n  \
                    define operator o type ddl attr(TraceLevel='all',\n   INCLUDE 'logon.inc';);\n\n  \
                    @Steps\n);\n";
    assert_eq!(tidy(script), expected);
}

#[test]
fn an_included_file_is_formatted_without_a_job_around_it() {
    let expected = "SET a = 1;\n\nDEFINE SCHEMA s (\n  k INT\n);\n";
    assert_eq!(tidy("set a=1;define schema s(k int);"), expected);
    assert_eq!(tidy(""), "");
    assert_eq!(tidy("\n/* only this */"), "/* only this */\n");
}

#[test]
fn long_text_is_folded_between_its_parts() {
    let parts: Vec<_> = (0..40).map(|index| format!("'part {index},'")).collect();
    let text = tidy(&format!("DEFINE JOB j (APPLY ({}) TO OPERATOR ($DDL););", parts.join("||")));
    assert!(text.lines().all(|line| line.len() <= 100) && text.lines().count() < 15, "{text}");
}

#[test]
fn a_failed_job_restarts_after_its_script_is_formatted() {
    let site = Site::new();
    let script = "define job j(step a(apply('CREATE TABLE t (k INT);')to operator($DDL););\
                  step b(apply('INSERT INTO u VALUES (1);')to operator($DDL);););";
    site.write("job.tpt", script).pintail(&["run", "job.tpt"]).exits(12);
    site.pintail(&["fmt", "job.tpt"]).exits(0);
    site.sql("CREATE TABLE u (k INT)");
    site.pintail(&["run", "job.tpt"]).exits(0);
    assert_eq!(site.rows("u"), ["1"]);
}
