//! The table of a paused load. It holds each value as bytes, since a lake would change some types.

use crate::storage::emit::data_type;
use crate::value::DataType;

pub const STORED_TYPE: &str = "BLOB";

pub fn stored(column: &str, data: &DataType) -> String {
    match data_type(data).as_str() {
        STORED_TYPE => column.to_owned(),
        _ => format!("encode(CAST({column} AS VARCHAR))"),
    }
}

pub fn restored(column: &str, data: &DataType) -> String {
    match data_type(data).as_str() {
        STORED_TYPE => column.to_owned(),
        name => format!("CAST(decode({column}) AS {name})"),
    }
}
