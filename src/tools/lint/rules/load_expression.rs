use super::rule;
use crate::sql::Difference;

rule! {
    /// Under the Load operator, a value is computed from a field.
    ///
    /// Teradata's Load takes a field as it is, or with a conversion. Pintail computes the value.
    /// To run on both, derive it in the script's SELECT, or use the Update operator.
    "load-expression", Difference(Difference::LoadExpression)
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
