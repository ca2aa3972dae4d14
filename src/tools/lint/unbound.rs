//! The binder's errors in SQL that the binder cannot reach.
//!
//! It needs every table and field of a statement, and stops at the first mistake. These checks
//! need only the text, or only the one table.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::placeholder;
use super::subject::{
    Change, StepView, descendants, expressions, field_of, insert_of, is_unknown, loads, parts,
    statements, values, written,
};
use crate::diagnostic::{Diagnostic, UNSUPPORTED, closest, number};
use crate::language::tpt::script::ast::UNKNOWN_MARK;
use crate::sql::bind::codes::{BAD_ASSIGNMENT, LIST_LENGTH, UNKNOWN_COLUMN};
use crate::sql::bind::{self, SessionState};
use crate::sql::catalog::{Lookup, Table};
use crate::sql::syntax::ast::{Call, Expression, ExpressionKind, Insert, Name, Statement};
use crate::value::{DataType, check_format};

pub(super) fn check(view: &StepView, errors: &mut Vec<Diagnostic>) {
    if view.transfer.is_some() {
        return;
    }
    let mut functions = HashSet::new();
    for expression in expressions(view.step) {
        errors.extend(bad_format(expression));
        if let ExpressionKind::Call(call) = &expression.kind
            && functions.insert(call.name.text.to_uppercase())
        {
            errors.extend(unknown_function(call));
        }
    }
    for insert in statements(view.step).into_iter().filter_map(insert_of) {
        errors.extend(unequal_lists(insert).or_else(|| repeated_column(&insert.columns)));
    }
    for (_, load) in loads(view.step) {
        for statement in load.groups.iter().flat_map(written) {
            let change = Change::of(statement);
            let target =
                change.as_ref().map(|it| it.target).or(insert_of(statement).map(|it| &it.table));
            if let Some(target) = target.filter(|_| change.is_none_or(|it| it.from.is_empty()))
                && let Ok(Lookup::Table(table)) = view.catalog.find(&target.resolve(&load.database))
            {
                errors.extend(unknown_columns(statement, &table));
            }
        }
    }
}

/// The binder's errors, and those of `check` that say something else.
pub(super) fn merged(
    mut of_binder: Vec<Diagnostic>,
    mut of_text: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let key = |error: &Diagnostic| {
        let span = error.labels.first()?.span;
        Some(((error.code.name, span.source, span.start), span.end))
    };
    let said: BTreeMap<_, _> = of_binder.iter().filter_map(key).collect();
    of_text.retain(|error| {
        let Some(((code, source, start), end)) = key(error) else { return true };
        let before = said.range((code, source, 0)..(code, source, end)).next_back();
        before.is_none_or(|(_, other_end)| *other_end <= start)
    });
    of_binder.append(&mut of_text);
    of_binder
}

/// Asks the binder about a call with nothing but NULLs.
fn unknown_function(call: &Call) -> Option<Diagnostic> {
    let name = call.name.text.to_uppercase();
    if call.window.is_some() || !call.order_by.is_empty() || name.contains(UNKNOWN_MARK) {
        return None;
    }
    let probe = format!("{name}({})", vec!["NULL"; call.arguments.len()].join(", "));
    let error = bind::constant(&probe, &DataType::TEXT.into(), &SessionState::default()).err()?;
    (error.code == &UNSUPPORTED && error.message.ends_with(&name))
        .then(|| error.label(call.name.span, "this function"))
}

fn bad_format(expression: &Expression) -> Option<Diagnostic> {
    let ExpressionKind::Cast { value, target, .. } = &expression.kind else { return None };
    let (format, data) = target.format.as_ref().zip(target.data.as_ref())?;
    let is_known = !format.contains(UNKNOWN_MARK) && !placeholder::is_in(format);
    field_of(value).filter(|_| is_known && data.is_moment())?;
    Some(check_format(format, data).err()?.or_label(expression.span, "here"))
}

