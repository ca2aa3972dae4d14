//! The operators that a script may use without defining them.

use super::{Attribute, OperatorType, Role};

#[derive(Debug, PartialEq)]
pub struct Template {
    pub name: &'static str,
    pub operator_type: OperatorType,
    /// The job variable `<prefix><Attribute>` sets an attribute.
    pub prefix: &'static str,
    /// The values that hold when no variable is set, beside the attributes' own defaults.
    pub presets: &'static [(&'static str, &'static str)],
}

const fn template(name: &'static str, kind: OperatorType, prefix: &'static str) -> Template {
    let presets: &[_] = match kind {
        OperatorType::Reader | OperatorType::Writer => &[("Format", "Delimited")],
        OperatorType::StandaloneUpdate => &[("DeleteTask", "Yes")],
        _ => &[],
    };
    Template { name, operator_type: kind, prefix, presets }
}

pub static TEMPLATES: &[Template] = &[
    template("$DDL", OperatorType::Ddl, "DDL"),
    template("$LOAD", OperatorType::Load, "Load"),
    template("$UPDATE", OperatorType::Update, "Update"),
    template("$STREAM", OperatorType::Stream, "Stream"),
    template("$INSERTER", OperatorType::Inserter, "Inserter"),
    template("$DELETER", OperatorType::StandaloneUpdate, "Deleter"),
    template("$EXPORT", OperatorType::Export, "Export"),
    template("$SELECTOR", OperatorType::Selector, "Selector"),
    template("$FILE_READER", OperatorType::Reader, "FileReader"),
    template("$FILE_WRITER", OperatorType::Writer, "FileWriter"),
    template("$DATACONNECTOR_PRODUCER", OperatorType::Reader, "DCP"),
    template("$DATACONNECTOR_CONSUMER", OperatorType::Writer, "DCC"),
    template("$OS_COMMAND", OperatorType::OsCommand, "OSCommand"),
    template("$ODBC", OperatorType::Odbc, "ODBC"),
    template("$SCHEMAP", OperatorType::SchemaMapper, "Schemap"),
    template("$FE_OUTMOD", OperatorType::FastExportOutmod, "FEOutmod"),
    template("$FL_INMOD", OperatorType::FastLoadInmod, "FLInmod"),
    template("$ML_INMOD", OperatorType::MultiLoadInmod, "MLInmod"),
];

/// The attributes that a variable of the same name sets. With any more, a script's own
/// variables, such as `FileName`, would leak into its templates.
const BARE_VARIABLES: &[&str] = &[
    "SelectStmt",
    "TargetTable",
    "LogTable",
    "ErrorTable",
    "ErrorTable1",
    "ErrorTable2",
    "WorkTable",
    "DateForm",
    "MaxDecimalDigits",
    "OsCmd",
];

impl Template {
    pub fn named(name: &str) -> Option<&'static Template> {
        TEMPLATES.iter().find(|template| template.name.eq_ignore_ascii_case(name))
    }

    /// The prefix that this template shares with the others on its side of the job.
    pub fn shared_prefix(&self) -> &'static str {
        if self.operator_type.role() == Role::Producer { "Source" } else { "Target" }
    }

    /// The job variables that set `attribute`; the first that is defined wins.
    pub fn variables(&self, attribute: &Attribute) -> impl Iterator<Item = String> {
        let name = attribute.name;
        let bare = BARE_VARIABLES.contains(&name).then_some("");
        let prefixes = [self.prefix, self.shared_prefix()].into_iter().chain(bare);
        prefixes.map(move |prefix| [prefix, name].concat())
    }
}
