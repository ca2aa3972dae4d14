//! Writes a case as DDL, a job step and a feed. `name` keeps the cases of one job apart.

use super::case::{
    Action, Assignments, Case, Comparison, Condition, Form, Group, Operator, Relation, Routing,
    Table, TableKind, Term, Type, Value,
};
use super::values::shown;

pub fn table_name(name: &str, table: usize) -> String {
    format!("{name}_t{table}")
}

pub fn list<T>(items: impl IntoIterator<Item = T>, write: impl Fn(T) -> String) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(", ")
}

pub fn create_table(name: &str, table: &Table) -> String {
    let foreign = table.kind == TableKind::Foreign;
    let key = |index: &[usize]| list(index, |column| format!("c{column}"));
    let mut parts = Vec::new();
    for (position, column) in table.columns.iter().enumerate() {
        let data_type = column.data_type;
        let mut part = match data_type.is_text() {
            true if foreign => format!("c{position} VARCHAR"),
            true if column.case_specific => {
                format!("c{position} {} CASESPECIFIC", type_name(data_type))
            }
            _ => format!("c{position} {}", type_name(data_type)),
        };
        if column.not_null {
            part += " NOT NULL";
        }
        if column.default != Value::Null {
            part += &format!(" DEFAULT {}", literal(data_type, &column.default));
        }
        parts.push(part);
    }
    parts.extend(table.checks.iter().map(|check| format!("CHECK ({})", comparison(table, check))));

    let mut indexes = Vec::new();
    let primary = key(&table.primary_index);
    match table.unique_primary_index {
        true if table.as_constraints => parts.push(format!("PRIMARY KEY ({primary})")),
        true => indexes.push(format!("UNIQUE PRIMARY INDEX ({primary})")),
        false if foreign => {}
        false if primary.is_empty() => indexes.push("NO PRIMARY INDEX".to_owned()),
        false => indexes.push(format!("PRIMARY INDEX ({primary})")),
    }
    for index in &table.secondary_indexes {
        let never_null = index.iter().all(|&column| table.columns[column].not_null);
        if foreign || table.as_constraints && never_null {
            parts.push(format!("UNIQUE ({})", key(index)));
        } else {
            indexes.push(format!("UNIQUE INDEX ({})", key(index)));
        }
    }
    let kind = match table.kind {
        TableKind::Set => "SET ",
        TableKind::Multiset => "MULTISET ",
        TableKind::Foreign => "",
    };
    format!("CREATE {kind}TABLE {name} ({}) {};\n", parts.join(", "), indexes.join(" "))
}

/// In DuckDB's SQL.
pub fn fill_table(name: &str, table: &Table) -> String {
    if table.rows.is_empty() {
        return String::new();
    }
    let rows = list(&table.rows, |row| {
        let cells = table.columns.iter().zip(row);
        format!("({})", list(cells, |(column, value)| literal(column.data_type, value)))
    });
    format!("INSERT INTO {name} VALUES {rows};\n")
}

pub fn feed(case: &Case) -> String {
    case.records.iter().map(|record| record.line() + "\n").collect()
}

/// `steps` are those that `step` wrote.
pub fn job(steps: &str) -> String {
    let readers: String = (2..=4)
        .map(|columns| {
            let fields = list(0..2 * columns, |field| format!("f{field} VARCHAR(20)"));
            format!(
                "  DEFINE SCHEMA wide{columns} (route VARCHAR(1), {fields});\n  \
                 DEFINE OPERATOR read{columns} TYPE DATACONNECTOR PRODUCER SCHEMA wide{columns} \
                 ATTRIBUTES (VARCHAR FileName, VARCHAR Format = 'Delimited');\n"
            )
        })
        .collect();
    format!("DEFINE JOB model (\n{readers}{steps});\n")
}

