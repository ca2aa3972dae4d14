//! One rule a file: its explanation, its check, and tests for a hit and a near miss.
//!
//! To add one, write its file and name it in both lists below.

mod attribute_type;
mod crossed_fields;
mod ddl_not_last;
mod delete_task_by_key;
mod error_column_clash;
mod error_limit_per_instance;
mod extended_protocol;
mod file_name_case;
mod function_in_select;
mod header_in_later_files;
mod incomplete_logon;
mod kept_error_table;
mod leftover_error_table;
mod line_comment;
mod literal_password;
mod load_after_load;
mod load_expression;
mod merge_under_update;
mod misplaced_serialize;
mod missing_serialize;
mod month_for_minute;
mod named_consumer_schema;
mod null_comparison;
mod option_order;
mod or_in_where;
mod partial_primary_index;
mod primary_index_updated;
mod query_type_mismatch;
mod quotes_ignored;
mod reads_other_rows;
mod repeated_attribute;
mod reserved_word;
mod reused_error_table;
mod schema_from_new_table;
pub(super) mod shared_log_table;
mod target_mismatch;
mod too_many_clauses;
mod too_many_targets;
mod typed_delimited_column;
mod undeclared_column;
mod undeclared_override;
mod unguarded_drop;
mod unkeyed_change;
mod unloadable_table;
mod unused_operator;
mod unused_schema;
pub(super) mod unused_variable;
mod upsert_key_mismatch;
mod used_before_defined;
mod useless_mark;
mod variable_in_string;
mod wildcard_insert_off;
mod windows_path;
mod wrong_delimiter;
mod zero_error_limit;

use super::subject::{Loading, Reading, StepView, Subject, loads};
use crate::diagnostic::{Code, Diagnostic};
use crate::language::tpt::operator::OperatorType;
use crate::plan::{LoadView, Work};
use crate::sql::Difference;

pub(super) static RULES: &[&LintRule] = &[
    &attribute_type::RULE,
    &crossed_fields::RULE,
    &ddl_not_last::RULE,
    &delete_task_by_key::RULE,
    &error_column_clash::RULE,
    &error_limit_per_instance::RULE,
    &extended_protocol::RULE,
    &file_name_case::RULE,
    &function_in_select::RULE,
    &header_in_later_files::RULE,
    &incomplete_logon::RULE,
    &kept_error_table::RULE,
    &leftover_error_table::RULE,
    &line_comment::RULE,
    &literal_password::RULE,
    &load_after_load::RULE,
    &load_expression::RULE,
    &merge_under_update::RULE,
    &misplaced_serialize::RULE,
    &missing_serialize::RULE,
    &month_for_minute::RULE,
    &named_consumer_schema::RULE,
    &null_comparison::RULE,
    &option_order::RULE,
    &or_in_where::RULE,
    &partial_primary_index::RULE,
    &primary_index_updated::RULE,
    &query_type_mismatch::RULE,
    &quotes_ignored::RULE,
    &reads_other_rows::RULE,
    &repeated_attribute::RULE,
    &reserved_word::RULE,
    &reused_error_table::RULE,
    &schema_from_new_table::RULE,
    &shared_log_table::RULE,
    &target_mismatch::RULE,
    &too_many_clauses::RULE,
    &too_many_targets::RULE,
    &typed_delimited_column::RULE,
    &undeclared_column::RULE,
    &undeclared_override::RULE,
    &unguarded_drop::RULE,
    &unkeyed_change::RULE,
    &unloadable_table::RULE,
    &unused_operator::RULE,
    &unused_schema::RULE,
    &unused_variable::RULE,
    &upsert_key_mismatch::RULE,
    &used_before_defined::RULE,
    &useless_mark::RULE,
    &variable_in_string::RULE,
    &wildcard_insert_off::RULE,
    &windows_path::RULE,
    &wrong_delimiter::RULE,
    &zero_error_limit::RULE,
];

type Findings = Vec<Diagnostic>;

pub(super) struct LintRule {
    pub code: Code,
    check: Check,
}

/// What a rule is called on.
enum Check {
    Script(fn(&Subject, &mut Findings)),
    Step(fn(&StepView, &mut Findings)),
    Reader(fn(&Reading, &mut Findings)),
    Load(fn(&Loading, &mut Findings)),
    /// A run finds it too, so it is checked in `plan`.
    Difference(Difference),
    /// The batch calls it, once it has seen every script.
    AcrossScripts,
}

/// Declares `RULE`. The doc comment is what `pintail explain` prints.
macro_rules! rule {
    ($(#[doc = $line:literal])+ $name:literal, $($check:tt)+) => {
        pub(super) static RULE: super::LintRule = super::LintRule {
            code: $crate::diagnostic::Code { name: $name, explanation: concat!($($line, "\n"),+) },
            check: super::Check::$($check)+,
        };
    };
}
use rule;

impl LintRule {
    fn warning(&'static self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(&self.code, message)
    }
}

/// By name.
pub fn rule_codes() -> impl Iterator<Item = &'static Code> {
    RULES.iter().map(|rule| &rule.code)
}

pub(super) fn check_script(
    rules: &[&'static LintRule],
    subject: &Subject,
    findings: &mut Findings,
) {
    for rule in rules {
        if let Check::Script(check) = rule.check {
            check(subject, findings);
        }
    }
}

pub(super) fn check_step(rules: &[&'static LintRule], view: &StepView, findings: &mut Findings) {
    let StepView { subject, step, catalog, .. } = *view;
    let (mut readings, mut loadings) = (Vec::new(), Vec::new());
    if let Work::Transfer(flow) = &step.work {
        readings.extend(flow.producers.iter().filter_map(|producer| {
            let operator = subject.operator(&producer.operator)?;
            let reading = Reading { subject, producer, attributes: &operator.attributes };
            (operator.kind() == OperatorType::Reader).then_some(reading)
        }));
        let of_tpt = subject.loads(step).map(|(operator, load)| (Some(operator), load));
        let tasks = flow.receivers.iter().filter_map(|it| it.load()).filter(|it| it.task.is_some());
        loadings.extend(of_tpt.chain(tasks.map(|load| (None, load))).map(|(operator, load)| {
            Loading { subject, operator, view: LoadView { load, catalog }, complete: flow.complete }
        }));
    }
    for &rule in rules {
        match rule.check {
            Check::Step(check) => check(view, findings),
            Check::Reader(check) => readings.iter().for_each(|reading| check(reading, findings)),
            Check::Load(check) => loadings.iter().for_each(|loading| check(loading, findings)),
            Check::Difference(own) => {
                for (_, load) in loads(step) {
                    let found = LoadView { load, catalog }.differences(|it| it == own).into_iter();
                    findings.extend(found.map(|it| Diagnostic { code: &rule.code, ..it }));
                }
            }
            Check::Script(_) | Check::AcrossScripts => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::rule_codes;

    #[test]
    fn the_manual_describes_every_rule() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/lint.md");
        let page = std::fs::read_to_string(path).unwrap();
        let mut expected = page[..page.find("-->\n").unwrap() + 4].to_owned();
        for code in rule_codes() {
            let lines: Vec<_> = code.explanation.lines().map(str::trim).collect();
            expected += &format!("\n### {}\n\n{}\n", code.name, lines.join("\n"));
        }
        if std::env::var_os("PINTAIL_UPDATE_DOCS").is_some() {
            return std::fs::write(path, expected).unwrap();
        }
        assert!(
            page == expected,
            "docs/lint.md is stale; run this test with PINTAIL_UPDATE_DOCS=1"
        );
    }
}
