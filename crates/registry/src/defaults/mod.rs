//! Defaulting, and the changes that come of converting an object to the API server's internal type and back.

pub mod pod;
pub mod volume;

use podfate_data::{Gvk, Quantity, ServerVersion, Text, Value};

use crate::{kinds, walk};

/// Fills in what the API server fills in when it decodes `object`. A second call changes nothing.
pub fn set_defaults(gvk: &Gvk, object: &mut Value, release: &ServerVersion) {
    let strategy = kinds::strategy(gvk);
    (strategy.defaults)(object, release);
    if let Some(route) = strategy.template {
        walk::change(object, route, &mut |template| pod::template(template, release));
    }
}

/// Sets a field that is absent or holds its type's zero value.
pub fn fill(holder: &mut Value, key: &'static str, default: impl Into<Value>) {
    if holder.get(key).is_none_or(|given| given.is_empty() || given.as_int() == Some(0)) {
        holder.make_map().insert(Text::new_static(key), default.into());
    }
}

/// Copies the entries of `source` that the map in the field `key` lacks.
pub fn inherit(holder: &mut Value, key: &str, source: &Value) {
    if source.entries().iter().any(|(name, _)| !holder[key].has(name)) {
        let merged: podfate_data::Map = source.entries().iter().chain(holder[key].entries()).cloned().collect();
        holder.set(key, merged);
    }
}

/// Rounds the quantities of a resource list up to thousandths (`SetDefaults_ResourceList`,
/// pkg/apis/core/v1/defaults.go).
pub fn round_amounts(holder: &mut Value, key: &str) {
    if needs_rounding(&holder[key]) {
        for (_, amount) in holder.entry(key).make_map().iter_mut() {
            *amount = rounded(amount).unwrap_or_else(|| amount.clone());
        }
    }
}

fn needs_rounding(amounts: &Value) -> bool {
    amounts.entries().iter().any(|(_, amount)| rounded(amount).is_some())
}

/// `None` if rounding changes nothing.
fn rounded(amount: &Value) -> Option<Value> {
    let may_be_finer = amount.str().bytes().any(|byte| matches!(byte, b'n' | b'u' | b'.' | b'-'));
    let exact = may_be_finer.then(|| Quantity::of(amount))??;
    Some(exact.rounded_to_millis()).filter(|rounded| *rounded != exact).map(Value::from)
}

fn round_resources(holder: &mut Value) {
    for side in ["limits", "requests"] {
        if needs_rounding(&holder["resources"][side]) {
            round_amounts(holder.entry("resources"), side);
        }
    }
}

/// An object without labels gets its pod template's. Upstream assigns the same Go map, so labels that are later added
/// to the template appear on the object too; sharing storage lets a Job's preparation imitate that.
pub fn labels_from_template(object: &mut Value) {
    let labels = object["spec"]["template"].labels().clone();
    if !labels.is_empty() {
        fill(object.entry("metadata"), "labels", labels);
    }
}

pub fn rolling_strategy(strategy: &mut Value, unavailable: impl Into<Value>, surge: impl Into<Value>) {
    fill(strategy, "type", "RollingUpdate");
    if strategy["type"] == "RollingUpdate" {
        strategy.entry("rollingUpdate").set_default("maxUnavailable", unavailable);
        strategy.entry("rollingUpdate").set_default("maxSurge", surge);
    }
}