pub fn step(name: &str, case: &Case) -> String {
    let groups: Vec<String> = case.groups.iter().map(|it| group(name, case, it)).collect();
    let branch = |(number, group): (usize, &String)| {
        if case.routing == Routing::CaseElse && number == groups.len() && number > 1 {
            format!("\n      ELSE {group}")
        } else {
            format!("\n      WHEN route = '{number}' THEN {group}")
        }
    };
    let apply = match case.routing {
        Routing::EveryGroup => groups.join(",\n      "),
        _ => format!("CASE{} END", (1..).zip(&groups).map(branch).collect::<String>()),
    };
    let targets = list(0..case.tables.len(), |table| format!("'{}'", table_name(name, table)));
    let (operator, mut attributes) = match case.operator {
        Operator::Load => ("$LOAD", format!("TargetTable = {targets}")),
        Operator::Update => ("$UPDATE", format!("TargetTable = [{targets}]")),
        Operator::Stream => ("$STREAM", format!("ErrorTable = '{name}_ET'")),
        Operator::Inserter => ("$INSERTER", format!("PrivateLogName = '{name}'")),
    };
    if let Some(limit) = case.error_limit {
        attributes += &format!(", ErrorLimit = {limit}");
    }
    let filter = case.filtered_route.map(|route| format!(" WHERE route <> '{route}'"));
    format!(
        "  STEP {name} (\n    APPLY {apply}\n    \
         TO OPERATOR ({operator}[{}] ATTRIBUTES ({attributes}))\n    \
         SELECT * FROM OPERATOR (read{} ATTRIBUTES (FileName = '{name}.txt')){};\n  );\n",
        case.instances,
        case.tables[0].columns.len(),
        filter.unwrap_or_default()
    )
}

/// The case as a task of MultiLoad or TPump. None if neither has its operator or its limit.
pub fn task(name: &str, case: &Case) -> Option<String> {
    let targets = list(0..case.tables.len(), |table| table_name(name, table));
    let errors = |table| format!("{0}_ET {0}_UV", table_name(name, table));
    let (begin, end) = match case.operator {
        _ if case.error_limit.is_some() || case.filtered_route.is_some() => return None,
        Operator::Update => {
            let errors = list(0..case.tables.len(), errors);
            (format!("MLOAD TABLES {targets} ERRORTABLES {errors}"), "MLOAD")
        }
        Operator::Stream => (format!("LOAD SESSIONS 2 ERRORTABLE {name}_ET"), "LOAD"),
        Operator::Load | Operator::Inserter => return None,
    };
    let mut script = format!(".BEGIN {begin};\n.LAYOUT feed;\n.FILLER route * VARCHAR(1);\n");
    for field in 0..2 * case.tables[0].columns.len() {
        script += &format!(".FIELD f{field} * VARCHAR(20);\n");
    }
    let mut applies = String::new();
    for (number, group) in (1..).zip(&case.groups) {
        let (statements, options) = statements(name, case, group);
        let options = options.replace(" INSERT FOR", " DO INSERT FOR");
        script += &format!(".DML LABEL g{number}{options};\n{};\n", statements.join(";\n"));
        applies += &format!("\n  APPLY g{number}");
        if case.routing == Routing::CaseElse && number == case.groups.len() && number > 1 {
            applies +=
                &format!(" WHERE route NOT IN ({})", list(1..number, |it| format!("'{it}'")));
        } else if case.routing != Routing::EveryGroup {
            applies += &format!(" WHERE route = '{number}'");
        }
    }
    Some(format!(
        "{script}.IMPORT INFILE {name}.txt FORMAT VARTEXT LAYOUT feed{applies};\n.END {end};\n"
    ))
}

fn group(name: &str, case: &Case, group: &Group) -> String {
    let (statements, options) = statements(name, case, group);
    format!("({}){options}", list(statements, |sql| format!("'{};'", sql.replace('\'', "''"))))
}

