//! What a pod takes from its node: resources and host ports.

use std::fmt;

use podfate_data::resources::{self, ResourceList};
use podfate_data::{Pointer, Quantity, ServerVersion, Text, Value, pod};
use podfate_registry::gates;

/// The resource of which every pod takes one.
pub(crate) const PODS: &str = "pods";
const ANY_ADDRESS: &str = "0.0.0.0";

/// The pod's non-zero requests. During an in-place resize, the larger of spec and status counts (`PodRequests`,
/// k8s.io/component-helpers/resource/helpers.go).
pub(crate) fn requests(pod: &Value, release: &ServerVersion) -> ResourceList {
    let mut spec = pod["spec"].clone();
    if !release.enabled(gates::POD_LEVEL_RESOURCES) {
        spec.remove("resources");
    }
    if release.enabled(gates::IN_PLACE_POD_VERTICAL_SCALING) {
        count_resize(&mut spec, &pod["status"]);
    }
    let mut requests = resources::of_pod(&spec, "requests");
    requests.retain(|_, amount| *amount > Quantity::ZERO);
    requests
}

/// [`requests`] in the scheduler's integer units, plus one of `pods`.
pub(crate) fn counts(pod: &Value, release: &ServerVersion) -> Vec<(Text, i64)> {
    let counted = |(resource, amount): (Text, Quantity)| (resource.clone(), count(&resource, amount));
    requests(pod, release).into_iter().map(counted).chain([(PODS.into(), 1)]).collect()
}

/// Whether two pods agree in all that [`counts`] and [`host_ports`] read.
pub(crate) fn is_alike(a: &Value, b: &Value) -> bool {
    let agree = |a: &Value, b: &Value, fields: &[&str]| {
        a.shares_storage(b) || a.is_null() && b.is_null() || fields.iter().all(|field| a[*field] == b[*field])
    };
    let (own, theirs) = (&a["spec"], &b["spec"]);
    let have_like_containers = |list: &str| {
        let (own, theirs) = (own[list].items(), theirs[list].items());
        std::ptr::eq(own, theirs)
            || own.len() == theirs.len()
                && own.iter().zip(theirs).all(|(a, b)| agree(a, b, &["resources", "name", "restartPolicy", "ports"]))
    };
    let resizing =
        ["resize", "conditions", "containerStatuses", "initContainerStatuses", "resources", "allocatedResources"];
    have_like_containers("containers")
        && have_like_containers("initContainers")
        && agree(own, theirs, &["resources", "overhead", "hostNetwork"])
        && agree(&a["status"], &b["status"], &resizing)
}

/// Sets the requests in `spec` to what the pod holds or is about to hold.
fn count_resize(spec: &mut Value, status: &Value) {
    let is_infeasible = status["resize"] == "Infeasible"
        || status["conditions"]
            .items()
            .iter()
            .any(|it| it["type"] == "PodResizePending" && it["reason"] == "Infeasible");
    let held = |holder: &Value, status: &Value| {
        let (wanted, both) =
            (&holder["resources"]["requests"], [&status["resources"]["requests"], &status["allocatedResources"]]);
        if both.iter().all(|held| held.is_empty() || *held == wanted) {
            return None;
        }
        let mut larger = if is_infeasible { ResourceList::new() } else { resources::list(wanted) };
        both.into_iter().for_each(|held| resources::raise(&mut larger, &resources::list(held)));
        Some(larger)
    };
    for (list, statuses) in [("containers", "containerStatuses"), ("initContainers", "initContainerStatuses")] {
        for status in status[statuses].items() {
            let Some(index) = spec[list].items().iter().position(|it| it["name"] == status["name"]) else { continue };
            if let Some(requests) = held(&spec[list][index], status) {
                spec.items_of_mut(list)[index]
                    .entry("resources")
                    .set("requests", podfate_data::Map::from_iter(requests));
            }
        }
    }
    if let Some(mut requests) = held(spec, status).filter(|_| spec["resources"].has("requests")) {
        // The pod's own status includes its overhead, which is added again later.
        for (resource, overhead) in resources::list(&spec["overhead"]) {
            let wanted = Quantity::of(&spec["resources"]["requests"][resource.as_str()]).unwrap_or_default();
            requests.entry(resource).and_modify(|amount| *amount = (*amount - overhead).max(wanted));
        }
        spec.entry("resources").set("requests", podfate_data::Map::from_iter(requests));
    }
}

