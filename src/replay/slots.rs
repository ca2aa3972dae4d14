//! A hash table whose slots can be loaded before they are needed.
//!
//! Keys come in no order, so nearly every look-up misses the cache. A loop that only loads the next
//! few slots lets the processor wait for them all at once, which a library's table has no call for.

use std::hint::black_box;

/// How many keys to warm at a time.
pub(super) const LOOK_AHEAD: usize = 64;

const EMPTY: u32 = 0;

/// Its keys are *tags*: 32 well-mixed bits of a hash. The tags 0 and 1 count as one.
#[derive(Clone)]
pub(super) struct Slots<T> {
    /// A power of two of them, probed in line.
    slots: Vec<(u32, T)>,
    used: usize,
}

impl<T: Copy + Default> Slots<T> {
    pub fn with_capacity(tags: usize) -> Self {
        Self { slots: vec![(EMPTY, T::default()); (2 * tags).max(4).next_power_of_two()], used: 0 }
    }

    #[inline]
    pub fn warm(&self, tag: u32) {
        black_box(self.slots[tag as usize & (self.slots.len() - 1)].0);
    }

    #[inline]
    pub fn get(&self, tag: u32) -> Option<T> {
        let (found, value) = self.slots[self.place(tag.max(1))];
        (found != EMPTY).then_some(value)
    }

    /// Returns the value that it replaces.
    #[inline]
    pub fn insert(&mut self, tag: u32, value: T) -> Option<T> {
        let place = self.place(tag.max(1));
        let (found, old) = std::mem::replace(&mut self.slots[place], (tag.max(1), value));
        self.used += usize::from(found == EMPTY);
        if self.used * 4 > self.slots.len() * 3 {
            self.grow();
        }
        (found != EMPTY).then_some(old)
    }

    #[inline]
    fn place(&self, tag: u32) -> usize {
        let mask = self.slots.len() - 1;
        let mut place = tag as usize & mask;
        while self.slots[place].0 != tag && self.slots[place].0 != EMPTY {
            place = (place + 1) & mask;
        }
        place
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![(EMPTY, T::default()); 2 * self.slots.len()];
        for (tag, value) in
            std::mem::replace(&mut self.slots, larger).into_iter().filter(|(tag, _)| *tag != EMPTY)
        {
            let place = self.place(tag);
            self.slots[place] = (tag, value);
        }
    }
}
