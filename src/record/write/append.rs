//! What must come between the content of a file and the records that are added to it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::record::codes::access_failure;
use crate::record::gzip::Gzip;
use crate::record::{Compression, Encoding, WriteOptions};

/// Enough for a byte order mark, and for a line end.
const EDGE: usize = 4;

/// The first and the last bytes of a file's expanded content.
#[derive(Default)]
struct Edges {
    start: Vec<u8>,
    end: Vec<u8>,
    length: u64,
    is_padded: bool,
}

/// What to write first: as much of `opening` as the file lacks, or the end of its last line.
///
/// Fails if the new records could not be read back from there.
pub(super) fn joint(path: &Path, options: &WriteOptions, opening: &[u8]) -> Result<Vec<u8>> {
    let refuse = |reason: String| -> Diagnostic {
        access_failure("append to", path, reason).help("move it away, or write to another name")
    };
    let WriteOptions { format, encoding, .. } = *options;
    let Edges { start, end, length, is_padded } =
        edges(path).map_err(|error| refuse(error.to_string()))?;
    if is_padded {
        return Err(refuse("it is padded with zeros, where gzip would stop reading".into()));
    }
    if length == 0 {
        return Ok(opening.to_vec());
    }
    if !format.is_text() {
        return match format.has_line_ends() && !end.ends_with(b"\n") {
            true => Err(refuse(format!("it does not end with a whole {format} record"))),
            false => Ok(Vec::new()),
        };
    }
    match Encoding::marked(&start) {
        Some((marked, _)) if marked != encoding => {
            return Err(refuse(format!("it is in {marked}, and the job writes {encoding}")));
        }
        Some((_, mark)) if mark as u64 == length => {
            return Ok(opening.strip_prefix(&start[..]).unwrap_or(opening).to_vec());
        }
        _ if length % encoding.unit() as u64 != 0 => {
            return Err(refuse(format!("it does not end with a whole character of {encoding}")));
        }
        _ => {}
    }
    let mut joint = Vec::new();
    let last = &end[end.len().saturating_sub(encoding.unit())..];
    if !matches!(encoding.ascii(last), Some(b'\n' | b'\r')) {
        encoding.push_ascii("\n", &mut joint);
    }
    Ok(joint)
}

fn edges(path: &Path) -> io::Result<Edges> {
    let (mut file, mut edges) = (File::open(path)?, Edges::default());
    if Compression::of(path) == Compression::None {
        edges.length = file.metadata()?.len();
        (&file).take(EDGE as u64).read_to_end(&mut edges.start)?;
        file.seek(SeekFrom::Start(edges.length.saturating_sub(EDGE as u64)))?;
        file.take(EDGE as u64).read_to_end(&mut edges.end)?;
        return Ok(edges);
    }
    let (mut content, mut buffer) = (Gzip::new(file), vec![0; 1 << 16]);
    while let count @ 1.. = content.read(&mut buffer)? {
        edges.length += count as u64;
        edges.start.extend(buffer[..count].iter().take(EDGE - edges.start.len()));
        edges.end.extend(&buffer[count.saturating_sub(EDGE)..count]);
        edges.end.drain(..edges.end.len().saturating_sub(EDGE));
    }
    Ok(Edges { is_padded: content.is_padded, ..edges })
}
