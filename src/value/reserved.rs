//! The words that DuckLake replaces wherever they stand in the SQL that it sends to its catalog.
//!
//! A file's least and greatest text go there as statistics. One of these among them would hide rows
//! from every client, or break the commit.

const WORDS: [&str; 15] = [
    "{SNAPSHOT_ID}",
    "{SCHEMA_VERSION}",
    "{NEXT_CATALOG_ID}",
    "{NEXT_FILE_ID}",
    "{AUTHOR}",
    "{COMMIT_MESSAGE}",
    "{COMMIT_EXTRA_INFO}",
    "{METADATA_CATALOG_NAME_LITERAL}",
    "{METADATA_CATALOG_NAME_IDENTIFIER}",
    "{METADATA_SCHEMA_NAME_LITERAL}",
    "{METADATA_CATALOG}",
    "{METADATA_SCHEMA_ESCAPED}",
    "{METADATA_PATH}",
    "{DATA_PATH}",
    "{DUCKLAKE_CATALOG}",
];

/// The first of them in `text`.
pub fn reserved_word(text: &str) -> Option<&'static str> {
    let mut starts = text.match_indices('{').map(|(at, _)| &text[at..]);
    starts.find_map(|rest| WORDS.into_iter().find(|word| rest.starts_with(word)))
}

/// A regular expression that finds any of them.
pub fn reserved_pattern() -> String {
    WORDS.map(regex::escape).join("|")
}
