//! Finds the bytes that have a meaning in a delimited file, 64 at a time.
//!
//! Fields are short, so a call to memchr for each spends more time starting than searching.

const WINDOW: usize = 64;

pub(super) struct Marks<'a> {
    bytes: &'a [u8],
    /// Line ends are marks too.
    wanted: [u8; 3],
    /// Where the window starts.
    start: usize,
    /// A bit for each mark in the window that is still to come.
    pending: u64,
}

impl<'a> Marks<'a> {
    pub fn new(bytes: &'a [u8], wanted: [u8; 3]) -> Self {
        let mut marks = Self { bytes, wanted, start: 0, pending: 0 };
        marks.look_at(0);
        marks
    }

    /// Drops the marks before `position`, which must not lie before one that was returned.
    #[inline]
    pub fn skip_to(&mut self, position: usize) {
        match position.checked_sub(self.start) {
            Some(offset @ ..WINDOW) => self.pending &= u64::MAX << offset,
            _ => self.look_at(position),
        }
    }

    fn look_at(&mut self, start: usize) {
        let rest = self.bytes.get(start..).unwrap_or_default();
        self.start = start;
        self.pending = match rest.first_chunk() {
            Some(window) => self.bits(window),
            None => {
                let mut window = [0; WINDOW];
                window[..rest.len()].copy_from_slice(rest);
                self.bits(&window) & !(u64::MAX << rest.len())
            }
        };
    }

    /// Written so that the compiler compares with vector instructions.
    #[inline]
    fn bits(&self, window: &[u8; WINDOW]) -> u64 {
        /// Multiplying by this gathers the lowest bit of each byte in the highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let [first, second, third] = self.wanted;
        let mut flags = [0; WINDOW];
        for (flag, &byte) in flags.iter_mut().zip(window) {
            let is_wanted = (byte == first) | (byte == second) | (byte == third);
            *flag = u8::from(is_wanted | (byte == b'\n') | (byte == b'\r'));
        }
        let words = flags.as_chunks().0.iter().rev();
        words.fold(0, |bits, word| bits << 8 | u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56)
    }
}

impl Iterator for Marks<'_> {
    /// A position, and the byte there.
    type Item = (usize, u8);

    #[inline]
    fn next(&mut self) -> Option<(usize, u8)> {
        while self.pending == 0 {
            if self.start + WINDOW >= self.bytes.len() {
                return None;
            }
            self.look_at(self.start + WINDOW);
        }
        let position = self.start + self.pending.trailing_zeros() as usize;
        self.pending &= self.pending - 1;
        Some((position, self.bytes[position]))
    }
}
