//! The keys to an object store, from the variables that AWS's own tools read.
//!
//! Nothing else is asked: no profile, no secret that DuckDB has saved, and no metadata service.

use super::codes::CANNOT_OPEN;
use crate::diagnostic::{Diagnostic, Result};
use crate::environment::{Environment, Secret};
use crate::storage::Database;
use crate::storage::emit::text_literal;

pub(in crate::storage) const S3_ADVICE: &str =
    "check the bucket, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and AWS_ENDPOINT_URL";

#[derive(Clone, Debug, Default)]
pub(super) struct S3Access {
    key: Option<Secret>,
    secret: Option<Secret>,
    session_token: Option<Secret>,
    region: Option<String>,
    endpoint: Option<Secret>,
}

impl S3Access {
    pub fn of(environment: &Environment) -> Self {
        let first = |names: &[&str]| {
            let mut values = names.iter().filter_map(|name| environment.variable(name));
            values.find(|value| !value.is_empty())
        };
        Self {
            key: first(&["AWS_ACCESS_KEY_ID"]).map(Secret),
            secret: first(&["AWS_SECRET_ACCESS_KEY"]).map(Secret),
            session_token: first(&["AWS_SESSION_TOKEN"]).map(Secret),
            region: first(&["AWS_REGION", "AWS_DEFAULT_REGION"]),
            endpoint: first(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"]).map(Secret),
        }
    }

    /// Gives the keys to DuckDB, which keeps them in memory. Without any, requests are anonymous.
    pub fn grant(&self, database: &Database) -> Result<()> {
        if self.key.is_some() != self.secret.is_some() {
            let message = "only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set";
            return Err(Diagnostic::error(&CANNOT_OPEN, message).help("set both"));
        }
        let region = text_literal(self.region.as_deref().unwrap_or("us-east-1"));
        let mut options = format!("TYPE s3, REGION {region}");
        let keys = [("KEY_ID", &self.key), ("SECRET", &self.secret)];
        for (name, value) in keys.into_iter().chain([("SESSION_TOKEN", &self.session_token)]) {
            database.hide(value.clone());
            options.extend(value.iter().map(|it| format!(", {name} {}", text_literal(&it.0))));
        }
        if let Some(Secret(endpoint)) = &self.endpoint {
            let (scheme, place) = endpoint.split_once("://").unwrap_or(("https", endpoint));
            if !["http", "https"].contains(&scheme) || place.contains('@') {
                let message = "AWS_ENDPOINT_URL is no plain http:// or https:// address";
                return Err(Diagnostic::error(&CANNOT_OPEN, message)
                    .help("give one such as https://store.example:9000, with no key in it"));
            }
            // Few stores but Amazon's have a host name for each bucket.
            let (place, is_secure) = (text_literal(place.trim_end_matches('/')), scheme == "https");
            options += &format!(", ENDPOINT {place}, USE_SSL {is_secure}, URL_STYLE 'path'");
        }
        database.execute(&format!("CREATE TEMPORARY SECRET pintail ({options})")).map(drop)
    }
}
