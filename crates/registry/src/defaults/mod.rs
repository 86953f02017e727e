//! Defaults, and what converting to the server's internal form and back does to an object.

mod cluster;
mod pod;
mod volume;
mod workload;

use podfate_data::{Gvk, Quantity, Release, Value};

use crate::kind::Kind;
use crate::walk;

/// Fills in what the server fills in when it decodes `object`. A second call changes nothing.
pub fn set_defaults(gvk: &Gvk, object: &mut Value, release: &Release) {
    let Some(kind) = Kind::of(gvk) else { return cluster::object(gvk, object, release) };
    match kind {
        Kind::Pod => pod::pod(object, release),
        Kind::PodTemplate => {}
        Kind::ReplicationController => workload::replication_controller(object),
        Kind::ReplicaSet => object.entry("spec").set_default("replicas", 1),
        Kind::Deployment => workload::deployment(object.entry("spec")),
        Kind::StatefulSet => workload::stateful_set(object.entry("spec"), release),
        Kind::DaemonSet => workload::daemon_set(object),
        Kind::Job => workload::job(object, release),
        Kind::CronJob => workload::cron_job(object.entry("spec"), release),
        Kind::Claim => volume::claim(object),
    }
    if let Some(route) = kind.template_route() {
        walk::change(object, route, &mut |template| pod::template(template, release));
    }
}

/// Sets a field that is absent or holds its type's zero value.
fn fill(holder: &mut Value, key: &str, default: impl Into<Value>) {
    if holder[key].is_empty() || holder[key].as_int() == Some(0) {
        holder.set(key, default);
    }
}

/// Copies the entries of `source` that the map in the field `key` lacks.
fn inherit(holder: &mut Value, key: &str, source: &Value) {
    if source.entries().iter().any(|(name, _)| !holder[key].has(name)) {
        let merged: podfate_data::Map = source.entries().iter().chain(holder[key].entries()).cloned().collect();
        holder.set(key, merged);
    }
}

/// Rounds the amounts in a field up to thousandths.
fn round_amounts(holder: &mut Value, key: &str) {
    let rounded = |amount: &Value| {
        let exact =
            amount.as_str().filter(|text| text.contains(['n', 'u', '.', '-'])).and_then(|_| Quantity::of(amount))?;
        Some(exact.rounded_to_millis()).filter(|rounded| *rounded != exact).map(Value::from)
    };
    if holder[key].entries().iter().any(|(_, amount)| rounded(amount).is_some()) {
        for (_, amount) in holder.entry(key).make_map().iter_mut() {
            *amount = rounded(amount).unwrap_or_else(|| amount.clone());
        }
    }
}

fn round_resources(holder: &mut Value) {
    if let Some(resources) = holder.get_mut("resources") {
        round_amounts(resources, "limits");
        round_amounts(resources, "requests");
    }
}
