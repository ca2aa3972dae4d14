//! Spells the script's own expressions in one way, so that a plan does not depend on layout.

use crate::language::tpt::script::{TokenKind, lexemes};

const KEYWORDS: &[&str] = &[
    "AND", "AS", "BETWEEN", "CASE", "ELSE", "END", "ESCAPE", "IN", "IS", "LIKE", "NOT", "NULL",
    "OR", "THEN", "WHEN",
];

/// `written` on one line, with no comments and with its keywords in capitals.
pub fn tidied(written: &str) -> String {
    let mut line = String::new();
    let (mut after_operand, mut tight) = (false, true);
    // How deep each open CAST is, and whether its type has begun.
    let mut casts: Vec<(usize, bool)> = Vec::new();
    let mut depth = 0_usize;
    for lexeme in lexemes(written).filter(|lexeme| lexeme.kind != TokenKind::Comment) {
        let text = &written[lexeme.range];
        let capitals = text.to_ascii_uppercase();
        let is_keyword = KEYWORDS.contains(&capitals.as_str());
        let in_type =
            lexeme.kind == TokenKind::Word && casts.last().is_some_and(|(_, typed)| *typed);
        tight &= !(text == "-" && line.ends_with('-'));
        if !(tight || matches!(text, "," | ")") || text == "(" && after_operand) {
            line.push(' ');
        }
        line.push_str(if is_keyword || in_type || capitals == "CAST" { &capitals } else { text });
        match (capitals.as_str(), casts.last_mut()) {
            ("CAST", _) => casts.push((depth, false)),
            ("AS", Some((_, typed))) => *typed = true,
            ("(", _) => depth += 1,
            (")", _) => {
                depth = depth.saturating_sub(1);
                casts.pop_if(|(opened, _)| *opened == depth);
            }
            _ => {}
        }
        tight = text == "(" || text == "-" && !after_operand;
        after_operand = match lexeme.kind {
            TokenKind::Symbol => text == ")",
            _ => !is_keyword || matches!(capitals.as_str(), "END" | "NULL"),
        };
    }
    line
}

#[cfg(test)]
mod tests {
    #[test]
    fn layout_and_comments_make_no_difference() {
        let written = "op='i'and/* why */(n>-1 or\n trim (Nm)in('a','b'))=cast(n-1 as char (2))||x";
        let tidy = "op = 'i' AND (n > -1 OR trim(Nm) IN ('a', 'b')) = CAST(n - 1 AS CHAR(2)) || x";
        assert_eq!(super::tidied(written), tidy);
    }
}
