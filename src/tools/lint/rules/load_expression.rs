use super::{Findings, rule};
use crate::plan::Protocol;
use crate::tools::lint::subject::{Loading, field_of, insert_of, values};

rule! {
    /// Under the Load operator, a value is computed from a field.
    ///
    /// Teradata's Load takes a field as it is, or with a conversion. Pintail computes the value.
    /// To run on both, derive it in the script's SELECT, or use the Update operator.
    "load-expression", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let inserts = loading.statements().filter_map(insert_of);
    for insert in inserts.filter(|_| loading.load.protocol == Protocol::Load) {
        let computed = values(insert).iter().find(|value| {
            field_of(value).is_none() && value.descendants().any(|it| field_of(it).is_some())
        });
        findings.extend(computed.map(|value| {
            RULE.warning("Teradata's Load operator does not compute values")
                .label(value.span, "more than a field and a conversion")
                .help("derive it in the script's SELECT, or use the Update operator")
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_function_of_a_field_is_flagged() {
        RULE.flags(Sample::default().with(":v)", "TRIM(:v))"), "TRIM(:v)");
    }

    #[test]
    fn a_conversion_or_a_constant_is_not() {
        RULE.passes(Sample::default().with(":v)", ":v (DATE, FORMAT ''YYYYMMDD''), CURRENT_DATE)"));
    }
}
