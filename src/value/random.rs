//! Where RANDOM's numbers come from.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A series of numbers. Its clones go on with it, on any thread.
#[derive(Clone, Debug, Default)]
pub struct Random {
    /// Without one, every run has another series.
    seed: Option<u64>,
    drawn: Arc<AtomicU64>,
    /// How many series have branched off, from this one and all its kin.
    branches: Arc<AtomicU64>,
}

impl Random {
    pub fn seeded(&self, seed: Option<u64>) -> Self {
        Self { seed, ..self.clone() }
    }

    /// Whether any statement that calls RANDOM has been bound.
    pub fn is_in_use(&self) -> bool {
        self.branches.load(Ordering::Relaxed) > 0
    }

    /// A series for one call in a statement, which calls on other threads do not disturb.
    pub(super) fn branch(&self) -> Self {
        let number = self.branches.fetch_add(1, Ordering::Relaxed);
        let seed = self.seed.map(|seed| xxh3_64_with_seed(&number.to_le_bytes(), seed));
        Self { seed, drawn: Arc::default(), branches: Arc::clone(&self.branches) }
    }

    pub(super) fn draw(&self, range: RangeInclusive<i32>) -> i32 {
        let Some(seed) = self.seed else { return fastrand::i32(range) };
        let place = self.drawn.fetch_add(1, Ordering::Relaxed);
        fastrand::Rng::with_seed(xxh3_64_with_seed(&place.to_le_bytes(), seed)).i32(range)
    }
}

impl PartialEq for Random {
    fn eq(&self, other: &Self) -> bool {
        self.seed == other.seed
    }
}
