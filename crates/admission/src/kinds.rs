//! The kinds that admission reads.

use podfate_cluster::KindInfo;
use podfate_cluster::Role::{Grant, Policy, Setting};
use podfate_data::Value;
use podfate_finding::Phase;

const ANY: &[Phase] = KindInfo::REQUESTS;
const PODS: &[Phase] = &[Phase::PodRequests];
const RBAC: &str = "rbac.authorization.k8s.io";

/// Its rows of the table of kinds.
pub static KINDS: &[KindInfo] = &[
    KindInfo::cluster("", "Namespace", Setting, ANY).with_status(&["*"]),
    KindInfo::namespaced("", "ServiceAccount", Setting, PODS),
    KindInfo::namespaced("", "LimitRange", Policy, ANY).only_for(is_limited),
    KindInfo::namespaced("", "ResourceQuota", Setting, ANY).with_status(&["hard", "used"]),
    KindInfo::cluster("admissionregistration.k8s.io", "*", Policy, ANY),
    KindInfo::cluster("apiextensions.k8s.io", "CustomResourceDefinition", Setting, &[]),
    KindInfo::cluster("apiregistration.k8s.io", "APIService", Setting, &[]),
    KindInfo::cluster("networking.k8s.io", "IngressClass", Setting, &[]),
    KindInfo::cluster("networking.k8s.io", "ServiceCIDR", Setting, &[]),
    KindInfo::cluster("node.k8s.io", "RuntimeClass", Setting, PODS).only_for(names_runtime_class),
    KindInfo::cluster("policy", "PodSecurityPolicy", Policy, PODS),
    KindInfo::cluster(RBAC, "ClusterRole", Grant, &[Phase::Request]),
    KindInfo::cluster(RBAC, "ClusterRoleBinding", Grant, &[Phase::Request]),
    KindInfo::namespaced(RBAC, "Role", Grant, &[Phase::Request]),
    KindInfo::namespaced(RBAC, "RoleBinding", Grant, &[Phase::Request]),
    KindInfo::cluster("scheduling.k8s.io", "PriorityClass", Setting, PODS),
    KindInfo::cluster("storage.k8s.io", "StorageClass", Setting, &[Phase::Scheduler])
        .only_for(podfate_cluster::has_claims),
];

fn is_limited(object: &Value) -> bool {
    object["kind"] == "Pod" || object["kind"] == "PersistentVolumeClaim"
}

fn names_runtime_class(pod: &Value) -> bool {
    pod["spec"].has("runtimeClassName")
}
