use super::{Findings, rule};
use crate::tools::lint::subject::Reading;

rule! {
    /// SkipRows is set for several files, and applies only to the first of them.
    ///
    /// The header of each later file is read as a record. Set `SkipRowsEveryFile = 'Yes'`, or
    /// `'No'` to say that only the first file has a header.
    "header-in-later-files", Reader(check)
}

fn check(reading: &Reading, findings: &mut Findings) {
    let attributes = reading.attributes;
    let has_wildcard = attributes.text("FileName").is_some_and(|name| name.contains(['*', '?']));
    if (has_wildcard || attributes.flag("FileList"))
        && attributes.integer("SkipRows").is_some_and(|rows| rows > 0)
        && !attributes.is_set("SkipRowsEveryFile")
    {
        findings.push(
            RULE.warning("SkipRows applies to the first file only")
                .label(attributes.span("SkipRows"), "later files keep their headers")
                .label(attributes.span("FileName"), "this names several files")
                .help("add SkipRowsEveryFile = 'Yes'"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample() -> Sample {
        Sample::default().reader("SkipRows = 1")
    }

    #[test]
    fn a_wildcard_with_one_skip_is_flagged() {
        RULE.flags(sample().with("in.txt", "*.txt"), "1");
    }

    #[test]
    fn one_file_or_a_skip_for_each_is_not() {
        RULE.passes(sample());
        RULE.passes(sample().with("in.txt", "*.txt").reader("SkipRowsEveryFile = 'Y'"));
    }
}
