//! The scalar functions that are called by name, one table to a file.

mod bits;
mod calendar;
mod dates;
mod encodings;
pub(super) mod expansion;
mod formatting;
pub(super) mod json;
mod json_path;
mod numbers;
mod patterns;
pub(super) mod periods;
mod perl;
mod similarity;
pub(super) mod splitting;
mod text;

use super::function::Function;

pub(super) static SHELVES: [&[Function]; 11] = [
    json::FUNCTIONS,
    bits::FUNCTIONS,
    periods::FUNCTIONS,
    text::FUNCTIONS,
    similarity::FUNCTIONS,
    encodings::FUNCTIONS,
    patterns::FUNCTIONS,
    numbers::FUNCTIONS,
    dates::FUNCTIONS,
    calendar::FUNCTIONS,
    formatting::FUNCTIONS,
];
