//! The DDL and OS Command operators, which take no records.

use super::{Compiler, Operator};
use crate::diagnostic::{Diagnostic, MappedText, Span};
use crate::language;
use crate::language::tpt::operator::{Kind, OperatorType};
use crate::language::tpt::script::ast;
use crate::plan::codes::{UNFIT_OPTION, UNFIT_STATEMENT};
use crate::plan::{Command, FieldNames, OnError, Request, SqlStep, Work};
use crate::sql::syntax;
use crate::sql::syntax::ast::{Statement, StatementKind};

impl Compiler<'_> {
    pub(super) fn standalone(&mut self, clause: &ast::Clause, operator: Operator) -> Option<Work> {
        if operator.kind() == OperatorType::OsCommand {
            if let Some(group) = clause.routes.iter().flat_map(|route| &route.groups).next() {
                self.findings.add(
                    Diagnostic::warning(&UNFIT_STATEMENT, "the OS Command operator ignores this")
                        .label(group.span, "never run")
                        .help("put each command in OsCmd, and write APPLY TO OPERATOR"),
                );
            }
            let commands = commands(&operator);
            return Some(Work::Commands(operator.lowered(), commands));
        }
        let attributes = &operator.attributes;
        let groups = match attributes.values("SQLCmdFileName").first() {
            Some(name) => {
                let groups = self.command_file(name.as_str(), attributes.span("SQLCmdFileName"));
                self.needed(groups).unwrap_or_default()
            }
            None => self.written_groups(clause, &operator),
        };
        groups.iter().flat_map(Request::statements).for_each(|it| self.check_no_rows(it));
        let except = self.error_list(&operator);
        let is_known = !attributes.is_unknown("ErrorList");
        let complete =
            self.complete && !(groups.is_empty() && attributes.is_unknown("SQLCmdFileName"));
        Some(Work::Sql(SqlStep {
            operator: Some(operator.lowered()),
            requests: groups,
            on_error: if is_known { OnError::Stop { except } } else { OnError::Unknown },
            file: attributes.text("SQLCmdFileName").map(Into::into),
            complete,
        }))
    }

    fn written_groups(&mut self, clause: &ast::Clause, operator: &Operator) -> Vec<Request> {
        if clause.routes.is_empty() && !operator.attributes.is_unknown("SQLCmdFileName") {
            self.findings.add(
                Diagnostic::error(&UNFIT_STATEMENT, "the DDL operator is given no statement")
                    .label(clause.span, "no SQL before TO")
                    .help("write APPLY ('statement;') TO OPERATOR, or set SQLCmdFileName"),
            );
        }
        for condition in clause.routes.iter().filter_map(|route| route.condition.as_ref()) {
            self.findings.add(needs_records("CASE", condition.sql.span));
        }
        let groups = clause.routes.iter().flat_map(|route| &route.groups);
        groups.filter_map(|group| self.written_group(group)).collect()
    }

    fn written_group(&mut self, group: &ast::Group) -> Option<Request> {
        for option in &group.options {
            if matches!(option.kind, ast::GroupOptionKind::InsertForMissing) {
                self.findings.add(
                    Diagnostic::error(&UNFIT_OPTION, "the DDL operator has no INSERT FOR option")
                        .label(option.span, "for Update and Stream")
                        .help("write one statement: UPDATE ... ELSE INSERT ..."),
                );
            }
        }
        let mut statements = Vec::new();
        for written in &group.statements {
            match written {
                ast::Dml::Insert { span, .. } => self.findings.add(needs_records("$INSERT", *span)),
                ast::Dml::Sql(text) => {
                    let (parsed, fields) = self.statements(text).unwrap_or_default();
                    self.findings.extend(FieldNames::new([]).check(&fields));
                    statements.extend(parsed);
                }
            }
        }
        (!statements.is_empty()).then_some(Request::of(Ok(statements)))
    }

    /// Each statement of the file is a group.
    fn command_file(&mut self, name: &str, span: Span) -> Option<Vec<Request>> {
        let source = language::read(self.sources, &self.settings.map.resolve(name));
        let source = source.map_err(|error| self.mode.absent(error.or_label(span, "named here")));
        let source = self.findings.ok(source)?;
        language::hide_secrets(self.sources, &[source]);
        let text = MappedText::whole(source, self.sources.text(source));
        let syntax::Parsed { statements, fields, .. } = self.parse_statements(&text)?;
        self.findings.extend(FieldNames::new([]).check(&fields));
        Some(statements.into_iter().map(|statement| Request::of(Ok(vec![statement]))).collect())
    }

    fn check_no_rows(&mut self, statement: &Statement) {
        if matches!(statement.kind, StatementKind::Query(_) | StatementKind::Show(_)) {
            self.findings.add(
                Diagnostic::error(&UNFIT_STATEMENT, "the DDL operator cannot return rows")
                    .label(statement.span, "this statement does")
                    .help("put a query in the SelectStmt of an Export operator"),
            );
        }
    }

    fn error_list(&mut self, operator: &Operator) -> Vec<u16> {
        let values = operator.attributes.values("ErrorList").iter();
        let words = values.flat_map(|value| value.as_str().split([',', ' ']));
        let codes = words.filter(|word| !word.is_empty()).map(str::parse);
        codes.collect::<Result<_, _>>().unwrap_or_else(|_| {
            let message = "ErrorList takes the numbers of database errors";
            let error = operator.attributes.invalid("ErrorList", message);
            self.findings.add(error.help("write them as ['3807', '3803']"));
            Vec::new()
        })
    }
}

fn needs_records(what: &str, span: Span) -> Diagnostic {
    Diagnostic::error(&UNFIT_STATEMENT, format!("{what} needs records, and DDL takes none"))
        .label(span, "in an APPLY to the DDL operator")
        .help("send the records to Load, Update or Stream")
}

/// One IgnoreError holds for every command; a list pairs with them.
fn commands(operator: &Operator) -> Vec<Command> {
    let choices = operator.attributes.values("IgnoreError");
    let ignores = |index: usize| {
        let choice = if let [only] = choices { Some(only) } else { choices.get(index) };
        choice.and_then(|choice| Kind::FLAG.choice(choice.as_str())) != Some("No")
    };
    let written = operator.attributes.values("OsCmd").iter().enumerate();
    let commands = written.map(|(index, text)| Command {
        text: text.as_str().into(),
        ignore_error: ignores(index),
        span: text.span(0..text.as_str().len()),
    });
    commands.filter(|command| !command.text.trim().is_empty()).collect()
}
