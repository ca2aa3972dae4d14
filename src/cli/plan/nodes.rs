//! Puts a job's outline into words.

use super::tree::Node;
use crate::cli::output::{counted, printable};
use pintail::job::{ErrorTables, Screening, Strategy};
use pintail::outline::{Consumer, Dml, Fate, Group, Load, Operator, Outline, Producer, Sql, Work};

pub fn job(outline: &Outline) -> Node {
    let steps = outline.steps.iter().zip(1..).map(|(step, number)| {
        Node::new(format!("step {number}"), &step.name).with(work(&step.work))
    });
    Node::new("job", format!("{} (files in {})", outline.job, outline.encoding)).with(steps)
}

fn work(work: &Work) -> Vec<Node> {
    match work {
        Work::Sql { operator, transactions, .. } => {
            let transactions = transactions.iter().map(|statements| match &statements[..] {
                [only] => sql("run", only),
                _ => Node::new("run", "as one transaction")
                    .with(statements.iter().map(|statement| sql("run", statement))),
            });
            let Some(operator) = operator else { return transactions.collect() };
            vec![
                Node::new("send", format!("SQL {}", by(operator)))
                    .with(settings(operator))
                    .with(transactions),
            ]
        }
        Work::Commands { operator, commands } => {
            let commands = commands.iter().map(|command| {
                let outcome = if command.ignore_error { "is ignored" } else { "ends the job" };
                Node::new("run", &command.text).with([Node::new("failure", outcome)])
            });
            vec![Node::new("start", format!("commands {}", by(operator))).with(commands)]
        }
        Work::Transfer { typed, sources, consumers } => {
            let unchecked = "a table of this step is not known; --db shows how it would be loaded";
            let note = (!typed).then(|| Node::new("note", unchecked));
            sources.iter().map(producer).chain(consumers.iter().map(consumer)).chain(note).collect()
        }
        Work::Jump { when, to } => {
            let to = to.as_deref().unwrap_or("the end");
            let when = when.as_ref().map(|when| format!(" if {when}")).unwrap_or_default();
            vec![Node::new("jump", format!("to {to}{when}"))]
        }
        Work::Exit { code } => vec![Node::new("exit", format!("with {code}"))],
        Work::Directive { text } => vec![Node::new("do", text)],
        Work::Deferred { text } => {
            vec![Node::new("do", text).with([Node::new("note", "not known until it is reached")])]
        }
        Work::Refusal { reason } => vec![Node::new("stop", reason)],
    }
}

fn by(operator: &Operator) -> String {
    let Operator { name, kind, instances, .. } = operator;
    match instances {
        1 => format!("with {name} ({kind})"),
        _ => format!("with {name} ({kind}, {instances} instances)"),
    }
}

fn settings(operator: &Operator) -> Option<Node> {
    let settings = operator.attributes.iter().map(|(name, values)| {
        let values: Vec<_> = values.iter().map(|value| format!("'{}'", printable(value))).collect();
        format!("{name}={}", values.join(","))
    });
    Node::list("set", settings)
}

fn sql(heading: &str, sql: &Sql) -> Node {
    Node::new(heading, &sql.text).with(duckdb(&sql.duckdb_sql))
}

fn duckdb(statements: &[String]) -> impl Iterator<Item = Node> {
    statements.iter().map(|statement| Node::new("duckdb", statement))
}

fn producer(source: &Producer) -> Node {
    let what = source.file.as_deref().unwrap_or("rows");
    let fields = source.fields.iter().map(|field| format!("{} {}", field.name, field.data_type));
    Node::new("read", format!("{what} {}", by(&source.operator)))
        .with(settings(&source.operator))
        .with(source.queries.iter().map(|query| sql("query", query)))
        .with(Node::list("fields", fields))
        .with(Node::list("where", source.filter.clone()))
        .with(Node::list("select", source.select.clone()))
}

fn consumer(Consumer { operator, file, load }: &Consumer) -> Node {
    let Some(load) = load else {
        let file = file.as_deref().unwrap_or_default();
        return Node::new("write", format!("{file} {}", by(operator))).with(settings(operator));
    };
    let groups = load.groups.iter().zip(1..).map(|(it, number)| group(it, number, load));
    let helpers = load.helper_tables.iter().map(|table| {
        let fate = match table.after_success {
            Fate::Dropped => "dropped after success",
            Fate::DroppedIfEmpty => "dropped after success if empty",
            Fate::Kept => "kept",
        };
        Node::new("create", format!("{} ({}), {fate}", table.name, table.role))
    });
    Node::new("load", format!("{} {}", load.targets.join(", "), by(operator)))
        .with(settings(operator))
        .with(groups)
        .with([Node::new("commit", commit(load)), Node::new("limit", limit(load))])
        .with(helpers)
}

fn commit(load: &Load) -> &'static str {
    let rules = load.protocol.rules();
    if load.pauses {
        "nothing to the target: the load pauses once its input is read"
    } else if rules.commits_each_batch {
        "as records arrive"
    } else if rules.fills_empty_table {
        "once, after all the input is read; the target must start empty"
    } else {
        "once, after all the input is read"
    }
}

fn limit(load: &Load) -> String {
    match (load.protocol.rules().error_tables, load.error_limit) {
        (ErrorTables::None, _) => "the first bad record undoes the load".into(),
        (_, None) => "any number of error rows".into(),
        (ErrorTables::One, Some(limit)) => format!("stops at {}", counted(limit, "error row")),
        (_, Some(limit)) => format!("stops at {} in error table 1", counted(limit, "row")),
    }
}

fn group(group: &Group, number: usize, load: &Load) -> Node {
    let takes = match group.when.as_deref() {
        None if load.delete_task => "once, on the whole table".into(),
        None => "for every record".into(),
        Some("ELSE") => "for the other records".into(),
        Some(condition) => format!("when {condition}"),
    };
    Node::new(format!("group {number}"), takes)
        .with(group.statements.iter().map(|it| statement(it, load)))
        .with(Node::list("options", group.options.clone()))
}

fn statement(statement: &Dml, load: &Load) -> Node {
    let node = Node::new("run", &statement.text);
    let Some(execution) = &statement.execution else { return node };
    if load.delete_task {
        return node.with(duckdb(&execution.sql));
    }
    let acquisition = match execution.screening {
        Screening::Nothing => "checks nothing",
        Screening::PrimaryIndex => "checks the values of the primary index",
        Screening::Assigned => "checks each value, and the constraints on assigned columns",
        Screening::Everything => "checks each value and each constraint",
    };
    node.with(load.protocol.is_bulk().then(|| Node::new("acquisition", acquisition)))
        .with([Node::new("application", strategy(&execution.strategy))])
        .with(duckdb(&execution.sql))
}

fn strategy(strategy: &Strategy) -> String {
    let (fetches, asks_for_each_row) = match strategy {
        Strategy::Append => return "appends in bulk, and replays records whose keys repeat".into(),
        Strategy::EachRecord => return "runs as SQL once for each record, which is slow".into(),
        Strategy::LastWins { key } => {
            return format!("keeps the last record of each ({}) in a batch", key.join(", "));
        }
        Strategy::Replay { fetches, asks_for_each_row } => (fetches, asks_for_each_row),
    };
    let mut text = String::from("replays each batch in order and writes the net change");
    for (table, columns) in fetches {
        text += &match columns[..] {
            [] => format!("; reads all of {table}"),
            _ => format!("; reads {table} by ({})", columns.join(", ")),
        };
    }
    if *asks_for_each_row {
        text += "; asks DuckDB about each changed row, which is slow";
    }
    text
}
