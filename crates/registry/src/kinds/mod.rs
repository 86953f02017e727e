//! The strategy of every built-in kind. To give a kind rules, write a file for it here, and move its line from
//! [`METADATA_ONLY`] to [`WITH_RULES`].

mod admission_policy;
mod admission_policy_binding;
mod api_service;
mod certificate_signing_request;
mod config_map;
mod controller_revision;
mod cron_job;
mod csi_driver;
mod csi_node;
mod csi_storage_capacity;
mod custom_resource_definition;
mod daemon_set;
mod deployment;
mod device_class;
mod device_taint_rule;
mod endpoint_slice;
mod endpoints;
mod event;
mod flow_schema;
mod horizontal_pod_autoscaler;
mod ingress;
mod ingress_class;
mod job;
mod lease;
mod limit_range;
mod namespace;
mod network_policy;
mod node;
mod persistent_volume;
mod persistent_volume_claim;
mod pod;
mod pod_disruption_budget;
mod pod_security_policy;
mod pod_template;
mod priority_class;
mod priority_level_configuration;
mod replica_set;
mod replication_controller;
mod resource_claim;
mod resource_quota;
mod resource_slice;
mod role;
mod role_binding;
mod runtime_class;
mod secret;
mod service;
mod service_account;
mod service_cidr;
mod stateful_set;
mod storage_class;
mod unvalidated;
mod volume_attributes_class;
mod webhook_configuration;

use podfate_data::Gvk;

pub use self::unvalidated::unvalidated;
use crate::strategy::Strategy;

const ADMISSION: &str = "admissionregistration.k8s.io";
const FLOW_CONTROL: &str = "flowcontrol.apiserver.k8s.io";
const RBAC: &str = "rbac.authorization.k8s.io";

static WITH_RULES: &[Strategy] = &[
    // The list is searched in order, and most look-ups are for this kind.
    pod::STRATEGY,
    admission_policy::MUTATING,
    admission_policy::VALIDATING,
    admission_policy_binding::MUTATING,
    admission_policy_binding::VALIDATING,
    api_service::STRATEGY,
    certificate_signing_request::STRATEGY,
    config_map::STRATEGY,
    controller_revision::STRATEGY,
    cron_job::STRATEGY,
    csi_driver::STRATEGY,
    csi_node::STRATEGY,
    csi_storage_capacity::STRATEGY,
    custom_resource_definition::STRATEGY,
    daemon_set::STRATEGY,
    deployment::STRATEGY,
    device_class::STRATEGY,
    device_taint_rule::STRATEGY,
    endpoint_slice::STRATEGY,
    endpoints::STRATEGY,
    event::CORE,
    event::NEW,
    flow_schema::STRATEGY,
    horizontal_pod_autoscaler::STRATEGY,
    ingress::STRATEGY,
    ingress_class::STRATEGY,
    job::STRATEGY,
    lease::STRATEGY,
    limit_range::STRATEGY,
    namespace::STRATEGY,
    network_policy::STRATEGY,
    node::STRATEGY,
    persistent_volume::STRATEGY,
    persistent_volume_claim::STRATEGY,
    pod_disruption_budget::STRATEGY,
    pod_security_policy::STRATEGY,
    pod_template::STRATEGY,
    priority_class::STRATEGY,
    priority_level_configuration::STRATEGY,
    replica_set::STRATEGY,
    replication_controller::STRATEGY,
    resource_claim::CLAIM,
    resource_claim::TEMPLATE,
    resource_quota::STRATEGY,
    resource_slice::STRATEGY,
    role::CLUSTER,
    role::NAMESPACED,
    role_binding::CLUSTER,
    role_binding::NAMESPACED,
    runtime_class::STRATEGY,
    secret::STRATEGY,
    service::STRATEGY,
    service_account::STRATEGY,
    service_cidr::STRATEGY,
    stateful_set::STRATEGY,
    storage_class::STRATEGY,
    volume_attributes_class::STRATEGY,
    webhook_configuration::MUTATING,
    webhook_configuration::VALIDATING,
];

