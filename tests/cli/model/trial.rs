//! Runs several cases as the steps of one job, each on tables of its own.

use super::case::{Case, TableKind};
use super::predict::Prediction;
use super::{compare, render};
use crate::faults::BATCH;
use crate::site::{Ran, Site};

const ONE_ROW: &str = "CREATE TABLE one AS SELECT 1 AS n;";

pub struct Trial {
    site: Site,
    cases: Vec<Case>,
    ran: Ran,
}

/// The text of everything that a job needs, but for its feeds.
#[derive(Default)]
struct Sources {
    teradata: String,
    duckdb: String,
    steps: String,
    tasks: String,
}

impl Sources {
    fn add(&mut self, name: &str, case: &Case) {
        for (position, table) in case.tables.iter().enumerate() {
            let name = render::table_name(name, position);
            let maker = match table.kind {
                TableKind::Foreign => &mut self.duckdb,
                _ => &mut self.teradata,
            };
            *maker += &render::create_table(&name, table);
            self.duckdb += &render::fill_table(&name, table);
        }
        self.steps += &render::step(name, case);
        self.tasks.extend(render::task(name, case));
    }
}

fn name(position: usize) -> String {
    format!("case{position}")
}

impl Trial {
    pub fn run(cases: Vec<Case>, batch: Option<usize>) -> Self {
        Self::of_script(cases, batch, |sources| render::job(&sources.steps))
    }

    /// Runs those of `cases` that MultiLoad or TPump can, as the tasks of one script.
    pub fn run_as_tasks(mut cases: Vec<Case>, batch: Option<usize>) -> Self {
        cases.retain(|case| render::task("", case).is_some() && !Prediction::of(case).failed);
        assert!(!cases.is_empty());
        Self::of_script(cases, batch, |sources| format!(".LOGTABLE model_log;\n{}", sources.tasks))
    }

    fn of_script(cases: Vec<Case>, batch: Option<usize>, script: fn(&Sources) -> String) -> Self {
        let site = Site::new();
        let mut sources = Sources::default();
        for (position, case) in cases.iter().enumerate() {
            sources.add(&name(position), case);
            site.write(format!("{}.txt", name(position)), render::feed(case));
        }
        if !sources.teradata.is_empty() {
            site.sql(&sources.teradata);
        }
        site.duck(&format!("BEGIN; {ONE_ROW} {} COMMIT;", sources.duckdb));
        site.write("job.tpt", script(&sources));
        let mut command = site.command(&["run", "job.tpt", "-n", "--report", "report.json"]);
        // Every core has a job of its own already.
        command.args(["--threads", "1"]);
        let ran = Ran::of(command.envs(batch.map(|records| (BATCH, records.to_string()))));
        Self { site, cases, ran }
    }

    /// Each case that did not end as the model says, and the first difference.
    pub fn disagreements(self) -> Vec<(Case, String)> {
        let ended = matches!(self.ran.status, Some(0 | 12));
        assert!(ended, "from seed {}:\n{}", self.cases[0].seed, self.ran.output());
        let report: serde_json::Value =
            serde_json::from_str(&self.site.read("report.json")).unwrap();
        let client = self.site.writer();
        let judge = |(position, case): (usize, Case)| {
            let step = &report["steps"][position];
            let difference = compare::outcome(&client, &name(position), &case, step).err()?;
            Some((case, difference))
        };
        self.cases.into_iter().enumerate().filter_map(judge).collect()
    }
}

pub fn reproduction(case: &Case, batch: Option<usize>) -> String {
    let (name, mut sources) = (name(0), Sources::default());
    sources.add(&name, case);
    let batch = batch.map(|records| format!("{BATCH}={records} ")).unwrap_or_default();
    format!(
        "-- Reduced from seed {}. First, with `pintail sql`:\n{}\
         -- Then, with a DuckDB client:\n{ONE_ROW}\n{}\
         -- {batch}pintail run job.tpt\n{}\
         -- {name}.txt\n{}",
        case.seed,
        sources.teradata,
        sources.duckdb,
        render::job(&sources.steps),
        render::feed(case)
    )
}
