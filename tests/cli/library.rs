//! The library, as another program uses it.

use pintail::{
    Column, Diagnostic, Environment, Event, Field, Options, Parameter, RowSink, Script, Session,
    SourceMap, Status, display, parse_sql,
};

use crate::site::{KEYED_TABLE, Site};

fn environment(site: &Site) -> Environment {
    let mut environment = Environment::default();
    environment.settings.db = Some(site.database().into());
    environment
}

#[derive(Default)]
struct Cells {
    columns: Vec<Field>,
    texts: Vec<String>,
}

impl RowSink for Cells {
    fn columns(&mut self, columns: &[Field]) -> Result<(), Diagnostic> {
        self.columns = columns.to_vec();
        Ok(())
    }

    fn rows(&mut self, chunk: Vec<Column>) -> Result<(), Diagnostic> {
        for (column, field) in chunk.iter().zip(&self.columns) {
            self.texts
                .extend((0..column.len()).map(|row| display(&column.get(row), &field.value_type)));
        }
        Ok(())
    }
}

#[test]
fn a_request_takes_parameters_and_streams_its_rows() {
    let (site, mut cells) = (Site::new(), Cells::default());
    site.sql(KEYED_TABLE);
    let counts = Session::with(environment(&site), |session| {
        let sql = "INS t (:k, :v); INS t (:k + 1, 'b'); SEL v FROM t WHERE k >= :k ORDER BY k";
        let request = parse_sql(&mut SourceMap::default(), sql)?;
        let parameters = [Parameter::integer("k", 7), Parameter::text("v", "');--")];
        let completions = session.request(&request, &parameters, &mut cells)?;
        Ok(completions.iter().map(|done| done.count).collect::<Vec<_>>())
    });
    assert_eq!(counts.unwrap(), [1, 1, 2]);
    assert_eq!(cells.texts, ["');--", "b"]);
    assert_eq!(site.rows("t"), ["7|');--", "8|b"]);
}

#[test]
fn a_script_runs_only_if_it_has_no_mistake() {
    let site = Site::new();
    let run = |text: String| {
        Session::with(environment(&site), |session| {
            let (mut sources, mut options) = (SourceMap::default(), Options::default());
            let script = Script::text(&mut sources, "job", text).variables("Name = 'made'");
            let compiled = session.compile(&mut sources, script, &mut options, |_| {})?;
            let job = compiled.runnable().map_err(Diagnostic::clone)?;
            Ok(session.run(job, &mut sources, &options, &mut |_: &SourceMap, _: Event<'_>| {}))
        })
    };
    let job = |value: &str| {
        format!(
            "DEFINE JOB j (APPLY ('CT ' || @Name || ' AS (SEL {value} AS k) WITH DATA;') TO OPERATOR ($DDL););"
        )
    };
    assert!(run(job("FROM")).is_err());
    assert!(run(job(&"(".repeat(100_000))).is_err());
    assert!(!site.database().exists());
    assert_eq!(run(job("((((1))))")).unwrap().status, Status::Success);
    assert_eq!(site.rows("made"), ["1"]);
}
