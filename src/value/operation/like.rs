//! LIKE, which sees trailing blanks.

use super::function::{Function, Parameter, returns};
use super::strings::with_case_rule;
use crate::value::{Fault, Value};

pub(super) static LIKE: Function =
    Function::new("LIKE", &[Parameter::Text; 3], returns::condition, |call| {
        let [text, pattern] = [0, 1].map(|index| with_case_rule(call, index));
        let escape = match with_case_rule(call, 2).parse::<char>() {
            Err(_) if call.arguments.len() > 2 => return Err(Fault::BadEscape),
            escape => escape.ok(),
        };
        Ok(Value::Boolean(matches(&text, &pieces(&pattern, escape)?)))
    })
    .requiring(2);

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Exactly(char),
    AnyOne,
    AnyRun,
}

fn pieces(pattern: &str, escape: Option<char>) -> Result<Vec<Piece>, Fault> {
    let (mut pieces, mut characters) = (Vec::with_capacity(pattern.len()), pattern.chars());
    while let Some(character) = characters.next() {
        pieces.push(match character {
            _ if Some(character) == escape => {
                let escapable = |next: &char| ['%', '_', character].contains(next);
                Piece::Exactly(characters.next().filter(escapable).ok_or(Fault::BadEscape)?)
            }
            '%' => Piece::AnyRun,
            '_' => Piece::AnyOne,
            other => Piece::Exactly(other),
        });
    }
    Ok(pieces)
}

/// After a mismatch only the last `%` needs to take more, so no pattern makes this exponential.
fn matches(text: &str, pattern: &[Piece]) -> bool {
    let (mut text, mut pattern) = (text.chars(), pattern);
    let mut last_run = None;
    loop {
        if let [Piece::AnyRun, rest @ ..] = pattern {
            (pattern, last_run) = (rest, Some((text.clone(), rest)));
            continue;
        }
        match (text.next(), pattern) {
            (None, _) => return pattern.is_empty(),
            (Some(next), [piece, rest @ ..])
                if [Piece::AnyOne, Piece::Exactly(next)].contains(piece) =>
            {
                pattern = rest
            }
            _ => {
                let Some((start, rest)) = &mut last_run else { return false };
                start.next();
                (text, pattern) = (start.clone(), rest);
            }
        }
    }
}
