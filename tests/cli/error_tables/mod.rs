//! Where refused records go. The model test covers which records those are.

mod altered;
mod computed_keys;
mod each_record;
mod foreign;
mod last_wins;
mod layouts;
mod lifecycle;
mod other_columns;
mod shapes;
mod shortcuts;
