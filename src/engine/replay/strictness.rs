//! Which changes to a value count as alterations, and which of those refuse their record.

use crate::sql::Violation;
use crate::value::{Alteration, Conversion};

/// The default refuses nothing, like Teradata.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Strictness {
    pub rejects_altered: bool,
    pub rejects_leading_zeros: bool,
}

impl Strictness {
    /// A written CAST asks for its value to be cut or rounded, but not for a number to be made up.
    pub(super) fn counts(self, alteration: Alteration, conversion: &Conversion) -> bool {
        !conversion.is_explicit()
            || match alteration {
                Alteration::TextCut
                | Alteration::FractionDropped
                | Alteration::FractionRounded
                | Alteration::TimeDropped
                | Alteration::MovedToOtherZone => false,
                // The script expects such years, though it does not say their century.
                Alteration::TwoDigitYear => !self.rejects_altered,
                _ => true,
            }
    }

    pub(super) fn refusal(self, alteration: Alteration) -> Option<Violation> {
        self.rejects_altered.then_some(Violation::Altered(alteration))
    }

    pub(super) fn looks_for_zeros(self, conversion: &Conversion) -> bool {
        self.rejects_leading_zeros && conversion.result_type().data.is_numeric()
    }
}

/// As in `0077` or `-01.5`, but not `0` or `0.5`.
pub(super) fn has_leading_zero(text: &[u8]) -> bool {
    let start = text.iter().position(|byte| byte.is_ascii_digit() || *byte == b'.');
    matches!(text[start.unwrap_or(0)..], [b'0', b'0'..=b'9', ..])
}
