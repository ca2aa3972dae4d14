//! The `_pintail` schema.
