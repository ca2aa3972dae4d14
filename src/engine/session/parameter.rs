//! Values that a request's statements name and never hold.

use crate::sql::bind::Field;
use crate::value::{DataType, Value};

/// What `:name` stands for in a request. Each `?` takes the next one instead.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub(crate) field: Field,
    /// Of the field's type.
    pub(crate) value: Value<'static>,
}

impl Parameter {
    /// A VARCHAR, which converts to any other type as a field of a delimited file does.
    pub fn text(name: &str, text: &str) -> Self {
        Self::new(name, DataType::TEXT, text.to_owned().into())
    }

    /// A BIGINT.
    pub fn integer(name: &str, number: i64) -> Self {
        Self::new(name, DataType::BigInt, Value::Integer(number))
    }

    fn new(name: &str, data: DataType, value: Value<'static>) -> Self {
        Self { field: Field { name: name.to_owned(), value_type: data.into() }, value }
    }
}
