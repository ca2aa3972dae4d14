//! tdload's job variables, from its command line and its -j files.

use indexmap::IndexMap;

use super::codes::UNREAD_OPTION;
use crate::diagnostic::{Diagnostic, MappedText, SourceMap, closest};
use crate::language::tpt::operator::{TEMPLATES, Template};
use crate::language::tpt::script;
use crate::language::{self, Variables};

/// The flags that stand for a variable. A -j file may use the letters too.
pub const SHORT_NAMES: &[(&str, &str)] = &[
    ("f", "SourceFileName"),
    ("t", "TargetTable"),
    ("d", "SourceTextDelimiter"),
    ("c", "CharacterSet"),
    ("h", "TargetTdpId"),
    ("u", "TargetUserName"),
    ("p", "TargetUserPassword"),
];

/// Those that tdload takes and no template does.
const OWN_NAMES: &[&str] = &[
    "SourceTable",
    "InsertStmt",
    "TargetInsertStmt",
    "CharacterSet",
    "StagingTable",
    "DefaultStagingTable",
    "NoLoadSlot",
    "AutoPickSessInstance",
];

/// Every variable that has a value.
pub struct Given {
    /// By name in lower case. Of a list, the first item.
    values: IndexMap<String, (String, MappedText)>,
}

impl Given {
    /// `variables` are in rising precedence.
    pub fn read(sources: &mut SourceMap, variables: &[Variables]) -> Result<Self, Vec<Diagnostic>> {
        // Secrets are traced through comments too, so this keeps `p` out of every snippet.
        let texts = [&[Variables::argument("/* Password = @p */")], variables].concat();
        let (assignments, diagnostics) = script::assignments(sources, &texts);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(diagnostics);
        }
        let mut values = IndexMap::new();
        for script::ast::Assignment { name, value, .. } in assignments {
            let long = SHORT_NAMES.iter().find(|(short, _)| name.is(short));
            let key = long.map_or(name.text.as_str(), |(_, long)| long).to_ascii_lowercase();
            let text = value.items.into_iter().next().unwrap_or_default().value;
            values.insert(key, (name.text, text));
        }
        // No operator needs a logon, so that may stay unknown.
        let is_needed = |key: &str| {
            check_name(key).is_ok() && !["user", "tdpid", "logon"].iter().any(|it| key.contains(it))
        };
        if let Some((_, (name, _))) = values.iter().find(|(key, it)| it.1.partial && is_needed(key))
        {
            let message = format!("`{name}` is made of a job variable that has no value");
            let unset = Diagnostic::error(&language::UNDEFINED_VARIABLE, message);
            return Err(vec![unset.help("give that variable a value in a file that -j names")]);
        }
        values.retain(|_, (_, text)| !text.as_str().is_empty());
        Ok(Self { values })
    }

    /// The first of `names` that has a value: how it is written, and the value.
    pub(super) fn first(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Option<(&str, &MappedText)> {
        let found =
            names.into_iter().find_map(|name| self.values.get(&name.as_ref().to_ascii_lowercase()));
        found.map(|(written, value)| (written.as_str(), value))
    }

    /// What gives a template's attribute its value.
    pub(super) fn attribute(&self, template: &Template, name: &str) -> Option<(&str, &MappedText)> {
        self.first(template.variables(template.operator_type.attribute(name)?))
    }

    /// The attributes that a variable with the template's own prefix sets.
    pub(super) fn prefixed(&self, template: &Template) -> Vec<&'static str> {
        let names = template.operator_type.attributes().map(|attribute| attribute.name);
        names.filter(|name| self.first([[template.prefix, name].concat()]).is_some()).collect()
    }

    pub(super) fn instances(&self, template: &Template) -> Option<&str> {
        Some(self.first(instance_names(template))?.1.as_str())
    }

    pub fn character_set(&self) -> Option<&str> {
        Some(self.first(["CharacterSet"])?.1.as_str())
    }
}

fn instance_names(template: &Template) -> [String; 2] {
    [template.prefix, template.shared_prefix()].map(|prefix| [prefix, "Instances"].concat())
}

/// Refuses `--name` if nothing reads that variable.
pub fn check_name(name: &str) -> Result<(), Diagnostic> {
    let of_template = |template: &'static Template| {
        let attributes = template.operator_type.attributes();
        attributes
            .flat_map(move |attribute| template.variables(attribute))
            .chain(instance_names(template))
    };
    let own = OWN_NAMES.iter().map(|name| (*name).to_owned());
    let known: Vec<_> = TEMPLATES.iter().flat_map(of_template).chain(own).collect();
    if known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        return Ok(());
    }
    let refusal = Diagnostic::error(&UNREAD_OPTION, format!("there is no option --{name}"));
    Err(refusal.help(match closest(name, known.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean --{meant}?"),
        None => "write Source or Target before the name of an attribute".to_owned(),
    }))
}
