//! A namespace's defaults for how a pod's volumes are relabelled and handed to its group
//! (openshift-kube-apiserver/admission/storage/performantsecuritypolicy in openshift/kubernetes).

use podfate_admission::plugins::AddedPlugin;
use podfate_admission::stage::{Mutator, Notes, Outcome, Request, Stage};
use podfate_cluster::{Cluster, NAMESPACE};
use podfate_data::Value;

use super::label_sync::FEATURE_GATE;

/// The namespace's label, the pod's field, and the values that count.
const DEFAULTS: [(&str, &str, [&str; 2]); 2] = [
    ("storage.openshift.io/fsgroup-change-policy", "fsGroupChangePolicy", ["Always", "OnRootMismatch"]),
    ("storage.openshift.io/selinux-change-policy", "seLinuxChangePolicy", ["MountOption", "Recursive"]),
];

struct StoragePolicy;

/// From 4.20, unless the cluster shows that its gate is off.
pub(super) fn plugin(cluster: &Cluster, before: &'static str) -> Option<AddedPlugin> {
    let gates = cluster.get(&FEATURE_GATE, "", "cluster").present().unwrap_or_default();
    let disabled = gates["status"]["featureGates"][0]["disabled"].items();
    let is_off = disabled.iter().any(|gate| gate["name"] == "StoragePerformantSecurityPolicy");
    let plugin = AddedPlugin { before, mutator: Some(Box::new(StoragePolicy)), ..AddedPlugin::default() };
    (cluster.release().since(33) && !is_off).then_some(plugin)
}

impl Stage for StoragePolicy {
    fn actor(&self) -> &str {
        "PerformantSecurityPolicy"
    }

    fn applies(&self, request: &Request, _: &Value, _: &mut Notes) -> Outcome<bool> {
        Ok(request.creates_pod())
    }
}

impl Mutator for StoragePolicy {
    fn mutate(&self, request: &Request, pod: &mut Value, _: &mut Notes) -> Outcome {
        let namespace = request.cluster.get(&NAMESPACE, "", &request.namespace).present().unwrap_or_default();
        for (label, field, values) in DEFAULTS {
            let value = namespace.labels()[label].str();
            if values.contains(&value) {
                pod.entry("spec").entry("securityContext").set_default(field, value);
            }
        }
        Ok(())
    }
}
