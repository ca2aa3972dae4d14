//! Small scripts for the tests of rules.

use std::fmt;

use super::rules::LintRule;
use super::{Checked, Options, check, fix};

pub const KEYED: &str =
    "CREATE SET TABLE t (k INT NOT NULL, v VARCHAR(9)) UNIQUE PRIMARY INDEX (k)";
pub const INSERT: &str = "('INSERT INTO t VALUES (:k, :v);')";
pub const UPDATE: &str = "('UPDATE t SET v = :v WHERE k = :k;')";
pub const UPSERT: &str = "('UPDATE t SET v = :v WHERE k = :k;', 'INSERT INTO t VALUES (:k, :v);') \
                          INSERT FOR MISSING UPDATE ROWS";

/// A job that sends fields `k` and `v` to table `t`, and draws no warning until it is changed.
pub struct Sample(String);

impl Default for Sample {
    fn default() -> Self {
        Self::new("LOAD", INSERT)
    }
}

impl Sample {
    pub fn new(operator: &str, apply: &str) -> Self {
        let target =
            if matches!(operator, "LOAD" | "UPDATE") { "TargetTable" } else { "TraceLevel" };
        Self(format!(
            "DEFINE JOB j (
  DEFINE SCHEMA s (k VARCHAR(9), v VARCHAR(9));
  DEFINE OPERATOR reader TYPE DATACONNECTOR PRODUCER SCHEMA s
  ATTRIBUTES (Format = 'Delimited', FileName = 'in.txt');
  DEFINE OPERATOR loader TYPE {operator} SCHEMA *
  ATTRIBUTES ({target} = 't', PrivateLogName = 'log');
  STEP fill (
    APPLY {apply}
    TO OPERATOR (loader) SELECT * FROM OPERATOR (reader);
  );
);
"
        ))
    }

    #[track_caller]
    pub fn with(self, old: &str, new: &str) -> Self {
        assert!(self.0.contains(old), "no `{old}` in {}", self.0);
        Self(self.0.replacen(old, new, 1))
    }

    pub fn attributes(self, more: &str) -> Self {
        self.with("PrivateLogName", &format!("{more}, PrivateLogName"))
    }

    pub fn reader(self, more: &str) -> Self {
        self.with("'Delimited'", &format!("'Delimited', {more}"))
    }

    /// Adds definitions or steps before the step that loads.
    pub fn before(self, text: &str) -> Self {
        self.with("STEP fill", &format!("{text}\n  STEP fill"))
    }

    /// Adds a step that runs each of `statements` as a group.
    pub fn ddl(self, statements: &[&str]) -> Self {
        let groups: Vec<_> = statements.iter().map(|it| format!("('{it};')")).collect();
        let (number, groups) = (self.0.len(), groups.join(", "));
        self.before(&format!(
            "STEP ddl{number} (APPLY {groups} TO OPERATOR ($DDL ATTR (ErrorList = '3807')););"
        ))
    }

    pub fn table(self, create: &str) -> Self {
        self.ddl(&[create])
    }

    /// Has the reader read `content`, for as long as `folder` lasts.
    pub fn data(self, folder: &tempfile::TempDir, content: &str) -> Self {
        std::fs::write(folder.path().join("in.txt"), content).unwrap();
        self.reader(&format!("DirectoryPath = '{}'", folder.path().display()))
    }

    fn check(&self) -> Checked {
        check("job", &self.0, &Options::default(), None)
    }

    pub fn summary(&self) -> Vec<String> {
        let diagnostics = self.check().diagnostics.into_iter();
        diagnostics.map(|it| format!("{:?} {}", it.severity, it.code.name).to_lowercase()).collect()
    }

    /// What `rule` underlines. Nothing else may be an error, lest a rule pass by being skipped.
    #[track_caller]
    fn underlined(&self, rule: &LintRule) -> Vec<String> {
        let checked = self.check();
        let (own, others): (Vec<_>, Vec<_>) =
            checked.diagnostics.iter().partition(|diagnostic| diagnostic.code == &rule.code);
        assert!(others.iter().all(|other| !other.is_error()), "{others:#?}\n{self}");
        assert!(own.iter().all(|diagnostic| diagnostic.help.is_some()), "{own:#?}");
        own.iter().map(|diagnostic| self.0[diagnostic.labels[0].span.range()].into()).collect()
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl LintRule {
    /// Asserts that the rule underlines `text`, and nothing else.
    #[track_caller]
    pub fn flags(&self, sample: Sample, text: &str) {
        assert_eq!(sample.underlined(self), [text], "\n{sample}");
    }

    #[track_caller]
    pub fn passes(&self, sample: Sample) {
        assert_eq!(sample.underlined(self), [""; 0], "\n{sample}");
    }

    /// Asserts that the rule's fix gives `expected`, which passes, and whether it is `safe`.
    #[track_caller]
    pub fn fixes(&self, sample: Sample, expected: Sample, safe: bool) {
        let checked = sample.check();
        let own = checked.diagnostics.iter().find(|diagnostic| diagnostic.code == &self.code);
        let fix = own.and_then(|diagnostic| diagnostic.fix.as_ref()).expect("a fix");
        assert_eq!(
            (fix::edited(&sample.0, fix.edits.iter()), fix.safe),
            (expected.0.clone(), safe)
        );
        self.passes(expected);
    }
}

#[test]
fn the_samples_start_clean() {
    assert_eq!(Sample::default().summary(), [""; 0]);
    assert_eq!(Sample::new("UPDATE", UPSERT).table(KEYED).summary(), [""; 0]);
    assert_eq!(Sample::new("STREAM", UPDATE).summary(), [""; 0]);
}
