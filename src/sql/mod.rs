//! Parses Teradata SQL into a tree.
