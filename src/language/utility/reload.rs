//! The MultiLoad script that FastExport's MLSCRIPT writes.

use crate::record::{Field, FieldForm, Format, WriteOptions};
use crate::value::DataType;

/// A script that loads `file` into the table `target`. It has no logon, which would hold a password.
pub fn reload_script(
    file: &WriteOptions,
    fields: &[Field],
    database: &str,
    target: &str,
) -> String {
    let has_ansi_dates =
        fields.iter().any(|it| it.value_type.data == DataType::Date && it.form == FieldForm::Plain);
    let date_form = if has_ansi_dates { "ANSIDATE" } else { "INTEGERDATE" };
    let indicators = if file.indicators { " INDICATORS" } else { "" };
    let format = match file.format {
        Format::Binary => "BINARY",
        Format::BinaryLines => "TEXT",
        Format::Unformatted => "UNFORMAT",
        _ => "FASTLOAD",
    };
    let path = file.path.display().to_string().replace('\'', "''").replace('&', "&&");
    let names: Vec<_> = (1..=fields.len()).map(|number| format!("COL{number:03}")).collect();
    let declared = |(name, field): (&String, &Field)| {
        // A layout counts bytes.
        let data = match field.value_type.data.clone() {
            DataType::Char { length } => {
                DataType::Char { length: length * field.bytes_per_character }
            }
            DataType::VarChar { length: None } => DataType::VarChar { length: Some(64_000) },
            DataType::VarByte { length: None } => DataType::VarByte { length: Some(64_000) },
            DataType::Boolean => DataType::ByteInt,
            data => data,
        };
        format!(".FIELD {name} * {data};\n")
    };
    let layout: String = names.iter().zip(fields).map(declared).collect();
    let values: Vec<_> = names.iter().map(|name| format!("  {name} = :{name}")).collect();
    let values = values.join(",\n");
    let databases = ["TARGETTABLE", "WORKTABLE", "ETTABLE", "UVTABLE"];
    let databases = databases.map(|role| format!(".SET DBASE_{role} TO '{database}';\n")).concat();
    format!(
        ".LOGTABLE LOG{target};
.DATEFORM {date_form};

{databases}.SET TARGETTABLE TO '{target}';

.BEGIN IMPORT MLOAD
  TABLES &DBASE_TARGETTABLE..&TARGETTABLE
  WORKTABLES &DBASE_WORKTABLE..WT_&TARGETTABLE
  ERRORTABLES &DBASE_ETTABLE..ET_&TARGETTABLE &DBASE_UVTABLE..UV_&TARGETTABLE;

.LAYOUT DATAIN_LAYOUT{indicators};
{layout}
.DML LABEL INSERT_DML;
INSERT INTO &DBASE_TARGETTABLE..&TARGETTABLE (
{values}
);

.IMPORT INFILE '{path}' FORMAT {format} LAYOUT DATAIN_LAYOUT APPLY INSERT_DML;

.END MLOAD;
.LOGOFF &SYSRC;
"
    )
}
