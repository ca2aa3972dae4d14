//! A job that is run again loses no record and repeats none, however it was stopped.

mod changing;
mod inputs;
mod interruptions;
mod kills;
mod resuming;
mod scans;
mod sharing;
mod steps;
mod stop_points;
