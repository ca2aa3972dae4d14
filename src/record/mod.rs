//! Reads and writes record formats.
