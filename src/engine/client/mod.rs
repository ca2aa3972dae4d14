//! What a script's directives set up around its requests: reports, exports, imports and repeats.

mod answers;
mod export;
mod import;
mod once;
mod repeat;

use std::time::Duration;

pub(super) use answers::Answers;
use export::ExportFile;
use import::ImportFile;
pub(super) use import::Record;
pub(super) use repeat::send;

use super::context::Context;
use super::{Event, Status, commands};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::{Console, Directive, Repeat, ResultForm};
use crate::record::{Encoding, ReportStyle};

#[derive(Default)]
pub(super) struct Client {
    /// Whether results are reports even where they are not exported.
    lays_out: bool,
    style: ReportStyle,
    /// Of the export, and of results, which RECORDMODE may make differ.
    file_form: ResultForm,
    form: ResultForm,
    export: Option<ExportFile>,
    import: Option<ImportFile>,
    repeat: Option<Repeat>,
    pack: u64,
    stops_repeat: bool,
    charset: Option<Encoding>,
    /// None until the first logon, which a script may do without.
    is_logged_on: Option<bool>,
}

impl Client {
    pub fn new(lays_out: bool) -> Self {
        Self { lays_out, ..Self::default() }
    }

    /// Whether the next request will be sent, and only once.
    pub fn sends_once(&self) -> bool {
        self.repeat.is_none() && self.is_logged_on != Some(false)
    }

    /// Tells whether there was a logon to end.
    pub fn log_off(&mut self) -> bool {
        let was_logged_on = self.is_logged_on == Some(true);
        self.is_logged_on = self.is_logged_on.map(|_| false);
        was_logged_on
    }
}

pub(super) fn direct(context: &mut Context<'_>, directive: &Directive, span: Span) -> Result<()> {
    let client = &mut context.client;
    match directive {
        Directive::Logon => client.is_logged_on = Some(true),
        Directive::Mode { ansi } => context.session.set_ansi_mode(*ansi),
        Directive::Charset(charset) => client.charset = *charset,
        Directive::Style(setting) => client.style.set(setting.clone()),
        Directive::Form(form) => client.form = *form,
        Directive::Export(None) => {
            (client.export, client.file_form, client.form) = Default::default()
        }
        Directive::Export(Some(export)) => {
            let form = export.form.unwrap_or(client.form);
            (client.export, client.file_form, client.form) = (None, form, form);
            let file = ExportFile::create(context, export).map_err(|it| it.label(span, "here"))?;
            context.client.export = Some(file);
        }
        Directive::Import(None) => client.import = None,
        Directive::Import(Some(import)) => match ImportFile::open(context, import) {
            Ok(file) => context.client.import = Some(file),
            Err(failure) => {
                context.client.import = None;
                pass_over(context, &failure.label(span, "named here"), Status::Mistake as i64);
            }
        },
        Directive::Repeat(repeat) => client.repeat = Some(*repeat),
        Directive::Pack(records) => client.pack = *records,
        Directive::RepeatStop(stops) => client.stops_repeat = *stops,
        Directive::Shell(_) | Directive::Pause { .. } if context.settings().dry_run => {}
        Directive::Shell(text) => {
            context.facts.shell_status = commands::shell(context, text, span)?.into();
        }
        Directive::Pause { seconds } => context.sleep(Duration::from_secs(*seconds))?,
        Directive::Console(Console::File(Some(_))) if context.settings().dry_run => return Ok(()),
        Directive::Console(Console::File(Some(path))) => {
            let path = export::writable(context, path).map_err(|it| it.label(span, "here"))?;
            context.tell(Event::Directed(&Directive::Console(Console::File(Some(path)))));
            return Ok(());
        }
        Directive::Console(_) => {}
        Directive::Mistake { diagnostic, warning_code } => {
            if let Some(code) = warning_code {
                let facts = &mut context.facts;
                (facts.error_code, facts.warning_code, facts.activity_count) = (0, *code, 1);
            }
            pass_over(context, diagnostic, Status::Mistake as i64);
        }
    }
    context.tell(Event::Directed(directive));
    Ok(())
}

/// For a mistake that is no request's failure, and so leaves ERRORCODE and ERRORLEVEL alone.
fn pass_over(context: &mut Context<'_>, mistake: &Diagnostic, return_code: i64) {
    context.facts.least_return_code = context.facts.least_return_code.max(return_code);
    context.tell(Event::Diagnostic(mistake));
}

/// Of the files that are exported and imported.
fn encoding(context: &Context<'_>) -> Encoding {
    context.settings().encoding.or(context.client.charset).unwrap_or(Encoding::UTF8)
}
