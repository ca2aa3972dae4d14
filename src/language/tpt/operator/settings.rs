//! The values of one operator's attributes, checked against its table.

use super::{
    Attribute, BAD_ATTRIBUTE, Effect, Kind, MISSING_ATTRIBUTE, OperatorType, UNKNOWN_ATTRIBUTE,
};
use crate::diagnostic::{Diagnostic, Fix, MappedText, Severity, Span, closest};
use crate::sql::syntax::UNFILLED_PLACEHOLDER;

/// An operator's attributes where it is used: overrides over the definition or the template.
///
/// Values are checked as they are set, so reading cannot fail. Readers name an attribute as its
/// table spells it; one that this kind of operator lacks is simply unset.
#[derive(Clone, Debug)]
pub struct Attributes {
    pub operator_type: OperatorType,
    /// The operator's name where it is used.
    pub span: Span,
    /// Whether text that nobody can see, such as an undefined variable, may set more.
    pub incomplete: bool,
    settings: Vec<Assigned>,
}

#[derive(Clone, Debug)]
pub struct Assigned {
    pub attribute: &'static Attribute,
    pub name_span: Span,
    pub value_span: Span,
    /// One item unless it is an array. None if the value is unknown, or was refused.
    pub values: Option<Vec<MappedText>>,
    /// Its first item, if that holds the placeholder of an undefined variable.
    pub partial: Option<String>,
    /// Whether lint is to expect that another program replaces a placeholder in the value.
    pub is_unfilled: bool,
}

impl Attributes {
    pub fn new(operator_type: OperatorType, span: Span) -> Self {
        Self { operator_type, span, incomplete: false, settings: Vec::new() }
    }

    /// Replaces the attribute's value; empty text unsets it. Returns what is wrong with the value.
    pub fn set(&mut self, mut setting: Assigned) -> Option<Diagnostic> {
        self.settings.retain(|earlier| earlier.attribute.name != setting.attribute.name);
        let empty = |values: &Vec<MappedText>| values.iter().all(|it| it.as_str().is_empty());
        if setting.values.as_ref().is_some_and(empty) {
            return None;
        }
        let problem = setting.problem();
        if problem.is_some() {
            setting.values = None;
        }
        let is_excused =
            setting.is_unfilled && !matches!(setting.attribute.effect, Effect::Unsupported(_));
        self.settings.push(setting);
        problem.filter(|_| !is_excused)
    }

    pub fn settings(&self) -> &[Assigned] {
        &self.settings
    }

    /// None if the script gives no value, whatever the default.
    pub fn setting(&self, name: &str) -> Option<&Assigned> {
        debug_assert!(
            OperatorType::ALL.iter().any(|kind| kind.attribute(name).is_some()),
            "{name}"
        );
        self.settings.iter().find(|setting| setting.attribute.name.eq_ignore_ascii_case(name))
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.setting(name).is_some()
    }

    /// Whether nobody can tell the value. The other readers then give the default.
    pub fn is_unknown(&self, name: &str) -> bool {
        self.setting(name).map_or(self.incomplete, |setting| setting.values.is_none())
    }

    /// Where the value is written, or else the operator.
    pub fn span(&self, name: &str) -> Span {
        self.setting(name).map_or(self.span, |setting| setting.value_span)
    }

    /// The items as written, without the default.
    pub fn values(&self, name: &str) -> &[MappedText] {
        self.setting(name).and_then(|setting| setting.values.as_deref()).unwrap_or_default()
    }

    /// The value as written, or else the default.
    pub fn text(&self, name: &str) -> Option<&str> {
        let written = self.values(name).first().map(MappedText::as_str);
        written.or_else(|| self.operator_type.attribute(name)?.default)
    }

    pub fn integer(&self, name: &str) -> Option<u64> {
        self.operator_type.attribute(name)?.kind.integer(self.text(name)?)
    }

