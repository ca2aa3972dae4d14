use super::{Findings, rule};
use crate::diagnostic::{Diagnostic, number};
use crate::plan::Protocol;
use crate::tools::lint::subject::Loading;

rule! {
    /// The Update operator's target has a column named like one of the UV error table's own.
    ///
    /// That table holds ImportSeq, DMLSeq, SMTSeq, ApplySeq, SourceSeq, Uniqueness, DBCErrorCode
    /// and DBCErrorField beside a copy of the target's columns, so it cannot be created and the
    /// step fails (3861). Rename the column, or use the Stream operator.
    "error-column-clash", Load(check)
}

const TAKEN: [&str; 8] = [
    "ImportSeq",
    "DMLSeq",
    "SMTSeq",
    "ApplySeq",
    "SourceSeq",
    "Uniqueness",
    "DBCErrorCode",
    "DBCErrorField",
];

fn check(loading: &Loading, findings: &mut Findings) {
    let targets = loading.load.targets.iter().filter(|_| loading.load.protocol == Protocol::Update);
    for target in targets.map(|target| &target.table) {
        let table = loading.table(&target.name);
        let in_table =
            |name: &&str| table.as_ref().is_some_and(|it| it.column_named(name).is_some());
        let in_statement =
            |name: &&str| loading.assigned(&target.name).any(|column| column.is(name));
        findings.extend(TAKEN.into_iter().find(|it| in_table(it) || in_statement(it)).map(
            |name| {
                let message =
                    format!("column `{name}` of {} clashes with its error table", target.name);
                Diagnostic::error(&RULE.code, message)
                    .database_code(number::ERROR_COLUMN_CLASH)
                    .label(target.span, "the Update operator cannot load this table")
                    .help("rename the column, or use the Stream operator")
            },
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{INSERT, Sample, UPDATE};

    const TABLE: &str = "CREATE TABLE t (k INT, sourceseq INT)";

    #[test]
    fn the_column_is_found_in_the_table_or_in_a_statement() {
        RULE.flags(Sample::new("UPDATE", INSERT).table(TABLE), "t");
        RULE.flags(Sample::new("UPDATE", UPDATE).with("SET v", "SET Uniqueness"), "t");
    }

    #[test]
    fn stream_has_no_such_table() {
        RULE.passes(Sample::new("STREAM", INSERT).table(TABLE));
    }
}
