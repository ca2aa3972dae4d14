//! The commands of FastLoad.

use std::sync::Arc;

use super::compiler::{CompileResult, Compiler, Halt};
use super::grammar::{Node, Rule, mistake};
use super::module::Module;
use super::records::{RecordFormat, marked_text, record_range};
use super::script::misplaced;
use super::statement::Opening;
use super::task::{Import, Task, Utility, dml};
use crate::diagnostic::MappedText;
use crate::language::unforeseen;
use crate::plan::{
    Action, Apply, BadRecords, DmlGroup, DmlStatement, Formula, Layout, LayoutEntry, LayoutField,
    Marks, Named, Operand, Work,
};
use crate::record::{Format, Tolerance};
use crate::sql::syntax::ast::{Comparison, Expression, ExpressionKind, Literal};

const USUAL_ERROR_LIMIT: u64 = 1_000_000;
/// The return code of a run that leaves its load for another to end.
const PAUSED: i64 = 4;

/// What the commands so far say of the next INSERT's input.
#[derive(Clone, Debug, Default)]
pub(super) struct Definitions {
    /// Whether a command that may have defined fields was not made out.
    pub is_partial: bool,
    layout: Layout,
    /// The table of HELP TABLE.
    helped: Option<Named>,
    file: Option<String>,
    module: Option<Module>,
    format: RecordFormat,
    range: Option<(u64, Option<u64>)>,
    indicators: bool,
    error_limit: Option<u64>,
}

