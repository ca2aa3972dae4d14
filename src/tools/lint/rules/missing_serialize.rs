use super::{Findings, rule};
use crate::diagnostic::{Fix, Span};
use crate::language::tpt::script::ast::GroupOptionKind;
use crate::plan::Protocol;
use crate::plan::statement::{Change, field_of, written};
use crate::tools::lint::subject::Loading;

rule! {
    /// A Stream upsert has no SERIALIZE.
    ///
    /// Pintail always applies records in order. On Teradata, two records with one key may travel
    /// on different sessions, so that the older one wins or both insert. Write `SERIALIZE ON (key)`
    /// after the group and use one instance, or `SERIALIZE OFF` if no key repeats.
    "missing-serialize", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let Some(operator) = loading.operator else { return };
    let one_session = operator.attributes.integer("MaxSessions") == Some(1);
    if loading.load.protocol != Protocol::Stream || one_session {
        return;
    }
    for (group, options) in loading.groups().filter(|(group, _)| group.upsert) {
        if options.iter().any(|it| matches!(it.kind, GroupOptionKind::Serialize { .. })) {
            continue;
        }
        let Some(last) = options.last() else { continue };
        let equalities = written(group).filter_map(Change::of).flat_map(|it| it.equalities());
        let fields = equalities.filter_map(|(_, value)| field_of(value));
        let keys: Vec<_> = fields.map(|it| loading.subject.spelling(&it.text)).collect();
        let option = format!(
            "SERIALIZE ON ({})",
            if keys.is_empty() { "key".into() } else { keys.join(", ") }
        );
        let mut warning = RULE
            .warning("on Teradata, this upsert may apply a key's records out of order")
            .label(last.span, "no SERIALIZE follows")
            .help(format!(
                "add {option}{}",
                if operator.instances > 1 { ", and use one instance" } else { "" }
            ));
        if !keys.is_empty() && operator.instances == 1 {
            let edits = vec![(Span { start: last.span.end, ..last.span }, format!(" {option}"))];
            warning = warning.fix(Fix { title: format!("Add {option}"), edits, safe: false });
        }
        findings.push(warning);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{Sample, UPSERT};

    #[test]
    fn a_stream_upsert_is_serialized_on_its_key() {
        let serialized = Sample::new("STREAM", &format!("{UPSERT} SERIALIZE ON (k)"));
        RULE.fixes(Sample::new("STREAM", UPSERT), serialized, false);
    }

    #[test]
    fn one_session_or_the_update_operator_keeps_the_order() {
        RULE.passes(Sample::new("STREAM", UPSERT).attributes("MaxSessions = 1"));
        RULE.passes(Sample::new("UPDATE", UPSERT));
    }
}