/// An amount as the scheduler counts it.
pub(crate) fn count(resource: &str, amount: Quantity) -> i64 {
    if resource == "cpu" { amount.millis() } else { amount.units() }
}

/// A count of `resource` as a quantity in the format of `like`.
pub(crate) fn amount(resource: &str, count: i64, like: Quantity) -> Quantity {
    let nanos_each = if resource == "cpu" { 1_000_000 } else { 1_000_000_000 };
    Quantity::from_nanos(i128::from(count) * nanos_each, like.format())
}

/// The field that asks for the most of `resource`.
pub(crate) fn largest_request(spec: &Value, resource: &str) -> Pointer {
    let holders = pod::containers(spec).map(|container| (container.pointer(), container.fields));
    let asked = |holder: &Value| Quantity::of(&holder["resources"]["requests"][resource]);
    let Some((path, holder)) = holders.chain([("/spec".into(), spec)]).max_by_key(|(_, holder)| asked(holder)) else {
        return Pointer::default();
    };
    let from_limit = Quantity::of(&holder["resources"]["limits"][resource]) == asked(holder);
    path.key("resources").key(if from_limit { "limits" } else { "requests" }).key(resource)
}

/// A port of the node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HostPort {
    pub(crate) number: i64,
    protocol: Text,
    address: Text,
}

impl HostPort {
    pub(crate) fn clashes_with(&self, other: &HostPort) -> bool {
        let is_any = |port: &HostPort| port.address.is_empty() || port.address == ANY_ADDRESS;
        (self.number, &self.protocol) == (other.number, &other.protocol)
            && (is_any(self) || is_any(other) || self.address == other.address)
    }
}

impl fmt::Display for HostPort {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.protocol)
    }
}

/// The ports that a pod holds for as long as it runs, each with its field.
pub(crate) fn host_ports(spec: &Value, release: &ServerVersion) -> Vec<(HostPort, Pointer)> {
    let mut found = Vec::new();
    for container in pod::containers(spec) {
        let lasts = container.list == "containers" || container.is_sidecar() && release.since(34);
        for (index, port) in container.fields["ports"].items().iter().enumerate().filter(|_| lasts) {
            let number = port["hostPort"].int();
            let number =
                if number == 0 && spec["hostNetwork"].is_true() { port["containerPort"].int() } else { number };
            if number > 0 {
                let port = HostPort { number, protocol: port["protocol"].text(), address: port["hostIP"].text() };
                found.push((port, container.pointer().key("ports").index(index).key("hostPort")));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use podfate_data::Version;

    use super::*;

    #[test]
    fn pods_that_take_something_else_are_not_alike() {
        let container = r#"{"name": "a", "resources": {"requests": {"cpu": "1"}}, "ports": [{"containerPort": 80}]}"#;
        let pod = format!(r#"{{"spec": {{"containers": [{container}], "initContainers": [{container}]}}}}"#);
        let (pod, release) = (Value::from_json(pod).unwrap(), ServerVersion::stock(Version::NEWEST));
        let taken = |pod: &Value| (counts(pod, &release), host_ports(&pod["spec"], &release));
        for (holder, field, value, is_other) in [
            ("/spec", "nodeName", r#""a""#, false),
            ("/spec/containers/0", "volumeMounts", "[{}]", false),
            ("/spec", "hostNetwork", "true", true),
            ("/spec", "overhead", r#"{"cpu": "1"}"#, true),
            ("/spec", "resources", r#"{"requests": {"cpu": "3"}}"#, true),
            ("/spec/containers/0", "ports", r#"[{"hostPort": 80}]"#, true),
            ("/spec/containers/0", "resources", r#"{"requests": {"cpu": "3"}}"#, true),
            ("/spec/initContainers/0", "restartPolicy", r#""Always""#, true),
            ("", "status", r#"{"containerStatuses": [{"name": "a", "allocatedResources": {"cpu": "3"}}]}"#, true),
        ] {
            let mut changed = pod.clone();
            Pointer::new(holder).find_mut(&mut changed).unwrap().set(field, Value::from_json(value).unwrap());
            assert_eq!((taken(&changed) != taken(&pod), !is_alike(&changed, &pod)), (is_other, is_other), "{field}");
        }
    }
}
