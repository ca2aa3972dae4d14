use super::{Findings, rule};
use crate::plan::statement::insert_of;
use crate::sql::syntax::ast::InsertSource;
use crate::tools::lint::subject::Loading;

rule! {
    /// An INSERT names only its table, and WildcardInsert is not on.
    ///
    /// Pintail fills in the values either way. TPT does so only with `WildcardInsert = 'Yes'`, and
    /// otherwise sends the database a statement that it refuses. `$INSERT 'table'` needs no
    /// attribute.
    "wildcard-insert-off", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let Some(operator) = loading.operator else { return };
    let attributes = &operator.attributes;
    if attributes.flag("WildcardInsert") || attributes.is_unknown("WildcardInsert") {
        return;
    }
    for insert in loading.statements().filter_map(insert_of) {
        if insert.source == InsertSource::Wildcard {
            findings.push(
                RULE.warning("TPT would not fill in the values of this INSERT")
                    .label(insert.span, "it has none")
                    .help("list them, write $INSERT 'table', or give Load WildcardInsert = 'Yes'"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample() -> Sample {
        Sample::new("LOAD", "('INSERT INTO t;')")
    }

    #[test]
    fn a_bare_insert_is_flagged() {
        RULE.flags(sample(), "INSERT INTO t");
    }

    #[test]
    fn the_attribute_allows_it() {
        RULE.passes(sample().attributes("WildcardInsert = 'Y'"));
    }
}
