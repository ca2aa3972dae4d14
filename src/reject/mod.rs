//! Gives a refused statement its code and its error table.
