//! An operator's attributes: overrides, over its definition or its template's variables.

use super::codes::{BAD_INSTANCES, UNKNOWN_OPERATOR_TYPE};
use super::{Compiler, Operator};
use crate::diagnostic::{Diagnostic, MappedText, Span, UNSUPPORTED, closest};
use crate::language::Mode;
use crate::language::tpt::operator::{
    Assigned, Attribute, Attributes, OperatorType, TEMPLATES, Template,
};
use crate::language::tpt::script::ast;
use crate::sql::holds_placeholder;

const MOST_INSTANCES: usize = 1000;

#[derive(Clone)]
pub struct DefinedOperator<'a> {
    /// None if its type is not known.
    pub attributes: Option<Attributes>,
    schema: Option<&'a ast::Name>,
    /// These stop a job only if it uses the operator.
    unsupported: Vec<Diagnostic>,
}

/// An operator, and what the script says about its schema.
pub struct Used<'a> {
    pub operator: Operator,
    pub argument: Option<&'a ast::SchemaArgument>,
    pub schema: Option<&'a ast::Name>,
}

impl<'a> Compiler<'a> {
    pub(super) fn define_operator(&mut self, written: &'a ast::Operator) -> DefinedOperator<'a> {
        let mut unsupported = Vec::new();
        let attributes = self.operator_type(&written.operator_type).map(|kind| {
            let mut attributes = Attributes::new(kind, written.name.span);
            attributes.incomplete = written.damaged;
            let problems = assign(&mut attributes, &written.attributes, self.mode).into_iter();
            let mistakes: Vec<_>;
            (unsupported, mistakes) = problems.partition(|problem| *problem.code == UNSUPPORTED);
            self.findings.extend(mistakes);
            attributes
        });
        DefinedOperator { attributes, schema: written.schema.as_ref(), unsupported }
    }

    fn operator_type(&mut self, words: &ast::Name) -> Option<OperatorType> {
        let known = OperatorType::named(&words.text);
        if known.is_some() || words.unknown {
            return known;
        }
        let kinds = OperatorType::ALL.map(OperatorType::keywords);
        let help = match closest(&words.text, kinds) {
            Some(meant) => format!("did you mean {meant}?"),
            None if words.is("DATACONNECTOR") => {
                "add PRODUCER to read, or CONSUMER to write".into()
            }
            None => "the usual kinds are DATACONNECTOR PRODUCER, DATACONNECTOR CONSUMER, DDL, \
                     LOAD, UPDATE, STREAM and EXPORT"
                .into(),
        };
        let message = format!("there is no kind of operator called `{}`", words.text);
        let error = Diagnostic::error(&UNKNOWN_OPERATOR_TYPE, message);
        self.findings.fail(error.label(words.span, "not a kind of operator").help(help))
    }

    pub(super) fn operator(&mut self, reference: &'a ast::Reference) -> Option<Used<'a>> {
        let name = &reference.name;
        let template = Template::named(&name.text).filter(|_| self.operators.get(name).is_none());
        let (mut attributes, schema) = match template {
            Some(template) => (self.template_attributes(template, name.span), None),
            None => {
                let defined = self.find_operator(name)?;
                self.findings.extend(defined.unsupported);
                (defined.attributes?, defined.schema)
            }
        };
        attributes.span = name.span;
        self.findings.extend(assign(&mut attributes, &reference.attributes, self.mode));
        let knows_file = self.plug_in(&mut attributes);
        self.check_usable(&attributes, template, knows_file);
        let operator = Operator {
            name: template.map_or(name.text.as_str(), |template| template.name).to_owned(),
            template,
            attributes,
            instances: reference.instances.as_ref().and_then(|it| self.instances(it)).unwrap_or(1),
            default_database: self.settings.default_database.clone(),
            group_options: Vec::new(),
            number: self.used.len(),
            span: name.span,
        };
        self.used.push(operator.clone());
        Some(Used { operator, argument: reference.schema.as_ref(), schema })
    }

    pub(super) fn find_operator(&mut self, name: &ast::Name) -> Option<DefinedOperator<'a>> {
        let found = self.operators.get(name).filter(|_| !name.unknown).cloned();
        if found.is_none() && !self.script.incomplete {
            let templates: Vec<_> = TEMPLATES.iter().map(|template| template.name).collect();
            let own_template = name.text.starts_with('$');
            self.findings.extend(self.operators.undefined("operator", name, &templates).map(
                |it| {
                    if own_template && it.fix.is_none() {
                        let help =
                            "if it is a template of your own, INCLUDE the file that defines it";
                        return Diagnostic::unsupported("templates of your own")
                            .label(name.span, "not one of TPT's templates")
                            .help(help);
                    }
                    it
                },
            ));
        }
        found
    }

    fn template_attributes(&mut self, template: &Template, span: Span) -> Attributes {
        let mut attributes = Attributes::new(template.operator_type, span);
        // Lint is not always told the variables, and any of them could set an attribute.
        attributes.incomplete = self.mode == Mode::Lint;
        for attribute in template.operator_type.attributes() {
            let variable = template.variables(attribute).find_map(|name| self.variables.get(&name));
            let preset = template.presets.iter().find(|(name, _)| *name == attribute.name);
            let setting = match (variable, preset) {
                (Some(variable), _) => {
                    setting(attribute, &variable.name, &variable.value, self.mode)
                }
                (None, Some((_, value))) if !attributes.incomplete => {
                    let mut text = MappedText::default();
                    text.push(value, span);
                    Assigned {
                        attribute,
                        name_span: span,
                        value_span: span,
                        values: Some(vec![text]),
                        partial: None,
                        is_unfilled: false,
                    }
                }
                _ => continue,
            };
            self.findings.extend(attributes.set(setting));
        }
        attributes
    }

    fn check_usable(
        &mut self,
        attributes: &Attributes,
        template: Option<&Template>,
        knows_file: bool,
    ) {
        let kind = attributes.operator_type;
        if let Some(feature) = kind.unsupported() {
            self.complete = false;
            let help = "do this part with another tool, and have the job read or write a file";
            let refusal = Diagnostic::unsupported(feature).label(attributes.span, "used here");
            return self.findings.add(refusal.help(help));
        }
        // An access module or Hadoop stands in for the file.
        let plugged = !knows_file || attributes.is_set("HadoopHost");
        self.complete &= !plugged;
        for required in kind.attributes().filter(|attribute| attribute.required) {
            let name = required.name;
            if attributes.is_set(name) || attributes.incomplete || plugged {
                continue;
            }
            let mut error = attributes.missing(name);
            if let Some(Template { prefix, .. }) = template {
                error = error.help(format!(
                    "give the job variable {prefix}{name}, or add `ATTR ({name} = '...')` here"
                ));
            }
            self.complete = false;
            self.findings.add(error);
        }
    }

    fn instances(&mut self, count: &ast::Name) -> Option<usize> {
        let number = count.text.parse().ok().filter(|number| (1..=MOST_INSTANCES).contains(number));
        if number.is_some() || count.unknown {
            return number;
        }
        let message = format!("an operator has from 1 to {MOST_INSTANCES} instances");
        self.findings.fail(
            Diagnostic::error(&BAD_INSTANCES, message)
                .label(count.span, "not in that range")
                .help("leave the count out: Pintail uses every core anyway"),
        )
    }
}

/// Sets each attribute that has a value. Returns what is wrong.
fn assign(attributes: &mut Attributes, written: &[ast::Attribute], mode: Mode) -> Vec<Diagnostic> {
    let kind = attributes.operator_type;
    let mut problems = Vec::new();
    for ast::Attribute { name, value, .. } in written {
        attributes.incomplete |= name.unknown;
        let Some(value) = value.as_ref().filter(|_| !name.unknown) else { continue };
        problems.extend(match kind.attribute(&name.text) {
            Some(attribute) => attributes.set(setting(attribute, name, value, mode)),
            None => kind.unknown_attribute(&name.text, name.span),
        });
    }
    problems
}

fn setting(
    attribute: &'static Attribute,
    name: &ast::Name,
    value: &ast::Value,
    mode: Mode,
) -> Assigned {
    let values = value.items.iter().map(|item| item.known().cloned()).collect();
    let partial = value.items.first().filter(|item| item.value.partial);
    let partial = partial.map(|item| item.value.as_str().to_owned());
    let mut known = value.items.iter().filter_map(|item| item.known());
    // The shell that runs a command does replace them.
    let is_unfilled = mode == Mode::Lint
        && attribute.name != "OsCmd"
        && known.any(|text| holds_placeholder(text.as_str()));
    Assigned {
        attribute,
        name_span: name.span,
        value_span: value.span,
        values,
        partial,
        is_unfilled,
    }
}
