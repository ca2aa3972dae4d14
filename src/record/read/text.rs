//! Lines of bytes, and the same lines as text. LF, CRLF and CR all end a line.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::record::Encoding;

/// Where the line at `from` ends, and where the next one starts.
#[inline]
pub(super) fn line_end(text: &[u8], from: usize) -> (usize, usize) {
    match memchr::memchr2(b'\n', b'\r', &text[from..]).map(|at| from + at) {
        None => (text.len(), text.len()),
        Some(end) if text[end..].starts_with(b"\r\n") => (end, end + 2),
        Some(end) => (end, end + 1),
    }
}

/// DOS ends a file with Control-Z.
#[inline]
pub(super) fn is_blank(line: &str, delimiter: &str) -> bool {
    line.bytes().all(|byte| matches!(byte, b' ' | b'\t' | 0x1A)) && !line.contains(delimiter)
}

pub(super) fn count_line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
        .count()
}

/// The lines of `bytes`, without their ends.
pub(super) fn lines(bytes: &[u8], encoding: Encoding) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        if start == bytes.len() {
            return None;
        }
        let (end, next) = match encoding.is_utf16() {
            true => wide_line_end(bytes, start, encoding),
            false => line_end(bytes, start),
        };
        Some(std::mem::replace(&mut start, next)..end)
    })
}

fn wide_line_end(bytes: &[u8], from: usize, encoding: Encoding) -> (usize, usize) {
    let ascii = |at: usize| bytes.get(at..at + 2).and_then(|unit| encoding.ascii(unit));
    match (from..bytes.len()).step_by(2).find(|&at| matches!(ascii(at), Some(b'\n' | b'\r'))) {
        None => (bytes.len(), bytes.len()),
        Some(end) if (ascii(end), ascii(end + 2)) == (Some(b'\r'), Some(b'\n')) => (end, end + 4),
        Some(end) => (end, end + 2),
    }
}

/// The length of the whole lines in `bytes`. A CR at the very end may be half of a CRLF.
pub(super) fn last_line_end(bytes: &[u8], encoding: Encoding) -> Option<usize> {
    let unit = encoding.unit();
    let ascii = |index: usize| encoding.ascii(&bytes[index * unit..(index + 1) * unit]);
    let mut units = bytes.len() / unit;
    if ascii(units.checked_sub(1)?) == Some(b'\r') {
        units -= 1;
    }
    let last = match unit {
        1 => memchr::memrchr2(b'\n', b'\r', &bytes[..units]),
        _ => (0..units).rfind(|&index| matches!(ascii(index), Some(b'\n' | b'\r'))),
    };
    last.map(|index| (index + 1) * unit)
}

/// A chunk as text, line for line, with the bytes that it came from.
#[derive(Debug)]
pub(super) struct Decoded {
    pub text: Arc<String>,
    /// The lines, from 0, that hold bytes which do not decode.
    pub undecodable: Vec<u32>,
    pub encoding: Encoding,
    /// None if they are the text's own.
    original: Option<Vec<u8>>,
    original_lines: OnceLock<Vec<Range<usize>>>,
}

impl Decoded {
    #[allow(unsafe_code)]
    pub fn new(bytes: Vec<u8>, encoding: Encoding, replacement: Option<char>) -> Self {
        let mut undecodable = Vec::new();
        let (text, original) =
            if encoding == Encoding::UTF8 && simdutf8::basic::from_utf8(&bytes).is_ok() {
                // SAFETY: validated just above, several times faster than `String::from_utf8` can.
                (unsafe { String::from_utf8_unchecked(bytes) }, None)
            } else if let Some(text) = encoding.decode(&bytes) {
                (text.into_owned(), Some(bytes))
            } else {
                (decode_each_line(&bytes, encoding, replacement, &mut undecodable), Some(bytes))
            };
        let original_lines = OnceLock::new();
        Self { text: Arc::new(text), undecodable, encoding, original, original_lines }
    }

    pub fn bytes(&self) -> &[u8] {
        self.original.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// The bytes of the whole lines in `range` of the text, the first of which is `line`.
    pub fn raw(&self, range: Range<usize>, line: u32) -> &[u8] {
        let Some(original) = &self.original else { return &self.text.as_bytes()[range] };
        let (first, lines) = (line as usize, self.original_lines());
        &original[lines[first].start..lines[first + count_line_ends(&self.text[range])].end]
    }

    /// The bytes from `line`, which starts at `start` in the text, to the end.
    pub fn rest(&self, start: usize, line: u32) -> &[u8] {
        match &self.original {
            None => &self.text.as_bytes()[start..],
            Some(original) => &original[self.original_lines()[line as usize].start..],
        }
    }

    fn original_lines(&self) -> &[Range<usize>] {
        self.original_lines.get_or_init(|| lines(self.bytes(), self.encoding).collect())
    }
}

fn decode_each_line(
    bytes: &[u8],
    encoding: Encoding,
    replacement: Option<char>,
    undecodable: &mut Vec<u32>,
) -> String {
    let mut text = String::with_capacity(bytes.len());
    let mut done = 0;
    for (number, line) in lines(bytes, encoding).enumerate() {
        text.push_str(&encoding.decode_lossy(&bytes[done..line.start]));
        done = line.end;
        text.push_str(&encoding.decode(&bytes[line.clone()]).unwrap_or_else(|| {
            undecodable.push(number as u32);
            let lossy = encoding.decode_lossy(&bytes[line]);
            let stand_in = replacement.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
            Cow::Owned(lossy.replace(char::REPLACEMENT_CHARACTER, &stand_in))
        }));
    }
    text + &encoding.decode_lossy(&bytes[done..])
}
