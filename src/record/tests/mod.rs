//! Seeded properties of the readers and writers.

mod pace;
mod round_trip;

use super::trial::{Row, any_encoding, any_pace, any_quoted_dialect, pick, read, strict_options};

/// Text that is thick with what any of those dialects gives a meaning.
fn awkward_text(random: &mut fastrand::Rng, length: usize) -> String {
    let characters: Vec<_> = "aab1é€  ,,||\t¦-~\"\"\\[]<>\n\r".chars().collect();
    (0..length).map(|_| pick(random, &characters)).collect()
}
