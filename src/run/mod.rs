//! Orders a job's phases, owns every commit and reports events.
