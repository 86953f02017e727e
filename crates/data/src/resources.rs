//! A pod's total requests and limits (`PodRequests` and `PodLimits`, k8s.io/component-helpers/resource/helpers.go).

use std::collections::BTreeMap;

use crate::{Quantity, Text, Value, pod};

/// Amounts by resource name.
pub type ResourceList = BTreeMap<Text, Quantity>;

/// The amounts in a map such as `resources.requests`.
pub fn list(amounts: &Value) -> ResourceList {
    amounts.entries().iter().filter_map(|(name, amount)| Some((name.clone(), Quantity::of(amount)?))).collect()
}

/// Adds `more` to `total`, resource by resource.
pub fn add(total: &mut ResourceList, more: &ResourceList) {
    for (name, amount) in more {
        total.entry(name.clone()).and_modify(|sum| *sum += *amount).or_insert(*amount);
    }
}

/// Raises each amount in `peak` to that in `other`.
pub fn raise(peak: &mut ResourceList, other: &ResourceList) {
    for (name, amount) in other {
        let highest = peak.entry(name.clone()).or_insert(*amount);
        if *amount > *highest {
            *highest = *amount;
        }
    }
}

/// The most that a pod's containers need at one time; `side` is `requests` or `limits`.
///
/// Init containers run one by one, each beside the sidecars that started before it.
pub fn of_containers(spec: &Value, side: &str) -> ResourceList {
    let (mut running, mut sidecars, mut starting) = (ResourceList::new(), ResourceList::new(), ResourceList::new());
    for container in spec["containers"].items() {
        add(&mut running, &list(&container["resources"][side]));
    }
    for container in pod::containers_in(spec, "initContainers") {
        let mut own = list(&container.fields["resources"][side]);
        if container.is_sidecar() {
            add(&mut running, &own);
            add(&mut sidecars, &own);
        } else {
            add(&mut own, &sidecars);
            raise(&mut starting, &own);
        }
    }
    raise(&mut running, &starting);
    running
}

/// Whether `spec.resources` may set this resource for the whole pod.
pub fn is_pod_level(name: &str) -> bool {
    matches!(name, "cpu" | "memory") || name.starts_with("hugepages-")
}

/// A pod's total `requests` or `limits`, with pod-level resources and overhead. Overhead is added only to limits that
/// are set.
pub fn of_pod(spec: &Value, side: &str) -> ResourceList {
    let mut total = of_containers(spec, side);
    total.extend(list(&spec["resources"][side]).into_iter().filter(|(name, _)| is_pod_level(name)));
    let mut overhead = list(&spec["overhead"]);
    overhead.retain(|name, _| side == "requests" || total.get(name).is_some_and(|limit| !limit.is_zero()));
    add(&mut total, &overhead);
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn init_containers_count_beside_earlier_sidecars() {
        let spec = Value::from_json(
            r#"{"initContainers": [
                  {"restartPolicy": "Always", "resources": {"requests": {"cpu": "1", "memory": "1Gi"}}},
                  {"resources": {"requests": {"cpu": "4"}}}],
                "containers": [{"resources": {"requests": {"cpu": "2", "memory": "1Gi"}}}],
                "overhead": {"cpu": "250m"}}"#,
        )
        .unwrap();
        let total = of_pod(&spec, "requests");
        assert_eq!([total["cpu"].to_string(), total["memory"].to_string()], ["5250m", "2Gi"]);
        assert!(of_pod(&spec, "limits").is_empty());
    }
}
