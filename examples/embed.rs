//! Compiles a script, runs it and reads its report.
//!
//! ```text
//! cargo run --example embed -- examples/upsert/job.tpt shop.duckdb
//! ```

use std::path::PathBuf;
use std::process::ExitCode;

use pintail::{Diagnostic, Environment, Event, Options, Report, Script, Session, SourceMap};

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let (Some(script), database) = (arguments.next(), arguments.next()) else {
        eprintln!("usage: embed SCRIPT [DATABASE]");
        return ExitCode::FAILURE;
    };
    let mut environment = Environment::default();
    environment.settings.db = database.map(Into::into);

    match Session::with(environment, |session| run(session, script)) {
        Ok(report) => {
            for step in &report.steps {
                let records: u64 = step.producers.iter().map(|producer| producer.read).sum();
                println!("{}: {:?}, {records} records read", step.name, step.status);
            }
            ExitCode::from(report.status as u8)
        }
        Err(mistake) => {
            eprintln!("{mistake}");
            ExitCode::FAILURE
        }
    }
}

fn run(session: &mut Session, path: PathBuf) -> Result<Report, Diagnostic> {
    let (mut sources, mut options) = (SourceMap::default(), Options::default());
    let script = Script::read(&mut sources, &path)?;
    let on_wait = |holder: &str| eprintln!("waiting for {holder}");
    let compiled = session.compile(&mut sources, script, &mut options, on_wait)?;
    let job = compiled.runnable().map_err(Diagnostic::clone)?;
    Ok(session.run(job, &mut sources, &options, &mut |_: &SourceMap, event: Event<'_>| {
        if let Event::Diagnostic(diagnostic) = event {
            eprintln!("{diagnostic}");
        }
    }))
}