impl Compiler<'_> {
    pub fn fastload_command(&mut self, command: &Node) -> CompileResult {
        self.state.definitions.module =
            self.module(command)?.or(self.state.definitions.module.take());
        let definitions = &mut self.state.definitions;
        match command.rule() {
            Rule::date_form => self.date_form(command)?,
            Rule::character_set => self.character_set(command)?,
            Rule::set_record => definitions.format = RecordFormat::of(command)?,
            Rule::record_range => definitions.range = Some(record_range(command)?),
            Rule::most_errors => {
                definitions.error_limit = Some(command.part(Rule::number)?.number()?)
            }
            Rule::kw_clear => {
                (definitions.layout, definitions.helped, definitions.file) = Default::default();
            }
            Rule::define => self.define(command)?,
            Rule::begin_loading => self.begin_loading(command)?,
            Rule::end_loading => {
                let no_task =
                    || misplaced(command.span(), "END LOADING", "BEGIN LOADING must come first");
                let task = self.state.task.take().ok_or_else(no_task)?;
                self.add_fastload(task)?;
            }
            Rule::run_path => self.include(&command.part(Rule::whole_path)?, 0..0)?,
            Rule::os => {
                let text = command.part(Rule::anything)?.as_str();
                self.add_work(Work::Action(Action::Command(text.into())), text);
            }
            Rule::show if !command.has(Rule::kw_version) => self.show(),
            Rule::help => {
                let table =
                    command.find(Rule::table).map(|table| self.named(&table)).transpose()?;
                self.state.definitions.helped = table.or(self.state.definitions.helped.take());
            }
            Rule::quit => self.state.files.clear(),
            _ => {}
        }
        Ok(())
    }

    fn show(&mut self) {
        let Definitions { layout, file, .. } = &self.state.definitions;
        let fields = layout.fields().filter_map(|field| field.stored.as_ref());
        let fields = fields.map(|(field, _)| format!("{} {}", field.name, field.value_type.data));
        let lines: Vec<_> =
            file.iter().map(|file| format!("FILE = {file}")).chain(fields).collect();
        self.add(Work::Remark(lines.join(", ")));
    }

    fn define(&mut self, command: &Node) -> CompileResult {
        let file = command.find(Rule::data_file).map(|it| it.part(Rule::whole_path)).transpose()?;
        self.state.definitions.file =
            file.map(|it| it.unquoted()).or(self.state.definitions.file.take());
        for defined in command.all(Rule::defined) {
            let name = defined.part(Rule::name)?.name();
            let field = self.field(&name, &defined.part(Rule::defined_type)?)?;
            let is_text = field.value_type.data.is_text();
            let mut field = LayoutField::stored(name, field, None);
            if let Some(value) = defined.find(Rule::null_value) {
                let node = |kind| Box::new(Expression { kind, span: value.span() });
                let text = |text| node(ExpressionKind::Literal(Literal::Text(text)));
                let right = match value.find(Rule::mark) {
                    Some(mark) if is_text => text(marked_text(&mark)?),
                    None if is_text => text(value.as_str().into()),
                    _ => Box::new(self.formula(&value)?.sql),
                };
                let left = node(ExpressionKind::Column { table: None, name: field.name.clone() });
                let sql =
                    *node(ExpressionKind::Compare { operator: Comparison::Equal, left, right });
                field.null_if = Some(Formula { sql, partial: false });
            }
            self.state.definitions.layout.entries.push(LayoutEntry::Field(Box::new(field)));
        }
        Ok(())
    }

    fn begin_loading(&mut self, command: &Node) -> CompileResult {
        if self.state.task.is_some() {
            return Err(misplaced(command.span(), "BEGIN LOADING", "end the load before it first"));
        }
        let mut task = Task::new(Utility::FastLoad, self.span);
        task.targets.push(self.table(&command.part(Rule::table)?)?);
        let Some(error_files) = command.find(Rule::error_files) else {
            let help = "add ERRORFILES and the names of two tables";
            return Err(command.mistake("BEGIN LOADING names no error tables", help).into());
        };
        for table in error_files.all(Rule::table) {
            task.error_tables.push(self.named(&table)?);
        }
        task.options.drop_error_table = !command.has(Rule::kw_nodrop);
        self.state.definitions.indicators = command.has(Rule::kw_indicators);
        self.state.task = Some(task);
        Ok(())
    }

    /// False for any statement but the INSERT of a load.
    pub fn insert(&mut self, text: &MappedText, opening: &Opening) -> CompileResult<bool> {
        if !matches!(opening.first(), "INS" | "INSERT") {
            return Ok(false);
        }
        let parsed = self.statements(text)?;
        let statement = parsed.statements.into_iter().next().ok_or_else(unforeseen)?;
        let statement = dml(statement, &self.state.database);
        if self.state.task.is_none() {
            return match statement {
                DmlStatement::Written(_) if parsed.fields.is_empty() => Ok(false),
                _ if self.state.has_gaps => Err(Halt::Unknown),
                _ => Err(misplaced(self.span, "this INSERT", "BEGIN LOADING must come first")),
            };
        }
        let import = self.fastload_import(&statement)?;
        self.check_vartext(&import);
        let is_sound = self.check_fields(&import.layout, parsed.fields.iter().collect(), false);
        let group = DmlGroup {
            statements: vec![statement],
            upsert: false,
            marks: Marks::new(false),
            fields: parsed.fields,
            span: self.span,
        };
        let task = self.state.task.as_mut().ok_or_else(unforeseen)?;
        let apply =
            Apply { import: task.imports.len(), number: 1, label: String::new(), label_number: 1 };
        task.is_complete &= is_sound;
        task.applies.push((apply, None, group));
        task.imports.push(import);
        Ok(true)
    }

    fn fastload_import(&mut self, statement: &DmlStatement) -> CompileResult<Import> {
        let Definitions {
            is_partial, mut layout, helped, file, mut format, range, indicators, ..
        } = self.state.definitions.clone();
        let table = match statement {
            DmlStatement::Insert(table) => Some(table.clone()),
            _ => helped.filter(|_| layout.entries.is_empty()),
        };
        layout.entries.extend(table.map(LayoutEntry::Table));
        let file = file.filter(|_| !layout.entries.is_empty());
        let file = match file {
            _ if is_partial => return Err(Halt::Unknown),
            Some(file) => file,
            None if self.state.has_gaps => return Err(Halt::Unknown),
            None => {
                let help = "DEFINE the fields and FILE = before it";
                return Err(mistake(self.span, "this INSERT has no input", help).into());
            }
        };
        let read = &mut format.read;
        if read.format == Format::BinaryLines && !indicators {
            read.format = Format::Text;
        }
        if read.format != Format::Delimited {
            read.excess_fields = Tolerance::Refuse;
        }
        read.indicators = indicators && !read.format.is_text();
        let file = self.through(self.state.definitions.module.as_ref(), file, true)?;
        let source =
            self.file_source(file, format, range.unwrap_or((1, None)), BadRecords::Rejected);
        Ok(Import { source, layout: Arc::new(layout), span: self.span })
    }

    fn add_fastload(&mut self, mut task: Task) -> CompileResult {
        task.stop_at(self.state.definitions.error_limit.unwrap_or(USUAL_ERROR_LIMIT));
        // The next load has a DEFINE of its own.
        let definitions = &mut self.state.definitions;
        (definitions.layout, definitions.helped) = Default::default();
        self.add_load(task)
    }

    /// A load without its END LOADING is paused.
    pub fn end_fastload(&mut self) -> CompileResult {
        let Some(mut task) = self.state.task.take() else { return Ok(()) };
        if !task.imports.is_empty() {
            task.options.pause_acquisition = true;
            self.add_fastload(task)?;
        }
        self.add(Work::Exit(Operand::Number(PAUSED)));
        Ok(())
    }
}
