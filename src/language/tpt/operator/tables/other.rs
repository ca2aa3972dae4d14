//! Attributes of the OS Command and ODBC operators.

use crate::language::tpt::operator::Attribute as A;

pub const OS_COMMAND: &[A] = &[
    A::text("OsCmd", "The commands. Each runs in a shell of its own.").array().required(),
    A::flag("IgnoreError", "Goes on after a command fails. A list pairs with OsCmd.")
        .default("Yes")
        .array(),
    A::text("CmdType", "The kind of command, on z/OS.").array().ignored(),
];

pub const ODBC: &[A] = &[
    A::text("SelectStmt", "The query, in the other database's SQL.").required(),
    A::text("DSNName", "The data source."),
    A::text("UserName", "The user to log on as."),
    A::text("UserPassword", "The user's password. Never printed or stored."),
    A::text("ConnectString", "Stands for DSNName, UserName and UserPassword."),
    A::count("DataBlockSize", "Kilobytes per fetch."),
    A::flag("TruncateData", "Cuts values that are too long for the schema."),
];
