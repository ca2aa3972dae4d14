//! Paths, and the `file:` URIs that editors know them by.

use std::path::{self, Path};

use lsp_types::Uri;

/// The path of a file, or the URI itself for a document that is not saved yet.
pub fn name(uri: &Uri) -> String {
    if !uri.as_str().starts_with("file:") {
        return uri.as_str().into();
    }
    let path = uri.path().as_estr().decode().into_string_lossy();
    // There a path starts with its drive, and the URI puts a slash before that.
    if cfg!(windows) { path.trim_start_matches('/').into() } else { path.into() }
}

pub fn of_path(path: &Path) -> Option<Uri> {
    let path = path::absolute(path).ok()?.to_str()?.replace(path::MAIN_SEPARATOR, "/");
    let mut uri = String::from("file:///");
    for byte in path.trim_start_matches('/').bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~:".contains(&byte) {
            uri.push(byte.into());
        } else {
            uri.push_str(&format!("%{byte:02X}"));
        }
    }
    uri.parse().ok()
}
