//! The commands that begin and end a task.

use crate::language::utility::compiler::{CompileResult, Compiler, Halt};
use crate::language::utility::grammar::{Node, Rule, mistake};
use crate::language::utility::script::misplaced;
use crate::language::utility::task::{Task, Utility};
use crate::plan::{Apply, ErrorShare, Named};
use crate::sql::catalog::TableName;

impl Compiler<'_> {
    /// The task that `what` must stand in.
    pub(super) fn open_task(&mut self, command: &Node, what: &str) -> CompileResult<&mut Task> {
        let has_gaps = self.state.has_gaps;
        self.state.task.as_mut().ok_or_else(|| match has_gaps {
            true => Halt::Unknown,
            false => misplaced(command.span(), what, "it belongs between .BEGIN and .END"),
        })
    }

    pub(super) fn begin_task(&mut self, command: &Node) -> CompileResult {
        if let Some(open) = self.state.task.as_ref().filter(|task| task.is_complete) {
            let nested = command.mistake("a task cannot begin inside another", "end the first one");
            return Err(nested.label(open.span, "this is still open").into());
        }
        let utility = match command.rule() {
            Rule::begin_load => Utility::TPump,
            Rule::begin_export => Utility::FastExport,
            _ if command.has(Rule::kw_delete) => Utility::Delete,
            _ => Utility::MultiLoad,
        };
        let mut task = Task::new(utility, self.span);
        let tables = |rule| command.all(rule).flat_map(|list| list.all(Rule::table));
        task.targets =
            tables(Rule::targets).map(|it| self.table(&it)).collect::<CompileResult<_>>()?;
        task.work_tables =
            tables(Rule::work_tables).map(|it| self.named(&it)).collect::<CompileResult<_>>()?;
        task.error_tables =
            tables(Rule::error_tables).map(|it| self.named(&it)).collect::<CompileResult<_>>()?;
        task.options.drop_error_table = !command.has(Rule::kw_nodrop);
        task.options.append_error_table = command.has(Rule::kw_append);
        if let Some(limit) = command.find(Rule::error_limit) {
            let numbers =
                limit.all(Rule::number).map(|it| it.number()).collect::<Result<Vec<_>, _>>()?;
            match numbers[..] {
                [after, percent] => task.error_share = Some(ErrorShare { after, percent }),
                [most] if most > 0 => task.stop_at(most + 1),
                _ => {}
            }
        }
        Self::check_tables(&task, command)?;
        self.state.task = Some(task);
        Ok(())
    }

    fn check_tables(task: &Task, command: &Node) -> CompileResult {
        let targets = task.targets.len();
        let (message, help) = match task.utility {
            Utility::FastExport => return Ok(()),
            Utility::TPump if task.error_tables.len() <= 1 => return Ok(()),
            Utility::TPump => ("TPump has one error table", "name one"),
            _ if targets == 0 => ("this task names no table", "add TABLES and its targets"),
            Utility::Delete if targets > 1 => ("a delete task has one table", "give each a task"),
            _ if task.error_tables.len() > 2 * targets || task.work_tables.len() > targets => (
                "there are more work or error tables than the targets need",
                "name a work table and two error tables for each target",
            ),
            _ => return Ok(()),
        };
        Err(command.mistake(message, help).into())
    }

    pub(super) fn pause(&mut self) -> CompileResult {
        let task = self.state.task.as_mut().filter(|task| task.utility == Utility::MultiLoad);
        let help = "it belongs just before the .END MLOAD of an import task";
        let task = task.ok_or_else(|| misplaced(self.span, ".PAUSE ACQUISITION", help))?;
        task.options.pause_acquisition = true;
        Ok(())
    }

    pub(super) fn end_task(&mut self, command: &Node) -> CompileResult {
        let mut task = self.open_task(command, ".END")?.clone();
        self.state.task = None;
        let (keyword, ending) = match task.utility {
            Utility::TPump => (Rule::kw_load, ".END LOAD"),
            Utility::FastExport => (Rule::kw_export, ".END EXPORT"),
            _ => (Rule::kw_mload, ".END MLOAD"),
        };
        if !command.has(keyword) {
            let other =
                command.mistake("this ends another kind of task", format!("write {ending}"));
            return Err(other.label(task.span, "this is the one that is open").into());
        }
        self.state.support.counts_by_target = keyword == Rule::kw_mload;
        match task.utility {
            Utility::FastExport => return self.add_export(task),
            Utility::Delete if task.is_complete => {
                let layout = task.imports.first().map(|it| it.layout.clone()).unwrap_or_default();
                let apply = Apply { import: 0, number: 1, label: String::new(), label_number: 1 };
                task.applies.push((apply, None, self.deletion(task.span, &layout)?));
            }
            _ if task.is_complete && task.imports.is_empty() => {
                let help = "add an .IMPORT before its .END";
                return Err(mistake(task.span, "this task reads no file", help).into());
            }
            Utility::TPump if task.error_tables.is_empty() => {
                let log = self.state.log_table.as_ref().map(|log| &log.name.database);
                let name = format!("{}_ET", self.pump_name());
                let name = TableName::new(log.unwrap_or(&self.state.database), name);
                task.error_tables.push(Named { name, span: task.span });
                // Two runs may start within the second that a made name tells.
                task.options.append_error_table |= self.state.support.job_name.is_none();
            }
            _ => {}
        }
        self.state.support.labels.clear();
        if task.options.pause_acquisition && !self.is_doubtful() {
            self.stop();
        }
        self.add_load(task)
    }
}