/// With the group's options.
fn statements(name: &str, case: &Case, group: &Group) -> (Vec<String>, String) {
    let mut statements = Vec::new();
    let mut options = String::new();
    for statement in &group.statements {
        let (name, table) = (table_name(name, statement.table), &case.tables[statement.table]);
        let reads_one = statement.form == Form::ReadsOne;
        let value = |column: usize, it: &Term| match it {
            Term::Field(field) if statement.form == Form::Merge => format!("sent.g{field}"),
            it => term(table, column, it),
        };
        let settings = |set: &Assignments| {
            list(set, |(column, it)| format!("c{column} = {}", value(*column, it)))
        };
        let new_row = |values: &Assignments| {
            let columns = list(values, |(column, _)| format!("c{column}"));
            (columns, list(values, |(column, it)| value(*column, it)))
        };
        let exists = if reads_one { " AND EXISTS (SELECT 1 FROM one)" } else { "" };
        let filter = |conditions| filter(table, conditions) + exists;
        let update = |set, conditions| {
            format!("UPDATE {name} SET {} WHERE {}", settings(set), filter(conditions))
        };
        let insert =
            |(columns, values)| format!("INSERT INTO {name} ({columns}) VALUES ({values})");
        match &statement.action {
            Action::Insert { values } if reads_one => {
                let (columns, values) = new_row(values);
                statements.push(format!("INSERT INTO {name} ({columns}) SELECT {values} FROM one"));
            }
            Action::Insert { values } => statements.push(insert(new_row(values))),
            Action::Update { set, filter } => statements.push(update(set, filter)),
            Action::Upsert { set, filter: on, values } if statement.form == Form::Merge => {
                let sent =
                    list(0..2 * table.columns.len(), |field| format!(":f{field} AS g{field}"));
                let (columns, values) = new_row(values);
                statements.push(format!(
                    "MERGE INTO {name} USING (SELECT {sent}) AS sent ON {} WHEN MATCHED THEN UPDATE \
                     SET {} WHEN NOT MATCHED THEN INSERT ({columns}) VALUES ({values})",
                    filter(on),
                    settings(set)
                ));
            }
            Action::Upsert { set, filter, values } => {
                statements.extend([update(set, filter), insert(new_row(values))]);
                options += " INSERT FOR MISSING UPDATE ROWS";
            }
            Action::Delete { filter: conditions } => {
                statements.push(format!("DELETE FROM {name} WHERE {}", filter(conditions)));
            }
        }
    }
    for option in &group.options {
        let mark = if option.mark { "MARK" } else { "IGNORE" };
        let verb = option.verb.map(|verb| format!(" {verb:?}")).unwrap_or_default();
        options += &format!(" {mark} {:?}{verb} ROWS", option.rows).to_uppercase();
    }
    (statements, options)
}

fn filter(table: &Table, conditions: &[Condition]) -> String {
    let write = |condition: &Condition| match condition {
        Condition::Compare(it) => comparison(table, it),
        Condition::NullOr(it) => format!("(c{} IS NULL OR {})", it.column, comparison(table, it)),
        Condition::Wrapped(Comparison { column, term: it, .. }) => {
            format!("COALESCE(c{column}, c{column}) = {}", term(table, *column, it))
        }
    };
    conditions.iter().map(write).collect::<Vec<_>>().join(" AND ")
}

fn comparison(table: &Table, comparison: &Comparison) -> String {
    let sign = match comparison.relation {
        Relation::Equal => "=",
        Relation::Unequal => "<>",
        Relation::Less => "<",
        Relation::AtLeast => ">=",
    };
    let column = comparison.column;
    format!("c{column} {sign} {}", term(table, column, &comparison.term))
}

fn term(table: &Table, column: usize, term: &Term) -> String {
    let data_type = table.columns[column].data_type;
    match term {
        Term::Literal(value) => literal(data_type, value),
        Term::Field(field) => format!(":f{field}"),
        Term::Cast(field) => format!("CAST(:f{field} AS {})", type_name(data_type)),
        Term::Doubled(field) => format!(":f{field} * 2"),
        Term::Upper(field) => format!("UPPER(:f{field})"),
        Term::Column(other) => format!("c{other}"),
        Term::Added(field) => format!("c{column} + :f{field}"),
        Term::Appended(field) => format!("c{column} || :f{field}"),
        Term::UnlessNull(field) => format!("COALESCE(:f{field}, c{column})"),
        Term::Selected(field) => format!("(SELECT :f{field} FROM one)"),
        Term::Quotient => format!("12 / c{column}"),
    }
}

fn literal(data_type: Type, value: &Value) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Number(_) => shown(data_type, value),
        Value::Text(text) if data_type == Type::Date => format!("DATE '{text}'"),
        Value::Text(text) => format!("'{text}'"),
    }
}

fn type_name(data_type: Type) -> &'static str {
    match data_type {
        Type::SmallInt => "SMALLINT",
        Type::Decimal => "DECIMAL(4,2)",
        Type::Date => "DATE",
        Type::Varchar => "VARCHAR(3)",
        Type::Char => "CHAR(3)",
    }
}
