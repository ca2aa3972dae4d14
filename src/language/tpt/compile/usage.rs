//! An operator where a step uses it, and what the job keeps of it.

use std::path::{Path, PathBuf};

use crate::diagnostic::Span;
use crate::language::tpt::operator::{Attributes, Effect, Kind, OperatorType, Template};
use crate::language::tpt::script::ast::GroupOption;
use crate::plan::{self, Protocol};
use crate::value::DateForm;

/// The attributes that a plan shows as files, statements, tables and limits.
const SHOWN_OTHERWISE: &[&str] = &[
    "FileName",
    "DirectoryPath",
    "SelectStmt",
    "OsCmd",
    "IgnoreError",
    "TargetTable",
    "ErrorTable",
    "ErrorTable1",
    "ErrorTable2",
    "WorkTable",
    "LogTable",
    "DropErrorTable",
    "DropLogTable",
    "DropWorkTable",
    "PauseAcq",
];

/// An operator or a template where it is used, as the script writes it.
#[derive(Clone, Debug)]
pub struct Operator {
    pub name: String,
    pub template: Option<&'static Template>,
    pub attributes: Attributes,
    pub instances: usize,
    /// That of its logon.
    pub default_database: String,
    /// Those of each DML group of its load.
    pub group_options: Vec<Vec<GroupOption>>,
    /// Its place in `Details::operators`.
    pub number: usize,
    pub span: Span,
}

impl Operator {
    pub fn kind(&self) -> OperatorType {
        self.attributes.operator_type
    }

    /// Where its table names without a database go.
    pub fn database(&self) -> &str {
        let partial =
            self.attributes.setting("WorkingDatabase").and_then(|it| it.partial.as_deref());
        let written = partial.or(self.attributes.text("WorkingDatabase")).unwrap_or_default();
        match written.trim().trim_matches('"') {
            "" => &self.default_database,
            name => name,
        }
    }

    /// A DataConnector's FileName in its DirectoryPath.
    pub(super) fn file(&self) -> Option<PathBuf> {
        let directory = Path::new(self.attributes.text("DirectoryPath").unwrap_or_default());
        Some(directory.join(self.attributes.text("FileName")?))
    }

    pub(super) fn protocol(&self) -> Option<Protocol> {
        match self.kind() {
            OperatorType::Load => Some(Protocol::Load),
            OperatorType::Update | OperatorType::StandaloneUpdate => Some(Protocol::Update),
            OperatorType::Stream => Some(Protocol::Stream),
            OperatorType::Inserter => Some(Protocol::Inserter),
            _ => None,
        }
    }

    pub(super) fn in_report_mode(&self) -> bool {
        self.attributes.flag("ReportModeOn") || self.attributes.flag("ReportMode")
    }

    /// Text from a delimited file is converted by its consumer, whose error table takes bad values.
    pub(super) fn delivers_text(&self) -> bool {
        let format = self.attributes.choice("Format").unwrap_or("Delimited");
        self.kind() == OperatorType::Reader && format == "Delimited" || self.in_report_mode()
    }

    pub(super) fn lowered(&self) -> plan::Operator {
        let listed = self.attributes.settings().iter().filter(|setting| {
            let name = setting.attribute.name;
            let is_limit = self.protocol().is_some() && name == "ErrorLimit";
            setting.attribute.effect == Effect::Applied
                && !is_limit
                && !SHOWN_OTHERWISE.contains(&name)
        });
        let listed = listed.map(|setting| {
            let values = setting.values.iter().flatten().map(|value| value.as_str().to_owned());
            (setting.attribute.name, values.collect())
        });
        let date_form =
            |choice| if choice == "ansiDate" { DateForm::Ansi } else { DateForm::Integer };
        plan::Operator {
            name: self.name.clone(),
            kind: self.kind().keywords(),
            instances: self.instances,
            working_database: Some(self.database().into()),
            zone: self.attributes.text("TimeZoneSessInfo").and_then(Kind::zone),
            date_form: self.attributes.choice("DateForm").map(date_form),
            log_name: self.attributes.text("PrivateLogName").map(Into::into),
            listed: listed.collect(),
            number: self.number,
            span: self.span,
        }
    }
}
