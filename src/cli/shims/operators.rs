//! The console lines of each operator. Wrappers match them whole, blanks included.

use indexmap::IndexMap;

use pintail::Status;
use pintail::job::{Operator, OperatorType};
use pintail::report::{
    Altered, ErrorTableKind, LoadReport, OperatorKind, ProducerReport, StatementReport, StepReport,
    Tally, WriterReport,
};

fn labelled(label: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    lines.into_iter().map(|line| format!("{label}: {}", line.as_ref())).collect()
}

/// A file operator's lines name its first instance.
fn file_label(operator: &str) -> String {
    format!("{operator}[1]")
}

pub fn opening(operator: &Operator) -> Vec<String> {
    let Operator { name, instances, log_name, .. } = operator;
    let files = |side| {
        labelled(
            &file_label(name),
            [format!("DataConnector {side} operator Instances: {instances}")],
        )
    };
    const CONNECTING: &str = "connecting sessions";
    let lines: &[_] = match OperatorType::named(operator.kind) {
        Some(OperatorType::Reader) => return files("Producer"),
        Some(OperatorType::Writer) => return files("Consumer"),
        Some(OperatorType::Ddl) => &[CONNECTING, "sending SQL requests"],
        Some(OperatorType::Export) => &[CONNECTING, "sending SELECT request"],
        Some(OperatorType::Selector) => &[CONNECTING, "sending SELECT request", "retrieving data"],
        Some(OperatorType::Load) => {
            &[CONNECTING, "preparing target table", "entering Acquisition Phase"]
        }
        Some(OperatorType::Update | OperatorType::StandaloneUpdate) => &[
            CONNECTING,
            "preparing target table(s)",
            "entering DML Phase",
            "entering Acquisition Phase",
        ],
        Some(OperatorType::Stream) => {
            &["Start-up Rate: UNLIMITED statements per Minute", CONNECTING, "entering Load Phase"]
        }
        Some(OperatorType::Inserter) => &[CONNECTING],
        _ => &[],
    };
    let log = match log_name {
        Some(log) => format!("private log specified: {log}"),
        None => "private log not specified".to_owned(),
    };
    labelled(name, [log.as_str()].iter().chain(lines))
}

pub fn closing(operator: &Operator, start: &str, end: &str) -> Vec<String> {
    let times = [format!("Start : {start}"), format!("End   : {end}")];
    match OperatorType::named(operator.kind) {
        Some(OperatorType::Reader | OperatorType::Writer) => Vec::new(),
        Some(OperatorType::OsCommand) => labelled(&operator.name, times),
        _ => labelled(&operator.name, ["disconnecting sessions".to_owned()].iter().chain(&times)),
    }
}

pub fn statistics(step: &StepReport) -> Vec<String> {
    let producers = step.producers.iter().flat_map(producer);
    let loads = step.loads.iter().flat_map(|report| load(report, step.status <= Status::Warning));
    producers.chain(loads).chain(step.writers.iter().flat_map(writer)).collect()
}

fn producer(report: &ProducerReport) -> Vec<String> {
    let ProducerReport { operator, read, bad, .. } = report;
    let exported = format!("Total Rows Exported:  {read}");
    let (label, mut lines) = match report.kind {
        OperatorKind::Export => (
            operator.clone(),
            vec![
                "entering End Export Phase".into(),
                exported,
                format!("Total Rows Discarded: {bad}"),
            ],
        ),
        OperatorKind::Selector => {
            (operator.clone(), vec![exported, "finished retrieving data".into()])
        }
        _ => {
            (file_label(operator), vec![format!("Total files processed: {}.", report.files.len())])
        }
    };
    if let (Some(file), count @ 1..) = (&report.error_file, report.error_file_records) {
        lines.insert(0, "TPT19003 TPT Exit code set to 4.".into());
        lines.push(format!("TPT19229 {count} error rows sent to error file {file}"));
    }
    labelled(&label, lines.into_iter().chain(report.altered.iter().map(altered)))
}

