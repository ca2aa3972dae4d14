//! One row of an attribute table.

use crate::diagnostic::closest;
use crate::value::Zone;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attribute {
    pub name: &'static str,
    pub kind: Kind,
    pub default: Option<&'static str>,
    pub required: bool,
    /// Whether it takes several values, as `['a', 'b']`.
    pub array: bool,
    pub effect: Effect,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Text,
    /// A whole number in this inclusive range, quoted or not.
    Integer(u64, u64),
    /// One of these words in any case, or the first letter that starts it.
    Choice(&'static [&'static str]),
    /// On or Off, in full.
    Switch,
    /// What follows SET TIME ZONE.
    Zone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Applied,
    /// Means nothing without Teradata, so a bad value is only a warning.
    Ignored,
    /// Means nothing without Teradata, but TPT is known to refuse a bad value.
    Checked,
    /// Giving it a value asks for the named feature, which Pintail lacks.
    Unsupported(&'static str),
}

impl Kind {
    pub const FLAG: Kind = Kind::Choice(&["Yes", "No"]);
    pub const COUNT: Kind = Kind::Integer(0, i64::MAX as u64);

    /// The words that it takes; none if it takes any text or a number.
    pub fn choices(self) -> &'static [&'static str] {
        match self {
            Kind::Choice(choices) => choices,
            Kind::Switch => &["On", "Off"],
            Kind::Text | Kind::Integer(..) | Kind::Zone => &[],
        }
    }

    /// The table's spelling of the choice that `value` names.
    pub fn choice(self, value: &str) -> Option<&'static str> {
        let value = value.trim();
        let abbreviates = |choice: &str| {
            self != Kind::Switch && choice.get(..1).is_some_and(|it| it.eq_ignore_ascii_case(value))
        };
        let mut choices = self.choices().iter().copied();
        choices.find(|choice| choice.eq_ignore_ascii_case(value) || abbreviates(choice))
    }

    pub fn integer(self, value: &str) -> Option<u64> {
        let Kind::Integer(least, most) = self else { return None };
        value.trim().parse().ok().filter(|number| (least..=most).contains(number))
    }

    pub fn zone(value: &str) -> Option<Zone> {
        let value = value.trim().to_ascii_uppercase().replace('\'', "");
        let interval = value.strip_prefix("INTERVAL").and_then(|rest| rest.split_once("HOUR"));
        match interval {
            Some((offset, _)) => Zone::named(&offset.replace(' ', "")),
            None if matches!(value.as_str(), "" | "LOCAL" | "USER") => Some(Zone::default()),
            None => Zone::named(&value),
        }
    }

    pub fn accepts(self, value: &str) -> bool {
        if self == Kind::Zone {
            return Self::zone(value).is_some();
        }
        self == Kind::Text || self.integer(value).is_some() || self.choice(value).is_some()
    }

    /// What it takes, to follow the word "takes".
    pub fn describe(self) -> String {
        match self {
            Kind::Text => "text".into(),
            Kind::Zone => "a time zone or an offset".into(),
            Kind::Integer(0, _) if self == Kind::COUNT => "a whole number".into(),
            Kind::Integer(least, most) => format!("a number from {least} to {most}"),
            Kind::Choice(_) | Kind::Switch => match self.choices().split_last() {
                Some((only, [])) => (*only).into(),
                Some((last, others)) => format!("{} or {last}", others.join(", ")),
                None => String::new(),
            },
        }
    }

    pub(super) fn suggestion(self, value: &str) -> Option<&'static str> {
        closest(value, self.choices().iter().copied())
    }
}

impl Attribute {
    pub(super) const fn new(name: &'static str, kind: Kind, doc: &'static str) -> Self {
        let effect = Effect::Applied;
        Self { name, kind, default: None, required: false, array: false, effect, doc }
    }

    pub(super) const fn text(name: &'static str, doc: &'static str) -> Self {
        Self::new(name, Kind::Text, doc)
    }

    pub(super) const fn count(name: &'static str, doc: &'static str) -> Self {
        Self::new(name, Kind::COUNT, doc)
    }

    /// Yes or No, and No unless a default is added.
    pub(super) const fn flag(name: &'static str, doc: &'static str) -> Self {
        Self::new(name, Kind::FLAG, doc).default("No")
    }

    /// The first choice is the default.
    pub(super) const fn choice(
        name: &'static str,
        choices: &'static [&'static str],
        doc: &'static str,
    ) -> Self {
        Self::new(name, Kind::Choice(choices), doc).default(choices[0])
    }

    pub(super) const fn default(self, value: &'static str) -> Self {
        Self { default: Some(value), ..self }
    }

    pub(super) const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub(super) const fn array(self) -> Self {
        Self { array: true, ..self }
    }

    pub(super) const fn ignored(self) -> Self {
        Self { effect: Effect::Ignored, default: None, ..self }
    }

    pub(super) const fn checked(self) -> Self {
        Self { effect: Effect::Checked, ..self }
    }

    pub(super) const fn unsupported(self, feature: &'static str) -> Self {
        Self { effect: Effect::Unsupported(feature), ..self }
    }
}
