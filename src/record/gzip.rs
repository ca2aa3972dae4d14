//! Expands gzip files as `gzip` itself does.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

/// Reads every member, and passes over the zeros with which tapes and transfers fill a last block.
pub(super) struct Gzip<R> {
    /// None at the end.
    member: Option<GzDecoder<BufReader<R>>>,
    pub is_padded: bool,
}

impl<R: Read> Gzip<R> {
    pub fn new(file: R) -> Self {
        let member = GzDecoder::new(BufReader::with_capacity(32 << 10, file));
        Self { member: Some(member), is_padded: false }
    }
}

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = member.get_mut().fill_buf()?;
            match rest.iter().take_while(|byte| **byte == 0).count() {
                0 if rest.is_empty() => self.member = None,
                0 => self.member = self.member.take().map(|it| GzDecoder::new(it.into_inner())),
                zeros => {
                    member.get_mut().consume(zeros);
                    self.is_padded = true;
                }
            }
        }
        Ok(0)
    }
}