    /// The value, or else the default, as the table spells it.
    pub fn choice(&self, name: &str) -> Option<&'static str> {
        self.operator_type.attribute(name)?.kind.choice(self.text(name)?)
    }

    /// Whether the value is Yes or On, or a longer choice that starts with Yes.
    pub fn flag(&self, name: &str) -> bool {
        self.choice(name).is_some_and(|choice| choice.starts_with("Yes") || choice == "On")
    }

    /// An error that points at the attribute's value. One with a placeholder may yet be right.
    pub fn invalid(&self, name: &str, message: impl Into<String>) -> Diagnostic {
        if let Some(unfilled) = self.setting(name).and_then(Assigned::unfilled) {
            return unfilled;
        }
        let label = if self.is_set(name) { "set here" } else { "this operator" };
        Diagnostic::error(&BAD_ATTRIBUTE, message).label(self.span(name), label)
    }

    /// An error for an attribute that is needed and has no value.
    pub fn missing(&self, name: &str) -> Diagnostic {
        let kind = self.operator_type.keywords();
        Diagnostic::error(&MISSING_ATTRIBUTE, format!("the {kind} operator needs {name}"))
            .label(self.span, format!("no {name} is set"))
            .help(format!("add `{name} = '...'` to the operator's attributes"))
    }
}

impl Assigned {
    /// The warning that takes the place of any complaint about a value with a placeholder.
    pub fn unfilled(&self) -> Option<Diagnostic> {
        self.is_unfilled.then(|| {
            let message = format!("{} holds a placeholder", self.attribute.name);
            Diagnostic::warning(&UNFILLED_PLACEHOLDER, message)
                .label(self.value_span, "neither TPT nor Pintail fills this in")
                .help("replace it before the job runs, or join in a job variable with ||")
        })
    }

    fn problem(&self) -> Option<Diagnostic> {
        let Attribute { name, kind, array, effect, .. } = *self.attribute;
        if let Effect::Unsupported(feature) = effect {
            let help = format!("Pintail reads and writes local files; remove {name} to use one");
            return Some(Diagnostic::unsupported(feature).label(self.name_span, "").help(help));
        }
        let values = self.values.as_deref()?;
        let mut problem = if values.len() > 1 && !array {
            Diagnostic::error(&BAD_ATTRIBUTE, format!("{name} takes one value, not a list"))
                .label(self.value_span, format!("{} values", values.len()))
                .help("keep one value, without the brackets")
        } else {
            let refused = |value: &&str| !value.is_empty() && !kind.accepts(value);
            self.refusal(values.iter().map(MappedText::as_str).find(refused)?)
        };
        if effect == Effect::Ignored {
            problem.severity = Severity::Warning;
        }
        Some(problem)
    }

    fn refusal(&self, value: &str) -> Diagnostic {
        let Attribute { name, kind, .. } = *self.attribute;
        let help = match (kind.suggestion(value), kind) {
            (Some(choice), _) => format!("did you mean '{choice}'?"),
            (None, Kind::Integer(..)) if value.trim().parse::<i128>().is_ok() => {
                "write a number in that range, or leave the attribute out".into()
            }
            (None, Kind::Integer(..)) => "write the number in digits alone".into(),
            (None, _) => "write one of these, in any case".into(),
        };
        Diagnostic::error(&BAD_ATTRIBUTE, format!("{name} takes {}", kind.describe()))
            .label(self.value_span, "not this")
            .help(help)
    }
}

impl OperatorType {
    /// The warning for a name that is not in this operator's table, if it has a table.
    pub fn unknown_attribute(self, name: &str, span: Span) -> Option<Diagnostic> {
        self.attributes().next()?;
        let message = format!("the {} operator has no attribute `{name}`", self.keywords());
        let warning = Diagnostic::warning(&UNKNOWN_ATTRIBUTE, message).label(span, "ignored");
        if let Some(owner) = Self::ALL.iter().find(|other| other.attribute(name).is_some()) {
            let owner = owner.keywords();
            return Some(warning.help(format!("it belongs to the {owner} operator; remove it")));
        }
        Some(match closest(name, self.attributes().map(|attribute| attribute.name)) {
            Some(meant) => warning.help(format!("did you mean {meant}?")).fix(Fix {
                title: format!("Change to {meant}"),
                edits: vec![(span, meant.into())],
                safe: false,
            }),
            None => warning.help("remove it; TPT ignores it too"),
        })
    }
}
