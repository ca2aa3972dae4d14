//! The file from which each request with a USING clause takes its records.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::{fs, thread};

use crate::diagnostic::{Diagnostic, Result, number};
use crate::engine::Event;
use crate::engine::codes::{RECORD_FAILED, UNWRITTEN_INPUT};
use crate::engine::context::Context;
use crate::plan::Import;
use crate::record::{
    Block, Field, FieldForm, Format, Pace, ReadOptions, Tolerance, access_failure, check_readable,
    read_file,
};
use crate::value::{DataType, DateForm, Value};

/// No more of the file is read ahead, unless one pack needs it.
const AHEAD_BYTES: usize = 48 << 20;

pub(super) struct ImportFile {
    /// With its path on this machine, and with `skip` grown by what has been used.
    import: Import,
    /// The fields by which `ahead` was read, and what gives more.
    reader: Option<(Vec<Field>, Receiver<Result<Block>>)>,
    ahead: VecDeque<Record>,
    ahead_bytes: usize,
    /// What keeps the file from being read past `ahead`.
    failure: Option<Diagnostic>,
    /// A dry run has not written it, or `--once` has skipped it.
    is_absent: bool,
    /// Whether its last record has come into `ahead`.
    has_ended: bool,
    /// How many records have been used.
    pub used: u64,
}

pub(in crate::engine) struct Record {
    pub block: Rc<Block>,
    /// Among the block's good records, or else among its bad ones.
    pub index: Result<u32, u32>,
}

impl ImportFile {
    pub fn open(context: &mut Context<'_>, import: &Import) -> Result<Self> {
        let path = context.settings().map.resolve(&import.path);
        let is_unwritten = context.unwritten.contains(&path);
        if is_unwritten {
            let message = format!("a dry run has not written {}", path.display());
            context.tell(Event::Diagnostic(&Diagnostic::warning(&UNWRITTEN_INPUT, message)));
        } else if let Err(error) = fs::metadata(&path) {
            let help = "check the path; a relative one starts at the working directory";
            return Err(access_failure("read", &path, error).help(help));
        }
        Ok(Self {
            is_absent: is_unwritten && !path.exists(),
            import: Import { path, ..import.clone() },
            reader: None,
            ahead: VecDeque::new(),
            ahead_bytes: 0,
            failure: None,
            has_ended: false,
            used: 0,
        })
    }

    pub fn path(&self) -> &Path {
        &self.import.path
    }

    /// Those that were skipped or used.
    pub fn lines_passed(&self) -> u64 {
        self.import.skip
    }

    pub fn skip_rest(&mut self) {
        (self.is_absent, self.reader, self.failure) = (true, None, None);
        (self.ahead, self.ahead_bytes) = (VecDeque::new(), 0);
    }

    /// How many records have been read, and whether those are all that a file has.
    pub fn extent(&self) -> (u64, bool) {
        let is_whole = self.has_ended && self.failure.is_none() && !self.is_absent;
        (self.used + self.ahead.len() as u64, is_whole)
    }

    /// The records to come are read by `fields`.
    pub fn read_as(&mut self, context: &Context<'_>, fields: &[Field]) -> Result<()> {
        let Import { path, format, indicators, delimiter, mut skip } = self.import.clone();
        match &self.reader {
            _ if self.is_absent => return Ok(()),
            Some((same, _)) if same == fields => return Ok(()),
            Some(_) if !path.is_file() => {
                return Err(Diagnostic::unsupported("a second USING clause for one pipe")
                    .help("give each request the same clause, or import a plain file"));
            }
            _ => {}
        }
        let mut options = ReadOptions::delimited(fields.to_vec());
        (options.format, options.indicators) = (format, indicators);
        (options.encoding, options.dialect.delimiter) = (super::encoding(context), delimiter);
        options.settings = context.session.state.settings.clone();
        options.paths = context.settings().map.clone();
        if format == Format::Text {
            // A report has lost the blanks that ended its lines.
            options.missing_fields = Tolerance::Mend;
        } else if !format.is_text() && options.settings.date_form == DateForm::Integer {
            let dates = options.fields.iter_mut().filter(|it| it.value_type.data == DataType::Date);
            dates.for_each(|date| date.form = FieldForm::IntegerDate);
        }
        check_readable(&options.fields, format)?;
        let ((sender, blocks), pace) = (sync_channel(1), Pace::new(context.threads()));
        // It ends with the file, or with the first block that nobody takes.
        thread::spawn(move || {
            let deliver = |block, ()| match sender.send(Ok(block)) {
                Ok(()) => Ok(ControlFlow::Continue(())),
                Err(_) => Ok(ControlFlow::Break(())),
            };
            let outcome = read_file(&path, &options, &mut skip, &pace, |_| (), deliver);
            if let Err(failure) = outcome {
                // Nobody may be left to hear of it.
                let _ = sender.send(Err(failure));
            }
        });
        self.reader = Some((fields.to_vec(), blocks));
        (self.ahead, self.ahead_bytes, self.failure) = (VecDeque::new(), 0, None);
        self.has_ended = false;
        Ok(())
    }

