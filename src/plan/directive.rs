//! What a script tells the program that sends its requests: where results go, where records come
//! from, and how its session behaves. Each holds for the requests that follow.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::record::{Encoding, Format, StyleSetting};

#[derive(Clone, Debug)]
pub enum Directive {
    Logon,
    /// ANSI transaction mode, or else Teradata's.
    Mode {
        ansi: bool,
    },
    /// Of the session, and so of its files. None is the default.
    Charset(Option<Encoding>),
    Style(StyleSetting),
    Form(ResultForm),
    /// None sends results to the console again.
    Export(Option<Export>),
    /// None closes the file.
    Import(Option<Import>),
    /// For the next request only.
    Repeat(Repeat),
    /// How many records succeed or fail together, where a repeat does not say.
    Pack(u64),
    /// Whether a repeat ends at its first failure.
    RepeatStop(bool),
    /// A command for the operating system's shell, whose failure is not the job's.
    Shell(String),
    Pause {
        seconds: u64,
    },
    Console(Console),
    /// Something that is passed over, at the price of return code 8.
    Mistake {
        diagnostic: Box<Diagnostic>,
        /// What it sets WARNINGCODE to, if it stands for a request.
        warning_code: Option<u16>,
    },
}

/// What an export makes of a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResultForm {
    #[default]
    Report,
    Data,
    /// Data, with a bit for each NULL.
    IndicData,
}

#[derive(Clone, Debug)]
pub struct Export {
    pub path: PathBuf,
    /// None keeps the present one.
    pub form: Option<ResultForm>,
    /// Of results that are data.
    pub records: Format,
    /// Of the rows of each result.
    pub limit: Option<u64>,
    /// Otherwise the file is appended to.
    pub replaces: bool,
    /// Whether a new report starts with a byte order mark, in a Unicode session.
    pub marked: bool,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub path: PathBuf,
    pub format: Format,
    pub indicators: bool,
    pub delimiter: String,
    pub skip: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    pub times: Times,
    pub pack: Option<u64>,
}

/// The end of the file ends any repeat.
#[derive(Clone, Copy, Debug)]
pub enum Times {
    Requests(u64),
    Records(u64),
    UntilEnd,
}

/// It concerns only whoever prints for the job.
#[derive(Clone, Debug)]
pub enum Console {
    /// Hides results, and the messages of requests that succeed.
    Quiet(bool),
    Echo(bool),
    /// Whether each request tells how long it took.
    Times(bool),
    /// Whether failures go to standard error.
    FailuresApart(bool),
    /// Takes the place of standard output.
    File(Option<PathBuf>),
}

impl Directive {
    /// For the character set of this name, if there is one.
    pub fn charset(name: &str) -> Option<Self> {
        match name.eq_ignore_ascii_case("ASCII") {
            true => Some(Self::Charset(None)),
            false => Encoding::named(name).map(|encoding| Self::Charset(Some(encoding))),
        }
    }

    pub fn file_read(&self) -> Option<&Path> {
        if let Self::Import(Some(import)) = self { Some(&import.path) } else { None }
    }

    pub fn file_written(&self) -> Option<&Path> {
        match self {
            Self::Export(Some(Export { path, .. })) | Self::Console(Console::File(Some(path))) => {
                Some(path)
            }
            _ => None,
        }
    }
}
