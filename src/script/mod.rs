//! Preprocesses a job script and parses it into a tree.
