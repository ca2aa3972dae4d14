//! Decides each record's outcome, and the net change to a table.