fn unequal_lists(insert: &Insert) -> Option<Diagnostic> {
    let (columns, values) = (&insert.columns, values(insert));
    let may_be_longer =
        values.iter().any(is_unknown) || columns.iter().any(|it| it.text.contains(UNKNOWN_MARK));
    if columns.is_empty() || values.is_empty() || may_be_longer || columns.len() == values.len() {
        return None;
    }
    let (unmatched, label, code) = match columns.get(values.len()) {
        Some(column) => (column.span, "no value is left for this column", number::TOO_FEW_VALUES),
        None => (
            values.get(columns.len())?.span,
            "no column is left for this value",
            number::TOO_MANY_VALUES,
        ),
    };
    let message =
        format!("the INSERT lists {} columns, and values for {}", columns.len(), values.len());
    Some(
        Diagnostic::error(&LIST_LENGTH, message)
            .database_code(code)
            .label(unmatched, label)
            .help("give one value for each column"),
    )
}

fn repeated_column(columns: &[Name]) -> Option<Diagnostic> {
    let mut seen = HashMap::new();
    columns.iter().find_map(|column| {
        let first = seen.insert(column.text.to_lowercase(), column.span)?;
        Some(
            Diagnostic::error(&BAD_ASSIGNMENT, format!("column `{}` gets two values", column.text))
                .label(column.span, "listed again")
                .label(first, "first listed here")
                .help("list each column once"),
        )
    })
}

fn unknown_columns(statement: &Statement, table: &Table) -> Vec<Diagnostic> {
    let mut names: Vec<&Name> = insert_of(statement).iter().flat_map(|it| &it.columns).collect();
    if let Some(change) = Change::of(statement) {
        names.extend(change.assignments.iter().map(|assignment| &assignment.column));
        let read = parts(statement).into_iter().flat_map(descendants);
        names.extend(read.filter_map(|part| match &part.kind {
            ExpressionKind::Column { table: None, name } => Some(name),
            _ => None,
        }));
    }
    names.retain(|name| {
        table.column_named(&name.text).is_none() && !name.text.contains(UNKNOWN_MARK)
    });
    let error = |name: &Name| {
        let help = match closest(&name.text, table.columns.iter().map(|it| it.name.as_str())) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "check its spelling; a field of the record starts with `:`".into(),
        };
        Diagnostic::error(
            &UNKNOWN_COLUMN,
            format!("`{}` has no column `{}`", table.name, name.text),
        )
        .database_code(number::NO_SUCH_COLUMN)
        .label(name.span, "not a column")
        .help(help)
    };
    names.into_iter().map(error).collect()
}

#[cfg(test)]
mod tests {
    use crate::tools::lint::sample::{KEYED, Sample};

    #[test]
    fn the_text_alone_shows_a_mistake_and_a_table_does_not_repeat_it() {
        for (values, found) in [
            ("(k, v) VALUES (:k)", "error list-length"),
            ("(k) VALUES (:k, :v)", "error list-length"),
            ("(k, K) VALUES (:k, :v)", "error bad-assignment"),
            ("VALUES (:k, :v (DATE, FORMAT ''QQ''))", "error invalid-format"),
            ("VALUES (:k, own_function(:v))", "warning unsupported"),
        ] {
            let sample = || Sample::new("STREAM", &format!("('INSERT INTO t {values};')"));
            assert_eq!(sample().summary(), [found], "{values}");
            assert_eq!(sample().table(KEYED).summary(), [found], "{values}");
        }
    }

    #[test]
    fn every_unknown_column_is_named_once() {
        let sample = Sample::new("STREAM", "('UPDATE t SET a = :v, b = v WHERE c = :k;')");
        assert_eq!(sample.table(KEYED).summary(), ["error unknown-column"; 3]);
    }

    #[test]
    fn a_variable_hides_only_what_follows_it() {
        let summary = |sql: &str| Sample::default().ddl(&[sql]).summary();
        assert_eq!(
            summary("DORP TABLE ' || @T || '"),
            ["error sql-syntax", "warning undefined-variable"]
        );
        assert_eq!(
            summary("CALL ' || @P || '()"),
            ["warning unsupported", "warning undefined-variable"]
        );
        assert_eq!(
            summary("DELETE t WHERE a = ''b ' || @Rest || '"),
            ["warning undefined-variable"]
        );
        assert_eq!(
            summary("CREATE TABLE t (a INT, ' || @More || ')"),
            ["warning undefined-variable"]
        );
    }
}
