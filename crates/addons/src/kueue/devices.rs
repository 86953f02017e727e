//! What a pod's devices take of a queue, by the configuration's `deviceClassMappings` (pkg/dra).

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Text, Value};
use podfate_finding::{Finding, Id};

use super::config::Config;
use super::decision::gap;
use super::demand::Amounts;
use super::names::KUEUE;
use super::pod_sets::PodSet;

const CLAIM_TEMPLATE: GroupKind = GroupKind::new("resource.k8s.io", "ResourceClaimTemplate");
const DEVICE_CLASS: GroupKind = GroupKind::new("resource.k8s.io", "DeviceClass");

fn mappings(config: &Config) -> &[Value] {
    config.resources()["deviceClassMappings"].items()
}

fn mapping<'a>(config: &'a Config, class: &str) -> Option<&'a Value> {
    mappings(config).iter().find(|mapping| mapping["deviceClassNames"].strs().any(|name| name == class))
}

/// Adds one pod's devices to `each`, where an extended resource that a mapped DeviceClass provides gets the mapping's
/// name. Returns what keeps Kueue, or podfate, from counting them.
pub(super) fn count(
    config: &Config,
    cluster: &Cluster,
    namespace: &str,
    set: &PodSet,
    each: &mut Amounts,
) -> Vec<Finding> {
    for class in cluster.all(&DEVICE_CLASS).iter().filter(|_| !mappings(config).is_empty()) {
        if let Some(mapping) = mapping(config, class.name())
            && let Some(amount) = each.remove(class["spec"]["extendedResourceName"].str())
        {
            *each.entry(mapping["name"].text()).or_default() += amount;
        }
    }
    let mut findings = Vec::new();
    for (index, claim) in set.spec()["resourceClaims"].items().iter().enumerate() {
        let path = set.path_of("/spec/resourceClaims").index(index);
        match of_claim(config, cluster, namespace, claim) {
            Ok(devices) => devices.into_iter().for_each(|(name, count)| *each.entry(name).or_default() += count),
            Err(Uncounted::Unknown(why)) => findings.push(gap(format!("Kueue counts its devices, and {why}"), path)),
            Err(Uncounted::Refused(why)) => {
                findings.push(
                    Finding::error(Id::QueueNeverAdmits, format!("Kueue never admits it: {why}"))
                        .by(KUEUE)
                        .at(path, ""),
                );
            }
        }
    }
    findings
}

enum Uncounted {
    Refused(String),
    Unknown(String),
}

fn of_claim(
    config: &Config,
    cluster: &Cluster,
    namespace: &str,
    claim: &Value,
) -> Result<Vec<(Text, i128)>, Uncounted> {
    let Some(name) = claim["resourceClaimTemplateName"].as_str() else {
        return Err(Uncounted::Refused("it counts only claims from a ResourceClaimTemplate".into()));
    };
    let template = match cluster.get(&CLAIM_TEMPLATE, namespace, name).present() {
        Some(template) => template,
        None if cluster.knows_all_in(&CLAIM_TEMPLATE, namespace) => {
            return Err(Uncounted::Refused(format!("ResourceClaimTemplate {name} does not exist")));
        }
        None => return Err(Uncounted::Unknown(format!("ResourceClaimTemplate {name} was not given"))),
    };
    let devices = |request: &Value| {
        // Before `resource.k8s.io/v1beta2`, a request holds these fields itself.
        let exactly = request.get("exactly").unwrap_or(request);
        if request.has("firstAvailable") || exactly["adminAccess"].is_true() || exactly["allocationMode"] == "All" {
            return Err(Uncounted::Refused(format!(
                "{name} must ask for a number of devices of one class, without adminAccess"
            )));
        }
        let class = exactly["deviceClassName"].str();
        match mapping(config, class) {
            Some(mapping) if mapping["sources"].is_empty() => {
                Ok((mapping["name"].text(), i128::from(exactly["count"].as_int().unwrap_or(1).max(0))))
            }
            Some(_) => Err(Uncounted::Unknown(format!("podfate does not sum the counters of DeviceClass {class}"))),
            None if config.is_given() => {
                Err(Uncounted::Refused(format!("its deviceClassMappings lack DeviceClass {class}")))
            }
            None => Err(Uncounted::Unknown("its configuration, which says how, was not given".into())),
        }
    };
    template["spec"]["spec"]["devices"]["requests"].items().iter().map(devices).collect()
}
