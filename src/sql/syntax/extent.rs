//! Where a procedure ends, for readers that cut a script at semicolons.

use super::lexer::tokens;

/// The length of the CREATE or REPLACE PROCEDURE that `text` starts with, with its last semicolon.
/// It need not parse: one that is never closed runs up to the next dot command.
pub fn procedure_length(text: &str) -> Option<usize> {
    let is = |word: &str, known: &[&str]| known.iter().any(|it| it.eq_ignore_ascii_case(word));
    let mut tokens = tokens(text).peekable();
    tokens.next().filter(|token| is(token.text, &["CREATE", "REPLACE"]))?;
    let mut previous = tokens.next().filter(|token| is(token.text, &["PROCEDURE"]))?.text;
    let mut depth = 0_usize;
    while let Some(token) = tokens.next() {
        let (word, next) = (token.text, tokens.peek().map_or("", |next| next.text));
        if word == ";" && (depth == 0 || next == ".") {
            return Some(token.range.end);
        }
        // BEGIN and END are also functions of a period, and CASE_N has a NO CASE.
        let bounds_block = !is(next, &["TRANSACTION", "("]);
        if is(word, &["END"]) && bounds_block {
            depth = depth.saturating_sub(1);
        } else if is(word, &["BEGIN"]) && bounds_block
            || is(word, &["CASE", "IF", "DO", "LOOP", "REPEAT"])
                && !is(previous, &["END", "NO", "."])
        {
            depth += 1;
        }
        previous = word;
    }
    Some(text.len())
}
