//! StatefulSets (`ValidateStatefulSetSpec` and `ValidateStatefulSetUpdate`, pkg/apis/apps/validation/validation.go).

use std::collections::HashSet;

use podfate_data::{Value, map};

use super::{claim, pod, workload};
use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::{Problem, change, walk};

/// The fields that an update may change, each with the first minor version in which it may.
const MUTABLE: [(&str, u8); 7] = [
    ("replicas", 0),
    ("ordinals", 26),
    ("template", 0),
    ("updateStrategy", 0),
    ("revisionHistoryLimit", 33),
    ("persistentVolumeClaimRetentionPolicy", 0),
    ("minReadySeconds", 0),
];

pub fn stateful_set(set: &Field, old: Option<&Value>) {
    let spec = &set.at("spec");
    let management = spec.at("podManagementPolicy");
    management
        .invalid_if(!matches!(management.str(), "OrderedReady" | "Parallel"), "must be 'OrderedReady' or 'Parallel'");
    strategy(&spec.at("updateStrategy"));
    spec.with("persistentVolumeClaimRetentionPolicy", |retention| {
        ["whenDeleted", "whenScaled"].iter().for_each(|name| retention.at(name).among(&["Retain", "Delete"]));
    });
    if spec.since(34) && old.is_none() {
        spec.for_each("volumeClaimTemplates", |claim| claim::spec(&claim.at("spec")));
    }
    ["replicas", "minReadySeconds", "ordinals.start"].iter().for_each(|route| spec.down(route).not_negative());
    if spec.since(33) && old.is_none() && !spec["serviceName"].is_empty() {
        spec.at("serviceName").is(Syntax::DnsLabel);
    }
    let template = spec.at("template");
    if workload::needed_selector(spec, "statefulset", "") {
        if spec.since(34) {
            spec.tightened(Tightening::SetTemplate, || {
                pod::template(&template.holding(&as_the_controller_uses_it(spec)))
            });
        }
        pod::template_metadata(&template);
    }
    workload::runs_forever(&template.at("spec"), "StatefulSet");
}

fn strategy(strategy: &Field) {
    let rolling = strategy.at("rollingUpdate");
    match strategy["type"].str() {
        "OnDelete" => rolling.invalid_if(!rolling.is_null(), "only allowed for updateStrategy 'RollingUpdate'"),
        "RollingUpdate" => {
            rolling.at("partition").not_negative();
            rolling.with("maxUnavailable", |unavailable| {
                if workload::share(unavailable) == 0 {
                    unavailable.invalid_int_or_string("cannot be 0");
                }
                workload::at_most_all(unavailable);
            });
        }
        "Recreate" if strategy.enabled(crate::gates::STATEFUL_SET_RECREATE_STRATEGY) => {
            rolling.invalid_if(!rolling.is_null(), "only allowed for updateStrategy 'RollingUpdate'");
        }
        _ => strategy.invalid("must be 'RollingUpdate' or 'OnDelete'"),
    }
}

/// The template as upstream validates it: without `hostname` and `subdomain`, which the controller overwrites, and with
/// a volume for each of `volumeClaimTemplates`.
fn as_the_controller_uses_it(spec: &Value) -> Value {
    let mut template = spec["template"].clone();
    let pod_spec = template.entry("spec");
    pod_spec.remove("hostname");
    pod_spec.remove("subdomain");
    let mut claimed = HashSet::new();
    let names = spec["volumeClaimTemplates"].items().iter().map(Value::name).filter(|name| claimed.insert(*name));
    let mut volumes: Vec<Value> =
        names.map(|name| map! { "name" => name, "persistentVolumeClaim" => map! { "claimName" => name } }).collect();
    volumes
        .extend(pod_spec["volumes"].items().iter().filter(|volume| !claimed.contains(volume["name"].str())).cloned());
    pod_spec.set("volumes", volumes);
    template
}

pub fn update(set: &Field, old: &Value) {
    set.classed(Problem::Immutable, || spec_update(&set.at("spec"), &old["spec"]));
}

fn spec_update(spec: &Field, old: &Value) {
    if spec.since(37) {
        let fixed = ["selector", "volumeClaimTemplates", "serviceName", "podManagementPolicy"];
        return fixed.iter().for_each(|name| spec.at(name).immutable(&old[*name]));
    }
    let mutable = MUTABLE.into_iter().filter(|(_, minor)| spec.since(*minor)).map(|(name, _)| name);
    let mut fixed = spec.value.clone();
    mutable.clone().for_each(|name| walk::assign(&mut fixed, name, &old[name]));
    if !change::is_same(old, &fixed) {
        let mut names: Vec<String> = mutable.map(|name| format!("'{name}'")).collect();
        let (last, others) = (names.pop().unwrap_or_default(), names.join(", "));
        let mut stated = old.entries().iter().chain(fixed.entries()).map(|(name, _)| name.as_str());
        let changed = stated.find(|name| !change::is_same(&old[*name], &fixed[*name])).unwrap_or_default();
        let detail = format!("updates to statefulset spec for fields other than {others} and {last} are forbidden");
        spec.at(changed).unshown().forbidden(detail);
    }
}
