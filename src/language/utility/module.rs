//! AXSMOD, INMOD and OUTMOD.

use super::compiler::{CompileResult, Compiler};
use super::grammar::{Node, Rule};
use crate::diagnostic::{Diagnostic, Span};
use crate::language::access_module::{AccessModule, ModuleUse};

/// An access module that a command names.
#[derive(Clone, Debug)]
pub struct Module {
    kind: AccessModule,
    settings: String,
    span: Span,
}

impl Compiler<'_> {
    /// That of `command`, if it has one. Code that Pintail cannot stand in for is refused.
    pub(super) fn module(&mut self, command: &Node) -> CompileResult<Option<Module>> {
        let own = (command.rule() == Rule::module).then(|| command.clone());
        let Some(module) = own.or_else(|| command.find(Rule::module)) else { return Ok(None) };
        let settings = module.find(Rule::text);
        // It may hold a key to the cloud.
        settings.iter().for_each(|text| self.sources.hide(text.span()));
        for (rule, feature) in
            [(Rule::kw_inmod, "INMOD routines"), (Rule::kw_outmod, "OUTMOD routines")]
        {
            if let Some(keyword) = module.find(rule) {
                return Err(Diagnostic::unsupported(feature)
                    .label(keyword.span(), "Pintail loads no code of others")
                    .help("let a program of your own read or write a file or a named pipe")
                    .into());
            }
        }
        let library = module.part(Rule::path)?;
        let (span, settings) =
            (library.span(), settings.map(|text| text.unquoted()).unwrap_or_default());
        Ok(Some(Module { kind: AccessModule::named(&library.unquoted(), span)?, settings, span }))
    }

    /// The path that `module` reads or writes, or else the one that is `written`.
    pub(super) fn through(
        &self,
        module: Option<&Module>,
        written: String,
        is_read: bool,
    ) -> CompileResult<String> {
        let Some(Module { kind, settings, span }) = module else { return Ok(written) };
        let used = ModuleUse { module: *kind, settings, is_read, span: *span };
        match used.path(&self.state.environment.settings.map, self.state.mode) {
            None => Ok(written),
            Some((path, None)) => Ok(path),
            Some((_, Some(mistake))) => Err(mistake.into()),
        }
    }
}
