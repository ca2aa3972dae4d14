use super::{Findings, rule};
use crate::record::{Field, FieldForm};
use crate::tools::lint::subject::Reading;
use crate::value::DataType;

rule! {
    /// The schema of a Delimited reader has a column that is not VARCHAR.
    ///
    /// Pintail converts the text as it reads. TPT refuses the job (TPT19108): it reads delimited
    /// fields only as VARCHAR, VARDATE, JSON, XML or CLOB, and leaves converting to the database.
    "typed-delimited-column", Reader(check)
}

fn check(reading: &Reading, findings: &mut Findings) {
    if reading.attributes.flag("ExactValues") {
        return;
    }
    let fields = reading.producer.schema.written().filter(|_| reading.is_delimited());
    let typed: Vec<_> = fields.unwrap_or_default().iter().filter(|it| !is_text(it)).collect();
    let Some(first) = typed.first() else { return };
    let data = &first.value_type.data;
    let mut declared = reading.subject.columns().filter(|column| column.name.is(&first.name));
    let span = declared.find_map(|it| it.column_type.as_ref().filter(|it| it.data == *data));
    let label = match typed.len() {
        1 => format!("`{}` is {data}", first.name),
        count => format!("`{}` is {data}, the first of {count} such columns", first.name),
    };
    findings.push(
        RULE.warning("TPT reads a delimited file only into VARCHAR columns")
            .label(span.map_or(reading.attributes.span, |it| it.span), label)
            .help("declare the columns as VARCHAR(n); the load converts them to the table's types"),
    );
}

fn is_text(field: &Field) -> bool {
    use DataType::{Clob, Json, VarChar, Xml};
    matches!(field.value_type.data, VarChar { .. } | Clob { .. } | Json | Xml)
        || matches!(field.form, FieldForm::ByName | FieldForm::FileName | FieldForm::VarDate { .. })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample() -> Sample {
        Sample::default().with("k VARCHAR(9)", "k INTEGER")
    }

    #[test]
    fn a_number_in_a_delimited_schema_is_flagged() {
        RULE.flags(sample(), "INTEGER");
    }

    #[test]
    fn a_number_in_a_binary_schema_is_not() {
        RULE.passes(sample().with("Delimited", "Formatted"));
    }
}
