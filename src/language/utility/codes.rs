//! What can be wrong with a script of MultiLoad, TPump, FastExport or FastLoad, its SQL aside.

crate::diagnostic::codes! {
    /// A command of MultiLoad, TPump, FastExport or FastLoad is malformed, or stands where it cannot.
    ///
    /// A script that is certain to reach it does not start. Any other stops there, with status 8.
    BAD_COMMAND = "utility-command";
    /// A command names a layout or a DML label that the script has not defined before it.
    UNDEFINED_NAME = "utility-name";
    /// A script of MultiLoad, TPump or FastExport must name its log table with .LOGTABLE.
    ///
    /// A run that finds the table is a restart. `lint` only warns, since `-r` may supply the command.
    NO_LOG_TABLE = "utility-log-table";
}
