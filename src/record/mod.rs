//! Reads and writes record formats.

mod codes;
mod encoding;
mod error_file;
mod field;
mod framing;
mod options;
mod read;
mod selection;
mod write;

pub use codes::CODES;
pub use encoding::Encoding;
pub use error_file::{ErrorFile, ErrorFileOptions, Verbosity};
pub use field::{Field, FieldForm};
pub use framing::{Format, Framing};
pub use options::{Dialect, Quotes, ReadOptions, Tolerance, Trim, WriteOptions};
pub use read::{BadRecord, Block, Pace, read_file};
pub use selection::{FileOrder, Selection};
pub use write::{Finished, Writer};
