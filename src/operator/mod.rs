//! The attributes of each operator, and the templates.
