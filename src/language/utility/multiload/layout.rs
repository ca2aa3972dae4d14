//! .LAYOUT, its fields, and the .IMPORT that reads a file by it.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Span, closest};
use crate::language::utility::codes::UNDEFINED_NAME;
use crate::language::utility::compiler::{CompileResult, Compiler, Halt};
use crate::language::utility::grammar::{Node, Rule};
use crate::language::utility::records::{RecordFormat, mark, record_range};
use crate::language::utility::script::misplaced;
use crate::language::utility::task::{Import, Utility};
use crate::plan::{BadRecords, Formula, Layout, LayoutEntry, LayoutField};
use crate::record::{Continuation, Format};
use crate::sql::syntax::ast::{Expression, ExpressionKind, Literal, Name};
use crate::value::TrimSide;

#[derive(Clone, Debug)]
pub(super) struct NamedLayout {
    name: Name,
    /// The imports that use it share it.
    layout: Arc<Layout>,
    indicators: bool,
    continuation: Option<Continuation>,
    pub is_partial: bool,
}

impl NamedLayout {
    pub fn unknown(name: &str, span: Span) -> Self {
        let name = Name { text: name.into(), span };
        Self {
            name,
            layout: Arc::default(),
            indicators: false,
            continuation: None,
            is_partial: true,
        }
    }
}

/// As a byte from 0.
fn position(number: &Node) -> CompileResult<usize> {
    match number.number()?.checked_sub(1) {
        Some(position) => Ok(position as usize),
        None => Err(number.mistake("positions count from 1", "write 1, or `*`").into()),
    }
}

