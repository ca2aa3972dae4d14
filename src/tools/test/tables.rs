//! Puts a fixture's rows into a table, and reads the rows that a table holds.

use std::path::Path;

use super::codes::BAD_FIXTURE;
use super::fixture::{Fixture, Row};
use crate::diagnostic::{Diagnostic, Result, SourceMap, closest};
use crate::engine::{Access, Completion, IgnoreRows, RowSink, Session};
use crate::language::parse_sql;
use crate::sql::bind::Field;
use crate::sql::catalog::{Catalog, Lookup, TableName, quoted};
use crate::storage::emit;
use crate::storage::tables::LiveCatalog;
use crate::value::{Column, Value};

/// The columns of error tables that a new fixture leaves out: they differ from run to run, or
/// repeat the record in hexadecimal.
const UNSTEADY: [&str; 5] =
    ["LoadStartTime", "RowInsertTime", "Uniqueness", "HostData", "DataParcel"];

#[derive(Default)]
pub(super) struct Contents {
    name: String,
    pub columns: Vec<Field>,
    pub rows: Vec<Row>,
    /// The lists of columns by which a row may be known, the best first.
    keys: Vec<Vec<String>>,
}

impl RowSink for Contents {
    fn columns(&mut self, columns: &[Field]) -> Result<()> {
        self.columns = columns.to_vec();
        Ok(())
    }

    fn rows(&mut self, chunk: Vec<Column>) -> Result<()> {
        let row = |index| chunk.iter().map(|column| column.get(index).into_owned()).collect();
        self.rows.extend((0..chunk.first().map_or(0, Column::len)).map(row));
        Ok(())
    }
}

impl Contents {
    /// With only the columns that the file at `path` names, or else those for a new fixture.
    pub fn narrowed(self, names: &[String], path: &Path) -> Result<Self> {
        let mut places = Vec::new();
        for name in names {
            let place = self.place(name).ok_or_else(|| self.no_column(name, path))?;
            if places.contains(&place) {
                let message = format!("{} names column `{name}` twice", path.display());
                return Err(Diagnostic::error(&BAD_FIXTURE, message).help("remove one"));
            }
            places.push(place);
        }
        if names.is_empty() {
            let has_errors =
                ["ErrorCode", "DBCErrorCode"].iter().any(|it| self.place(it).is_some());
            let is_steady = |column: &Field| !has_errors || !UNSTEADY.contains(&&*column.name);
            places.extend((0..self.columns.len()).filter(|place| is_steady(&self.columns[*place])));
        }
        let columns = places.iter().map(|place| self.columns[*place].clone()).collect();
        let narrow = |row: Row| places.iter().map(|place| row[*place].clone()).collect();
        Ok(Self { columns, rows: self.rows.into_iter().map(narrow).collect(), ..self })
    }

    /// The places of the columns by which an expected row and a found one count as the same.
    pub fn key(&self) -> Vec<usize> {
        let places = |key: &Vec<String>| key.iter().map(|name| self.place(name)).collect();
        self.keys.iter().filter(|key| !key.is_empty()).find_map(places).unwrap_or(vec![0])
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name))
    }

    fn no_column(&self, name: &str, path: &Path) -> Diagnostic {
        let names: Vec<_> = self.columns.iter().map(|column| &*column.name).collect();
        let message =
            format!("{} names `{name}`, which is no column of {}", path.display(), self.name);
        Diagnostic::error(&BAD_FIXTURE, message).help(match closest(name, names.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!(
                "its first line must name some of {}, with commas between",
                names.join(", ")
            ),
        })
    }
}

/// None if there is no such table or view.
pub(super) fn contents(session: &mut Session, name: &str) -> Result<Option<Contents>> {
    select(session, name, Access::Read, "")
}

