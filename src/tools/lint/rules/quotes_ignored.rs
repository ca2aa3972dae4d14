use super::{Findings, rule};
use crate::tools::lint::subject::Reading;

rule! {
    /// The data has quoted fields, and QuotedData is not set.
    ///
    /// The quotes are then loaded as data, and a delimiter between them splits the field. Set
    /// `QuotedData = 'Optional'`, or `'No'` to keep the quotes. The rule sees a quote mark that is
    /// set to no purpose, and looks at the start of the file if it is at hand.
    "quotes-ignored", Reader(check)
}

fn check(reading: &Reading, findings: &mut Findings) {
    let attributes = reading.attributes;
    if !reading.is_delimited() || attributes.is_set("QuotedData") || !reading.knows("QuotedData") {
        return;
    }
    let mark = ["OpenQuoteMark", "CloseQuoteMark"].into_iter().find(|it| attributes.is_set(it));
    let (name, label) = match mark {
        Some(mark) => (mark, "this has no effect"),
        None if has_quoted_field(reading).unwrap_or(false) => {
            ("FileName", "this file has quoted fields")
        }
        None => return,
    };
    findings.push(
        RULE.warning("without QuotedData, quotes are read as data")
            .label(attributes.span(name), label)
            .help("add QuotedData = 'Optional'"),
    );
}

fn has_quoted_field(reading: &Reading) -> Option<bool> {
    let delimiter = reading.delimiter()?;
    let is_quoted = |line: &String| {
        let mut from_opening = line.split(delimiter).skip_while(|field| !field.starts_with('"'));
        let opening = from_opening.next().map(|field| &field[1..]);
        opening.into_iter().chain(from_opening).any(|field| field.ends_with('"'))
    };
    Some(reading.first_lines()?.iter().any(is_quoted))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_quoted_field_or_a_quote_mark_is_flagged() {
        let folder = tempfile::tempdir().unwrap();
        RULE.flags(Sample::default().data(&folder, "1|a\n2|\"b|c\"\n"), "'in.txt'");
        RULE.flags(Sample::default().reader("OpenQuoteMark = '<'"), "'<'");
    }

    #[test]
    fn an_inch_mark_or_a_stated_choice_is_not() {
        let folder = tempfile::tempdir().unwrap();
        RULE.passes(Sample::default().data(&folder, "1|12\"\n2|\"\n"));
        RULE.passes(Sample::default().data(&folder, "1|\"a\"\n").reader("QuotedData = 'No'"));
    }
}
