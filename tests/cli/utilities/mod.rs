//! The scripts of MultiLoad, TPump, FastLoad and FastExport.

mod export;
mod fastload;
mod restart;
mod support;
mod tasks;

use std::fs::File;

use crate::site::{PASSWORD, Ran, Site};

/// Runs `script` as a wrapper does. `command` is a program and its flags.
#[track_caller]
fn feed(site: &Site, command: &[&str], script: &str) -> Ran {
    site.write("script", script);
    Ran::of(site.command(command).stdin(File::open(site.path("script")).unwrap()))
}

/// With the log table `lg`.
fn logged(script: &str) -> String {
    format!(".LOGTABLE lg;\n.LOGON prod/etl,{PASSWORD};\n{script}\n")
}

/// A task that inserts the delimited `in.txt` into `t`. `begin` follows .BEGIN.
fn inserting(begin: &str, import: &str) -> String {
    let end = begin.split(' ').next().unwrap();
    format!(
        ".BEGIN {begin};
         .LAYOUT l; .FIELD k * VARCHAR(9); .FIELD v * VARCHAR(9);
         .DML LABEL put; INSERT INTO t.*;
         .IMPORT INFILE in.txt FORMAT VARTEXT {import} LAYOUT l APPLY put;
         .END {end};"
    )
}
