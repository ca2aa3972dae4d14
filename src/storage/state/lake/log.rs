//! The small state of a lake: entries in a table that only grows, where the latest revision counts.
//!
//! A transaction's changes wait in memory, and go into the table as one file just before it commits.
//! What has been read is kept until [`Log::refresh`].

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::address::{Address, Content, Key, Kind, Revision, Shelf};
use super::split;
use crate::diagnostic::{Diagnostic, Result};
use crate::storage::state::schema::{from_json, table, to_json};
use crate::storage::{Chunks, Database};
use crate::value::{Column, DataType, Value};

pub(super) const COLUMNS: &str =
    "job BIGINT, targets BIGINT, topic BIGINT, version BIGINT, address VARCHAR, value VARCHAR";

type Entries = BTreeMap<Address, Revision>;

/// What a connection's open transaction has changed, and read.
#[derive(Default)]
pub struct Changes {
    entries: RefCell<Entries>,
    /// The transaction may see an old snapshot, so the next one must fetch these again.
    fetched: RefCell<HashSet<Shelf>>,
}

/// What the connections to a lake know of its log.
#[derive(Default)]
pub struct Known(Mutex<Knowledge>);

#[derive(Default)]
struct Knowledge {
    /// False in a lake that no Pintail has written.
    exists: bool,
    fetched: HashSet<Shelf>,
    /// Those of the fetched shelves, and all that this process has committed.
    entries: Entries,
    /// Removals that go with the next commit that changes the log.
    postponed: Entries,
}

#[derive(Clone, Copy)]
pub struct Log<'a> {
    pub(super) database: &'a Database,
    known: &'a Known,
}

impl<'a> Log<'a> {
    /// None for a file.
    pub fn of(database: &'a Database) -> Option<Self> {
        database.lake().map(|lake| Self { database, known: &lake.state })
    }

    pub fn exists(self) -> bool {
        self.known().exists
    }

    pub(super) fn set_exists(self) {
        self.known().exists = true;
    }

    /// From now on, reads show what other processes have committed. A job's entries are left out,
    /// since only the holder of its lock changes them.
    pub fn refresh(self) {
        self.known().fetched.retain(|shelf| shelf.is_of_one_job());
    }

    /// Likewise, with the entries of jobs. No other connection may have a transaction open.
    pub fn refresh_all(self) {
        let mut known = self.known();
        known.fetched.clear();
        known.entries = known.postponed.clone();
    }

    /// In the order of their keys.
    pub fn list<T: DeserializeOwned>(self, kind: Kind, owner: &str) -> Result<Vec<(Key, T)>> {
        let entries = self.current(kind, Some(owner))?.into_iter();
        entries.map(|(address, _, json)| Ok((address.key, from_json(&json)?))).collect()
    }

    /// In the order of the owners. To list those of all owners opens every file of the log.
    pub fn list_with_owners<T: DeserializeOwned>(
        self,
        kind: Kind,
        owner: Option<&str>,
    ) -> Result<Vec<(String, Key, T)>> {
        let entries = self.current(kind, owner)?.into_iter();
        entries.map(|(at, _, json)| Ok((at.owner, at.key, from_json(&json)?))).collect()
    }

    /// Those that have entries of `kind` where `owner` has its own, and perhaps more.
    pub fn owners_near(self, kind: Kind, owner: &str) -> Result<BTreeSet<String>> {
        self.fetch(kind.shelf(Some(owner)))?;
        let known = self.known();
        Ok(known.entries.keys().filter(|it| it.kind == kind).map(|it| it.owner.clone()).collect())
    }

    /// A job's keys come again in each run. Any other entry must be new, or have been listed.
    pub fn put(self, kind: Kind, owner: &str, key: Key, value: &impl Serialize) -> Result<()> {
        if Kind::OF_JOB.contains(&kind) {
            self.fetch(kind.shelf(Some(owner)))?;
        }
        let address = Address { kind, owner: owner.to_owned(), key };
        let mut changes = self.changes_in_transaction()?.borrow_mut();
        let earlier = |entries: &Entries| entries.get(&address).map_or(0, |it| it.version);
        let last = earlier(&changes).max(earlier(&self.known().entries));
        let version = jiff::Timestamp::now().as_microsecond().max(last + 1);
        changes.insert(address, Revision { version, content: Content::Json(to_json(value)?) });
        Ok(())
    }

    pub fn remove(self, kind: Kind, owner: &str, is_meant: impl Fn(Key) -> bool) -> Result<()> {
        let removals = self.removals(kind, owner)?.filter(|(address, _)| is_meant(address.key));
        self.changes_in_transaction()?.borrow_mut().extend(removals);
        Ok(())
    }