/// The kinds of which podfate checks only the schema and the metadata, though the API server checks more. So an
/// object of one is at best `unknown`.
static METADATA_ONLY: &[Strategy] = &[
    Strategy::namespaced("", "Binding"),
    Strategy::cluster("", "ComponentStatus"),
    Strategy::cluster("authentication.k8s.io", "SelfSubjectReview"),
    Strategy::cluster("authentication.k8s.io", "TokenReview"),
    Strategy::namespaced("authorization.k8s.io", "LocalSubjectAccessReview"),
    Strategy::cluster("authorization.k8s.io", "SelfSubjectAccessReview"),
    Strategy::cluster("authorization.k8s.io", "SelfSubjectRulesReview"),
    Strategy::cluster("authorization.k8s.io", "SubjectAccessReview"),
    Strategy::cluster("certificates.k8s.io", "ClusterTrustBundle").with_path_segment_names(),
    Strategy::namespaced("certificates.k8s.io", "PodCertificateRequest").with_path_segment_names(),
    Strategy::namespaced("coordination.k8s.io", "LeaseCandidate"),
    Strategy::cluster("internal.apiserver.k8s.io", "StorageVersion"),
    Strategy::namespaced("lifecycle.k8s.io", "Eviction"),
    Strategy::namespaced("lifecycle.k8s.io", "EvictionRequest"),
    Strategy::cluster("networking.k8s.io", "ClusterCIDR"),
    Strategy::cluster("networking.k8s.io", "IPAddress").with_path_segment_names(),
    Strategy::namespaced("resource.k8s.io", "PodScheduling"),
    Strategy::namespaced("resource.k8s.io", "PodSchedulingContext"),
    Strategy::namespaced("resource.k8s.io", "ResourceClaimParameters"),
    Strategy::cluster("resource.k8s.io", "ResourceClass"),
    Strategy::namespaced("resource.k8s.io", "ResourceClassParameters"),
    Strategy::cluster("resource.k8s.io", "ResourcePoolStatusRequest"),
    Strategy::namespaced("scheduling.k8s.io", "CompositePodGroup"),
    Strategy::namespaced("scheduling.k8s.io", "PodGroup"),
    Strategy::namespaced("scheduling.k8s.io", "Workload"),
    Strategy::cluster("storage.k8s.io", "VolumeAttachment"),
    Strategy::cluster("storagemigration.k8s.io", "StorageVersionMigration"),
];

/// For custom resources, and for kinds that are newer than podfate.
static NOT_BUILT_IN: Strategy = Strategy::namespaced("", "");

fn all() -> impl Iterator<Item = &'static Strategy> {
    WITH_RULES.iter().chain(METADATA_ONLY)
}

/// The strategy of a kind, which is the same in all its API versions.
pub fn strategy(gvk: &Gvk) -> &'static Strategy {
    let (kind, group) = (gvk.kind.as_str(), gvk.group.as_str());
    all().find(|strategy| kind == strategy.kind && group == strategy.group).unwrap_or(&NOT_BUILT_IN)
}

#[cfg(test)]
mod tests {
    use podfate_data::pod;

    use super::*;

    #[test]
    fn every_served_kind_has_exactly_one_strategy_of_its_scope() {
        let row = |group: &str, kind: &str, namespaced| format!("{kind}.{group}, namespaced: {namespaced}");
        let mut served: Vec<_> = podfate_schema::served_resources()
            .map(|resource| row(&resource.gvk.group, &resource.gvk.kind, resource.namespaced))
            .collect();
        served.sort();
        served.dedup();
        let mut listed: Vec<_> =
            all().map(|strategy| row(strategy.group, strategy.kind, strategy.namespaced)).collect();
        listed.sort();
        assert_eq!(listed, served);
    }

    #[test]
    fn the_pod_template_of_every_workload_is_defaulted_and_validated() {
        for gvk in podfate_schema::served_resources().map(|resource| resource.gvk) {
            if let Some(path) = pod::template_path(&gvk) {
                let strategy = strategy(&gvk);
                assert_eq!(strategy.template.unwrap_or_default(), path.trim_start_matches('/').replace('/', "."));
                assert!(strategy.validate.is_some(), "{}", gvk.kind);
            }
        }
    }
}
