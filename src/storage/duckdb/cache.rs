//! Keeps what a connection has read of the catalog, until a change or a rollback outdates it.
//!
//! No other process can write a file while it is open. A lake tells of other processes' changes
//! whenever a transaction begins or a lock is taken.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};

use super::{Database, is_version_1};
use crate::sql::catalog::TableName;
use crate::storage::tables::Listing;

#[derive(Default)]
pub(super) struct CatalogCache {
    listing: RefCell<Listing>,
    /// The instance's count of catalog changes when the listing was right.
    version: Cell<u64>,
    /// That count when the open transaction began.
    begun: Cell<u64>,
    /// The open transaction has changed the catalog.
    changed: Cell<bool>,
    altered: RefCell<HashSet<TableName>>,
    warm_up: Cell<Option<WarmUp>>,
}

/// Waits for its thread when dropped, since that keeps the file open.
struct WarmUp(Option<JoinHandle<()>>);

impl Drop for WarmUp {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}

impl Database {
    /// DuckDB's first listing of tables parses all of its built-in views, which takes as long as
    /// opening a small file. So another thread does that meanwhile.
    pub(super) fn warm_up_listing(&self) {
        // Of the listings that do it, that of triggers costs least beside many tables.
        let other = (!is_version_1()).then(|| Self::connect(Arc::clone(&self.instance)));
        let Some(Ok(other)) = other else { return };
        let list = move || drop(other.execute("SELECT 1 FROM duckdb_triggers()"));
        self.cache.warm_up.set(Some(WarmUp(thread::Builder::new().spawn(list).ok())));
    }

    /// Empty again whenever it may be out of date.
    pub(in crate::storage) fn listing(&self) -> RefMut<'_, Listing> {
        drop(self.cache.warm_up.take());
        let version = self.catalog_version();
        if self.cache.version.replace(version) != version {
            self.cache.listing.take();
        }
        self.cache.listing.borrow_mut()
    }

    /// The caller brings this connection's listing up to date. Others read theirs again.
    pub(in crate::storage) fn catalog_changed(&self) {
        self.cache.changed.set(true);
        if !self.in_transaction() {
            self.publish_changes();
        }
    }

    /// The objects of a lake that the open transaction has altered or commented on.
    pub(in crate::storage) fn altered(&self) -> RefMut<'_, HashSet<TableName>> {
        self.cache.altered.borrow_mut()
    }

    pub(in crate::storage) fn has_changed_catalog(&self) -> bool {
        self.cache.changed.get()
    }

    /// Makes every connection read the catalog again.
    pub(in crate::storage) fn outdate_listings(&self) {
        self.instance.catalog_version.fetch_add(1, Ordering::SeqCst);
    }

    pub(super) fn cache_at_begin(&self) {
        self.altered().clear();
        self.cache.begun.set(self.catalog_version());
    }

    pub(super) fn cache_at_end(&self, committed: bool) {
        let saw_old_catalog = self.cache.begun.get() != self.catalog_version();
        if saw_old_catalog || !committed && self.cache.changed.get() {
            self.cache.listing.take();
        }
        if committed && self.cache.changed.get() {
            self.publish_changes();
        }
        self.cache.changed.set(false);
    }

    fn publish_changes(&self) {
        self.cache.changed.set(false);
        self.instance.catalog_version.fetch_add(1, Ordering::SeqCst);
        self.cache.version.update(|version| version + 1);
    }

    fn catalog_version(&self) -> u64 {
        self.instance.catalog_version.load(Ordering::SeqCst)
    }
}
