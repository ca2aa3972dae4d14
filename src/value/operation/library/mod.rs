//! The scalar functions that are called by name, one table to a file.

mod bits;
mod calendar;
mod dates;
mod encodings;
mod formatting;
mod numbers;
mod patterns;
mod periods;
mod perl;
mod similarity;
mod text;

use super::function::Function;

pub(super) static SHELVES: [&[Function]; 10] = [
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