    /// Removes an owner's entries at once for this process, and for others with its next change.
    pub fn remove_later(self, kind: Kind, owner: &str) -> Result<()> {
        let removals: Entries = self.removals(kind, owner)?.collect();
        let mut known = self.known();
        known.entries.extend(removals.clone());
        known.postponed.extend(removals);
        Ok(())
    }

    /// Just before a commit.
    pub fn write(self) -> Result<()> {
        let mut changes = self.changes().entries.borrow_mut();
        if changes.is_empty() {
            return Ok(());
        }
        merge(&mut changes, self.known().postponed.clone());
        let mut types = vec![DataType::BigInt; Shelf::COLUMNS.len() + 1];
        types.extend([DataType::TEXT, DataType::TEXT]);
        let mut columns: Vec<Column> = types.iter().map(Column::new).collect();
        for (address, Revision { version, content }) in &*changes {
            let Shelf { column, value } = address.kind.shelf(Some(&address.owner));
            let shelves = Shelf::COLUMNS
                .map(|it| value.filter(|_| it == column).map_or(Value::Null, Value::Integer));
            let json = match content {
                Content::Json(json) => json.as_str().into(),
                Content::Removed => Value::Null,
            };
            let rest = [Value::Integer(*version), Value::Text(to_json(address)?.into()), json];
            let values = shelves.iter().chain(&rest);
            columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
        }
        // A failure rolls back, which needs them.
        drop(changes);
        let mut rows = Chunks::new(types);
        rows.push(columns);
        self.database.execute(&split::insert("log", &self.database.feed(rows))).map(drop)
    }

    /// Once a transaction has ended.
    pub fn settle(self, committed: bool) {
        let changes = self.changes().entries.take();
        self.changes().fetched.take();
        if committed {
            let mut known = self.known();
            known.postponed.retain(|address, _| !changes.contains_key(address));
            merge(&mut known.entries, changes);
        }
    }

    fn removals(
        self,
        kind: Kind,
        owner: &str,
    ) -> Result<impl Iterator<Item = (Address, Revision)> + use<>> {
        let entries = self.current(kind, Some(owner))?.into_iter();
        Ok(entries.map(|(at, version, _)| (at, Revision { version, content: Content::Removed })))
    }

    /// As the open transaction sees them, each with its version and its JSON.
    fn current(self, kind: Kind, owner: Option<&str>) -> Result<Vec<(Address, i64, String)>> {
        self.fetch(kind.shelf(owner))?;
        let mut found = Entries::new();
        for entries in [&self.known().entries, &self.changes().entries.borrow()] {
            let near = match owner {
                Some(owner) => entries.range(Address::all_of(kind, owner)),
                None => entries.range(..),
            };
            let wanted = near.filter(|(address, _)| address.kind == kind);
            merge(&mut found, wanted.map(|(address, it)| (address.clone(), it.clone())));
        }
        let live = |(address, Revision { version, content })| match content {
            Content::Json(json) => Some((address, version, json)),
            Content::Removed => None,
        };
        Ok(found.into_iter().filter_map(live).collect())
    }

    fn fetch(self, shelf: Shelf) -> Result<()> {
        let is_in = |shelves: &HashSet<Shelf>| {
            shelves.contains(&shelf) || shelves.contains(&Shelf { value: None, ..shelf })
        };
        if !self.exists() || is_in(&self.known().fetched) || is_in(&self.changes().fetched.borrow())
        {
            return Ok(());
        }
        let (log, condition) = (table("log"), shelf.condition());
        let query = format!("SELECT address, version, value FROM {log} WHERE {condition}");
        let rows = self.database.query(&query)?;
        let mut known = self.known();
        for row in 0..rows.len() {
            let json = rows.get(row, 2);
            let content = json.as_text().map_or(Content::Removed, |it| Content::Json(it.into()));
            let revision = Revision { version: rows.count(row, 1).cast_signed(), content };
            merge(&mut known.entries, [(from_json(&rows.text(row, 0))?, revision)]);
        }
        match self.database.in_transaction() && !shelf.is_of_one_job() {
            true => self.changes().fetched.borrow_mut().insert(shelf),
            false => known.fetched.insert(shelf),
        };
        Ok(())
    }

    fn changes_in_transaction(self) -> Result<&'a RefCell<Entries>> {
        match self.database.in_transaction() {
            true => Ok(&self.changes().entries),
            false => Err(Diagnostic::internal("the state was changed outside a transaction")),
        }
    }

    fn changes(self) -> &'a Changes {
        &self.database.state_changes
    }

    fn known(self) -> MutexGuard<'a, Knowledge> {
        self.known.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn merge(entries: &mut Entries, others: impl IntoIterator<Item = (Address, Revision)>) {
    for (address, revision) in others {
        if entries.get(&address).is_none_or(|present| *present < revision) {
            entries.insert(address, revision);
        }
    }
}
