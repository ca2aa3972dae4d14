//! Reads the files that make up a job.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{SCRIPT_ENCODING, SCRIPT_TOO_LARGE, UNREADABLE_SCRIPT, masked};
use crate::diagnostic::{Diagnostic, Result, SourceId, SourceMap};

/// The most bytes in one file.
const SIZE_LIMIT: usize = 16 << 20;

/// Adds the file to `sources`, under the name that the user gave it.
pub fn read(sources: &mut SourceMap, path: &Path) -> Result<SourceId> {
    Ok(sources.add(path.display().to_string(), read_text(path, encoding_rs::UTF_8)?))
}

/// A byte order mark overrides `encoding`. Bytes that do not decode become U+FFFD, which the
/// parser refuses wherever it would matter.
pub fn read_text(path: &Path, encoding: &'static encoding_rs::Encoding) -> Result<String> {
    let name = path.display().to_string();
    decode(&name, File::open(path).map_err(|error| unreadable(&name, &error))?, encoding)
}

fn unreadable(name: &str, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(&UNREADABLE_SCRIPT, format!("cannot read {}: {error}", masked(name)))
        .help("check the path; a relative one starts at the working directory")
}

/// Like `read_text`, for any input.
pub fn decode(
    name: &str,
    input: impl Read,
    encoding: &'static encoding_rs::Encoding,
) -> Result<String> {
    let bytes = read_bytes(name, input)?;
    let text = encoding.decode(&bytes).0.into_owned();
    if text.contains('\0') {
        let message = format!("{name} is not text, or is UTF-16 without a byte order mark");
        return Err(Diagnostic::error(&SCRIPT_ENCODING, message).help("save the file as UTF-8"));
    }
    Ok(text)
}

/// Refuses an input past the limit on size.
pub fn read_bytes(name: &str, input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input
        .take(SIZE_LIMIT as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(name, &error))?;
    if bytes.len() > SIZE_LIMIT {
        let message = format!("{name} is larger than {} MB", SIZE_LIMIT >> 20);
        return Err(Diagnostic::error(&SCRIPT_TOO_LARGE, message)
            .help("check that this is the script and not its data, or split the job"));
    }
    Ok(bytes)
}
