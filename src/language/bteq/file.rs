//! Reads the commands that name a file.

use std::path::PathBuf;

use super::command::{Builder, Command, Pair, Rule, RunFile, part, unquoted};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Console, Directive, Export, Import, ResultForm};
use crate::record::Format;

/// All that any of these commands can say beside its file.
#[derive(Default)]
struct FileClauses {
    resets: bool,
    form: Option<ResultForm>,
    /// VARTEXT.
    is_delimited: bool,
    delimiter: Option<String>,
    skip: u64,
    limit: Option<u64>,
    replaces: bool,
    unmarked: bool,
    has_long_records: bool,
}

impl Builder<'_> {
    pub(super) fn with_file(&self, pair: &Pair) -> Result<Command> {
        let word = part(pair, Rule::file_word)?.as_str().to_ascii_uppercase();
        let mut options = FileClauses::default();
        for part in pair.clone().into_inner() {
            match part.as_rule() {
                Rule::option => self.option(&part, &word, &mut options)?,
                Rule::quoted if word == "IMPORT" => {
                    let is_fit = |it: &String| !it.is_empty() && !it.contains(['\n', '\r']);
                    let delimiter = Some(unquoted(part.as_str())).filter(is_fit);
                    let unfit = || self.expected("a delimiter", self.place(&part));
                    options.delimiter = Some(delimiter.ok_or_else(unfit)?);
                }
                Rule::quoted => return Err(self.expected("FILE", self.place(&part))),
                _ => {}
            }
        }
        match word.as_str() {
            "EXPORT" if options.resets => return Ok(Directive::Export(None).into()),
            "IMPORT" if options.resets => return Ok(Directive::Import(None).into()),
            _ if options.resets => return Ok(Directive::Console(Console::File(None)).into()),
            _ => {}
        }
        let path = part(pair, Rule::path).map_err(|_| self.expected("FILE = path", self.span))?;
        let path = PathBuf::from(unquoted(path.as_str()));
        let FileClauses { form, skip, limit, .. } = options;
        let records = if options.has_long_records { Format::Formatted4 } else { Format::Formatted };
        Ok(match word.as_str() {
            "EXPORT" => {
                let (replaces, marked) = (options.replaces, !options.unmarked);
                let export = Export { path, form, records, limit, replaces, marked };
                Directive::Export(Some(export)).into()
            }
            "IMPORT" => {
                let format = match form {
                    _ if options.is_delimited => Format::Delimited,
                    Some(ResultForm::Report) => Format::Text,
                    _ => records,
                };
                let indicators = form == Some(ResultForm::IndicData);
                let delimiter = options.delimiter.unwrap_or_else(|| "|".into());
                Directive::Import(Some(Import { path, format, indicators, delimiter, skip })).into()
            }
            "MESSAGEOUT" => Directive::Console(Console::File(Some(path))).into(),
            _ => {
                let (skipped_lines, is_procedure) = (skip as usize, word == "COMPILE");
                Command::Run(RunFile { path, skipped_lines, is_procedure, span: self.span })
            }
        })
    }

    fn option(&self, pair: &Pair, command: &str, options: &mut FileClauses) -> Result<()> {
        let name = part(pair, Rule::name)?;
        let value = pair.clone().into_inner().nth(1).unwrap_or_else(|| name.clone());
        let unsupported = |feature: &str, help: &str| {
            Err(Diagnostic::unsupported(feature).label(self.place(&name), "here").help(help))
        };
        match (command, name.as_str().to_ascii_uppercase().as_str()) {
            ("EXPORT" | "IMPORT" | "MESSAGEOUT", "RESET") => options.resets = true,
            ("EXPORT" | "IMPORT", "REPORT" | "REPORTWIDE") => {
                options.form = Some(ResultForm::Report);
            }
            ("EXPORT" | "IMPORT", "DATA") => options.form = Some(ResultForm::Data),
            ("EXPORT" | "IMPORT", "INDICDATA") => options.form = Some(ResultForm::IndicData),
            ("EXPORT" | "IMPORT", "RECORDLENGTH") => {
                options.has_long_records = value.as_str().eq_ignore_ascii_case("MAX1MB");
            }
            ("EXPORT", "LIMIT") if value.as_rule() == Rule::stars => {}
            ("EXPORT", "LIMIT") => options.limit = Some(self.number(&value)?).filter(|it| *it > 0),
            ("EXPORT", word @ ("OPEN" | "CLOSE")) => options.replaces = word == "CLOSE",
            ("EXPORT" | "MESSAGEOUT", word @ ("BOM" | "NOBOM")) => options.unmarked = word != "BOM",
            ("IMPORT", "VARTEXT") => options.is_delimited = true,
            ("IMPORT" | "RUN", "SKIP") => options.skip = self.number(&value)?,
            // USING says which fields name a file.
            ("IMPORT", "DEFERCOLS" | "LOBCOLS" | "TOTCOLS" | "MESSAGES" | "RECORDNUMBERS")
            | ("COMPILE", "WITH" | "SPL" | "NOSPL") => {}
            ("EXPORT", "DIF") => return unsupported("DIF files", "export a REPORT"),
            ("EXPORT", "LDO" | "LDOPREFIX" | "LDOSUFFIX" | "DEFERLIMITS") => {
                return unsupported("writing large objects by name", "export them in the records");
            }
            (_, "AXSMOD") => return unsupported("access modules", "name a file or a pipe"),
            (_, "DD" | "DDNAME") => {
                return unsupported("the DD names of a mainframe", "write FILE = path");
            }
            _ => {
                let wanted = format!("FILE or an option of .{command}");
                return Err(self.expected(&wanted, self.place(&name)));
            }
        }
        Ok(())
    }
}
