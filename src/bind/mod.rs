//! Types SQL trees against a catalog.
