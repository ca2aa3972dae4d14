//! The locks that a transfer holds on a lake, from before it is bound until it ends or idles.

use crate::engine::journal::Journal;
use crate::environment::Settings;
use crate::plan::{BoundInput, Consumer, Loader, Transfer};
use crate::sql::bind::RowChange;
use crate::storage::lake::Need;

pub(in crate::engine) fn needs(
    transfer: &Transfer,
    settings: &Settings,
    journal: &Journal,
) -> Vec<Need> {
    // A query may read a target, and what `--once` skips rests on what other jobs have loaded.
    let takes_all_it_is_given = transfer.branches.iter().all(|branch| {
        matches!(&branch.source, BoundInput::Files(files) if !settings.once.unwrap_or(files.once))
    });
    let mut needs: Vec<_> = journal.state.own_tables().map(Need::write).collect();
    for consumer in &transfer.consumers {
        let Consumer::Table(loader) = consumer else { continue };
        let only_inserts = takes_all_it_is_given && only_inserts(loader);
        for target in &loader.targets {
            needs.extend(Need::table(&target.table, only_inserts));
            let own = [&target.acquisition_errors, &target.application_errors, &target.work_table];
            needs.extend(own.into_iter().flatten().map(Need::write));
        }
        needs.extend(loader.error_table.iter().chain(&loader.log_table).map(Need::write));
    }
    needs
}

fn only_inserts(loader: &Loader) -> bool {
    let mut statements = loader.groups.iter().flat_map(|group| &group.statements);
    !loader.protocol.rules().fills_empty_table
        && !loader.pause_acquisition
        && statements.all(|dml| matches!(dml.statement.change, RowChange::Insert(_)))
}
