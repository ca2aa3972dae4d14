//! Mistakes in settings.

crate::diagnostic::codes! {
    /// A flag, a `PINTAIL_` variable or `pintail.toml` gives a setting that cannot be used.
    ///
    /// Nothing ran. The message says where the value came from. `pintail.toml` is sought in the
    /// working folder and then in each folder above it, and may hold only the keys of settings.
    BAD_SETTING = "bad-setting";
}
