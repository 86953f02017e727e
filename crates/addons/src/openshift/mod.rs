//! OpenShift's API server: security context constraints (SCCs), and the Pod Security labels that follow from them.
//!
//! Upstream files are named by their path below pkg/securitycontextconstraints in openshift/apiserver-library-go, of
//! which release-4.11 to release-4.22 were read. OpenShift 4.N has Kubernetes 1.(N+13).

mod admission;
mod cluster_quota;
mod constraint;
mod label_sync;
pub(crate) mod project;
mod provider;
mod refusal;
mod rights;
mod storage_policy;
mod unmodelled;
mod validation;

use std::sync::Arc;

use podfate_admission::plugins::security_context::Fault;
use podfate_admission::plugins::{AddedPlugin, project_node_selector};
use podfate_admission::request::Trace;
use podfate_cluster::{CRD, Cluster, KindInfo, NAMESPACE, Role, Serving};
use podfate_data::{GroupKind, Gvk, ObjectKey, Value};
use podfate_finding::{Finding, Id, Phase, Severity};

use crate::addon::{Addon, Extensions};
use constraint::Constraints;
pub use constraint::restricted;
use project::Project;

/// The SecurityContextConstraints kind.
pub const SCC: GroupKind = GroupKind::new("security.openshift.io", "SecurityContextConstraints");
/// The annotation with which a pod asks for one SCC alone.
pub const REQUIRED_SCC: &str = "openshift.io/required-scc";
/// OpenShift's plugins come last before the webhooks (`NewOrderedKubeAdmissionPlugins`,
/// openshift-kube-apiserver/admission/admissionenablement/register.go in openshift/kubernetes).
const PLACE: &str = "MutatingAdmissionWebhook";
/// Kubernetes' optional plugins that OpenShift has on (`additionalDefaultOnPlugins`, in the same file).
const TURNED_ON: [&str; 4] =
    ["NodeRestriction", "PodNodeSelector", "PodTolerationRestriction", "OwnerReferencesPermissionEnforcement"];

static KINDS: [KindInfo; 6] = [
    KindInfo::namespaced("authorization.openshift.io", "RoleBindingRestriction", Role::Setting, KindInfo::REQUESTS)
        .only_for(|object| object["kind"] == "RoleBinding"),
    KindInfo::namespaced("image.openshift.io", "ImageStream", Role::Setting, &[]),
    KindInfo::cluster("config.openshift.io", "Scheduler", Role::Setting, &[]),
    KindInfo::cluster("quota.openshift.io", "ClusterResourceQuota", Role::Setting, &[Phase::PodRequests]),
    KindInfo::cluster("security.openshift.io", "SecurityContextConstraints", Role::Policy, &[Phase::PodRequests]),
    KindInfo::cluster("config.openshift.io", "FeatureGate", Role::Setting, &[]).with_status(&["featureGates"]),
];

pub(crate) struct OpenShift;

impl Addon for OpenShift {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        if !is_openshift(cluster) {
            return;
        }
        let (constraints, defects) = Constraints::of(cluster);
        let plugin = admission::Plugin(Arc::new(constraints));
        into.plugins.extend(TURNED_ON.map(AddedPlugin::built_in));
        into.plugins.push(project_node_selector(PLACE));
        into.plugins.extend(unmodelled::plugins(cluster, PLACE));
        into.plugins.push(AddedPlugin {
            before: PLACE,
            mutator: Some(Box::new(plugin.clone())),
            validator: Some(Box::new(plugin.clone())),
            pod_security: Some(Box::new(label_sync::LabelSync::new(plugin, cluster))),
            defects,
        });
        into.plugins.extend(storage_policy::plugin(cluster, PLACE));
        let validator = Some(Box::new(cluster_quota::ClusterQuota) as _);
        into.plugins.push(AddedPlugin { before: PLACE, validator, ..AddedPlugin::default() });
        into.advisers.push(quiet_pod_security);
    }
}

/// The server warns of a pod that no SCC admits, for want of the SCC's defaults. That ends with the refusal.
fn quiet_pod_security(_: &[Trace], findings: &mut [Finding]) {
    if findings.iter().any(|finding| finding.id == Id::Scc && finding.is_blocker()) {
        let warnings = findings.iter_mut().filter(|finding| finding.id == Id::PodSecurity && !finding.is_blocker());
        warnings.for_each(|warning| warning.severity = Severity::Note);
    }
}

/// Whether the cluster has SCCs or their definition. Where neither was listed, a project's ranges show it too, and so
/// does an SCC among the inputs, which nothing else would take.
pub(crate) fn is_openshift(cluster: &Cluster) -> bool {
    let is_defined = || cluster.get(&CRD, "", "securitycontextconstraints.security.openshift.io").present().is_some();
    let has_ranges = || cluster.all(&NAMESPACE).iter().any(|namespace| namespace.annotations().has(project::UIDS));
    let is_served = |scc: &Value| !matches!(cluster.serving(&Gvk::of(scc)), Serving::Missing);
    has_own_constraints(cluster)
        || is_defined()
        || !cluster.knows_all(&SCC) && (has_ranges() || cluster.all(&SCC).iter().any(is_served))
}

fn has_own_constraints(cluster: &Cluster) -> bool {
    cluster.all(&SCC).iter().map(ObjectKey::of).any(|key| !cluster.is_input(&key) || cluster.has_already(&key))
}

/// What `scc` forbids in `pod`, once it has given its defaults.
pub fn faults(cluster: &Cluster, scc: &Value, pod: &Value) -> Vec<Fault> {
    let project = Project::of(cluster, pod.namespace()).unwrap_or_else(|_| Project::stand_in());
    provider::Attempt::new(scc, &project, pod, cluster.release()).faults
}

/// The cluster's SCCs that admit `pod`, whoever may use them, from the most restrictive to the least.
pub fn admitting(cluster: &Cluster, pod: &Value) -> Vec<Value> {
    let (constraints, _) = Constraints::of(cluster);
    constraints.by_restriction().filter(|scc| faults(cluster, scc, pod).is_empty()).cloned().collect()
}
