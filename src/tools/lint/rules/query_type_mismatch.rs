use std::mem::discriminant;

use super::{Findings, rule};
use crate::plan::{BoundInput, Input, QueryKind, Work};
use crate::tools::lint::subject::StepView;
use crate::value::DataType;

rule! {
    /// A column of an Export query has another type than its place in the operator's schema.
    ///
    /// Pintail converts it. TPT requires the same type, and even CHAR for VARCHAR ends the job
    /// (TPT02639). CAST the column in the query, or change the schema.
    "query-type-mismatch", Step(check)
}

fn check(view: &StepView, findings: &mut Findings) {
    let (Work::Transfer(flow), Some(transfer)) = (&view.step.work, view.transfer) else {
        return;
    };
    for (producer, branch) in flow.producers.iter().zip(&transfer.branches) {
        let (Some(fields), Input::Queries(written), BoundInput::Query(source)) =
            (producer.schema.written(), &producer.input, &branch.source)
        else {
            continue;
        };
        let columns = source.queries.iter().filter(|_| source.kind == QueryKind::Export);
        let mut pairs = columns.flat_map(|query| query.columns.iter().zip(fields));
        let differing =
            pairs.find(|(column, field)| differ(&column.value_type.data, &field.value_type.data));
        findings.extend(differing.map(|(column, field)| {
            let (given, wanted) = (&column.value_type.data, &field.value_type.data);
            RULE.warning(format!(
                "the query gives {given} where the schema has `{} {wanted}`",
                field.name
            ))
            .label(written.span, "TPT would not convert it")
            .help(format!("write CAST(... AS {wanted}) in the query, or change the schema"))
        }));
    }
}

/// Dates and times travel as CHAR, so a schema may declare them that way.
fn differ(given: &DataType, wanted: &DataType) -> bool {
    let travels_as_text = !given.is_text() && !given.is_numeric() && !given.is_bytes();
    discriminant(given) != discriminant(wanted)
        && !(travels_as_text && matches!(wanted, DataType::Char { .. }))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample(query: &str) -> Sample {
        let export = format!("($EXPORT(s) ATTR (SelectStmt = '{query}'))");
        let tables = ["CREATE TABLE t (k INT, v INT)", "CREATE TABLE u (k INT, v VARCHAR(9))"];
        Sample::default().ddl(&tables).with("(reader)", &export)
    }

    #[test]
    fn a_number_for_text_is_flagged() {
        RULE.flags(sample("SEL k, v FROM u"), "'SEL k, v FROM u'");
    }

    #[test]
    fn a_cast_mends_it() {
        RULE.passes(sample("SEL CAST(k AS VARCHAR(9)), v FROM u"));
    }
}
