//! Turns a script into a job, and a step and a catalog into a bound step.
