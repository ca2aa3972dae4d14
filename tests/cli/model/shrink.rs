//! The cases that are one step simpler than a given one.

use super::case::{Case, Form, Routing};

/// Those that remove the most come first.
pub fn simpler(case: &Case) -> Vec<Case> {
    let mut found = Vec::new();
    let mut offer = |change: &dyn Fn(&mut Case)| {
        let mut smaller = case.clone();
        change(&mut smaller);
        found.push(smaller);
    };
    let records = case.records.len();
    if records > 3 {
        for kept in [0..records / 2, records / 2..records, 0..records * 3 / 4, records / 4..records]
        {
            offer(&|it| it.records = case.records[kept.clone()].to_vec());
        }
    }
    if case.error_limit.is_some() {
        offer(&|it| it.error_limit = None);
    }
    if case.filtered_route.is_some() {
        offer(&|it| it.filtered_route = None);
    }
    if case.routing != Routing::EveryGroup {
        offer(&|it| it.routing = Routing::EveryGroup);
    }
    for (at, group) in case.groups.iter().enumerate() {
        if case.groups.len() > 1 + usize::from(case.routing == Routing::CaseElse) {
            offer(&|it| drop(it.groups.remove(at)));
        }
        if group.statements.iter().any(|it| it.form == Form::Merge) {
            offer(&|it| it.groups[at].statements[0].form = Form::ReadsOne);
        }
        if !group.options.is_empty() {
            offer(&|it| it.groups[at].options.clear());
        }
        for statement in (0..group.statements.len()).filter(|_| group.statements.len() > 1) {
            offer(&|it| drop(it.groups[at].statements.remove(statement)));
        }
    }
    for (at, table) in case.tables.iter().enumerate() {
        if table.rows.len() > 1 {
            offer(&|it| it.tables[at].rows.clear());
        }
        if !table.checks.is_empty() {
            offer(&|it| it.tables[at].checks.clear());
        }
        for index in 0..table.secondary_indexes.len() {
            offer(&|it| drop(it.tables[at].secondary_indexes.remove(index)));
        }
        for row in 0..table.rows.len() {
            offer(&|it| drop(it.tables[at].rows.remove(row)));
        }
    }
    for record in 0..records {
        offer(&|it| drop(it.records.remove(record)));
    }
    found
}
