//! Damaged scripts get diagnostics that can be shown, and never a panic.

use super::{SAMPLE, check};
use crate::language::Mode;
use crate::language::tpt::script::lexemes;

const STRAYS: &[&str] =
    &["'", "\"", "(", ")", ";", ",", "@", "@x", "/*", "||", "é", "0", "[", "$$JOBID"];

fn mutated(random: &mut fastrand::Rng) -> String {
    // Splitting at blanks reaches inside the SQL strings, and splitting at tokens keeps them whole.
    let mut pieces: Vec<&str> = match random.bool() {
        true => SAMPLE.split(' ').filter(|piece| !piece.is_empty()).collect(),
        false => lexemes(SAMPLE).map(|lexeme| &SAMPLE[lexeme.range]).collect(),
    };
    for _ in 0..random.usize(1..4) {
        let (here, there) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
        match random.u8(..10) {
            0..3 => drop(pieces.remove(here)),
            3..5 => pieces[here] = pieces[there],
            5..7 => pieces.insert(here, STRAYS[random.usize(..STRAYS.len())]),
            7 => pieces[here] = "@unknown",
            8 => pieces.swap(here, there),
            _ => pieces.truncate(here.max(there).max(4)),
        }
    }
    pieces.join(" ")
}

#[test]
fn a_mutated_script_is_refused_in_place_or_compiles_whole() {
    let rounds = std::env::var("PINTAIL_TEST_ROUNDS").map_or(150, |text| text.parse().unwrap());
    for seed in 0..rounds {
        let text = mutated(&mut fastrand::Rng::with_seed(seed));
        let mode = if seed % 3 == 0 { Mode::Lint } else { Mode::Run };
        let checked = check(&text, "", mode);
        for diagnostic in &checked.diagnostics {
            let context = format!("seed {seed}: {diagnostic:?}\n{text}");
            assert_ne!(diagnostic.code.name, "internal", "{context}");
            assert!(!diagnostic.labels.is_empty(), "{context}");
            for span in diagnostic.labels.iter().map(|label| label.span) {
                assert!(checked.sources.text(span.source).get(span.range()).is_some(), "{context}");
            }
        }
        if mode == Mode::Run && checked.errors().is_empty() {
            let whole = checked.job.steps.iter().all(|step| step.is_complete());
            assert!(whole && !checked.job.steps.is_empty(), "seed {seed}:\n{text}");
        }
    }
}
