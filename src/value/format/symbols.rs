//! The third argument of TO_CHAR and TO_NUMBER, such as `NLS_NUMERIC_CHARACTERS = ',.'`.

pub(super) struct Symbols {
    /// What `D` and `G` stand for.
    pub marks: (char, char),
    pub currency: String,
    pub iso_currency: String,
    pub dual_currency: String,
}

impl Symbols {
    /// Those of US English, but for the settings in `text`. `None` if it is not a list of them.
    pub fn new(text: &str) -> Option<Self> {
        let mut symbols = Self {
            marks: ('.', ','),
            currency: "$".to_owned(),
            iso_currency: "USD".to_owned(),
            dual_currency: "$".to_owned(),
        };
        let mut rest = text.trim();
        while !rest.is_empty() {
            let (name, after) = rest.split_once('=')?;
            let (value, after) = after.trim_start().strip_prefix('\'')?.split_once('\'')?;
            let name = name.trim().to_ascii_uppercase();
            match (
                name.strip_prefix("NLS_").unwrap_or(&name),
                &value.chars().collect::<Vec<_>>()[..],
            ) {
                ("NUMERIC_CHARACTERS", &[point, group]) if point != group => {
                    symbols.marks = (point, group)
                }
                ("CURRENCY", _) => symbols.currency = value.to_owned(),
                ("ISO_CURRENCY", _) => symbols.iso_currency = value.to_owned(),
                ("DUAL_CURRENCY", _) => symbols.dual_currency = value.to_owned(),
                _ => return None,
            }
            rest = after.trim_start_matches([' ', ',']);
        }
        Some(symbols)
    }
}
