//! Black-box tests: each runs the real binary in a scratch folder, on a real DuckDB file.
//!
//! They are the modules of one test binary, because linking is the slow part of a build.

mod client;
mod faults;
mod site;

mod arithmetic;
mod as_teradata;
mod bteq;
mod command_line;
mod editor;
mod error_tables;
mod estate;
mod examples;
mod fixed_clock;
mod formats;
mod lake;
mod language;
mod layers;
mod library;
mod lint;
mod manual;
mod model;
mod new;
mod operating;
mod operators;
mod own_files;
mod plan;
mod prepared;
mod reading;
mod rejects;
mod restart;
mod routines;
mod running;
mod sessions;
mod settings;
mod shards;
mod shims;
mod small_statements;
mod sql;
mod steering;
mod tables;
mod testing;
mod upgrade;
mod utilities;
mod values;
mod writing;
