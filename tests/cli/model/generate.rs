//! Makes a random case from a seed. Values come from small pools, so that they keep colliding.

use fastrand::Rng;

use super::case::{
    Action, Assignments, Case, Column, Comparison, Condition, DmlOption, Form, Group, ONE,
    Operator, Record, Relation, Routing, Rows, Statement, Table, TableKind, Term, Type, Value,
    Verb,
};
use super::values::parse;

/// Valid values that no column alters, the hottest first.
fn ordinary(data_type: Type) -> &'static [&'static str] {
    match data_type {
        Type::SmallInt => &["1", "0", "2", "3", "4", "6"],
        Type::Decimal => &["1", "2.5", "3", "0", "0.25", "6"],
        Type::Date => &["2024-02-28", "2024-02-29", "2024-03-01", "1999-12-31"],
        Type::Varchar | Type::Char => &["a", "A", "b", "abc", "B", "é", "É"],
    }
}

/// Other spellings, values that get cut or rounded, and values that are refused.
fn awkward(data_type: Type) -> &'static [&'static str] {
    match data_type {
        Type::SmallInt => &["02", " 1", "-1", "1.5", "30000", "99999999999", "x"],
        Type::Decimal => &["1.00", "+2.50", "-1", "0.247", "60", "100", "x"],
        Type::Date => &["2023-02-29", "x"],
        Type::Varchar | Type::Char => &["a ", "B  ", " a", "abcd", "ABCe", "a'"],
    }
}

struct Generator {
    random: Rng,
    types: Vec<Type>,
    operator: Operator,
    expression_percent: u8,
    /// The job is one upsert of whole rows, which the engine has a shortcut for.
    replaces_rows: bool,
    /// Of the statements, how many read other tables.
    query_percent: u8,
}

pub fn case(seed: u64) -> Case {
    use Operator::{Inserter, Load, Stream, Update};
    use Type::{Char, Date, Decimal, SmallInt, Varchar};
    // Neighbouring seeds would start alike.
    let random = Rng::with_seed(seed).fork();
    let (types, operator) = (Vec::new(), Load);
    let mut it = Generator {
        random,
        types,
        operator,
        expression_percent: 0,
        replaces_rows: false,
        query_percent: 0,
    };
    it.operator = it.pick(&[Load, Load, Update, Update, Update, Update, Stream, Stream, Stream]);
    if it.chance(4) {
        it.operator = Inserter;
    }
    it.replaces_rows = matches!(it.operator, Update | Stream) && it.chance(15);
    it.expression_percent = if it.replaces_rows { 0 } else { it.pick(&[0, 0, 20, 50]) };
    it.query_percent = if it.operator == Load { 0 } else { it.pick(&[0, 0, 0, 0, 50, 100]) };
    let types = [SmallInt, SmallInt, SmallInt, Decimal, Date, Varchar, Varchar, Char];
    it.types = it.several(2, 4, |it| it.pick(&types));
    it.case(seed)
}

impl Generator {
    fn case(&mut self, seed: u64) -> Case {
        let only_inserts = matches!(self.operator, Operator::Load | Operator::Inserter);
        let has_one_table = only_inserts || self.replaces_rows || self.chance(85);
        let table_count = if has_one_table { 1 } else { 2 };
        let tables = self.several(table_count, table_count, Self::table);
        let groups = if only_inserts {
            let action = Action::Insert { values: self.values(&tables[0]) };
            vec![Group { statements: vec![self.statement(0, action)], options: Vec::new() }]
        } else {
            let most = if self.replaces_rows { 1 } else { self.pick(&[1, 3]) };
            self.several(1, most, |it| it.group(&tables))
        };
        let routing = match groups.len() {
            1 => Routing::EveryGroup,
            _ => self.pick(&[Routing::EveryGroup, Routing::Case, Routing::CaseElse]),
        };
        let inserter = self.operator == Operator::Inserter;
        let awkward_percent = self.pick(&[0, 8, 25]);
        let routes = groups.len() + 1;
        let most = if inserter {
            5
        } else if self.query_percent > 0 {
            12
        } else {
            30
        };
        Case {
            seed,
            operator: self.operator,
            instances: self.pick(&[1, 1, 2, 3]),
            error_limit: (!inserter && self.chance(20)).then(|| self.random.usize(1..8)),
            filtered_route: self.chance(15).then(|| self.random.usize(1..=routes)),
            records: self.several(0, most, |it| it.record(routes, awkward_percent)),
            tables,
            groups,
            routing,
        }
    }

