//! A DataConnector's access module, which stands in for its file.

use super::Compiler;
use crate::diagnostic::MappedText;
use crate::language::access_module::{AccessModule, ModuleUse};
use crate::language::tpt::operator::{Assigned, Attributes, OperatorType};

const NAME: &str = "AccessModuleName";
const SETTINGS: &str = "AccessModuleInitStr";

impl Compiler<'_> {
    /// Makes the module's object the operator's FileName. False if nobody can tell what that is.
    pub(super) fn plug_in(&mut self, attributes: &mut Attributes) -> bool {
        let Some(span) = attributes.setting(NAME).map(|setting| setting.name_span) else {
            return true;
        };
        let Some(library) = attributes.text(NAME) else { return false };
        let Some(module) = self.findings.ok(AccessModule::named(library, span)) else {
            return false;
        };
        if attributes.is_unknown(SETTINGS) {
            return module == AccessModule::NamedPipe;
        }
        let (kind, settings) =
            (attributes.operator_type, attributes.text(SETTINGS).unwrap_or_default());
        let used = ModuleUse { module, settings, is_read: kind == OperatorType::Reader, span };
        let Some((path, mistake)) = used.path(&self.settings.map, self.mode) else { return true };
        self.findings.extend(mistake);
        for (name, value) in [("FileName", path.as_str()), ("DirectoryPath", "")] {
            let Some(attribute) = kind.attribute(name) else { continue };
            let mut text = MappedText::default();
            text.push(value, span);
            attributes.set(Assigned {
                attribute,
                name_span: span,
                value_span: span,
                values: Some(vec![text]),
                partial: None,
                is_unfilled: false,
            });
        }
        true
    }
}