fn writer(report: &WriterReport) -> Vec<String> {
    let files = report.files.iter().zip(1..);
    let lines = files
        .map(|(file, instance)| format!("Operator instance {instance} processing file '{file}'."));
    labelled(
        &file_label(&report.operator),
        lines.chain([format!("Total files processed: {}.", report.files.len())]),
    )
}

fn load(report: &LoadReport, succeeded: bool) -> Vec<String> {
    let tables = tallies(report, |statement| statement.table.as_str());
    let sent = format!("Total Rows Sent To RDBMS:      {}", report.sent);
    let heading = |table| format!("Statistics for Target Table:  '{table}'");
    let applied = |tally: &Tally| {
        format!("Total Rows Applied:            {}", tally.inserted + tally.updated + tally.deleted)
    };
    let mut lines = Vec::new();
    if succeeded
        && !report.paused
        && matches!(report.kind, OperatorKind::Load | OperatorKind::Update)
    {
        lines.push("entering Application Phase".to_owned());
    }
    match report.kind {
        OperatorKind::Load => {
            for (table, tally) in &tables {
                lines.extend([heading(table), sent.clone(), applied(tally)]);
                lines.extend(error_tables(report, table));
                lines.push(format!("Total Duplicate Rows:          {}", tally.duplicates));
            }
        }
        OperatorKind::Update => {
            for (table, tally) in &tables {
                lines.push(heading(table));
                lines.extend(changes(tally));
            }
            lines.push("entering Cleanup Phase".into());
            for table in tables.keys() {
                lines.push(format!("Error Table Statistics for Target Table :   '{table}'"));
                lines.extend(error_tables(report, table));
            }
        }
        OperatorKind::Stream => {
            for ((group, table), tally) in
                tallies(report, |statement| (statement.group, &statement.table))
            {
                lines.push(format!("Load Statistics for DML Group {group} :"));
                lines.push(format!("Target Table:  '{table}'"));
                lines.extend(changes(&tally));
            }
            let refused: u64 = report.error_tables.iter().map(|table| table.rows).sum();
            lines
                .extend((refused > 0).then(|| format!("Total Rows in Error Table:     {refused}")));
            lines.push("entering Cleanup Phase".into());
        }
        _ => lines.extend([
            sent,
            applied(&tallies(report, |_| ()).get(&()).copied().unwrap_or_default()),
        ]),
    }
    labelled(&report.operator, lines.into_iter().chain(report.altered.iter().map(altered)))
}

/// The sums over the statements that share a key.
fn tallies<'a, K: std::hash::Hash + Eq>(
    report: &'a LoadReport,
    key: impl Fn(&'a StatementReport) -> K,
) -> IndexMap<K, Tally> {
    let mut sums = IndexMap::<_, Tally>::new();
    for statement in &report.statements {
        *sums.entry(key(statement)).or_default() += statement.tally;
    }
    sums
}

fn changes(tally: &Tally) -> [String; 3] {
    [
        format!("Rows Inserted: {}", tally.rows_inserted),
        format!("Rows Updated:  {}", tally.rows_updated),
        format!("Rows Deleted:  {}", tally.rows_deleted),
    ]
}

fn error_tables(report: &LoadReport, target: &str) -> [String; 2] {
    [(1, ErrorTableKind::Acquisition), (2, ErrorTableKind::Application)].map(|(number, kind)| {
        let own = report.error_tables.iter().filter(|table| {
            table.kind == kind
                && table.target.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(target))
        });
        format!(
            "Total Rows in Error Table {number}:   {}",
            own.map(|table| table.rows).sum::<u64>()
        )
    })
}

/// Teradata says nothing of these, so the line is Pintail's own.
fn altered(altered: &Altered) -> String {
    format!(
        "Values altered in column {} ({}): {}",
        altered.column, altered.alteration, altered.count
    )
}
