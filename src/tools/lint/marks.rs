//! Spells what a shell or a templating tool will fill in as `${name}`, which lint takes for unknown.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::sql::placeholder_for;
use crate::sql::syntax::lexer::{TokenKind, tokens};

/// An escaped character, a variable in braces, a command, or a bare variable.
static OF_SHELLS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let command = r"\$\((?:[^()\n]|\([^()\n]*\))*\)|`[^`\n]*`";
    Regex::new(&format!(r"\\([$`\\])|\$\{{[^{{}}\n]*\}}|({command})|\$([A-Za-z_]\w*|\d)")).ok()
});

/// After those that stay as they are, the marks that count anywhere, and then those that a string
/// may hold for other reasons.
static OF_TEMPLATES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let (kept, name) = (r"\$\{[^{}\n]*\}|\{\{[^{}\n]*\}\}", r"[A-Za-z_][\w.]*");
    let anywhere = format!(r"\$\$?([A-Za-z_]\w*)|%%({name})%%|@@({name})@@|#({name})#");
    let in_code = format!(r"<<({name})>>|<({name})>|\{{(\w[\w.]*)\}}|%({name})%|@({name})@");
    Regex::new(&format!("{kept}|{anywhere}|{in_code}")).ok()
});
/// The last group of `OF_TEMPLATES` that counts in a string.
const LAST_IN_STRINGS: usize = 4;

/// For the text of a here-document that the shell expands.
pub(super) fn of_shells(text: &str) -> String {
    let Some(pattern) = OF_SHELLS.as_ref() else { return text.into() };
    let spelt = |found: &Captures<'_>| match (found.get(1), found.get(2), found.get(3)) {
        (Some(escaped), ..) => escaped.as_str().to_owned(),
        (_, Some(_), _) => placeholder_for("command"),
        (.., Some(variable)) => placeholder_for(variable.as_str()),
        _ => found[0].to_owned(),
    };
    pattern.replace_all(text, spelt).into_owned()
}

pub(super) fn of_templates(text: &str) -> String {
    // Most scripts have none, and then the pattern need not be built.
    let pattern = text.contains(['$', '%', '@', '#', '<', '{']).then(|| OF_TEMPLATES.as_ref());
    let Some(pattern) = pattern.flatten() else { return text.into() };
    let mut code = tokens(text).peekable();
    let spelt = |found: &Captures<'_>| {
        let start = found.get(0).map_or(0, |whole| whole.start());
        while code.next_if(|token| token.range.end <= start).is_some() {}
        let token = code.peek().filter(|token| token.range.start <= start);
        let name =
            found.iter().enumerate().skip(1).find_map(|(group, it)| Some((group, it?.as_str())));
        match (token, name) {
            // A name such as `a$b`, or a FORMAT such as `$ZZ9`.
            (_, Some((1, name)))
                if text[..start].ends_with(char::is_alphanumeric)
                    || name.trim_start_matches(['Z', 'z', '9']).is_empty() =>
            {
                found[0].to_owned()
            }
            (Some(token), Some((group, name)))
                if group <= LAST_IN_STRINGS || token.kind != TokenKind::Quoted =>
            {
                placeholder_for(name)
            }
            _ => found[0].to_owned(),
        }
    };
    pattern.replace_all(text, spelt).into_owned()
}
