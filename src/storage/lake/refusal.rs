//! Says why a lake cannot be opened, without the connection string that libpq quotes in pieces.

use std::fmt::Display;

use super::codes::CANNOT_OPEN;
use crate::diagnostic::Diagnostic;
use crate::storage::is_interruption;

pub(super) fn cannot_open(cause: impl Display) -> Diagnostic {
    Diagnostic::error(&CANNOT_OPEN, format!("cannot open the lake: {cause}"))
        .help("check that the server runs, and the connection string after `ducklake:postgres:`")
}

pub(super) fn refused(failure: Diagnostic) -> Diagnostic {
    if is_interruption(&failure) {
        return failure;
    }
    // The whole string stands between these two, masked already. libpq's own words follow.
    let quoted = failure.message.split_once("Unable to connect to Postgres at \"");
    match quoted.and_then(|(_, rest)| rest.split_once("\": ")) {
        Some((_, cause)) => cannot_open(discreet(cause.lines().next().unwrap_or_default())),
        None => cannot_open(failure.message),
    }
}

/// Keeps the names of the host, the user and the database. Whatever else libpq quotes is a piece
/// of a string that it misread, and may be a password's.
fn discreet(cause: &str) -> String {
    let is_name = |piece: &str| piece.chars().all(|it| it.is_alphanumeric() || "._-/".contains(it));
    let was_read =
        ["connection to server", "could not translate host"].iter().any(|it| cause.starts_with(it));
    let is_harmless = was_read && cause.split('"').skip(1).step_by(2).all(is_name);
    match cause.find('"').zip(cause.rfind('"')).filter(|_| !is_harmless) {
        Some((first, last)) => format!("{}\"***\"{}", &cause[..first], &cause[last + 1..]),
        None => cause.to_owned(),
    }
}
