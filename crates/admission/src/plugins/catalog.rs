//! The plugins of all modelled versions, in the order of `AllOrderedPlugins` (pkg/kubeapiserver/options/plugins.go).

use podfate_data::Value;

use super::plugin::{Plugin, everything, forbid, objection};
use super::{
    anti_affinity, certificate_subject, default_class, external_ips, limit_ranger, namespace, node_selector, nodes,
    owner_references, pod_security, priority, psp, pull_images, quota, runtime_class, security_context_deny,
    service_account, storage, tolerations, unmodelled,
};
use crate::stage::{Notes, Outcome, Request};

pub(super) static PLUGINS: &[Plugin] = &[
    Plugin::off("AlwaysAdmit"),
    namespace::AUTO_PROVISION,
    namespace::LIFECYCLE,
    namespace::EXISTS,
    security_context_deny::PLUGIN,
    anti_affinity::PLUGIN,
    limit_ranger::PLUGIN,
    service_account::PLUGIN,
    unmodelled::NODE_RESTRICTION,
    nodes::TAINT_BY_CONDITION,
    pull_images::PLUGIN,
    unmodelled::IMAGE_POLICY_WEBHOOK,
    pod_security::PLUGIN,
    psp::PLUGIN,
    node_selector::PLUGIN,
    priority::PLUGIN,
    tolerations::DEFAULT_SECONDS,
    tolerations::RESTRICTION,
    unmodelled::EVENT_RATE_LIMIT,
    tolerations::EXTENDED_RESOURCES,
    unmodelled::PERSISTENT_VOLUME_LABEL,
    default_class::STORAGE,
    storage::IN_USE_PROTECTION,
    unmodelled::POD_GROUP_PROTECTION,
    owner_references::PLUGIN,
    storage::CLAIM_RESIZE,
    runtime_class::PLUGIN,
    unmodelled::TRUST_BUNDLE_ATTEST,
    certificate_subject::PLUGIN,
    default_class::INGRESS,
    external_ips::PLUGIN,
    nodes::TOPOLOGY_LABELS,
    unmodelled::POD_GROUP_WORKLOAD_EXISTS,
    // These act only on subresources, to which no manifest is sent.
    Plugin::on("CertificateApproval"),
    Plugin::on("CertificateSigning"),
    Plugin::on("NodeDeclaredFeatureValidator").since(35),
    Plugin::on("PodResizeValidator").since(36),
    // `request` runs these, from the cluster's policies and webhook configurations.
    Plugin::on("MutatingAdmissionPolicy").since(32),
    Plugin::on("MutatingAdmissionWebhook"),
    Plugin::on("ValidatingAdmissionPolicy").since(26),
    Plugin::on("ValidatingAdmissionWebhook"),
    quota::PLUGIN,
    Plugin::off("AlwaysDeny").mutating(everything, deny),
];

fn deny(request: &Request, object: &mut Value, _: &mut Notes) -> Outcome {
    let finding =
        objection("the server refuses every write").help("Take AlwaysDeny out of --enable-admission-plugins.");
    Err(forbid(request, object, "admission control is denying all modifications", finding))
}
