use super::{Findings, rule};
use crate::diagnostic::{Fix, Span};
use crate::language::tpt::script::ast::GroupOptionKind;
use crate::plan::statement::{Change, insert_of, written};
use crate::plan::{DmlGroup, Mark, MarkKind, Verb};
use crate::sql::catalog::TableKind;
use crate::tools::lint::subject::{Loading, Subject};

rule! {
    /// A MARK or IGNORE option cannot apply to its group.
    ///
    /// The operator is Load or Inserter, the group has no statement of that kind, a later option
    /// overrides it, or the table is MULTISET with no unique index and so takes duplicates. An
    /// option belongs only to the group just before it: in `'a', 'b' IGNORE ...` it does not reach
    /// `'a'`. `--fix` removes one that can be meant for nothing else, if its APPLY has no variable.
    "useless-mark", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let takes_options = loading.load.protocol.rules().changes_rows;
    for (group, options) in loading.groups().filter(|(_, options)| !options.is_empty()) {
        let Some(verbs) = verbs(group) else { continue };
        // What the options further on have not decided yet.
        let mut open: Vec<_> = group.marks.each().map(|(kind, verb, _)| (kind, verb)).into();
        open.retain(|(_, verb)| verbs.contains(verb));
        let possible = open.clone();
        for option in options.iter().rev() {
            let GroupOptionKind::Mark(mark) = option.kind else { continue };
            let (reason, removable) = if !takes_options {
                ("only Update and Stream have MARK and IGNORE", true)
            } else if !possible.iter().any(|case| covers(mark, case)) {
                (
                    "no statement of this group can cause this",
                    loading.complete && loading.load.groups.len() == 1,
                )
            } else if !open.iter().any(|case| covers(mark, case)) {
                ("a later option overrides this", true)
            } else if mark.kind == MarkKind::Duplicate && takes_duplicates(loading) {
                ("the table is MULTISET with no unique index, so duplicates are stored", false)
            } else {
                open.retain(|case| !covers(mark, case));
                continue;
            };
            let removable = removable && is_plainly_written(loading.subject, option.span);
            let edits = vec![(with_blanks_before(loading.subject, option.span), String::new())];
            findings.push(
                RULE.warning("this option has no effect")
                    .label(option.span, reason)
                    .help("remove it, or put it after the group that it is meant for")
                    .fix(Fix { title: "Remove the option".into(), edits, safe: removable }),
            );
        }
    }
}

/// A variable could give another statement or operator at run time, and a comment must stay.
fn is_plainly_written(subject: &Subject, option: Span) -> bool {
    let holds = |span: Span| span.source == option.source && span.range().contains(&option.start);
    let apply = subject.applies().find(|apply| holds(apply.span));
    apply.is_some_and(|apply| !subject.written(apply.span).contains('@'))
        && !subject.written(option).contains(['/', '-'])
}

fn covers(mark: Mark, (kind, verb): &(MarkKind, Verb)) -> bool {
    mark.kind == *kind && mark.verb.is_none_or(|named| named == *verb)
}

/// None if a statement, such as MERGE, may do anything.
fn verbs(group: &DmlGroup) -> Option<Vec<Verb>> {
    let has_else = written(group).any(|it| Change::of(it).is_some() && insert_of(it).is_some());
    group.statements.iter().map(|request| request.verb().filter(|_| !has_else)).collect()
}

fn takes_duplicates(loading: &Loading) -> bool {
    let [target] = &loading.load.targets[..] else { return false };
    loading.table(&target.table.name).is_some_and(|table| {
        let has_key = !table.unique_keys.is_empty() || !table.unique_expressions.is_empty();
        table.kind == TableKind::Multiset && !has_key
    })
}

/// Stops at a comment's line, whose end must stay.
fn with_blanks_before(subject: &Subject, span: Span) -> Span {
    let before = subject.written(Span { start: 0, end: span.start, ..span });
    let code = before.trim_end();
    let starts_line = before[code.len()..].contains(['\n', '\r']);
    let after_comment =
        starts_line && code.rsplit(['\n', '\r']).next().is_some_and(|line| line.contains("--"));
    if after_comment { span } else { Span { start: code.len(), ..span } }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{INSERT, KEYED, Sample, UPSERT};

    fn sample(group: &str, options: &str) -> Sample {
        Sample::new("UPDATE", &format!("{group}{options}"))
    }

    #[test]
    fn an_option_that_cannot_apply_is_removed() {
        RULE.fixes(sample(INSERT, "\n  IGNORE MISSING ROWS"), sample(INSERT, ""), true);
        RULE.flags(
            Sample::new("LOAD", &format!("{INSERT} MARK DUPLICATE ROWS")),
            "MARK DUPLICATE ROWS",
        );
        let overridden = " MARK DUPLICATE INSERT ROWS IGNORE DUPLICATE ROWS";
        RULE.flags(sample(INSERT, overridden), "MARK DUPLICATE INSERT ROWS");
    }

    #[test]
    fn removal_is_not_safe_beside_a_variable_or_with_a_comment() {
        let given =
            |option| sample("(@Q)", option).before("SET Q = 'INSERT INTO t VALUES (:k, :v);';");
        RULE.fixes(given(" IGNORE MISSING ROWS"), given(""), false);
        RULE.fixes(sample(INSERT, " IGNORE /* why */ MISSING ROWS"), sample(INSERT, ""), false);
    }

    #[test]
    fn a_multiset_table_has_no_duplicates_to_ignore() {
        let sample = || sample(INSERT, " IGNORE DUPLICATE ROWS");
        RULE.flags(
            sample().table("CREATE MULTISET TABLE t (k INT, v INT)"),
            "IGNORE DUPLICATE ROWS",
        );
        RULE.passes(sample().table(KEYED));
    }

    #[test]
    fn a_default_spelled_out_or_a_narrower_override_passes() {
        RULE.passes(sample(UPSERT, " IGNORE MISSING UPDATE ROWS"));
        RULE.passes(sample(UPSERT, " IGNORE DUPLICATE ROWS MARK DUPLICATE INSERT ROWS"));
    }
}