    /// Up to `most` records, in whole packs unless they are the last. None at the end of the file.
    pub fn ahead(
        &mut self,
        context: &mut Context<'_>,
        most: usize,
        pack: usize,
    ) -> Result<&[Record]> {
        while self.ahead.len() < most && (self.ahead.len() < pack || self.ahead_bytes < AHEAD_BYTES)
        {
            context.check_signal()?;
            match self.reader.as_ref().and_then(|(_, blocks)| blocks.recv().ok()) {
                Some(Ok(block)) => self.add(context, block),
                Some(Err(failure)) => self.failure = Some(failure),
                None => {
                    self.has_ended = true;
                    break;
                }
            }
        }
        let mut count = self.ahead.len().min(most);
        if count < most && (!self.has_ended || self.failure.is_some()) {
            count -= count % pack;
        }
        match &self.failure {
            Some(failure) if count == 0 => Err(failure.clone()),
            _ => Ok(&self.ahead.make_contiguous()[..count]),
        }
    }

    fn add(&mut self, context: &mut Context<'_>, block: Block) {
        block.warnings.iter().for_each(|warning| context.tell(Event::Diagnostic(warning)));
        let (block, mut good) = (Rc::new(block), 0);
        let record = |index| Record { block: Rc::clone(&block), index };
        let first = self.ahead.len();
        for (number, bad) in (0..).zip(&block.bad) {
            self.ahead.extend((good..bad.before as u32).map(|index| record(Ok(index))));
            self.ahead.push_back(record(Err(number)));
            good = bad.before as u32;
        }
        self.ahead.extend((good..block.len() as u32).map(|index| record(Ok(index))));
        self.ahead_bytes += self.ahead.range(first..).map(Record::size).sum::<usize>();
    }

    pub fn advance(&mut self, count: usize) {
        for record in self.ahead.drain(..count) {
            self.ahead_bytes -= record.size();
            self.import.skip = record.line();
        }
        self.used += count as u64;
    }
}

impl Record {
    pub fn line(&self) -> u64 {
        match self.index {
            Ok(good) => self.block.line(good as usize),
            Err(bad) => self.block.bad[bad as usize].line,
        }
    }

    /// Its share of its block.
    fn size(&self) -> usize {
        self.block.memory() / (self.block.len() + self.block.bad.len())
    }

    /// The value of each field, or why the record does not fit them.
    pub fn values(&self) -> Result<Vec<Value<'_>>> {
        let good = self.index.map_err(|bad| self.misfit(bad))?;
        Ok(self.block.columns.iter().map(|column| column.get(good as usize)).collect())
    }

    pub fn misfit(&self, bad: u32) -> Diagnostic {
        let reason = self.block.reason_under(&self.block.bad[bad as usize], "USING");
        self.failure(number::RECORD_LENGTH, &reason)
    }

    pub fn failure(&self, code: u16, reason: &str) -> Diagnostic {
        let unit = if self.block.framing().format.is_text() { "line" } else { "record" };
        let message = format!("{}, {unit} {}: {reason}", self.block.path().display(), self.line());
        Diagnostic::error(&RECORD_FAILED, message).database_code(code)
    }
}