impl Compiler<'_> {
    pub(super) fn layout(&mut self, command: &Node) -> CompileResult {
        let name = command.part(Rule::name)?.name();
        let continuation = |it: Node| -> CompileResult<_> {
            let (position, mark) =
                (position(&it.part(Rule::number)?)?, mark(&it.part(Rule::mark)?)?);
            Ok(Continuation { position, mark })
        };
        self.state.support.layouts.push(NamedLayout {
            indicators: command.has(Rule::kw_indicators),
            continuation: command.find(Rule::continuation).map(continuation).transpose()?,
            is_partial: false,
            ..NamedLayout::unknown(&name.text, name.span)
        });
        Ok(())
    }

    /// .FIELD, .FILLER or .TABLE.
    pub(super) fn layout_entry(&mut self, command: &Node) -> CompileResult {
        let entry = match command.find(Rule::table) {
            Some(table) => LayoutEntry::Table(self.named(&table)?),
            None => LayoutEntry::Field(Box::new(self.layout_field(command)?)),
        };
        match self.state.support.layouts.last_mut() {
            Some(named) => {
                Arc::make_mut(&mut named.layout).entries.push(entry);
                Ok(())
            }
            None if self.state.has_gaps => Err(Halt::Unknown),
            None => {
                self.state.support.layouts.push(NamedLayout::unknown("", self.span));
                Err(misplaced(command.span(), "a field", "a .LAYOUT must come first"))
            }
        }
    }

    fn layout_field(&mut self, command: &Node) -> CompileResult<LayoutField> {
        let nameless = || Name { text: String::new(), span: command.span() };
        let name = command.find(Rule::name).map_or_else(nameless, |name| name.name());
        let (mut stored, mut value) = (None, None);
        match command.find(Rule::field_type) {
            Some(written) => {
                let start = command.part(Rule::start)?.find(Rule::number);
                let written = written.find(Rule::enclosed).unwrap_or(written);
                stored =
                    Some((self.field(&name, &written)?, start.as_ref().map(position).transpose()?));
            }
            None => value = Some(self.formula(&command.part(Rule::derivation)?)?),
        }
        for dropped in command.all(Rule::dropping).flat_map(|it| it.all(Rule::dropped)) {
            if stored.as_ref().is_some_and(|(field, _)| !field.value_type.data.is_text()) {
                return Err(dropped.mistake("DROP is for text", "remove it").into());
            }
            let node = |kind| Box::new(Expression { kind, span: dropped.span() });
            let own = || node(ExpressionKind::Column { table: None, name: name.clone() });
            let padding = if dropped.has(Rule::kw_nulls) { "\0" } else { " " };
            let sql = *node(ExpressionKind::Trim {
                side: if dropped.has(Rule::kw_leading) {
                    TrimSide::Leading
                } else {
                    TrimSide::Trailing
                },
                character: Some(node(ExpressionKind::Literal(Literal::Text(padding.into())))),
                value: value.take().map_or_else(own, |it: Formula| Box::new(it.sql)),
            });
            value = Some(Formula { sql, partial: false });
        }
        let condition =
            command.find(Rule::null_if).map(|it| it.part(Rule::field_text)).transpose()?;
        let null_if = condition.map(|condition| self.formula(&condition)).transpose()?;
        Ok(LayoutField { name, stored, value, null_if, is_filler: command.rule() == Rule::filler })
    }

    pub(super) fn import(&mut self, command: &Node) -> CompileResult {
        let utility = self.open_task(command, ".IMPORT")?.utility;
        let Some((path, used)) =
            command.path_in(Rule::input_file).zip(command.find(Rule::layout_used))
        else {
            let help = "write .IMPORT INFILE path LAYOUT name";
            return Err(command.mistake("an import needs a file and a layout", help).into());
        };
        let name = used.part(Rule::name)?.name();
        let layouts = &self.state.support.layouts;
        let Some(named) = layouts.iter().rfind(|it| it.name.is(&name.text)).cloned() else {
            let known: Vec<_> = layouts.iter().map(|it| it.name.text.clone()).collect();
            if let Halt::Mistake(mistake) = self.undefined_name("layout", &name, &known) {
                self.report(mistake);
            }
            return self.applies(command, None).and(Err(Halt::Unknown));
        };
        if named.is_partial {
            return self.applies(command, None).and(Err(Halt::Unknown));
        } else if named.layout.fields().all(|it| it.stored.is_none())
            && named.layout.is_written_out()
        {
            return Err(used
                .mistake("this layout has no field", "add .FIELD or .TABLE to it")
                .into());
        }

        let (mut format, (first, mut last)) = (RecordFormat::of(command)?, record_range(command)?);
        if named.continuation.is_some() && format.read.format == Format::Unformatted {
            let message = "CONTINUEIF needs records that have an end";
            return Err(used.mistake(message, "use another FORMAT than UNFORMAT").into());
        }
        format.read.indicators = named.indicators && !format.read.format.is_text();
        format.read.continuation = named.continuation;
        let misfits = match utility {
            Utility::Delete | Utility::FastExport => BadRecords::Fatal,
            _ => BadRecords::Skipped,
        };
        if utility == Utility::Delete {
            last = Some(first);
        }
        let module = self.module(command)?;
        let path = self.through(module.as_ref(), path, true)?;
        let source = self.file_source(path, format, (first, last), misfits);
        let import = Import { source, layout: named.layout, span: self.span };
        self.check_vartext(&import);
        let formulas = import.layout.fields().flat_map(|it| it.value.iter().chain(&it.null_if));
        self.check_fields(&import.layout, formulas.flat_map(Formula::fields).collect(), true);
        self.applies(command, Some(&import.layout))?;
        let task = self.open_task(command, ".IMPORT")?;
        if misfits == BadRecords::Fatal && !task.imports.is_empty() {
            return Err(misplaced(command.span(), "a second .IMPORT", "this kind of task has one"));
        }
        task.imports.push(import);
        Ok(())
    }

    pub(super) fn undefined_name(&self, kind: &str, name: &Name, known: &[String]) -> Halt {
        if self.state.has_gaps && self.state.task.as_ref().is_none_or(|task| task.has_gaps) {
            return Halt::Unknown;
        }
        let help = match closest(&name.text, known.iter().map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("define the {kind} before the .IMPORT that uses it"),
        };
        let message = format!("there is no {kind} `{}`", name.text);
        Diagnostic::error(&UNDEFINED_NAME, message).label(name.span, "used here").help(help).into()
    }
}
