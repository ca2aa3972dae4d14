//! The results of one request, as reports or as the records of an export.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::export::Target;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::context::Context;
use crate::engine::{Event, RowSink};
use crate::plan::ResultForm;
use crate::record::{self, Encoding, FieldForm, ReportStyle, ReportText, StyleSetting, Writer};
use crate::sql::bind::Field;
use crate::value::{Column, DataType, DateForm, Settings};

pub(in crate::engine) struct Answers {
    style: ReportStyle,
    settings: Settings,
    export: Option<Target>,
    form: ResultForm,
    /// Whether the export is one of data, which has no titles even where it is text.
    is_data_file: bool,
    /// What a record gives each character of a CHAR.
    bytes_per_character: u32,
    /// Of the result to come.
    titles: Vec<Option<String>>,
    is_verbatim: bool,
    waiting: VecDeque<Answer>,
    warnings: Vec<Diagnostic>,
}

struct Answer {
    columns: usize,
    /// How many more rows it takes.
    room: u64,
    content: Content,
}

enum Content {
    Report(Box<ReportText>),
    /// None once they are in the file.
    Records(Option<Writer>),
}

impl Answers {
    /// None if the rows go to the listener as they are.
    pub fn of(context: &Context<'_>) -> Option<Self> {
        let client = &context.client;
        let export = client.export.as_ref().map(|file| file.target.clone());
        if export.is_none() && !(client.lays_out && context.listener.takes_reports()) {
            return None;
        }
        let mut settings = context.session.state.settings.clone();
        settings.now = context.session.environment().clock();
        let mut style = client.style.clone();
        if client.file_form != ResultForm::Report {
            style.set(StyleSetting::TitleDashes(false));
        }
        style.width = style.width.or(settings.as_teradata.then_some(ReportStyle::USUAL_WIDTH));
        style.counts_bytes = client.charset == Some(Encoding::UTF8);
        Some(Self {
            style,
            settings,
            form: if export.is_some() { client.form } else { ResultForm::Report },
            export,
            is_data_file: client.file_form != ResultForm::Report,
            bytes_per_character: client.charset.map_or(1, Encoding::bytes_per_character),
            titles: Vec::new(),
            is_verbatim: false,
            waiting: VecDeque::new(),
            warnings: Vec::new(),
        })
    }

    /// Writes the next result to its file or to the console, where it follows `executed`.
    pub fn deliver(&mut self, context: &mut Context<'_>, executed: Event<'_>) -> Result<()> {
        let Answer { columns, content, .. } = self
            .waiting
            .pop_front()
            .ok_or_else(|| Diagnostic::internal("a query gave no result"))?;
        let shown = match (content, &self.export) {
            (Content::Report(report), None) => Some(report),
            (Content::Report(report), Some(file)) => file.write_report(*report).map(|()| None)?,
            (Content::Records(writer), _) => self.publish(writer).map(|()| None)?,
        };
        self.warnings.drain(..).for_each(|warning| context.tell(Event::Diagnostic(&warning)));
        context.tell(Event::Answer { columns, is_data: self.form != ResultForm::Report });
        context.tell(executed);
        shown.map_or(Ok(()), |report| {
            report.write(&mut |line| {
                context.tell(Event::Line(line));
                context.check_signal()
            })
        })
    }

    fn publish(&mut self, writer: Option<Writer>) -> Result<()> {
        let Some(writer) = writer else { return Ok(()) };
        let mut finished = writer.finish()?;
        let warnings = mem::take(&mut finished.warnings).into_iter();
        self.warnings.extend(warnings.map(|it| it.help("write .EXPORT INDICDATA to keep NULLs")));
        finished.publish()
    }

    fn record_field(&self, column: &Field) -> record::Field {
        let mut field = record::Field::new(&column.name, column.value_type.clone());
        if field.value_type.data == DataType::Date && self.settings.date_form == DateForm::Integer {
            field.form = FieldForm::IntegerDate;
        }
        record::Field { bytes_per_character: self.bytes_per_character, ..field }
    }
}

impl RowSink for Answers {
    fn heading(&mut self, titles: Vec<Option<String>>, is_verbatim: bool) {
        (self.titles, self.is_verbatim) = (titles, is_verbatim);
    }

    fn columns(&mut self, columns: &[Field]) -> Result<()> {
        // A file has one writer at a time.
        if let Some(Answer { content: Content::Records(earlier), .. }) = self.waiting.back_mut() {
            let earlier = earlier.take();
            self.publish(earlier)?;
        }
        let (titles, is_verbatim) = (mem::take(&mut self.titles), mem::take(&mut self.is_verbatim));
        let content = match self.export.as_ref().filter(|_| self.form != ResultForm::Report) {
            Some(_) if !self.is_data_file => {
                return Err(Diagnostic::unsupported("records as a hexadecimal report")
                    .help("write .EXPORT DATA, or leave RECORDMODE off"));
            }
            Some(file) => {
                let fields: Vec<_> = columns.iter().map(|it| self.record_field(it)).collect();
                let indicators = self.form == ResultForm::IndicData;
                Content::Records(Some(file.start_records(&fields, indicators)?))
            }
            None => {
                let titled = columns.iter().enumerate().map(|(index, column)| {
                    let title = titles.get(index).and_then(Option::as_deref);
                    let title = title.unwrap_or(&column.name);
                    (if self.is_data_file { "" } else { title }, &column.value_type)
                });
                let report =
                    ReportText::new(self.style.clone(), titled, is_verbatim, &self.settings);
                Content::Report(Box::new(report))
            }
        };
        let limits = self.export.iter().filter_map(|file| file.limit);
        let room = limits.chain(self.style.row_limit.map(|rows| rows as u64)).min();
        let (columns, room) = (columns.len(), room.unwrap_or(u64::MAX));
        self.waiting.push_back(Answer { columns, room, content });
        Ok(())
    }

    fn rows(&mut self, mut chunk: Vec<Column>) -> Result<()> {
        let answer = self.waiting.back_mut().ok_or_else(|| Diagnostic::internal("stray rows"))?;
        let count = chunk.first().map_or(0, Column::len) as u64;
        if count > answer.room {
            let kept: Vec<u32> = (0..answer.room as u32).collect();
            chunk.iter_mut().for_each(|column| *column = column.take(&kept));
        }
        answer.room = answer.room.saturating_sub(count);
        match &mut answer.content {
            Content::Report(report) => report.push(&chunk),
            Content::Records(writer) => {
                let chunk: Vec<_> = chunk.into_iter().map(Arc::new).collect();
                writer.iter_mut().try_for_each(|writer| writer.write(&chunk))
            }
        }
    }
}
