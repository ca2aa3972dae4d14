//! What a step saves for a replay of its rejects, and what a replay saves.

use super::Pipeline;
use crate::diagnostic::Result;
use crate::engine::load::Load;
use crate::engine::repair::KeptScript;
use crate::storage::Database;
use crate::storage::state::{rejects, scripts};

impl Pipeline<'_, '_> {
    pub(super) fn is_replay(&self) -> bool {
        self.context.session.replay.is_some()
    }

    /// In the transaction of the rejects.
    pub(super) fn save_for_mending(&mut self, database: &Database) -> Result<()> {
        let context = &*self.context;
        if let Some(replay) = &context.session.replay {
            rejects::check_not_replayed_since(database, &replay.groups)?;
            let ids: Vec<_> = replay.groups.iter().map(|group| group.id).collect();
            return rejects::mark_replayed(database, &ids, replay.content);
        }
        let has_bad = !self.loads.is_empty() && self.branches.reports.iter().any(|it| it.bad > 0);
        if let (Some(id), Some(provenance)) = (context.step_id, &context.options.provenance)
            && !self.has_kept_script
            && (has_bad || self.loads.iter().any(Load::has_rejects))
        {
            scripts::save(database, id, &KeptScript::of(provenance, context.sources))?;
            self.has_kept_script = true;
        }
        Ok(())
    }
}
