//! Attributes that several kinds of operator share.

use crate::language::tpt::operator::{Attribute as A, Kind};

pub const DATE_FORM: A = A::choice(
    "DateForm",
    &["integerDate", "ansiDate"],
    "How dates travel and print by default: as integers and YY/MM/DD, or as YYYY-MM-DD.",
);

pub const SESSION: &[A] =
    &[A::text("WorkingDatabase", "The database of tables named without one."), DATE_FORM];

pub const LOGON: &[A] = &[
    A::text("TdpId", "The Teradata system to log on to.").ignored(),
    A::text("UserName", "The user to log on as.").ignored(),
    A::text("UserPassword", "The user's password. Never printed or stored.").ignored(),
    A::text("AccountId", "The account to charge.").ignored(),
    A::text("LogonMech", "The logon mechanism, such as LDAP.").ignored(),
    A::text("LogonMechData", "Credentials for the mechanism. Never printed or stored.").ignored(),
    A::text("ConnectString", "Connection settings.").ignored(),
    A::text("RoleName", "The role to take.").ignored(),
    A::text("DataEncryption", "Encrypts traffic to the database.").ignored(),
    A::text("QueryBandSessInfo", "The session's query band.").array().ignored(),
    A::new("TimeZoneSessInfo", Kind::Zone, "The session's time zone, as SET TIME ZONE takes it."),
    A::text("TransformGroup", "The transform for user-defined types.").ignored(),
    A::text("ReplicationOverride", "Overrides replication controls.").ignored(),
    A::text("UnicodePassThrough", "Admits characters that Teradata would refuse.").ignored(),
    A::text("TreatDBSRestartAsFatal", "Ends the job when the database restarts.").ignored(),
    A::text("TASMFASTFAIL", "Ends the job when workload rules would delay it.").ignored(),
    A::text("LogSQL", "Writes each request to the log.").ignored(),
];

pub const SESSIONS: &[A] = &[
    A::count("MaxSessions", "The most sessions to log on.").ignored(),
    A::count("MinSessions", "The fewest sessions to run with.").ignored(),
    A::count("TenacityHours", "How long to keep trying to log on.").ignored(),
    A::count("TenacitySleep", "Minutes between attempts to log on.").ignored(),
    A::new("CheckpointRowCount", Kind::FLAG, "Prints row counts at checkpoints.").ignored(),
];

pub const LOGGING: &[A] = &[
    A::text("PrivateLogName", "The operator's own log in the job log.").ignored(),
    A::text("TraceLevel", "Diagnostic tracing.").array().ignored(),
];

pub const NOTIFY: &[A] = &[
    A::text("NotifyMethod", "How to report events.").ignored(),
    A::text("NotifyLevel", "Which events to report.").ignored(),
    A::text("NotifyExit", "The routine that receives events.").ignored(),
    A::text("NotifyExitIsDLL", "Whether that routine is in a shared library.").ignored(),
    A::text("NotifyString", "Text to send with each event.").ignored(),
];
