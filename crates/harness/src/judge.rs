//! podfate's side of a comparison: `check`, in process, with its cluster built once.

use anyhow::{Result, anyhow, ensure};
use podfate_data::{Release, Value, Version, map};
use podfate_engine::cluster::{Builder, Settings};
use podfate_engine::request::{Submission, submit};
use podfate_engine::{Cluster, User};

use crate::suite::{Case, documents};

/// A cluster that holds exactly the objects given.
pub struct Judge(Cluster);

impl Judge {
    /// `cluster` is a YAML stream, and `flags` are further flags of `check`.
    pub fn new(cluster: &str, version: Version, flags: &[String]) -> Result<Judge> {
        ensure!(flags.is_empty(), "flags are not supported yet");
        let mut builder =
            Builder::new(Settings { release: Release::stock(version), complete: true, ..Settings::default() });
        for object in documents(cluster)? {
            builder.add(builder.stored_form(object).map_err(|defect| anyhow!(defect.message))?);
        }
        Ok(Judge(builder.build().map_err(|error| anyhow!("{error}"))?))
    }

    /// The result and the exit code for a case. `real` is a control plane's answer, which holds an update's objects.
    pub fn check(&self, case: &Case, real: &Value) -> Result<(Value, u8)> {
        let trace = submit(
            &self.0,
            Submission {
                old: real.get("old"),
                ..Submission::create(real.get("new").unwrap_or(&case.object), &User::admin())
            },
        );
        let mut request = map! {
            "code" => i64::from(trace.code()), "object" => &trace.object, "warnings" => Value::from_iter(trace.warnings),
        };
        if let Some(status) = &trace.refusal {
            let causes = status.causes.iter().map(|cause| {
                map! { "field" => cause.field.as_str(), "reason" => cause.reason.as_str(), "message" => cause.message.as_str() }
            });
            let details = map! { "causes" => Value::from_iter(causes) };
            request.set("status", map! { "message" => status.message.as_str(), "details" => details });
        }
        let (verdict, exit_code) = if trace.refusal.is_some() { ("denied", 1) } else { ("passes", 0) };
        Ok((map! { "verdict" => verdict, "requests" => vec![request] }, exit_code))
    }
}