/// Inserts the rows as SQL would, so that defaults are filled in and constraints hold.
pub(super) fn add_rows(session: &mut Session, name: &str, fixture: &Fixture) -> Result<()> {
    let path = fixture.path.display();
    let Some(shape) = select(session, name, Access::Write, "WHERE 1 = 0")? else {
        let message = format!("there is no table {name} for the rows of {path}");
        return Err(Diagnostic::error(&BAD_FIXTURE, message).help("create it in `setup`"));
    };
    let columns = shape.narrowed(&fixture.columns, &fixture.path)?.columns;
    let rows = fixture.rows(&columns)?;
    if rows.is_empty() {
        return Ok(());
    }
    let (table, staged) =
        (table_name(session, name).quoted(), TableName::volatile("_pintail_given"));
    let names = columns.iter().map(|column| quoted(&column.name)).collect::<Vec<_>>().join(", ");
    let stage = quoted(&staged.name);
    let create = format!(
        "CREATE MULTISET VOLATILE TABLE {stage} AS (SELECT {names} FROM {table}) WITH NO DATA \
         NO PRIMARY INDEX ON COMMIT PRESERVE ROWS"
    );
    request(session, &create, &mut IgnoreRows)?;

    let types: Vec<_> = columns.iter().map(|column| column.value_type.data.clone()).collect();
    let mut values: Vec<_> = types.iter().map(Column::new).collect();
    for row in &rows {
        values.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
    }
    let database = session.open(Access::Write, |_| {})?;
    let feed = database.rows(types, values);
    database.execute(&format!("INSERT INTO {} FROM {}", emit::table(&staged), feed.sql()))?;

    let insert = format!("INSERT INTO {table} ({names}) SELECT * FROM {stage}; DROP TABLE {stage}");
    let done = request(session, &insert, &mut IgnoreRows).map_err(|refusal| Diagnostic {
        message: format!("{name} refuses the rows of {path}: {}", refusal.message),
        ..refusal
    })?;
    if done.first().is_some_and(|insert| insert.count < rows.len() as u64) {
        let message = format!("{path} repeats a row, which the SET table {name} cannot hold twice");
        return Err(Diagnostic::error(&BAD_FIXTURE, message).help("remove the repeat"));
    }
    Ok(())
}

/// Whether a word of the name is ET or UV, or starts with ERR, as in `orders_ET_2` or `ERR1_orders`.
pub(super) fn is_named_as_error_table(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| ["ET", "UV"].contains(&word) || word.starts_with("ERR"))
}

fn select(
    session: &mut Session,
    name: &str,
    access: Access,
    filter: &str,
) -> Result<Option<Contents>> {
    let table = table_name(session, name);
    let database = session.open(access, |_| {})?;
    let mut contents = Contents { name: name.into(), ..Contents::default() };
    let mut short_floats = Vec::new();
    match LiveCatalog::new(&database).find(&table)? {
        Lookup::Missing => return Ok(None),
        Lookup::Table(table) => {
            let keys = table.unique_keys.iter().map(|key| &key.columns);
            let names =
                |key: &Vec<usize>| key.iter().map(|at| table.columns[*at].name.clone()).collect();
            contents.keys = keys.chain([&table.primary_index]).map(names).collect();
            contents.keys.push(vec!["SourceSeq".into()]);
            let is_short = |at: &usize| table.columns[*at].foreign_type.as_deref() == Some("FLOAT");
            short_floats.extend((0..table.columns.len()).filter(is_short));
        }
        _ => {}
    }
    request(session, &format!("SELECT * FROM {} {filter}", table.quoted()), &mut contents)?;
    // DuckDB's four-byte FLOAT reads back as it was written: 0.1, and not 0.10000000149.
    for row in &mut contents.rows {
        for place in &short_floats {
            if let Some(Value::Float(float)) = row.get_mut(*place) {
                *float = (*float as f32).to_string().parse().unwrap_or(*float);
            }
        }
    }
    Ok(Some(contents))
}

fn table_name(session: &Session, name: &str) -> TableName {
    let (database, name) =
        name.split_once('.').unwrap_or((&session.settings().default_database, name));
    TableName::new(database.trim_matches('"'), name.trim_matches('"'))
}

/// A failure points at no text, since the user wrote none.
fn request(session: &mut Session, sql: &str, rows: &mut dyn RowSink) -> Result<Vec<Completion>> {
    parse_sql(&mut SourceMap::default(), sql)
        .and_then(|statements| session.request(&statements, &[], rows))
        .map_err(|failure| Diagnostic { labels: Vec::new(), ..failure })
}
