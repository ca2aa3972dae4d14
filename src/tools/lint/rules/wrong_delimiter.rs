use super::{Findings, rule};
use crate::tools::lint::subject::Reading;

rule! {
    /// The file is at hand, and its first lines hold another delimiter than TextDelimiter.
    ///
    /// TextDelimiter is `|` unless it is set, even for a file named `.csv`. The first record would
    /// end the job, or with AcceptMissingColumns each whole line would go into the first column.
    "wrong-delimiter", Reader(check)
}

const USUAL: [(&str, &str); 4] = [(",", ","), (";", ";"), ("\t", "TAB"), ("|", "|")];

fn check(reading: &Reading, findings: &mut Findings) {
    let columns = reading.producer.schema.written().map_or(0, <[_]>::len);
    let Some(delimiter) = reading.delimiter().filter(|_| columns > 1) else { return };
    let lines = reading.first_lines().unwrap_or_default();
    if lines.is_empty() || lines.iter().any(|line| line.contains(delimiter)) {
        return;
    }
    let fits = |(other, _): &(&str, &str)| lines[0].split(other).count() == columns;
    if let Some((_, written)) = USUAL.into_iter().find(fits) {
        let name =
            if reading.attributes.is_set("TextDelimiter") { "TextDelimiter" } else { "FileName" };
        findings.push(
            RULE.warning(format!("the file's fields are not separated by '{delimiter}'"))
                .label(reading.attributes.span(name), format!("the file has '{written}'"))
                .help(format!("set TextDelimiter = '{written}'")),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn commas_under_the_default_delimiter_are_flagged() {
        let folder = tempfile::tempdir().unwrap();
        RULE.flags(Sample::default().data(&folder, "1,a\n2,b"), "'in.txt'");
    }

    #[test]
    fn commas_inside_fields_are_not() {
        let folder = tempfile::tempdir().unwrap();
        RULE.passes(Sample::default().data(&folder, "1|a,b\n"));
    }
}
