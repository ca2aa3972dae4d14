//! Results as JUnit XML, which CI services show.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::failure::{describe, headline};
use pintail::test::{Test, TestResult};

/// `outcomes` are those of the first tests. The others count as skipped.
pub fn report(tests: &[Test], outcomes: &[TestResult]) -> String {
    let failures = outcomes.iter().filter(|outcome| !outcome.has_passed()).count();
    let seconds: f64 = outcomes.iter().map(|outcome| outcome.elapsed.as_secs_f64()).sum();
    let (count, skipped) = (tests.len(), tests.len() - outcomes.len());
    let totals = format!(
        r#"name="pintail" tests="{count}" failures="{failures}" errors="0" skipped="{skipped}" time="{seconds:.3}""#
    );
    let cases = tests.iter().enumerate().map(|(number, test)| case(test, outcomes.get(number)));
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite {totals}>\n{}  </testsuite>\n</testsuites>\n",
        cases.collect::<String>()
    )
}

/// Whether `path` holds something other than XML, as when a forgotten value makes a test the file.
pub fn would_destroy(path: &Path) -> bool {
    let first = path.is_file().then(|| File::open(path).ok()).flatten().and_then(|mut file| {
        let mut first = [0];
        file.read_exact(&mut first).ok().map(|()| first[0])
    });
    first.is_some_and(|first| first != b'<')
}

/// Jenkins's schema refuses a `file` attribute here, though other readers take one.
fn case(test: &Test, outcome: Option<&TestResult>) -> String {
    let (folder, name) = test.name.rsplit_once('/').unwrap_or((".", &test.name));
    let body = match outcome.map(|outcome| (outcome, outcome.problems.first())) {
        None => "<skipped/>".to_owned(),
        Some((_, None)) => String::new(),
        Some((outcome, Some(first))) => {
            let message = attribute(&headline(outcome, first));
            let text = escaped(&describe(outcome));
            format!(r#"<failure message="{message}">{text}</failure>"#)
        }
    };
    let [folder, name] = [folder, name].map(attribute);
    let seconds = outcome.map_or(0.0, |outcome| outcome.elapsed.as_secs_f64());
    format!(
        "    <testcase classname=\"{folder}\" name=\"{name}\" time=\"{seconds:.3}\">{body}</testcase>\n"
    )
}

/// A parser would read a bare line end or tab as a blank.
fn attribute(text: &str) -> String {
    escaped(text).replace('\n', "&#10;").replace('\t', "&#9;")
}

fn escaped(text: &str) -> String {
    // XML has no way to write these.
    let is_barred =
        |it: char| it < ' ' && !matches!(it, '\n' | '\t') || matches!(it, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_barred, "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
