//! What a whole load leaves behind: each operator's phases, error codes, marks and ErrorLimit.

use super::case::{
    Action, Case, Form, Group, Operator, Record, Routing, Row, Rows, Statement, Table, TableKind,
    Verb,
};
use super::statement::{Cause, Fault, Faults};
use super::values::Flaw;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// ET, and Stream's one error table.
    First,
    /// UV.
    Second,
}

/// One statement's turn at one record. The numbers count from 1.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub sequence: usize,
    pub record: &'a Record,
    pub group_number: usize,
    group: &'a Group,
    statement_number: usize,
    pub statement: &'a Statement,
}

/// What an error row says. None stands for anything.
pub struct Entry {
    pub statement_number: usize,
    pub code: u16,
    pub column: Option<usize>,
    pub row: Option<Row>,
}

pub struct ErrorRow<'a> {
    pub phase: Phase,
    pub turn: Turn<'a>,
    /// Any one of these is right.
    pub entries: Vec<Entry>,
}

pub struct Prediction<'a> {
    case: &'a Case,
    pub failed: bool,
    pub tables: Vec<Table>,
    pub errors: Vec<ErrorRow<'a>>,
    /// Rows inserted, updated and deleted.
    pub changed: [u64; 3],
}

impl<'a> Prediction<'a> {
    pub fn of(case: &'a Case) -> Self {
        let mut prediction = Self {
            case,
            failed: false,
            tables: case.tables.clone(),
            errors: Vec::new(),
            changed: [0; 3],
        };
        match case.operator {
            Operator::Load => prediction.load(),
            Operator::Update => prediction.update(),
            Operator::Stream => prediction.read(|it, turn| it.apply(Phase::First, turn)),
            Operator::Inserter => prediction.inserter(),
        }
        if prediction.failed && case.operator != Operator::Stream {
            prediction.tables = case.tables.clone();
        }
        prediction
    }

    fn load(&mut self) {
        let mut acquired = Vec::new();
        self.read(|it, turn| {
            let Action::Insert { values } = &turn.statement.action else { unreachable!() };
            match it.tables[0].new_row(values, turn.record) {
                Ok(row) => acquired.push((turn, row)),
                Err(faults) => it.record(Phase::First, turn, faults),
            }
        });
        if self.failed {
            return;
        }
        for (position, (turn, row)) in acquired.iter().enumerate() {
            let table = &mut self.tables[0];
            let repeat = acquired[..position].iter().any(|(_, other)| table.same_row(other, row));
            if repeat && !table.primary_index.is_empty() {
                continue;
            }
            match table.insert(row.clone()) {
                Ok(()) => self.changed[0] += 1,
                Err(faults) => self.record(Phase::Second, *turn, faults),
            }
        }
    }

    fn update(&mut self) {
        let mut acquired = Vec::new();
        self.read(|it, turn| {
            match it.tables[turn.statement.table].acquire(turn.statement, turn.record) {
                Ok(()) => acquired.push(turn),
                Err(faults) => it.record(Phase::First, turn, faults),
            }
        });
        if !self.failed {
            acquired.into_iter().for_each(|turn| self.apply(Phase::Second, turn));
        }
    }

    fn inserter(&mut self) {
        self.read(|it, turn| it.apply(Phase::First, turn));
        self.failed = !self.errors.is_empty();
        self.errors.clear();
    }

