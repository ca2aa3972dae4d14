//! `pintail errors --format json`.

use serde_json::{Value, json};

use crate::cli::output;
use pintail::Result;
use pintail::saved::{Cause, Originals, Rejects, Sample};

pub(super) fn rejects(rejects: &Rejects<'_>, samples: u32) -> Result<()> {
    let sample = |sample: &Sample| {
        let group = rejects.group(sample.group);
        json!({
            "job": group.map(|group| &group.job),
            "file": group.and_then(|group| group.file.as_ref()),
            "line": sample.line,
            "value": sample.value,
            "record": group.map(|group| group.framing.display(&sample.record)),
        })
    };
    let cause = |cause: &Cause| {
        json!({
            "error_table": cause.error_table.as_ref().map(ToString::to_string),
            "code": cause.error_table.as_ref().map(|_| cause.code),
            "column": cause.column,
            "reason": cause.reason,
            "applied": cause.applied,
            "count": cause.count,
            "samples": cause.samples.iter().map(sample).collect::<Value>(),
        })
    };
    let tables = rejects.by_target(samples)?.into_iter().map(|target| {
        let latest = jiff::Timestamp::from_microsecond(target.latest).unwrap_or_default();
        json!({
            "table": target.target.to_string(),
            "count": target.causes.iter().map(|cause| cause.count).sum::<u64>(),
            "latest": format!("{latest:.3}"),
            "causes": target.causes.iter().map(cause).collect::<Value>(),
        })
    });
    output::json("tables", &tables.collect::<Vec<_>>());
    Ok(())
}

pub(super) fn originals(originals: &Originals<'_>, most: u32) -> Result<()> {
    let mut kinds = Vec::new();
    for (kind, count) in originals.kinds() {
        let mut samples = Vec::new();
        originals.read(kind, Some(most), |it| {
            samples
                .push(json!({"job": it.job, "file": it.file, "line": it.line, "value": it.value}));
            Ok(())
        })?;
        kinds.push(json!({
            "table": kind.target.to_string(),
            "column": kind.column,
            "alteration": kind.alteration,
            "count": count,
            "samples": samples,
        }));
    }
    output::json("altered", &kinds);
    Ok(())
}
