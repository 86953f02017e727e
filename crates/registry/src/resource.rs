//! The classes of resource names (`IsNativeResource` and `IsExtendedResourceName`, pkg/apis/core/helper/helpers.go),
//! and a pod's QoS class (`ComputePodQOS`, pkg/apis/core/helper/qos/qos.go).

use podfate_data::{Quantity, ServerVersion, Value};

use crate::gates;
use crate::names::Syntax;

pub const HUGE_PAGES: &str = "hugepages-";
/// The annotation that named a claim's StorageClass before `storageClassName` existed.
pub const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

/// Whether Kubernetes itself defines this resource.
pub fn is_native(name: &str) -> bool {
    !name.bytes().any(|byte| byte == b'/') || name.contains("kubernetes.io/")
}

/// Whether this is a resource such as `nvidia.com/gpu`, which a device plugin or an operator advertises.
pub fn is_extended_resource(name: &str) -> bool {
    // A ResourceQuota puts `requests.` before the name, and the result must be a qualified name too.
    let room_for_prefix = name.find('/').is_some_and(|domain| domain + "requests.".len() <= 253);
    !is_native(name) && !name.starts_with("requests.") && room_for_prefix && Syntax::QualifiedName.accepts(name)
}

/// `Guaranteed`, `Burstable` or `BestEffort`, for a pod spec that has its defaults.
pub fn qos_class(spec: &Value, release: &ServerVersion) -> &'static str {
    let pod_level = release.enabled(gates::POD_LEVEL_RESOURCES) && spec.has("resources");
    let containers = spec["containers"].items().iter().chain(spec["initContainers"].items());
    let holders = containers.filter(|_| !pod_level).chain(pod_level.then_some(spec));
    let (mut any, mut guaranteed) = (false, true);
    for name in ["cpu", "memory"] {
        let (mut requested, mut limited) = (Quantity::ZERO, Quantity::ZERO);
        for holder in holders.clone() {
            let amount = |side: &Value| Quantity::of(&side[name]).unwrap_or_default().max(Quantity::ZERO);
            let resources = &holder["resources"];
            let limit = amount(&resources["limits"]);
            guaranteed &= !limit.is_zero();
            requested += amount(&resources["requests"]);
            limited += limit;
        }
        any |= !(requested + limited).is_zero();
        guaranteed &= requested == limited;
    }
    match (any, guaranteed) {
        (false, _) => "BestEffort",
        (true, true) => "Guaranteed",
        (true, false) => "Burstable",
    }
}
