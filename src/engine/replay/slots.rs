//! A hash table whose slots can be loaded before they are needed.
//!
//! Keys come in no order, so nearly every look-up misses the cache. A loop that only loads the next
//! few slots lets the processor wait for them all at once, which a library's table has no call for.

use std::hint::black_box;

/// How many keys to warm at a time.
pub(super) const LOOK_AHEAD: usize = 64;

/// Its keys are *tags*: well-mixed bits of a hash. 0 marks an empty slot, so that tag counts as 1.
#[derive(Clone)]
pub(super) struct Slots<Tag, T> {
    /// A power of two of them, probed in line.
    slots: Vec<(Tag, T)>,
    used: usize,
}

impl<Tag: Copy + Default + Ord + From<u8> + Into<u64>, T: Copy + Default> Slots<Tag, T> {
    pub fn with_capacity(tags: usize) -> Self {
        Self { slots: vec![Default::default(); (2 * tags).max(4).next_power_of_two()], used: 0 }
    }

    #[inline]
    pub fn warm(&self, tag: Tag) {
        black_box(self.slots[tag.into() as usize & (self.slots.len() - 1)].0);
    }

    #[inline]
    pub fn get(&self, tag: Tag) -> Option<T> {
        let (found, value) = self.slots[self.place(tag.max(1.into()))];
        (found != 0.into()).then_some(value)
    }

    /// Returns the value that it replaces.
    #[inline]
    pub fn insert(&mut self, tag: Tag, value: T) -> Option<T> {
        let tag = tag.max(1.into());
        let place = self.place(tag);
        let (found, old) = std::mem::replace(&mut self.slots[place], (tag, value));
        self.used += usize::from(found != tag);
        if self.used * 4 > self.slots.len() * 3 {
            self.grow();
        }
        (found == tag).then_some(old)
    }

    #[inline]
    fn place(&self, tag: Tag) -> usize {
        let mask = self.slots.len() - 1;
        let mut place = tag.into() as usize & mask;
        while self.slots[place].0 != tag && self.slots[place].0 != 0.into() {
            place = (place + 1) & mask;
        }
        place
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Default::default(); 2 * self.slots.len()];
        let old = std::mem::replace(&mut self.slots, larger);
        for (tag, value) in old.into_iter().filter(|(tag, _)| *tag != 0.into()) {
            let place = self.place(tag);
            self.slots[place] = (tag, value);
        }
    }
}