    /// Gives each statement its turn at each record, until ErrorLimit is reached.
    fn read(&mut self, mut take: impl FnMut(&mut Self, Turn<'a>)) {
        let case = self.case;
        let limit = case.error_limit.unwrap_or(usize::MAX);
        let mut counts = vec![0; case.instances];
        for (sequence, record) in (1..).zip(&case.records) {
            let before = self.errors.len();
            for (group_number, group) in (1..).zip(&case.groups) {
                if reaches(case, record, group_number) {
                    for (statement_number, statement) in (1..).zip(&group.statements) {
                        let turn = Turn {
                            sequence,
                            record,
                            group_number,
                            group,
                            statement_number,
                            statement,
                        };
                        take(self, turn);
                    }
                }
            }
            let count = &mut counts[(sequence - 1) % case.instances];
            *count += self.errors.len() - before;
            if *count >= limit {
                break;
            }
        }
        self.failed = self.errors.len() >= limit;
    }

    fn apply(&mut self, phase: Phase, turn: Turn<'a>) {
        let effect = self.tables[turn.statement.table].apply(&turn.statement.action, turn.record);
        for (total, rows) in self.changed.iter_mut().zip(effect.changed) {
            *total += rows;
        }
        for faults in effect.faults {
            let Fault { cause, verb, .. } = faults[0];
            let is_set = self.tables[turn.statement.table].kind == TableKind::Set;
            let is_silent = match (turn.statement.form, &turn.statement.action) {
                (Form::Merge, _) => cause == Cause::Missing,
                (Form::ReadsOne, Action::Insert { .. }) => is_set && cause == Cause::DuplicateRow,
                _ => false,
            };
            if !is_silent && turn.is_marked(self.case.operator, cause, verb) {
                self.record(phase, turn, faults);
            }
        }
    }

    fn record(&mut self, phase: Phase, turn: Turn<'a>, faults: Faults) {
        let entries = faults.into_iter().map(|fault| Entry {
            statement_number: turn.statement_number
                + usize::from(turn.is_upsert() && fault.verb == Verb::Insert),
            code: turn.code(self.case.operator, phase, fault.cause, fault.verb),
            column: fault.column,
            row: fault.row,
        });
        self.errors.push(ErrorRow { phase, turn, entries: entries.collect() });
    }
}

fn reaches(case: &Case, record: &Record, group_number: usize) -> bool {
    case.filtered_route != Some(record.route)
        && match case.routing {
            Routing::EveryGroup => true,
            Routing::Case => record.route == group_number,
            Routing::CaseElse => record.route.min(case.groups.len()) == group_number,
        }
}

impl Turn<'_> {
    fn is_upsert(&self) -> bool {
        matches!(self.statement.action, Action::Upsert { .. }) && self.statement.form != Form::Merge
    }

    fn is_marked(&self, operator: Operator, cause: Cause, verb: Verb) -> bool {
        let stream = operator == Operator::Stream;
        let rows = match cause {
            Cause::Bad(_) => return true,
            Cause::PrimaryKey | Cause::SecondaryKey if !stream => return true,
            Cause::Extra if !stream => return false,
            Cause::DuplicateRow | Cause::PrimaryKey | Cause::SecondaryKey => Rows::Duplicate,
            Cause::Missing => Rows::Missing,
            Cause::Extra => Rows::Extra,
        };
        let mut options = self.group.options.iter();
        match options.rfind(|option| option.rows == rows && option.verb.is_none_or(|v| v == verb)) {
            Some(option) => option.mark,
            None => !(rows == Rows::Missing && self.is_upsert()),
        }
    }

    fn code(&self, operator: Operator, phase: Phase, cause: Cause, verb: Verb) -> u16 {
        let stream = operator == Operator::Stream;
        let acquisition = phase == Phase::First && !stream;
        match cause {
            Cause::Bad(Flaw::BadNumber | Flaw::Altered) if acquisition => 2679,
            Cause::Bad(Flaw::BadNumber | Flaw::Altered) => 2620,
            Cause::Bad(Flaw::Overflow) if acquisition => 2683,
            Cause::Bad(Flaw::Overflow) => 2616,
            Cause::Bad(Flaw::Null) if acquisition => 2689,
            Cause::Bad(Flaw::Null) => 3604,
            Cause::Bad(Flaw::BadDate) => 2665,
            Cause::Bad(Flaw::DivisionByZero) => 2618,
            Cause::Bad(Flaw::Check) => 5317,
            Cause::DuplicateRow if stream => 2816,
            Cause::DuplicateRow if verb == Verb::Insert => 2793,
            Cause::DuplicateRow => 2795,
            Cause::PrimaryKey if stream => 2801,
            Cause::PrimaryKey => 2794,
            Cause::SecondaryKey => 2803,
            Cause::Missing if stream => 2818,
            Cause::Missing if self.is_upsert() => 2798,
            Cause::Missing if verb == Verb::Update => 2797,
            Cause::Missing => 2799,
            Cause::Extra => 2817,
        }
    }
}
