//! The attributes of each operator, and the templates.
//!
//! Checks, defaults, the reference page, hover and completion all read these tables.

mod attribute;
mod codes;
#[cfg(test)]
mod page;
mod settings;
mod tables;
mod template;
mod types;

pub use attribute::{Attribute, Effect, Kind};
pub use codes::*;
pub use settings::{Assigned, Attributes};
pub use template::{TEMPLATES, Template};
pub use types::{OperatorType, Role};