    fn table(&mut self) -> Table {
        let kind = self.pick(&[TableKind::Set, TableKind::Multiset, TableKind::Foreign]);
        // In a lake, another client's table can have no key and no CHECK.
        let has_rules = kind != TableKind::Foreign || !crate::site::is_on_lake();
        let indexed = has_rules && (kind == TableKind::Set || self.chance(70));
        let primary_index = if indexed { self.key() } else { Vec::new() };
        let unique_primary_index = indexed && (kind == TableKind::Foreign || self.chance(60));
        let as_constraints = kind == TableKind::Foreign || self.chance(20);
        let mut secondary_indexes: Vec<Vec<usize>> = Vec::new();
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]) {
            let mut index = self.some_columns(2);
            index.sort_unstable();
            if has_rules && index != primary_index && !secondary_indexes.contains(&index) {
                secondary_indexes.push(index);
            }
        }
        let columns = (0..self.types.len()).map(|column| {
            let in_primary_key = unique_primary_index && primary_index.contains(&column);
            Column {
                data_type: self.types[column],
                not_null: as_constraints && in_primary_key || self.chance(20),
                case_specific: self.chance(30),
                default: if self.chance(20) { self.literal(column) } else { Value::Null },
            }
        });
        let mut table = Table {
            kind,
            columns: columns.collect(),
            primary_index,
            unique_primary_index,
            secondary_indexes,
            as_constraints,
            checks: Vec::new(),
            rows: Vec::new(),
        };
        if has_rules && self.chance(40) {
            table.checks = self.several(1, 2, Self::check);
        }
        if self.operator != Operator::Load {
            let values = (0..self.types.len()).map(|column| (column, Term::Field(column)));
            let insert = Action::Insert { values: values.collect() };
            for record in self.several(0, 10, |it| it.record(1, 0)) {
                table.apply(&insert, &record);
            }
        }
        table
    }

    fn check(&mut self) -> Comparison {
        let column = self.random.usize(..self.types.len());
        match (self.types[column].is_number(), self.twin(column)) {
            (true, Some(other)) if self.chance(50) => {
                Comparison { column, relation: Relation::AtLeast, term: Term::Column(other) }
            }
            (true, _) if self.chance(50) => {
                let term = Term::Literal(Value::Number(5 * ONE));
                Comparison { column, relation: Relation::Less, term }
            }
            _ => {
                let term = Term::Literal(self.literal(column));
                Comparison { column, relation: Relation::Unequal, term }
            }
        }
    }

    fn group(&mut self, tables: &[Table]) -> Group {
        let upsert = self.replaces_rows || self.chance(35);
        let most = if upsert { 1 } else { self.pick(&[1, 1, 3]) };
        let statements = self.several(1, most, |it| {
            let table = it.random.usize(..tables.len());
            let action = it.action(&tables[table], upsert);
            it.statement(table, action)
        });
        Group { statements, options: self.several(0, 3, Self::option) }
    }

    fn statement(&mut self, table: usize, mut action: Action) -> Statement {
        if !self.chance(self.query_percent) {
            return Statement { table, action, form: Form::Simple };
        }
        let is_merged = matches!(action, Action::Upsert { .. }) && self.chance(50);
        if let Action::Update { set, .. }
        | Action::Upsert { set, .. }
        | Action::Insert { values: set } = &mut action
        {
            for (_, term) in set {
                if let (Term::Field(field), true) = (&*term, self.chance(20)) {
                    *term = Term::Selected(*field);
                }
            }
        }
        Statement { table, action, form: if is_merged { Form::Merge } else { Form::ReadsOne } }
    }

    fn action(&mut self, table: &Table, upsert: bool) -> Action {
        let filter = self.filter(table);
        if self.replaces_rows || upsert && self.chance(50) {
            return self.usual_upsert(filter);
        }
        let mut assigned = self.some_columns(3);
        if assigned.len() > 1 && self.chance(70) {
            assigned.retain(|column| *column != 0);
        }
        let set = assigned.into_iter().map(|column| (column, self.set_term(column))).collect();
        match self.random.u8(..5) {
            _ if upsert => Action::Upsert { set, filter, values: self.values(table) },
            0 | 1 => Action::Insert { values: self.values(table) },
            2 | 3 => Action::Update { set, filter },
            _ => Action::Delete { filter },
        }
    }

    /// Sets every column outside the WHERE, and inserts the same fields.
    fn usual_upsert(&mut self, filter: Vec<Condition>) -> Action {
        let values: Assignments = (0..self.types.len()).map(|it| (it, Term::Field(it))).collect();
        let mut set = values.clone();
        set.retain(|(column, _)| filter.iter().all(|it| it.comparison().column != *column));
        if set.is_empty() {
            set.extend(values.last().cloned());
        }
        for (column, term) in &mut set {
            if self.chance(self.expression_percent) {
                *term = self.set_term(*column);
            }
        }
        Action::Upsert { set, filter, values }
    }

    fn filter(&mut self, table: &Table) -> Vec<Condition> {
        let key = match self.random.u8(..10) {
            0 => Vec::new(),
            1 | 2 => self.some_columns(2),
            _ if table.primary_index.is_empty() => self.key(),
            _ => table.primary_index.clone(),
        };
        let equal =
            |column| Comparison { column, relation: Relation::Equal, term: Term::Field(column) };
        let wraps = |column: usize| self.types[column].is_text() && self.expression_percent > 0;
        let condition = |column| match wraps(column) {
            true => Condition::Wrapped(equal(column)),
            false => Condition::Compare(equal(column)),
        };
        let mut filter: Vec<_> = key.into_iter().map(condition).collect();
        if filter.is_empty() || self.chance(20) {
            let column = self.random.usize(..self.types.len());
            let relations = [Relation::Equal, Relation::Unequal, Relation::Less, Relation::AtLeast];
            let term = match self.chance(25) {
                true => Term::Literal(self.literal(column)),
                false => Term::Field(self.field(column)),
            };
            let guard = Comparison { column, relation: self.pick(&relations), term };
            filter.push(match self.chance(self.expression_percent) {
                true => Condition::NullOr(guard),
                false => Condition::Compare(guard),
            });
        }
        filter
    }

    fn values(&mut self, table: &Table) -> Assignments {
        let mut values = Assignments::new();
        for (position, column) in table.columns.iter().enumerate() {
            let needed = position == 0 || column.not_null && column.default == Value::Null;
            if needed || self.chance(90) {
                values.push((position, self.record_term(position)));
            }
        }
        if self.chance(20) {
            self.random.shuffle(&mut values);
        }
        values
    }

    fn record_term(&mut self, column: usize) -> Term {
        let (data_type, field) = (self.types[column], self.field(column));
        match self.chance(self.expression_percent / 2) {
            true if data_type.is_number() => Term::Doubled(field),
            true if data_type.is_text() => Term::Upper(field),
            _ if self.chance(6) => Term::Literal(self.literal(column)),
            _ if !data_type.is_text() && self.chance(10) => Term::Cast(field),
            _ => Term::Field(field),
        }
    }

    fn set_term(&mut self, column: usize) -> Term {
        if self.types[column] == Type::SmallInt && self.chance(self.expression_percent) {
            return Term::Quotient;
        }
        if !self.chance(self.expression_percent) {
            return self.record_term(column);
        }
        let field = self.field(column);
        match (self.types[column], self.twin(column)) {
            (_, Some(other)) if self.chance(20) => Term::Column(other),
            (Type::SmallInt | Type::Decimal, _) => Term::Added(field),
            (Type::Varchar, _) if self.chance(40) => Term::Appended(field),
            (Type::Varchar | Type::Char, _) => Term::UnlessNull(field),
            (Type::Date, _) => Term::Field(field),
        }
    }

    fn option(&mut self) -> DmlOption {
        let kinds = [Rows::Duplicate, Rows::Missing, Rows::Extra];
        let rows = self.pick(if self.operator == Operator::Stream { &kinds } else { &kinds[..2] });
        let other = if rows == Rows::Duplicate { Verb::Insert } else { Verb::Delete };
        let verb = self.pick(&[None, Some(Verb::Update), Some(other)]);
        DmlOption { mark: self.chance(40), rows, verb }
    }

    fn record(&mut self, routes: usize, awkward_percent: u8) -> Record {
        let null_percent = if self.replaces_rows { 2 } else { 8 };
        let fields = self.types.repeat(2).into_iter().map(|data_type| match () {
            () if self.chance(null_percent) => String::new(),
            () if self.chance(awkward_percent) => self.pick(awkward(data_type)).to_owned(),
            () => self.hot(ordinary(data_type)).to_owned(),
        });
        Record { fields: fields.collect(), route: self.random.usize(1..=routes) }
    }

    fn key(&mut self) -> Vec<usize> {
        if self.chance(25) { vec![0, 1] } else { vec![0] }
    }

    fn field(&mut self, column: usize) -> usize {
        if self.chance(15) { column + self.types.len() } else { column }
    }

    /// Another column of the same type.
    fn twin(&self, column: usize) -> Option<usize> {
        (0..self.types.len()).find(|&it| it != column && self.types[it] == self.types[column])
    }

    fn literal(&mut self, column: usize) -> Value {
        let data_type = self.types[column];
        parse(data_type, self.pick(ordinary(data_type))).unwrap()
    }

    fn some_columns(&mut self, most: usize) -> Vec<usize> {
        let mut columns: Vec<usize> = (0..self.types.len()).collect();
        self.random.shuffle(&mut columns);
        columns.truncate(self.random.usize(1..=most));
        columns
    }

    fn several<T>(&mut self, least: usize, most: usize, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.random.usize(least..=most)).map(|_| make(self)).collect()
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Favours the first choices.
    fn hot<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len()).min(self.random.usize(..choices.len()))]
    }
}
