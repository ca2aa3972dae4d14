//! Arguments and all printing.
