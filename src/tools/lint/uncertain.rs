//! Takes back the binder's errors that a valid script can draw.

use std::collections::BTreeSet;

use super::placeholder;
use super::subject::{Subject, statements};
use crate::diagnostic::{Diagnostic, Label, Span, UNSUPPORTED};
use crate::language::tpt::script::ast::{Dml, Text, UNKNOWN_MARK};
use crate::plan::Work;
use crate::sql::bind::codes::{MISSING_TABLE, UNKNOWN_COLUMN};
use crate::sql::bind::{self, query_usage};
use crate::sql::catalog::{STATE_SCHEMA, SystemView, TableName, is_reserved};
use crate::sql::syntax::ast::{Definition, Name, StatementKind};

/// Drops each error about SQL that holds a placeholder or an undefined variable, either of which
/// could stand for a valid date, or for several values.
pub(super) fn drop_about_unknown_values(subject: &Subject, diagnostics: &mut Vec<Diagnostic>) {
    let clauses = subject.applies().flat_map(|apply| &apply.clauses);
    let groups = clauses.flat_map(|clause| &clause.routes).flat_map(|route| &route.groups);
    let mut unknown = BTreeSet::new();
    for statement in groups.flat_map(|group| &group.statements) {
        if let Dml::Sql(Text { value, undefined, .. }) = statement {
            let marks =
                value.as_str().match_indices(UNKNOWN_MARK).filter(|_| !undefined.is_empty());
            let spans = marks.map(|(start, mark)| value.span(start..start + mark.len()));
            unknown.extend(spans.map(|span| (span.source, span.start)));
        }
    }
    diagnostics.retain(|diagnostic| {
        let Some(&Label { span, .. }) = diagnostic.labels.first() else { return true };
        let next = unknown.range((span.source, span.start)..).next();
        let has_variable = next.is_some_and(|next| *next < (span.source, span.end));
        diagnostic.code == &UNSUPPORTED
            || !(has_variable || placeholder::is_in(subject.written(span)))
    });
}

/// DDL that takes a name from an undefined variable may make any table, or any column.
pub(super) fn drop_about_unknown_names(subject: &Subject, diagnostics: &mut Vec<Diagnostic>) {
    let is_unknown =
        |name: &Name| subject.job.unknown_names.iter().any(|it| name.text.contains(it));
    let (mut any_table, mut any_column) = (false, false);
    for statement in subject.job.steps.iter().flat_map(statements) {
        let StatementKind::Definition(definition) = &statement.kind else { continue };
        let made = match &**definition {
            Definition::CreateTable(table) => {
                any_column |= table.columns.iter().any(|column| is_unknown(&column.name));
                &table.name
            }
            Definition::CreateView(view) => &view.name,
            Definition::RenameTable { to, .. } | Definition::RenameView { to, .. } => to,
            _ => continue,
        };
        any_table |= made.database.iter().chain([&made.name]).any(is_unknown);
    }
    diagnostics.retain(|it| {
        !(any_table && it.code == &MISSING_TABLE || any_column && it.code == &UNKNOWN_COLUMN)
    });
}

/// Where operators may work in different databases, nobody knows which table a name means.
pub(super) fn drop_about_unknown_databases(subject: &Subject, diagnostics: &mut Vec<Diagnostic>) {
    const NAME: &str = "WorkingDatabase";
    let logged_on = subject.uses().filter(|it| it.kind().attribute(NAME).is_some());
    let spellings: BTreeSet<_> = logged_on
        .map(|it| match subject.written(it.attributes.span(NAME)) {
            variable if variable.starts_with('@') && it.attributes.is_unknown(NAME) => {
                Err(variable)
            }
            _ => Ok(it.database()),
        })
        .collect();
    if spellings.len() > 1 && spellings.iter().any(Result::is_err) {
        diagnostics.retain(|diagnostic| diagnostic.database_code.is_none());
    }
}

