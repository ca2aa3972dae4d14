//! The tables that all jobs add to. Each is a view of two halves, which take turns to be written.
//!
//! Rows can then be deleted from the half that rests, and no job's commit conflicts with that.
//! Text is stored as bytes, since DuckLake would change placeholders in the statistics of text.

use jiff::Timestamp;

use super::log;
use crate::storage::Feed;
use crate::storage::state::schema::{TABLES, table};

pub const NAMES: [&str; 3] = ["log", "rejects", "originals"];

const DAY_SECONDS: i64 = 24 * 60 * 60;
/// It has no factor in common with a week, so weekly maintenance comes to both halves.
const TURN_DAYS: i64 = 5;

/// The statement that adds the feed, which has the columns of the view.
pub fn insert(name: &str, feed: &Feed) -> String {
    let values = select_list(name, |index, _, is_text| match is_text {
        true => format!("encode(c{index})"),
        false => format!("c{index}"),
    });
    let turn = day_of(Timestamp::now()) / TURN_DAYS;
    format!("INSERT INTO {} SELECT {values} FROM {}", half(name, turn), feed.sql())
}

/// The statements that make the halves and their view, which has a `rowid` as a table would.
pub(super) fn create(name: &str) -> String {
    let layout = columns(name).map(|(column, data)| match data {
        "VARCHAR" => format!("{column} BLOB"),
        _ => format!("{column} {data}"),
    });
    let layout = layout.collect::<Vec<_>>().join(", ");
    let values = select_list(name, |_, column, is_text| match is_text {
        true => format!("decode({column}) AS {column}"),
        false => column.to_owned(),
    });
    let [even, odd] = [0, 1].map(|turn| half(name, turn));
    format!(
        "CREATE TABLE {even} ({layout}); CREATE TABLE {odd} ({layout});
         CREATE VIEW {} AS SELECT {values}, 2 * rowid AS rowid FROM {even}
             UNION ALL SELECT {values}, 2 * rowid + 1 FROM {odd};",
        table(name)
    )
}

pub(super) fn half(name: &str, turn: i64) -> String {
    table(&format!("{name}_{}", turn.rem_euclid(2)))
}

/// The turn of the halves that no open transaction can have written, or can write. There is none
/// within a day of a change of turns, since a transaction may last that long.
pub(super) fn resting_turn(now: Timestamp) -> Option<i64> {
    let day = day_of(now);
    (1..TURN_DAYS - 1).contains(&(day % TURN_DAYS)).then_some(day / TURN_DAYS + 1)
}

fn day_of(time: Timestamp) -> i64 {
    time.as_second() / DAY_SECONDS
}

/// `item` gets each column's place and name, and whether it is text.
fn select_list(name: &str, item: impl Fn(usize, &str, bool) -> String) -> String {
    let items = columns(name).enumerate();
    let items = items.map(|(index, (column, data))| item(index, column, data == "VARCHAR"));
    items.collect::<Vec<_>>().join(", ")
}

/// Each with its type. But for the log, they are those of a file's table.
fn columns(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let layout = TABLES.iter().find(|(known, _)| *known == name).map_or(log::COLUMNS, |it| it.1);
    layout.split(", ").filter_map(|column| {
        let mut words = column.split(' ');
        words.next().zip(words.next())
    })
}

/// Whether a table of the state is one of these. Jobs only insert there, which no merge disturbs.
pub fn is_half(table: &str) -> bool {
    table.rsplit_once('_').is_some_and(|(name, _)| NAMES.contains(&name))
}
