//! The `pintail` command. It is a crate of its own, so it can use only what `lib.rs` exports.

#![deny(unsafe_code)]

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