/// Pintail has only a part of Teradata's dictionary, so a name that it lacks may well be right.
pub(super) fn excuse_dictionary(subject: &Subject, diagnostics: &mut Vec<Diagnostic>) {
    let mut readers: Vec<(Span, Vec<TableName>)> = Vec::new();
    for step in &subject.job.steps {
        let database = TableName::DEFAULT_DATABASE;
        readers.extend(
            statements(step).into_iter().map(|it| (it.span, bind::usage(it, database).reads)),
        );
        let Work::Transfer(flow) = &step.work else { continue };
        for producer in &flow.producers {
            let queries = producer.queries().iter().map(|(query, _)| query);
            readers
                .extend(queries.map(|it| (it.span, query_usage(it, producer.operator.database()))));
        }
    }
    for (span, mut views) in readers {
        views.retain(|it| {
            is_reserved(&it.database) && !it.database.eq_ignore_ascii_case(STATE_SCHEMA)
        });
        let refusal = |feature: String, span| {
            Diagnostic::unsupported(feature)
                .label(span, "read here")
                .help("docs/tables.md lists the views and columns that Pintail has")
        };
        for view in views.iter().filter(|view| SystemView::named(view).is_none()) {
            let missing = bind::missing_table(view, span).message;
            diagnostics.retain(|diagnostic| diagnostic.message != missing);
            diagnostics
                .push(refusal(format!("the view {}", view.to_string().to_uppercase()), span));
        }
        if views.is_empty() {
            continue;
        }
        for error in diagnostics.iter_mut().filter(|it| it.code == &UNKNOWN_COLUMN) {
            let place = error.labels.first().map(|label| label.span);
            if let Some(place) =
                place.filter(|it| it.source == span.source && span.range().contains(&it.start))
            {
                *error = refusal("some columns of the dictionary".into(), place);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::tools::lint::sample::Sample;

    #[test]
    fn an_unknown_value_may_be_a_date_or_a_list() {
        let sample = |values: &str| {
            Sample::default().with(":k, :v", values).table("CREATE TABLE t (k INT, v DATE)")
        };
        assert_eq!(sample(":k, DATE ''${DAY}''").summary(), [""; 0]);
        for values in [":k, DATE ''' || @Day || '''", "' || @Values || '"] {
            assert_eq!(sample(values).summary(), ["warning undefined-variable"]);
        }
        assert_eq!(sample(":k, DATE ''soon''").summary(), ["error bad-value"]);
    }

    #[test]
    fn an_unknown_name_may_be_the_table_or_the_column_that_is_used() {
        let listed = || Sample::default().with("t VALUES", "t (k, v) VALUES");
        for create in
            ["CREATE TABLE ' || @T || ' (k INT, v INT)", "CREATE TABLE t (k INT, ' || @C || ' INT)"]
        {
            assert_eq!(
                listed().ddl(&["DROP TABLE t", create]).summary(),
                ["warning undefined-variable"]
            );
        }
        assert_eq!(listed().ddl(&["DROP TABLE t"]).summary(), ["error missing-table"]);
    }

    #[test]
    fn tables_of_two_unknown_databases_may_differ() {
        let sample = |database: &str| {
            let step = format!(
                "STEP make (APPLY 'CT t (k INT)' TO OPERATOR ($DDL ATTR (WorkingDatabase = {database})););"
            );
            let summary =
                Sample::default().attributes("WorkingDatabase = @Core").before(&step).summary();
            summary.iter().any(|line| line.starts_with("error"))
        };
        assert!(sample("@Core"));
        assert!(!sample("@Stage"));
    }

    #[test]
    fn what_the_dictionary_lacks_is_unsupported_and_no_error() {
        for query in ["SEL TableName, JournalFlag FROM DBC.TablesV", "SEL a, b FROM DBC.QryLogV"] {
            let export = format!("($EXPORT(s) ATTR (SelectStmt = '{query}'))");
            let summary = Sample::default().with("(reader)", &export).summary();
            assert_eq!(summary, ["warning unused-operator", "warning unsupported"]);
        }
    }
}
