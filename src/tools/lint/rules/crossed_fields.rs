use std::collections::HashMap;

use super::{Findings, rule};
use crate::plan::statement::{field_of, insert_of, inserted};
use crate::tools::lint::subject::Loading;

rule! {
    /// An INSERT puts a field into one column, while the column of the field's own name gets
    /// another field.
    ///
    /// VALUES is matched with the columns by position, never by name. Two values are probably
    /// swapped, or the table's columns are in another order than the file's. List the columns.
    "crossed-fields", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    for insert in loading.statements().filter_map(insert_of) {
        let table = loading.target(&insert.table);
        let pairs = inserted(insert, table.as_deref()).into_iter();
        let pairs: Vec<_> =
            pairs.filter_map(|(column, value)| Some((column, field_of(value)?))).collect();
        let given: HashMap<_, _> =
            pairs.iter().map(|(column, it)| (column.to_lowercase(), *it)).collect();
        let mut strays = pairs.iter().filter(|(column, field)| !field.is(column));
        let crossed = strays.find_map(|(column, field)| {
            let other = given.get(&field.text.to_lowercase()).filter(|it| !it.is(&field.text))?;
            Some((column, field, other))
        });
        findings.extend(crossed.map(|(column, field, other)| {
            RULE.warning(format!("`:{}` goes into column `{column}`", field.text))
                .label(field.span, format!("into `{column}`"))
                .label(other.span, format!("into `{}`", field.text))
                .help("values are matched by position; put them in the order of the columns")
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample};

    #[test]
    fn swapped_values_are_flagged() {
        RULE.flags(Sample::default().with("(:k, :v)", "(:v, :k)").table(KEYED), "v");
    }

    #[test]
    fn a_field_that_also_fills_another_column_is_not() {
        RULE.passes(Sample::default().with("VALUES (:k, :v)", "(k, v, w) VALUES (:k, :k, :k)"));
    }
}
